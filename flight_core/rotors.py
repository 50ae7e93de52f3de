"""Arithmetic on all of a vehicle's rotors at once."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import add, and_
from typing import Any, NamedTuple

from flight_core.scalar import clip, is_finite, kernel
from flight_core.signals import Rotors

FEWEST_ROTORS, MOST_ROTORS = 4, 12
ROTOR_TYPES: dict[int, type[Rotors]] = {FEWEST_ROTORS: Rotors}
"""The signal for each number of rotors. Beyond four, the fields are `rotor_0`, `rotor_1` and so on."""
for _count in range(FEWEST_ROTORS + 1, MOST_ROTORS + 1):
    _fields = [(f"rotor_{index}", float) for index in range(_count)]
    # The module must have each by its name, or no sample could be pickled.
    ROTOR_TYPES[_count] = globals()[f"Rotors{_count}"] = NamedTuple(f"Rotors{_count}", _fields)  # type: ignore[assignment]

STOPPED = Rotors(0.0, 0.0, 0.0, 0.0)

ROLL_SIGN = Rotors(-1.0, 1.0, 1.0, -1.0)
PITCH_SIGN = Rotors(-1.0, 1.0, -1.0, 1.0)
YAW_SIGN = Rotors(-1.0, -1.0, 1.0, 1.0)
"""The sign of each rotor's torque about the body axes in a quad X. Rotors 0 and 1 spin anticlockwise from above."""


def rotors(values: Iterable[Any]) -> Rotors:
    """Return the signal that holds these values, one for each rotor."""
    listed = list(values)
    return tuple.__new__(ROTOR_TYPES[len(listed)], listed)


def each(x: float, count: int = FEWEST_ROTORS) -> Rotors:
    return rotors([x] * count)


def in_pairs(combine: Callable[[float, float], float], terms: Sequence[float]) -> float:
    """Combine each half of the terms, and then the halves: (a + b) + (c + d)."""
    if len(terms) > 2:
        half = len(terms) // 2
        return combine(in_pairs(combine, terms[:half]), in_pairs(combine, terms[half:]))
    return reduce(combine, terms)


@kernel
def scale_n(a: Rotors, k: float) -> Rotors:
    return rotors([x * k for x in a])


@kernel
def add_scaled_n(a: Rotors, b: Rotors, k: float) -> Rotors:
    return rotors([x + y * k for x, y in zip(a, b, strict=True)])


@kernel
def times_n(a: Rotors, b: Rotors) -> Rotors:
    return rotors([x * y for x, y in zip(a, b, strict=True)])


@kernel
def dot_n(a: Rotors, b: Rotors) -> float:
    return sum_n([x * y for x, y in zip(a, b, strict=True)])


@kernel
def sum_n(a: Sequence[float]) -> float:
    # Written out for four, since Python takes three times as long over the general form.
    return (a[0] + a[1]) + (a[2] + a[3]) if len(a) == FEWEST_ROTORS else in_pairs(add, a)


@kernel
def clip_n(a: Sequence[float], high: float) -> Rotors:
    """Clip each rotor's value to [0, high]."""
    return rotors([clip(x, 0.0, high) for x in a])


@kernel
def within_n(a: Sequence[float], high: float) -> bool:
    """Return whether each rotor's value is in [0, high]."""
    within: bool = reduce(and_, [x >= 0.0 for x in a]) & reduce(and_, [x <= high for x in a])
    return within


@kernel
def finite_n(a: Rotors) -> bool:
    return is_finite(sum_n(a))
