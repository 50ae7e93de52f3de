"""The boat's blocks, and the topic on each port."""

from dataclasses import replace

from flight_core import imu
from flightgraph.graph.wire import BODY, EVENTS, HEALTHY, ODOM, TRUTH, WORLD, Topics, Wire
from flightgraph.scenario.model import Craft
from foil_control import ahrs, attitude, estimator, height, helm, interlock, link, plant, referee, sheet, sonar
from foil_control.waves import Sea

KIND = "boat"
WATER, FOILS = "ground_truth/water", "ground_truth/foils"
IMU, ATTITUDE, ENABLE = "imu", "odom", "foil/enable"
LEFT_SONAR, RIGHT_SONAR, DRIVEN = "sonar/left", "sonar/right", "helm"
LEFT, RIGHT, HELM = "can/height_left", "can/height_right", "can/helm"
HEIGHTS, SENSING, INTERLOCK = "foil/heights", "foil/sensing", "foil/interlock"
WANTED, TARGET, SERVOS = "setpoint/roll_pitch", "setpoint/height", "foil/servos"
SONAR_FRAMES = ("sonar_left", "sonar_right")

TOPICS: Topics = {
    EVENTS: (WORLD, "Parameter changes, resets and the end, each at its tick"),
    TRUTH: (WORLD, "True state; z is the IMU's height above mean water"),
    "ground_truth/imu": (BODY, "True body rates and specific force"),
    FOILS: (BODY, "True incidence of each foil, rad"),
    WATER: (WORLD, "The surface at the front foils, the least foil depth, the keel's depth and both true ranges, m"),
    DRIVEN: (BODY, "The speed that the pilot holds, m/s, and the steering from -1 (left) to 1"),
    ENABLE: (BODY, "Axis 0 is the level of the enable line; only 0 enables"),
    IMU: (BODY, "Gyro and accelerometer"),
    ATTITUDE: (ODOM, "Sensed attitude; the other fields are unset"),
    LEFT_SONAR: (SONAR_FRAMES[0], "What the left sensor reads"),
    RIGHT_SONAR: (SONAR_FRAMES[1], "What the right sensor reads"),
    LEFT: (SONAR_FRAMES[0], "The range in frame 0x011; NaN in a period without one"),
    RIGHT: (SONAR_FRAMES[1], "The range in frame 0x012; NaN in a period without one"),
    HELM: (BODY, "Speed from 0x201, m/s, and steering from 0x213"),
    HEIGHTS: (WORLD, "Corrected height, Kalman height with its climb rate, and how rough the sea may be"),
    SENSING: (BODY, "Keys `left_fresh`, `right_fresh`, `rangefinder` and `kalman_started`"),
    INTERLOCK: (BODY, "Keys `flight_mode`, `cause`, `enabled` and `kalman_controls`"),
    WANTED: (BODY, "Wanted roll and pitch about x and y, rad; bow up is negative"),
    TARGET: (WORLD, "z is the ride height aimed at"),
    SERVOS: (BODY, "Pulse widths of the left, right and rear foil in `effort`, µs"),
    "foil/applied": (BODY, "The same, with the rear one as its node took it from 0x010"),
    "verdict": (WORLD, "The `outcome`, the least gaps, and for a failure its `reason`, time and figures"),
}

FROM_OUTSIDE = ("can_bridge", "imu", "ahrs", "helm")
"""The blocks whose outputs come from outside on a real boat. With all of them sampled, the boat is real."""
CONTROLLER = tuple(each.BLOCK.name for each in (estimator, interlock, height, attitude))
ANSWERED = (SERVOS, HEIGHTS, SENSING, INTERLOCK)
"""What the controller's frames are made from."""


def sea_of(craft: Craft) -> Sea:
    sea: Sea = craft.extras.get("sea", Sea())
    return sea


def is_real(craft: Craft) -> bool:
    return {name.casefold() for name in craft.sampled}.issuperset(FROM_OUTSIDE)


def _simulated(craft: Craft) -> bool:
    return not is_real(craft)


def _judging(wire: Wire, craft: Craft) -> Wire:
    """Give the referee the true sea, and the enable switch ahead of any fault on its line."""
    switch = ENABLE + HEALTHY * any(fault.target == "enable" for fault in craft.faults)
    return wire._replace(block=referee.block(sea_of(craft)), topics=wire.topics | {"switch": switch})


_MOTION = {"state": ATTITUDE, "imu": IMU}
_RANGES = {"left": LEFT, "right": RIGHT}
_SONARS = {"left_sonar": LEFT_SONAR, "right_sonar": RIGHT_SONAR}
_ESTIMATES = {"heights": HEIGHTS, "sensing": SENSING}
_JUDGED = {"truth": TRUTH, "water": WATER, "foils": FOILS, "helm": DRIVEN, "switch": ENABLE, "verdict": "verdict"}

WIRES = (
    Wire(
        plant.block(Sea()),
        {
            "servos": "foil/applied",
            "helm": DRIVEN,
            "odometry": TRUTH,
            "imu": "ground_truth/imu",
            "foils": FOILS,
            "water": WATER,
        },
        delayed=("servos", "helm"),
        used=_simulated,
        fitted=lambda wire, craft: wire._replace(block=plant.block(sea_of(craft))),
    ),
    Wire(helm.BLOCK, {"truth": TRUTH, "helm": DRIVEN, "enable": ENABLE}),
    Wire(replace(imu.BLOCK, rate=sheet.LOOP), {"truth": "ground_truth/imu", "imu": IMU}),
    Wire(ahrs.BLOCK, {"truth": TRUTH, "state": ATTITUDE}),
    Wire(sonar.BLOCK, {"water": WATER, "left": LEFT_SONAR, "right": RIGHT_SONAR}, used=_simulated),
    Wire(link.BRIDGE, {**_RANGES, **_SONARS, "truth": TRUTH, "driven": DRIVEN, "helm": HELM}),
    Wire(estimator.BLOCK, {**_RANGES, **_MOTION, **_ESTIMATES}),
    Wire(interlock.BLOCK, {**_MOTION, "enable": ENABLE, "heights": HEIGHTS, "interlock": INTERLOCK}),
    Wire(height.BLOCK, {**_ESTIMATES, "interlock": INTERLOCK, "helm": HELM, "attitude": WANTED, "target": TARGET}),
    Wire(
        attitude.BLOCK,
        {**_MOTION, "attitude": WANTED, "interlock": INTERLOCK, "helm": HELM, "heights": HEIGHTS, "servos": SERVOS},
    ),
    Wire(link.REAR_NODE, {"command": SERVOS, "applied": "foil/applied"}, used=_simulated),
    Wire(referee.block(Sea()), _JUDGED, used=_simulated, fitted=_judging),
    Wire(referee.ABSENT, {"verdict": "verdict"}, used=is_real),
)
