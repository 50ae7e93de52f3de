"""The one node class that hosts any block in lockstep."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from flight_core.errors import InputError
from flight_core.requests import set_event
from flightgraph import settings
from flightgraph.bags.messages import DIAGNOSTICS
from flightgraph.engines.health import health
from flightgraph.engines.pacing import Pacer
from flightgraph.graph import Graph, Node, Topic
from flightgraph.ros import ports
from flightgraph.ros.host import Host
from flightgraph.ros.member import Member
from flightgraph.ros.newest import Newest
from flightgraph.ros.parameters import BlockParameters, take_overrides
from flightgraph.sampler import RAW
from flightgraph.scenario.document import at
from flightgraph.stage import Inbox, Stage, inbox_for
from flightgraph.wire import HEALTH_TOPIC


class Outlet:
    """Publishes a block's outputs."""

    def __init__(self, ros: Any, graph: Graph, node: Node) -> None:
        self._stamp = graph.stamp
        self._ports = []
        for topic in map(graph.topics.__getitem__, node.writes):
            qos = ports.kept(graph.queue_depth(topic))
            publisher = ports.publisher(ros, topic.codec.message_type, ports.relative(topic.name, node.namespace), qos)
            self._ports.append((publisher.publish, topic.codec.encode))

    def publish(self, tick: int, outputs: Any) -> None:
        stamp = self._stamp(tick)
        for (publish, encode), signal in zip(self._ports, outputs, strict=True):
            publish(encode(stamp, signal))


class BlockNode(Member):
    def __init__(self, host: Host, graph: Graph, node: Node) -> None:
        super().__init__(host, graph, node.name)
        self.stage = Stage(graph, node, self._connect, subscribe=partial(ports.listen, host, self.ros))
        self.gates: list[Callable[[int], bool]] = []
        """Asked in order before each tick. The last is asked only if the others agree."""
        self.pacer: Pacer | None = None
        self._outlet = Outlet(self.ros, graph, node)
        sampled = map(graph.topics.__getitem__, node.writes if node.sampled else ())
        self._newest = [Newest(host, self.ros, self.local(each.name + RAW), each, graph.tick_hz) for each in sampled]

        with at(f"the ROS parameters of {node.name}"):
            changes = self._changes(take_overrides(self.ros))
        self.overrides = set_event(changes).values
        values = {**graph.values_of(node), **changes}
        parameters = BlockParameters(
            self.ros,
            node.block.parameters,
            values,
            partial(graph.checked_change, node.vehicle),
            lambda new: self.request(set_event(new, node.vehicle)),
        )
        self.stage.on_change = parameters.show

        self._health = ports.publisher(self.ros, DIAGNOSTICS, f"/{HEALTH_TOPIC}", 100)
        self._health_due = 0.0
        self._tick_at_last_health = -1
        self._said_finished = False
        host.every(0.02, self._report_health)

    def _changes(self, overrides: dict[str, Any]) -> dict[str, Any]:
        """Those of this block's parameters that differ from the scenario."""
        node = self.stage.node
        declared = self.graph.declared[self.graph.vehicle_of(node)]
        given = settings.checked(overrides, declared)
        changes = {name: value for name, value in given.items() if node.setup.values.get(name, value) != value}
        for name in changes:
            if not declared[name].live:
                raise InputError(f"{name} differs from the run's scenario; give the file as its `params_file` instead")
        return changes

    def _connect(self, topic: Topic, delayed: bool) -> Inbox:
        inbox = inbox_for(topic, delayed, topic.codec.decode)
        self.read(topic, inbox.put, self.pump)
        return inbox

    def pump(self) -> None:
        """Fire for as long as the inputs allow."""
        stage = self.stage
        while stage.ready():
            tick = stage.tick
            for gate in self.gates:
                if not gate(tick):
                    return
            if self._newest:
                stage.outside = [each.take(tick) for each in self._newest]
            self._outlet.publish(tick, stage.fire())

    def _report_health(self) -> None:
        """Once a second. Once finished it repeats quickly, since the recorder waits to hear that."""
        stage, now = self.stage, time.monotonic()
        if now >= self._health_due or stage.finished > self._said_finished:
            event = health(stage, self.pacer, stalled=stage.tick == self._tick_at_last_health)
            self._health.publish(ports.EVENTS_CODEC.encode(self.graph.stamp(stage.tick), (event,)))
            self._said_finished, self._tick_at_last_health = stage.finished, stage.tick
            self._health_due = now + (0.1 if stage.finished else 1.0)
