"""The scenario key `rules`. Reading it imports no user's file, so the rules themselves are checked in the build."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from flight_core.errors import InputError
from flightgraph.base.document import at, items, mapping, text, whole
from flightgraph.features.rules import files
from flightgraph.params.resolver import Rank
from flightgraph.params.sources import Source
from ng_behaviors.configs import MOST_LINES
from ng_behaviors.language import CLEAR, RESTORE, first_word, split_line, split_setting
from ng_behaviors.world import CONFIG_SLOTS

KEY = "rules"
_KEYS = ("file", "lines", "plugins", "slots", "stored")


class Rules(NamedTuple):
    source: str
    lines: tuple[str, ...]
    """With a blank in place of each `set`."""
    settings: tuple[Source, ...]
    """One for each of those. They count from the start."""
    plugins: tuple[str, ...]
    folder: str | None
    """Of the config slots."""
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


def _stored(entry: object) -> dict[int, str]:
    with at("stored"):
        return {
            whole("a slot", int(slot) if slot.isdecimal() else slot, 0, CONFIG_SLOTS - 1): "".join(
                f"{line}\n" for line in items(slot, lines, MOST_LINES, _line)
            )
            for slot, lines in mapping(entry).items()
        }


def read(entry: Any, folder: Path) -> Rules:
    """A file or a shipped name, a list of lines, or a mapping that has one of them. An empty list means no rules."""
    if not isinstance(entry, dict):
        entry = {"lines" if isinstance(entry, list) else "file": entry}
    entries = mapping(entry, _KEYS)
    if "file" in entries and "lines" in entries:
        raise InputError("give `file` or `lines`, not both")
    if "lines" in entries:
        source, lines = KEY, items("lines", entries["lines"], MOST_LINES, _line) or [CLEAR]
    else:
        path = files.find(text("file", entries.get("file", "default")), folder)
        source, lines = str(path), files.read_lines(path)
    if len(lines) > MOST_LINES:
        raise InputError(f"{source} has {len(lines):,} lines; the limit is {MOST_LINES:,}")

    def located(name: object) -> str:
        return os.path.realpath(folder / os.path.expanduser(text("a path", name)))  # noqa: PTH111

    plugins = entries.get("plugins", [])
    slots = located(entries["slots"]) if "slots" in entries else None
    return Rules(
        source,
        *_without_settings(source, lines),
        tuple(items("plugins", [plugins] if isinstance(plugins, str) else plugins, 100, located)),
        slots,
        _stored(entries["stored"]) if "stored" in entries else files.read_slots(Path(slots)) if slots else {},
        "stored" in entries,
    )


def _commands(lines: Any) -> list[str]:
    return [command for commented, command in map(split_line, lines) if command and not commented]


def describe(rules: Rules) -> dict[str, Any]:
    """Only the first resolving keeps the folder, so flying a run's scenario again never writes to a user's slots."""
    return {
        "lines": _commands(rules.lines) or [RESTORE],
        "plugins": list(rules.plugins),
        **({"slots": rules.folder} if rules.folder and not rules.is_resolved else {}),
        "stored": {slot: _commands(each.splitlines()) for slot, each in rules.stored.items()},
    }
