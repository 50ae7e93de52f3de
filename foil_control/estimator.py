"""Two estimates of the IMU's height above the water, from the same two ranges.

Each range is gated, and corrected with the attitude that the boat had when the ping went out. The
corrected height is the mean of each sensor's median of three. The Kalman height takes every reading.
A range under the gate is still a measurement: it says that the boat is down on its hull.
"""

from typing import Any, NamedTuple

from flight_core.airframe import GRAVITY
from flight_core.block import Block, Setup
from flight_core.boat import RANGEFINDER, Heights, Range, Sensing
from flight_core.errors import InputError
from flight_core.filters import delayed, latency
from flight_core.parameters import Parameter, Values, fixed
from flight_core.quaternion import is_rotation, normalised, unrotate
from flight_core.scalar import NAN, clip, is_finite, kernel, maximum, minimum, negate, when, where
from flight_core.signals import Imu, Odometry
from flight_core.vector import NO_VECTOR, UP, Vec3, dot, set_or
from foil_control import kalman, roughness
from foil_control.sheet import LOOP


def _sensor_parameters(number: int, side: str, right_m: float) -> tuple[Parameter, ...]:
    name = f"RNGFND{number}"
    return (
        Parameter(f"{name}_MIN_CM", 40.0, "cm", 0.0, 1000.0, f"Least {side} range; a shorter one means hull-borne"),
        Parameter(f"{name}_MAX_CM", 150.0, "cm", 1.0, 1000.0, f"Greatest {side} range that is used"),
        Parameter(f"{name}_POS_X", 3.8, "m", -20.0, 20.0, f"Distance of the {side} sensor ahead of the IMU"),
        Parameter(f"{name}_POS_Y", right_m, "m", -20.0, 20.0, f"Distance of the {side} sensor right of the IMU"),
        Parameter(f"{name}_POS_Z", -0.175, "m", -20.0, 20.0, f"Distance of the {side} sensor below the IMU"),
    )


PARAMETERS = (
    *_sensor_parameters(1, "left", -0.23),
    *_sensor_parameters(2, "right", 0.23),
    fixed("FOIL_RNG_DELAY", 0.14, "s", 0.0, 1.0, "Age of a height sensor's range when the loop gets it"),
    Parameter("FOIL_RNG_STALE", 0.5, "s", 0.05, 5.0, "Time without a usable range after which a sensor is stale"),
    Parameter("FOIL_KF_ACCEL", 0.002, "m/s²/√Hz", 1e-4, 100.0, "Accelerometer noise density in the height filter"),
    Parameter("FOIL_KF_BIAS", 0.0003, "m/s²/√s", 1e-6, 10.0, "Walk of the accelerometer's bias in the height filter"),
    Parameter("FOIL_KF_RANGE", 0.1, "m", 1e-3, 10.0, "σ of a range in the height filter, waves included"),
)

_EDGE_M = 1e-6
"""The gate's tolerance. A range is a float32, and one on the gate's edge is inside."""
_LAGGING_S = 0.2
"""A sensor that is this much older than the other is left out of the mean."""
_FOULED_M = 0.25
"""A sensor under the gate that reads this much lower than one inside it sees spray or weed, and is left out."""
_COASTS_S = 5.0
"""The time without a range after which the Kalman filter starts again."""
_MOST_M_S2 = 200.0
_NEVER_S = 1e9


class Mount(NamedTuple):
    place: Vec3
    least_m: float
    most_m: float


class Params(NamedTuple):
    left: Mount
    right: Mount
    tuning: kalman.Tuning
    fraction: float
    stale_s: float
    gravity: float
    dt: float


class Track(NamedTuple):
    """The recent heights and the status of one sensor."""

    heights_m: Vec3
    """The last three, newest first."""
    age_s: float
    """The age of the newest height."""
    silent_s: float
    """The time since the last echo, usable or not."""
    status: float


