"""What the rules and the piloted flight share: states, stick overrides, and the parameters that actions change."""

from typing import NamedTuple

from flight_core.parameters import Parameter
from flight_core.radio import RECEIVERS
from flight_core.scalar import NAN
from flight_core.signals import WARNING, Event

FLIGHT_STATES = ("landed", "spinup", "flying")
LANDED, SPINUP, FLYING = 0.0, 1.0, 2.0
CONTROLS = ("off", "manual", "altitude_hold", "position_hold", "coming_home", "mission", "landing")
POSITION_HOLD, COMING_HOME, LANDING = (
    float(CONTROLS.index(each)) for each in ("position_hold", "coming_home", "landing")
)
LAYOUTS = ("quadX", "quad", "quadR")
CONTROLLERS = ("angle", "rate")
NAMES = {"flight_state": FLIGHT_STATES, "control": CONTROLS, "receiver": RECEIVERS}
BY_RULE = "rule"
"""The key that marks a command as a rule's. Such a command never starts the motors by the way."""


class FlightStatus(NamedTuple):
    """Indices of FLIGHT_STATES and CONTROLS, and whether it is at the place that it holds or comes home to."""

    flight_state: float
    control: float
    at_target: float


NO_PILOT = FlightStatus(NAN, NAN, NAN)
"""What a block reads in a vehicle without `rules`."""


class Override(NamedTuple):
    """What rules do to the sticks, in stick travel. A `throttle` that is set replaces it, counted from hover."""

    throttle: float = NAN
    wobble: float = NAN
    wink_nick: float = NAN
    wink_roll: float = NAN


AXES = ("roll", "nick", "yaw")
TRIMS = tuple(Parameter(f"RC.trim.{axis}", 0.0, "", -0.5, 0.5, f"Trim added to the {axis} stick") for axis in AXES)
FACTORS = tuple(Parameter(f"rc.fact.{axis}", 100, "%", 10, 200, f"Scales the {axis} stick") for axis in AXES)
HOVER = Parameter("RC.hover", 0.0, "", -0.75, 0.75, "The throttle stick's stored hover position")
LAYOUT = Parameter("HW.HAL", 0, "", 0, 2, "Rotor layout: 0 quadX, 1 quad (plus), 2 quadR (plus, reversed)")
CONTROLLER = Parameter("CTRL.controller", 0, "", 0, 1, "What the right stick commands: 0 an angle, 1 a rate")
COMPASS = Parameter("CTRL.use.compass", 1, "", 0, 1, "1 uses the compass; 0 lets the sensed heading drift")
AUTO_ARM = Parameter("CTRL.auto.arm", 1, "", 0, 1, "1 lets a mission, or a command that is no rule's, start the motors")
PT1 = Parameter("use_pt1_comp", 0, "", 0, 1, "1 compensates the motors' lag")
LEVEL_TRIMS = tuple(
    Parameter(f"CAL.level.{axis}", 0.0, "deg", -10.0, 10.0, f"How far the vehicle leans {way} when it senses level")
    for axis, way in (("roll", "right"), ("nick", "forward"))
)
WORDS = {LAYOUT.name: LAYOUTS, CONTROLLER.name: CONTROLLERS, COMPASS.name: ("off", "on"), PT1.name: ("off", "on")}
"""The parameters whose values have names."""


def refusal(what: str, why: str) -> Event:
    return Event("refused", message=f"{what}: {why}", level=WARNING)
