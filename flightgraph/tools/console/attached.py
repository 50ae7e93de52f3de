"""A console's link to a running flight: lines go to the gateway, and the rule engine replies."""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from flight_core.errors import BrokenRunError, InputError
from flight_core.signals import Event
from flightgraph.bags.messages import DIAGNOSTICS
from flightgraph.base.document import ros_name
from flightgraph.base.interruption import Interruption
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.host import Host, executor_of
from flightgraph.features.catalog import SHIPPED_PARAMETERS
from flightgraph.features.rules.rule_nodes import REPLIES
from ng_behaviors.arguments import Declared
from ng_behaviors.engine import EXPORT
from ng_behaviors.vocabulary import shipped

_PATIENCE_S = 15.0
_DEPTH = 20_000
"""The depth of the replies' queue. They tick at 50 Hz of simulated time, and none may be pushed out unread."""


class AttachedSession:
    def __init__(self, host: Host, namespace: str, member: str) -> None:
        self.vocabulary = shipped()
        self.declared: Declared = SHIPPED_PARAMETERS
        self.file: Path | None = None
        self._member, self._topic = member, "/".join(filter(None, (member, REPLIES)))
        node = host.create_node("/".join(filter(None, (namespace, f"console_{uuid.uuid4().hex[:8]}"))))
        self._executor = executor_of(node)
        self._requests = ports.publisher(node, DIAGNOSTICS, ports.REQUESTS, ports.kept(100))
        self._replies = ports.subscribe(host, node, DIAGNOSTICS, self._topic, ports.kept(_DEPTH), self._receive)
        self._awaited: tuple[tuple[str, str], ...] = ()
        self._reply: Event | None = None
        if not self._wait(lambda: self._replies.get_publisher_count() and self._requests.get_subscription_count()):
            flights = [
                name.removesuffix(REPLIES)
                for name, _ in node.get_topic_names_and_types()
                if name.endswith(REPLIES) and node.count_publishers(name)
            ]
            cure = (
                f"there are rules under {', '.join(flights)}"
                if flights
                else "start one, on the ros engine and in this ROS_DOMAIN_ID"
            )
            raise InputError(f"no flight publishes {node.resolve_topic_name(self._topic)}; {cure}")

    def _receive(self, data: bytes) -> None:
        self._reply = next(
            (each for each in ports.EVENTS_CODEC.decode(data) if each.values == self._awaited), self._reply
        )

    def _wait(self, condition: Callable[[], object]) -> bool:
        deadline = time.monotonic() + _PATIENCE_S
        while not condition() and time.monotonic() < deadline:
            self._executor.spin_once(timeout_sec=0.05)
        return bool(condition())

    def run(self, text: str) -> str:
        self._awaited, self._reply = (("id", uuid.uuid4().hex),), None
        self._requests.publish(ports.EVENTS_CODEC.encode(0, (Event("console", self._awaited, self._member, text),)))
        if not self._wait(lambda: self._reply or not self._replies.get_publisher_count()):
            raise InputError(f"no reply in {_PATIENCE_S:g} s; if the flight is paused, the line runs when it resumes")
        if self._reply is None:
            raise BrokenRunError("the flight has ended")
        if self._reply.level:
            raise InputError(self._reply.message)
        return self._reply.message

    def export(self) -> str:
        return self.run(EXPORT)


@contextmanager
def attached(namespace: str, member: str) -> Iterator[AttachedSession]:
    names = [
        ros_name(what, name) if name.strip("/") else ""
        for what, name in (("--attach", namespace), ("--member", member))
    ]
    with closing(Host([], Interruption())) as host:
        yield AttachedSession(host, *names)
