"""The viewer node. It shows the newest samples on the wall clock, and no other node waits for it."""

import importlib.util
from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy, qos_profile_sensor_data

from flightgraph.engines.ros import ports
from flightgraph.engines.ros.host import Host
from flightgraph.graph.model import Graph
from flightgraph.viewing.picture import FRAME_HZ, Picture
from flightgraph.viewing.samples import Samples
from flightgraph.viewing.shapes import TRANSFORMS

_GREETINGS = 2
"""A subscriber can match later than its publisher does, and so miss the first."""


class Viewer:
    def __init__(self, host: Host, graph: Graph, recorded: Samples | None) -> None:
        """In the recorder's process it looks at `recorded`, which spares the flight five callbacks a tick."""
        self._host, self._graph = host, graph
        self.ros = host.create_node(graph.path("viewer"))
        self._samples = recorded or Samples(graph)
        self._picture = Picture(graph, self._samples)
        if recorded is None:
            self._follow(graph.events.name, graph.queue_depth(graph.events))
            for topic in self._picture.sources:
                self._follow(topic, 1)

        has_tf = importlib.util.find_spec("tf2_msgs") is not None
        self._publishers = {
            topic: ports.publisher(self.ros, message_type, ports.relative(topic, graph.namespace), ports.kept(1))
            for topic, message_type in self._picture.types.items()
            if has_tf or message_type != TRANSFORMS
        }
        self._latched = {topic: data for topic, data in self._picture.latched.items() if topic in self._publishers}
        self._greeted: dict[str, dict[bytes, int]] = {topic: {} for topic in self._latched}
        for topic, data in self._latched.items():
            self._publishers[topic].publish(data)
        host.every(1.0 / FRAME_HZ, self._show)
        host.every(0.5, self._greet)

    def _follow(self, name: str, depth: int) -> None:
        """The sensor profile matches whatever a user's node offers."""
        graph, topic = self._graph, self._graph.topics[name]
        qos = ports.kept(depth) if graph.node(topic.producer).external is None else qos_profile_sensor_data
        local = ports.relative(name, graph.namespace)
        ports.subscribe(self._host, self.ros, topic.codec.message_type, local, qos, partial(self._take, name))

    def _take(self, topic: str, data: bytes) -> None:
        self._samples.take([(topic, data)])

    def _show(self) -> None:
        """Also during a pause, for a viewer that opens then."""
        for topic, data in self._picture.frame():
            if topic in self._publishers:
                self._publishers[topic].publish(data)

    def _greet(self) -> None:
        """Repeat a latched message for each new subscriber that did not ask for kept ones."""
        for topic, data in self._latched.items():
            before = self._greeted[topic]
            self._greeted[topic] = {gid: before.get(gid, 0) + 1 for gid in self._volatile(self._publishers[topic])}
            if any(count <= _GREETINGS for count in self._greeted[topic].values()):
                self._publishers[topic].publish(data)

    def _volatile(self, publisher: Any) -> list[bytes]:
        infos = self.ros.get_subscriptions_info_by_topic(publisher.topic_name)
        return [bytes(info.endpoint_gid) for info in infos if info.qos_profile.durability == DurabilityPolicy.VOLATILE]
