"""One compiled flight, with every sample: what `fly --engine compiled` runs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from flightgraph.compiled.program import Program
from flightgraph.compiled.shapes import assembler
from flightgraph.compiled.squadron import Squadron
from flightgraph.engines.direct import DirectEngine
from flightgraph.graph import Graph, Node
from flightgraph.options import Options


class CompiledEngine(DirectEngine):
    """The native loop flies a chunk ahead. The gateway stays in Python, and announces the end as usual."""

    def __init__(self, graph: Graph, options: Options) -> None:
        program = Program(graph)
        filling = program.fill(graph)
        assert filling is not None
        super().__init__(graph, options, hosted=[graph.gateway])
        self._readers_of_log = {
            node: (assembler(placed.signature.outputs), placed.outputs)
            for node, placed in zip(program.nodes, program.placed, strict=True)
        }
        self._rows = self._logged(Squadron(program, [filling], width=1), program.logged_slots)
        self._tick = -1
        self._row: list[float] = []

    @staticmethod
    def _logged(squadron: Squadron, slots: int) -> Iterator[list[float]]:
        log = np.empty((squadron.chunk_ticks, slots))
        while squadron.flying:
            yield from log[: squadron.fly_chunk(log)].tolist()

    def outputs(self, tick: int, node: Node) -> Any:
        if tick != self._tick:
            self._tick, self._row = tick, next(self._rows)
        if node in self.stages:
            return super().outputs(tick, node)
        assemble, first = self._readers_of_log[node]
        return assemble(self._row, first)
