"""Each topic's codec as its publisher needs it: with the covariances of the noise that the flight has just now."""

from collections.abc import Iterable

from flight_core.requests import set_values
from flight_core.signals import Event
from flightgraph.bags.codec import Codec, codec
from flightgraph.graph.model import Graph


class Encoders:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._values = graph, dict(graph.values)
        self._variances: dict[str, dict[str, tuple[float, ...]]] = {}
        """By vehicle and topic, for the vehicles that have been asked about."""
        self._vehicles = {name: node.vehicle for node in graph.nodes for name in node.writes}

    def __getitem__(self, name: str) -> Codec:
        topic, vehicle = self._graph.topics[name], self._vehicles[name]
        if vehicle not in self._variances:
            self._variances[vehicle] = self._worked_out(vehicle)
        variances = self._variances[vehicle].get(name)
        return codec(topic.signal, topic.frame, topic.body_frame, variances) if variances else topic.codec

    def _worked_out(self, vehicle: str) -> dict[str, tuple[float, ...]]:
        known: dict[str, tuple[float, ...]] = {}
        for node in self._graph.nodes[1:]:
            if node.vehicle == vehicle and node.block.variances and node.external is None:
                inputs = {port: known[read.topic] for port, read in node.reads.items() if read.topic in known}
                own = node.block.variances(node.setup._replace(values=self._values[vehicle]), inputs)
                ports = zip(node.block.output_ports, node.writes, strict=True)
                known |= {name: own[port] for port, name in ports if port in own}
        return known

    def hear(self, events: Iterable[Event]) -> bool:
        """Follow the gateway's events, and return whether they have changed a codec that was asked for."""
        before = dict(self._variances)
        for event in (each for each in events if each.name == "set"):
            for vehicle in (each for each in self._values if event.vehicle in ("", each)):
                self._values[vehicle] = self._values[vehicle] | set_values(event)
                if vehicle in self._variances:
                    self._variances[vehicle] = self._worked_out(vehicle)
        return self._variances != before
