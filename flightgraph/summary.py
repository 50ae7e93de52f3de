"""The verdict on a run, as summary.json and as a line for the terminal."""

import math
from collections.abc import Sequence
from typing import Any

from flight_core.errors import BrokenRunError
from flightgraph.bags.codec import spell
from flightgraph.foil import contact
from flightgraph.foil import figures as boat
from flightgraph.foil.sea import BOAT
from flightgraph.gateway import REFUSED
from flightgraph.leads import figures as follow
from flightgraph.manoeuvres import criteria
from flightgraph.run import Run
from flightgraph.scenario.model import Craft

PASSING = ("arrived", "completed")
BROKEN = "broken"
_MOST_LISTED = 10


def _vehicle_summary(run: Run, vehicle: str) -> dict[str, Any]:
    verdicts = run.series.get(run.scenario.path(vehicle, "verdict"))
    if verdicts is None:
        return {"outcome": BROKEN, "min_clearance": None}
    outcome, clearance_m = spell("outcome", verdicts.value.outcome[-1]), float(verdicts.value.min_clearance_m[-1])
    if outcome == "flying":
        outcome = "completed" if run.scenario.open_ended else "interrupted"
    return {"outcome": outcome, "min_clearance": clearance_m if math.isfinite(clearance_m) else None}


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
    return follow.figures(run, vehicle) | boat.figures(run, vehicle)


def _without_effect(run: Run) -> list[str]:
    """The faults and events that the flight ended before, and the requests that were refused."""
    faults = [(each.start_s, f"the fault on {each.target}") for craft in run.scenario.crafts for each in craft.faults]
    due = sorted({*faults, *((cue.time_s, "the event") for cue in run.scenario.script)})
    late = [f"{what} at {at:g} s came after the end" for at, what in due if at > run.sim_time + 1e-9 and run.complete]
    refused = {f"refused: {event.message}": None for _, event in run.events if event.name == REFUSED}
    return [*late, *refused][:_MOST_LISTED]


def fleet_outcome(outcomes: list[str]) -> str:
    """Its first failure, if it has one."""
    return next((each for each in outcomes if each not in PASSING), min(outcomes))


def fleet_clearance(crafts: Sequence[Craft], clearances_m: Sequence[float | None]) -> float | None:
    """The least of the members'. A boat's is its margin from ventilating, so it counts only among boats."""
    only_boats = all(craft.kind == BOAT for craft in crafts)
    counted = [gap_m for craft, gap_m in zip(crafts, clearances_m, strict=True) if only_boats or craft.kind != BOAT]
    return min((gap_m for gap_m in counted if gap_m is not None and math.isfinite(gap_m)), default=None)


def summarise(run: Run, problem: str | None = None, violation: str | None = None) -> dict[str, Any]:
    """`problem` is what broke the run, `violation` an invariant that failed."""
    vehicles = {
        craft.name: _vehicle_summary(run, craft.name) | _figures(run, craft.name) for craft in run.scenario.crafts
    }
    outcome = fleet_outcome([each["outcome"] for each in vehicles.values()])
    if problem or not run.complete:
        outcome, problem = BROKEN, problem or "the recording ends before the flight did"
    summary = {
        "scenario": run.scenario.name,
        "seed": run.scenario.seed,
        "passed": outcome in PASSING,
        "outcome": outcome,
        **({"reason": problem or violation} if problem or violation else {}),
        **({"without_effect": unfelt} if (unfelt := _without_effect(run)) else {}),
        "cut_short": not run.complete,
        "sim_time": run.sim_time,
        "min_clearance": fleet_clearance(run.scenario.crafts, [each["min_clearance"] for each in vehicles.values()]),
        **({"vehicles": vehicles} if "" not in vehicles else _figures(run, "")),
        **_timing(run),
    }
    return contact.judged(run.directory, criteria.judged(run, summary))


def exit_status(summary: dict[str, Any]) -> int:
    return 0 if summary["passed"] else BrokenRunError.exit_status if summary["outcome"] == BROKEN else 1


def verdict_text(summary: dict[str, Any]) -> str:
    word = "PASSED" if summary["passed"] else "FAILED"
    parts = [f"{word}: {summary['scenario']}: {summary['outcome']} after {summary['sim_time']:.2f} s"]
    if summary["min_clearance"] is not None:
        parts.append(f"least clearance {summary['min_clearance']:.2f} m")
    if summary["real_time_factor"]:
        parts.append(f"{summary['real_time_factor']:.1f}× real time")
    lines = [", ".join(parts)]
    lines += [f"  {name}: {each['outcome']}" for name, each in summary.get("vehicles", {}).items()]
    lines += follow.lines(summary) + boat.lines(summary) + criteria.lines(summary)
    if summary["outcome"] == "timeout":
        lines.append("  the mission was not over; if it only needs longer, raise `duration`")
    if "reason" in summary:
        lines.append(f"  {summary['reason']}")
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
