"""The recorder node. It writes whole ticks in the order of the `direct` engine, and tells the plant how far it is."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

from flight_core.signals import Event
from flightgraph.bags.messages import DIAGNOSTICS, POSE, TWIST
from flightgraph.base.options import Options
from flightgraph.engines.health import FINISHED
from flightgraph.engines.recording import Recording
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.host import Host
from flightgraph.engines.ros.member import Member
from flightgraph.engines.ros.watchdog import Watchdog
from flightgraph.graph.model import Graph
from flightgraph.graph.wire import HEALTH_TOPIC

_FROM_FOXGLOVE = {"goal_pose": POSE, "cmd_vel": TWIST}
"""What it passes on to the gateway, as any outside node would."""


class Recorder(Member):
    def __init__(self, host: Host, graph: Graph, directory: Path, options: Options, composed: bool) -> None:
        """If it is `composed`, it is given each tick through `write`."""
        super().__init__(host, graph, graph.path("recorder"))
        steering = {
            graph.path(vehicle, topic): message_type
            for vehicle in graph.declared
            for topic, message_type in _FROM_FOXGLOVE.items()
            if options.foxglove
        }
        self.recording = Recording(graph, directory, options, steering)
        self._steering = {
            name: ports.publisher(self.ros, kind, self.local(name), 10) for name, kind in steering.items()
        }
        self._queues: dict[str, deque[bytes]] = {name: deque() for name in graph.topics}
        for name, topic in graph.topics.items():
            if composed:
                self.show_as_reader(topic)
            else:
                self.read(topic, self._queues[name].append, self._drain if topic is graph.events else None)
        self._schedule = ((tick, [name for node in nodes for name in node.writes]) for tick, nodes in graph.schedule())
        self._tick, self._due = next(self._schedule)
        self._reported_tick = 0
        self._has_last_tick = False
        self._unfinished = {node.name for node in graph.nodes if node.external is None}
        self._names = {node.name for node in graph.nodes}
        self._health: dict[str, Event] = {}
        self.complete = False

        self._progress = ports.publisher(self.ros, ports.CLOCK, ports.PROGRESS, ports.kept(1))
        ports.subscribe(host, self.ros, DIAGNOSTICS, f"/{HEALTH_TOPIC}", 1000, self._on_health)
        watchdog = Watchdog(self, self._awaited)
        host.every(0.02, self._mind)
        host.every(0.25, lambda: None if self._has_last_tick else watchdog.check())
        host.every(1.0, self._write_health)

    def _awaited(self) -> tuple[int, str | None]:
        """The next tick, and the first topic that it lacks."""
        due = self._due if self.readers else self.graph.timekeeper.writes  # Composed nodes wait only for that one.
        return self._tick, next((name for name in due if not self._queues[name]), None)

    def _drain(self) -> None:
        while not self._has_last_tick and all(map(self._queues.__getitem__, self._due)):
            self.write([(name, self._queues[name].popleft()) for name in self._due])

    def write(self, messages: Sequence[tuple[str, bytes]]) -> None:
        """Write the next tick."""
        self.recording.write_tick(self._tick, messages)
        self._has_last_tick = self.recording.samples.ended
        if self._tick >= self._reported_tick + self.graph.lead // 4:
            self._report_progress()
        self._tick, self._due = next(self._schedule)

    def _report_progress(self) -> None:
        self._reported_tick = self._tick
        self._progress.publish(ports.clock_message(self.graph.stamp(self._tick)))

    def _on_health(self, data: bytes) -> None:
        for event in ports.EVENTS_CODEC.decode(data):
            if event.name in self._names:
                self._health[event.name] = event
                if event.message == FINISHED:
                    self._unfinished.discard(event.name)

    def _write_health(self) -> None:
        if self._health:
            self.recording.write_health(tuple(self._health.values()))
            self._health.clear()

    def _mind(self) -> None:
        self._drain()
        self.recording.idle()
        while self.recording.server and self.recording.server.received:
            topic, data = self.recording.server.received.popleft()
            self._steering[topic].publish(data)
        if self._has_last_tick and not self._unfinished:
            self._write_health()
            self.complete = True
            self.host.finish()
