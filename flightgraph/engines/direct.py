"""The `direct` engine: the blocks, called in order from Python."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from flight_core.errors import InputError
from flight_core.signals import Event, Events
from flightgraph.engines.health import health
from flightgraph.engines.pacing import Pacer
from flightgraph.engines.signals import Interruption
from flightgraph.graph import Graph, Topic
from flightgraph.options import Options
from flightgraph.recording import Recording
from flightgraph.stage import Inbox, Stage, inbox_for


class DirectEngine:
    def __init__(self, graph: Graph, speed: float = 0.0) -> None:
        for node in graph.nodes:
            if node.external is not None:
                raise InputError(f"{node.name} is external, which needs the ros engine; drop --engine direct")
        self._graph = graph
        self._readers: dict[str, list[Callable[[Any], None]]] = {name: [] for name in graph.topics}
        self.stages = {node: Stage(graph, node, self._connect) for node in graph.nodes}
        self._pacer = Pacer(speed, graph.timekeeper.setup.dt)

    def _connect(self, topic: Topic, delayed: bool) -> Inbox:
        inbox = inbox_for(topic, delayed)
        self._readers[topic.name].append(inbox.put)
        return inbox

    def ticks(self, interruption: Interruption) -> Iterator[tuple[int, list[tuple[str, Any]]]]:
        """Each tick's samples, by topic, up to the end of the flight."""
        graph, stages, readers = self._graph, self.stages, self._readers
        gateway = stages[graph.gateway]
        for tick, nodes in graph.schedule():
            if interruption.since and graph.gateway is nodes[0]:
                gateway.outside.append(Event("stop"))
            if tick % graph.timekeeper.period == 0:
                while (wait_s := self._pacer.wait_s(tick / graph.tick_hz)) and not interruption.since:
                    time.sleep(min(wait_s, 0.1))
                self._pacer.begin(tick / graph.tick_hz)
            samples: list[tuple[str, Any]] = []
            for node in nodes:
                stage = stages[node]
                stage.ready()
                for sample in zip(node.writes, stage.fire(), strict=True):
                    samples.append(sample)
                    for put in readers[sample[0]]:
                        put(sample[1])
            yield tick, samples
            if gateway.finished:
                return

    def health(self) -> Events:
        for stage in self.stages.values():
            stage.ready()
        return tuple(
            health(stage, self._pacer if node is self._graph.timekeeper else None)
            for node, stage in self.stages.items()
        )


@contextmanager
def direct_engine(graph: Graph, options: Options) -> Iterator[Callable[[Path, Interruption], None]]:
    engine = DirectEngine(graph, options.speed)
    encoders = {name: topic.codec.encode for name, topic in graph.topics.items()}

    def fly_into(directory: Path, interruption: Interruption) -> None:
        with closing(Recording(graph, directory, options)) as recording:
            for tick, samples in engine.ticks(interruption):
                stamp = graph.stamp(tick)
                recording.write_tick(tick, [(topic, encoders[topic](stamp, sample)) for topic, sample in samples])
            recording.write_health(engine.health())

    yield fly_into
