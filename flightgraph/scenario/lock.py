"""A run's scenario.yaml, which locks every value, and the way back from it to the sources of those values.

The lock is an ordinary scenario. The sources are kept beside it, so that an override can be resolved against them.
Where they are missing, as in runs of releases up to 0.3.0, or where they no longer give the lock's value, that value
is pinned: it becomes a source itself. So without an override a run always has the values of its lock.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from flightgraph.base.document import plain
from flightgraph.params.dump import Dump, Row
from flightgraph.params.resolver import Rank, precedence
from flightgraph.params.sources import Source
from flightgraph.scenario.declare import written
from flightgraph.scenario.faults import keys_of
from flightgraph.scenario.keys import FORMAT
from flightgraph.scenario.model import Craft, Scenario
from flightgraph.scenario.parameters import resolved
from flightgraph.scenario.schema import MISSION_KEYS, Schema

REPLACED = "an override replaced the key that gave it"
SHARED_COMMAND_LINE = "--set"
"""The key of the values that a run's command line gave to all of its members."""
_ALWAYS_WRITTEN = {"vehicle", "guidance", "blocks", "external", "sampled", "faults", "params"}
_AS_GIVEN = ("namespace", "open_ended", "expect", "bounds", "wind", "events")


def _describe_craft(craft: Craft, schema: Schema) -> dict[str, Any]:
    values, constants = craft.parameters.values, schema.formats[craft.kind].constants
    writers = {key: schema.extras[key].describe for key in craft.extras}
    return {
        "vehicle": {"name": craft.model, "kind": craft.kind} | {key: values[key] for key in constants if key in values},
        "start": craft.scene.start,
        **{key: entry for key, entry in craft.entries.items() if key in MISSION_KEYS},
        "guidance": craft.guidance,
        "blocks": written(craft.plugins),
        "external": craft.external,
        "sampled": craft.sampled,
        "faults": written([*map(keys_of, craft.faults)]),
        **{key: write(craft.extras[key]) if write else craft.entries[key] for key, write in writers.items()},
        "params": {name: value for name, value in values.items() if name not in constants},
    }


def lock_of(scenario: Scenario, keep_forest: bool = False) -> dict[str, Any]:
    """Return a document that needs no other data file and no default. A batch's still draws its forest."""
    crafts = {craft.name: _describe_craft(craft, scenario.schema) for craft in scenario.crafts}
    entries, obstacles = scenario.entries, scenario.crafts[0].scene.obstacles
    return {
        "format": FORMAT,
        "name": scenario.name,
        "seed": scenario.seed,
        "duration": scenario.duration_s,
        **{key: entries[key] for key in (*_AS_GIVEN, *["forest"] * keep_forest) if key in entries},
        **(crafts.get("") or {"fleet": crafts}),
        "obstacles": [
            each._asdict() for each in obstacles[: len(entries.get("obstacles", [])) if keep_forest else None]
        ],
    }


def _members(entries: Mapping[str, Any]) -> Mapping[str, Any]:
    return entries["fleet"] if isinstance(entries.get("fleet"), dict) else {"": entries}


def is_lock(entries: Mapping[str, Any]) -> bool:
    """Return whether a scenario's keys are as `lock_of` writes them."""
    shared = _ALWAYS_WRITTEN & entries.keys() if "fleet" in entries else ()
    return (
        {"format", "obstacles"} <= entries.keys()
        and not shared
        and all(
            isinstance(own, dict)
            and own.keys() >= _ALWAYS_WRITTEN
            and "params_file" not in {*own, *entries}
            and isinstance(own["vehicle"], dict)
            and own["vehicle"].keys().isdisjoint({"base", "gains", "params"})
            for own in _members(entries).values()
        )
    )


