"""The one node class for any block: its publishers, parameters and health. A driver makes it fire."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from flight_core.errors import InputError
from flight_core.requests import set_event
from flightgraph.bags.messages import DIAGNOSTICS
from flightgraph.base.document import at
from flightgraph.engines.block_runner import BlockRunner
from flightgraph.engines.health import Runner, health
from flightgraph.engines.pacing import Pacer
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.host import Host
from flightgraph.engines.ros.member import Member
from flightgraph.engines.ros.parameters import BlockParameters, take_overrides
from flightgraph.graph.model import Graph, Node
from flightgraph.graph.wire import HEALTH_TOPIC
from flightgraph.params.resolver import checked
from flightgraph.viewing.paths import PATH, plan_message, plan_topic


class Outlet:
    """Publishes a block's outputs."""

    def __init__(self, ros: Any, graph: Graph, node: Node) -> None:
        self._stamp = graph.stamp
        self.publishers: dict[str, Any] = {}
        for topic in map(graph.topics.__getitem__, node.writes):
            qos = ports.kept(graph.queue_depth(topic))
            publisher = ports.publisher(ros, topic.codec.message_type, ports.relative(topic.name, node.namespace), qos)
            self.publishers[topic.name] = publisher
        if planned := plan_topic(node):
            self._plans = ports.publisher(ros, PATH, ports.relative(planned, node.namespace), ports.kept(1))

    def fire(self, runner: BlockRunner) -> None:
        stamp = self._stamp(runner.tick)
        for publisher, coding, signal in zip(self.publishers.values(), runner.codecs, runner.fire(), strict=True):
            publisher.publish(coding.encode(stamp, signal))

    def show_plan(self, tick: int, points: Any) -> None:
        self._plans.publish(plan_message(self._stamp(tick), points))


class BlockNode(Member):
    runner: Runner
    pump: Callable[[], None]
    """Fires it for as long as its inputs and its gates allow."""
    newest: Callable[[str], Any]
    """Gives the last sample of a topic that it reads."""

    def __init__(self, host: Host, graph: Graph, node: Node) -> None:
        super().__init__(host, graph, node.name)
        self.node = node
        self.gates: list[Callable[[int], bool]] = []
        """Asked in order before each tick. The last is asked only if the others agree."""
        self.pacer: Pacer | None = None
        self.outlet = Outlet(self.ros, graph, node)
        self.listen = partial(ports.listen, host, self.ros)

        with at(f"the ROS parameters of {node.name}"):
            changes = self._changes(take_overrides(self.ros))
        self.overrides = set_event(changes).values
        values = {**graph.values_of(node), **changes}
        self._parameters = BlockParameters(
            self.ros,
            node.block.parameters,
            values,
            partial(graph.checked_change, node.vehicle),
            lambda new: self.request(set_event(new, node.vehicle)),
        )

        self._send_health = ports.sender(host, self.ros, DIAGNOSTICS, f"/{HEALTH_TOPIC}", 100)
        self._health_due, self._stagger_s = 0.0, graph.nodes.index(node) / len(graph.nodes)
        """The second report is later by the stagger, so that the nodes of a large flight do not all report at once."""
        self._tick_at_last_health = -1
        self._said_finished = False
        host.every(0.02, self._report_health)

    def drive(self, runner: Runner, pump: Callable[[], None], newest: Callable[[str], Any]) -> None:
        self.runner, self.pump, self.newest = runner, pump, newest
        runner.instance.on_change = self._parameters.show
        runner.instance.plan_listeners.append(self.outlet.show_plan)

    def _changes(self, overrides: dict[str, Any]) -> dict[str, Any]:
        """Those of this block's parameters that differ from the scenario."""
        node = self.node
        declared = self.graph.declared[self.graph.vehicle_of(node)]
        given = checked(overrides, declared)
        changes = {name: value for name, value in given.items() if node.setup.values.get(name, value) != value}
        for name in changes:
            if not declared[name].live:
                raise InputError(f"{name} differs from the run's scenario; give the file as its `params_file` instead")
        return changes

    def _report_health(self) -> None:
        """Once a second. Once finished it repeats quickly, since the recorder waits to hear that."""
        runner, now = self.runner, time.monotonic()
        if now >= self._health_due or runner.finished > self._said_finished:
            event = health(runner, self.pacer, stalled=runner.tick == self._tick_at_last_health)
            self._send_health(ports.EVENTS_CODEC.encode(self.graph.stamp(runner.tick), (event,)))
            self._said_finished, self._tick_at_last_health = runner.finished, runner.tick
            self._health_due, self._stagger_s = now + (0.1 if runner.finished else 1.0 + self._stagger_s), 0.0
