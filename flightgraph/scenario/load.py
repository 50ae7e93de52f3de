"""From a scenario file and overrides to a Scenario: checked data, with no block imported or built."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import InputError, known
from flight_core.scene import EVERYWHERE, Scene, Sphere
from flight_core.verdict import OUTCOME
from flightgraph.base import shipped
from flightgraph.base.document import (
    at,
    flag,
    items,
    lines_of,
    mapping,
    noting_files,
    number,
    plain,
    read,
    ros_name,
    text,
    whole,
)
from flightgraph.base.folder import SCENARIO_FILE
from flightgraph.base.noise import stream_seed
from flightgraph.base.streams import say
from flightgraph.params import sources
from flightgraph.params.resolver import Rank
from flightgraph.scenario import lock, world
from flightgraph.scenario.faults import MAX_FAULTS, read_fault
from flightgraph.scenario.inputs import INPUTS, SOURCES_FILE, Stored, choose_code, read_inputs
from flightgraph.scenario.model import Craft, Scenario
from flightgraph.scenario.overrides import Overrides
from flightgraph.scenario.parameters import resolved
from flightgraph.scenario.plugins import read_external, read_plugin
from flightgraph.scenario.schema import FORMAT, Schema, has_own
from flightgraph.scenario.script import read_cue
from flightgraph.scenario.vehicle import read_vehicle

MAX_FLEET = 16
MAX_SEED = 2**63 - 1
_PIPE_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
_MALFORMED = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)

Source = str | os.PathLike[str] | Mapping[str, Any] | Stored


def _members(entries: Mapping[str, Any], schema: Schema) -> dict[str, dict[str, Any]]:
    """Return each vehicle's own keys, by its name. A lone vehicle has no name, and only the top level's keys."""
    if "fleet" not in entries:
        return {"": {}}
    with at("fleet"):
        named, members = mapping(entries["fleet"]), {}
        if not 0 < len(named) <= MAX_FLEET:
            raise InputError(f"it has {len(named):,} vehicles; name at least one, and up to the limit of {MAX_FLEET}")
        for name, own in named.items():
            with at(name):
                members[ros_name("its name", name)] = mapping({} if own is None else own, schema.craft_keys)
        return members


def _read_scene(entries: Mapping[str, Any]) -> Scene:
    if whole("format", entries.get("format", FORMAT), 1, 10**6) > FORMAT:
        raise InputError(f"format {entries['format']} is from a later release; upgrade flightgraph")
    with at("wind"):
        wind = world.read_wind(entries.get("wind", {}))
    return Scene(
        bounds=world.read_box("bounds", entries["bounds"]) if "bounds" in entries else EVERYWHERE,
        wind=wind,
        duration_s=number("duration", entries.get("duration", 60), 0.05, world.MAX_DURATION_S, "s"),
        open_ended=flag("open_ended", entries.get("open_ended", False)),
    )


def _among_obstacles(
    crafts: Sequence[Craft], listed: Sequence[Sphere], entries: dict[str, Any], seed: int
) -> tuple[Craft, ...]:
    """Return the crafts in a world of the listed obstacles, and of the forest that this seed draws."""
    obstacles = tuple(listed)
    if "forest" in entries:
        places = [place for craft in crafts for place in (craft.scene.start, *craft.scene.goals)]
        with at("forest"):
            obstacles += (
                *world.read_forest(entries["forest"], np.random.default_rng(stream_seed(seed, "", "forest")), places),
            )
    if len(obstacles) > world.MAX_OBSTACLES:
        raise InputError(f"there are {len(obstacles):,} obstacles; the limit is {world.MAX_OBSTACLES:,}")
    return tuple(replace(craft, scene=craft.scene._replace(obstacles=obstacles, seed=seed)) for craft in crafts)


def reseeded(scenario: Scenario, seed: int) -> Scenario:
    """Return what loading the scenario with this seed would give, much more quickly."""
    listed = scenario.crafts[0].scene.obstacles[: len(scenario.entries.get("obstacles", []))]
    return replace(scenario, seed=seed, crafts=_among_obstacles(scenario.crafts, listed, scenario.entries, seed))


class _Reading(NamedTuple):
    """Reads the vehicles of one scenario, under one set of overrides."""

    schema: Schema
    file: str
    folder: Path
    overrides: Overrides
    earlier: Mapping[str, Sequence[sources.Source]] = {}
    """By member, the sources from before the overrides: a run's, or a scenario's `params`."""

    def params(self, entries: Mapping[str, Any], member: str) -> sources.Source:
        """Return the `params` of the top level, or of a member, whose keys these are."""
        key, given = f"fleet.{member}.params" if member else "params", entries.get("params", {})
        with at("params"):
            source = sources.Source(Rank.SCENARIO, "params", mapping(given), lines_of(given), file=self.file)
        if self.overrides.replaces(key, member):
            source = source._replace(rank=self.overrides.rank, file=f"--set {key}")
        return source._replace(key=key, member=member)

    def _sources(self, craft: Craft, shared: Mapping[str, Any], own: Mapping[str, Any]) -> list[sources.Source]:
        name, overrides = craft.name, self.overrides
        found = [
            each._replace(dropped=lock.REPLACED) if overrides.replaces(each.key, name) else each
            for each in self.earlier.get(name, ())
        ]
        if not any(each.rank == Rank.VEHICLE and not each.dropped for each in found):
            found += [each._replace(key=craft.dotted("vehicle")) for each in craft.sources]
        if "params_file" in craft.entries:
            key, path = craft.dotted("params_file"), self.folder / text("params_file", craft.entries["params_file"])
            file = sources.read_parameter_file(
                path, Rank.COMMAND_LINE_FILE if overrides.replaces(key, name) else Rank.FILE
            )
            found.append(file._replace(key=key, member=name if "params_file" in own else ""))
        return [*found, self.params(shared, ""), *[self.params(own, name)] * bool(name), *overrides.sources(name)]

    def _extras(self, entries: Mapping[str, Any], own: Mapping[str, Any], kind: str) -> dict[str, Any]:
        """Read the keys that features add. One that a whole fleet shares is for the members of its kind."""
        extras = {}
        for key, its_kind in self.schema.kind_of_key.items():
            with at(key):
                if key in entries and its_kind == kind:
                    extras[key] = self.schema.extras[key].read(entries[key], self.folder)
                elif key in own:
                    raise InputError(f"this key is for a {its_kind}, and the vehicle is a {kind}; remove it")
        return extras

    def _craft(self, name: str, shared: Mapping[str, Any], own: Mapping[str, Any], scene: Scene) -> Craft:
        inherited = {key: shared[key] for key in self.schema.craft_keys if key in shared and not has_own(own, key)}
        entries = mapping({**inherited, **own}, self.schema.craft_keys, ["vehicle"])
        with at("vehicle"):
            vehicle = read_vehicle(entries["vehicle"], self.folder, self.schema, self.file)
        start = world.read_place("start", entries.get("start", [0, 0, 0]), scene.bounds)
        plugins = {}
        with at("blocks"):
            for block, entry in mapping(entries.get("blocks", {})).items():
                with at(block):
                    plugins[ros_name("a block's name", block.replace("/", " "))] = read_plugin(entry, self.folder)
        extras = self._extras(entries, own if name else entries, vehicle.kind)
        implied = tuple(step for key in extras for step in self.schema.extras[key].mission)
        craft = Craft(
            name,
            vehicle.name,
            vehicle.kind,
            scene._replace(start=start, mission=world.read_mission(entries, scene.bounds) or implied),
            known(entries.get("guidance", "route"), ("route", "field"), "guidance"),
            plugins,
            read_external(entries.get("external", []), self.folder),
            items("sampled", entries.get("sampled", []), 100, lambda name: text("a block", name)),
            tuple(items("faults", entries.get("faults", []), MAX_FAULTS, read_fault)),
            extras,
            entries,
            tuple(key for key in inherited if key != "params"),
            vehicle.sources,
        )
        return replace(craft, sources=tuple(self._sources(craft, shared, own)))

    def crafts(self, entries: Mapping[str, Any]) -> list[Craft]:
        """Read every vehicle, and resolve its parameters."""
        scene, members, crafts = _read_scene(entries), _members(entries, self.schema), []
        for name, own in members.items():
            with at(name and f"fleet: {name}"):
                crafts.append(self._craft(name, entries, own, scene))
        self.overrides.check_reach({craft.name: (craft.kind, members[craft.name]) for craft in crafts})
        for index, craft in enumerate(crafts):
            with at(craft.name and f"fleet: {craft.name}"):
                crafts[index] = resolved(craft, self.schema, [each.kind for each in crafts])
        return crafts


class Reader:
    """Gives a scenario under any overrides, from one reading of its source, which may be a pipe."""

    def __init__(self, source: Source, schema: Schema, recorded: bool = False) -> None:
        """A `recorded` flight keeps the starts that it had, and uses today's version of a user's Python file."""
        self._schema, self._recorded = schema, recorded
        self._inputs: dict[str, Any] = source.inputs if isinstance(source, Stored) else {}
        self._files: Mapping[str, bytes | Path] = {}
        self._remarks: dict[str, str] = {}
        if isinstance(source, Mapping | Stored):
            self._place, path = "scenario", Path("scenario")
            document = plain(source.lock if isinstance(source, Stored) else source)
        else:
            self._place, path = os.fspath(source), shipped.find("scenario", os.fspath(source), Path())
            with at(self._place), noting_files() as self._files:
                document = read(path)
        self._name, self._folder = path.stem, Path() if path.parent in _PIPE_FOLDERS else path.parent
        self._plain = _Reading(schema, str(path), self._folder, Overrides({}, schema))
        with at(self._place):
            self._entries = mapping(document, schema.keys)
            self._locked = self._plain.crafts(self._entries) if lock.is_lock(self._entries) else []
        try:
            if self._locked and path.name == SCENARIO_FILE:
                self._inputs, copies = read_inputs(path.parent)
                self._files = copies or self._files
            self._behind = self._sources_behind()
            self._remarks = choose_code(self._entries, self._inputs, path.parent, todays=recorded)
        except _MALFORMED as error:
            say(
                f"Warning: {path.parent / INPUTS / SOURCES_FILE} cannot be used ({error!s:.200}), so the lock alone is."
            )
            self._inputs = {}
            self._behind = self._sources_behind()

    def _sources_behind(self) -> dict[str, list[sources.Source]]:
        inputs, kinds = self._inputs.get("members", {}), [craft.kind for craft in self._locked]
        return {x.name: lock.sources_behind(x, inputs.get(x.name, {}), self._schema, kinds) for x in self._locked}

    def _replaced_params(self, overrides: Overrides) -> dict[str, list[sources.Source]]:
        """Return, by member, the scenario's `params` that the overrides replace whole."""
        if not overrides.changed_keys & {"params", ""} or not isinstance(self._entries.get("params", {}), dict):
            return {}
        shared, members = self._plain.params(self._entries, ""), _members(self._entries, self._schema)
        both = {name: [shared, *[self._plain.params(own, name)] * bool(name)] for name, own in members.items()}
        return {name: [each for each in own if overrides.replaces(each.key, name)] for name, own in both.items()}

    def _read(self, overrides: Overrides) -> Scenario:
        entries, schema = self._entries, self._schema
        if self._locked:
            entries = lock.unlocked(entries, self._inputs.get("members", {}), bool(overrides) and not self._recorded)
        entries = mapping(overrides.applied_to(entries), schema.keys)
        seed = whole("seed", entries.get("seed", 0), 0, MAX_SEED)
        reading = self._plain._replace(overrides=overrides, earlier=self._behind or self._replaced_params(overrides))
        crafts = reading.crafts(entries)
        for key in schema.extras.values():
            crafts = key.settle(crafts)
        if self._locked and not overrides:
            derived = lock.derived_keys(self._entries, self._inputs.get("members", {}))
            crafts = [replace(craft, derived_keys=derived.get(craft.name, ())) for craft in crafts]
        names = {craft.name: tuple(craft.sources[-1].values) for craft in self._locked if self._recorded}
        crafts = [replace(craft, recorded_names=names.get(craft.name, ())) for craft in crafts]
        fleet = [craft.name for craft in crafts if craft.name]
        listed = items("obstacles", entries.get("obstacles", []), world.MAX_OBSTACLES, world.read_obstacle)
        with at("expect"):
            expect = "expect" in entries and known(
                text("the outcome", entries["expect"]), OUTCOME._fields[1:], "outcome"
            )
        return Scenario(
            schema,
            self._place,
            text("name", entries.get("name", self._name)),
            seed,
            ros_name("namespace", entries["namespace"]) if entries.get("namespace") not in (None, "", "/") else "",
            _among_obstacles(crafts, listed, entries, seed),
            tuple(items("events", entries.get("events", []), 10_000, lambda entry: read_cue(entry, fleet))),
            expect or "",
            entries,
            is_stored=bool(self._locked),
            notes=tuple(map(str, self._inputs.get("notes", ()))),
        )

    def under(self, overrides: Mapping[str, Any] | None = None, rank: Rank = Rank.COMMAND_LINE) -> Scenario:
        with at(self._place), noting_files() as files:
            scenario = self._read(Overrides(plain(overrides or {}), self._schema, rank))
        remarks = tuple(self._remarks[file] for file in scenario.code_files if file in self._remarks)
        return replace(scenario, files={**self._files, **files}, remarks=remarks)