class Filter(NamedTuple):
    belief: kalman.Belief
    started: float
    waves: roughness.Waves
    """The measure of the waves, which outlives a new start of the filter."""


class State(NamedTuple):
    ups: tuple[Vec3, ...]
    left: Track
    right: Track
    filter: Filter


class Inputs(NamedTuple):
    left: Range
    right: Range
    state: Odometry
    imu: Imu


class Outputs(NamedTuple):
    heights: Heights
    sensing: Sensing


@kernel
def height_from(place: Vec3, up_body: Vec3, range_m: float) -> float:
    """Return the height of the IMU, given a range along the body's down axis from this place."""
    return up_body.z * range_m - dot(up_body, place)


@kernel
def _median(a: Vec3) -> float:
    return clip(a.z, minimum(a.x, a.y), maximum(a.x, a.y))


@kernel
def _aged(params: Params, track: Track) -> Track:
    silent_s = track.silent_s + params.dt
    status = where(silent_s > params.stale_s, minimum(track.status, RANGEFINDER.no_data), track.status)
    return Track(track.heights_m, track.age_s + params.dt, silent_s, status)


@kernel
def _with_range(params: Params, mount: Mount, track: Track, range_m: float, up: Vec3) -> Track:
    """Return the track after a range has come. Its age is 0 if the range was usable."""
    echo = (range_m > 0.0) & is_finite(range_m)
    gated = where(range_m > mount.most_m, RANGEFINDER.too_high, RANGEFINDER.good)
    gated = where(range_m < mount.least_m, RANGEFINDER.too_low, gated)
    status = where(echo, gated, where(range_m == range_m, maximum(track.status, RANGEFINDER.no_data), track.status))
    height_m, last = height_from(mount.place, up, range_m), track.heights_m
    heights_m = where(track.age_s > params.stale_s, Vec3(height_m, height_m, height_m), Vec3(height_m, last.x, last.y))
    usable = echo & (range_m <= mount.most_m) & is_finite(height_m)
    unused = Track(last, track.age_s, where(echo, 0.0, track.silent_s), status)
    return where(usable, Track(heights_m, 0.0, 0.0, status), unused)


@kernel
def _is_trusted(params: Params, own: Track, other: Track) -> bool:
    doubted = (own.status == RANGEFINDER.too_low) & (other.status == RANGEFINDER.good) & (other.age_s <= _LAGGING_S)
    fouled = doubted & (own.heights_m.x < _median(other.heights_m) - _FOULED_M)
    lagging = (own.age_s > other.age_s + _LAGGING_S) & (other.status >= own.status)
    return (own.age_s <= params.stale_s) & negate(fouled | lagging)


@kernel
def _fused(params: Params, old: Filter, own: Track, other: Track, inertial: bool) -> Filter:
    """Correct the filter with a sensor. Roughness goes by both, or one that is mounted wrongly would pass for waves."""
    height_m, taken = own.heights_m.x, inertial & (own.age_s == 0.0) & _is_trusted(params, own, other)
    mean_m = where(_is_trusted(params, other, own), 0.5 * (height_m + other.heights_m.x), height_m)
    belief, surprise_m = kalman.correct(params.tuning, old.belief, height_m)
    corrected = Filter(belief, 1.0, roughness.measured(old.waves, surprise_m + mean_m - height_m))
    started = Filter(kalman.first(params.tuning, height_m), 1.0, old.waves)
    return where(taken, where(old.started > 0.0, corrected, started), old)


