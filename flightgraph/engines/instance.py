"""One node in one flight: its params and state, and what the gateway's events and its Python step do to them."""

from collections.abc import Callable
from typing import Any

from flight_core.errors import BrokenRunError
from flight_core.requests import set_values
from flight_core.signals import Event
from flightgraph.graph.listener import Inlet, Listener, Subscribe
from flightgraph.graph.model import Node


class Instance:
    """While a native step runs the node, `params` and `state` are as its NodeLanes last read or wrote them."""

    def __init__(self, node: Node, subscribe: Subscribe | None = None) -> None:
        self.node, self.setup = node, node.setup
        self.inlet: Inlet | None = node.block.open(node.setup, subscribe) if isinstance(node.block, Listener) else None
        self.params = node.block.configure(node.setup)
        self.state = node.block.initial(node.setup)
        self.last_tick: int | None = None
        self.outside: list[Any] = []
        """Requests for the gateway's next tick, or a sampled node's newest samples."""
        self.on_change: Callable[[dict[str, Any]], None] | None = None
        self.plan_listeners: list[Callable[[int, Any], None]] = []
        """Each is given the tick and the points of each new plan."""

    def take_outside(self, tick: int) -> Any:
        if self.inlet:
            return self.inlet.take(tick)
        requests, self.outside = self.outside, []
        return requests

    def heeds(self, event: Event) -> bool:
        """Return whether an event may change its params or state."""
        return event.name != "end" and event.vehicle in ("", self.node.vehicle)

    def obey(self, tick: int, event: Event) -> None:
        if event.name == "end":
            self.last_tick = tick
            if self.inlet:
                self.inlet.close()
        elif self.heeds(event):
            try:
                self._obey(event)
            except (ValueError, BrokenRunError) as error:  # A user's block may ask for anything.
                what = "a change" if event.name == "set" else f"the event {event.name}"
                raise BrokenRunError(f"node {self.node.name} refused {what} at tick {tick}: {error}") from error
            if event.name == "reset":
                self._tell_plan(tick, self.state)

    def _tell_plan(self, tick: int, state: Any) -> None:
        if self.node.block.plan:
            for listener in self.plan_listeners:
                listener(tick, self.node.block.plan(state))

    def _obey(self, event: Event) -> None:
        block = self.node.block
        if event.name == "set":
            given = set_values(event)
            changes = {each.name: each.check(given[each.name]) for each in block.parameters if each.name in given}
            if changes:
                self.setup = self.setup._replace(values={**self.setup.values, **changes})
                self.params = block.configure(self.setup)
                if self.on_change:
                    self.on_change(changes)
        elif event.name == "reset":
            self.state = block.on_reset(self.setup, self.state) if block.on_reset else block.initial(self.setup)
        else:
            self.state = block.on_event(self.state, event)

    def _failure(self, tick: int, error: Exception) -> BrokenRunError:
        cause = error if isinstance(error, BrokenRunError) else f"{type(error).__name__}: {error}"
        return BrokenRunError(f"node {self.node.name} failed at tick {tick}: {cause}")

    def renewed(self, tick: int, inputs: Any) -> Any:
        """Return the state after the rare work that its step has asked for."""
        assert self.node.block.renew is not None
        try:
            state = self.node.block.renew(self.setup, self.state, inputs)
        except Exception as error:
            raise self._failure(tick, error) from error
        self._tell_plan(tick, state)
        return state

    def step(self, tick: int, inputs: Any, may_renew: bool = True) -> Any:
        """Step the block in Python, and return its outputs."""
        block = self.node.block
        try:
            results = block.step(self.params, self.state, inputs)
        except Exception as error:
            raise self._failure(tick, error) from error
        if may_renew and block.renew and results[2]:
            self.state = self.renewed(tick, inputs)
            return self.step(tick, inputs, may_renew=False)
        self.state = results[0]
        return results[1]
