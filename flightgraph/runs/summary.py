"""The verdict on a run, as summary.json and as a line for the terminal."""

from typing import Any

from flight_core.errors import BrokenRunError
from flight_core.table import row_at
from flightgraph.graph.feature import Catalog, catalog_of
from flightgraph.graph.gateway import REFUSED
from flightgraph.runs.decision import BROKEN, Decision, of_flight, of_vehicle
from flightgraph.runs.run import Run

_MOST_LISTED = 10


def _decided(run: Run, vehicle: str) -> Decision:
    verdicts = run.find(vehicle, "verdict")
    if verdicts is None:
        return Decision(BROKEN, False, "has no verdict in the recording")
    return of_vehicle(run.scenario, row_at(verdicts.value, -1.0), run.sim_time)


def _timing(run: Run) -> dict[str, Any]:
    paced = dict(next((figures for figures in run.health.values() if "wall_time" in figures), {}))
    wall_s = paced.get("wall_time")
    if not wall_s or not run.complete:
        return {"real_time_factor": None}
    timing: dict[str, Any] = {"real_time_factor": run.sim_time / wall_s, "wall_time": wall_s}
    if "overruns" in paced:
        timing["pacing"] = {
            **{key: int(paced[key]) for key in ("paced_ticks", "overruns")},
            **{key: paced[key] for key in ("jitter_rms_ms", "jitter_max_ms")},
        }
    timing["block_share"] = {
        name: figures["busy_s"] / wall_s for name, figures in run.health.items() if "busy_s" in figures
    }
    return timing


def _figures(run: Run, vehicle: str) -> dict[str, Any]:
    features = catalog_of(run.scenario).of(run.scenario.craft(vehicle).kind)
    return {key: figure for feature in features for key, figure in feature.figures(run, vehicle).items()}


def _without_effect(run: Run) -> list[str]:
    """Return the faults and events that the flight ended before, and the requests that were refused."""
    faults = [(each.start_s, f"the fault on {each.target}") for craft in run.scenario.crafts for each in craft.faults]
    due = sorted({*faults, *((cue.time_s, "the event") for cue in run.scenario.script)})
    late = [f"{what} at {at:g} s came after the end" for at, what in due if at > run.sim_time + 1e-9 and run.complete]
    refused = {f"refused: {event.message}": None for _, event in run.events if event.name == REFUSED}
    return [*late, *refused][:_MOST_LISTED]


def _member(run: Run, name: str, own: Decision) -> dict[str, Any]:
    reason = {"reason": own.reason} if own.reason else {}
    return {"outcome": own.outcome, **reason, **own.gaps(in_fleet=True), **_figures(run, name)}


def judged(run: Run, summary: dict[str, Any]) -> dict[str, Any]:
    """Return the summary after each feature has had its say."""
    for feature in catalog_of(run.scenario).features:
        summary = feature.judge(run, summary)
    return summary


def summarise(run: Run, problem: str | None = None, violation: str | None = None) -> dict[str, Any]:
    """Return a run's summary. `problem` is what broke the run, `violation` an invariant that failed."""
    vehicles = {craft.name: _decided(run, craft.name) for craft in run.scenario.crafts}
    flight, in_fleet = of_flight(run.scenario, vehicles, run.sim_time), "" not in vehicles
    if problem or not run.complete:
        problem = problem or "the recording ends before the flight did"
        flight = flight._replace(outcome=BROKEN, passed=False)
    reason = problem or violation or flight.reason
    summary = {
        "scenario": run.scenario.name,
        "seed": run.scenario.seed,
        "passed": flight.passed,
        "outcome": flight.outcome,
        **({"expected": run.scenario.expect} if run.scenario.expect else {}),
        **({"reason": reason} if reason else {}),
        **({"without_effect": unfelt} if (unfelt := _without_effect(run)) else {}),
        **({"parameter_notes": list(run.scenario.notes)} if run.scenario.notes else {}),
        "cut_short": not run.complete,
        "sim_time": run.sim_time,
        **flight.gaps(in_fleet),
    }
    if in_fleet:
        summary["vehicles"] = {name: _member(run, name, own) for name, own in vehicles.items()}
    else:
        summary |= _figures(run, "")
    return judged(run, summary | _timing(run))


def outcome_text(summary: dict[str, Any]) -> str:
    return f"{summary['outcome']}{', as expected' * (summary['outcome'] == summary.get('expected'))}"


def exit_status(summary: dict[str, Any]) -> int:
    return 0 if summary["passed"] else BrokenRunError.exit_status if summary["outcome"] == BROKEN else 1


def verdict_text(summary: dict[str, Any], catalog: Catalog) -> str:
    word = "PASSED" if summary["passed"] else "FAILED"
    outcome = outcome_text(summary)
    parts = [f"{word}: {summary['scenario']}: {outcome}{',' * (',' in outcome)} after {summary['sim_time']:.2f} s"]
    if summary["min_clearance"] is not None:
        parts.append(f"least clearance {summary['min_clearance']:.2f} m")
    if summary.get("min_separation") is not None:
        parts.append(f"least separation {summary['min_separation']:.2f} m")
    if summary["real_time_factor"]:
        parts.append(f"{summary['real_time_factor']:.1f}× real time")
    lines = [", ".join(parts)]
    if "reason" in summary:
        lines.append(f"  {summary['reason']}")
    for name, each in summary.get("vehicles", {}).items():
        unsaid = "reason" in each and f"{name} {each['reason']}" not in summary["reason"]
        lines.append(f"  {name}: {each['outcome']}" + (f"; {each['reason']}" if unsaid else ""))
    lines += [line for feature in catalog.features for line in feature.lines(summary)]
    if summary["outcome"] == "timeout" and not summary["passed"]:
        lines.append("  the mission was not over; if it only needs longer, raise `duration`")
    lines += [f"  {each}" for each in summary.get("without_effect", ())]
    if "pacing" in summary:
        pacing = summary["pacing"]
        busiest = sorted(summary["block_share"].items(), key=lambda share: -share[1])
        lines += [
            f"  pacing: jitter {pacing['jitter_rms_ms']:.2f} ms rms and {pacing['jitter_max_ms']:.2f} ms at most, "
            f"{pacing['overruns']} overruns in {pacing['paced_ticks']} ticks",
            "  share of the tick: " + ", ".join(f"{name} {share:.1%}" for name, share in busiest[:16]),
        ]
    return "\n".join(lines)
