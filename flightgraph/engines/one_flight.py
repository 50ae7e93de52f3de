"""One flight on a machine, tick by tick as serialised messages: what the `direct` engine and composed nodes run."""

import struct
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from flight_core.errors import InputError
from flightgraph.engines.compiled.machine import Machine
from flightgraph.engines.compiled.program import Program
from flightgraph.engines.instance import Instance
from flightgraph.graph.encoders import Encoders
from flightgraph.graph.listener import Subscribe
from flightgraph.graph.model import Graph, Node


def require_own_nodes(graph: Graph) -> None:
    for node in graph.nodes:
        if node.external is not None or node.sampled:
            kind = "sampled" if node.sampled else "external"
            raise InputError(f"{node.name} is {kind}, which needs the ros engine; fly it without --engine")


class HostedRunner(NamedTuple):
    """A node of a machine, seen as a Runner."""

    machine: Machine
    number: int
    instance: Instance

    @property
    def tick(self) -> int:
        return self.machine.tick + -self.machine.tick % self.instance.node.period

    @property
    def busy_s(self) -> float:
        return self.machine.busy_s(self.number)

    @property
    def finished(self) -> bool:
        return not self.machine.flying


class OneFlight:
    def __init__(
        self,
        graph: Graph,
        strict: bool = False,
        logged: Collection[str] = (),
        subscribe: Callable[[Node], Subscribe | None] = lambda node: None,
    ) -> None:
        """The options are those of a Program."""
        require_own_nodes(graph)
        self.graph = graph
        self._program = program = Program(graph, logged=logged, timed=True, strict=strict, subscribe=subscribe)
        self.machine = machine = Machine(program)
        self.runners = {each.node: HostedRunner(machine, k, each) for k, each in enumerate(program.first.instances)}
        self._memory, self._events = machine.memory.data, machine.lanes[0].events
        self._due: dict[int, list[tuple[str, Any, Any, int]]] = {}
        self._encoders = Encoders(graph)

    def _ports(self, tick: int) -> list[tuple[str, Any, Any, int]]:
        """Return each topic of a tick, with its encoder and what reads its numbers from which byte."""
        ports = []
        for name in (name for node in self.graph.nodes if tick % node.period == 0 for name in node.writes):
            slots = self._program.written[name]
            read = struct.Struct(f"{slots.stop - slots.start}d").unpack_from
            ports.append((name, self._encoders[name].encode_numbers, read, 8 * slots.start))
        return ports

    def next_messages(self) -> list[tuple[str, bytes]]:
        """Fly the machine's next tick, and return its messages by topic, in firing order."""
        tick, memory = self.machine.tick, self._memory
        self.machine.advance(tick + 1)
        if self._events and any(
            self._encoders.hear(events) for _, name, events in self._events if name == self.graph.events.name
        ):
            self._due.clear()
        if (due := self._due.get(phase := tick % self._program.cycle)) is None:
            due = self._due[phase] = self._ports(phase)
        seconds = divmod(stamp := self.graph.stamp(tick), 10**9)
        messages = [(name, encode(seconds, read(memory, first))) for name, encode, read, first in due]
        if self._events:
            told = {name: self.graph.topics[name].codec.encode(stamp, events) for _, name, events in self._events}
            messages = [(name, told.get(name, data)) for name, data in messages]
            self._events.clear()
        return messages
