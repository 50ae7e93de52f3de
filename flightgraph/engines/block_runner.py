"""Lockstep as dataflow. A BlockRunner hosts one block whose inputs arrive as messages.

A block that fires at tick k reads each producer's newest sample at or before k, or before k on
a delayed edge, and is ready only when that sample has arrived. Results therefore depend on no
order of arrival.
"""

from collections import deque
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any, Protocol

from flight_core.signals import Event, unset
from flightgraph.base.noise import normal_draws, stream_seed
from flightgraph.engines.compiled.node_lanes import OneLane
from flightgraph.engines.instance import Instance
from flightgraph.graph.encoders import Encoders
from flightgraph.graph.listener import Subscribe
from flightgraph.graph.model import Graph, Node, Topic


class Source(Protocol):
    """Where a port's values come from."""

    def has(self, tick: int) -> bool: ...

    def take(self, tick: int) -> Any: ...

    def forget(self, tick: int) -> None: ...


class Inbox:
    """One reader's queue of a topic. `put` takes every sample, in order; `decode` is applied to those that are read."""

    def __init__(self, topic: Topic, delayed: bool, decode: Callable[[Any], Any] | None = None) -> None:
        self._queue: deque[Any] = deque()
        self.put = self._queue.append
        self._period = topic.period
        self._delay = int(delayed)
        self._decode = decode
        self._unset = self.held = unset(topic.signal)
        self._head_tick = 0
        self._first_tick = 0

    def has(self, tick: int) -> bool:
        return self._head_tick + len(self._queue) * self._period + self._delay > tick

    def take(self, tick: int) -> Any:
        tick -= self._delay
        if self._head_tick <= tick:
            while self._head_tick <= tick:
                newest = self._queue.popleft()
                self._head_tick += self._period
            if self._head_tick - self._period >= self._first_tick:
                self.held = self._decode(newest) if self._decode else newest
        return self.held

    def forget(self, tick: int) -> None:
        """Samples from before this tick read as unset from now on."""
        self._first_tick, self.held = tick, self._unset


class EventInbox(Inbox):
    """Gives each event once, in order."""

    def take(self, tick: int) -> Any:
        return tuple(event for _, event in self.take_stamped(tick))

    def take_stamped(self, tick: int) -> list[tuple[int, Event]]:
        """Whatever has arrived of the events up to this tick."""
        stamped = []
        while self._queue and self._head_tick + self._delay <= tick:
            sample = self._queue.popleft()
            for event in self._decode(sample) if self._decode else sample:
                stamped.append((self._head_tick, event))
            self._head_tick += self._period
        return stamped


def inbox_for(topic: Topic, delayed: bool, decode: Callable[[Any], Any] | None = None) -> Inbox:
    return (EventInbox if topic.carries_events else Inbox)(topic, delayed, decode)


class BlockRunner:
    """`connect(topic, delayed)` gives the source of each input. Without lockstep there is no gateway to wait for."""

    def __init__(
        self,
        graph: Graph,
        node: Node,
        connect: Callable[[Topic, bool], Any],
        lockstep: bool = True,
        subscribe: Subscribe | None = None,
    ) -> None:
        self.node, self.instance = node, Instance(node, subscribe)
        self.tick = 0
        """The next one to fire at."""
        self.busy_s = 0.0
        self._tick_hz = graph.tick_hz
        self._is_gateway = node is graph.gateway
        self._commands: EventInbox | None = connect(graph.events, False) if lockstep and not self._is_gateway else None
        sources: dict[str, Source] = {
            port: connect(graph.topics[read.topic], read.delayed) for port, read in node.reads.items()
        }
        self._sources = list(sources.values())
        self._conditions = [source.has for source in self._sources]
        self._getters = [
            self._taker(graph, port, sources[port]) if port in sources else self._host_input(graph, port)
            for port in node.block.inputs._fields
        ]
        self._make_inputs = partial(tuple.__new__, node.block.inputs)
        self._lane = OneLane(self.instance)
        self._encoders = Encoders(graph)
        self.codecs = [self._encoders[name] for name in node.writes]
        """Of its outputs."""

    def _taker(self, graph: Graph, port: str, source: Source) -> Callable[[int], Any]:
        """A port takes only its own fields of a signal that extends its own."""
        if (wanted := self.node.block.input_ports[port]) == graph.topics[self.node.reads[port].topic].signal:
            return source.take
        return lambda tick: tuple.__new__(wanted, source.take(tick)[: len(wanted._fields)])

    def _host_input(self, graph: Graph, port: str) -> Callable[[int], Any]:
        block = self.node.block
        if port == "time_s":
            return lambda tick: tick / self._tick_hz
        if port == "noise":
            draws = normal_draws(stream_seed(graph.seed, self.node.vehicle, block.name), block.noise)
            return lambda tick: next(draws)
        if port == "outside":
            return self.instance.take_outside
        nothing = unset(block.input_ports[port])
        return lambda tick: nothing

    @property
    def finished(self) -> bool:
        return self.instance.last_tick is not None and self.tick > self.instance.last_tick

    def ready(self) -> bool:
        """Return whether it can fire. The gateway's events up to this tick have then taken effect."""
        tick, commands = self.tick, self._commands
        if commands is not None:
            for event_tick, event in commands.take_stamped(tick):
                self.obey(event_tick, event)
            if not commands.has(tick):
                return False
        for has in self._conditions:
            if not has(tick):
                return False
        return not self.finished

    def obey(self, tick: int, event: Event) -> None:
        self._lane.obey(0, tick, event)
        if self._encoders.hear([event]):
            self.codecs = [self._encoders[name] for name in self.node.writes]
        for source in self._sources if event.name == "reset" and self.instance.heeds(event) else ():
            source.forget(tick)

    def fire(self) -> Any:
        """Step the block at `tick`, move on by its period, and return its outputs."""
        tick = self.tick
        inputs = self._make_inputs([get(tick) for get in self._getters])
        started = perf_counter()
        outputs = self._lane.step(tick, inputs)
        self.busy_s += perf_counter() - started
        if self._is_gateway and ends_flight(outputs.events):
            self.instance.last_tick = tick
        self.tick = tick + self.node.period
        return outputs


def ends_flight(events: tuple[Event, ...]) -> bool:
    return bool(events) and events[-1].name == "end"
