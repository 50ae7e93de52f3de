"""Turns what a machine has logged into a Run for each lane."""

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


def logged_runs(machine: Machine) -> list[Run]:
    """Return each lane's flight, with no summary. All of them began at the machine's tick 0, and have ended."""
    runs = []
    for lane in machine.lanes.values():
        graph, told = lane.graph, [each for each in lane.events if not each[1].endswith(REQUESTS)]
        events = [(graph.stamp(tick) * 1e-9, event) for tick, _, sample in told for event in sample]
        runs.append(Run(graph.scenario, {}, events, {}, graph.stamp(lane.last_tick or 0) / 1e9, complete=True))
    for name in machine.program.logs:
        samples, period = machine.take_log(name), machine.program.graph.topics[name].period
        for (number, lane), run in zip(machine.lanes.items(), runs, strict=True):
            run.series[name] = _series(lane.graph, name, samples[: (lane.last_tick or 0) // period + 1, :, number])
    return runs
