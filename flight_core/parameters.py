"""A parameter is declared once; validation, ROS descriptors and the reference read the declaration."""

import reprlib
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

from flight_core.errors import InputError
from flight_core.vector import Vec3

Value = float | int | Vec3 | str | tuple[()]
Values = Mapping[str, Any]


class Parameter(NamedTuple):
    """The default's type is the parameter's: a float, a whole number or three floats.

    One of any other type is a subclass with its own `check` and `json_schema`, and is fixed in flight.
    """

    name: str
    default: Value
    unit: str
    low: float
    high: float
    meaning: str
    live: bool = True
    """Whether it may change in flight."""

    @property
    def json_schema(self) -> dict[str, Any] | None:
        """What editors are told of a value that is not made of numbers."""
        return None

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.default, float | int | Vec3)

    def check(self, value: object) -> Value:
        """The value in this parameter's type, or an error that says what is allowed."""
        if type(value) is float and type(self.default) is float and self.low <= value <= self.high:
            return value
        if not isinstance(self.default, Vec3):
            return self._number(value, whole=isinstance(self.default, int))
        if not isinstance(value, list | tuple) or len(value) != 3:
            raise InputError(f"{self.name} must be three numbers such as [1, 2, 3], not {reprlib.repr(value)}")
        return Vec3(*(self._number(each, whole=False) for each in value))

    def nearest(self, number: float) -> Value:
        """Return the allowed value that is nearest to a number."""
        within = min(max(number, self.low), self.high)
        return round(within) if isinstance(self.default, int) else float(within)

    def _number(self, value: Any, whole: bool) -> float:
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if not (is_number and self.low <= value <= self.high and (not whole or value == int(value))):
            low, high = (str(end) if isinstance(end, int) else f"{end:.7g}" for end in (self.low, self.high))
            allowed = f"a {'whole ' * whole}number from {low} to {high} {self.unit}".rstrip()
            is_spelled = isinstance(value, str) and any(map(str.isdigit, value))
            cure = "; write it like -1.5, with no quotes or unit" * is_spelled
            raise InputError(f"{self.name} must be {allowed}, not {reprlib.repr(value)}{cure}")
        return int(value) if whole else float(value)


def fixed(name: str, default: Value, unit: str, low: float, high: float, meaning: str) -> Parameter:
    """A parameter that cannot change in flight."""
    return Parameter(name, default, unit, low, high, meaning, live=False)
