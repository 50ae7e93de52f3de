"""Some of a boat's blocks, stepped in one process on inputs that come from a bus or a log."""

from collections.abc import Collection, Mapping
from typing import Any

from flight_core.errors import InputError
from flight_core.signals import unset
from flightgraph.engines.block_runner import BlockRunner
from flightgraph.features.boat import boat_nodes
from flightgraph.features.catalog import load_scenario
from flightgraph.graph.build import checked_graph
from flightgraph.graph.model import Graph, Topic
from flightgraph.scenario.world import MAX_DURATION_S


def require_lone_boat(graph: Graph) -> Graph:
    craft = graph.scenario.crafts[0]
    if craft.kind != boat_nodes.KIND or craft.name or graph.namespace:
        raise InputError(f"{graph.scenario.source}: this takes one boat, with no fleet or namespace; try foil_calm")
    return graph


def real_boat(overrides: Mapping[str, Any], **defaults: float) -> Graph:
    """Build the graph of the controller's blocks, with all of their inputs sampled from outside."""
    vehicle = {"base": "solar_boat", "params": defaults}
    keys = {"name": "foil_run", "vehicle": vehicle, "open_ended": True, "duration": MAX_DURATION_S}
    scenario = load_scenario({**keys, "sampled": list(boat_nodes.FROM_OUTSIDE)}, overrides)
    if scenario.crafts[0].kind != boat_nodes.KIND:
        raise InputError("the vehicle is not a boat; give one with `kind: boat`")
    graph = require_lone_boat(checked_graph(scenario))
    if not boat_nodes.is_real(graph.scenario.crafts[0]) or graph.scenario.crafts[0].faults:
        raise InputError("`sampled` and `faults` are for a simulated boat; remove them")
    return graph


class _Newest:
    def __init__(self, samples: dict[str, Any], topic: str) -> None:
        self._samples, self._topic = samples, topic

    def has(self, tick: int) -> bool:
        return True

    def take(self, tick: int) -> Any:
        return self._samples[self._topic]

    def forget(self, tick: int) -> None:
        pass


class BlockSubset:
    """Steps some blocks, each on the newest samples. In firing order, that gives the bits of lockstep."""

    def __init__(self, graph: Graph, names: Collection[str]) -> None:
        self.samples: dict[str, Any] = {name: unset(topic.signal) for name, topic in graph.topics.items()}
        """The host puts in those of the blocks that are not here."""
        self._runners = [
            BlockRunner(graph, node, self._connect, lockstep=False) for node in graph.nodes if node.name in names
        ]
        self.gateway = self._runners[0] if graph.gateway.name in names else None

    def _connect(self, topic: Topic, delayed: bool) -> _Newest:
        return _Newest(self.samples, topic.name)

    def fire(self, tick: int) -> None:
        """Fire the blocks that are due. Every tick at which one is must be given, in order."""
        for runner in self._runners:
            if runner.tick == tick:
                outputs = runner.fire()
                self.samples.update(zip(runner.node.writes, outputs, strict=True))
                if runner is self.gateway:
                    for event in outputs.events:
                        for other in self._runners[1:]:
                            other.obey(tick, event)

    @property
    def finished(self) -> bool:
        return self.gateway is not None and self.gateway.finished
