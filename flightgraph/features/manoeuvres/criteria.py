"""Judges a flight by its scenario's `criteria`, and by the plant's own."""

import math
import textwrap
from typing import Any

from flightgraph.features.manoeuvres import metrics
from flightgraph.features.manoeuvres.manoeuvre_config import PLANT_METRICS
from flightgraph.report.view import View
from flightgraph.runs.run import Run, read_run
from flightgraph.scenario.model import Craft

_MOST_SAMPLES = 250_000
"""The most samples of one topic: four minutes at 1 kHz. A longer recording is thinned evenly."""

Band = dict[str, float]


def bands(craft: Craft) -> dict[str, Band]:
    if "criteria" not in craft.extras:
        return {}
    return {name: {"max": 0.0} for name in PLANT_METRICS} | dict(craft.extras["criteria"])


def is_met(value: float | None, band: Band) -> bool:
    """Return whether a metric is in its band. One that could not be measured is not."""
    return value is not None and band.get("min", -math.inf) <= value <= band.get("max", math.inf)


def band_text(band: Band) -> str:
    if len(band) == 1:
        return f"at least {band['min']:g}" if "min" in band else f"at most {band['max']:g}"
    return f"{band['min']:g} to {band['max']:g}" if band["min"] < band["max"] else f"{band['min']:g}"


def value_text(value: float | None) -> str:
    return "not reached" if value is None else f"{value:.4g}"


def key_of(craft: Craft, metric: str) -> str:
    return f"{craft.name}/{metric}" if craft.name else metric


def judged(run: Run, summary: dict[str, Any]) -> dict[str, Any]:
    """Return the summary with `metrics`, if a vehicle has a trajectory or criteria, and failed if it missed one."""
    crafts = [craft for craft in run.scenario.crafts if craft.extras.keys() & {"criteria", "trajectory"}]
    if not crafts or not run.complete:
        return summary
    if run.directory:  # A folder's run was thinned for its report.
        run = read_run(run.directory, run.scenario.schema, _MOST_SAMPLES, metrics.TOPICS)
    measured: dict[str, float] = {}
    missed = []
    for craft in crafts:
        own = metrics.measure(View(run, craft))
        measured |= {key_of(craft, name): value for name, value in own.items()}
        missed += [
            f"{key_of(craft, name)} is {value_text(own.get(name))}, and should be {band_text(band)}"
            for name, band in bands(craft).items()
            if not is_met(own.get(name), band)
        ]
    earlier = [] if summary["passed"] else [summary["reason"]]
    failure = {"passed": False, "reason": "; ".join(earlier + missed)} if missed else {}
    return summary | failure | {"metrics": measured}


def lines(summary: dict[str, Any]) -> list[str]:
    """Return the metrics as lines for the terminal, without those that are 0."""
    shown = [f"{name}={value:.3g}" for name, value in summary.get("metrics", {}).items() if value]
    return textwrap.wrap(", ".join(shown), 110, initial_indent="  ", subsequent_indent="  ")
