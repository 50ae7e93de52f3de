"""Whether a flight passed, from its referees' last verdicts and what its scenario expects."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from flight_core.verdict import Verdict, sentence
from flightgraph.bags.codec import spell
from flightgraph.graph.feature import catalog_of
from flightgraph.scenario.model import Scenario

PASSING = ("arrived", "completed")
INTERRUPTED, BROKEN = "interrupted", "broken"


class Decision(NamedTuple):
    """The result of one vehicle or of a whole flight. A gap is unset if there was nothing to keep clear of."""

    outcome: str
    passed: bool
    reason: str = ""
    min_clearance: float = math.nan
    min_separation: float = math.nan
    failed_s: float = math.inf
    """When a vehicle failed, if its referee says so."""

    def gaps(self, in_fleet: bool) -> dict[str, Any]:
        """Return the least gaps, as summary.json has them."""
        names = ("min_clearance", "min_separation")[: 1 + in_fleet]
        return {name: None if math.isnan(gap_m := getattr(self, name)) else gap_m for name in names}


def of_vehicle(scenario: Scenario, verdict: Verdict, end_s: float) -> Decision:
    outcome = spell("outcome", verdict.outcome)
    reason = sentence(verdict, [craft.name for craft in scenario.crafts])
    if outcome == "flying" and scenario.open_ended:
        outcome = "completed"
    elif outcome == "flying":
        outcome, reason = INTERRUPTED, f"was stopped at {end_s:.2f} s, before it had an outcome"
    elif outcome not in PASSING:
        reason = reason or f"had the outcome {outcome} at {end_s:.2f} s, for which its referee gave no reason"
    failed_s = verdict.at_s if math.isfinite(verdict.at_s) else math.inf
    return Decision(outcome, outcome in PASSING, reason, verdict.min_clearance_m, verdict.min_separation_m, failed_s)


def _least(gaps_m: Sequence[float]) -> float:
    return min(filter(math.isfinite, gaps_m), default=math.nan)


def of_flight(scenario: Scenario, vehicles: Mapping[str, Decision], end_s: float) -> Decision:
    """Decide a flight. A fleet has its earliest failure's outcome, or with `expect` the earliest of another kind.

    The clearance of a vehicle that does not fly means something else, so it counts only if none flies.
    """
    failed = sorted((name for name in vehicles if not vehicles[name].passed), key=lambda name: vehicles[name].failed_s)
    unexpected = [name for name in failed if vehicles[name].outcome != scenario.expect]
    name = next(iter(unexpected + failed), None)
    if name is None:
        outcomes = [own.outcome for own in vehicles.values()]
        outcome, reason = scenario.expect if scenario.expect in outcomes else min(outcomes), ""
    else:
        outcome, reason = vehicles[name].outcome, f"{name} {vehicles[name].reason}".strip()
    passed = outcome == scenario.expect if scenario.expect else outcome in PASSING
    if scenario.expect and not passed:
        reason = f"{reason or f'{outcome} at {end_s:.2f} s'}, but the scenario expects the outcome {scenario.expect}"
    flying = [craft for craft in scenario.crafts if catalog_of(scenario).kinds[craft.kind].flies]
    clearance_m = _least([vehicles[craft.name].min_clearance for craft in flying or scenario.crafts])
    return Decision(outcome, passed, reason, clearance_m, _least([own.min_separation for own in vehicles.values()]))
