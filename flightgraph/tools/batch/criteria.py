"""`criteria` in a batch, whose lanes keep no samples."""

from flightgraph.engines.compiled.engine import flat_out
from flightgraph.features.manoeuvres import criteria, metrics
from flightgraph.graph.model import Graph
from flightgraph.runs.decision import Decision

MISSED_CRITERIA = "missed_criteria"


def with_criteria(graph: Graph, decision: Decision) -> Decision:
    """A flight that has criteria and came through is flown again alone, with the same bits, to be measured."""
    if not decision.passed or not any("criteria" in craft.extras for craft in graph.scenario.crafts):
        return decision
    judged = criteria.judged(flat_out(graph, only=metrics.TOPICS), {"passed": True})
    return (
        decision
        if judged["passed"]
        else decision._replace(outcome=MISSED_CRITERIA, passed=False, reason=judged["reason"])
    )
