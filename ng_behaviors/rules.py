"""Rules as text and as values, and the table of 30 that holds them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from flight_core.errors import InputError
from ng_behaviors.arguments import TICKS, Declared
from ng_behaviors.vocabulary import Action, Condition, Vocabulary, filled, signature

SLOTS = 30
DEFAULTS = (
    "when.landed.rc.stick.left(left,top) ctrl.calibrate(gyro)",
    "when.landed.rc.stick.left(right,top) ctrl.calibrate(all)",
    "when.rc.stick.left(left,bottom) actor.motors(off)",
    "when.landed.rc.stick.left(right,bottom) actor.motors(on)",
    "when.landed.rc.stick.left(right,center) conf.store(0)",
    "when.rc.pot.binary(0,1) rc.calibrate.bearing()",
    "when.rc.pot.binary(0,1) rc.calibrate.throttle()",
    "while.rc.signal.lost(25) ctrl.descend(10)",
    "while.battery.low() actor.play.melody(14)",
    "when.ctrl.entering.fs(flying) gps.track(on)",
    "when.ctrl.leaving.fs(flying) gps.track(off)",
)

_CALL = r"([^\s()=>,]+)\s*(?:\(([^()]*)\))?"
_RULE = re.compile(rf"{_CALL}(?:\s*=>\s*|(?<=\))\s*|\s+){_CALL}")


class TableError(InputError):
    """A command that is well formed, but does not fit the rules that there are."""


class Call(NamedTuple):
    """A condition or an action with its arguments."""

    entry: Any
    values: tuple[Any, ...]
    spelled: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.entry.name}({','.join(self.spelled)})"

    def said(self, template: str) -> str:
        return filled(self.entry, template, self.spelled)


class Rule(NamedTuple):
    condition: Call
    action: Call

    def __str__(self) -> str:
        return f"{self.condition} => {self.action}"

    @property
    def _is_delayed(self) -> bool:
        return bool(self.condition.entry.arguments[-1:] == (TICKS,))

    @property
    def operands(self) -> tuple[Any, ...]:
        """Return the arguments that the condition's function gets."""
        return self.condition.values[:-1] if self._is_delayed else self.condition.values

    @property
    def delay_ticks(self) -> int:
        debounce = self.condition.entry.debounce
        return int(self.condition.values[-1] if self._is_delayed else debounce(*self.operands) if debounce else 0)


def _call(entry: Condition | Action, listed: str | None, declared: Declared) -> Call:
    texts = [text.strip() for text in listed.split(",")] if listed and listed.strip() else []
    if len(texts) != len(entry.arguments):
        wanted = "".join(f"; {each.name} is {each.allowed}" for each in entry.arguments)
        count = f"{len(entry.arguments)} argument{'s' * (len(entry.arguments) != 1)}"
        raise InputError(f"{signature(entry)} takes {count}, not {len(texts)}{wanted}")
    try:
        pairs = [argument.read(text, declared) for argument, text in zip(entry.arguments, texts, strict=True)]
    except InputError as error:
        raise InputError(f"{signature(entry)}: {error}") from None
    return Call(entry, tuple(value for value, _ in pairs), tuple(spelled for _, spelled in pairs))


def parse_action(text: str, vocabulary: Vocabulary, declared: Declared) -> Call:
    if not (found := re.fullmatch(_CALL, text.strip())):
        raise InputError("expected one action, such as actor.play.melody(2)")
    return _call(vocabulary.action(found[1]), found[2], declared)


def parse_rule(text: str, vocabulary: Vocabulary, declared: Declared) -> Rule:
    if not (found := _RULE.fullmatch(" ".join(text.split()))):
        raise InputError("expected a condition and an action, such as: while.battery.low() actor.play.melody(14)")
    condition = _call(vocabulary.condition(found[1]), found[2], declared)
    return Rule(condition, _call(vocabulary.action(found[3]), found[4], declared))


class Table:
    """The rules by slot. Deleting one leaves the others their numbers. An edit replaces `slots`, which shows it."""

    def __init__(self) -> None:
        self.slots: tuple[Rule | None, ...] = (None,) * SLOTS

    def __iter__(self) -> Iterator[tuple[int, Rule]]:
        return ((index, rule) for index, rule in enumerate(self.slots) if rule)

    def _put(self, index: int, rule: Rule | None) -> None:
        self.slots = (*self.slots[:index], rule, *self.slots[index + 1 :])

    def add(self, rule: Rule, index: int | None = None) -> int:
        """Put a rule in the given slot, or else in the lowest free one, and return that slot."""
        if index is None:
            if None not in self.slots:
                raise TableError(f"all {SLOTS} behavior slots are in use; free one with `behavior delete INDEX`")
            index = self.slots.index(None)
        elif self.slots[index] and str(self.slots[index]) != str(rule):
            raise TableError(f"index {index} holds {self.slots[index]}; delete that first, or use `behavior add`")
        self._put(index, rule)
        return index

    def delete(self, index: int) -> None:
        if not self.slots[index]:
            nearest = min((used for used, _ in self), key=lambda used: abs(used - index), default=None)
            cure = "the table is empty" if nearest is None else f"the nearest is at index {nearest}"
            raise TableError(f"there is no behavior at index {index}; {cure}")
        self._put(index, None)

    def fill(self, rules: list[Rule]) -> None:
        self.slots = (*rules, *[None] * (SLOTS - len(rules)))
