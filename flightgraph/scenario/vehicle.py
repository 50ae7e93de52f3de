"""Vehicle files and parameter files."""

from pathlib import Path
from typing import Any, NamedTuple

from flight_core import airframe
from flight_core.errors import InputError, known
from flight_core.parameters import Parameter
from flightgraph.base import filetypes, shipped
from flightgraph.base.document import MAX_DEPTH, at, items, mapping, parse_file, read, read_bytes, text
from flightgraph.features.boat.sea import BOAT
from flightgraph.params.dump import Dump, read_dump
from foil_control import sheet
from quad_plant import effects


class Sheet(NamedTuple):
    """The keys of one kind of vehicle's file."""

    constants: dict[str, Parameter]
    required: tuple[str, ...]


QUADROTOR = "quadrotor"
CONSTANTS = {parameter.name: parameter for parameter in airframe.AIRFRAME + airframe.RATES}
SHEETS = {
    QUADROTOR: Sheet(CONSTANTS | {each.name: each for each in effects.PARAMETERS}, airframe.REQUIRED),
    BOAT: Sheet({each.name: each for each in sheet.CONSTANTS + sheet.RATES}, ()),
}
_KEYS = ("name", "kind", "base", "gains", "params", "identified")
_MOST_BASES = 8
_OF_ROS_ITSELF = ("use_sim_time", "start_type_description_service", "qos_overrides")
"""`ros2 param dump` lists these for every node."""


class Gains(NamedTuple):
    """A calibration's result, and the constants of the vehicle that it was made for."""

    given: dict[str, dict[str, Any]]
    """By file; later ones win."""
    made_for: dict[str, Any]


class Vehicle(NamedTuple):
    name: str
    given: dict[str, dict[str, Any]]
    """Constants and parameters by the file that sets them, bases first."""
    gains: Gains | None = None
    kind: str = QUADROTOR
    identified: Any = None
    """What `flightgraph identify` adds to a file, as it is written there. No flight reads it."""


def read_vehicle(entry: object, folder: Path, depth: int = 0) -> Vehicle:
    """From a shipped name, a file or an inline mapping. `base` names a vehicle to start from."""
    if depth > _MOST_BASES:
        raise InputError(f"more than {_MOST_BASES} bases deep; does a vehicle name itself as its base?")
    if isinstance(entry, dict):
        return _from_mapping(entry, "custom", "vehicle" + ": base" * depth, folder, depth)
    path = shipped.find("vehicle", text("vehicle", entry), folder)
    with at(path):
        return _from_mapping(read(path), path.stem, str(path), path.parent, depth)


def _read_gains(path: Path) -> dict[str, Any]:
    with at(path):
        return mapping(read(path))


def _from_mapping(document: object, name: str, place: str, folder: Path, depth: int) -> Vehicle:
    entries = mapping(document, [*_KEYS, *(key for sheet in SHEETS.values() for key in sheet.constants)])
    base = read_vehicle(entries["base"], folder, depth + 1) if "base" in entries else Vehicle(name, {})
    kind = known(entries.get("kind", base.kind), [base.kind] if base.given else SHEETS, "kind")
    declared, required = SHEETS[kind]
    for other, keys in SHEETS.items():
        if foreign := [key for key in entries if key in keys.constants and key not in declared]:
            raise InputError(
                f"`{foreign[0]}` is for a {other}, and this is a {kind}; remove it, or give `kind: {other}`"
            )
    constants = {key: declared[key].check(value) for key, value in entries.items() if key in declared}
    with at("params"):
        given = {**base.given, place: {**constants, **mapping(entries.get("params", {}))}}
    missing = [key for key in required if not any(key in values for values in given.values())]
    if missing:
        raise InputError(f"`{missing[0]}` is missing; a vehicle needs {', '.join(required)}, or a `base`")
    gains = base.gains
    if "gains" in entries:
        names = entries["gains"] if isinstance(entries["gains"], list) else [entries["gains"]]
        paths = items("gains", names, _MOST_BASES, lambda name: folder / text("a file", name))
        made_for = {key: value for values in given.values() for key, value in values.items() if key in declared}
        gains = Gains({str(path): _read_gains(path) for path in paths}, made_for)
    name = text("name", entries.get("name", base.name if name == "custom" else name))
    return Vehicle(name, given, gains, kind, entries.get("identified", base.identified))


def read_parameter_file(path: Path) -> dict[str, Any] | Dump:
    """A ground station's file, or YAML: `NAME: value` lines, or a ROS parameter file, whose node names are ignored."""
    with at(path), filetypes.expecting(path, "a parameter file", *filetypes.SETTINGS):
        data = read_bytes(path)
        if dump := read_dump(data):
            return dump
        if isinstance(document := parse_file(data), str):
            raise InputError("found no parameters; write lines of `NAME VALUE` or `NAME: value`, and save it as UTF-8")
        return _flatten(mapping(document))


def _flatten(entries: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    if depth > MAX_DEPTH:
        raise InputError(f"nested more than {MAX_DEPTH} levels deep; write `NAME: value` lines")
    values: dict[str, Any] = {}
    for key, entry in entries.items():
        if key.partition(".")[0] in _OF_ROS_ITSELF:
            continue
        for name, value in (_flatten(mapping(entry), depth + 1) if isinstance(entry, dict) else {key: entry}).items():
            if name in values and values[name] != value:
                raise InputError(f"{name} has two values, but is one parameter for the whole vehicle; keep one")
            values[name] = value
    return values
