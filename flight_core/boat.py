"""What travels on a hydrofoil boat's topics. As in `signals`, NaN means unset or invalid."""

from typing import NamedTuple


class Range(NamedTuple):
    """A float32. +Inf is no echo (REP-117)."""

    range: float


class Pin(NamedTuple):
    """The level of a digital line, as a float32: 0 is low and 1 is high."""

    level: float


class Helm(NamedTuple):
    speed: float
    steering: float
    """The steering, from -1, full left, to 1, full right."""


class Pulses(NamedTuple):
    """Pulse widths in whole microseconds."""

    left: float
    right: float
    rear: float


class Foils(NamedTuple):
    """One value for each foil. On a topic it is the incidence, positive with the leading edge up."""

    left: float
    right: float
    rear: float


class Water(NamedTuple):
    """Where the water is, in metres."""

    surface: float
    """The surface's height above its mean, at the front foils."""
    foil_depth: float
    """The depth of the shallowest foil."""
    hull_depth: float
    """The depth of the deepest part of the keel; negative when the hull is clear."""
    left_range: float
    right_range: float


class Heights(NamedTuple):
    """Estimates of the IMU's height above the water, with the sea's roughness and the climb rate."""

    corrected: float
    kalman: float
    roughness: float
    """The root mean square of the waves as the sensors see them, and more while they have seen little."""
    climb: float


class _Rangefinder(NamedTuple):
    """A rangefinder's statuses, with ArduPilot's numbers."""

    not_connected: float = 0.0
    no_data: float = 1.0
    too_low: float = 2.0
    too_high: float = 3.0
    good: float = 4.0


class _FlightModes(NamedTuple):
    manual: float = 0.0
    fbwa: float = 1.0


class _Causes(NamedTuple):
    none: float = 0.0
    disabled: float = 1.0
    no_attitude: float = 2.0
    no_height: float = 3.0
    no_controller: float = 4.0


RANGEFINDER, FLIGHT_MODE, CAUSE = _Rangefinder(), _FlightModes(), _Causes()
NAMES = {"rangefinder": RANGEFINDER._fields, "flight_mode": FLIGHT_MODE._fields, "cause": CAUSE._fields}


class Sensing(NamedTuple):
    left_fresh: float
    right_fresh: float
    rangefinder: float
    kalman_started: float


class Interlock(NamedTuple):
    flight_mode: float
    cause: float
    """Why the foils are neutral, as a CAUSE."""
    enabled: float
    kalman_controls: float
