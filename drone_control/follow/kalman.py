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
from flight_core.scalar import TINY, clip, kernel, maximum, where
from flight_core.vector import ZERO, Vec3, add, add_scaled, all_finite, dot, scale, set_or, sub, with_z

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


class Covariance(NamedTuple):
    position: Vec3
    velocity: Vec3
    acceleration: Vec3


class Belief(NamedTuple):
    motion: Motion
    covariance: Covariance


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


@kernel
def _transition(tuning: Tuning, t: float) -> Covariance:
    """The rows of F."""
    k = 1.0 / (1.0 + t / tuning.fade_s)
    return Covariance(Vec3(1.0, t, 0.5 * t * t * k), Vec3(0.0, 1.0, 0.5 * t * k * (1.0 + k)), Vec3(0.0, 0.0, k * k * k))


@kernel
def _mixed(weights: Vec3, rows: Motion | Covariance) -> Vec3:
    return add_scaled(
        add_scaled(scale(rows.position, weights.x), rows.velocity, weights.y), rows.acceleration, weights.z
    )


@kernel
def extrapolated(tuning: Tuning, motion: Motion, t: float) -> Motion:
    f = _transition(tuning, t)
    return Motion(_mixed(f.position, motion), _mixed(f.velocity, motion), _mixed(f.acceleration, motion))


@kernel
def _spread_row(row: Vec3, f: Covariance, covariance: Covariance, driven: Vec3, q: float) -> Vec3:
    """Return one row of F P Fᵀ + Q."""
    fp = _mixed(row, covariance)
    return add_scaled(Vec3(dot(fp, f.position), dot(fp, f.velocity), dot(fp, f.acceleration)), driven, q)


@kernel
def predicted(tuning: Tuning, belief: Belief, jerk: float, t: float) -> Belief:
    f, p, q, t2 = _transition(tuning, t), belief.covariance, jerk * t, t * t
    covariance = Covariance(
        _spread_row(f.position, f, p, Vec3(t2 * t2 / 20.0, t2 * t / 8.0, t2 / 6.0), q),
        _spread_row(f.velocity, f, p, Vec3(t2 * t / 8.0, t2 / 3.0, 0.5 * t), q),
        _spread_row(f.acceleration, f, p, Vec3(t2 / 6.0, 0.5 * t, 1.0), q),
    )
    return Belief(extrapolated(tuning, belief.motion, t), covariance)


@kernel
def _corrected(belief: Belief, row: Vec3, variance: float, innovation: Vec3) -> Belief:
    """Correct the belief by a reading of the state with this row of the covariance. An unset one changes nothing."""
    gain, motion, p = scale(row, 1.0 / variance), belief.motion, belief.covariance
    better = Belief(
        Motion(
            add_scaled(motion.position, innovation, gain.x),
            add_scaled(motion.velocity, innovation, gain.y),
            add_scaled(motion.acceleration, innovation, gain.z),
        ),
        Covariance(
            add_scaled(p.position, row, -gain.x),
            add_scaled(p.velocity, row, -gain.y),
            add_scaled(p.acceleration, row, -gain.z),
        ),
    )
    return where(all_finite(innovation), better, belief)


@kernel
def _with_acceleration_of(before: Belief, after: Belief) -> Belief:
    """Schmidt's update: the acceleration and its variance stay as they were."""
    motion, p = after.motion, after.covariance
    return Belief(
        Motion(motion.position, motion.velocity, before.motion.acceleration),
        Covariance(p.position, p.velocity, with_z(p.acceleration, before.covariance.acceleration.z)),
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
    slip_variance = belief.covariance.velocity.y + last.velocity.noise
    belief = _corrected(belief, belief.covariance.velocity, slip_variance, slip)
    row = belief.covariance.acceleration
    belief = _corrected(
        belief, row, row.z + tuning.first_noise.z, sub(reading.acceleration, belief.motion.acceleration)
    )
    miss = sub(reading.position, belief.motion.position)
    unexplained = sub(miss, last.position.residual)
    mismatch = last.mismatch + _MISMATCH_SMOOTHING * (dot(unexplained, unexplained) / tuning.axes - last.mismatch)
    mismatch = where(all_finite(add(miss, slip)), mismatch, 0.0)
    p = belief.covariance
    row = Vec3(p.position.x + 3.0 * maximum(mismatch - 2.5 * last.position.noise, 0.0), p.position.y, p.position.z)
    miss_variance = row.x + last.position.noise
    placed = _corrected(Belief(belief.motion, Covariance(row, p.velocity, p.acceleration)), row, miss_variance, miss)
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
    covariance = Covariance(
        Vec3(where(all_finite(reading.position), noise.x, unknown.x), 0.0, 0.0),
        Vec3(0.0, where(all_finite(reading.velocity), noise.y, unknown.y), 0.0),
        Vec3(0.0, 0.0, unknown.z),
    )
    motion = Motion(set_or(reading.position, ZERO), set_or(reading.velocity, ZERO), set_or(reading.acceleration, ZERO))
    return Filter(
        Belief(motion, covariance),
        Sensor(noise.x, ZERO, ZERO, ZERO),
        Sensor(noise.y, ZERO, ZERO, ZERO),
        10.0 * tuning.least_jerk,
        0.0,
    )
