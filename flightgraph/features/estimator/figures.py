"""How far an estimate was from the truth, and whether its covariance said so."""

import math
from typing import Any, NamedTuple

import numpy as np

from flight_core.estimation import LOST_VARIANCE, Estimate
from flight_core.limits import TOLERANCE
from flight_core.quaternion import conjugate, multiply, to_small_rotation
from flight_core.signals import Odometry
from flight_core.vector import sub
from flightgraph.features.estimator.estimator_nodes import STATUS, estimates
from flightgraph.graph.feature import Summary
from flightgraph.graph.wire import TRUTH
from flightgraph.report.view import pick
from flightgraph.runs.run import Run, Series

PARTS = ("position", "velocity", "attitude")


class Error(NamedTuple):
    """An estimate less the truth, with a row for each sample or lane. The covariance is NaN where there is none."""

    value: np.ndarray
    covariance: np.ndarray

    @property
    def nees(self) -> np.ndarray:
        """The normalised estimation error squared, whose mean is 3 if the covariance is honest."""
        known = np.isfinite(self.covariance).all(axis=(1, 2))
        known[known] = np.linalg.det(self.covariance[known]) > 0.0
        found, value = np.full(len(known), np.nan), self.value[known]
        found[known] = np.einsum("ni,ni->n", value, np.linalg.solve(self.covariance[known], value[..., None])[..., 0])
        return found


def errors(truth: Odometry, estimate: Odometry | Estimate) -> dict[str, Error]:
    """Return the errors of position, of velocity in the body frame, and of attitude about the world's axes."""
    turn = to_small_rotation(multiply(estimate.orientation, conjugate(truth.orientation)))
    values = [
        np.column_stack(x) for x in (sub(estimate.position, truth.position), sub(estimate.linear, truth.linear), turn)
    ]
    covariances = [np.full((len(values[0]), 3, 3), np.nan) for _ in PARTS]
    if isinstance(estimate, Estimate):
        stated = (estimate.position_covariance, estimate.linear_covariance, estimate.orientation_covariance)
        covariances = [np.column_stack(each).reshape(-1, 3, 3) for each in stated]
        covariances[0][(covariances[0] >= LOST_VARIANCE).any(axis=(1, 2))] = np.nan
    return {part: Error(*each) for part, *each in zip(PARTS, values, covariances, strict=True)}


def errors_over_time(truth: Series, sensed: Series) -> tuple[np.ndarray, dict[str, Error]]:
    time, true_rows, own_rows = np.intersect1d(truth.time, sensed.time, return_indices=True)
    with np.errstate(all="ignore"):
        return time, errors(pick(truth.value, true_rows), pick(sensed.value, own_rows))


def _mean(values: np.ndarray) -> float | None:
    return float(values[known].mean()) if (known := np.isfinite(values)).any() else None


def figures(run: Run, vehicle: str) -> Summary:
    craft = run.scenario.craft(vehicle)
    found: Summary = (
        {"tolerance_m": craft.parameters.values[TOLERANCE.name]} if {"estimator", "tolerance"} & {*craft.extras} else {}
    )
    truth, sensed, status = (run.find(vehicle, topic) for topic in (TRUTH, "odom", STATUS))
    if not (estimates(craft) and truth and sensed):
        return found
    of_estimate: dict[str, Any] = {}
    with np.errstate(all="ignore"):
        for (part, error), unit in zip(errors_over_time(truth, sensed)[1].items(), ("m", "m_s", "deg"), strict=True):
            square = _mean((error.value**2).sum(axis=1))
            of_estimate[f"{part}_rms_{unit}"] = square and square**0.5 * (math.degrees(1.0) if unit == "deg" else 1.0)
            of_estimate[f"{part}_nees"] = _mean(error.nees)
    if status and hasattr(status.value, "resets"):
        of_estimate["resets"] = int(np.nan_to_num(status.value.resets).max())
    return found | {"estimate": of_estimate}


def lines(summary: Summary) -> list[str]:
    said = []
    for name, own in summary.get("vehicles", {"": summary}).items():
        rms = [own.get("estimate", {}).get(key) for key in ("position_rms_m", "velocity_rms_m_s", "attitude_rms_deg")]
        if None not in rms:
            said.append(
                "  {}the estimate was off by {:.3f} m, {:.3f} m/s and {:.2f}° RMS".format(name and f"{name}: ", *rms)
            )
    return said