@kernel
def _rangefinder(left: float, right: float) -> float:
    """Return the better of two statuses. Too low is better than too high, since it can be used."""
    better = maximum(left, right)
    low = (left == RANGEFINDER.too_low) | (right == RANGEFINDER.too_low)
    return where(low & (better == RANGEFINDER.too_high), RANGEFINDER.too_low, better)


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    q = inputs.state.orientation
    up = where(is_rotation(q), unrotate(normalised(q), UP), NO_VECTOR)
    ups, up_then = delayed(state.ups, up, params.fraction)
    up_m_s2 = dot(up, inputs.imu.linear_acceleration) - params.gravity
    inertial = abs(up_m_s2) < _MOST_M_S2

    left, right, old = _aged(params, state.left), _aged(params, state.right), state.filter
    alive = inertial & (minimum(left.age_s, right.age_s) < _COASTS_S)
    belief = kalman.predict(params.tuning, old.belief, up_m_s2)
    new = where(
        alive, Filter(belief, old.started, old.waves), Filter(belief, 0.0, roughness.unwatched(old.waves, params.dt))
    )

    def with_ranges() -> tuple[Any, Any, Filter]:
        a = _with_range(params, params.left, left, inputs.left.range, set_or(up_then, up))
        b = _with_range(params, params.right, right, inputs.right.range, set_or(up_then, up))
        return a, b, _fused(params, _fused(params, new, a, b, inertial), b, a, inertial)

    heard = (inputs.left.range == inputs.left.range) | (inputs.right.range == inputs.right.range)
    left, right, new = when(heard, with_ranges, (left, right, new))
    left_counts, right_counts = _is_trusted(params, left, right), _is_trusted(params, right, left)
    left_m, right_m = _median(left.heights_m), _median(right.heights_m)
    corrected_m = 0.5 * (where(left_counts, left_m, right_m) + where(right_counts, right_m, left_m))
    fresh, started = left_counts | right_counts, new.started > 0.0
    heights = Heights(
        where(fresh, corrected_m, NAN),
        where(fresh & started, new.belief.mean[0], NAN),
        where(started, roughness.at_most(new.waves), NAN),
        where(started, new.belief.mean[1], NAN),
    )
    sensing = Sensing(
        where(left.age_s <= params.stale_s, 1.0, 0.0),
        where(right.age_s <= params.stale_s, 1.0, 0.0),
        _rangefinder(left.status, right.status),
        where(started, 1.0, 0.0),
    )
    return State(ups, left, right, new), Outputs(heights, sensing)


def mount(values: Values, number: int) -> Mount:
    """Return a sensor's gate and its place, converted from ArduPilot's forward, right and down."""
    least_cm, most_cm, x, y, z = (
        values[f"RNGFND{number}_{name}"] for name in ("MIN_CM", "MAX_CM", "POS_X", "POS_Y", "POS_Z")
    )
    if least_cm >= most_cm:
        raise InputError(f"RNGFND{number}_MIN_CM must be less than RNGFND{number}_MAX_CM")
    return Mount(Vec3(x, -y, -z), least_cm / 100.0 - _EDGE_M, most_cm / 100.0 + _EDGE_M)


def configure(setup: Setup) -> Params:
    values, dt = setup.values, setup.dt
    delay_s = values["FOIL_RNG_DELAY"]
    tuning = kalman.Tuning(
        values["FOIL_KF_ACCEL"] ** 2 * dt, values["FOIL_KF_BIAS"] ** 2 * dt, values["FOIL_KF_RANGE"] ** 2, delay_s, dt
    )
    stale_s = values["FOIL_RNG_STALE"] + 1e-9
    return Params(
        mount(values, 1), mount(values, 2), tuning, latency(delay_s, dt).fraction, stale_s, values["gravity"], dt
    )


def initial(setup: Setup) -> State:
    unheard = Track(NO_VECTOR, _NEVER_S, _NEVER_S, RANGEFINDER.not_connected)
    ups = (NO_VECTOR,) * latency(setup.values["FOIL_RNG_DELAY"], setup.dt).length
    return State(ups, unheard, unheard, Filter(kalman.UNKNOWN, 0.0, roughness.UNMEASURED))


BLOCK = Block("height_estimator", LOOP, Inputs, Outputs, step, (*PARAMETERS, GRAVITY), configure, initial)