def _part(entry: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        entry = entry.get(key) if isinstance(entry, dict) else None
    return entry


def _describe_source(source: Source, craft: Craft, schema: Schema) -> dict[str, Any]:
    """Return a source as JSON. A command line is part of the run from now on, so the next one wins over it."""
    names = {name.upper() for name in craft.parameters.declared}
    names.update(schema.formats[craft.kind].other_rows(source.dump) if source.dump else ())
    rows = source.dump and {name: rows for name, rows in source.dump.rows.items() if name in names}
    if source.rank >= Rank.RUN:
        key = source.key or ("" if source.member else SHARED_COMMAND_LINE)
        source = source._replace(rank=Rank.RUN, member=craft.name, key=key)
    return source._asdict() | {"rank": source.rank.name.lower(), "dump": rows, "routine": source.routine or bool(rows)}


def _read_source(entry: Mapping[str, Any]) -> Source:
    dump = (
        None if entry["dump"] is None else Dump({name: [Row(*x) for x in rows] for name, rows in entry["dump"].items()})
    )
    return Source(**{**entry, "rank": Rank[entry["rank"].upper()], "dump": dump})


def describe_inputs(scenario: Scenario) -> dict[str, Any]:
    """Return, by member, what the lock does not say: its sources, and the keys that it inherited or derived."""
    members, schema = {}, scenario.schema
    for craft in scenario.crafts:
        of_keys = (
            source._replace(key=craft.dotted(source.key))
            for key, extra in craft.extras.items()
            for source in schema.extras[key].sources(extra, craft.parameters.values)
            if source.rank != Rank.FEATURE
        )
        sources = sorted((*craft.sources, *of_keys), key=lambda each: precedence(each.rank, each.member))
        members[craft.name] = {
            "inherited": craft.inherited,
            "derived": {key: plain(_part(_describe_craft(craft, schema), key)) for key in craft.derived_keys},
            "sources": [_describe_source(each, craft, schema) for each in sources if each.dropped != REPLACED],
        }
    return members


def _pins(locked: Craft, ranks: Mapping[str, Rank], schema: Schema, inherited: Collection[str]) -> Iterable[Source]:
    owner, constants = replace(locked, inherited=tuple(inherited)), schema.formats[locked.kind].constants
    for name, rank in ranks.items():
        (file, line, *_), value = locked.parameters.winners[name].origin, locked.parameters.values[name]
        key = owner.dotted("vehicle.base" if rank == Rank.GAINS or name in constants else "params")
        yield Source(rank, file, {name: value}, {name: line}, key=key, member=locked.name, routine=True)


def sources_behind(locked: Craft, inputs: Mapping[str, Any], schema: Schema, kinds: Sequence[str]) -> list[Source]:
    """Return sources that resolve to the values of a craft that was read from a lock. `inputs` may be empty."""
    vehicle, shipped = schema.formats[locked.kind], {name.casefold() for name in schema.parameters[locked.kind]}
    constants = locked.sources[0]
    as_a_base = [constants._replace(key=locked.dotted("vehicle.base")), constants._replace(values={})]
    sources = [*map(_read_source, inputs.get("sources", ()))] or as_a_base
    # The parameters of a user's blocks cannot be resolved here, as that would import them.
    of_blocks = locked.sources[-1].without(shipped)
    sources += [of_blocks._replace(rank=Rank.RUN, member=locked.name, routine=True)] * bool(of_blocks.values)
    lock = {name: each.value for name, each in locked.parameters.winners.items() if each.rank >= Rank.VEHICLE}
    ranks: dict[str, Rank] = {}
    while True:
        pinned = [*sources, *_pins(locked, ranks, schema, inputs.get("inherited", ()))]
        now = resolved(replace(locked, sources=tuple(pinned)), schema, kinds).parameters
        differing = [x for x in lock if repr(now.values[x]) != repr(lock[x]) and ranks.get(x) != Rank.RUN]
        if not differing:
            return pinned
        for name in differing:
            is_tuned = name not in vehicle.constants and (name in vehicle.gains or now.rank_of(name) == Rank.DERIVED)
            ranks[name] = Rank.GAINS if is_tuned and name not in ranks else Rank.RUN


def shared_sources(behind: Mapping[str, Sequence[Source]]) -> dict[str, list[Source]]:
    """Return, by top-level key, the sources that the members of a run had from there."""
    shared: dict[str, list[Source]] = {}
    for sources in behind.values():
        own = [each for each in sources if each.key and not each.key.startswith("fleet.")]
        shared = {each.path[0]: [x for x in own if x.path[0] == each.path[0]] for each in own} | shared
    return shared


def _without(entries: Mapping[str, Any], dotted: str) -> dict[str, Any]:
    key, _, rest = dotted.partition(".")
    return {name: _without(x, rest) if name == key else x for name, x in entries.items() if name != key or rest}


def derived_keys(entries: Mapping[str, Any], inputs: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    """Return, by member, the keys of a lock that followed from parameters, and have not been edited since."""
    derived = {name: inputs.get(name, {}).get("derived", {}) for name in _members(entries)}
    return {name: tuple(x for x in own if _part(_members(entries)[name], x) == own[x]) for name, own in derived.items()}


def _inherited(member: Mapping[str, Any], key: str) -> Any:
    """Return what must be alike in the members that share a key. A vehicle's constants come from its sources."""
    return [member[key].get(part) for part in ("name", "kind")] if key == "vehicle" else member[key]


def unlocked(entries: Mapping[str, Any], inputs: Mapping[str, Any], derive_again: bool) -> dict[str, Any]:
    """Return a lock's keys without its `params`, and with those that its members inherited at the top level again."""
    derived = derived_keys(entries, inputs) if derive_again else {}
    members = {
        name: reduce(_without, derived.get(name, ()), _without(x, "params")) for name, x in _members(entries).items()
    }
    if "" in members:
        return members[""]
    shared = {}
    for key in dict.fromkeys(key for name in members for key in inputs.get(name, {}).get("inherited", ())):
        heirs = [
            own for name, own in members.items() if key in own and key in inputs.get(name, {}).get("inherited", ())
        ]
        if heirs and all(_inherited(heir, key) == _inherited(heirs[0], key) for heir in heirs):
            for heir in heirs:
                shared[key] = heir.pop(key)
    return {**entries, **shared, "fleet": members}
