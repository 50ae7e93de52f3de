"""Height h, climb rate v and accelerometer bias b:  ḣ = v,  v̇ = a - b,  and a range measures h - v × delay.

Waves count as measurement noise, so h is the height above the mean surface.
"""

from typing import NamedTuple

from flight_core.matrix import NIL, Matrix, Vector, diagonal, outer
from flight_core.scalar import NAN, clip, sqrt

_FIRST_CLIMB_M_S, _FIRST_BIAS_M_S2 = 0.2, 0.1
_MOST_SIGMAS = 4.0
"""The limit of an innovation, in σ. A wilder reading moves the estimate only as far as one this far out."""


class Tuning(NamedTuple):
    climb_variance: float
    """The variance that each period adds to the climb rate. `bias_variance` is that added to the bias."""
    bias_variance: float
    range_variance: float
    delay_s: float
    dt: float


class Belief(NamedTuple):
    """The mean of (h, v, b), and its covariance."""

    mean: Vector
    covariance: Matrix


UNKNOWN = Belief(Vector([NAN] * 3), Matrix([[NAN] * 3] * 3))


def first(tuning: Tuning, height_m: float) -> Belief:
    variances = tuning.range_variance, _FIRST_CLIMB_M_S * _FIRST_CLIMB_M_S, _FIRST_BIAS_M_S2 * _FIRST_BIAS_M_S2
    return Belief(Vector([height_m, 0.0, 0.0]), diagonal(variances).dense())


def predict(tuning: Tuning, belief: Belief, up_m_s2: float) -> Belief:
    dt, ((h, v, b), p) = tuning.dt, belief
    gained = (up_m_s2 - b) * dt
    f = Matrix([[1.0, dt, NIL], [NIL, 1.0, -dt], [NIL, NIL, 1.0]])
    q = diagonal([NIL, tuning.climb_variance, tuning.bias_variance])
    return Belief(Vector([h + (v + 0.5 * gained) * dt, v + gained, b]), (f @ p @ f.T + q).mirrored())


def correct(tuning: Tuning, belief: Belief, height_m: float) -> tuple[Belief, float]:
    """Return the belief after a measured height, and the innovation."""
    (x, p), sees = belief, Vector([1.0, -tuning.delay_s, NIL])
    shared = sees @ p
    variance = sees @ shared + tuning.range_variance
    most_m = _MOST_SIGMAS * sqrt(variance)
    surprise_m = clip(height_m - sees @ x, -most_m, most_m)
    return Belief(x + shared * (surprise_m / variance), p - outer(shared / variance, shared)), surprise_m
