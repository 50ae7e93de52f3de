"""Dual numbers: a kernel that runs on them gives its exact derivatives along with its value."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from flight_core.table import leaves


class Dual:
    """A value, and its gradient with respect to some variables. Comparisons see the value alone."""

    __slots__ = ("gradient", "value")

    def __init__(self, value: float, gradient: np.ndarray) -> None:
        self.value, self.gradient = value, gradient

    def __add__(self, other: Any) -> "Dual":
        if type(other) is Dual:
            return Dual(self.value + other.value, self.gradient + other.gradient)
        return Dual(self.value + other, self.gradient)

    def __sub__(self, other: Any) -> "Dual":
        if type(other) is Dual:
            return Dual(self.value - other.value, self.gradient - other.gradient)
        return Dual(self.value - other, self.gradient)

    def __rsub__(self, other: float) -> "Dual":
        return Dual(other - self.value, -self.gradient)

    def __mul__(self, other: Any) -> "Dual":
        if type(other) is Dual:
            return Dual(self.value * other.value, self.gradient * other.value + other.gradient * self.value)
        return Dual(self.value * other, self.gradient * other)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> "Dual":
        if type(other) is Dual:
            quotient = self.value / other.value
            return Dual(quotient, (self.gradient - other.gradient * quotient) / other.value)
        return Dual(self.value / other, self.gradient / other)

    def __rtruediv__(self, other: float) -> "Dual":
        quotient = other / self.value
        return Dual(quotient, self.gradient * (-quotient / self.value))

    def __neg__(self) -> "Dual":
        return Dual(-self.value, -self.gradient)

    def __abs__(self) -> "Dual":
        return -self if self.value < 0.0 else self

    def sqrt(self) -> "Dual":
        root = math.sqrt(self.value)
        return Dual(root, self.gradient * (0.5 / root))

    def __float__(self) -> float:
        return self.value

    def __lt__(self, other: Any) -> bool:
        return self.value < float(other)

    def __le__(self, other: Any) -> bool:
        return self.value <= float(other)

    def __gt__(self, other: Any) -> bool:
        return self.value > float(other)

    def __ge__(self, other: Any) -> bool:
        return self.value >= float(other)


def variables(values: Sequence[float]) -> list[Any]:
    """Return one independent variable at each value."""
    return [Dual(float(value), row) for value, row in zip(values, np.eye(len(values)), strict=True)]


def jacobian(result: Any, count: int) -> np.ndarray:
    """A row for each leaf of a kernel's result. A plain number depends on none of the `count` variables."""
    return np.array([leaf.gradient if type(leaf) is Dual else np.zeros(count) for leaf in leaves(result)])
