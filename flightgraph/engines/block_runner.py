"""Lockstep as dataflow. A BlockRunner hosts one block in any engine, and in replay.

A block that fires at tick k reads each producer's newest sample at or before k, or before k on
a delayed edge, and is ready only when that sample has arrived. Results therefore depend on no
order of arrival.
"""

from collections import deque
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any, Protocol

from flight_core.errors import BrokenRunError
from flight_core.requests import Request, set_values
from flight_core.signals import Event, unset
from flightgraph.base.noise import normal_draws, stream_seed
from flightgraph.graph.listener import Inlet, Listener, Subscribe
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
        self._unset = self._held = unset(topic.signal)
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
                self._held = self._decode(newest) if self._decode else newest
        return self._held

    def forget(self, tick: int) -> None:
        """Samples from before this tick read as unset from now on."""
        self._first_tick, self._held = tick, self._unset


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
        self.node = node
        self._inlet: Inlet | None = node.block.open(node.setup, subscribe) if isinstance(node.block, Listener) else None
        self.tick = 0
        """The next one to fire at."""
        self.last_tick: int | None = None
        self.busy_s = 0.0
        self.outside: list[Request] = []
        """Requests for the gateway's next tick."""
        self.on_change: Callable[[dict[str, Any]], None] = lambda values: None
        self.setup = node.setup
        self.params = node.block.configure(node.setup)
        self.state = node.block.initial(node.setup)
        self._tick_hz = graph.tick_hz
        self._is_gateway = node is graph.gateway
        self._commands: EventInbox | None = connect(graph.events, False) if lockstep and not self._is_gateway else None
        sources: dict[str, Source] = {
            port: connect(graph.topics[read.topic], read.delayed) for port, read in node.reads.items()
        }
        self._sources = list(sources.values())
        self._conditions = [source.has for source in self._sources]
        self._getters = [
            sources[port].take if port in sources else self._host_input(graph, port)
            for port in node.block.inputs._fields
        ]
        self._make_inputs = partial(tuple.__new__, node.block.inputs)

    def _host_input(self, graph: Graph, port: str) -> Callable[[int], Any]:
        block = self.node.block
        if port == "time_s":
            return lambda tick: tick / self._tick_hz
        if port == "noise":
            draws = normal_draws(stream_seed(graph.seed, self.node.vehicle, block.name), block.noise)
            return lambda tick: next(draws)
        if port == "outside":
            return self._inlet.take if self._inlet else self._take_outside
        nothing = unset(block.input_ports[port])
        return lambda tick: nothing

    def _take_outside(self, tick: int) -> list[Request]:
        requests, self.outside = self.outside, []
        return requests

    @property
    def finished(self) -> bool:
        return self.last_tick is not None and self.tick > self.last_tick

    def ready(self) -> bool:
        """Whether it can fire. The gateway's events up to this tick have then taken effect."""
        tick, commands = self.tick, self._commands
        if commands is not None:
            for event_tick, event in commands.take_stamped(tick):
                self.obey(event_tick, event)
            if not commands.has(tick):
                return False
        for has in self._conditions:
            if not has(tick):
                return False
        return self.last_tick is None or tick <= self.last_tick

    def obey(self, tick: int, event: Event) -> None:
        try:
            self._obey(tick, event)
        except (ValueError, BrokenRunError) as error:  # A user's block may ask for anything.
            what = "a change" if event.name == "set" else f"the event {event.name}"
            raise BrokenRunError(f"node {self.node.name} refused {what} at tick {tick}: {error}") from error

    def _obey(self, tick: int, event: Event) -> None:
        block = self.node.block
        if event.name == "end":
            self.last_tick = tick
            if self._inlet:
                self._inlet.close()
        elif event.vehicle not in ("", self.node.vehicle):
            return
        elif event.name == "set":
            given = set_values(event)
            changes = {each.name: each.check(given[each.name]) for each in block.parameters if each.name in given}
            if changes:
                self.setup = self.setup._replace(values={**self.setup.values, **changes})
                self.params = block.configure(self.setup)
                self.on_change(changes)
        elif event.name == "reset":
            self.state = block.on_reset(self.setup, self.state) if block.on_reset else block.initial(self.setup)
            for source in self._sources:
                source.forget(tick)
        else:
            self.state = block.on_event(self.state, event)

    def fire(self) -> Any:
        """Step the block at `tick`, move on by its period, and return its outputs."""
        tick, node = self.tick, self.node
        inputs = self._make_inputs([get(tick) for get in self._getters])
        started = perf_counter()
        try:
            results = node.block.step(self.params, self.state, inputs)
            if node.block.renew and results[2]:
                results = node.block.step(self.params, node.block.renew(self.setup, self.state, inputs), inputs)
            self.state, outputs = results[0], results[1]
        except Exception as error:
            cause = error if isinstance(error, BrokenRunError) else f"{type(error).__name__}: {error}"
            raise BrokenRunError(f"node {node.name} failed at tick {tick}: {cause}") from error
        self.busy_s += perf_counter() - started
        if self._is_gateway and ends_flight(outputs.events):
            self.last_tick = tick
        self.tick = tick + node.period
        return outputs


def ends_flight(events: tuple[Event, ...]) -> bool:
    return bool(events) and events[-1].name == "end"
