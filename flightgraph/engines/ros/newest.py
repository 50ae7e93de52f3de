"""Input from a publisher that keeps its own time: its newest message, of any QoS, unless that is too old."""

import math
import time
from typing import Any

from rclpy.qos import qos_profile_sensor_data

from flight_core.signals import unset
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.host import Host
from flightgraph.graph.model import Topic

STALE_S = 0.5


class Newest:
    def __init__(self, host: Host, node: Any, name: str, topic: Topic, tick_hz: int) -> None:
        self._decode, self._unset = topic.codec.decode, unset(topic.signal)
        self._life_s = max(STALE_S, 3.0 * topic.period / tick_hz)
        self._data, self._expires = b"", -math.inf
        ports.subscribe(host, node, topic.codec.message_type, name, qos_profile_sensor_data, self._put)

    def _put(self, data: bytes) -> None:
        self._data, self._expires = data, time.monotonic() + self._life_s

    def has(self, tick: int) -> bool:
        return True

    def take(self, tick: int) -> Any:
        return self._decode(self._data) if time.monotonic() < self._expires else self._unset

    def forget(self, tick: int) -> None:
        self._expires = -math.inf
