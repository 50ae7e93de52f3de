"""`criteria` in a batch, whose lanes keep no samples."""

from flightgraph.compiled.engine import flat_out
from flightgraph.graph import Graph
from flightgraph.manoeuvres import criteria, metrics
from flightgraph.summary import PASSING

MISSED_CRITERIA = "missed_criteria"


def judged_outcome(graph: Graph, outcome: str) -> str:
    """A flight that has criteria and came through is flown again alone, with the same bits, to be measured."""
    if outcome not in PASSING or not any("criteria" in craft.extras for craft in graph.scenario.crafts):
        return outcome
    run = flat_out(graph, only=metrics.TOPICS)
    return outcome if criteria.judged(run, {"passed": True})["passed"] else MISSED_CRITERIA
