"""Compares the two height estimates, to tell whether the Kalman height can be trusted to control."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from flightgraph.report.page import Section, Table
from flightgraph.report.plots import BLUE, GREY, ORANGE, PURPLE, Row, line, time_chart

LEAST_S = 20.0
SMOOTHING_S = 2.0
"""The span of the drift's moving mean. It takes out the waves, which the Kalman height is meant to ignore."""
MOST_DRIFT_M = 0.03
"""The most drift: a tenth of the ride height (estimate). MOST_SHORTFALL is the availability that it may lack."""
MOST_SHORTFALL = 0.01
_MOST_POINTS = 8000
_GAP_S = 0.5


class Estimates(NamedTuple):
    time: np.ndarray
    corrected: np.ndarray
    """Both heights are NaN where they are invalid."""
    kalman: np.ndarray


class Comparison(NamedTuple):
    trusted: bool
    finding: str
    rows: list[tuple[str, str, str]]
    figures: list[tuple[str, str]]


def _mm(value: float) -> str:
    return f"{1e3 * value:.1f} mm" if np.isfinite(value) else "–"


def _of_valid(figure: Callable[[np.ndarray], Any], values: np.ndarray) -> float:
    valid = values[np.isfinite(values)]
    return float(figure(valid)) if valid.size else np.nan


def _rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2)))


def _steps(time: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.asarray(abs(np.diff(values))[np.diff(time) < _GAP_S])


def _smoothed(time: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return a moving mean, which is NaN where fewer than half of the usual samples are valid."""
    valid = np.isfinite(values)
    first, last = (np.searchsorted(time, time + side * SMOOTHING_S) for side in (-0.5, 0.5))
    sums, counts = (np.append(0.0, np.cumsum(each)) for each in (np.where(valid, values, 0.0), valid))
    count = counts[last] - counts[first]
    enough = valid & (count >= 0.5 * np.median(last - first))
    return np.where(enough, (sums[last] - sums[first]) / np.maximum(count, 1.0), np.nan)


def compare(estimates: Estimates, true_m: np.ndarray | None = None) -> Comparison:
    time, corrected, kalman = estimates
    drift = _smoothed(time, kalman - corrected)
    worst_m = _of_valid(lambda valid: np.percentile(abs(valid), 99.0), drift)
    shares = [float(np.isfinite(each).mean()) for each in (corrected, kalman)]
    jitters = [_of_valid(_rms, _steps(time, each)) for each in (corrected, kalman)]
    both_s = float(np.minimum(np.diff(time), _GAP_S)[np.isfinite(drift[1:])].sum())
    doubts = {
        f"both are valid for only {both_s:.0f} s, and it takes {LEAST_S:g}": both_s < LEAST_S,
        f"it is valid {shares[1]:.1%} of the time, against {shares[0]:.1%}": shares[1] < shares[0] - MOST_SHORTFALL,
        f"it strays {_mm(worst_m)} from the corrected height, over {_mm(MOST_DRIFT_M)}": worst_m > MOST_DRIFT_M,
        f"it steps by {_mm(jitters[1])} rms, against {_mm(jitters[0])}": jitters[1] > jitters[0],
    }
    reasons = [reason for reason, holds in doubts.items() if holds]
    finding = (
        f"Keep the corrected height. The Kalman height is not shown to be fit: {'; '.join(reasons)}."
        if reasons
        else "The Kalman height is as available as the corrected one, no rougher, and does not drift from it."
    )
    rows = [
        ("Valid", f"{shares[0]:.1%}", f"{shares[1]:.1%}"),
        ("Mean", _mm(_of_valid(np.mean, corrected)), _mm(_of_valid(np.mean, kalman))),
        ("Standard deviation", _mm(_of_valid(np.std, corrected)), _mm(_of_valid(np.std, kalman))),
        ("Step between samples, rms", _mm(jitters[0]), _mm(jitters[1])),
        ("Largest step", _mm(_of_valid(np.max, _steps(time, corrected))), _mm(_of_valid(np.max, _steps(time, kalman)))),
    ]
    if true_m is not None:
        errors = [_mm(_of_valid(_rms, each - true_m)) for each in (corrected, kalman)]
        rows.append(("Error from the true height above mean water, rms", errors[0], errors[1]))
    figures = [
        ("Mean difference", _mm(_of_valid(np.mean, kalman - corrected))),
        ("Rms difference", _mm(_of_valid(_rms, kalman - corrected))),
        ("Drift, 99th percentile", _mm(worst_m)),
    ]
    return Comparison(not reasons, finding, rows, figures)


def chart(estimates: Estimates) -> Section:
    drift = _smoothed(estimates.time, estimates.kalman - estimates.corrected)
    time, corrected, kalman, drift = (each[:: -(-len(drift) // _MOST_POINTS)] for each in (*estimates, drift))
    heights = [line("corrected", time, corrected, ORANGE, width=1), line("Kalman", time, kalman, BLUE)]
    differences = [
        line("Kalman minus corrected", time, kalman - corrected, GREY, width=1),
        line(f"its mean over {SMOOTHING_S:g} s", time, drift, PURPLE),
    ]
    rows = [Row("height, m", heights), Row("difference, m", differences)]
    return Section("The two height estimates", [time_chart(rows)], wide=True)


def verdict(comparison: Comparison) -> Section:
    return Section("Which should control", [Table(("", "Corrected", "Kalman"), comparison.rows)], comparison.finding)
