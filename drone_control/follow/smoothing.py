"""Fades a filter's corrections in, so that a fix causes no lurch. What the filter foresees is not delayed.

A correction passes two low-passes. They are slower the more of it is noise, and quicker while the
lead manoeuvres. Position, velocity and acceleration each pass on their own: differentiating a
position's correction would feed its noise forward.
"""

from typing import NamedTuple

from drone_control.follow.kalman import POSITION, Filter, Tuning, extrapolated
from drone_control.follow.motion import STILL, Motion, combined
from flight_core.scalar import TINY, clip, kernel, maximum, sqrt, where
from flight_core.vector import norm, scale

_SLOWEST, _QUICKEST = 1.2, 40.0
_RATES_QUICKER = 2.5
_MANOEUVRE_S = 1.0


class Smoothed(NamedTuple):
    filter: Filter
    unseen: Motion
    """The part of its corrections that has not come through both low-passes."""
    half_seen: Motion
    """The part of the corrections that has not come through the first low-pass."""
    bandwidth: float
    """The bandwidth of the low-passes, in 1/s."""


@kernel
def replaced(
    tuning: Tuning, old: Smoothed, new: Filter, ages_s: tuple[float, float], afresh: bool, noise_speed: float
) -> Smoothed:
    """The new filter, with what it changes about the present still to be faded in. Each filter has its age."""
    before = extrapolated(tuning, old.filter.belief.motion, ages_s[0])
    step = combined(before, extrapolated(tuning, new.belief.motion, ages_s[1]), -1.0)
    # Noise moves the estimate by about the gain times the sensor's σ.
    moved = new.belief.covariance[POSITION, POSITION] / sqrt(new.position.noise)
    moved = moved + where(norm(new.velocity.innovation) > 0.0, _MANOEUVRE_S * sqrt(new.velocity.noise), 0.0)
    allowed = noise_speed + _MANOEUVRE_S * norm(new.belief.motion.acceleration)
    bandwidth = clip(allowed / maximum(moved, TINY), _SLOWEST, _QUICKEST)
    fading = Smoothed(new, combined(old.unseen, step, 1.0), combined(old.half_seen, step, 1.0), bandwidth)
    return where(afresh, Smoothed(new, STILL, STILL, bandwidth), fading)


@kernel
def _decayed(motion: Motion, share: float) -> Motion:
    kept = 1.0 / (1.0 + _RATES_QUICKER * share)
    return Motion(
        scale(motion.position, 1.0 / (1.0 + share)), scale(motion.velocity, kept), scale(motion.acceleration, kept)
    )


@kernel
def faded(smoothed: Smoothed, dt: float) -> Smoothed:
    share = smoothed.bandwidth * dt
    half_seen = _decayed(smoothed.half_seen, share)
    unseen = combined(half_seen, _decayed(combined(smoothed.unseen, half_seen, -1.0), share), 1.0)
    return Smoothed(smoothed.filter, unseen, half_seen, smoothed.bandwidth)


@kernel
def shown(tuning: Tuning, smoothed: Smoothed, age_s: float) -> Motion:
    return combined(extrapolated(tuning, smoothed.filter.belief.motion, age_s), smoothed.unseen, 1.0)
