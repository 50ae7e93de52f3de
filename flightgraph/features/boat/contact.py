"""Whether `foil run` kept contact with the boat: measured by the bridge, saved in the run's folder, and judged."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from flightgraph.base import disk
from flightgraph.runs.decision import BROKEN
from flightgraph.runs.run import Run

BUS_FILE = "bus.json"
UNHEARD, LOST = "boat_unheard", "boat_lost"


class Silences:
    """The intervals between events that should keep coming. One that is longer than a limit is a loss."""

    def __init__(self) -> None:
        self.last: float | None = None
        self.losses, self.longest_s = 0, 0.0

    def end(self, at: float, limit_s: float) -> None:
        """End the present silence."""
        since = at if self.last is None else self.last
        self.losses += at - since > limit_s
        self.last, self.longest_s = max(since, at), max(self.longest_s, at - since)


class Contact:
    """Measures gaps in the boat's height frames and in our commands, on the bridge's clock."""

    def __init__(self, limit_s: float) -> None:
        self.limit_s = limit_s
        self.seconds = defaultdict[str, float](float)
        """The time spent in FBWA, and in neutral for each cause."""
        self._heights, self._commands = Silences(), Silences()
        self._closed = False

    def heard(self, at: float) -> None:
        """Note that a working sensor's height frame arrived."""
        if not self._closed:
            self._heights.end(at, self.limit_s)

    def commanded(self, at: float, sent: bool) -> None:
        if not self._closed and (sent or self._commands.last is None):
            self._commands.end(at, self.limit_s)

    def close(self, at: float) -> None:
        """Stop measuring: the run is ending, so the boat may fall silent from now on."""
        if not self._closed:
            for silences in (self._heights, self._commands):
                if silences.last is not None:
                    silences.end(at, self.limit_s)
        self._closed = True

    def figures(self) -> dict[str, Any]:
        return {
            "heard": self._heights.last is not None,
            "losses": self._heights.losses,
            "longest_silence": self._heights.longest_s,
            "send_outages": self._commands.losses,
            "longest_send_outage": self._commands.longest_s,
            "seconds": {state: round(spent_s, 3) for state, spent_s in self.seconds.items()},
        }


def save(directory: Path, figures: dict[str, Any]) -> None:
    """Write bus.json. A run first saves no figures, so that it cannot pass if it later fails to save them."""
    with disk.writing(f"cannot write {directory / BUS_FILE}", "make room"):
        disk.replace_text(directory / BUS_FILE, json.dumps(figures, indent=2) + "\n")


def _failure(bus: dict[str, Any]) -> tuple[str, str] | None:
    """Return the outcome and the reason if contact was lost or never made."""
    if not bus["heard"]:
        return UNHEARD, "no working height sensor was heard (0x011, 0x012); check the wiring, --channel and --bitrate"
    if bus["losses"]:
        return LOST, f"the heights fell silent for up to {bus['longest_silence']:.2f} s (losses: {bus['losses']})"
    if bus["send_outages"]:
        return LOST, f"the rear foil's command could not be sent for up to {bus['longest_send_outage']:.2f} s"
    return None


def judged(run: Run, summary: dict[str, Any]) -> dict[str, Any]:
    """Return the summary with `bus`, if the run was on one, and failed unless it kept contact."""
    if run.directory is None or not (path := run.directory / BUS_FILE).exists():
        return summary
    try:
        failure = _failure(bus := json.loads(path.read_bytes()))
    except (OSError, ValueError, LookupError, TypeError):
        if summary["outcome"] == BROKEN:
            return summary
        reason = f"{BUS_FILE} is unfinished or damaged, so it is not known whether the boat was heard"
        return summary | {"passed": False, "outcome": BROKEN, "reason": reason}
    if failure and summary["passed"]:
        summary = summary | {"passed": False, "outcome": failure[0], "reason": failure[1]}
    return summary | {"bus": bus}
