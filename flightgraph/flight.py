"""Flying a scenario, from Python or the command line."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from flight_core.errors import BrokenRunError
from flightgraph import folder
from flightgraph.build import build_graph
from flightgraph.engines.direct import DirectEngine, direct_engine
from flightgraph.engines.signals import Interruption, interruptible
from flightgraph.graph import Graph
from flightgraph.options import Options
from flightgraph.ros.engine import ros_engine
from flightgraph.run import Collector, Run, load
from flightgraph.scenario.load import Scenario, Source, load_scenario
from flightgraph.summary import BROKEN, summarise


def record(graph: Graph, out: str | os.PathLike[str] | None, options: Options) -> Run:
    """Fly into a run's folder. The result is thinned, and a run that broke says so in its summary."""
    engine = {"ros": ros_engine, "direct": direct_engine}[options.engine]
    with interruptible() as interruption, engine(graph, options) as fly_into:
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
