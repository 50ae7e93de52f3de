"""Reads the text that QGroundControl, Mission Planner and MAVProxy save.

A row is `NAME VALUE`, or QGroundControl's `VEHICLE COMPONENT NAME VALUE TYPE`, with any of their
separators. A value is judged only once its name turns out to be one that we use.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import InputError
from flight_core.parameters import Parameter
from flightgraph.scenario.document import at, parse

OWN = "# flightgraph-parameter"
"""Starts a row that only we read: to a ground station it is a comment."""
MAX_LINES = 50_000

_FIELD = re.compile(r""":|[^\s\ufeff:,;=|"']+""")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_STACK_NAME = re.compile(r"[A-Z][A-Z\d]*_\w+")
_FLOAT32_MAX = float(np.finfo(np.float32).max)


class Row(NamedTuple):
    line: int
    value: Any
    """A number, or else the text that stands in its place."""


class Dump(NamedTuple):
    rows: dict[str, list[Row]]
    """By name, in upper case."""
    passed_over: frozenset[str] = frozenset()
    """Names that this flight has no use for, although they are declared."""

    def used(self, declared: Mapping[str, Parameter]) -> dict[str, Row]:
        """The row of each declared parameter that has one, in the order of the file."""
        found = {
            name: self.rows[name.upper()]
            for name in declared
            if name.upper() in self.rows and name not in self.passed_over
        }
        for name, (first, *others) in found.items():
            for row in others:
                if row.value != first.value:
                    raise InputError(f"line {row.line}: {name} has another value on line {first.line}; keep one")
        return dict(sorted(((name, rows[0]) for name, rows in found.items()), key=lambda entry: entry[1].line))

    def count_ignored(self, declared: Mapping[str, Parameter]) -> int:
        """Titles and column headings do not count."""
        names = {name for name, rows in self.rows.items() if isinstance(rows[0].value, float)}
        return len(names - {name.upper() for name in declared if name not in self.passed_over})


def _value(text: str) -> float | str:
    """QGroundControl prints a float32 with 18 decimals, so its 0.699999988079071045 means 0.7."""
    if not _NUMBER.fullmatch(text):
        return text
    value = float(text)
    if abs(value) <= _FLOAT32_MAX and text == f"{float(np.float32(value)):.18f}":
        return float(str(np.float32(value)))
    return value


def _name_and_value(line: str) -> tuple[str, Any]:
    if line.startswith(OWN):
        name, *value = line.removeprefix(OWN).split(maxsplit=1) or [""]
        return name, parse("".join(value))
    fields = [field for field in _FIELD.finditer(line.partition("#")[0]) if field[0] != "@READONLY"]
    ids = next((index for index, field in enumerate(fields) if not field[0].isdigit()), None)
    if ids is None:
        return "", ""
    spans = fields[ids + 1 : -1 if ids >= 2 else None]
    return fields[ids][0], _value(line[spans[0].start() : spans[-1].end()] if spans else "")


def read_dump(data: bytes) -> Dump | None:
    """None if more of its lines look like YAML than like rows."""
    lines = data.decode("utf-8-sig", "replace").splitlines()
    if len(lines) > MAX_LINES:
        raise InputError(f"it has {len(lines):,} lines; the limit is {MAX_LINES:,}")
    rows: dict[str, list[Row]] = {}
    like_rows = like_yaml = 0
    for number, line in enumerate(lines, 1):
        with at(f"line {number}"):
            name, value = _name_and_value(line.strip())
        if not name.isidentifier():
            continue
        rows.setdefault(name.upper(), []).append(Row(number, value))
        if isinstance(value, str) and value.startswith(":"):
            like_yaml += 1
        elif not isinstance(value, str) or _STACK_NAME.fullmatch(name):
            like_rows += 1
    return Dump(rows) if like_rows >= max(like_yaml, 1) else None
