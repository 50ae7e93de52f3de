"""From a scenario file and overrides to a Scenario: checked data, with no block imported or built."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from flight_core.errors import InputError, known
from flight_core.scene import EVERYWHERE, Scene, Sphere
from flight_core.verdict import OUTCOME
from flightgraph.base import shipped
from flightgraph.base.document import at, flag, items, mapping, number, plain, read, ros_name, text, whole
from flightgraph.base.noise import stream_seed
from flightgraph.params.dump import Dump
from flightgraph.scenario import world
from flightgraph.scenario.extras import EXTRAS
from flightgraph.scenario.faults import MAX_FAULTS, read_fault
from flightgraph.scenario.keys import CRAFT_KEYS, KEYS, replaces
from flightgraph.scenario.model import FORMAT, Craft, Scenario
from flightgraph.scenario.overrides import check_paths, check_reach, member_of, overridden, override
from flightgraph.scenario.plugins import read_external, read_plugin
from flightgraph.scenario.script import read_cue
from flightgraph.scenario.vehicle import read_parameter_file, read_vehicle

MAX_FLEET = 16
MAX_SEED = 2**63 - 1
_PIPE_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))

Source = str | os.PathLike[str] | Mapping[str, Any]


def _read_extras(entries: dict[str, Any], own: dict[str, Any], kind: str, folder: Path) -> dict[str, Any]:
    """A key that a whole fleet shares is for the members of its kind."""
    extras = {}
    for key, extra in EXTRAS.items():
        with at(key):
            if key in entries and extra.kind == kind:
                extras[key] = extra.read(entries[key], folder)
            elif key in own:
                raise InputError(f"this key is for a {extra.kind}, and the vehicle is a {kind}; remove it")
    return extras


def _read_craft(
    name: str, shared: dict[str, Any], own: dict[str, Any], overrides: dict[str, Any], scene: Scene, folder: Path
) -> Craft:
    entries = mapping(
        {**{key: shared[key] for key in CRAFT_KEYS if key in shared and not replaces(own, key)}, **own},
        CRAFT_KEYS,
        ["vehicle"],
    )
    with at("vehicle"):
        vehicle = read_vehicle(entries["vehicle"], folder)
    given: dict[str, dict[str, Any] | Dump] = dict(vehicle.given)
    if "params_file" in entries:
        path = folder / text("params_file", entries["params_file"])
        given[str(path)] = read_parameter_file(path)
    with at("params"):
        given["params"] = {**mapping(shared.get("params", {})), **mapping(own.get("params", {}))}
    given["--set"] = overrides

    start = world.read_place("start", entries.get("start", [0, 0, 0]), scene.bounds)
    plugins = {}
    with at("blocks"):
        for block, entry in mapping(entries.get("blocks", {})).items():
            with at(block):
                plugins[ros_name("a block's name", block.replace("/", " "))] = read_plugin(entry, folder)
    extras = _read_extras(entries, own if name else entries, vehicle.kind, folder)
    mission = world.read_mission(entries, scene.bounds) or tuple(step for key in extras for step in EXTRAS[key].mission)
    return Craft(
        name,
        vehicle.name,
        vehicle.kind,
        vehicle.gains,
        given,
        scene._replace(start=start, mission=mission),
        known(entries.get("guidance", "route"), ("route", "field"), "guidance"),
        plugins,
        read_external(entries.get("external", []), folder),
        items("sampled", entries.get("sampled", []), 100, lambda name: text("a block", name)),
        tuple(items("faults", entries.get("faults", []), MAX_FAULTS, read_fault)),
        extras,
        entries,
        str(path) if "params_file" in entries.keys() - own else "",
    )


def _read_fleet(entries: dict[str, Any], overrides: dict[str, Any], scene: Scene, folder: Path) -> list[Craft]:
    if "fleet" not in entries:
        return [_read_craft("", entries, {}, overrides, scene, folder)]
    with at("fleet"):
        members = mapping(entries["fleet"])
        if not 0 < len(members) <= MAX_FLEET:
            raise InputError(f"it has {len(members):,} vehicles; name at least one, and up to the limit of {MAX_FLEET}")
        crafts = []
        for name, own in members.items():
            with at(name):
                crafts.append(
                    _read_craft(
                        ros_name("its name", name),
                        entries,
                        mapping({} if own is None else own, CRAFT_KEYS),
                        overrides,
                        scene,
                        folder,
                    )
                )
        return crafts


def own_keys(entries: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Those that each craft of a scenario that has been read sets for itself."""
    return [mapping(own or {}, CRAFT_KEYS) for own in mapping(entries.get("fleet", {"": None})).values()]


