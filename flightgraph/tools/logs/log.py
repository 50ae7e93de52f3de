"""Reads logs through their maps into SI units, our axes and our rotor order."""

import hashlib
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from flight_core import airframe, geometry
from flight_core.errors import InputError
from flight_core.signals import Rotors
from flightgraph.base import filetypes, shipped
from flightgraph.base.document import at, mapping, read
from flightgraph.base.folder import BAG, SCENARIO_FILE
from flightgraph.tools.logs.formats import TYPES, LogFile, open_log
from flightgraph.tools.logs.maps import ColumnMap, Source, read_map
from quad_plant.analysis.fitting.series import Samples, quaternions, rotations

MAX_LOGS = 200
_FROM_A_RUN = ("mass", "arm_length", "gravity")
_QUARTER_TURN = np.array([[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]])
_TURNED_ROTORS = [2, 3, 1, 0]
"""A vehicle whose rotors spin the other way is ours, if its left side is called its front."""

LogPath = str | os.PathLike[str]


class Log(NamedTuple):
    name: str
    signals: dict[str, Samples]
    map: ColumnMap
    known: dict[str, Any]
    """Keys of a vehicle file, from the map or the run."""
    top_speed: float | None
    """A rotor's top speed, if a run states it."""
    other_rotors: str = ""
    """What it has, if it is known not to be a quad X."""

    @property
    def fingerprint(self) -> str:
        """Return a hash that is the same for one flight in any file format."""
        return (
            "f" + hashlib.sha256(np.rint(10.0 * self.signals["gyro"].values).astype("<i8").tobytes()).hexdigest()[:12]
        )

    def need(self, *signals: str) -> None:
        """Refuse the log unless it has at least one of these signals."""
        if not any(signal in self.signals for signal in signals):
            raise InputError(f"it has no {' or '.join(signals)}; log that, or name its columns in a map (docs/logs.md)")


def _in_our_frames(signal: str, values: np.ndarray, source: Source, columns: ColumnMap) -> np.ndarray:
    body, world = (np.eye(3) if axes is None else axes for axes in (source.body, source.world))
    body = _QUARTER_TURN @ body if columns.reversed_spin else body
    if signal.startswith("attitude"):
        return quaternions(Rotation.from_matrix(world) * rotations(values) * Rotation.from_matrix(body.T))
    if signal in ("rotor_speeds", "commands"):
        values = values[:, [columns.rotors.index(rotor) for rotor in Rotors._fields]]
        values = np.abs(values) if signal == "rotor_speeds" else values
        return values[:, _TURNED_ROTORS] if columns.reversed_spin else values
    if values.shape[1] == 3:
        return np.asarray(values @ (body if signal in ("gyro", "accel") or source.body is not None else world).T)
    return values


def _samples(signal: str, time: np.ndarray, raw: np.ndarray, source: Source, columns: ColumnMap) -> Samples | None:
    values = (raw - source.offset) * source.scale
    with np.errstate(invalid="ignore"):
        good = np.isfinite(time) & (np.abs(values) < 1e9).all(axis=1)
    if signal.startswith("attitude"):
        good &= np.abs(values).sum(axis=1) > 1e-6
    order = np.argsort(time[good], kind="stable")
    time, first = np.unique(time[good], return_index=True)
    if len(time) < 2 or (signal == "rotor_speeds" and not values[good].any()):
        return None
    # This counts all rows, since a second flight may repeat the very times of the first.
    if 0.01 < np.mean(np.diff(order) < 0) < 0.99:
        raise InputError(f"the times of {signal} go back and forth; give one flight in each file, in order")
    if len(first) < 0.5 * good.sum():
        raise InputError(f"most rows of {signal} repeat a time; save the times with all of their digits")
    return Samples(time - source.delay_s, _in_our_frames(signal, values[good][first], source, columns))


def _clock(file: LogFile, source: Source) -> tuple[str, float]:
    if file.own_clock:
        return file.own_clock(source.columns[0])
    if source.clock is None:
        raise InputError("its map has no `time`; name the column of times there")
    return source.clock


def _read(path: Path, file: LogFile, sources: dict[str, Source], columns: ColumnMap) -> dict[str, Samples]:
    clocks = {signal: _clock(file, source) for signal, source in sources.items()}
    names = dict.fromkeys(name for signal, source in sources.items() for name in (clocks[signal][0], *source.columns))
    table, signals, left_out = file.columns(names), {}, []
    for signal, source in sources.items():
        clock, unit_s = clocks[signal]
        if any(len(table[name]) != len(table[clock]) for name in source.columns):
            raise InputError(f"the columns of {signal} and their times differ in length; take them from one topic")
        raw = np.column_stack([table[name] for name in source.columns])
        if samples := _samples(signal, table[clock] * unit_s, raw, source, columns):
            signals[signal] = samples
            blank = np.isnan(raw).all(axis=1) & np.isfinite(table[clock])  # A row for other signals.
            if count := len(raw) - int(blank.sum()) - len(samples.time):
                left_out.append(f"{count:,} of {signal}")
    if left_out:
        print(f"{path}: rows left out as incomplete, invalid or repeated: {', '.join(left_out)}.", file=sys.stderr)
    return signals


