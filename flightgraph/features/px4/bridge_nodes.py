"""A quadrotor with the key `px4` keeps its plant, sensors and judges, and has PX4 in place of all else."""

from typing import Any

from flightgraph.features.estimator.estimator_nodes import SENSED
from flightgraph.features.px4.bridge_config import KEY, Bridge
from flightgraph.features.px4.node import px4_block
from flightgraph.graph.wire import BODY, TRUTH, WORLD, Change, Removal, Topics, Wire
from flightgraph.scenario.model import Craft
from flightgraph.scenario.world import MAX_DURATION_S

SCENARIO: dict[str, Any] = {"name": KEY, "vehicle": "x500", KEY: {}, "open_ended": True, "duration": MAX_DURATION_S}
"""What `flightgraph bridge px4` flies by default."""

TOPICS: Topics = {
    "px4/rotors": (BODY, "The rotor speeds that PX4's controls ask for, rad/s; NaN if it gave none"),
    "px4/events": (WORLD, "Event `px4` with key `phase`: booting, disarmed, armed or disconnected"),
    "px4/requests": (WORLD, "`stop`, once PX4 has gone"),
}

_KEPT = ("plant", "wind", "imu", "state_source", "mission", "esc", "referee")
_PX4 = {"imu": "imu", "command": "px4/rotors", "events": "px4/events", "requests": "px4/requests"}


def _bridged(craft: Craft) -> bool:
    return KEY in craft.extras


def _fitted(wire: Wire, craft: Craft) -> Wire:
    return wire._replace(block=px4_block(craft.extras[KEY]))


WIRES = (
    Removal(_bridged, _KEPT),
    Wire(px4_block(Bridge()), {"truth": TRUTH, **SENSED, **_PX4}, used=_bridged, fitted=_fitted),
    Change("esc", _bridged, {"command": "px4/rotors"}),
)
