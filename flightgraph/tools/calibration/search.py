"""One stage of a calibration: CMA-ES over some parameters, in new worlds at each generation."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from cmaes import CMA
from threadpoolctl import threadpool_limits

from flightgraph.tools.batch.orders import Order, Result, fly_orders
from flightgraph.tools.batch.workers import Map
from flightgraph.tools.calibration.space import Space

Candidate = dict[str, float]

_JOB_WORLDS = 8
_FIRST_SPREAD = 0.35
_UNSTABLE_COST = 200.0
"""The least cost of a candidate that misses a margin, which is above that of any flight."""
_FINALISTS = 6


class Objective(Protocol):
    def order(self, seed: int, changes: dict[str, Any]) -> Order: ...

    def cost(self, result: Result) -> float: ...


def _fly_job(
    document: str, objective: Objective, seeds: Sequence[int], candidates: Sequence[Candidate]
) -> list[list[Result]]:
    """Fly each candidate in a few worlds, so that a worker plans each world's route once for all of them."""
    worlds = [objective.order(seed, {}) for seed in seeds]
    results = fly_orders(
        document, [world._replace(changes=candidate | world.changes) for candidate in candidates for world in worlds]
    )
    return [results[first : first + len(seeds)] for first in range(0, len(results), len(seeds))]


class Stage(NamedTuple):
    name: str
    document: str
    objective: Objective
    space: Space
    values: dict[str, Any]
    """All of the vehicle's values, at the start."""
    shortfall: Callable[[dict[str, Any]], float]
    """How far some values are from the least margins; 0 if they keep them."""
    generations: int
    worlds: int
    """The number of worlds for each generation."""
    final_worlds: int
    constrained: bool = True
    """Whether the search is held to the margins."""

    def fly(self, run: Map, candidates: Sequence[Candidate], seeds: range) -> list[list[Result]]:
        """Fly each candidate in each world, and return the results by candidate."""
        jobs = (
            (self.document, self.objective, seeds[first : first + _JOB_WORLDS], candidates)
            for first in range(0, len(seeds), _JOB_WORLDS)
        )
        return [list(itertools.chain(*parts)) for parts in zip(*run(_fly_job, jobs), strict=True)] if candidates else []

    def mean_cost(self, results: Sequence[Result]) -> float:
        return math.fsum(map(self.objective.cost, results)) / len(results)

    def costs(self, run: Map, candidates: Sequence[Candidate], seeds: range) -> list[float]:
        """Return each candidate's cost. One that misses a margin is not flown, and costs more than any that is."""
        missing = [0.0] * len(candidates)
        if self.constrained:
            missing = list(run(self.shortfall, [(self.values | each,) for each in candidates]))
        flown = iter(self.fly(run, [each for each, miss in zip(candidates, missing, strict=True) if not miss], seeds))
        return [_UNSTABLE_COST + miss if miss else self.mean_cost(next(flown)) for miss in missing]

    @property
    def seeds_needed(self) -> int:
        return self.generations * self.worlds + self.final_worlds


class Search:
    """A stage's CMA-ES. It is deterministic, so telling it the costs of earlier generations again restores it."""

    def __init__(self, stage: Stage, first_seed: int) -> None:
        self._stage, self._first_seed = stage, first_seed
        space = stage.space
        start = np.clip([stage.values[name] for name in space.names], space.lows, space.highs)
        self._start = dict(zip(space.names, start.tolist(), strict=True))
        # CMA-ES needs two dimensions, so a single parameter gets an idle companion.
        idle = [0.0] * (len(space.names) == 1)
        self._optimiser = CMA(
            np.append(space.point(start), idle),
            _FIRST_SPREAD,
            np.vstack([space.bounds, *([-1e3, 1e3] for _ in idle)]),
            seed=first_seed % 2**32,
            population_size=6 + 2 * math.ceil(2.5 * math.log(len(space.names) + 1)),
        )
        self._leaders: list[Candidate] = []

    def _candidate(self, point: np.ndarray) -> Candidate:
        return self._stage.space.values(point[: len(self._start)])

    def generations(self, run: Map, recorded: Sequence[list[float]]) -> Iterator[list[float]]:
        """Yield each generation's costs. Those already recorded are not flown again."""
        stage = self._stage
        for generation in range(stage.generations):
            with threadpool_limits(1):  # Idle BLAS threads would spin against the workers.
                points = [self._optimiser.ask() for _ in range(self._optimiser.population_size)]
                candidates = [self._candidate(point) for point in points]
                first = self._first_seed + generation * stage.worlds
                seeds = range(first, first + stage.worlds)
                costs = recorded[generation] if generation < len(recorded) else stage.costs(run, candidates, seeds)
                self._optimiser.tell(list(zip(points, costs, strict=True)))
            if min(costs) < _UNSTABLE_COST:
                self._leaders.append(candidates[int(np.argmin(costs))])
            yield costs

    def winner(self, run: Map) -> Candidate:
        """Return the best, in new worlds, of the start within its limits, the search's mean and its last leaders."""
        stage = self._stage
        finalists = [self._start, self._candidate(self._optimiser.mean), *self._leaders[-_FINALISTS:]]
        end = self._first_seed + stage.seeds_needed
        return finalists[int(np.argmin(stage.costs(run, finalists, range(end - stage.final_worlds, end))))]
