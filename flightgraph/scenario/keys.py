"""The keys of a scenario, and which of them a fleet's members have."""

from collections.abc import Mapping
from typing import Any

from flightgraph.scenario.extras import EXTRAS

MISSION_KEYS = ("goal", "goals", "mission")
CRAFT_KEYS = (
    "vehicle",
    "start",
    *MISSION_KEYS,
    "guidance",
    "params",
    "params_file",
    "blocks",
    "external",
    "sampled",
    "faults",
    *EXTRAS,
)
"""What may differ between the members of a fleet."""
_SHARED_KEYS = (
    "obstacles",
    "forest",
    "bounds",
    "wind",
    "duration",
    "open_ended",
    "expect",
    "seed",
    "events",
    "fleet",
    "namespace",
)
KEYS = ("format", "name", *CRAFT_KEYS, *_SHARED_KEYS)


def replaces(own: Mapping[str, Any], key: str) -> bool:
    """Whether a member of a fleet, with these keys, does without the top-level value of this one."""
    return any(each in own for each in (MISSION_KEYS if key in MISSION_KEYS else (key,)))
