"""Notices a node that died or never came, and a second publisher on a loop topic.

Silence is never taken for death, because a node may be slow, stopped or in a debugger. DDS keeps
a killed publisher for about 20 s, so the watchdog watches the publishers' processes instead.
"""

import os
import select
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from flight_core.errors import BrokenRunError
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.member import Member

START_S = 60.0
_STALL_NOTICE_S = 5.0
_LOOKING_S = 0.0002
"""How long one check may look for second publishers in flight. Each look walks the whole ROS graph."""
_LARGEST_PID = 1 << 22


def _process_of(gid: Any, own_gid: Any) -> int | None:
    """A descriptor that is readable once the publisher's process has ended, if that can be told.

    A Fast DDS id holds the vendor, the host, the low 16 bits of the process id, and 16 random ones.
    """
    if list(gid[:4]) != list(own_gid[:4]) or list(own_gid[4:6]) != list((os.getpid() % 65536).to_bytes(2, "little")):
        return None
    if list(gid[:8]) == list(own_gid[:8]):
        return None
    candidates = []
    for pid in range(int.from_bytes(bytes(gid[4:6]), "little"), _LARGEST_PID, 65536):
        with suppress(OSError):
            if pid != os.getpid() and b"libfast" in Path(f"/proc/{pid}/maps").read_bytes():
                candidates.append(pid)
    with suppress(OSError):
        return os.pidfd_open(candidates[0]) if len(candidates) == 1 else None
    return None


class Watchdog:
    """`awaited` gives the recorder's next tick, and the first topic that it lacks."""

    def __init__(self, recorder: Member, awaited: Callable[[], tuple[int, str | None]]) -> None:
        self._ros, self._graph, self._awaited = recorder.ros, recorder.graph, awaited
        self._turns = cycle(
            (topic, self._ros.resolve_topic_name(recorder.local(topic))) for topic in self._graph.topics
        )
        self._processes: dict[str, int | None] = {}
        self._started = self._moved = time.monotonic()
        self._tick, self._noticed = 0, False

    @cached_property
    def _own_gid(self) -> Any:
        return self._ros.get_publishers_info_by_topic(self._ros.resolve_topic_name(ports.PROGRESS))[0].endpoint_gid

    def check(self) -> None:
        """Look at every process, and at the next few topics. Before the first tick it looks at ten times as many."""
        watched = {process: name for name, process in self._processes.items() if process is not None}
        for process in select.select(watched, [], [], 0)[0]:
            raise BrokenRunError(f"node {watched[process]} died")
        ends_at = time.perf_counter() + _LOOKING_S * (1 if self._tick else 10)
        for topic, name in islice(self._turns, len(self._graph.topics)):
            self._check_topic(topic, name)
            if time.perf_counter() > ends_at:
                break
        self._check_progress()

    def _check_topic(self, topic: str, name: str) -> None:
        producer, count = self._graph.topics[topic].producer, self._ros.count_publishers(name)
        if count > 1:
            publishers = ports.publisher_names(self._ros, name)
            if len(publishers) > 1 and not any("UNKNOWN" in each for each in publishers):
                raise ports.second_publisher(f"/{topic}", publishers)
        elif producer in self._processes:
            if count == 0 and self._tick and self._awaited()[1] == topic:
                raise BrokenRunError(f"node {producer} left the graph")
        elif count == 1:
            for info in self._ros.get_publishers_info_by_topic(name)[:1]:
                self._processes[producer] = _process_of(info.endpoint_gid, self._own_gid)

    def _check_progress(self) -> None:
        (tick, topic), now = self._awaited(), time.monotonic()
        if tick != self._tick:
            self._tick, self._moved, self._noticed = tick, now, False
        absent = [node.name for node in self._graph.nodes if node.name not in self._processes]
        if absent and tick == 0 and now > self._started + START_S:
            silent = self._graph.node(absent[0]).writes[0]
            raise BrokenRunError(f"node {absent[0]} did not appear within {START_S:g} s: nothing publishes /{silent}")
        if topic and not self._noticed and now > self._moved + _STALL_NOTICE_S:
            self._noticed = True
            topic = self._graph.node(absent[0]).writes[0] if absent and tick == 0 else topic
            late = self._graph.topics[topic].producer
            paused = " (is the flight paused?)" if late == self._graph.timekeeper.name else ""
            time_s = tick / self._graph.tick_hz
            self._ros.get_logger().info(f"waiting for node {late} to publish /{topic} at {time_s:.3f} s{paused}")
