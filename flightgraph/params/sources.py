"""A place that gives parameter values, and the assignments that it emits."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from flight_core.errors import InputError
from flightgraph.base import filetypes
from flightgraph.base.document import MAX_DEPTH, at, lines_of, mapping, parse_file, read_bytes
from flightgraph.params.dump import Dump, read_dump
from flightgraph.params.resolver import Assignment, Declared, Origin, Rank, checked


class Source(NamedTuple):
    rank: Rank
    place: str
    """What an error calls it: a file, a key or an option."""
    values: Mapping[str, Any]
    """As they were written, unchecked."""
    lines: Mapping[str, int] = {}
    dump: Dump | None = None
    """A ground station's file, in place of `values`."""
    file: str = ""
    """The file that the lines are in, if that is not `place`."""
    key: str = ""
    """The dotted scenario key that brings it. An override of that key replaces it."""
    member: str = ""
    routine: bool = False
    made_for: Mapping[str, Any] | None = None
    """For calibrated gains, the constants of the vehicle file that names them."""
    dropped: str = ""

    def assign(self, name: str, value: Any, line: int = 0) -> Assignment:
        origin = Origin(self.file or self.place, line, self.routine, self.dump is not None)
        return Assignment(name, value, self.rank, origin, self.member, self.dropped)

    @property
    def path(self) -> list[str]:
        """The parts of its key, from its member's level."""
        return self.key.split(".")[2 * self.key.startswith("fleet.") :]

    @property
    def names(self) -> set[str]:
        """The names of its `values`, in lower case."""
        return {name.strip().casefold() for name in self.values}

    def without(self, names: Collection[str]) -> "Source":
        """Return it without the values of these names, which are in lower case."""
        return self._replace(values={key: x for key, x in self.values.items() if key.strip().casefold() not in names})


def written_values(source: Source, declared: Declared, also_known: Iterable[str] = ()) -> list[Assignment]:
    """Return an assignment for each of the source's `values`. An unknown name or a bad value is an error."""
    return [
        source.assign(name, value, source.lines.get(spelled, 0))
        for spelled, written in source.values.items()
        for name, value in checked({spelled: written}, declared, also_known).items()
    ]


def read_parameter_file(path: Path, rank: Rank = Rank.FILE) -> Source:
    """Read a ground station's file, or YAML: `NAME: value` lines, or a ROS file, whose node names are ignored."""
    with at(path), filetypes.expecting(path, "a parameter file", *filetypes.SETTINGS):
        data = read_bytes(path)
        if dump := read_dump(data):
            return Source(rank, str(path), {}, dump=dump)
        if isinstance(document := parse_file(data), str):
            raise InputError("found no parameters; write lines of `NAME VALUE` or `NAME: value`, and save it as UTF-8")
        values: dict[str, Any] = {}
        lines: dict[str, int] = {}
        _flatten(document, values, lines)
        return Source(rank, str(path), values, lines)


_OF_ROS_ITSELF = ("use_sim_time", "start_type_description_service", "qos_overrides")
"""`ros2 param dump` lists these for every node."""


def _flatten(entries: object, values: dict[str, Any], lines: dict[str, int], depth: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"nested more than {MAX_DEPTH} levels deep; write `NAME: value` lines")
    for name, entry in mapping(entries).items():
        if name.partition(".")[0] in _OF_ROS_ITSELF:
            continue
        if isinstance(entry, dict):
            _flatten(entry, values, lines, depth + 1)
        elif name in values and values[name] != entry:
            raise InputError(f"{name} has two values, but is one parameter for the whole vehicle; keep one")
        else:
            values[name], lines[name] = entry, lines_of(entries).get(name, 0)
