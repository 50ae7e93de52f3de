"""Up to one vector's worth of flights, in one memory, flown together."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from flight_core.table import leaves
from flightgraph.base.noise import stream_seed
from flightgraph.engines.compiled import scheduler
from flightgraph.engines.compiled.program import Filling, Program
from flightgraph.engines.compiled.shapes import SCRATCH_COLUMNS, TABLE_SLOTS, assembler, flattener, signal_shape, slots
from flightgraph.graph.model import Node

WIDTH = 8
"""Doubles in an AVX-512 register. Narrower machines take each operation in parts."""
_CHUNK_SAMPLES = 256
_NO_LOG = np.empty((0, 0))


def _aligned(*shape: int) -> np.ndarray:
    """So that no slot straddles two cache lines."""
    spare = np.empty(math.prod(shape) + 8)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + len(spare) - 8].reshape(shape)


class _Noise:
    """One node's draws for the next chunk of ticks. Each lane has the stream that the other engines give it."""

    def __init__(self, fillings: Sequence[Filling], index: int, width: int, chunk_ticks: int) -> None:
        node = fillings[0].graph.nodes[index]
        self.index, self._period = index, node.period
        self._randoms = [
            np.random.default_rng(stream_seed(each.graph.seed, node.vehicle, node.block.name)) for each in fillings
        ]
        self._draws = _aligned(chunk_ticks // node.period + 1, node.block.noise, width)
        self._draws[...] = 0.0

    def draw(self, next_tick: int, until: int, flying: int) -> int:
        """For the steps before `until`. Returns their address."""
        steps = max(-((next_tick - until) // self._period), 0)
        for lane, random in enumerate(self._randoms):
            if flying >> lane & 1:
                self._draws[:steps, :, lane] = random.standard_normal((steps, self._draws.shape[1]))
        return int(self._draws.ctypes.data)


class LaneGroup:
    """Lanes beyond the flights given repeat the first, and are not waited for."""

    def __init__(
        self, program: Program, fillings: Sequence[Filling], width: int = WIDTH, renewals: dict[Any, Any] | None = None
    ) -> None:
        """`renewals` remembers renewed states, so that groups in the same worlds plan each route once."""
        self._renewals = {} if renewals is None else renewals
        self._program, self._width = program, width
        self.graphs = [each.graph for each in fillings]
        padded = [*fillings, *[fillings[0]] * (width - len(fillings))]
        self._memory = _aligned(program.first_own + len(program.own_slots), width)
        self._memory[: program.first_own] = np.array(program.blank)[:, None]
        self._memory[program.first_own :] = np.array([each.numbers for each in padded]).T
        self._finals = np.empty(self._memory.shape[::-1])
        self._tables: dict[int, list[Any]] = {}
        self._table_memory: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for index, slot in enumerate(program.table_slots(program.first_own, len(program.own_slots))):
            self._tables[slot] = [each.tables[index] for each in padded]
            self._write_table(slot)

        graph = program.graph
        self.chunk_ticks = _CHUNK_SAMPLES * min(node.period for node in graph.nodes)
        self._noises = [
            _Noise(fillings, index, width, self.chunk_ticks)
            for index, node in enumerate(graph.nodes)
            if node.block.noise
        ]
        self._link()
        self._lanes = np.array(
            [(each.graph.last_tick, not each.graph.gateway.setup.scene.open_ended, -1) for each in padded],
            scheduler.LANE,
        )
        self._lanes["ends_on_verdict"] &= bool(program.verdicts)
        self._verdicts = np.array(program.verdicts, np.int64)
        self._place = np.array([(0, 0, (1 << len(fillings)) - 1, 0, 0)], scheduler.PLACE)

    def _link(self) -> None:
        program, base, slot_bytes = self._program, self._memory.ctypes.data, 8 * self._width
        lists = [(each.params, each.state, each.outputs, *each.inputs) for each in program.placed]
        self._addresses = base + slot_bytes * np.array([0, *(slot for each in lists for slot in each)], np.int64)
        rows, first = [(0, 0, program.graph.gateway.period, 0, 0, 0)], 1
        for node, step, own in zip(program.nodes, program.steps(self._width), lists, strict=True):
            noise_at = first + own.index(-1) if -1 in own else 0
            rows.append(
                (step, self._addresses.ctypes.data + 8 * first, node.period, 0, noise_at, node.block.noise * slot_bytes)
            )
            first += len(own)
        self._nodes = np.array(rows, scheduler.NODE)

    def _write_table(self, slot: int) -> None:
        columns = [np.array(leaves(table)).T for table in self._tables[slot]]
        lengths = [len(each) for each in columns]
        rows, scratch = (
            _aligned(max(lengths), columns[0].shape[1], self._width),
            _aligned(max(lengths), SCRATCH_COLUMNS, self._width),
        )
        for lane, own in enumerate(columns):
            rows[: len(own), :, lane], rows[len(own) :, :, lane] = own, own[-1]
        self._table_memory[slot] = rows, scratch
        self._memory[slot : slot + TABLE_SLOTS] = np.array([rows.ctypes.data, max(lengths), 0, scratch.ctypes.data])[
            :, None
        ]
        self._memory[slot + 2] = lengths

    def _renewed(self, node: Node, state: Any, inputs: Any) -> Any:
        """The entry keeps its scene alive, so that no other takes its id."""
        assert node.block.renew is not None
        key = (node.name, id(node.setup.scene), *node.setup.values.values(), repr(state), repr(inputs))
        if key not in self._renewals:
            self._renewals[key] = node.setup.scene, node.block.renew(node.setup, state, inputs)
        return self._renewals[key][1]

    def _renew(self, index: int, waiting: int) -> None:
        placed = self._program.placed[index - 1]
        signature, count = placed.signature, len(slots(placed.signature.state))
        table_slots = self._program.table_slots(placed.state, count)
        for lane, graph in enumerate(self.graphs):
            if waiting >> lane & 1:
                own, node = self._memory[:, lane].tolist(), graph.nodes[index]
                ports = [
                    assembler(shape)(own, slot)
                    for shape, slot in zip(signature.inputs.parts, placed.inputs, strict=True)
                ]
                state = assembler(signature.state)(own, placed.state)
                numbers, tables = flattener(signature.state)(self._renewed(node, state, node.block.inputs(*ports)))
                self._memory[placed.state : placed.state + count, lane] = numbers
                for slot, table in zip(table_slots, tables, strict=True):
                    self._tables[slot][lane] = table
        for slot in table_slots:
            self._write_table(slot)

    @property
    def flying(self) -> int:
        return int(self._place["flying"][0])

    def fly_chunk(self, log: np.ndarray = _NO_LOG) -> int:
        """The next `chunk_ticks` ticks. Returns how many rows of the log it wrote."""
        until = int(self._place["tick"][0]) + self.chunk_ticks
        for noise in self._noises:
            node = self._nodes[noise.index]
            self._addresses[node["noise_at"]] = noise.draw(int(node["next_tick"]), until, self.flying)
        self._place["logged"] = 0
        shared = (
            self._nodes,
            self._addresses,
            self._lanes,
            self._memory,
            self._finals,
            self._verdicts,
            log,
            self._program.graph.tick_hz,
        )
        renewed = False
        while waiting := scheduler.run(self._place, until, renewed, *shared):
            self._renew(int(self._place["node"][0]), waiting)
            renewed = True
        return int(self._place["logged"][0])

    def fly(self) -> None:
        if not self._noises:
            self.chunk_ticks *= 256
        while self.flying:
            self.fly_chunk()

    def last_tick(self, lane: int) -> int:
        return int(self._lanes["ended_at"][lane])

    def last_sample(self, lane: int, topic: str) -> Any:
        """Of a flight that has ended."""
        shape, first = signal_shape(self._program.graph.topics[topic].signal), self._program.topics[topic]
        return assembler(shape)(self._finals[lane, first : first + len(slots(shape))].tolist(), 0)
