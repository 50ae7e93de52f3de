"""Flying a scenario, from Python or the command line."""

import os
import tempfile
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from flight_core.errors import BrokenRunError, InputError, known
from flightgraph import folder
from flightgraph.build import build_graph
from flightgraph.engines.direct import DirectEngine
from flightgraph.engines.signals import Interruption, interruptible
from flightgraph.graph import Graph
from flightgraph.recording import Recording
from flightgraph.run import Collector, Run, load
from flightgraph.scenario.document import number
from flightgraph.scenario.load import Scenario, Source, load_scenario
from flightgraph.summary import BROKEN, summarise

ENGINES = ("ros", "direct")


class Options(NamedTuple):
    """How to run a flight. None of these changes its bits."""

    engine: str = "ros"
    speed: float = 0.0
    processes: bool = False
    foxglove: bool = False
    paused: bool = False
    show_progress: bool = False

    def checked(self) -> "Options":
        engine = known(self.engine, ENGINES, "engine")
        for option in ("processes", "paused"):
            if engine != "ros" and getattr(self, option):
                raise InputError(f"--{option} needs the ros engine")
        return self._replace(engine=engine, speed=number("speed", self.speed, 0.0, 1e6))


def _fly_direct(
    engine: DirectEngine, graph: Graph, directory: Path, options: Options, interruption: Interruption
) -> None:
    encoders = {name: topic.codec.encode for name, topic in graph.topics.items()}
    with closing(Recording(graph, directory, options.show_progress)) as recording:
        for tick, samples in engine.ticks(interruption):
            stamp = graph.stamp(tick)
            recording.write_tick(tick, [(topic, encoders[topic](stamp, sample)) for topic, sample in samples])
        recording.write_health(engine.health())


def record(graph: Graph, out: str | os.PathLike[str] | None, options: Options) -> Run:
    """Fly into a run's folder. The result is thinned, and a run that broke says so in its summary."""
    with interruptible() as interruption:
        if options.engine == "ros":
            from flightgraph.ros.engine import prepare

            fly_into = prepare(graph, options)
        else:
            engine = DirectEngine(graph, options.speed)

            def fly_into(directory: Path, interruption: Interruption) -> None:
                _fly_direct(engine, graph, directory, options, interruption)

        directory = folder.create(graph, out)
        try:
            fly_into(directory, interruption)
        except BrokenRunError as error:
            return folder.conclude(directory, str(error))
        return folder.conclude(directory)


def _fly_in_memory(scenario: Scenario, graph: Graph, speed: float) -> Run:
    engine, collector = DirectEngine(graph, speed), Collector()
    for tick, samples in engine.ticks(Interruption()):
        stamp = graph.stamp(tick)
        for topic, sample in samples:
            collector.add(topic, stamp, sample)
    collector.add_health(engine.health())
    run = collector.run(scenario, {})
    run.summary = summarise(run)
    return run


def fly(
    scenario: Source,
    *,
    engine: str = "direct",
    out: str | os.PathLike[str] | None = None,
    speed: float = 0.0,
    processes: bool = False,
    params: Mapping[str, Any] | None = None,
    **keys: Any,
) -> Run:
    """Fly a shipped scenario, a file or a mapping, and return every sample.

    `params` does what `--set` does, and other keywords replace scenario keys, such as `seed=3`.
    Nothing stays on disk without `out`. Raises InputError for bad input, and BrokenRunError if
    the run breaks; a flight that merely fails is returned.
    """
    options = Options(engine, speed, processes).checked()
    loaded = load_scenario(scenario, {**keys, **(params or {})})
    graph = build_graph(loaded)
    if out is None and options.engine == "direct":
        return _fly_in_memory(loaded, graph, options.speed)
    with tempfile.TemporaryDirectory() as scratch:
        run = record(graph, out or scratch, options)
        if run.outcome == BROKEN:
            raise BrokenRunError(run.summary["reason"])
        return replace(load(out or scratch), directory=Path(out) if out else None)
