"""Arithmetic on the four rotors at once."""

from flight_core.scalar import clip, is_finite, kernel
from flight_core.signals import Rotors

STOPPED = Rotors(0.0, 0.0, 0.0, 0.0)

ROLL_SIGN = Rotors(-1.0, 1.0, 1.0, -1.0)
PITCH_SIGN = Rotors(-1.0, 1.0, -1.0, 1.0)
YAW_SIGN = Rotors(-1.0, -1.0, 1.0, 1.0)
"""The sign of each rotor's torque about the body axes. Rotors 0 and 1 spin anticlockwise from above."""


@kernel
def each(x: float) -> Rotors:
    return Rotors(x, x, x, x)


@kernel
def scale4(a: Rotors, k: float) -> Rotors:
    return Rotors(a[0] * k, a[1] * k, a[2] * k, a[3] * k)


@kernel
def add_scaled4(a: Rotors, b: Rotors, k: float) -> Rotors:
    return Rotors(a[0] + b[0] * k, a[1] + b[1] * k, a[2] + b[2] * k, a[3] + b[3] * k)


@kernel
def times4(a: Rotors, b: Rotors) -> Rotors:
    return Rotors(a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3])


@kernel
def dot4(a: Rotors, b: Rotors) -> float:
    return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])


@kernel
def sum4(a: Rotors) -> float:
    return (a[0] + a[1]) + (a[2] + a[3])


@kernel
def clip4(a: Rotors, high: float) -> Rotors:
    """Clip each rotor's value to [0, high]."""
    return Rotors(clip(a[0], 0.0, high), clip(a[1], 0.0, high), clip(a[2], 0.0, high), clip(a[3], 0.0, high))


@kernel
def within4(a: Rotors, high: float) -> bool:
    """Return whether each rotor's value is in [0, high]."""
    above = (a[0] >= 0.0) & (a[1] >= 0.0) & (a[2] >= 0.0) & (a[3] >= 0.0)
    return above & (a[0] <= high) & (a[1] <= high) & (a[2] <= high) & (a[3] <= high)


@kernel
def finite4(a: Rotors) -> bool:
    return is_finite(sum4(a))
