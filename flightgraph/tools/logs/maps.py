"""A column map: where a log keeps each signal, and in which units, axes and rotor order."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import InputError, known
from flight_core.signals import Rotors
from flightgraph.base import shipped
from flightgraph.base.document import at, flag, items, mapping, number, read, text

_DIRECTIONS = {"body": ("fb", "lr", "ud"), "world": ("ew", "ns", "ud")}
"""The letters for each of our axes, and for its opposite."""
SIGNALS = {
    "gyro": (3, "body"),
    "accel": (3, "body"),
    "position": (3, "world"),
    "velocity": (3, "body", "world"),
    "attitude": (4, "body", "world", "estimate"),
    "rotor_speeds": (4,),
    "commands": (4, "full"),
    "voltage": (1,),
    "landed": (1,),
    "attitude_setpoint": (4, "body", "world"),
    "position_setpoint": (3, "world"),
}
"""How many columns each has, and what it takes beyond the keys that all do."""
_COMMON = ("columns", "scale", "offset", "delay", "file", "time")
_LARGEST = 1e12


class Clock(NamedTuple):
    column: str
    scale: float


class Source(NamedTuple):
    """Where a log keeps one signal: SI value = (column - offset) · scale, turned into our axes."""

    columns: tuple[str, ...]
    scale: float
    offset: float
    delay_s: float
    body: np.ndarray | None
    world: np.ndarray | None
    file: str
    clock: Clock | None
    estimate: bool
    is_share: bool
    """Whether commands are a share of full throttle, rather than rotor speeds."""


class ColumnMap(NamedTuple):
    name: str
    sources: dict[str, Source]
    rotors: tuple[str, ...]
    """The place of each rotor column."""
    reversed_spin: bool
    vehicle: dict[str, Any]
    """What is known of the vehicle without flying it."""
    credit: str


def _axes(frame: str, spelled: object) -> np.ndarray:
    """Return the rotation from the log's axes to ours."""
    letters, pairs = text(frame, spelled).lower(), _DIRECTIONS[frame]
    matrix: np.ndarray = np.array([[1.0 * (x == pair[0]) - (x == pair[1]) for x in letters] for pair in pairs])
    if matrix.shape != (3, 3) or round(np.linalg.det(matrix)) != 1:
        example = "flu or frd" if frame == "body" else "enu or ned"
        raise InputError(f"{frame} must be a right-handed three of the letters {''.join(pairs)}, such as {example}")
    return matrix


def _clock(entry: object) -> Clock:
    with at("time"):
        entries = mapping(entry if isinstance(entry, dict) else {"column": entry}, ("column", "scale"), ("column",))
        return Clock(text("column", entries["column"]), number("scale", entries.get("scale", 1.0), 1e-12, 1e4))


def _source(signal: str, entry: object, clock: Clock | None) -> Source:
    count, *own = SIGNALS[signal]
    entries = mapping(entry if isinstance(entry, dict) else {"columns": entry}, [*_COMMON, *map(str, own)], ["columns"])
    listed = entries["columns"] if isinstance(entries["columns"], list) else [entries["columns"]]
    columns = items("columns", listed, 4, lambda name: text("a column", name).strip())
    if len(set(columns)) != count or len(columns) != count:
        raise InputError(f"columns must be {count} different names, not {', '.join(columns)}")
    scale, offset = (number(key, entries.get(key, 1.0 * (key == "scale")), -_LARGEST, _LARGEST) for key in _COMMON[1:3])
    if "full" in entries:
        scale = 1.0 / (number("full", entries["full"], offset + 1e-9, _LARGEST) - offset)
    body, world = (_axes(frame, entries[frame]) if frame in entries else None for frame in _DIRECTIONS)
    return Source(
        tuple(columns),
        scale,
        offset,
        number("delay", entries.get("delay", 0.0), -_LARGEST, _LARGEST, "s"),
        body,
        world,
        text("file", entries.get("file", "")),
        _clock(entries["time"]) if "time" in entries else clock,
        flag("estimate", entries.get("estimate", False)),
        "full" in entries,
    )


def read_map(name: str) -> ColumnMap:
    """Read a column map from a shipped name or a file."""
    path = shipped.find("log", name, Path())
    with at(path):
        entries = mapping(read(path), ("time", *SIGNALS, "rotors", "front_right_spin", "vehicle", "credit"))
        clock = _clock(entries["time"]) if "time" in entries else None
        sources = {}
        for signal in filter(entries.__contains__, SIGNALS):
            with at(signal):
                sources[signal] = _source(signal, entries[signal], clock)
        rotors = items("rotors", entries.get("rotors", Rotors._fields), 4, lambda x: known(x, Rotors._fields, "rotor"))
        if len(set(rotors)) != 4:
            raise InputError(f"rotors must name each of {', '.join(Rotors._fields)} once")
        spin = known(entries.get("front_right_spin", "ccw"), ("ccw", "cw"), "front_right_spin")
        with at("vehicle"):
            vehicle = mapping(entries.get("vehicle", {}))
        return ColumnMap(
            path.stem, sources, tuple(rotors), spin == "cw", vehicle, text("credit", entries.get("credit", ""))
        )
