"""From a scenario file and overrides to a Scenario: checked data, with no block imported or built."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import InputError, known
from flight_core.scene import EVERYWHERE, Obstacles, Scene, Sphere
from flight_core.verdict import OUTCOME
from flightgraph.base import shipped
from flightgraph.base.document import at, lines_of, mapping, noting_files, plain, read, ros_name, text
from flightgraph.base.filetypes import refuse_by_name
from flightgraph.base.folder import SCENARIO_FILE
from flightgraph.base.noise import stream_seed
from flightgraph.base.streams import say
from flightgraph.params import sources
from flightgraph.params.resolver import Rank
from flightgraph.scenario import declare, lock, world
from flightgraph.scenario.declare import build_each, read_part
from flightgraph.scenario.inputs import INPUTS, SOURCES_FILE, Stored, choose_code, read_inputs
from flightgraph.scenario.keys import FORMAT, MAX_FLEET, CraftKeys, SharedKeys
from flightgraph.scenario.keys import MAX_SEED as MAX_SEED
from flightgraph.scenario.model import Craft, Scenario
from flightgraph.scenario.overrides import Overrides
from flightgraph.scenario.parameters import resolved
from flightgraph.scenario.plugins import external_commands, located_plugin
from flightgraph.scenario.schema import MISSION_KEYS, Schema, has_own
from flightgraph.scenario.script import Change
from flightgraph.scenario.vehicle import read_vehicle, with_parts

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


def _read_shared(entries: Mapping[str, Any]) -> SharedKeys:
    if read_part(SharedKeys, {"format": entries.get("format")}).format > FORMAT:
        raise InputError(f"format {entries['format']} is from a later release; upgrade flightgraph")
    return read_part(SharedKeys, entries)


def _read_craft(entries: Mapping[str, Any]) -> CraftKeys:
    if sum(key in entries for key in MISSION_KEYS) > 1:
        raise InputError("give only one of `goal`, `goals` and `mission`")
    for name in (entries[key] for key in ("goals", "mission") if isinstance(entries.get(key), str)):
        with at(name[:200]):
            refuse_by_name(name, "a list of steps")
    return read_part(CraftKeys, entries)


def _among_obstacles(
    crafts: Sequence[Craft], listed: Sequence[Sphere], entries: dict[str, Any], seed: int
) -> tuple[Craft, ...]:
    """Return the crafts in a world of the listed obstacles, and of the forest that this seed draws."""
    obstacles = Obstacles(listed)
    if "forest" in entries:
        places = [place for craft in crafts for place in (craft.scene.start, *craft.scene.goals)]
        with at("forest"):
            random = np.random.default_rng(stream_seed(seed, "", "forest"))
            drawn = declare.read(world.ForestKeys, entries["forest"]).draw(random, places)
        obstacles = Obstacles(obstacles + drawn) if obstacles else drawn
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
    inheritable: Mapping[str, Sequence[sources.Source]] = {}
    """By top-level key, a run's shared sources that the overrides leave, for a member that they add or change."""

    def params(self, entries: Mapping[str, Any], member: str) -> sources.Source:
        """Return the `params` of the top level, or of a member, whose keys these are."""
        key, given = f"fleet.{member}.params" if member else "params", entries.get("params", {})
        with at("params"):
            source = sources.Source(Rank.SCENARIO, "params", mapping(given), lines_of(given), file=self.file)
        if self.overrides.replaces(key, member):
            source = source._replace(rank=self.overrides.rank, file=f"--set {key}")
        return source._replace(key=key, member=member)

    def _file(self, entries: Mapping[str, Any], member: str) -> sources.Source:
        key, path = f"fleet.{member}.params_file" if member else "params_file", str(entries["params_file"])
        rank = Rank.COMMAND_LINE_FILE if self.overrides.replaces(key, member) else Rank.FILE
        return sources.read_parameter_file(self.folder / path, rank)._replace(key=key, member=member)

    def _earlier(self, craft: Craft, own: Mapping[str, Any]) -> list[sources.Source]:
        """Return a member's sources from before the overrides, and a run's shared ones that it now inherits."""
        found = [
            each._replace(dropped=lock.REPLACED) if self.overrides.replaces(each.key, craft.name) else each
            for each in self.earlier.get(craft.name, ())
        ]
        for key, shared in self.inheritable.items():
            kept = [each for each in found if each.path[0] == key and each.dropped != lock.REPLACED]
            has_it = any(each.key == key for each in kept) if key == "params" else kept or key in own
            if not has_it and (key in craft.extras or key not in self.schema.extras):
                found = [each for each in found if each.key.partition(".")[0] != key]
                found = [*(each._replace(member=each.member and craft.name) for each in shared), *found]
        return found

    def _with_vehicle(self, craft: Craft, found: list[sources.Source]) -> list[sources.Source]:
        """Add the vehicle's sources. A run has its own, and an override of a part of it leaves the other parts."""
        new, kept = craft.sources, [each for each in found if each.path[0] == "vehicle" and not each.dropped]
        if any(each.rank == Rank.VEHICLE for each in kept):
            if "vehicle" not in self.overrides.changed_keys:
                return found
            found, parts = [each for each in found if each not in kept], [x._replace(key=x.path[-1]) for x in kept]
            new = (*with_parts(parts, new, self.schema.formats[craft.kind].constants),)
        return [*found, *(each._replace(key=craft.dotted(f"vehicle.{each.key}")) for each in new)]

    def _sources(self, craft: Craft, shared: Mapping[str, Any], own: Mapping[str, Any]) -> list[sources.Source]:
        name, overrides, found = craft.name, self.overrides, self._with_vehicle(craft, self._earlier(craft, own))
        # A file on the command line also reaches the members that have their own.
        if "params_file" in shared and ("params_file" not in own or overrides.replaces("params_file", "")):
            found.append(self._file(shared, ""))
        found += [self._file(own, name)] if "params_file" in own else []
        return [*found, self.params(shared, ""), *[self.params(own, name)] * bool(name), *overrides.sources(name)]

    def _extras(self, entries: Mapping[str, Any], own: Mapping[str, Any], kind: str) -> dict[str, Any]:
        """Read the keys that features add. One that a whole fleet shares is for the members of its kind."""
        extras = {}
        for key, its_kind in self.schema.kind_of_key.items():
            with at(key):
                if key in entries and its_kind == kind:
                    declared = self.schema.extras[key]
                    extras[key] = declared.build(declare.read(declared.type, entries[key]), self.folder)
                elif key in own:
                    raise InputError(f"this key is for a {its_kind}, and the vehicle is a {kind}; remove it")
        return extras

    def _craft(self, name: str, shared: Mapping[str, Any], own: Mapping[str, Any], scene: Scene) -> Craft:
        inherited = {key: shared[key] for key in self.schema.craft_keys if key in shared and not has_own(own, key)}
        entries = mapping({**inherited, **own}, self.schema.craft_keys, ["vehicle"])
        with at("vehicle"):
            vehicle = read_vehicle(entries["vehicle"], self.folder, self.schema, self.file)
        keys, plugins = _read_craft(entries), {}
        start = world.read_place("start", keys.start, scene.bounds)
        mission = world.mission_of(keys.goal, keys.goals, keys.mission, scene.bounds)
        with at("blocks"):
            for block, entry in keys.blocks.items():
                with at(block):
                    plugins[ros_name("a block's name", block.replace("/", " "))] = located_plugin(entry, self.folder)
        extras = self._extras(entries, own if name else entries, vehicle.kind)
        implied = tuple(step for key in extras for step in self.schema.extras[key].mission)
        craft = Craft(
            name,
            vehicle.name,
            vehicle.kind,
            scene._replace(start=start, mission=mission or implied),
            keys.guidance,
            plugins,
            external_commands(keys.external, self.folder),
            keys.sampled,
            tuple(build_each("faults", keys.faults, lambda fault: fault.build())),
            extras,
            entries,
            tuple(key for key in inherited if key != "params"),
            vehicle.sources,
        )
        return replace(craft, sources=tuple(self._sources(craft, shared, own)))

    def crafts(self, entries: Mapping[str, Any], keys: SharedKeys) -> list[Craft]:
        """Read every vehicle, and resolve its parameters."""
        bounds = EVERYWHERE if keys.bounds is None else world.box("bounds", keys.bounds)
        wind = (keys.wind or world.WindKeys()).build()
        scene = Scene(bounds=bounds, wind=wind, duration_s=keys.duration, open_ended=keys.open_ended)
        members, crafts = _members(entries, self.schema), []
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
            self._entries = entries = mapping(document, schema.keys)
            self._locked = self._plain.crafts(entries, _read_shared(entries)) if lock.is_lock(entries) else []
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

    def _inheritable(self, given: Mapping[str, Any]) -> dict[str, list[sources.Source]]:
        of_top = {key: value for key, value in given.items() if not key.strip().casefold().startswith("fleet")}
        top, shared = (
            Overrides(of_top, self._schema),
            lock.shared_sources(self._behind if len(of_top) < len(given) else {}),
        )
        return {key: [each for each in own if not top.replaces(each.key, "")] for key, own in shared.items()}

    def _read(self, given: Mapping[str, Any], rank: Rank) -> Scenario:
        entries, schema, overrides = self._entries, self._schema, Overrides(given, self._schema, rank)
        if self._locked:
            entries = lock.unlocked(entries, self._inputs.get("members", {}), bool(overrides) and not self._recorded)
        entries = mapping(overrides.applied_to(entries), schema.keys)
        keys = _read_shared(entries)
        earlier = self._behind or self._replaced_params(overrides)
        reading = self._plain._replace(overrides=overrides, earlier=earlier, inheritable=self._inheritable(given))
        crafts = reading.crafts(entries, keys)
        for key in schema.extras.values():
            crafts = key.settle(crafts)
        if self._locked and not overrides:
            derived = lock.derived_keys(self._entries, self._inputs.get("members", {}))
            crafts = [replace(craft, derived_keys=derived.get(craft.name, ())) for craft in crafts]
        names = {craft.name: tuple(craft.sources[-1].values) for craft in self._locked if self._recorded}
        crafts = [replace(craft, recorded_names=names.get(craft.name, ())) for craft in crafts]
        fleet = [craft.name for craft in crafts if craft.name]
        script = tuple(build_each("events", keys.events, lambda event: event.build(fleet)))
        scripted = frozenset(
            x.strip().casefold() for _, each in script if isinstance(each, Change) for x in each.values
        )
        crafts = [replace(craft, scripted=scripted) for craft in crafts]
        with at("expect"):
            expect = (
                "" if keys.expect is None else known(text("the outcome", keys.expect), OUTCOME._fields[1:], "outcome")
            )
        return Scenario(
            schema,
            self._place,
            text("name", self._name) if keys.name is None else keys.name,
            keys.seed,
            "" if keys.namespace in ("", "/") else ros_name("namespace", keys.namespace),
            _among_obstacles(crafts, [each.build() for each in keys.obstacles], entries, keys.seed),
            script,
            expect,
            entries,
            is_stored=bool(self._locked),
            notes=tuple(map(str, self._inputs.get("notes", ()))),
        )

    def under(self, overrides: Mapping[str, Any] | None = None, rank: Rank = Rank.COMMAND_LINE) -> Scenario:
        with at(self._place), noting_files() as files:
            scenario = self._read(plain(overrides or {}), rank)
        remarks = tuple(self._remarks[file] for file in scenario.code_files if file in self._remarks)
        return replace(scenario, files={**self._files, **files}, remarks=remarks)