def _find_second_file(path: Path, name: str, given: Sequence[Path]) -> Path:
    """Return a second file of a log: among those given, or in its folder or the one above, gzipped or not."""
    names, folder = (name, f"{name}.gz"), path.absolute().parent
    places = [each for each in given if each.name in names] + [up / x for up in (folder, folder.parent) for x in names]
    if found := next(filter(shipped.is_file, places), None):
        return found
    raise InputError(f"its map also needs {name}; put that in the same folder or the one above, or list it too")


def _present(file: LogFile, columns: ColumnMap) -> dict[str, Source]:
    own = {signal: source for signal, source in columns.sources.items() if not source.file}
    timed = {signal: x for signal, x in own.items() if file.own_clock or x.clock is None or file.has(x.clock.column)}
    return {signal: source for signal, source in timed.items() if all(map(file.has, source.columns))}


def _of_the_run(path: Path) -> tuple[dict[str, Any], float | None, str]:
    with at(path):
        vehicle = mapping(mapping(read(path)).get("vehicle", {}))
        values = {each.name: each.check(vehicle[each.name]) for each in airframe.AIRFRAME if each.name in vehicle}
    top_speed = airframe.max_rotor_speed(values) if {"max_thrust", "thrust_coefficient"} <= values.keys() else None
    other_rotors = "" if geometry.is_quad_x(values) else geometry.described(values)
    return {key: values[key] for key in _FROM_A_RUN if key in values}, top_speed, other_rotors


def _has_fifth_rotor(file: LogFile, sources: dict[str, Source]) -> bool:
    """Return whether the column after that of the last rotor, as in `control[4]`, is in use."""
    for source in (sources[signal] for signal in ("commands", "rotor_speeds") if signal in sources):
        fifth = re.sub(r"3(?=\D*$)", "4", source.columns[3])
        with suppress(InputError):  # A bag shows only when it is read that its messages have no such field.
            if fifth not in source.columns and file.has(fifth) and (file.columns([fifth])[fifth] > 0.0).any():
                return True
    return False


@cache
def _shipped_maps() -> list[ColumnMap]:
    return [read_map(str(shipped.config_directory() / "logs" / f"{name}.yaml")) for name in shipped.names("log")]


def _log(path: Path, chosen: ColumnMap | None, given: Sequence[Path]) -> Log:
    if not os.path.exists(path):  # noqa: PTH110 (Path's raises for a name that is too long)
        raise InputError("there is no such log; check the path")
    is_run = shipped.is_file(path / SCENARIO_FILE)
    data = path / BAG if is_run else path
    file = open_log(data)
    columns = chosen or max(_shipped_maps(), key=lambda each: len(_present(file, each)))
    sources = _present(file, columns)
    is_users = chosen and chosen.name not in shipped.names("log")
    if not is_users and len(sources) < 2:
        which = "that map does not fit" if chosen else "no shipped map fits"
        raise InputError(f"{which} its columns; write one (docs/logs.md) and give it with --map")
    for signal, source in columns.sources.items():
        # A user's map names only what should be there. A shipped one's signal may be absent, but not half there.
        if not source.file and (is_users or any(map(file.has, source.columns))):
            wanted = (*source.columns, *([] if file.own_clock else [_clock(file, source)[0]]))
            if lacking := [name for name in wanted if not file.has(name)]:
                raise InputError(f"it has no column {lacking[0]}, which the map gives for {signal}; check the map")
    signals = _read(data, file, sources, columns)
    for signal, source in columns.sources.items():
        if source.file:
            with at(other := _find_second_file(path, source.file, given)):
                second = open_log(other)
                if lacking := [name for name in source.columns if not second.has(name)]:
                    raise InputError(f"it has no column {lacking[0]}; check the map")
                signals |= _read(other, second, {signal: source}, columns)
    of_run, top_speed, other_rotors = _of_the_run(path / SCENARIO_FILE) if is_run else ({}, None, "")
    if not is_run and not is_users and _has_fifth_rotor(file, sources):
        other_rotors = "more than four rotors"
    return Log(str(path), signals, columns, columns.vehicle | of_run, top_speed, other_rotors)


def read_logs(logs: Sequence[LogPath], map_name: LogPath | None = None) -> list[Log]:
    """Read files, bags or runs' folders. Without a map, each takes the shipped one that fits it best."""
    if not 0 < len(logs) <= MAX_LOGS:
        raise InputError(f"give from 1 to {MAX_LOGS} logs, not {len(logs)}")
    chosen, paths = read_map(os.fspath(map_name)) if map_name else None, [Path(each) for each in logs]
    maps = [chosen] if chosen else _shipped_maps()
    second_files = {source.file for each in maps for source in each.sources.values() if source.file}
    found = []
    for path in [each for each in paths if each.name.removesuffix(".gz") not in second_files] or paths:
        with at(path), filetypes.expecting(path, "a flight log", *TYPES):
            found.append(_log(path, chosen, paths))
    return found
