"""Lays out a graph as slots of memory and a tape of calls. Flights that fit one Program can share a Machine."""

import math
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from flight_core.signals import Events
from flightgraph.engines.compiled import tape
from flightgraph.engines.compiled.kernel import Kernel, Signature, kernel_of, kernel_step, traced
from flightgraph.engines.compiled.shapes import Group, Packed, assembler, shape_of, signal_shape, size
from flightgraph.engines.instance import Instance
from flightgraph.graph import gateway
from flightgraph.graph.listener import Subscribe
from flightgraph.graph.model import Graph, Node, Read

_NOTHING = Group(tuple, ())


def _clock(tick_hz: float, state: tuple[float, float], inputs: tuple[float]) -> tuple[Any, Any]:
    """Move a lane's tick and time on by some ticks."""
    tick = state[0] + inputs[0]
    return (tick, tick / tick_hz), ()


class Flight(NamedTuple):
    """What a lane starts from: a graph, and for each hosted node an instance and its packed values."""

    graph: Graph
    instances: list[Instance]
    packed: list[Packed | None]


class Call(NamedTuple):
    """One call of the tape. Its arguments are the addresses of some slots, and then some counts of slots."""

    function: Callable[[int], int] | None
    """Gives the function's address for a width. A node's own call has none."""
    slots: Sequence[int] = ()
    counts: Sequence[int] = ()


class Port(NamedTuple):
    name: str
    slots: slice
    assemble: Callable[..., Any] | None
    """None if the port's value is not in memory."""


class Placed(NamedTuple):
    node: Node
    kernel: Kernel | None
    call: int
    own: slice
    inputs: list[Port]
    outputs: slice


