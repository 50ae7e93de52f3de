"""Drives every node of a flight from one machine, which hands their samples over in memory.

Each node still publishes each of its messages on DDS, and has a subscription to each of its inputs that it never reads.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from rclpy.duration import Duration

from flightgraph.engines.one_flight import OneFlight
from flightgraph.engines.ros.block_node import BlockNode
from flightgraph.graph.model import Graph, Node

_TURN_S = 0.01
"""The longest that it flies before the executor may serve a request."""
_PATIENCE_S = 4.0
"""How long it waits for a subscriber to acknowledge its messages. Fast DDS asks again every 3 s."""


def can_compose(graph: Graph, ros_arguments: Sequence[str]) -> bool:
    """Return whether every sample comes from the scenario's own producer. A remapped topic may come from anywhere."""
    rules = (rule for flag, rule in pairwise(ros_arguments) if flag in ("-r", "--remap"))
    remaps_topics = any(not rule.partition(":=")[0].rpartition(":")[2].startswith("__") for rule in rules)
    return not remaps_topics and not any(node.external is not None or node.sampled for node in graph.nodes)


class Composed:
    def __init__(self, blocks: Mapping[Node, BlockNode], record: Callable[[Any], None], speed: float) -> None:
        """`record` is given the messages of each tick."""
        first = next(iter(blocks.values()))
        self._record, self._host, self._graph, graph = record, first.host, first.graph, first.graph
        self._flight = OneFlight(graph, subscribe=lambda node: blocks[node].listen)
        self._gated = [(node.period, blocks[node].gates) for node in dict.fromkeys((graph.gateway, graph.timekeeper))]
        publishers = {name: each for block in blocks.values() for name, each in block.outlet.publishers.items()}
        self._publish = {name: each.publish for name, each in publishers.items()}
        self._publishers = list(publishers.values())
        self._by_span: dict[tuple[int, int], list[Any]] = defaultdict(list)
        """The publishers, by their period and the ticks that their kept messages span. Real time needs no waits."""
        for topic in () if 0.0 < speed <= 1.0 else graph.topics.values():
            self._by_span[topic.period, topic.period * graph.queue_depth(topic)].append(publishers[topic.name])
        self._late: set[Any] = set()
        self._has_turn = False
        for node, block in blocks.items():
            block.drive(self._flight.runners[node], self._pump, partial(self._flight.machine.sample, 0))
            commands = [] if node is graph.gateway else [graph.events.name]
            for name in commands + [read.topic for read in node.reads.values()]:
                block.show_as_reader(graph.topics[name])

    def _pump(self) -> None:
        if not self._has_turn:
            self._fly()

    def _fly(self) -> None:
        machine, publish, ends_at = self._flight.machine, self._publish, time.perf_counter() + _TURN_S
        self._has_turn = False
        while machine.flying:
            tick = machine.tick
            if not all(gate(tick) for period, gates in self._gated if tick % period == 0 for gate in gates):
                return
            messages = self._flight.next_messages()
            for name, data in messages:
                publish[name](data)
            self._record(messages)
            for (period, span), publishers in self._by_span.items():
                if (tick + period) % span == 0:
                    self._wait_for_subscribers(publishers)
            if not machine.flying:
                self._wait_for_subscribers(self._publishers)
            if time.perf_counter() > ends_at:
                self._has_turn = True
                self._host.soon(self._fly)
                return

    def _wait_for_subscribers(self, publishers: Sequence[Any]) -> None:
        """Wait before a kept message is overwritten. Fast DDS asks for acknowledgements promptly only from then on.

        A subscriber that has taken too long is not waited for until it has caught up.
        """
        deadline = time.monotonic() + _PATIENCE_S
        for each in publishers:
            patience_s = 0.0 if each in self._late else max(deadline - time.monotonic(), 0.02)
            (self._late.discard if each.wait_for_all_acked(Duration(seconds=patience_s)) else self._late.add)(each)
