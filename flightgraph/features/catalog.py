"""The one list of features, and the entry points that hand it to the core."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flightgraph.features.boat.feature import BOAT
from flightgraph.features.estimator.feature import ESTIMATOR
from flightgraph.features.follow.feature import FOLLOW
from flightgraph.features.manoeuvres.feature import MANOEUVRES
from flightgraph.features.motor_failure.feature import MOTOR_FAILURE
from flightgraph.features.multirotor.feature import MULTIROTOR
from flightgraph.features.px4.feature import PX4
from flightgraph.features.rules.feature import RULES
from flightgraph.graph.build import checked_graph
from flightgraph.graph.feature import Catalog
from flightgraph.graph.model import Graph
from flightgraph.runs.run import Run, read_run
from flightgraph.scenario.load import Reader, Source
from flightgraph.scenario.model import Scenario

CATALOG = Catalog([MULTIROTOR, MOTOR_FAILURE, FOLLOW, RULES, MANOEUVRES, PX4, ESTIMATOR, BOAT])
"""All features. Each can change the wires of those before it, and the first one's kind of vehicle is the default."""
SHIPPED_PARAMETERS = CATALOG.parameters[MULTIROTOR.kind.name]


def load_scenario(source: Source, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """Read a shipped name, a YAML file, or a mapping with a file's keys. `overrides` are as for `--set`."""
    return Reader(source, CATALOG).under(overrides)


def load_graph(source: Source, overrides: Mapping[str, Any] | None = None, seed: int | None = None) -> Graph:
    """Build and check a scenario's graph, and print its notes. A seed replaces the scenario's."""
    return checked_graph(load_scenario(source, {**(overrides or {}), **({} if seed is None else {"seed": seed})}))


def load(directory: str | os.PathLike[str], most_samples: int | None = None, only: tuple[str, ...] = ("",)) -> Run:
    """Read a run's folder. `most_samples` thins each topic to about that many; `only` gives endings of topics."""
    return read_run(Path(directory), CATALOG, most_samples, only)
