"""One compiled flight, with every sample: what `fly --engine compiled` runs."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any

import numpy as np

from flight_core.signals import Event
from flightgraph.bags.messages import STEPWISE
from flightgraph.compiled.program import Program
from flightgraph.compiled.shapes import assembler, signal_shape, slots
from flightgraph.compiled.squadron import Squadron
from flightgraph.engines.direct import DirectEngine
from flightgraph.graph import Graph, Node
from flightgraph.options import Options
from flightgraph.run import Run, Series


def _logged(program: Program) -> Iterator[np.ndarray]:
    """Compiles at once, and flies as it is read. Each chunk has a row of slots for each tick at which a node fires."""
    filling = program.fill(program.graph)
    assert filling is not None
    squadron = Squadron(program, [filling], width=1)

    def chunks() -> Iterator[np.ndarray]:
        while squadron.flying:
            log = np.empty((squadron.chunk_ticks, program.logged_slots))
            yield log[: squadron.fly_chunk(log)].copy()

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
        if node in self.stages:
            return super().outputs(tick, node)
        assemble, first = self._readers_of_log[node]
        return assemble(self._row, first)


def _changes(samples: np.ndarray) -> np.ndarray:
    """Which rows a Run keeps of a stepwise signal: the first, each change, and the last."""
    before, after = samples[:-2], samples[1:-1]
    kept = np.ones(len(samples), bool)
    kept[1:-1] = ((before != after) & ~(np.isnan(before) & np.isnan(after))).any(axis=1)
    return kept


def flat_out(graph: Graph) -> Run:
    """Straight from the native log to arrays, for a flight that is neither paced nor recorded."""
    program = Program(graph)
    chunks, started = _logged(program), perf_counter()
    log = np.concatenate(list(chunks))
    health = {graph.gateway.name: {"wall_time": perf_counter() - started}}
    ticks: Any = np.rint(log[:, 0] * graph.tick_hz).astype(np.int64)
    times_s: Any = graph.stamp(ticks) / 1e9
    series = {}
    for name, first in program.topics.items():
        topic = graph.topics[name]
        shape, rows = signal_shape(topic.signal), np.flatnonzero(ticks % topic.period == 0)
        own = log[:, first : first + len(slots(shape))]
        rows = rows[_changes(own[rows])] if topic.signal in STEPWISE else rows
        series[name] = Series(times_s[rows], assembler(shape)(list(own[rows].T.copy()), 0))
    end = graph.stamp(int(ticks[-1]))
    return Run(graph.scenario, series, [(end * 1e-9, Event("end"))], health, end / 1e9, complete=True)
