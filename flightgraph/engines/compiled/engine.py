"""One compiled flight, with every sample: what `fly --engine compiled` runs."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any

import numpy as np

from flight_core.signals import Event
from flightgraph.bags.messages import STEPWISE
from flightgraph.base.options import Options
from flightgraph.engines.compiled.lane_group import LaneGroup
from flightgraph.engines.compiled.program import Program
from flightgraph.engines.compiled.shapes import assembler, signal_shape, slots
from flightgraph.engines.direct import DirectEngine
from flightgraph.graph.model import Graph, Node
from flightgraph.runs.run import Run, Series


def _logged(program: Program) -> Iterator[np.ndarray]:
    """Compiles at once, and flies as it is read.

    A chunk has a row of slots for each tick at which a node fires, and the next chunk overwrites it.
    """
    filling = program.fill(program.graph)
    assert filling is not None
    group = LaneGroup(program, [filling], width=1)

    def chunks() -> Iterator[np.ndarray]:
        log = np.empty((group.chunk_ticks, program.logged_slots))
        while group.flying:
            yield log[: group.fly_chunk(log)]

    return chunks()


class CompiledEngine(DirectEngine):
    """The native loop flies a chunk ahead. The gateway stays in Python, and announces the end as usual."""

    def __init__(self, graph: Graph, options: Options) -> None:
        program = Program(graph)
        super().__init__(graph, options, hosted=[graph.gateway])
        self._readers_of_log = {
            node: (assembler(placed.signature.outputs), placed.outputs)
            for node, placed in zip(program.nodes, program.placed, strict=True)
        }
        self._rows = (row for chunk in _logged(program) for row in chunk.tolist())
        self._tick = -1
        self._row: list[float] = []

    def outputs(self, tick: int, node: Node) -> Any:
        if tick != self._tick:
            self._tick, self._row = tick, next(self._rows)
        if node in self.runners:
            return super().outputs(tick, node)
        assemble, first = self._readers_of_log[node]
        return assemble(self._row, first)


def _changes(samples: np.ndarray) -> np.ndarray:
    """Which rows a Run keeps of a stepwise signal: the first, each change, and the last."""
    before, after = samples[:-2], samples[1:-1]
    kept = np.ones(len(samples), bool)
    kept[1:-1] = ((before != after) & ~(np.isnan(before) & np.isnan(after))).any(axis=1)
    return kept


def flat_out(graph: Graph, only: tuple[str, ...] = ("",)) -> Run:
    """Straight from the native log to arrays, with no summary. `only` gives endings of topics."""
    program = Program(graph)
    shapes = {name: signal_shape(graph.topics[name].signal) for name in program.topics if name.endswith(only)}
    parts: dict[str, list[np.ndarray]] = {name: [] for name in shapes}
    chunks, started, last_tick = _logged(program), perf_counter(), 0
    for rows in chunks:
        ticks = np.rint(rows[:, 0] * graph.tick_hz)
        last_tick = int(ticks.max(initial=last_tick))
        for name, shape in shapes.items():
            first = program.topics[name]
            parts[name].append(rows[ticks % graph.topics[name].period == 0, first : first + len(slots(shape))])
    health = {graph.gateway.name: {"wall_time": perf_counter() - started}}

    series = {}
    for name, shape in shapes.items():
        topic, samples = graph.topics[name], np.concatenate(parts.pop(name))
        kept: Any = np.flatnonzero(_changes(samples)) if topic.signal in STEPWISE else np.arange(len(samples))
        stamps: Any = graph.stamp(kept * topic.period)
        series[name] = Series(stamps / 1e9, assembler(shape)(list(samples[kept].T.copy()), 0))
    end = graph.stamp(last_tick)
    return Run(graph.scenario, series, [(end * 1e-9, Event("end"))], health, end / 1e9, complete=True)
