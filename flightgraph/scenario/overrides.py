"""Sorts overrides into parameter values and changes of a scenario's keys, and makes those changes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from flight_core.errors import InputError, known
from flightgraph.base import shipped
from flightgraph.base.document import MAX_DEPTH, at, mapping, text
from flightgraph.params.resolver import Rank
from flightgraph.params.sources import Source
from flightgraph.scenario import vehicle
from flightgraph.scenario.schema import MISSION_KEYS, Schema, has_own

_FILE_KEYS = ("vehicle", "params_file", "base", "gains", "file")
"""Given by `--set`, at any depth, they name a file from the working folder."""


class Target(NamedTuple):
    """What an override's dotted name stands for: a parameter, or else a key."""

    member: str
    parameter: str
    path: tuple[str, ...]
    """The key and its parts, from the member's level. Empty for a whole member."""

    @property
    def key(self) -> str:
        return self.path[0].casefold() if self.path else ""


def target_of(dotted: str, schema: Schema) -> Target:
    """`X`, `params.X`, `vehicle.X` and `vehicle.params.X` are one parameter, and `fleet.NAME.` may precede each."""
    parts, member = dotted.strip().split(".", MAX_DEPTH), ""
    if parts[0].casefold() == "fleet" and parts[1:]:
        member, parts = parts[1], parts[2:]
    first, second, *_ = (*(part.casefold() for part in parts), "", "")
    if first == "vehicle" and second == "params" and parts[2:]:
        return Target(member, ".".join(parts[2:]), ())
    if second and (first == "params" or (first == "vehicle" and second not in vehicle.KEYS)):
        return Target(member, ".".join(parts[1:]), ())
    if first in schema.keys or (member and not parts):
        return Target(member, "", tuple(parts))
    return Target(member, ".".join(parts) or dotted or " ", ())


