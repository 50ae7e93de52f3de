"""The vehicle's parameters, as rules and the console see and change them."""

from collections.abc import Callable
from typing import Any

from flight_core.parameters import Values
from ng_behaviors.arguments import Declared, changeable

_ROUND_TRIP_TICKS = 3
"""The ticks after which even the slowest gateway has applied a change."""


class Settings:
    """The parameters' values. A change is read from here until it is back from the gateway, so no step is lost."""

    def __init__(self, declared: Declared, values: Values, check: Callable[[Values], None] | None = None) -> None:
        """Start from `values`. `check` refuses values that are each in range, but not together."""
        self.declared, self.in_effect, self._check = declared, values, check
        self.unsent: dict[str, Any] = {}
        self._under_way: dict[str, tuple[Any, int]] = {}

    def __getitem__(self, name: str) -> Any:
        if name in self.unsent:
            return self.unsent[name]
        return self._under_way[name][0] if name in self._under_way else self.in_effect[name]

    def change(self, given: Values) -> None:
        """Change all of these parameters or, with an InputError, none."""
        values = {name: changeable(name, self.declared).check(value) for name, value in given.items()}
        if changes := {name: value for name, value in values.items() if value != self[name]}:
            if self._check:
                under_way = {name: value for name, (value, _) in self._under_way.items()}
                self._check({**self.in_effect, **under_way, **self.unsent, **changes})
            self.unsent |= changes

    def put(self, name: str, value: float) -> None:
        """Set a parameter to the nearest value that it can have."""
        parameter = self.declared[name]
        value = min(max(value, parameter.low), parameter.high)
        self.change({name: round(value) if isinstance(parameter.default, int) else value})

    def add(self, name: str, step: float) -> None:
        self.put(name, self[name] + step)

    def send(self) -> dict[str, Any]:
        """End a tick, and return its changes."""
        changes, self.unsent = self.unsent, {}
        if changes or self._under_way:
            waiting = {name: (value, left - 1) for name, (value, left) in self._under_way.items() if left > 1}
            self._under_way = waiting | {name: (value, _ROUND_TRIP_TICKS) for name, value in changes.items()}
        return changes
