"""The keys of a scenario, and how `--set` replaces them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flightgraph import shipped
from flightgraph.scenario.document import MAX_DEPTH, at, mapping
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
    "seed",
    "events",
    "fleet",
    "namespace",
)
KEYS = ("format", "name", *CRAFT_KEYS, *_SHARED_KEYS)
_FILE_KEYS = ("vehicle", "params_file", "follow", "lead", "rules", "file")
"""Given by `--set`, at any depth, they name a file from the working folder."""


def override(entries: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Applies those that name a scenario key, dotted for a nested one, and returns the parameters."""
    parameters = {}
    for dotted, value in overrides.items():
        first, *rest = dotted.split(".", MAX_DEPTH)
        key = first.strip().casefold()
        if key not in KEYS:
            parameters[dotted] = value
        elif key in ("params", "vehicle") and rest:
            parameters[".".join(rest)] = value
        else:
            if key in MISSION_KEYS:
                for other in MISSION_KEYS:
                    entries.pop(other, None)
            names_file = (rest or [key])[-1].casefold() in _FILE_KEYS
            if names_file and isinstance(value, str) and shipped.is_file(Path(value)):
                value = str(Path(value).absolute())
            with at(f"--set {dotted[:80]}"):
                entries[key] = _replaced(entries.get(key), rest, value)
    return parameters


def _replaced(entry: Any, path: list[str], value: Any) -> Any:
    if not path:
        return value
    entries = mapping({} if entry is None else entry)
    key = next((key for key in entries if key.casefold() == path[0].casefold()), path[0])
    return {**entries, key: _replaced(entries.get(key), path[1:], value)}
