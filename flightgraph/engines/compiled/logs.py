"""Turns what a machine has logged into a Run."""

from typing import Any

import numpy as np

from flightgraph.bags.messages import STEPWISE
from flightgraph.engines.compiled.machine import Machine
from flightgraph.engines.compiled.shapes import assembler, signal_shape
from flightgraph.graph.model import Graph
from flightgraph.graph.wire import REQUESTS
from flightgraph.runs.run import Run, Series


def sampled_topics(graph: Graph, endings: tuple[str, ...] = ("",)) -> list[str]:
    """Return the topics that carry no events, and whose names have one of these endings."""
    return [name for name, topic in graph.topics.items() if not topic.carries_events and name.endswith(endings)]


def _changes(samples: np.ndarray) -> np.ndarray:
    """Return the rows that a Run keeps of a stepwise signal: the first, each change, and the last."""
    bits = np.where(np.isnan(samples), np.nan, samples).view(np.int64)
    kept = np.ones(len(samples), bool)
    kept[1:-1] = (bits[:-2] != bits[1:-1]).any(axis=1)
    return np.flatnonzero(kept)


def _series(graph: Graph, name: str, samples: np.ndarray) -> Series:
    topic = graph.topics[name]
    rows: Any = _changes(samples) if topic.signal in STEPWISE else np.arange(len(samples))
    columns = (samples[rows] if topic.signal in STEPWISE else samples).T.copy()
    stamps: Any = graph.stamp(rows * topic.period)
    return Series(stamps / 1e9, assembler(signal_shape(topic.signal))(columns))


def logged_run(machine: Machine, number: int = 0) -> Run:
    """Return the flight of a lane that has ended, with no summary."""
    lane = machine.lanes[number]
    graph, told = lane.graph, [each for each in lane.events if not each[1].endswith(REQUESTS)]
    events = [(graph.stamp(tick) * 1e-9, event) for tick, _, sample in told for event in sample]
    series = {name: _series(graph, name, machine.take_log(number, name)) for name in machine.program.logs}
    return Run(graph.scenario, series, events, {}, graph.stamp(lane.last_tick or 0) / 1e9, complete=True)
