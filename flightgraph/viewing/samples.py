"""The newest sample of each topic, left serialised until a viewer needs it."""

from collections.abc import Callable, Sequence

from flight_core.signals import Event
from flightgraph.bags import cdr
from flightgraph.graph.model import Graph


class Samples:
    def __init__(self, graph: Graph) -> None:
        self._events, self._codec = graph.events.name, graph.events.codec
        self._no_events = len(self._codec.encode(0, ()))
        self.newest: dict[str, bytes] = {}
        self.reset_at = dict.fromkeys(graph.declared, 0)
        """The stamp of each vehicle's last reset."""
        self.ended = False
        self.listeners: list[Callable[[Event], None]] = []
        """Each is given each of the gateway's events."""

    def take(self, messages: Sequence[tuple[str, bytes]]) -> None:
        """Take a whole tick, in which the gateway's events come first, or a single message."""
        self.newest.update(messages)
        topic, data = messages[0]
        if topic == self._events and len(data) > self._no_events:
            for event in self._codec.decode(data):
                for listener in self.listeners:
                    listener(event)
                self.ended |= event.name == "end"
                if event.name == "reset":
                    vehicles = [event.vehicle] if event.vehicle else self.reset_at
                    self.reset_at |= dict.fromkeys(vehicles, cdr.stamp_of(data))