class Program:
    def __init__(
        self,
        graph: Graph,
        hosted: Collection[Node] | None = None,
        *,
        fed: Collection[str] = (),
        logged: Collection[str] = (),
        timed: bool = False,
        strict: bool = False,
        subscribe: Callable[[Node], Subscribe | None] = lambda node: None,
    ) -> None:
        """Only the `hosted` nodes run. Readers of a `fed` topic hear what the host gives, in place of its producer.

        Every sample of a `logged` topic is kept, `timed` measures each node, and `strict` refuses a bad kernel.
        """
        self.graph, self._wiring = graph, self._wiring_of(graph)
        self._indices = [index for index, node in enumerate(graph.nodes) if hosted is None or node in hosted]
        instances = [Instance(graph.nodes[index], subscribe(graph.nodes[index])) for index in self._indices]
        self.blank: list[float] = []
        """What each slot holds at the start."""
        self.calls: list[Call] = []
        self._clock = self._reserve([float(graph.tick_hz), 0.0, 0.0])
        self.time = slice(self._clock.stop - 1, self._clock.stop)
        self.written = {name: self._for_topic(name) for node in graph.nodes for name in node.writes}
        """By topic, the slots that its producer writes."""
        self.heard = {**self.written, **{name: self._for_topic(name) for name in fed}}
        self.given = {name: self._for_topic(name) for name in fed}
        self.feeds = {name: self._move(self.given[name], self.heard[name]) for name in fed}
        self.logs = {name: self._move(self.written[name], self.written[name], to_rows=True) for name in logged}
        self.noises: dict[int, int] = {}
        """By hosted node, the call that gives it its draws. `feeds` and `logs` have calls too."""
        self._copies: dict[tuple[Read, str], slice] = {}
        self.placed: list[Placed] = []
        for instance in instances:
            self.placed.append(self._place(instance.node, kernel_of(instance, strict)))
        self.first = Flight(graph, instances, self._packed(instances))
        """The flight that it was made for, which one lane may take."""
        self.has_gateway = self._indices[:1] == [0]
        if self.has_gateway:
            self._place_watch()
        self.laps = [self._call(Call(lambda width: tape.lap())) for _ in range(len(instances) + 1)] if timed else []
        """The call after each hosted node, and last the one before each, whose time is nobody's."""
        self.cycle = graph.cycle
        self._write_tape()

    def _reserve(self, numbers: Iterable[float]) -> slice:
        first = len(self.blank)
        self.blank += numbers
        return slice(first, len(self.blank))

    def _for_signal(self, signal: Any) -> slice:
        return self._reserve([math.nan] * size(signal_shape(signal)))

    def _for_topic(self, name: str) -> slice:
        return self._for_signal(self.graph.topics[name].signal)

    def _call(self, call: Call) -> int:
        self.calls.append(call)
        return len(self.calls) - 1

    def _move(self, source: slice, target: slice, to_rows: bool = False) -> int:
        count = source.stop - source.start
        return self._call(Call(lambda width: tape.move(), (source.start, target.start), (count, 0, count * to_rows)))

    def _source(self, node: Node, read: Read) -> slice:
        """Return the slots that a node reads a topic from, which are a copy where the topic's own could be wrong.

        A delayed reader must not see a sample of this tick. A reset blanks samples for one vehicle's nodes alone.
        """
        graph, topic = self.graph, self.graph.topics[read.topic]
        producer = next(each for each in graph.nodes if each.name == topic.producer)
        is_early = read.delayed and graph.nodes.index(producer) < graph.nodes.index(node)
        may_be_older = (read.delayed and node is not graph.gateway) or graph.gateway.period % topic.period
        if not is_early and not (may_be_older and self._reset_with(node) != self._reset_with(producer)):
            return self.heard[read.topic]
        if (key := (read, self._reset_with(node))) not in self._copies:
            self._copies[key] = self._for_topic(read.topic)
        return self._copies[key]

    def _reset_with(self, node: Node) -> str:
        """Return the vehicle whose reset a node obeys, or for the gateway a name that no vehicle has."""
        return "/" if node is self.graph.gateway else node.vehicle

    def forgotten(self, vehicle: str) -> list[slice]:
        """Return the slots that read as unset after a reset of this vehicle, or without a name of all."""
        nodes = [node for node in self.graph.nodes[1:] if vehicle in ("", node.vehicle)]
        copies = [slots for (_, own), slots in self._copies.items() if own in {node.vehicle for node in nodes}]
        return [*(self.heard[name] for node in nodes for name in node.writes), *copies]

    def slots_of(self, fed: str) -> list[slice]:
        """Return every place that holds a fed topic's sample on its way to a reader."""
        return [self.given[fed], self.heard[fed], *(x for (read, _), x in self._copies.items() if read.topic == fed)]

    def _port(self, node: Node, name: str) -> Port:
        signal = node.block.input_ports.get(name)
        if name == "time_s":
            return Port(name, self.time, assembler(float))
        if name == "noise":
            slots = self._reserve([0.0] * node.block.noise)
            self.noises[len(self.placed)] = self._move(slots, slots)
            return Port(name, slots, tuple)
        if signal in (None, Events):
            return Port(name, self.time, None)
        slots = self._source(node, node.reads[name]) if name in node.reads else self._for_signal(signal)
        return Port(name, slots, assembler(signal_shape(signal)))

    def _place(self, node: Node, kernel: Kernel | None) -> Placed:
        inputs = [self._port(node, name) for name in node.block.inputs._fields]
        outputs = slice(self.written[node.writes[0]].start, self.written[node.writes[-1]].stop)
        own = self._reserve([0.0] * (kernel.size if kernel else 0))
        return Placed(node, kernel, self._call(Call(None)), own, inputs, outputs)

    def _native(self, signature: Signature, *slots: slice) -> Call:
        return Call(traced(signature).address, [each.start for each in (slots[0], *slots)])

    def _place_watch(self) -> None:
        """The gateway is Python. At most of its ticks it has nothing to do, so a kernel watches for the others."""
        placed = self.placed[0]
        ports = [port for port in placed.inputs if port.name == "time_s" or port.name.startswith("verdict_")]
        self.watch = self._reserve(gateway.AWAKE)
        shapes = (float, *(signal_shape(placed.node.block.input_ports[port.name]) for port in ports[1:]))
        signature = Signature(gateway.wakes, shape_of((gateway.AWAKE, ())), Group(tuple, shapes), _NOTHING, True)
        self.calls[placed.call] = self._native(signature, self.watch, *(port.slots for port in ports))

    def _write_tape(self) -> None:
        of_node: dict[Node, list[int]] = {node: [] for node in self.graph.nodes}
        at_the_end: dict[str, list[int]] = {node.name: [] for node in self.graph.nodes}
        for index, placed in enumerate(self.placed):
            noise = [self.noises[index]] if index in self.noises else []
            of_node[placed.node] += [*self.laps[-1:], *noise, placed.call, *self.laps[index : index + 1]]
        for node, calls in of_node.items():
            calls += [each[name] for each in (self.logs, self.feeds) for name in node.writes if name in each]
            for (read, _), slots in self._copies.items():
                if read.topic in node.writes:
                    (at_the_end[node.name] if read.delayed else calls).append(self._move(self.heard[read.topic], slots))

        schedule = list(takewhile(lambda each: each[0] < self.cycle, self.graph.schedule()))
        self.ticks, self._starts = [*(tick for tick, _ in schedule), self.cycle], [0]
        clock = Signature(_clock, shape_of((0.0, (0.0, 0.0))), shape_of((0.0,)), _NOTHING)
        clocks: dict[int, int] = {}
        numbers: list[int] = []
        for (tick, nodes), after in zip(schedule, self.ticks[1:], strict=True):
            if (gap := after - tick) not in clocks:
                clocks[gap] = self._call(self._native(clock, self._clock, self._reserve([float(gap)])))
            numbers += [call for node in nodes for call in of_node[node]]
            numbers += [*(call for node in nodes for call in at_the_end[node.name]), clocks[gap]]
            self._starts.append(len(numbers))
        self.numbers, self.tape = numbers, np.array(numbers, np.int32)
        self._tick_of = np.repeat(self.ticks[:-1], np.diff(self._starts)).tolist()

    def position(self, tick: int) -> int:
        """Return where on the endless tape the calls of this tick begin, or those of the next tick that has any."""
        rounds, tick = divmod(tick, self.cycle)
        return rounds * len(self.numbers) + self._starts[bisect_left(self.ticks, tick)]

    def tick_at(self, position: int) -> int:
        rounds, index = divmod(position, len(self.numbers))
        return rounds * self.cycle + int(self._tick_of[index])

    def compile(self, width: int) -> None:
        """Compile now, so that processes that are forked later need not."""
        tape.runner()
        for function in (*(x.function for x in self.calls), *(x.kernel.address for x in self.placed if x.kernel)):
            if function:
                function(width)

    @staticmethod
    def _wiring_of(graph: Graph) -> list[Any]:
        return [graph.tick_hz, *((node.name, node.period, node.reads, node.block.noise) for node in graph.nodes)]

    def _packed(self, instances: Sequence[Instance]) -> list[Packed | None]:
        return [
            placed.kernel.pack((each.params, each.state)) if placed.kernel and _has_step(each, placed) else None
            for each, placed in zip(instances, self.placed, strict=True)
        ]

    def flight(self, graph: Graph) -> Flight | None:
        """Return a lane's start for this graph, or None if it has other wiring or rates."""
        if self._wiring_of(graph) != self._wiring:
            return None
        instances = [Instance(graph.nodes[index]) for index in self._indices]
        return Flight(graph, instances, self._packed(instances))

    def suits(self, flight: Flight) -> bool:
        """Return whether a flight fits every kernel. One with a longer delay line, say, would run partly in Python."""
        return all(packed or not placed.kernel for packed, placed in zip(flight.packed, self.placed, strict=True))


def _has_step(instance: Instance, placed: Placed) -> bool:
    """Return whether an instance computes what was traced. A user's file gives a new function at each import."""
    if instance.node.block is placed.node.block or kernel_step(instance.node.block) is kernel_step(placed.node.block):
        return True
    kernel = kernel_of(instance)
    return bool(kernel and placed.kernel and kernel.function == placed.kernel.function)
