"""What a sweep varies: `KEY=LOW:HIGH`, drawn uniformly for each flight from its seed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import InputError, known
from flight_core.parameters import Parameter
from flightgraph.base.document import at, number, parse, plain, vector
from flightgraph.base.noise import stream_seed
from flightgraph.graph.model import Graph
from flightgraph.graph.notes import parameter_notes
from flightgraph.scenario.overrides import target_of
from flightgraph.scenario.schema import Schema
from flightgraph.tools.batch.orders import Dispatcher, Order

MAX_RANGES = 64
_LARGEST = 1e12
Vary = Mapping[str, Sequence[Any]] | Sequence[tuple[str, Sequence[Any]]] | None


class Range(NamedTuple):
    key: str
    low: Any
    high: Any
    """The two ends are numbers, or three numbers each."""
    whole: bool

    def draw(self, seed: int) -> Any:
        """Draw a flight's value. Each key has its own stream, so adding a range changes no other's draws."""
        random = np.random.default_rng(stream_seed(seed, "", f"vary {self.key}"))
        if self.whole:
            return int(random.integers(self.low, self.high, endpoint=True))
        return np.add(self.low, np.subtract(self.high, self.low) * random.random(np.shape(self.low))).tolist()


def _read_range(key: str, ends: Sequence[Any], declared: Mapping[str, Parameter], schema: Schema) -> Range:
    with at(f"--vary {key[:80]}"):
        member, name, _ = target_of(key, schema)
        if name:
            name = known(name, [*declared, *schema.keys], "parameter")
            key = f"fleet.{member}.params.{name}" if member else name
        if key.casefold() == "seed" or len(ends) != 2:
            raise InputError("expected KEY=LOW:HIGH, such as wind.turbulence=0:2; seeds vary by themselves")
        if name in declared and not declared[name].is_numeric:
            raise InputError("it is no number; make a sweep for each value, with --set")
        if name in declared:
            low, high = map(declared[name].check, ends)
        elif isinstance(ends[0], list | tuple):
            low, high = (vector(key, end, _LARGEST, "") for end in ends)
        else:
            low, high = (number(key, end, -_LARGEST, _LARGEST) for end in ends)
        if np.any(np.greater(low, high)):
            raise InputError("give the low end first")
        return Range(key, low, high, isinstance(low, int) or key.casefold() == "forest.count")


def read_ranges(vary: Vary, graph: Graph) -> list[Range]:
    declared = {name: parameter for each in graph.declared.values() for name, parameter in each.items()}
    ranges: dict[str, Range] = {}
    for key, ends in vary.items() if isinstance(vary, Mapping) else vary or ():
        each = _read_range(key, plain(ends), declared, graph.catalog)
        if ranges.setdefault(each.key.casefold(), each) is not each:
            raise InputError(f"--vary is given twice for {each.key[:80]}; give it one range")
        if len(ranges) > MAX_RANGES:
            raise InputError(f"--vary is given too many times; the limit is {MAX_RANGES}")
    return list(ranges.values())


def notes_on(ranges: Sequence[Range], dispatcher: Dispatcher, graph: Graph) -> list[str]:
    """Refuse a range that could change nothing, and return what else its ends add to the graph's notes, each once."""
    notes = {note.partition(":")[0]: note for note in graph.scenario.notes}
    said = {*parameter_notes(dispatcher.graph), *graph.scenario.notes}
    for each in ranges:
        with at(f"--vary {each.key}"):
            ends = [dispatcher.graph_for(Order(graph.seed, {each.key: int(x) if each.whole else x})) for x in each[1:3]]
            member, name, _ = target_of(each.key, graph.catalog)
            if all(name in end.idle_parameters(member) for end in ends):
                raise InputError("no block of this flight has it, so it would change nothing; leave it out")
        notes |= {x.partition(":")[0]: x for end in ends for x in parameter_notes(end) if x not in said}
    return [note for note in notes.values() if note not in said]


def order_for(seed: int, ranges: Iterable[Range]) -> Order:
    return Order(seed, {each.key: each.draw(seed) for each in ranges})


def ends_from(assignments: Sequence[str]) -> list[tuple[str, list[Any]]]:
    """Parse each `--vary KEY=LOW:HIGH` into its key and its ends."""
    ends = []
    for assignment in assignments:
        key, _, value = assignment.partition("=")
        with at(f"--vary {assignment[:80]}"):
            ends.append((key.strip(), [parse(end) for end in value.split(":")]))
    return ends
