"""The sensors' and the estimator's blocks, and the topic on each port."""

from collections.abc import Callable

from drone_control.estimation import monitor, node
from flightgraph.features.estimator.estimator_config import SENSORS, sensors_of
from flightgraph.graph.wire import BODY, TRUTH, WORLD, Change, Removal, Topics, Wire
from flightgraph.scenario.model import Craft
from quad_plant.sensors import touchdown

STATUS, HEALTH = "estimator/status", "estimator/health"
TOPICS: Topics = {
    "gps/fix": (BODY, "GPS position, with the height above sea level"),
    "gps/velocity": (WORLD, "GPS velocity, m/s"),
    "pressure": (BODY, "Static pressure, Pa"),
    "magnetic_field": (BODY, "The Earth's field, T"),
    "range": (BODY, "Distance to what is below, along the body's -z axis"),
    "mocap/pose": (WORLD, "The captured pose"),
    STATUS: (BODY, "The filter's innovations in σ, the IMU's biases, and the offset and count of resets"),
    HEALTH: (WORLD, "Keys `navigation`, which is good, waiting or lost, and `margin_m`"),
}
SENSED = {
    "fix": "gps/fix",
    "velocity": "gps/velocity",
    "pressure": "pressure",
    "field": "magnetic_field",
    "distance": "range",
    "pose": "mocap/pose",
}
FAULTS = {
    "gps": ("gps_faults", SENSED["fix"]),
    "gps_velocity": ("gps_velocity_faults", SENSED["velocity"]),
    "barometer": ("barometer_faults", SENSED["pressure"]),
    "magnetometer": ("magnetometer_faults", SENSED["field"]),
    "rangefinder": ("rangefinder_faults", SENSED["distance"]),
    "mocap": ("mocap_faults", SENSED["pose"]),
}


def estimates(craft: Craft) -> bool:
    return "estimator" in craft.extras


def _has(sensor: str) -> Callable[[Craft], bool]:
    return lambda craft: sensor in sensors_of(craft.extras)


WIRES: tuple[Wire | Change | Removal, ...] = (
    *(Wire(module.BLOCK, {"truth": TRUTH, **SENSED}, used=_has(name)) for name, module in SENSORS.items()),
    Removal(estimates, only=("state_source", "attitude_drift")),
    Change("imu", estimates, {"motion": TRUTH}, lambda craft: touchdown.BLOCK),
    Wire(node.BLOCK, {"imu": "imu", **SENSED, "state": "odom", "status": STATUS}, used=estimates),
    Wire(monitor.BLOCK, {"state": "odom", "mode": "mode", "health": HEALTH}, ("mode",), estimates, optional=("state",)),
)
