"""How far flights spread under the covariance of a fitted vehicle's parameters."""

import math
from typing import Any

import numpy as np

from flight_core.quaternion import conjugate, multiply
from flight_core.table import leaves, stack
from quad_plant import detailed, model
from quad_plant.analysis import numerics
from quad_plant.analysis.fitting.rig import OF_THE_VEHICLE
from quad_plant.analysis.solver import Flat, nested
from quad_plant.rollout import rollout

_SECONDS = 1.0


def drawn(nominal: Flat, names: list[str], covariance: np.ndarray, count: int) -> list[dict[str, Any]]:
    """Return seeded draws of the vehicle's values, kept within each key's range."""
    sigma = np.sqrt(np.diag(covariance))
    sizes, axes = np.linalg.eigh(covariance / np.maximum(np.outer(sigma, sigma), 1e-300))
    # A correlation that was rounded for its file can have eigenvalues just below zero.
    draws = np.random.default_rng(0).standard_normal((count, len(sigma))) @ (axes * np.sqrt(sizes.clip(0.0))).T * sigma
    declared = [OF_THE_VEHICLE[name.partition(".")[0]] for name in names]
    values = np.clip(draws + [nominal[x] for x in names], [x.low for x in declared], [x.high for x in declared])
    return [nested(nominal | dict(zip(names, row, strict=True))) for row in values.tolist()]


def departures(quad: model.Quadrotor, draws: list[dict[str, Any]]) -> tuple[np.ndarray, np.ndarray]:
    """Return the times of an open-loop manoeuvre, and how far each draw is from `quad` then: in m, and in degrees."""
    fleet = stack([detailed.in_free_flight(values) for values in draws])
    count = math.ceil(_SECONDS / min(model.LONGEST_STEP_S, float(np.min(fleet.tau))))
    dt, start = _SECONDS / count, model.State(numerics.cruising(quad), 0.0)
    commands = numerics.manoeuvre(quad, _SECONDS, dt, together=True)
    nominal, varied = (rollout(each, start, commands, dt)[1:] for each in (quad, fleet))
    apart = np.zeros((2, count + 1, len(draws)))
    for row, ((own, _), (other, _)) in enumerate(zip(nominal, varied, strict=True), 1):
        w, *axis = leaves(multiply(conjugate(own.q_world_body), other.q_world_body))
        apart[0, row] = np.linalg.norm(np.transpose(other.p_world) - own.p_world, axis=1)
        apart[1, row] = np.degrees(2.0 * np.arctan2(np.linalg.norm(axis, axis=0), np.abs(w)))
    return np.linspace(0.0, _SECONDS, count + 1), apart