class Overrides:
    def __init__(self, given: Mapping[str, Any], schema: Schema, rank: Rank = Rank.COMMAND_LINE) -> None:
        self._schema, self.rank = schema, rank
        self._option = "--vary" if rank == Rank.DRAW else "--set"
        every = [(f"{self._option} {name[:80]}", target_of(name, schema), value) for name, value in given.items()]
        self._parameters = [each for each in every if each[1].parameter]
        # A member's changes come last, as they may start from a shared key.
        self._changes = sorted((each for each in every if not each[1].parameter), key=lambda each: bool(each[1].member))

    def __bool__(self) -> bool:
        return bool(self._parameters or self._changes)

    @property
    def changed_keys(self) -> set[str]:
        """The keys that it changes, at the top level or of a member."""
        return {target.key for _, target, _ in self._changes}

    def sources(self, member: str) -> list[Source]:
        """Return the parameter values that reach this member, each in a source of its own."""
        return [
            Source(self.rank, self._option, {target.parameter: value}, file=place, member=target.member and member)
            for place, target, value in self._parameters
            if target.member.casefold() in ("", member.casefold())
        ]

    def replaces(self, key: str, member: str) -> bool:
        """Return whether it changes what a dotted key gives to this member. A member's `params` add to shared ones."""
        path = key.casefold().split(".")
        paths = [path, *[["fleet", member.casefold(), *path]] * (path[0] not in ("fleet", "params"))]
        changed = [["fleet", each.member, *each.path] if each.member else each.path for _, each, _ in self._changes]
        return any(all(a.casefold() == b for a, b in zip(x, y, strict=False)) for x in changed for y in paths)

    def applied_to(self, entries: Mapping[str, Any]) -> dict[str, Any]:
        """Return the scenario's keys as the overrides leave them."""
        self._check_paths(entries)
        changed = dict(entries)
        for place, target, value in self._changes:
            with at(place):
                value = self._located(target.path or [target.member], value)
                if not target.member:
                    self._put(changed, target.key, target.path[1:], value, {})
                    continue
                members = mapping(changed.get("fleet") or {})
                name = _spelled(target.member, members)
                if target.path:
                    own = mapping(members.get(name) or {}, self._schema.craft_keys)
                    self._put(own, known(target.key, self._schema.craft_keys, "key"), target.path[1:], value, changed)
                changed["fleet"] = {**members, name: own if target.path else value}
        return changed

    def _check_paths(self, entries: Mapping[str, Any]) -> None:
        """Refuse a change that would make up a member of the fleet, or a part of a key that only members have."""
        whole = {(each.member.casefold(), each.key) for _, each, _ in self._changes if not each.path[1:]}
        if ("", "fleet") in whole or not isinstance(members := entries.get("fleet"), dict):
            return
        owned = {str(key).casefold() for own in members.values() if isinstance(own, dict) for key in own}
        owned &= self._schema.extras.keys() - entries.keys()
        for place, target, _ in self._changes:
            member, key = target.member, target.key
            with at(place):
                if member and (member.casefold(), "") not in whole:
                    known(member, map(str, members), "member")
                if not member and key in owned and ("", key) not in whole:
                    raise InputError(f"only members have `{key}`; set fleet.NAME.{place.partition(' ')[2]}")

    def check_reach(self, members: Mapping[str, tuple[str, Mapping[str, Any]]]) -> None:
        """Refuse an override that no vehicle would take. Each is given by its name, as its kind and its own keys."""
        for place, target, _ in self._parameters:
            with at(place):
                if target.member and "" in members:
                    raise InputError(f"the scenario has no `fleet`; set {target.parameter[:80]} alone")
                known(target.member or next(iter(members)), members, "member")
        for place, target, _ in self._changes:
            if not target.member and (key := target.key) in self._schema.craft_keys and not key.startswith("params"):
                concerned = [own for kind, own in members.values() if self._schema.kind_of_key.get(key, kind) == kind]
                if concerned and all(has_own(own, key) for own in concerned):
                    raise InputError(f"{place}: each member has its own; set fleet.NAME.{place.partition(' ')[2]}")

    def _located(self, path: Sequence[str], value: Any) -> Any:
        """Return the value with the paths in it made absolute, as they are given from the working folder."""
        key, extras = path[-1].casefold(), self._schema.extras.values()
        names_files = key in _FILE_KEYS or any(key in each.files for each in extras) or "blocks" in path[-2:-1]
        if isinstance(value, dict) and len(path) <= MAX_DEPTH:
            return {name: self._located([*path, str(name)], each) for name, each in value.items()}
        if isinstance(value, list) and names_files and key not in self._schema.extras:
            return [self._located(path, each) if isinstance(each, str) else each for each in value]
        if isinstance(value, str) and any(key in each.folders for each in extras):
            return os.path.realpath(os.path.expanduser(text("a path", value)))  # noqa: PTH111
        if isinstance(value, str) and names_files and shipped.is_file(Path(value)):
            real = Path(value).resolve()  # That of a pipe cannot be opened.
            return str(real if real.is_file() else Path(value).absolute())
        return value

    def _put(self, entries: dict[str, Any], key: str, parts: Sequence[str], value: Any, shared: dict[str, Any]) -> None:
        """Set a key or a part of it. A member that changes a part of a `shared` key keeps the rest of it."""
        if key in MISSION_KEYS and (value is not None or not shared):
            for other in MISSION_KEYS:
                entries.pop(other, None)
        entry, extra = entries.get(key, shared.get(key)), self._schema.extras.get(key)
        short_for = extra.short_for if extra else "base" * (key == "vehicle")
        if parts and short_for and isinstance(entry, str):
            entry = {short_for: entry}
        if extra and value and isinstance(entry, dict) and (kept := extra.folders.get(".".join(parts).casefold())):
            entry = {**entry, kept: None}  # A run's copy of the folder would stand in for the new one.
        entries[key] = _replaced(entry, parts, value)


def _spelled(name: str, names: Iterable[str]) -> str:
    return next((each for each in names if each.casefold() == name.casefold()), name)


def _replaced(entry: Any, path: Sequence[str], value: Any) -> Any:
    if not path:
        return value
    if isinstance(entry, list | tuple) or path[0].isdecimal():
        listed = list(entry) if isinstance(entry, list | tuple) else []
        if path[0] not in map(str, range(len(listed))):
            own = f"one of its entries by a number from 0 to {len(listed) - 1}, or " if listed else ""
            raise InputError(f"the list has no entry {path[0][:80]}; name {own}all of it, as KEY=[...]")
        listed[int(path[0])] = _replaced(listed[int(path[0])], path[1:], value)
        return listed
    entries = mapping({} if entry is None else entry)
    key = _spelled(path[0], entries)
    return {**entries, key: _replaced(entries.get(key), path[1:], value)}
