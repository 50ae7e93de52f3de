"""`criteria` in a batch, whose lanes keep no samples."""

import numpy as np

from flightgraph.compiled.program import Program
from flightgraph.compiled.shapes import assembler, signal_shape, slots
from flightgraph.compiled.squadron import Squadron
from flightgraph.graph import Graph
from flightgraph.manoeuvres import criteria, metrics
from flightgraph.run import Run, Series
from flightgraph.summary import PASSING

MISSED_CRITERIA = "missed_criteria"


def flown_alone(graph: Graph) -> Run:
    """With the topics of the metrics only. They are cut from the native loop's log, so no sample meets Python."""
    program = Program(graph)
    filling = program.fill(graph)
    assert filling is not None
    squadron = Squadron(program, [filling], width=1)
    log = np.empty((squadron.chunk_ticks, program.logged_slots))
    periods = {name: node.period for node in program.nodes for name in node.writes if name.endswith(metrics.TOPICS)}
    shapes = {name: signal_shape(graph.topics[name].signal) for name in periods}
    chunks: dict[str, list[np.ndarray]] = {name: [] for name in periods}
    while squadron.flying:
        rows = log[: squadron.fly_chunk(log)]
        ticks = np.rint(rows[:, 0] * graph.tick_hz)
        for name, period in periods.items():
            chunks[name].append(rows[ticks % period == 0, program.topics[name] :][:, : len(slots(shapes[name]))].copy())
    series = {}
    for name, period in periods.items():
        table = np.concatenate(chunks[name])
        stamps = period * np.arange(len(table)) * 10**9 // graph.tick_hz
        series[name] = Series(stamps / 1e9, assembler(shapes[name])(list(table.T.copy()), 0))
    return Run(graph.scenario, series, [], {}, graph.stamp(squadron.last_tick(0)) / 1e9, complete=True)


def judged_outcome(graph: Graph, outcome: str) -> str:
    """A flight that has criteria and came through is flown again alone, with the same bits, to be measured."""
    if outcome not in PASSING or not any("criteria" in craft.extras for craft in graph.scenario.crafts):
        return outcome
    return outcome if criteria.judged(flown_alone(graph), {"passed": True})["passed"] else MISSED_CRITERIA
