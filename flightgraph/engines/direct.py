"""The `direct` engine: the blocks, called in order from Python."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from flight_core.errors import InputError
from flight_core.signals import Event, Events
from flightgraph.base.interruption import Interruption
from flightgraph.base.options import Options
from flightgraph.engines.block_runner import BlockRunner, Inbox, inbox_for
from flightgraph.engines.health import health
from flightgraph.engines.pacing import Pacer
from flightgraph.engines.recording import Recording
from flightgraph.graph.model import Graph, Node, Topic


class DirectEngine:
    def __init__(self, graph: Graph, options: Options, hosted: Sequence[Node] | None = None) -> None:
        """A subclass that hosts only some of the nodes gives the others' outputs in `outputs`."""
        for node in graph.nodes:
            if node.external is not None or node.sampled:
                kind = "sampled" if node.sampled else "external"
                raise InputError(f"{node.name} is {kind}, which needs the ros engine; drop --engine direct")
        self._graph, self._options = graph, options
        self._readers: dict[str, list[Callable[[Any], None]]] = {name: [] for name in graph.topics}
        self.runners = {node: BlockRunner(graph, node, self._connect) for node in hosted or graph.nodes}
        self._pacer = Pacer(graph.pace(options.speed), graph.timekeeper.setup.dt)

    def _connect(self, topic: Topic, delayed: bool) -> Inbox:
        inbox = inbox_for(topic, delayed)
        self._readers[topic.name].append(inbox.put)
        return inbox

    def outputs(self, tick: int, node: Node) -> Any:
        runner = self.runners[node]
        runner.ready()
        return runner.fire()

    def ticks(self, interruption: Interruption) -> Iterator[tuple[int, list[tuple[str, Any]]]]:
        """Each tick's samples, by topic, up to the end of the flight."""
        graph, readers = self._graph, self._readers
        gateway = self.runners[graph.gateway]
        for tick, nodes in graph.schedule():
            if interruption.since and graph.gateway is nodes[0]:
                gateway.outside.append(Event("stop"))
            if tick % graph.timekeeper.period == 0:
                while (wait_s := self._pacer.wait_s(tick / graph.tick_hz)) and not interruption.since:
                    time.sleep(min(wait_s, 0.1))
                self._pacer.begin(tick / graph.tick_hz)
            samples: list[tuple[str, Any]] = []
            for node in nodes:
                for sample in zip(node.writes, self.outputs(tick, node), strict=True):
                    samples.append(sample)
                    for put in readers[sample[0]]:
                        put(sample[1])
            yield tick, samples
            if gateway.finished:
                return

    def health(self) -> Events:
        for runner in self.runners.values():
            runner.ready()
        timed = self._graph.timekeeper if self._graph.timekeeper in self.runners else self._graph.gateway
        return tuple(health(runner, self._pacer if node is timed else None) for node, runner in self.runners.items())

    def fly_into(self, directory: Path, interruption: Interruption) -> None:
        encoders = {name: topic.codec.encode for name, topic in self._graph.topics.items()}
        with closing(Recording(self._graph, directory, self._options)) as recording:
            for tick, samples in self.ticks(interruption):
                stamp = self._graph.stamp(tick)
                recording.write_tick(tick, [(topic, encoders[topic](stamp, sample)) for topic, sample in samples])
            recording.write_health(self.health())
