"""Reads the text that QGroundControl, Mission Planner and MAVProxy save, and PX4's airframe scripts.

A row is `NAME VALUE`, or QGroundControl's `VEHICLE COMPONENT NAME VALUE TYPE`, with any of their
separators. A value is judged only once its name turns out to be one that we use.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import InputError
from flight_core.parameters import Parameter
from flightgraph.base.document import at, parse
from flightgraph.params.script import commands_in_force

OWN = "# flightgraph-parameter"
"""Starts a row that only we read: to a ground station it is a comment."""
MAX_LINES = 50_000

_FIELD = re.compile(r""":|[^\s:,;=|"']+""")
_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"))
"""What comes along when a name is copied from a web page, or two files are joined."""
_INCLUDE = re.compile(r"(@include|\.|source|sh)\s+\S")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_STACK_NAME = re.compile(r"[A-Z][A-Z\d]*_\w+")
_FLOAT32_MAX = float(np.finfo(np.float32).max)


class Row(NamedTuple):
    line: int
    value: Any
    """A number, or else the text that stands in its place."""
    is_conditional: bool = False


class Dump(NamedTuple):
    rows: dict[str, list[Row]]
    """By name, in upper case."""
    includes: tuple[int, ...] = ()
    """The lines that name other files, which are not read."""

    def used(self, declared: Mapping[str, Parameter]) -> dict[str, Row]:
        """The row of each declared parameter that has one, in the order of the file."""
        found = {name: self.rows[name.upper()] for name in declared if name.upper() in self.rows}
        # ArduCopter once had a number called FRAME.
        found = {x: rows for x, rows in found.items() if declared[x].is_numeric or not isinstance(rows[0].value, float)}
        for name, (first, *others) in found.items():
            if first.is_conditional:
                raise InputError(f"line {first.line}: {name} is set under a condition; keep only the case that applies")
            for row in others:
                if row.value != first.value:
                    raise InputError(f"line {row.line}: {name} has another value on line {first.line}; keep one")
        return dict(sorted(((name, rows[0]) for name, rows in found.items()), key=lambda entry: entry[1].line))

    def count_ignored(self, declared: Mapping[str, Parameter]) -> int:
        """Titles and column headings do not count."""
        names = {name for name, rows in self.rows.items() if _is_setting(name, rows[0].value)}
        return len(names - {name.upper() for name in declared})

    def unread(self) -> list[str]:
        """Sentences on what the file has beyond its own rows."""
        lines = ", ".join(map(str, self.includes[:10]))
        return [f"Other files are not read, such as those named on these lines: {lines}."] * bool(lines)


def _is_setting(name: str, value: Any) -> bool:
    return isinstance(value, float) or bool(_STACK_NAME.fullmatch(name))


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
    # A byte that is not UTF-8 is most often Windows's no-break space.
    lines = data.decode("utf-8-sig", "replace").replace("\ufffd", " ").translate(_INVISIBLE).splitlines()
    if len(lines) > MAX_LINES:
        raise InputError(f"it has {len(lines):,} lines; the limit is {MAX_LINES:,}")
    rows: dict[str, list[Row]] = {}
    commands = commands_in_force(lines)
    like_rows, like_yaml = len(commands), 0
    for number, line in enumerate(lines, 1):
        with at(f"line {number}"):
            name, value = _name_and_value(line.strip())
        if commands and not _STACK_NAME.fullmatch(name):  # The shell's own words.
            continue
        if not name.isidentifier():
            if isinstance(value, float) and re.search("[A-Za-z]", name):  # A misspelt name, which is counted.
                rows.setdefault(name.upper(), []).append(Row(number, value))
            continue
        rows.setdefault(name.upper(), []).append(Row(number, value))
        if isinstance(value, str) and value.startswith(":"):
            like_yaml += 1
        elif not isinstance(value, str) or _STACK_NAME.fullmatch(name):
            like_rows += 1
    for each in commands:
        rows.setdefault(each.name, []).insert(0, Row(each.line, _value(each.value), each.is_conditional))
    includes = tuple(number for number, line in enumerate(lines, 1) if _INCLUDE.match(line.strip()))
    return Dump(rows, includes=includes) if like_rows >= max(like_yaml, 1) else None
