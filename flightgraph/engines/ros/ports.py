"""Publishers and subscriptions of serialised messages, which skips rclpy's slow message objects."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import import_module
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from rclpy.type_support import check_is_valid_msg_type
from rclpy.utilities import get_rmw_implementation_identifier

from flight_core.errors import BrokenRunError
from flight_core.signals import Events
from flightgraph.bags import cdr
from flightgraph.bags.codec import codec
from flightgraph.engines.ros.host import Host
from flightgraph.graph.model import Graph, Topic

REQUESTS = "gateway/requests"
PROGRESS = "recorder/progress"
CLOCK = "rosgraph_msgs/msg/Clock"
EVENTS_CODEC = codec(Events)
UNREAD = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For a subscription that is never read. A reliable one would cost its publisher more."""


@cache
def message_class(message_type: str) -> Any:
    package, kind, name = message_type.split("/")
    return getattr(import_module(f"{package}.{kind}"), name)


def load_libraries(message_types: Iterable[str]) -> None:
    """Load the middleware, and the code of these messages and of those that every node uses. It starts no DDS."""
    get_rmw_implementation_identifier()
    for name in (*message_types, CLOCK, "rcl_interfaces/msg/ParameterEvent"):
        check_is_valid_msg_type(message_class(name))


def kept(depth: int) -> Any:
    """Reliable, and kept for readers that match late: so no message is lost at the start."""
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def relative(name: str, namespace: str) -> str:
    """A full name as a node in this namespace would spell it, so that remapping works as usual."""
    return name.removeprefix(f"{namespace}/") if not namespace or name.startswith(f"{namespace}/") else f"/{name}"


def publisher(node: Any, message_type: str, name: str, qos: Any) -> Any:
    return node.create_publisher(message_class(message_type), name, qos)


def sender(host: Host, node: Any, message_type: str, name: str, qos: Any) -> Callable[[bytes], None]:
    """Return what publishes on a topic that a node in this process may also read."""
    own = publisher(node, message_type, name, qos)
    receivers = () if host.receivers is None else host.receivers[own.topic_name]

    def send(data: bytes) -> None:
        own.publish(data)
        for receive in receivers:
            host.soon(partial(receive, data))

    return send


def subscribe(host: Host, node: Any, message_type: str, name: str, qos: Any, receive: Callable[[bytes], None]) -> Any:
    def guarded(data: bytes) -> None:
        try:
            receive(data)
        except Exception as error:
            host.fail(error)

    subscription = node.create_subscription(message_class(message_type), name, guarded, qos, raw=True)
    if host.receivers is not None:
        host.receivers[subscription.topic_name].append(receive)
    return subscription


def listen(host: Host, node: Any, message_type: str, name: str, receive: Callable[[bytes], None]) -> Any:
    """To a publisher of any QoS."""
    return subscribe(host, node, message_type, name, qos_profile_sensor_data, receive)


def clock_message(stamp: int) -> bytes:
    return b"\0\1\0\0" + cdr.packed_stamp(stamp)


def started_clock_message(stamp: int) -> bytes:
    """Give time 0 as 1 ns. To ROS a clock at 0 has not started, and `ros2 bag record --use-sim-time` waits for it."""
    return clock_message(max(stamp, 1))


def publisher_names(node: Any, name: str) -> list[str]:
    infos = node.get_publishers_info_by_topic(node.resolve_topic_name(name))
    return sorted(f"{info.node_namespace.rstrip('/')}/{info.node_name}" for info in infos)


def second_publisher(name: str, publishers: list[str]) -> BrokenRunError:
    return BrokenRunError(
        f"{name} has a second publisher, which is refused: {' and '.join(publishers)} publish it; "
        "stop one, or mark the block as external"
    )


class LockstepReader:
    """Hands on each sample of a topic, and fails on one that is missing, repeated or foreign.

    A user's node may publish with or without keeping its messages, and a reader has to match
    that. So it subscribes to such a topic only once it has seen the publisher.
    """

    def __init__(
        self,
        host: Host,
        node: Any,
        namespace: str,
        graph: Graph,
        topic: Topic,
        put: Callable[[bytes], None],
        then: Callable[[], None] | None,
    ) -> None:
        self._host, self._node, self._graph, self._topic = host, node, graph, topic
        self._put, self._then = put, then
        self.name = relative(topic.name, namespace)
        self._tick = 0
        self._subscription: Any = None
        self._is_external = graph.node(topic.producer).external is not None
        if not self._is_external:
            self._subscribe(kept(graph.queue_depth(topic)))

    def _subscribe(self, qos: Any) -> None:
        def receive(data: bytes) -> None:
            if subscription is self._subscription:
                self._receive(data)

        self._subscription = subscription = self._node.create_subscription(
            message_class(self._topic.codec.message_type), self.name, receive, qos, raw=True
        )

    @property
    def has_heard(self) -> bool:
        return self._tick > 0

    def subscribe_again(self) -> None:
        """If it has heard nothing. Our nodes keep their messages, so it will still get all of them."""
        if not self.has_heard and not self._is_external:
            deaf = self._subscription
            self._subscribe(deaf.qos_profile)
            self._node.destroy_subscription(deaf)

    def connected(self) -> bool:
        """Whether nothing that is published from now on can be missed."""
        if self._subscription is None:
            for info in self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(self.name))[:1]:
                offered, wanted = info.qos_profile, self._topic.codec.message_type
                if info.topic_type != wanted or offered.reliability != kept(1).reliability:
                    raise BrokenRunError(
                        f"external node {self._topic.producer} must publish {self.name} reliably, as {wanted}"
                    )
                self._subscribe(QoSProfile(depth=self._graph.queue_depth(self._topic), durability=offered.durability))
        return not self._is_external or (
            self._subscription is not None and self._subscription.get_publisher_count() > 0
        )

    def _receive(self, data: bytes) -> None:
        try:
            if cdr.stamp_of(data) != self._graph.stamp(self._tick):
                raise self._out_of_step(cdr.stamp_of(data))
            self._tick += self._topic.period
            self._put(data)
            if self._then:
                self._then()
        except Exception as error:
            self._host.fail(error)

    def _out_of_step(self, stamp: int) -> BrokenRunError:
        publishers = publisher_names(self._node, self.name)
        if len(publishers) > 1:
            return second_publisher(f"/{self._topic.name}", publishers)
        return BrokenRunError(
            f"node {self._topic.producer} is out of step: /{self._topic.name} was due at "
            f"{self._graph.stamp(self._tick) / 1e9:.9f} s, but came stamped {stamp / 1e9:.9f} s"
        )
