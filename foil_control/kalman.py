"""Height h, climb rate v and accelerometer bias b:  ḣ = v,  v̇ = a - b,  and a range measures h - v × delay.

Waves count as measurement noise, so h is the height above the mean surface.
"""

from typing import NamedTuple

from flight_core.scalar import clip, kernel, sqrt
from flight_core.vector import Vec3, add_scaled, dot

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
    """The mean of (h, v, b), and the rows of its covariance."""

    mean: Vec3
    h: Vec3
    v: Vec3
    b: Vec3


@kernel
def first(tuning: Tuning, height_m: float) -> Belief:
    return Belief(
        Vec3(height_m, 0.0, 0.0),
        Vec3(tuning.range_variance, 0.0, 0.0),
        Vec3(0.0, _FIRST_CLIMB_M_S * _FIRST_CLIMB_M_S, 0.0),
        Vec3(0.0, 0.0, _FIRST_BIAS_M_S2 * _FIRST_BIAS_M_S2),
    )


@kernel
def predict(tuning: Tuning, belief: Belief, up_m_s2: float) -> Belief:
    """P ← F P Fᵀ + Q, with F = [[1, dt, 0], [0, 1, -dt], [0, 0, 1]]."""
    dt, (h, v, b) = tuning.dt, belief.mean
    gained = (up_m_s2 - b) * dt
    row_h, row_v = add_scaled(belief.h, belief.v, dt), add_scaled(belief.v, belief.b, -dt)
    hv = row_h.y - dt * row_h.z
    return Belief(
        Vec3(h + (v + 0.5 * gained) * dt, v + gained, b),
        Vec3(row_h.x + dt * row_h.y, hv, row_h.z),
        Vec3(hv, row_v.y - dt * row_v.z + tuning.climb_variance, row_v.z),
        Vec3(row_h.z, row_v.z, belief.b.z + tuning.bias_variance),
    )


@kernel
def correct(tuning: Tuning, belief: Belief, height_m: float) -> tuple[Belief, float]:
    """Return the belief after a measured height, and the innovation."""
    sees = Vec3(1.0, -tuning.delay_s, 0.0)
    shared = add_scaled(belief.h, belief.v, -tuning.delay_s)
    variance = dot(sees, shared) + tuning.range_variance
    most_m = _MOST_SIGMAS * sqrt(variance)
    surprise_m = clip(height_m - dot(sees, belief.mean), -most_m, most_m)
    return Belief(
        add_scaled(belief.mean, shared, surprise_m / variance),
        add_scaled(belief.h, shared, -shared.x / variance),
        add_scaled(belief.v, shared, -shared.y / variance),
        add_scaled(belief.b, shared, -shared.z / variance),
    ), surprise_m
