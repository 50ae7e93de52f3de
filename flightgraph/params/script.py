"""Reads the `param set` commands of a PX4 airframe script. Nothing in it is run."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_SET = re.compile(r"\bparam set(?P<default>-default)? (?:-\w )*(?P<name>\w+)(?P<value>.*)")
"""It may have options, such as `-s` for silence."""
_OPENS = re.compile(r"(if|case|for|while|until)\s")
_CLOSES = re.compile(r"(fi|esac|done)\b")
_FIRST_BOOT = re.compile(r"""if\s+\[\s+"?\$\{?AUTOCNF\}?"?\s+==?\s+"?yes"?\s+\]""")
"""Older scripts set all of an airframe's parameters under this condition."""


class Command(NamedTuple):
    line: int
    name: str
    value: str
    is_default: bool
    is_conditional: bool


def _commands(lines: Iterable[str]) -> Iterator[Command]:
    conditions: list[bool] = []
    for number, line in enumerate(lines, 1):
        for statement in line.partition("#")[0].split(";"):
            statement = " ".join(statement.split())
            if conditions and re.match(r"(else|elif)\b", statement):
                conditions[-1] = True
            statement = re.sub(r"^(then|else|do)\s+", "", statement)
            if _OPENS.match(statement):
                conditions.append(not _FIRST_BOOT.fullmatch(statement))
            elif _CLOSES.match(statement):
                del conditions[-1:]
            elif found := _SET.search(statement):
                value, conditional = (
                    found["value"].removesuffix(" fail").strip(" \"'"),
                    any(conditions) or found.start() > 0,
                )
                yield Command(number, found["name"].upper(), value, bool(found["default"]), conditional)


def commands_in_force(lines: Iterable[str]) -> list[Command]:
    """For each name, the one that PX4 ends up with: the last `set`, or else the last `set-default`."""
    return list({each.name: each for each in sorted(_commands(lines), key=lambda x: not x.is_default)}.values())
