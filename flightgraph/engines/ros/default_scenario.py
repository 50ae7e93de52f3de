"""The scenario that a node run alone is part of, unless its user names one."""

from typing import Any

from flight_core.errors import InputError
from flightgraph.graph.kinds import KINDS
from flightgraph.scenario.load import load_scenario
from flightgraph.scenario.world import MAX_DURATION_S

_X500 = {"vehicle": "x500", "wind": {"turbulence": 1.0}}
_PLAINEST_FIRST: tuple[dict[str, Any], ...] = (
    _X500,
    {**_X500, "follow": "figure8"},
    {**_X500, "rules": "default"},
    {**_X500, "trajectory": [{"position": [0, 0, 2], "for": MAX_DURATION_S}], "jitter": 0.001},
    {**_X500, "px4": {}},
    {"vehicle": "solar_boat"},
)


def default_scenario(node: str) -> dict[str, Any]:
    for document in _PLAINEST_FIRST:
        craft = load_scenario(document).crafts[0]
        if node == "gateway" or any(wire.block.name == node and wire.used(craft) for wire in KINDS[craft.kind].wires):
            return {**document, "open_ended": True, "duration": MAX_DURATION_S}
    raise InputError(f"{node} needs a scenario that uses it; name one with the ROS parameter `scenario`")
