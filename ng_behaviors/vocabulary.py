"""A condition or an action is one decorated function. A Vocabulary holds those of some modules.

@condition("when.speed.gt", number("speed", 0, 50, "m/s"), means="the speed exceeds {speed} m/s")
def faster(world, speed):
    return norm(world.state.linear) > speed
"""

import pkgutil
import re
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from flight_core.errors import InputError
from ng_behaviors import actions, conditions
from ng_behaviors.arguments import Argument, nearest

F = TypeVar("F", bound=Callable[..., Any])

KEEP = "keep"
"""What a condition returns inside its hysteresis band. None means that its input is missing."""

_MARK = "behavior_entries"
_NAME = re.compile(r"[a-z]\w*(\.\w+)*", re.ASCII)


class Condition(NamedTuple):
    name: str
    arguments: tuple[Argument, ...]
    means: str
    """Completes "true when ...". It names the arguments in braces."""
    function: Callable[..., Any]
    gate: str = ""
    """`landed` or `flying` (not landed), if it counts only then."""
    debounce: Callable[..., int] | None = None
    """Returns for how many ticks the condition must have held, given its arguments."""
    momentary: bool = False
    """Whether the function itself is true for only one tick at a time."""
    shows: Callable[..., str] | None = None
    """Returns the readings that explain a firing, given the world and the arguments."""
    doubt: Callable[..., str | None] | None = None
    """Returns a warning or None, given the arguments."""

    @property
    def on_edge(self) -> bool:
        return self.name.startswith("when.")


class Action(NamedTuple):
    name: str
    arguments: tuple[Argument, ...]
    means: str
    function: Callable[..., Any]
    sets: str = ""
    """What it gives a value to, with arguments in braces. Two rules that set the same thing can fight."""
    needs_motors: bool = False
    doubt: Callable[..., str | None] | None = None
    """Returns a warning or None, given the declared parameters and the arguments."""


def _marking(kind: Any, name: str, arguments: tuple[Argument, ...], means: str, options: Any) -> Callable[[F], F]:
    if not _NAME.fullmatch(name) or not all(isinstance(each, Argument) for each in arguments):
        raise InputError(f"{name!r} needs a dotted lower-case name, and arguments from ng_behaviors.arguments")
    if options.get("gate", "") not in ("", "landed", "flying"):
        raise InputError(f"the gate of {name} must be 'landed' or 'flying', not {options['gate']!r}")
    names = {each.name: "" for each in arguments}
    for template in (means, options.get("sets", "")):
        template.format(**names)  # So that a wrong name in braces fails on import, not in flight.

    def mark(function: F) -> F:
        setattr(function, _MARK, (kind(name, arguments, means, function, **options), *getattr(function, _MARK, ())))
        return function

    return mark


def condition(name: str, *arguments: Argument, means: str, **options: Any) -> Callable[[F], F]:
    """Mark `function(world, *arguments)`. A `when.` name fires as it turns true, any other on every true tick."""
    return _marking(Condition, name, arguments, means, options)


def action(name: str, *arguments: Argument, means: str, **options: Any) -> Callable[[F], F]:
    """Mark `function(world, *arguments)`."""
    return _marking(Action, name, arguments, means, options)


def signature(entry: Condition | Action) -> str:
    return f"{entry.name}({','.join(each.name for each in entry.arguments)})"


def filled(entry: Condition | Action, template: str, spelled: Iterable[str]) -> str:
    return template.format(**{each.name: text for each, text in zip(entry.arguments, spelled, strict=True)})


def description(entry: Condition | Action) -> str:
    return filled(entry, entry.means, (f"[{each.name}]" for each in entry.arguments))


class Vocabulary(NamedTuple):
    conditions: dict[str, Condition]
    actions: dict[str, Action]

    def extended(self, module: Any) -> "Vocabulary":
        more = Vocabulary(dict(self.conditions), dict(self.actions))
        for entry in [entry for value in vars(module).values() for entry in getattr(value, _MARK, ())]:
            table: dict[str, Any] = more.conditions if isinstance(entry, Condition) else more.actions
            if table.setdefault(entry.name, entry) is not entry:
                raise InputError(f"there is already a {type(entry).__name__.lower()} {entry.name}; choose another name")
        return more

    def condition(self, name: str) -> Condition:
        """Look a condition up. NG's own default rules spell `when.landed.rc.` with the last two words swapped."""
        name = name.casefold().replace("when.rc.landed.", "when.landed.rc.")
        if name in self.actions:
            raise InputError(f"{name} is an action; a rule starts with its condition")
        return self.conditions[nearest(name, self.conditions, "condition")]

    def action(self, name: str) -> Action:
        if name.casefold() in self.conditions:
            raise InputError(f"{name} is a condition; a rule has one, and then an action")
        return self.actions[nearest(name, self.actions, "action")]


@cache
def shipped() -> Vocabulary:
    vocabulary = Vocabulary({}, {})
    for package in (conditions, actions):
        for module in pkgutil.iter_modules(package.__path__):
            vocabulary = vocabulary.extended(import_module(f"{package.__name__}.{module.name}"))
    return vocabulary
