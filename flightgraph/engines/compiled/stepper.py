"""Some blocks of one rate, compiled, and stepped one period at a time on inputs from Python."""

from collections.abc import Collection
from typing import Any

import numpy as np

from flight_core.signals import unset
from flightgraph.engines.compiled.library import native_step
from flightgraph.engines.compiled.program import Program
from flightgraph.engines.compiled.shapes import assembler, flattener, signal_shape
from flightgraph.graph.model import Graph


class Stepper:
    """The blocks must have no noise, time or table. The graph as a whole must be one that could be compiled."""

    def __init__(self, graph: Graph, names: Collection[str], wanted: Collection[str]) -> None:
        """`samples` has the inputs, which the host puts in, and the `wanted` outputs."""
        program = Program(graph)
        filling = program.fill(graph)
        assert filling is not None
        self._memory = np.array([*program.blank, *filling.numbers])
        self._logged = self._memory[: program.logged_slots]
        chosen = [(node, each) for node, each in zip(program.nodes, program.placed, strict=True) if node.name in names]
        self._addresses = [
            self._memory.ctypes.data + 8 * np.array([each.params, each.state, each.outputs, *each.inputs], np.int64)
            for _, each in chosen
        ]
        self._calls = [
            (native_step(each.signature, 1).ctypes, addresses.ctypes.data)
            for (_, each), addresses in zip(chosen, self._addresses, strict=True)
        ]
        given = {read.topic for node, _ in chosen for read in node.reads.values()}
        given -= {topic for node, _ in chosen for topic in node.writes}
        shapes = {topic: signal_shape(graph.topics[topic].signal) for topic in (*given, *wanted)}
        self._inputs = [(topic, flattener(shapes[topic]), program.topics[topic]) for topic in given]
        self._outputs = [(topic, assembler(shapes[topic]), program.topics[topic]) for topic in wanted]
        self.samples: dict[str, Any] = {topic: unset(graph.topics[topic].signal) for topic in shapes}

    def fire(self, tick: int) -> None:
        samples, memory = self.samples, self._memory
        for topic, flatten, first in self._inputs:
            numbers = flatten(samples[topic])[0]
            memory[first : first + len(numbers)] = numbers
        for step, addresses in self._calls:
            step(addresses, 1)
        slots = self._logged.tolist()
        for topic, assemble, first in self._outputs:
            samples[topic] = assemble(slots, first)
