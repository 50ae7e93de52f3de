"""Takes one vehicle from its sources to its resolved values. Every command gets its values this way."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from flightgraph.base.document import at
from flightgraph.params.resolver import Assignment, Declared, Origin, Rank, checked, resolve
from flightgraph.params.sources import Source, written_values
from flightgraph.scenario.model import Craft
from flightgraph.scenario.schema import Schema

_OF_KEYS = Origin("the vehicle's sensors")


def read_from_dumps(craft: Craft, schema: Schema, declared: Declared) -> Declared:
    """Return the parameters that a ground station's file is read for: not those of a key that the vehicle lacks."""
    unused = {each.name for key in schema.extras.values() if key.name not in craft.extras for each in key.parameters}
    return {name: each for name, each in declared.items() if name not in unused}


def of_the_vehicle_file(given: Iterable[Assignment]) -> list[Assignment]:
    """Return the assignments that describe the vehicle that its gains are for."""
    return [each for each in given if each.rank <= Rank.FEATURE]


def _assignments(
    sources: Iterable[Source], craft: Craft, schema: Schema, kinds: Collection[str], declared: Declared
) -> list[Assignment]:
    vehicle, found = schema.formats[craft.kind], []
    foreign = schema.foreign_names(craft.kind, kinds)
    waits = craft.plugins and declared is schema.parameters[craft.kind]
    for source in sources:
        if waits or source.dropped:
            source = source.without(source.names - {name.casefold() for name in declared})
        elif foreign and source.rank >= Rank.FILE and not source.member:
            source = source.without(foreign - {name.casefold() for name in declared})
        with at(source.place):
            if source.dump:
                found += vehicle.from_dump(source, read_from_dumps(craft, schema, declared))
            else:
                own = vehicle.upgraded(written_values(source, declared, schema.keys * (source.place == "--set")))
                implied = vehicle.implied({each.name: each.value for each in own})
                found += [*own, *(source.assign(name, value) for name, value in implied.items())]
    return found


def resolved(craft: Craft, schema: Schema, kinds: Collection[str], declared: Declared | None = None) -> Craft:
    """Return the craft with its values. `kinds` are those of its fleet, whose shared values go to those that have them.

    `declared` also has the parameters of the user's blocks. Until those are imported, unknown names are left for later.
    """
    context = craft, schema, kinds, (declared := declared or schema.parameters[craft.kind])
    given = _assignments((source for source in craft.sources if source.made_for is None), *context)
    so_far = resolve(given, declared).values
    for key, extra in craft.extras.items():
        given += _assignments(schema.extras[key].sources(extra, so_far), *context)
    constants, misfit = resolve(of_the_vehicle_file(given), declared).assigned, schema.formats[craft.kind].gains_misfit
    calibrated = (
        source._replace(dropped=source.dropped or misfit(checked(source.made_for, declared), constants, declared))
        for source in craft.sources
        if source.made_for is not None
    )
    return _derived(craft, schema, (*_assignments(calibrated, *context), *given), declared)


def with_sources(craft: Craft, schema: Schema, kinds: Collection[str], sources: Iterable[Source]) -> Craft:
    """Return a resolved craft with more values, such as a sweep's draws. Its other sources are not read again."""
    declared = craft.parameters.declared
    return _derived(craft, schema, (*craft.given, *_assignments(sources, craft, schema, kinds, declared)), declared)


def _derived(craft: Craft, schema: Schema, given: tuple[Assignment, ...], declared: Declared) -> Craft:
    assignments = schema.formats[craft.kind].derive(given, declared, craft.scene)
    resolution = resolve(assignments, declared)
    for derive in dict.fromkeys(filter(None, (schema.extras[key].derive for key in craft.extras))):
        found = derive(craft.extras, resolution).items()
        resolution = resolve([*resolution.history, *(Assignment(*x, Rank.DERIVED, _OF_KEYS) for x in found)], declared)
    return replace(craft, given=given, parameters=resolution)
