"""Flying a scenario, from Python or the command line."""

import tempfile
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from flight_core.errors import BrokenRunError
from flightgraph.base.folder import Out
from flightgraph.base.interruption import interruptible
from flightgraph.base.options import Options
from flightgraph.engines import finish
from flightgraph.engines.direct import DirectEngine
from flightgraph.engines.ros.engine import ros_engine
from flightgraph.features.catalog import load, load_graph
from flightgraph.graph.model import Graph
from flightgraph.runs.decision import BROKEN
from flightgraph.runs.folder import create_run
from flightgraph.runs.run import Run
from flightgraph.runs.summary import summarise
from flightgraph.scenario.load import Source


def record(graph: Graph, out: Out, options: Options) -> Run:
    """Fly into a run's folder. The result is thinned, and a run that broke says so in its summary."""
    engine = (
        ros_engine(graph, options) if options.engine == "ros" else nullcontext(DirectEngine(graph, options).fly_into)
    )
    with interruptible() as interruption, engine as fly_into:
        directory = create_run(graph, out)
        try:
            fly_into(directory, interruption)
        except BrokenRunError as error:
            return finish.conclude(directory, str(error))
        return finish.conclude(directory)


def fly_in_memory(graph: Graph, options: Options) -> Run:
    run = DirectEngine(graph, options, in_memory=True).fly_in_memory()
    run.summary = summarise(run)
    return run


def fly(
    scenario: Source,
    *,
    engine: str = "direct",
    out: Out = None,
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
    graph = load_graph(scenario, {**keys, **(params or {})})
    recorded = any(x.needs_recording(craft) for craft in graph.scenario.crafts for x in graph.catalog.of(craft.kind))
    if out is None and options.engine != "ros" and not recorded:
        return fly_in_memory(graph, options)
    with tempfile.TemporaryDirectory() as scratch:
        run = record(graph, out or scratch, options)
        if run.outcome == BROKEN:
            raise BrokenRunError(run.summary["reason"])
        return replace(load(run.directory or scratch), directory=run.directory if out else None)
