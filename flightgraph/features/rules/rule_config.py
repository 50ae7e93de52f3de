"""The scenario key `rules`. Reading it imports no user's file, so the rules themselves are checked in the build."""

import os
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from flight_core.errors import InputError
from flightgraph.base.document import at, text, whole
from flightgraph.features.rules import files
from flightgraph.params.resolver import Rank
from flightgraph.params.sources import Source
from flightgraph.scenario.declare import Keys, Text, about, build_each, checked_later, written
from ng_behaviors.configs import MOST_LINES
from ng_behaviors.language import CLEAR, RESTORE, first_word, split_line, split_setting
from ng_behaviors.world import CONFIG_SLOTS

KEY = "rules"
_Lines = Annotated[list[Annotated[Any, checked_later(type=["string", "null"])]], about(most=MOST_LINES)]
_Path = Annotated[Text, about(called="a path")]


class RuleKeys(Keys):
    file: Annotated[Text | None, about("A rules file or a shipped name; by default `default`")] = None
    lines: Annotated[_Lines | None, about("The rules themselves, in place of `file`")] = None
    plugins: Annotated[
        Annotated[list[_Path], about(most=100)] | _Path, about("Python files of your own conditions and actions")
    ] = []
    slots: Annotated[_Path | None, about("The folder of the config slots; by default one in the run")] = None
    stored: Annotated[dict[Any, _Lines] | None, about("Each slot's lines at the start, as a run stores them")] = None


TYPE = Annotated[
    Annotated[Text, about(called="file")] | Annotated[_Lines, about(called="lines")] | RuleKeys,
    about("Behavior rules and flight by radio: `default`, a file, a list of lines, or a mapping"),
]


class Rules(NamedTuple):
    source: str
    lines: tuple[str, ...]
    """The rules, with a blank line in place of each `set`."""
    settings: tuple[Source, ...]
    """The values of the `set` lines, which count from the start."""
    plugins: tuple[str, ...]
    folder: str | None
    """The folder of the config slots."""
    stored: dict[int, str]
    """The slots' texts at the start."""
    is_resolved: bool


def _without_settings(source: str, lines: list[str]) -> tuple[tuple[str, ...], tuple[Source, ...]]:
    kept, settings = [], []
    for number, line in enumerate(lines, 1):
        with at(place := f"{source}: line {number}"):
            commented, command = split_line(line)
            verb, rest = first_word(command)
            if is_setting := verb == "set" and not commented:
                name, value = split_setting(rest)
                settings.append(
                    Source(Rank.RULES, place, {name: value}, {name: number}, file=source, key=f"{KEY}.lines")
                )
            kept.append("" if is_setting else line)
    return tuple(kept), tuple(settings)


def _line(value: object) -> str:
    return "" if value is None else text("a line", value.replace("\t", " ") if isinstance(value, str) else value)


def _stored(slots: dict[Any, list[Any]]) -> dict[int, str]:
    with at("stored"):
        return {
            whole("a slot", int(slot) if str(slot).isdecimal() else str(slot), 0, CONFIG_SLOTS - 1): "".join(
                f"{line}\n" for line in build_each(str(slot), lines, _line)
            )
            for slot, lines in slots.items()
        }


def build(entry: TYPE, folder: Path) -> Rules:
    """Return the rules of a file or a list of lines. An empty list means no rules."""
    keys = (
        RuleKeys(file=entry) if isinstance(entry, str) else RuleKeys(lines=entry) if isinstance(entry, list) else entry
    )
    if keys.file is not None and keys.lines is not None:
        raise InputError("give `file` or `lines`, not both")
    if keys.lines is not None:
        source, lines = KEY, build_each("lines", keys.lines, _line) or [CLEAR]
    else:
        path = files.find("default" if keys.file is None else keys.file, folder)
        source, lines = str(path), files.read_lines(path)
    if len(lines) > MOST_LINES:
        raise InputError(f"{source} has {len(lines):,} lines; the limit is {MOST_LINES:,}")

    def located(name: str) -> str:
        return os.path.realpath(folder / os.path.expanduser(name))  # noqa: PTH111

    slots = None if keys.slots is None else located(keys.slots)
    return Rules(
        source,
        *_without_settings(source, lines),
        tuple(map(located, [keys.plugins] if isinstance(keys.plugins, str) else keys.plugins)),
        slots,
        _stored(keys.stored) if keys.stored is not None else files.read_slots(Path(slots)) if slots else {},
        keys.stored is not None,
    )


def _commands(lines: Any) -> list[str]:
    return [command for commented, command in map(split_line, lines) if command and not commented]


def describe(rules: Rules) -> Any:
    """Return the entry for a run. Only the first run names the folder, so a rerun never writes to a user's slots."""
    stored = {slot: _commands(each.splitlines()) for slot, each in rules.stored.items()}
    slots = None if rules.is_resolved else rules.folder
    return written(RuleKeys(None, _commands(rules.lines) or [RESTORE], list(rules.plugins), slots, stored))
