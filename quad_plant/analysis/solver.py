"""Bounded Gauss-Newton with a prior on each unknown, and a covariance that allows for correlated residuals."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import lsq_linear
from scipy.sparse import csr_array

from flight_core.vector import Vec3

Flat = dict[str, float]
"""Values by key, with a vector as `key.x`, `key.y` and `key.z`."""


def flat(values: Mapping[str, Any]) -> Flat:
    parts = {f"{key}.{x}": each for key, v in values.items() if isinstance(v, Vec3) for x, each in v._asdict().items()}
    return parts | {key: value for key, value in values.items() if not isinstance(value, Vec3)}


def nested(values: Flat) -> dict[str, Any]:
    keys = dict.fromkeys(name.partition(".")[0] for name in values)
    return {key: values[key] if key in values else Vec3(*(values[f"{key}.{x}"] for x in "xyz")) for key in keys}


class Unknown(NamedTuple):
    prior: float
    spread: float
    """The prior's standard deviation. It matters only where the logs say little."""
    low: float
    high: float


class Solution(NamedTuple):
    values: Flat
    names: list[str]
    covariance: np.ndarray
    resolved: np.ndarray
    """Each unknown's share that rests on the logs, from 0 to 1, rather than on its prior."""

    @property
    def sigma(self) -> Flat:
        return dict(zip(self.names, np.sqrt(np.diag(self.covariance)).tolist(), strict=True))


class Problem(NamedTuple):
    residual: Callable[[Flat], np.ndarray]
    """Scaled so that its squared length is about the number of independent observations."""
    blocks: np.ndarray
    """The stretch of flight of each row of the residual. Rows of different stretches count as independent."""
    unknowns: Mapping[str, Unknown]
    tied: Iterable[tuple[str, ...]] = ()
    """Groups whose mean stays at that of their priors."""


def solve(problem: Problem, start: Flat, iterations: int) -> Solution:
    """Solve in units of each prior's spread. Each Jacobian serves for a few steps, as it is the dear part."""
    names = list(problem.unknowns)
    if not names:
        return Solution(start, names, np.empty((0, 0)), np.empty(0))
    prior, spread, low, high = np.array(list(problem.unknowns.values())).T
    ties = np.array([[name in group for name in names] for group in problem.tied], float).reshape(-1, len(names))
    penalty = np.eye(len(names)) + 1e10 * ties.T @ ties
    low, high = (low - prior) / spread, (high - prior) / spread

    def values(z: np.ndarray) -> Flat:
        return start | dict(zip(names, (prior + spread * z).tolist(), strict=True))

    z = np.clip((np.array([start[name] for name in names]) - prior) / spread, low, high)
    error = problem.residual(values(z))
    for _ in range(iterations):
        jacobian = np.array([(problem.residual(values(z + h)) - error) / 1e-6 for h in 1e-6 * np.eye(len(z))])
        hessian = jacobian @ jacobian.T + penalty
        root, before = np.linalg.cholesky(hessian), error @ error + z @ penalty @ z
        cost, share = before, 1.0
        for _ in range(4):
            downhill = -np.linalg.solve(root, jacobian @ error + penalty @ z)
            trial = z + share * lsq_linear(root.T, downhill, (low - z, high - z), "bvls").x
            trial = np.clip(trial, low, high)
            tried = problem.residual(values(trial))
            if tried @ tried + trial @ penalty @ trial < cost:
                z, error, cost = trial, tried, tried @ tried + trial @ penalty @ trial
            else:
                share *= 0.3
        if cost > 0.995 * before:
            break
    inverse = np.linalg.inv(hessian)
    scores = csr_array((error, (problem.blocks, np.arange(len(error))))) @ jacobian.T
    covariance = inverse @ (scores.T @ scores + np.eye(len(z))) @ inverse
    return Solution(values(z), names, covariance * np.outer(spread, spread), 1.0 - np.diag(inverse))
