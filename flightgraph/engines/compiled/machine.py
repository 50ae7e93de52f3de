"""Flies a Program in lockstep, with a flight in each lane. Kernels run natively, and all else in Python beside them."""

import ctypes
import math
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from flight_core.signals import Event, Events
from flightgraph.base.noise import stream_seed
from flightgraph.engines.compiled import tape
from flightgraph.engines.compiled.kernel import output_shape
from flightgraph.engines.compiled.node_lanes import NodeLanes, Renewals, lanes_in, native_call
from flightgraph.engines.compiled.program import Flight, Program
from flightgraph.engines.compiled.shapes import address_of, aligned, assembler, packer, signal_shape
from flightgraph.graph import gateway
from flightgraph.graph.model import Graph, steps_between

WIDTH = 8
"""Doubles in an AVX-512 register. Narrower machines take each operation in parts."""
_CHUNK_SAMPLES = 128
"""Noise is drawn for so many steps of the fastest node at a time."""


class Lane:
    """One flight's progress. Its ticks count from `origin`, which is the machine's tick at its start."""

    def __init__(self, flight: Flight, origin: int) -> None:
        self.graph: Graph = flight.graph
        self.origin = origin
        self.last_tick: int | None = None
        self.events: list[tuple[int, str, Events]] = []
        """The tick, topic and events of each sample that has any, until the host takes them away."""
        self.unread: dict[tuple[int, str], deque[tuple[int, Events]]] = defaultdict(deque)
        """By hosted node and port, the events that it is still to be given."""
        self.randoms: dict[int, np.random.Generator] = {}
        self.logs: dict[str, list[np.ndarray]] = defaultdict(list)


