"""A quadrotor with the key `px4` keeps its plant, sensors and judges, and has PX4 in place of all else."""

from collections.abc import Callable
from typing import Any

from flight_core.block import Block
from flightgraph.features.px4.bridge_config import KEY, Bridge
from flightgraph.features.px4.node import px4_block
from flightgraph.graph.wire import BODY, WORLD, Change, Removal, Topics, Wire
from flightgraph.scenario.model import Craft
from flightgraph.scenario.world import MAX_DURATION_S
from quad_plant import navigation

SCENARIO: dict[str, Any] = {"name": KEY, "vehicle": "x500", KEY: {}, "open_ended": True, "duration": MAX_DURATION_S}
"""What `flightgraph bridge px4` flies by default."""

TOPICS: Topics = {
    "gps/fix": (BODY, "GPS position, with the height above sea level"),
    "gps/velocity": (WORLD, "GPS velocity, m/s"),
    "pressure": (BODY, "Static pressure, Pa"),
    "magnetic_field": (BODY, "The Earth's field, T"),
    "px4/rotors": (BODY, "The rotor speeds that PX4's controls ask for, rad/s; NaN if it gave none"),
    "px4/events": (WORLD, "Event `px4` with key `phase`: booting, disarmed, armed or disconnected"),
    "px4/requests": (WORLD, "`stop`, once PX4 has gone"),
}

_KEPT = ("plant", "wind", "imu", "state_source", "mission", "esc", "referee")
_TRUTH = {"truth": "ground_truth/odom"}
_GPS = {"fix": "gps/fix", "velocity": "gps/velocity"}
_AIR = {"pressure": "pressure", "field": "magnetic_field"}
_PX4 = {"imu": "imu", "command": "px4/rotors", "events": "px4/events", "requests": "px4/requests"}


def _bridged(craft: Craft) -> bool:
    return KEY in craft.extras


def _wire(make: Callable[[Bridge], Block], topics: dict[str, str]) -> Wire:
    def fitted(wire: Wire, craft: Craft) -> Wire:
        return wire._replace(block=make(craft.extras[KEY]))

    return Wire(make(Bridge()), {**_TRUTH, **topics}, used=_bridged, fitted=fitted)


WIRES = (
    Removal(_KEPT, _bridged),
    _wire(lambda bridge: navigation.gps_block(bridge.origin), _GPS),
    _wire(lambda bridge: navigation.barometer_block(bridge.origin), _AIR),
    _wire(lambda bridge: navigation.magnetometer_block(bridge.origin), _AIR),
    _wire(px4_block, {**_GPS, **_AIR, **_PX4}),
    Change("esc", _bridged, {"command": "px4/rotors"}),
)
