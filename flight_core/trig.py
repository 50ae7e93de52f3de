"""Trigonometry as kernels, good to a few units in the last place.

The C library would take SIMD lanes one by one, and round differently on each machine. The
polynomials are Chebyshev fits in z = x², made with mpmath's `chebyfit`.
"""

import math

from flight_core.scalar import kernel, maximum, minimum, nearest_integer, where

_SINE = (
    -0.16666666666666666,
    0.008333333333330948,
    -0.00019841269836756774,
    2.7557316101617874e-06,
    -2.505113165023518e-08,
    1.5918115263265974e-10,
)
"""(sin x - x) / x³ for |x| ≤ π/4."""
_COSINE = (
    0.041666666666666664,
    -0.0013888888888887398,
    2.480158729876456e-05,
    -2.7557317271145144e-07,
    2.087614614655861e-09,
    -1.1382623647474604e-11,
)
"""(cos x - 1 + x²/2) / x⁴ for |x| ≤ π/4."""
_ARCTANGENT = (
    -0.3333333333333333,
    0.19999999999995516,
    -0.14285714284665682,
    0.11111111015187018,
    -0.0909090457530649,
    0.07692183125376892,
    -0.06664510525508936,
    0.05858140904866328,
    -0.050854078345894844,
    0.03923044778479309,
    -0.019175404711104935,
)
"""(atan x - x) / x³ for |x| ≤ tan(π/8)."""

_HALF_PI_HIGH, _HALF_PI_LOW = 1.5707963267341256, 6.077100506506192e-11
"""π/2 in two parts, the first short enough that its multiples are exact."""
_TAN_EIGHTH_TURN = math.sqrt(2.0) - 1.0
_SMALLEST = 5e-324


@kernel
def _six_terms(c: tuple[float, ...], z: float) -> float:
    """Evaluate a polynomial of six terms in pairs, which a processor can work on side by side."""
    z2 = z * z
    return (c[0] + c[1] * z) + z2 * ((c[2] + c[3] * z) + z2 * (c[4] + c[5] * z))


@kernel
def sin_cos(angle_rad: float) -> tuple[float, float]:
    """Return the sine and the cosine, for angles up to about 10⁶."""
    quarters = nearest_integer(angle_rad * (2.0 / math.pi))
    x = (angle_rad - quarters * _HALF_PI_HIGH) - quarters * _HALF_PI_LOW
    z = x * x
    sine, cosine = x + x * z * _six_terms(_SINE, z), (1.0 - 0.5 * z) + z * z * _six_terms(_COSINE, z)
    quadrant = quarters - 4.0 * nearest_integer(0.25 * quarters)
    even = where(quadrant == 0.0, (sine, cosine), (-sine, -cosine))
    return where(quadrant == 1.0, (cosine, -sine), where(quadrant == -1.0, (-cosine, sine), even))


@kernel
def atan2(y: float, x: float) -> float:
    """Return the angle of (x, y), for finite arguments; NaN gives NaN. A zero of either sign counts as positive."""
    short, long = minimum(abs(x), abs(y)), maximum(abs(y), abs(x))
    past_half = short > _TAN_EIGHTH_TURN * long
    t = where(past_half, short - long, short) / maximum(where(past_half, short + long, long), _SMALLEST)
    z, c = t * t, _ARCTANGENT
    z3 = z * z * z
    series = _six_terms(c, z) + z3 * z3 * _six_terms((c[6], c[7], c[8], c[9], c[10], 0.0), z)
    angle = (t + t * z * series) + where(past_half, 0.25 * math.pi, 0.0)
    angle = where(abs(y) > abs(x), 0.5 * math.pi - angle, angle)
    angle = where(x < 0.0, math.pi - angle, angle)
    return where(y < 0.0, -angle, angle)
