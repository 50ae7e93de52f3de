"""A boat's job, and its test of success: while the pilot asks for it, the boat rides on its foils.

The pilot asks with the enable switch, and with a speed at which the foils can carry the boat. The boat is on its foils
while its keel is clear of the water, or only skims the crests. Waves give it longer to get there, and a rough sea
excuses it. In any sea, the foils must be worked: in neutral they neither lift the boat nor keep it low.
"""

import math
from typing import NamedTuple

from flight_core import verdict
from flight_core.boat import Foils, Helm, Pin, Water
from flight_core.filters import smoothing
from flight_core.parameters import Values
from flight_core.scalar import kernel, maximum, negate, where
from flight_core.verdict import FLYING, Finding, found
from foil_control import attitude, helm, model, plant, sheet
from foil_control.waves import Sea

PARAMETERS = (*sheet.CONSTANTS, *attitude.SERVO_PARAMETERS, helm.SPEED)

_LONGEST_S = 15.0
"""The longest that a boat may be off its foils on calm water, or have them in neutral."""
_TAKE_OFF_S, _LAST_S = 7.0, 2.0
"""The time allowed off the foils at the end of a run, for a boat that has yet to take off and for one that has."""
_GROUP_PERIODS = 5.5
"""About how many periods a group of waves lasts."""
_ROUGH_SHARE = 0.5
"""A rough sea's share of the room from wet keel to ventilated foil. A minute's highest wave is nearly twice as high."""
_RIDDEN_S = 2.0
"""The least time on the foils that counts as riding. A shorter one is a hop."""
_KEEL_SMOOTHING_S = 1.0
_SKIMMING = 0.15
"""The keel of a boat on its foils may be this deep in a crest, as a share of the significant wave height."""
_NEUTRAL_RAD = math.radians(0.02)


class Params(NamedTuple):
    foiling_m_s: float
    cruise_m_s: float
    grace_s: float
    skimming_m: float
    left_neutral_rad: float
    right_neutral_rad: float
    smoothing: float
    dt: float


class Ride(NamedTuple):
    keel_m: float
    """The keel's depth, smoothed."""
    clear_s: float
    off_s: float
    """The time since the boat last rode on its foils, or was first asked to."""
    has_ridden: float
    neutral_s: float


AFLOAT = Ride(0.0, 0.0, 0.0, 0.0, 0.0)


def rough_height(values: Values) -> float:
    """Return the significant wave height from which the boat may ride low."""
    return _ROUGH_SHARE * max(float(values["foil_depth"] - values["ventilation_depth"] - values["keel_depth"]), 0.0)


def grace_s(sea: Sea, values: Values) -> float:
    """Return the time that the waves add. The nearer a sea is to rough, the longer it takes to tell that it is not."""
    own, rough = sea.wave_height**2, rough_height(values) ** 2
    return _GROUP_PERIODS * sea.period * own / (rough - own) if own < rough else math.inf if own else 0.0


def configure(sea: Sea, values: Values, dt: float) -> Params:
    neutral = attitude.neutral(values)
    return Params(
        model.least_foiling_speed(values),
        values[helm.SPEED.name],
        grace_s(sea, values),
        _SKIMMING * min(sea.wave_height, rough_height(values)),
        plant.angle_for(plant.actuator(values, "left", dt), neutral.left),
        plant.angle_for(plant.actuator(values, "right", dt), neutral.right),
        smoothing(_KEEL_SMOOTHING_S, dt),
        dt,
    )


@kernel
def watched(params: Params, ride: Ride, switch: Pin, pilot: Helm, water: Water, foils: Foils) -> Ride:
    """Update the record of the ride by one sample. The foils are to be worked during the run-up too."""
    enabled = switch.level == 0.0
    asked = enabled & (pilot.speed >= params.foiling_m_s)
    keel_m = ride.keel_m + params.smoothing * (water.hull_depth - ride.keel_m)
    clear_s = where(keel_m < params.skimming_m, ride.clear_s + params.dt, 0.0)
    riding = clear_s >= _RIDDEN_S
    turned_rad = maximum(abs(foils.left - params.left_neutral_rad), abs(foils.right - params.right_neutral_rad))
    idle = enabled & (maximum(pilot.speed, params.cruise_m_s) >= params.foiling_m_s) & (turned_rad < _NEUTRAL_RAD)
    return Ride(
        keel_m,
        clear_s,
        where(asked & negate(riding), ride.off_s + params.dt, 0.0),
        where(asked, where(riding, 1.0, ride.has_ridden), 0.0),
        where(idle, ride.neutral_s + params.dt, 0.0),
    )


@kernel
def failure(params: Params, ride: Ride, time_s: float, speed_m_s: float, ending: bool) -> Finding:
    has_ridden, on_hull = ride.has_ridden > 0.0, ride.clear_s == 0.0
    allowed_s = where(ending, where(has_ridden, _LAST_S, _TAKE_OFF_S), _LONGEST_S) + params.grace_s
    stayed_down = found(verdict.STAYED_ON_HULL, time_s, ride.off_s, speed_m_s)
    fell_back = found(verdict.BACK_ON_HULL, time_s, ride.off_s, speed_m_s)
    finding = where(on_hull & (ride.off_s > allowed_s), where(has_ridden, fell_back, stayed_down), FLYING)
    idle = (ride.neutral_s > where(ending, _LAST_S, _LONGEST_S)) & (ride.keel_m > 0.0)
    return where(idle, found(verdict.FOILS_NEUTRAL, time_s, ride.neutral_s, speed_m_s), finding)
