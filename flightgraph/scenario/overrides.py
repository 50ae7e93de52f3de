"""How `--set` changes a scenario's keys, and which such changes would miss."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from flight_core.errors import InputError, known
from flightgraph.base import shipped
from flightgraph.base.document import MAX_DEPTH, at, mapping, text
from flightgraph.scenario.extras import EXTRAS
from flightgraph.scenario.keys import CRAFT_KEYS, KEYS, MISSION_KEYS, replaces

_FILE_KEYS = ("vehicle", "params_file", "follow", "lead", "rules", "file", "plugins", "base", "gains")
"""Given by `--set`, at any depth, they name a file from the working folder."""
_SHORT_FOR = {"vehicle": "base", "follow": "lead", "rules": "file"}
"""The part of each key that a plain name stands for."""


def override(entries: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Applies those that name a scenario key, dotted for a nested one, and returns the parameters.

    A member's come last, as it may start from a shared key.
    """
    parameters = {}
    for dotted, value in sorted(overrides.items(), key=lambda pair: _is_for_a_member(pair[0])):
        key, rest = _split(dotted)
        if key not in KEYS:
            parameters[dotted] = value
        elif key in ("params", "vehicle") and rest:
            parameters[".".join(rest)] = value
        else:
            with at(f"--set {dotted[:80]}"):
                _put(entries, key, rest, _located([key, *rest], value), {})
    return parameters


def check_paths(overrides: Iterable[str], entries: Mapping[str, Any]) -> None:
    """Refuses a dotted override that would make up a member of the fleet, or a part of a key that only members have."""
    paths = {dotted: _split(dotted) for dotted in overrides}
    given = {(key, *(part.casefold() for part in rest)) for key, rest in paths.values()}
    if ("fleet",) in given or not isinstance(members := entries.get("fleet"), dict):
        return
    owned = {str(key).casefold() for own in members.values() if isinstance(own, dict) for key in own}
    for dotted, (key, rest) in paths.items():
        with at(f"--set {dotted[:80]}"):
            if key == "fleet" and rest[1:] and (key, rest[0].casefold()) not in given:
                known(rest[0], map(str, members), "member")
            if key in EXTRAS and rest and key in owned and key not in entries and (key,) not in given:
                raise InputError(f"only members have `{key}`; set fleet.NAME.{dotted[:80]}")


def overridden(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A document of the `params` and `params_file` that the overrides alone give, at the top level and to members."""
    entries: dict[str, Any] = {}
    kept = ("params", "params_file", "fleet")
    override(entries, {dotted: value for dotted, value in overrides.items() if key_of(dotted) in kept})
    return entries


def member_of(entries: Mapping[str, Any], name: str) -> dict[str, Any]:
    """The keys that a document gives this member of its fleet, which it may spell in another case."""
    members = mapping(entries.get("fleet") or {})
    return mapping(members.get(_spelled(name, members)) or {}, CRAFT_KEYS)


def check_reach(overrides: Iterable[str], members: Sequence[tuple[str, Mapping[str, Any]]]) -> None:
    """Refuses an override that no member of a fleet would take. Each is given as its kind and its own keys."""
    for dotted in overrides:
        key, nested = _split(dotted)
        if key in CRAFT_KEYS and key != "params" and not (key == "vehicle" and nested):
            concerned = [own for kind, own in members if key not in EXTRAS or EXTRAS[key].kind == kind]
            if concerned and all(replaces(own, key) for own in concerned):
                raise InputError(f"--set {dotted[:80]}: each member has its own; set fleet.NAME.{dotted[:80]}")


def _split(dotted: str) -> tuple[str, list[str]]:
    first, *rest = dotted.split(".", MAX_DEPTH)
    return first.strip().casefold(), rest


def _is_for_a_member(dotted: str) -> bool:
    key, rest = _split(dotted)
    return key == "fleet" and bool(rest)


def key_of(dotted: str) -> str:
    """The scenario's key that an override changes, at the top level or of a member."""
    key, rest = _split(dotted)
    return rest[1].casefold() if key == "fleet" and rest[1:] else key


def _located(path: Sequence[str], value: Any) -> Any:
    """With the paths in it made absolute, as they are given from the working folder."""
    key = path[-1].casefold()
    if isinstance(value, dict) and len(path) <= MAX_DEPTH:
        return {name: _located([*path, str(name)], each) for name, each in value.items()}
    if isinstance(value, list) and key in ("plugins", "gains"):
        return [_located(path, each) if isinstance(each, str) else each for each in value]
    if isinstance(value, str) and key == "slots":
        return os.path.realpath(os.path.expanduser(text("a path", value)))  # noqa: PTH111
    if isinstance(value, str) and (key in _FILE_KEYS or "blocks" in path[-2:-1]) and shipped.is_file(Path(value)):
        real = Path(value).resolve()  # That of a pipe cannot be opened.
        return str(real if real.is_file() else Path(value).absolute())
    return value


def _put(entries: dict[str, Any], key: str, path: list[str], value: Any, shared: Mapping[str, Any]) -> None:
    """A member of a fleet that changes a part of a `shared` key keeps the rest of it."""
    if key == "fleet" and path[1:]:
        members = mapping(entries.get(key) or {})
        own = member_of(entries, path[0])
        _put(own, known(path[1], CRAFT_KEYS, "key"), path[2:], value, entries)
        entries[key] = {**members, _spelled(path[0], members): own}
        return
    if key in MISSION_KEYS and (value is not None or not shared):
        for other in MISSION_KEYS:
            entries.pop(other, None)
    entry = entries.get(key, None if key == "params" else shared.get(key))
    if path and key in _SHORT_FOR and isinstance(entry, str):
        entry = {_SHORT_FOR[key]: entry}
    if key == "rules" and [*map(str.casefold, path)] == ["slots"] and value and isinstance(entry, dict):
        entry = {**entry, "stored": None}  # A run's copy of its slots would stand in for these.
    entries[key] = _replaced(entry, path, value)


def _spelled(name: str, names: Iterable[str]) -> str:
    return next((each for each in names if each.casefold() == name.casefold()), name)


def _replaced(entry: Any, path: list[str], value: Any) -> Any:
    if not path:
        return value
    if isinstance(entry, list | tuple) or path[0].isdecimal():
        raise InputError("a list is replaced whole; give all of it, as KEY=[...]")
    entries = mapping({} if entry is None else entry)
    key = _spelled(path[0], entries)
    return {**entries, key: _replaced(entries.get(key), path[1:], value)}
