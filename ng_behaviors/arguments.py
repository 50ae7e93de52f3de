"""The kinds of argument that conditions and actions take."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from flight_core.errors import InputError, known
from flight_core.outputs import Variables
from flight_core.parameters import Parameter
from flight_core.radio import POTS

Declared = Mapping[str, Parameter]

_WHOLE = re.compile(r"[-+]?(\d{1,12}|0x[0-9a-f]{1,8})", re.ASCII | re.IGNORECASE)
_DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", re.ASCII | re.IGNORECASE)
INT32 = 2**31


class Argument(NamedTuple):
    name: str
    allowed: str
    """The values that it takes, in words, for messages and the reference."""
    read: Callable[[str, Declared], tuple[Any, str]]
    """The value that a function gets, and how a listing spells it."""
    words: Sequence[str] = ()
    """The words that Tab offers for it."""


def nearest(name: str, names: Iterable[str], kind: str) -> str:
    """Return the name as `names` spells it. Unlike `known`, its error offers the nearest however far that is."""
    folded = {each.casefold(): each for each in names}
    if name.casefold() not in folded:
        match = difflib.get_close_matches(name[:80].casefold(), folded, n=1, cutoff=0.0)[0]
        raise InputError(f"unknown {kind} {name[:80]!r}; did you mean '{folded[match]}'?")
    return folded[name.casefold()]


def read_number(text: str) -> float | None:
    """Parse a number, as an int if it is whole. Return None for any other text."""
    if _WHOLE.fullmatch(text):
        return int(text, 16 if "x" in text.lower() else 10)
    return float(text) if _DECIMAL.fullmatch(text) else None


def _ranged(name: str, low: float, high: float, allowed: str, kinds: tuple[type, ...]) -> Argument:
    def read(text: str, declared: Declared) -> tuple[Any, str]:
        value = read_number(text)
        if value is None or not isinstance(value, kinds) or not low <= value <= high:
            raise InputError(f"{name} must be {allowed}, not {text[:40]!r}")
        return value, repr(value)

    return Argument(name, allowed, read)


def whole(name: str, low: int, high: int, unit: str = "") -> Argument:
    return _ranged(name, low, high, f"a whole number from {low} to {high}{unit and ', in ' + unit}", (int,))


def number(name: str, low: float, high: float, unit: str = "") -> Argument:
    return _ranged(name, low, high, f"a number from {low:g} to {high:g}{unit and ', in ' + unit}", (int, float))


def word(name: str, words: Sequence[str], values: Sequence[Any] | None = None, numbered: bool = False) -> Argument:
    """Declare an argument that is a word, or its entry in `values`. If `numbered`, a word's index will do for it."""
    allowed = f"{', '.join(words[:-1])} or {words[-1]}"
    indices = {str(index): each for index, each in enumerate(words) if numbered}

    def read(text: str, declared: Declared) -> tuple[Any, str]:
        spelled = indices.get(text) or known(text, words, name)
        return (values or words)[words.index(spelled)], spelled

    return Argument(name, allowed, read, words)


def changeable(name: str, declared: Declared) -> Parameter:
    parameter = declared[name if name in declared else nearest(name, declared, "parameter")]
    if not parameter.live:
        raise InputError(f"{parameter.name} cannot change in flight; set it in the scenario or the vehicle file")
    return parameter


def _read_parameter(text: str, declared: Declared) -> tuple[str, str]:
    parameter = changeable(text, declared)
    if isinstance(parameter.default, tuple):
        raise InputError(f"{parameter.name} is three numbers, and a rule changes one; use the command `set`")
    return parameter.name, parameter.name


def degrees(name: str, most: int) -> Argument:
    """Declare an angle. A whole number is in 1e-7°, unless it is so small that it was surely meant as degrees."""
    allowed = f"degrees from -{most} to {most}, or a whole number of 1e-7°"

    def read(text: str, declared: Declared) -> tuple[float, str]:
        given = read_number(text)
        value = given / 1e7 if isinstance(given, int) and abs(given) > 180 else given
        if value is None or not abs(value) <= most:
            raise InputError(f"{name} must be {allowed}, not {text[:40]!r}")
        return float(value), repr(given)

    return Argument(name, allowed, read)


PARAMETER = Argument("name", "any parameter that may change in flight", _read_parameter)
ON_OFF = word("switch", ("off", "on"), numbered=True)
POT = whole("pot", 0, POTS - 1)
VARIABLE = whole("var", 0, len(Variables._fields) - 1)
INTEGER = whole("value", -INT32, INT32 - 1)
BIT = whole("bit", 0, 31)
TICKS = whole("delay", 0, 180_000, "20 ms")
"""A last argument that says how long its condition must have held. The condition's function does not get it."""
