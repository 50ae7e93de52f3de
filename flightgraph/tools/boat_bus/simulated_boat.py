"""The simulated boat alone on a bus, in place of the hardware."""

import time
from typing import Any

from flight_core.boat import Pulses
from flight_core.errors import InputError
from flight_core.scalar import NAN
from flightgraph.features.boat import boat_nodes, frames
from flightgraph.graph.model import Graph
from flightgraph.graph.wire import TRUTH
from flightgraph.runs.run import Collector
from flightgraph.runs.summary import summarise
from flightgraph.tools.boat_bus.block_subset import BlockSubset
from flightgraph.tools.boat_bus.bus import Bus
from foil_control import codec

_KEPT = (TRUTH, boat_nodes.WATER, "verdict")
_KEPT_SAMPLES = 20_000


class SimulatedBoat:
    def __init__(self, graph: Graph, bus: Bus) -> None:
        if any(node.sampled or node.external is not None for node in graph.nodes):
            raise InputError(
                f"{graph.scenario.source}: the stand-in runs its own blocks; remove `sampled` and `external`"
            )
        self._graph, self._bus = graph, bus
        self.blocks = BlockSubset(graph, [node.name for node in graph.nodes if node.name not in boat_nodes.CONTROLLER])
        self._layout = codec.rear_layout(bool(graph.values[""][codec.REAR_LITTLE.name]))
        self._schedule = graph.schedule()
        self._next = next(self._schedule)
        self._rear_us, self._sender = NAN, frames.BoatSender()
        self._collector = Collector(_KEPT_SAMPLES)

    @property
    def next_s(self) -> float:
        return self._next[0] / self._graph.tick_hz

    def _listen(self) -> None:
        for name, data, _ in self._bus.received():
            if name == codec.REAR:
                self._rear_us = codec.unpack_word(self._layout, frames.payload_of(data))

    def tick(self, front: Pulses) -> set[str]:
        """Take the next tick, and return the topics that have a new sample."""
        (tick, nodes), samples, time_s = self._next, self.blocks.samples, self.next_s
        written = {topic for node in nodes for topic in node.writes}
        self._listen()
        if boat_nodes.SERVOS in written:
            samples[boat_nodes.SERVOS], self._rear_us = front._replace(rear=self._rear_us), NAN
        self.blocks.fire(tick)
        self._bus.send(self._sender.frames({topic: samples[topic] for topic in written}, time_s, time.time()))
        for topic in written.intersection((*_KEPT, self._graph.events.name)):
            self._collector.add(topic, self._graph.stamp(tick), samples[topic])
        self._next = next(self._schedule)
        return written

    def summary(self) -> dict[str, Any]:
        return summarise(self._collector.run(self._graph.scenario, {}))
