"""Reads vehicle files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from flight_core.errors import InputError, known
from flightgraph.base import shipped
from flightgraph.base.document import at, lines_of, mapping, read, text
from flightgraph.params.resolver import Declared, Rank
from flightgraph.params.sources import Source
from flightgraph.scenario.declare import names_of, read_part
from flightgraph.scenario.keys import MAX_BASES, VehicleKeys
from flightgraph.scenario.schema import Schema

KEYS = names_of(VehicleKeys)


class Vehicle(NamedTuple):
    name: str
    kind: str
    sources: tuple[Source, ...] = ()
    """Its gains, constants and parameters, with those of its bases first. Each has its part's name as its `key`."""
    identified: Any = None
    """What `flightgraph identify` adds to a file, as it is written there. No flight reads it."""


def read_vehicle(entry: object, folder: Path, schema: Schema, file: str = "", depth: int = 0) -> Vehicle:
    """Read a shipped name, a file, or a mapping that stands in `file`. `base` names a vehicle to start from."""
    if depth > MAX_BASES:
        raise InputError(f"more than {MAX_BASES} bases deep; does a vehicle name itself as its base?")
    if isinstance(entry, dict):
        inline = Source(Rank.VEHICLE, "vehicle" + ": base" * depth, {}, file=file, key="constants")
        return _from_mapping(entry, "custom", inline, folder, schema, depth)
    path = shipped.find("vehicle", text("vehicle", entry), folder)
    with at(path):
        source = Source(Rank.VEHICLE, str(path), {}, file=str(path), key="constants", routine=shipped.is_shipped(path))
        vehicle = _from_mapping(read(path), path.stem, source, path.parent, schema, depth)
    # A name stands for a mapping with that base and no constants.
    return vehicle._replace(sources=(*_as_base(vehicle.sources), source))


def _as_base(sources: Sequence[Source]) -> list[Source]:
    return [each._replace(key="base") for each in sources if each.values]


def _stated(sources: Sequence[Source], constants: Declared) -> dict[str, Any]:
    """Return the constants that a vehicle's sources give."""
    given = [pair for each in sources if each.rank == Rank.VEHICLE for pair in each.values.items()]
    return {key.casefold(): constants[key.casefold()].check(x) for key, x in given if key.casefold() in constants}


def with_parts(kept: Sequence[Source], read: Sequence[Source], constants: Declared) -> list[Source]:
    """Return a run's vehicle, from the sources that it `kept` and those `read` from its lock after the overrides.

    Only the parts that an override gave are taken from `read`, as its constants are those that were flown.
    """
    base = [each for each in read if each.key == "base"]
    sources = [*base, *kept, *(each for each in read if each.key in ("params", "gains") and each.values)]
    made_for = _stated(sources, constants)
    # Gains that only the lock has are for this vehicle too, so that a new file of them comes later and wins.
    own = [each for each in sources if each.key == "gains" or (each.rank == Rank.GAINS and each.made_for is None)]
    return [each._replace(made_for=made_for) if each in own else each for each in sources]


def _read_gains(path: Path, made_for: dict[str, Any]) -> Source:
    with at(path):
        document, file = read(path), os.path.normpath(path)
        source = Source(Rank.GAINS, str(path), mapping(document), lines_of(document), file=file, key="gains")
        return source._replace(routine=shipped.is_shipped(path), made_for=made_for)


def _from_mapping(document: object, name: str, source: Source, folder: Path, schema: Schema, depth: int) -> Vehicle:
    entries = mapping(document, [*KEYS, *(key for each in schema.formats.values() for key in each.constants)])
    keys, base = read_part(VehicleKeys, entries), Vehicle(name, next(iter(schema.formats)))
    if keys.base is not None:
        base = read_vehicle(keys.base, folder, schema, source.file, depth + 1)
    kind = known(entries.get("kind", base.kind), [base.kind] if base.sources else schema.formats, "kind")
    declared, required = schema.formats[kind].constants, schema.formats[kind].required
    for other in schema.formats.values():
        if foreign := [key for key in entries if key in other.constants and key not in declared]:
            raise InputError(
                f"`{foreign[0]}` is for a {other.name}, and this is a {kind}; remove it, or give `kind: {other.name}`"
            )
    constants = {key: declared[key].check(value) for key, value in entries.items() if key in declared}
    constants |= schema.formats[kind].implied(constants)
    lines = {key.strip().casefold(): line for key, line in lines_of(document).items()}
    with at("params"):
        params = source._replace(values=mapping(entries.get("params", {})), lines=lines_of(entries.get("params")))
    sources = [*_as_base(base.sources), source._replace(values=constants, lines=lines), params._replace(key="params")]
    made_for = _stated(sources, declared)
    if missing := [key for key in required if key not in made_for]:
        raise InputError(f"`{missing[0]}` is missing; a vehicle needs {', '.join(required)}, or a `base`")
    files = [keys.gains] if isinstance(keys.gains, str) else keys.gains
    sources += [_read_gains(folder / file, made_for) for file in files]
    name = keys.name if keys.name is not None else text("name", base.name if name == "custom" else name)
    return Vehicle(name, kind, tuple(sources), entries.get("identified", base.identified))