def _with_file_last(craft: Craft, own: Mapping[str, Any], shared: Mapping[str, Any]) -> Craft:
    """A `params_file` among the overrides wins over the scenario's `params`, which in a run's folder are all.

    `shared` is what `overridden` gives.
    """
    member = member_of(shared, craft.name)
    if not (member if "params_file" in own else shared).get("params_file"):
        return craft
    *earlier, file, params, (_, parameters) = craft.given.items()
    assert isinstance(parameters, dict)
    its_own = {name.casefold() for name in mapping(own.get("params", {}))}
    common = {name: x for name, x in mapping(shared.get("params") or {}).items() if name.casefold() not in its_own}
    latest = {**common, **mapping(member.get("params") or {}), **parameters}
    return replace(craft, given=dict([*earlier, params, file, ("--set", latest)]))


def _among_obstacles(
    crafts: Sequence[Craft], listed: Sequence[Sphere], entries: dict[str, Any], seed: int
) -> tuple[Craft, ...]:
    """The crafts in a world of the listed obstacles, and of the forest that this seed draws."""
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
    """What loading it with this seed would give, much more quickly."""
    listed = scenario.crafts[0].scene.obstacles[: len(scenario.entries.get("obstacles", []))]
    return replace(scenario, seed=seed, crafts=_among_obstacles(scenario.crafts, listed, scenario.entries, seed))


def _read_expect(entries: Mapping[str, Any]) -> str:
    if "expect" not in entries:
        return ""
    with at("expect"):
        return known(text("the outcome", entries["expect"]), OUTCOME._fields[1:], "outcome")


def _read(document: object, overrides: Mapping[str, Any], source: str, default_name: str, folder: Path) -> Scenario:
    entries = mapping(document, KEYS)
    check_paths(overrides, entries)
    parameters = override(entries, overrides)
    entries = mapping(entries, KEYS)
    if whole("format", entries.get("format", FORMAT), 1, 10**6) > FORMAT:
        raise InputError(f"format {entries['format']} is from a later release; upgrade flightgraph")
    seed = whole("seed", entries.get("seed", 0), 0, MAX_SEED)
    with at("wind"):
        wind = world.read_wind(entries.get("wind", {}))
    scene = Scene(
        bounds=world.read_box("bounds", entries["bounds"]) if "bounds" in entries else EVERYWHERE,
        wind=wind,
        duration_s=number("duration", entries.get("duration", 60), 0.05, world.MAX_DURATION_S, "s"),
        open_ended=flag("open_ended", entries.get("open_ended", False)),
    )
    crafts = _read_fleet(entries, parameters, scene, folder)
    owns, latest = own_keys(entries), overridden(overrides)
    check_reach(overrides, [(craft.kind, own) for craft, own in zip(crafts, owns, strict=True)])
    crafts = [_with_file_last(craft, own, latest) for craft, own in zip(crafts, owns, strict=True)]
    for extra in EXTRAS.values():
        crafts = extra.settle(crafts)

    fleet = [craft.name for craft in crafts if craft.name]
    return Scenario(
        source,
        text("name", entries.get("name", default_name)),
        seed,
        ros_name("namespace", entries["namespace"]) if entries.get("namespace") not in (None, "", "/") else "",
        _among_obstacles(
            crafts,
            items("obstacles", entries.get("obstacles", []), world.MAX_OBSTACLES, world.read_obstacle),
            entries,
            seed,
        ),
        tuple(items("events", entries.get("events", []), 10_000, lambda entry: read_cue(entry, fleet))),
        _read_expect(entries),
        entries,
    )


def scenario_reader(source: Source) -> Callable[[Mapping[str, Any]], Scenario]:
    """Gives the scenario under any overrides, from one reading of its source, which may be a pipe."""
    if isinstance(source, Mapping):
        document, place, name, folder = plain(source), "scenario", "scenario", Path()
    else:
        path, place = shipped.find("scenario", os.fspath(source), Path()), os.fspath(source)
        name, folder = path.stem, Path() if path.parent in _PIPE_FOLDERS else path.parent
        with at(place):
            document = read(path)

    def under(overrides: Mapping[str, Any]) -> Scenario:
        with at(place):
            return _read(document, plain(overrides), place, name, folder)

    return under


def load_scenario(source: Source, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """From a shipped name, a YAML file, or a mapping with a file's keys."""
    return scenario_reader(source)(overrides or {})
