"""How a Follow flight went, for summary.json and the terminal."""

from typing import Any

import numpy as np

from flight_core.follow import CONTACT, PHASE
from flight_core.vector import Vec3, norm, sub
from flightgraph.bags.codec import spell
from flightgraph.features.follow.lead_config import KEY
from flightgraph.features.follow.lead_nodes import ERROR, STATUS, lead_truth
from flightgraph.graph.wire import TRUTH
from flightgraph.runs.run import Run, Series

ENDINGS = {
    PHASE.too_far: "the lead was beyond FOLL_DIST_MAX, so it changed to position hold",
    PHASE.returning: "the lead stayed lost, so it returned to its start",
    PHASE.landing: "the lead stayed lost, so it landed",
}


def _entries(flags: Any) -> np.ndarray:
    """Return the rows at which a flag comes on."""
    return np.flatnonzero(np.diff(flags.astype(int), prepend=0) > 0)


def true_lead(run: Run, vehicle: str) -> Series | None:
    """Return the lead's true state, or None for a live lead."""
    topic = lead_truth(run.scenario.craft(vehicle).extras[KEY])
    return run.find("", topic[1:]) if topic.startswith("/") else run.find(vehicle, topic)


def distances(own: Series, lead: Series) -> np.ndarray:
    there = Vec3(*(np.interp(own.time, lead.time, axis) for axis in lead.value.position))
    return np.asarray(norm(sub(own.value.position, there)))


def figures(run: Run, vehicle: str) -> dict[str, Any]:
    """Return Follow's figures for the summary, or none for a vehicle that follows nothing."""
    status, error = (run.find(vehicle, topic) for topic in (STATUS, ERROR))
    if status is None:
        return {}
    phase, contact, _, jumps, reboots = status.value
    errors = np.asarray(norm(error.value)) if error else np.empty(0)
    errors = errors[np.isfinite(errors)]
    own, lead = run.find(vehicle, TRUTH), true_lead(run, vehicle)
    gaps = distances(own, lead) if own and lead else np.empty(0)
    gaps = gaps[np.isfinite(gaps)]
    ended = [(status.time[row], ENDINGS[phase[row]]) for row in _entries(phase >= PHASE.too_far)]
    return {
        "follow": {
            "state": spell("follow", phase[-1]),
            "lead": spell("lead", contact[-1]),
            "rms_error": float(np.sqrt(np.mean(errors * errors))) if errors.size else None,
            "max_error": float(errors.max()) if errors.size else None,
            "min_distance": float(gaps.min()) if gaps.size else None,
            "losses": len(_entries(contact == CONTACT.lost)),
            "recoveries": int(((contact[:-1] == CONTACT.lost) & (contact[1:] == CONTACT.tracked)).sum()),
            "jumps": int(np.nanmax(jumps, initial=0)),
            "reboots": int(np.nanmax(reboots, initial=0)),
            "ended": f"at {ended[-1][0]:.2f} s {ended[-1][1]}" if ended else None,
        }
    }


def sentence(follow: dict[str, Any]) -> str:
    parts = ["the lead was never heard"] * (follow["lead"] == "unseen")
    if follow["rms_error"] is not None:
        parts.append(f"{follow['rms_error']:.2f} m rms from the offset point, {follow['max_error']:.2f} m at most")
    if follow["min_distance"] is not None:
        parts.append(f"{follow['min_distance']:.2f} m from the lead at the nearest")
    parts.append(
        ", ".join(f"{key} {follow[key]}" for key in ("losses", "recoveries", "jumps", "reboots") if follow[key])
    )
    return "; ".join(filter(None, [*parts, follow["ended"]])) or follow["state"]


def lines(summary: dict[str, Any]) -> list[str]:
    followers = summary.get("vehicles", {"": summary}).items()
    return [f"  {f'{name} follow'.strip()}: {sentence(own['follow'])}" for name, own in followers if "follow" in own]
