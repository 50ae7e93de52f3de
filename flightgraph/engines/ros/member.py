"""What every node of a lockstep graph does besides its own job: report for the start, and stay to the end."""

import time
from typing import Any

from flight_core.signals import Event
from flightgraph.bags.messages import DIAGNOSTICS
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.host import Host
from flightgraph.graph.model import Graph, Topic

READY = "ready"
_SETTLING_S = 1.0
"""After a user's node is matched on our side, how long it has to match on its own.

One that keeps its messages, and subscribes likewise, needs none of this time.
"""
_PATIENCE_S = 3.0


class Member:
    def __init__(self, host: Host, graph: Graph, name: str) -> None:
        self.host, self.graph, self.name = host, graph, name
        self.namespace = name.rpartition("/")[0]
        self.ros = host.create_node(name)
        self.readers: list[ports.LockstepReader] = []
        self.overrides: tuple[tuple[str, str], ...] = ()
        """Parameter values that it asks to start with."""
        self._request = ports.sender(
            host, self.ros, DIAGNOSTICS, self.local(graph.path(ports.REQUESTS)), ports.kept(100)
        )
        self._reported = False
        self._connected_since: float | None = None
        host.every(0.02, self._report_when_connected)
        self._patience_s, self._impatient_at = _PATIENCE_S, 0.0
        host.every(0.25, self._mend_silent_readers)

    def local(self, name: str) -> str:
        return ports.relative(name, self.namespace)

    def read(self, topic: Any, put: Any, then: Any = None) -> None:
        self.readers.append(ports.LockstepReader(self.host, self.ros, self.namespace, self.graph, topic, put, then))

    def show_as_reader(self, topic: Topic) -> None:
        """Subscribe to a topic whose samples are handed over in memory, so that the ROS graph shows the connection."""
        kind, name = ports.message_class(topic.codec.message_type), self.local(topic.name)
        self.ros.dormant.add(self.ros.create_subscription(kind, name, id, ports.UNREAD, raw=True))

    def request(self, event: Event) -> None:
        self._request(ports.EVENTS_CODEC.encode(0, (event,)))

    def _mend_silent_readers(self) -> None:
        """DDS can fail to connect one reader to a publisher that it knows, and the flight would wait for ever."""
        if len({reader.has_heard for reader in self.readers}) < 2:
            return
        self._impatient_at = self._impatient_at or time.monotonic() + self._patience_s
        if time.monotonic() > self._impatient_at:
            self._patience_s, self._impatient_at = 2.0 * self._patience_s, 0.0
            for reader in self.readers:
                reader.subscribe_again()

    def _report_when_connected(self) -> None:
        if self._reported or not all([reader.connected() for reader in self.readers]):  # noqa: C419
            return
        self._connected_since = self._connected_since or time.monotonic()
        settling_s = _SETTLING_S * any(node.external is not None for node in self.graph.nodes)
        if time.monotonic() >= self._connected_since + settling_s:
            self._reported = True
            self.request(Event(READY, self.overrides, message=self.name))
