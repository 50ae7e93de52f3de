"""Lays out a graph in memory. Flights that share a Program can share the lanes of a LaneGroup."""

import inspect
from collections.abc import Iterator
from typing import Any, NamedTuple

from flight_core.errors import InputError
from flight_core.scalar import KERNELS
from flight_core.signals import Battery, unset
from flight_core.status import Verdict
from flightgraph.bags.messages import STATUSES
from flightgraph.engines.compiled.library import Signature, fingerprint, native_step
from flightgraph.engines.compiled.shapes import Group, Shape, Table, flattener, shape_of, slots
from flightgraph.graph.model import Graph, Node


def _refusal(node: Node, reason: object) -> InputError:
    return InputError(
        f"the compiled engine cannot run {node.name}: {reason}. "
        "Sweeps and calibration need that engine; `fly` can use --engine direct or ros"
    )


def _check_users(node: Node, signature: Signature) -> None:
    """Our own blocks are tested for the same bits with these. Nothing shows that a user's would keep them."""
    if any(isinstance(slot, Table) for slot in (*slots(signature.params), *slots(signature.state))):
        raise TypeError("it holds a table, which only the shipped blocks may; use a tuple of floats")
    for port, signal in node.block.output_ports.items():
        if signal in (Battery, *STATUSES):
            raise TypeError(f"its output {port} is a {signal.__name__}, whose message would round its numbers")


class Filling(NamedTuple):
    """One flight's part of the memory."""

    graph: Graph
    numbers: list[float]
    """The slots from `Program.first_own` on."""
    tables: list[Any]


class Placed(NamedTuple):
    signature: Signature
    params: int
    state: int
    outputs: int
    inputs: tuple[int, ...]
    """Slots. That of noise is -1."""


class Program:
    """Slot 0 is the time. Then come the topics, the unset samples, and each node's params and state."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.nodes = graph.nodes[1:]
        self._check()
        self.blank: list[float] = [0.0]
        """What the memory holds before `first_own`, at the start."""
        self.topics = {
            name: self._reserve(topic.signal) for name, topic in graph.topics.items() if not topic.carries_events
        }
        self.logged_slots = len(self.blank)
        self.verdicts = [
            self.topics[name]
            for name, topic in graph.topics.items()
            if topic.signal is Verdict and name in {read.topic for read in graph.gateway.reads.values()}
        ]
        inputs = [tuple(self._source(node, port) for port in node.block.inputs._fields) for node in self.nodes]

        self.first_own = len(self.blank)
        self.own_slots: list[Shape] = []
        self.fingerprints: list[str] = []
        self.placed = [self._place(node, sources) for node, sources in zip(self.nodes, inputs, strict=True)]
        self._flatteners = [(flattener(each.signature.params), flattener(each.signature.state)) for each in self.placed]
        self._whole_numbers = [index for index, kind in enumerate(self.own_slots) if kind is int]
        self._wiring = self._wiring_of(graph)
        self._counts: list[float] | None = None

    def _check(self) -> None:
        graph = self.graph
        not_compiled = {node: why for feature in graph.catalog.features for node, why in feature.not_compiled.items()}
        for node in self.nodes:
            if reason := not_compiled.get(node.block.name):
                raise _refusal(node, reason)
        if graph.gateway.block.configure(graph.gateway.setup).script:
            raise _refusal(graph.gateway, "the scenario has events, and those are not compiled")
        fired: set[str] = set()
        for node in self.nodes:
            if not node.replayable:
                raise _refusal(node, "it is external")
            if inspect.unwrap(node.block.step) not in KERNELS:
                raise _refusal(node, "its step is not a kernel")
            for topic, delayed in [*node.reads.values(), *((topic, False) for topic in node.writes)]:
                if graph.topics[topic].carries_events:
                    raise _refusal(node, f"{topic} carries events")
                if delayed and graph.topics[topic].producer in fired:
                    raise _refusal(node, f"it reads {topic} delayed although that closes no loop")
            fired.add(node.name)

    def _reserve(self, signal: Any) -> int:
        first = len(self.blank)
        self.blank += flattener(shape_of(unset(signal)))(unset(signal))[0]
        return first

    def _source(self, node: Node, port: str) -> int:
        if port in node.reads:
            return self.topics[node.reads[port].topic]
        return (
            {"time_s": 0, "noise": -1}[port]
            if port not in node.block.input_ports
            else self._reserve(node.block.input_ports[port])
        )

    def _own(self, shape: Shape) -> int:
        self.own_slots += slots(shape)
        return self.first_own + len(self.own_slots) - len(slots(shape))

    def _place(self, node: Node, sources: tuple[int, ...]) -> Placed:
        block = node.block
        given = {"time_s": 0.0, "noise": (0.0,) * block.noise} | {
            port: unset(kind) for port, kind in block.input_ports.items()
        }
        inputs = Group(block.inputs, tuple(shape_of(given[port]) for port in block.inputs._fields))
        try:
            params, state = shape_of(block.configure(node.setup)), shape_of(block.initial(node.setup))
            if int in slots(state):
                raise TypeError("its state holds an int, and only its params may; write 0.0 for 0")
            signature = Signature(inspect.unwrap(block.step), params, state, inputs, shape_of(unset(block.outputs)))
            if any(craft.name == node.vehicle and block.name in craft.plugins for craft in self.graph.scenario.crafts):
                _check_users(node, signature)
            self.fingerprints.append(fingerprint(signature)[0])
        except TypeError as error:
            raise _refusal(node, error) from None
        return Placed(signature, self._own(params), self._own(state), self.topics[node.writes[0]], sources)

    @staticmethod
    def _wiring_of(graph: Graph) -> list[Any]:
        return [graph.tick_hz, *((node.name, node.period, node.reads) for node in graph.nodes)]

    def steps(self, width: int) -> Iterator[int]:
        """The address of each node's native step, compiled if need be."""
        for node, placed in zip(self.nodes, self.placed, strict=True):
            try:
                yield native_step(placed.signature, width).address
            except TypeError as error:
                raise _refusal(node, error) from None

    def table_slots(self, first: int, count: int) -> list[int]:
        """Where the tables start among these slots."""
        return [
            slot for slot in range(first, first + count) if isinstance(self.own_slots[slot - self.first_own], Table)
        ]

    def fill(self, graph: Graph) -> Filling | None:
        """None if that flight needs another Program: other wiring or rates, or a longer delay line."""
        if self._wiring_of(graph) != self._wiring:
            return None
        numbers: list[float] = []
        tables: list[Any] = []
        for node, flatteners in zip(graph.nodes[1:], self._flatteners, strict=True):
            for flatten, value in zip(
                flatteners, (node.block.configure(node.setup), node.block.initial(node.setup)), strict=True
            ):
                try:
                    own_numbers, own_tables = flatten(value)
                except ValueError:
                    return None
                numbers += own_numbers
                tables += own_tables
        counts = [numbers[index] for index in self._whole_numbers]
        self._counts = self._counts or counts
        return Filling(graph, numbers, tables) if counts == self._counts else None
