"""The recorder node. It writes whole ticks in the order of the `direct` engine, and tells the plant how far it is."""

from collections import deque
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from flight_core.signals import WARNING, Event, Events
from flightgraph.bags.messages import DIAGNOSTICS
from flightgraph.base.options import Options
from flightgraph.engines.health import FINISHED, RUNNING, WAITING, health
from flightgraph.engines.recording import Recording
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.block_node import BlockNode
from flightgraph.engines.ros.host import Host
from flightgraph.engines.ros.member import Member
from flightgraph.engines.ros.viewer_controls import ViewerControls
from flightgraph.engines.ros.watchdog import Watchdog
from flightgraph.graph.model import Graph
from flightgraph.graph.wire import HEALTH_TOPIC
from flightgraph.viewing.paths import PATH


class Recorder(Member):
    def __init__(self, host: Host, graph: Graph, directory: Path, options: Options, composed: bool) -> None:
        """If it is `composed`, it is given each tick through `write`."""
        super().__init__(host, graph, graph.path("recorder"))
        self.recording = Recording(graph, directory, options)
        self.recording.health = self._health_at_tick
        if options.foxglove:
            ViewerControls(self, self.recording)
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
        self._health = {
            node.name: Event(node.name, (), node.vehicle, WAITING, WARNING)
            for node in graph.nodes
            if node.external is None
        }
        """Each node's newest report."""
        self._hosted: dict[str, BlockNode] = {}
        self._tick_at_last_health = 0
        self.complete = False

        self._send_progress = ports.sender(host, self.ros, ports.CLOCK, ports.PROGRESS, ports.kept(1))
        ports.subscribe(host, self.ros, DIAGNOSTICS, f"/{HEALTH_TOPIC}", 1000, self._on_health)
        watchdog = Watchdog(self, self._awaited)
        host.every(0.02, self._mind)
        host.every(0.04, lambda: None if self._has_last_tick else watchdog.check())
        host.every(1.0, self._write_health_if_still)

    def follow(self, hosted: Collection[BlockNode]) -> None:
        """Take the health and the plans of the nodes in this process from memory, and the others' from DDS."""
        self._hosted = {block.name: block for block in hosted}
        for block in hosted:
            self.recording.take_plans_of(block.runner.instance)
        for topic, node in self.recording.picture.plans.items():
            if node.name not in self._hosted:
                ports.subscribe(
                    self.host, self.ros, PATH, self.local(topic), ports.kept(100), partial(self._on_plan, topic)
                )

    def _on_plan(self, topic: str, data: bytes) -> None:
        self.recording.plans.append((topic, data))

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
        self._send_progress(ports.clock_message(self.graph.stamp(self._tick)))

    def _on_health(self, data: bytes) -> None:
        for event in ports.EVENTS_CODEC.decode(data):
            if event.name in self._health:
                self._health[event.name] = event
                if event.message == FINISHED:
                    self._unfinished.discard(event.name)

    def _health_at_tick(self) -> Events:
        """Every node has fired for the tick that is being written, whatever it last reported."""
        return tuple(
            health(block.runner, block.pacer)
            if (block := self._hosted.get(name))
            else report._replace(message=RUNNING, level=0)
            for name, report in self._health.items()
        )

    def _write_health_if_still(self) -> None:
        if 0 < self._tick == self._tick_at_last_health:
            self.recording.write_health(tuple(self._health.values()))
        self._tick_at_last_health = self._tick

    def _mind(self) -> None:
        self._drain()
        self.recording.idle()
        if self._has_last_tick and not self._unfinished:
            self.recording.write_health(tuple(self._health.values()))
            self.complete = True
            self.host.finish()
