"""A Kalman filter of position, velocity and acceleration that tunes itself. Its axes share one covariance.

The acceleration fades as (1 + t/τ)⁻³ and is driven by white jerk of density q.

- A sensor's noise r: with d the change in a reading that the filter did not foresee, white noise
  gives E[-d_k d_k-1] = r, while a manoeuvre gives a product of the other sign.
- The jerk q: a filter that is too slow has innovations that repeat, and one that is too quick has
  innovations that alternate. So q is multiplied or divided by their correlation.
- Real positions and velocities disagree, through bias and coarse stamps. What disagreement there is
  beyond the noise counts as a random walk of the position, and with velocities at hand positions
  do not correct the acceleration.
"""

from typing import NamedTuple

from drone_control.follow.motion import Motion
from flight_core.matrix import NIL, Matrix, diagonal, outer
from flight_core.scalar import TINY, clip, kernel, maximum, where
from flight_core.vector import ZERO, Vec3, add, all_finite, dot, set_or, sub

POSITION, VELOCITY, ACCELERATION = range(3)
_NOISE_SMOOTHING = 0.12
_MISMATCH_SMOOTHING = 0.15
_JERK_ADAPTATION = 0.9
_SURPRISE = 12.0
"""An innovation of more than this many variances is a manoeuvre, and raises q in proportion."""


class Tuning(NamedTuple):
    """Estimates. Each Vec3 holds variances of the position, the velocity and the acceleration."""

    axes: float
    first_noise: Vec3
    least_noise: Vec3
    unknown: Vec3
    """The variances of what the first reading left out."""
    least_jerk: float
    most_jerk: float
    fade_s: float
    """The time τ over which the acceleration fades."""


class Belief(NamedTuple):
    motion: Motion
    covariance: Matrix
    """Its indices are POSITION, VELOCITY and ACCELERATION."""


class Sensor(NamedTuple):
    noise: float
    innovation: Vec3
    residual: Vec3
    unforeseen: Vec3


class Filter(NamedTuple):
    belief: Belief
    position: Sensor
    velocity: Sensor
    jerk: float
    mismatch: float
    """The mean square of the change in position that the velocities do not explain."""


def _transition(tuning: Tuning, t: float) -> Matrix:
    k = 1.0 / (1.0 + t / tuning.fade_s)
    return Matrix([[1.0, t, 0.5 * t * t * k], [0.0, 1.0, 0.5 * t * k * (1.0 + k)], [0.0, 0.0, k * k * k]])


def _motion(rows: Matrix) -> Motion:
    return Motion(*(row.to(Vec3) for row in rows))


def extrapolated(tuning: Tuning, motion: Motion, t: float) -> Motion:
    return _motion(_transition(tuning, t) @ motion)


def predicted(tuning: Tuning, belief: Belief, jerk: float, t: float) -> Belief:
    f, p, t2 = _transition(tuning, t), belief.covariance, t * t
    driven = Matrix(
        [
            [t2 * t2 / 20.0, t2 * t / 8.0, t2 / 6.0],
            [t2 * t / 8.0, t2 / 3.0, 0.5 * t],
            [t2 / 6.0, 0.5 * t, 1.0],
        ]
    )
    return Belief(_motion(f @ belief.motion), f @ p @ f.T + driven * (jerk * t))


def _corrected(belief: Belief, state: int, noise: float, innovation: Vec3) -> tuple[Belief, float]:
    """Return the belief after a reading of one state, and the innovation's variance. An unset one changes nothing."""
    motion, p = belief
    variance = p[state, state] + noise
    gain = p[state] * (1.0 / variance)
    better = Belief(_motion(Matrix(motion) + outer(gain, innovation)), p - outer(gain, p[state]))
    return where(all_finite(innovation), better, belief), variance


def _with_acceleration_of(before: Belief, after: Belief) -> Belief:
    """Schmidt's update: the acceleration and its variance stay as they were."""
    return Belief(
        after.motion._replace(acceleration=before.motion.acceleration),
        after.covariance.with_entry(ACCELERATION, ACCELERATION, before.covariance[ACCELERATION, ACCELERATION]),
    )


@kernel
def _with_adapted_noise(sensor: Sensor, innovation: Vec3, residual: Vec3, axes: float, least: float) -> Sensor:
    unforeseen = sub(innovation, sensor.residual)
    sample = -dot(unforeseen, sensor.unforeseen) / axes
    noise = clip(sensor.noise + _NOISE_SMOOTHING * (sample - sensor.noise), maximum(0.7 * sensor.noise, least), 1e4)
    return where(all_finite(innovation), Sensor(noise, innovation, residual, unforeseen), sensor)


@kernel
def _jerk_factor(last: Vec3, innovation: Vec3, variance: float) -> float:
    size = dot(innovation, innovation)
    correlation = 2.0 * dot(last, innovation) / maximum(dot(last, last) + size, TINY)
    growth = 1.0 + _JERK_ADAPTATION * abs(correlation)
    return where(correlation > 0.0, growth, 1.0 / growth) * maximum(size / (_SURPRISE * variance), 1.0)


@kernel
def updated(tuning: Tuning, last: Filter, belief: Belief, reading: Motion) -> Filter:
    """`belief` is the last one, predicted to the time of the reading."""
    slip = sub(reading.velocity, belief.motion.velocity)
    belief, slip_variance = _corrected(belief, VELOCITY, last.velocity.noise, slip)
    jolt = sub(reading.acceleration, belief.motion.acceleration)
    belief, _ = _corrected(belief, ACCELERATION, tuning.first_noise.z, jolt)
    miss = sub(reading.position, belief.motion.position)
    unexplained = sub(miss, last.position.residual)
    mismatch = last.mismatch + _MISMATCH_SMOOTHING * (dot(unexplained, unexplained) / tuning.axes - last.mismatch)
    mismatch = where(all_finite(add(miss, slip)), mismatch, 0.0)
    walked = belief.covariance + diagonal([3.0 * maximum(mismatch - 2.5 * last.position.noise, 0.0), NIL, NIL])
    placed, miss_variance = _corrected(Belief(belief.motion, walked), POSITION, last.position.noise, miss)
    belief = where(all_finite(slip), _with_acceleration_of(belief, placed), placed)

    factor = where(all_finite(miss), _jerk_factor(last.position.innovation, miss, tuning.axes * miss_variance), 1.0)
    factor = where(all_finite(slip), _jerk_factor(last.velocity.innovation, slip, tuning.axes * slip_variance), factor)
    motion, least = belief.motion, tuning.least_noise
    return Filter(
        belief,
        _with_adapted_noise(last.position, miss, sub(reading.position, motion.position), tuning.axes, least.x),
        _with_adapted_noise(last.velocity, slip, sub(reading.velocity, motion.velocity), tuning.axes, least.y),
        clip(last.jerk * factor, tuning.least_jerk, tuning.most_jerk),
        mismatch,
    )


@kernel
def started(tuning: Tuning, reading: Motion) -> Filter:
    noise, unknown = tuning.first_noise, tuning.unknown
    position = where(all_finite(reading.position), noise.x, unknown.x)
    velocity = where(all_finite(reading.velocity), noise.y, unknown.y)
    motion = Motion(set_or(reading.position, ZERO), set_or(reading.velocity, ZERO), set_or(reading.acceleration, ZERO))
    return Filter(
        Belief(motion, diagonal([position, velocity, unknown.z]).dense()),
        Sensor(noise.x, ZERO, ZERO, ZERO),
        Sensor(noise.y, ZERO, ZERO, ZERO),
        10.0 * tuning.least_jerk,
        0.0,
    )