class Machine:
    def __init__(
        self, program: Program, flights: Sequence[Flight] = (), width: int = 1, renewals: Renewals | None = None
    ) -> None:
        """Without flights it takes the one that the program was made for."""
        self.program, self._width = program, width
        self.memory = aligned(len(program.blank), width)
        self._blank = np.array(program.blank)[:, None]
        self.memory[...] = self._blank
        self._finals: dict[int, np.ndarray] = {}
        self._link()
        for node in self.nodes:
            node.renewals = renewals
        self._readers = defaultdict(list)
        for index, placed in enumerate(program.placed):
            for port, read in placed.node.reads.items():
                self._readers[read.topic].append((index, port))
        self._packers = [packer(output_shape(each.node.block)) for each in program.placed]

        self.tick = self._position = self.flying = self._ending = self._drawn_until = 0
        """`tick` is the next at which a node fires, and `flying` has a bit for each lane that has not ended."""
        self._chunk = _CHUNK_SAMPLES * min(node.period for node in program.graph.nodes)
        self._draws = {
            index: aligned(self._chunk // each.node.period + 1, each.node.block.noise, width)
            for index, each in enumerate(program.placed)
            if index in program.noises
        }
        self._fed: dict[str, np.ndarray] = {}
        self.lanes: dict[int, Lane] = {}
        self._start(dict(enumerate(flights or [program.first])))

    def _link(self) -> None:
        program, base, slot_bytes = self.program, address_of(self.memory), 8 * self._width
        self._arguments = np.zeros((len(program.calls), 5 + max(len(x.slots) for x in program.calls)), np.int64)
        self._calls = np.zeros((len(program.calls), 3), np.int64)
        self._calls[:, tape.ARGUMENTS] = address_of(self._arguments)
        self._calls[:, tape.ARGUMENTS] += self._arguments.strides[0] * np.arange(len(program.calls))
        for number, (function, slots, counts) in enumerate(program.calls):
            if function:
                words = [*(base + slot_bytes * slot for slot in slots), *(slot_bytes * count for count in counts)]
                self._calls[number, tape.FUNCTION], self._arguments[number, : len(words)] = function(self._width), words
        self._last_lap = ctypes.c_int64()
        self._arguments[program.laps, 1] = ctypes.addressof(self._last_lap)

        self.nodes: list[NodeLanes] = []
        for each in program.placed:
            ports = [base + slot_bytes * x.start for x in (each.outputs, *(port.slots for port in each.inputs))]
            self.nodes.append(node := NodeLanes(each.kernel, self.memory[each.own], ports))
            if not program.calls[each.call].function:
                self._calls[each.call, :2] = node.function, node.arguments
        self._index_of = {each.call: index for index, each in enumerate(program.placed)}
        self._run = partial(tape.runner(), address_of(self._calls), address_of(program.tape), len(program.tape))

    def _note_python_lanes(self) -> None:
        first = self.program.has_gateway
        calls = [each.call for each in self.program.placed[first:]]
        self._calls[calls, tape.IN_PYTHON] = [node.in_python for node in self.nodes[first:]]

    def restart(self, flights: Mapping[int, Flight], tick: int) -> None:
        """Give these lanes new flights, and fly their first tick.

        That stands for this tick, at which every node fires, and which is the last that the other lanes have flown.
        """
        others = self.flying & ~sum(1 << lane for lane in flights)
        self.flying, self.tick, self._position = 0, tick, self.program.position(tick)
        self._drawn_until = max(self._drawn_until, tick)
        for index, draws in self._draws.items():
            used = steps_between(self._drawn_until - self._chunk, tick, self.program.placed[index].node.period)
            self._stream(self.program.noises[index], draws[used:])
        self._start(flights)
        kept = self.memory[:, columns := list(lanes_in(others))]
        self.advance(tick + 1)
        self.memory[:, columns], self.flying = kept, self.flying | others
        for node in self.nodes:
            node.write_tables()

    def _start(self, flights: Mapping[int, Flight]) -> None:
        program = self.program
        for lane in flights:
            if self.lanes:
                self.memory[:, lane : lane + 1] = self._blank
            self._finals.pop(lane, None)
            self.flying |= 1 << lane
        self.lanes |= {lane: Lane(flight, self.tick) for lane, flight in flights.items()}
        for index, node in enumerate(self.nodes):
            instances = {lane: each.instances[index] for lane, each in flights.items()}
            node.start(instances, {lane: each.packed[index] for lane, each in flights.items()})
        self._note_python_lanes()
        for index in self._draws:
            for lane, flight in flights.items():
                own = flight.instances[index].node
                seed = stream_seed(flight.graph.seed, own.vehicle, own.block.name)
                self.lanes[lane].randoms[index] = np.random.default_rng(seed)
                self._draw(index, lane)
        for lane in flights if program.has_gateway else ():
            self._let_gateway_rest(lane, -math.inf)

    def _draw(self, index: int, lane: int) -> None:
        """Draw a lane's noise from now to the end of this chunk, from the stream that every engine gives it."""
        draws, period = self._draws[index], self.program.placed[index].node.period
        end = steps_between(self._drawn_until - self._chunk, self._drawn_until, period)
        if count := steps_between(self.tick, self._drawn_until, period):
            draws[end - count : end, :, lane] = self.lanes[lane].randoms[index].standard_normal((count, draws.shape[1]))

    def _stream(self, call: int, rows: np.ndarray) -> None:
        """Make a move take each of these rows in turn."""
        self._arguments[call, tape.SOURCE], self._arguments[call, tape.SOURCE_STEP] = address_of(rows), rows.strides[0]

    def feed(self, topic: str, rows: np.ndarray) -> None:
        """Give a fed topic's next samples, by slot and lane. There must be one for each tick that is then flown."""
        self._fed[topic] = np.ascontiguousarray(rows, float)
        self._stream(self.program.feeds[topic], self._fed[topic])

    def hold(self, topic: str, numbers: np.ndarray) -> None:
        """Make a fed topic's readers see these numbers, by slot and lane, from their next step on."""
        for slots in self.program.slots_of(topic):
            self.memory[slots, : numbers.shape[1]] = numbers

    def advance(self, until: float = math.inf) -> None:
        """Fly every tick before this one, or until every lane has ended."""
        program = self.program
        for lane, instance in self.nodes[0].instances.items() if program.has_gateway else ():
            if instance.outside:
                self.memory[program.watch, lane] = gateway.AWAKE
        while self.flying and self.tick < until:
            if self.tick >= self._drawn_until:
                self._drawn_until = self.tick + self._chunk * (1 if self._draws or program.logs else 1024)
                for index, draws in self._draws.items():
                    self._stream(program.noises[index], draws)
                    for lane in lanes_in(self.flying):
                        self._draw(index, lane)
            end = until if until < self._drawn_until else self._drawn_until
            (self._follow_and_log if program.logs else self._follow)(int(end))

    def _follow_and_log(self, end: int) -> None:
        program, first, flying, rows = self.program, self.tick, self.flying, {}
        for name, call in program.logs.items():
            count = steps_between(first, end, program.graph.topics[name].period)
            rows[name] = np.empty((count, *self.memory[program.written[name]].shape))
            self._arguments[call, tape.TARGET] = address_of(rows[name])
        self._follow(end)
        for name, own in rows.items():
            count = steps_between(first, self.tick, program.graph.topics[name].period)
            for lane in lanes_in(flying):
                self.lanes[lane].logs[name].append(own[:count, :, lane])

    def take_log(self, lane: int, topic: str) -> np.ndarray:
        """Return a row for each sample of a logged topic since the last call."""
        parts = self.lanes[lane].logs.pop(topic, None)
        return np.concatenate(parts or [np.empty((0, len(self.memory[self.program.written[topic]])))])

    def _follow(self, end: int) -> None:
        """Follow the tape up to a tick, or to the end of the tick at which a lane ends."""
        program, stop = self.program, self.program.position(end)
        while (position := self._run(self._position, stop, self.flying)) < stop:
            self.tick, self._position = program.tick_at(position), position + 1
            index = self._index_of[program.numbers[position % len(program.numbers)]]
            if index or not program.has_gateway:
                self._fire(index)
            else:
                self._fire_gateway()
                stop = program.position(self.tick + 1) if self._ending else stop
        self.tick, self._position = program.tick_at(stop), stop
        if self._ending:
            self._finals |= {lane: self.memory[:, lane].copy() for lane in lanes_in(self._ending)}
            self.flying, self._ending = self.flying & ~self._ending, 0

    def _given(self, index: int, lane: int) -> tuple[int, Any]:
        """Return a lane's tick, and the inputs of one of its nodes."""
        placed, numbers, tick = self.program.placed[index], self.memory[:, lane], self.tick - self.lanes[lane].origin
        ports = [
            assemble(numbers[slots].tolist()) if assemble else self._from_python(index, lane, name, tick)
            for name, slots, assemble in placed.inputs
        ]
        return tick, tuple.__new__(self.nodes[index].instances[lane].node.block.inputs, ports)

    def _from_python(self, index: int, lane: int, port: str, tick: int) -> Any:
        if port == "outside":
            return self.nodes[index].instances[lane].take_outside(tick)
        unread, events = self.lanes[lane].unread[index, port], ()
        while unread and unread[0][0] + self.program.placed[index].node.reads[port].delayed <= tick:
            events += unread.popleft()[1]  # type: ignore[assignment]
        return events

    def _fire(self, index: int) -> None:
        node = self.nodes[index]
        for lane, outputs in node.fire(self.flying, partial(self._given, index)).items():
            self._publish(index, lane, outputs)
        self._calls[self.program.placed[index].call, tape.IN_PYTHON] = node.in_python

    def _publish(self, index: int, lane: int, outputs: Any) -> None:
        placed = self.program.placed[index]
        if (packed := self._packers[index](outputs)) is None:  # It has events.
            topics = [self.program.graph.topics[name] for name in placed.node.writes]
            for topic, sample in zip(topics, outputs, strict=True):
                if topic.carries_events and sample:
                    self._announce(lane, topic.name, sample)
            packed = self._packers[index]([() if x.carries_events else y for x, y in zip(topics, outputs, strict=True)])
            assert packed is not None
        self.memory[placed.outputs, lane] = np.frombuffer(packed[0])

    def _announce(self, lane: int, topic: str, events: Events) -> None:
        own = self.lanes[lane]
        own.events.append((self.tick - own.origin, topic, events))
        if topic not in self.program.feeds:
            self.tell(lane, *own.events[-1])

    def tell(self, lane: int, tick: int, topic: str, events: Events) -> None:
        """Give a topic's readers these events, once they reach the tick."""
        for reader in self._readers[topic]:
            self.lanes[lane].unread[reader].append((tick, events))

    def _fire_gateway(self) -> None:
        function, arguments, _ = self._calls[self.program.placed[0].call].tolist()
        is_resting = (self.memory[self.program.time.start] < self.memory[self.program.watch.start]).tolist()
        for lane in lanes_in(native_call(function)(arguments, self.flying)):
            if is_resting[lane]:
                self.obey(lane, gateway.END)
                self._announce(lane, self.program.graph.events.name, gateway.END)
                continue
            tick, inputs = self._given(0, lane)
            outputs = self.nodes[0].instances[lane].step(tick, inputs)
            self._let_gateway_rest(lane, inputs.time_s)
            self.obey(lane, outputs.events)
            self._publish(0, lane, outputs)

    def _let_gateway_rest(self, lane: int, time_s: float) -> None:
        instance = self.nodes[0].instances[lane]
        self.memory[self.program.watch, lane] = gateway.rest(instance.params, instance.state, time_s)

    def obey(self, lane: int, events: Sequence[Event]) -> None:
        """Let the gateway's events of this tick take effect, before any other node fires."""
        tick, program = self.tick - self.lanes[lane].origin, self.program
        for event in events:
            for node in self.nodes[program.has_gateway :]:
                node.obey(lane, tick, event)
            if event.name == "end" and program.has_gateway:
                self.lanes[lane].last_tick = tick
                self._ending |= 1 << lane
                continue
            self._note_python_lanes()
            for slots in program.forgotten(event.vehicle) if event.name == "reset" else ():
                self.memory[slots, lane] = math.nan

    def newest(self, topic: str) -> np.ndarray:
        """Return a topic's newest sample, by slot and lane. An ended lane keeps its last."""
        numbers = self.memory[slots := self.program.heard[topic]].copy()
        for lane, final in self._finals.items():
            numbers[:, lane] = final[slots]
        return numbers

    def sample(self, lane: int, topic: str) -> Any:
        """Return one lane of `newest` as a signal."""
        numbers = self._finals[lane] if lane in self._finals else self.memory[:, lane]
        shape = signal_shape(self.program.graph.topics[topic].signal)
        return assembler(shape)(numbers[self.program.heard[topic]].tolist())

    def busy_s(self, index: int) -> float:
        """Return the time that a hosted node of a timed program has taken."""
        return 1e-9 * int(self._arguments[self.program.laps[index], 0])
