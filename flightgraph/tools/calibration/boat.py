"""Calibrates a hydrofoil boat's height, pitch and roll loops. It minimises the mean over runs of

    heave / 5 mm  +  |height error| / 10 mm  +  tilt / 0.2°  +  foil rate / (5°/s)  +  10 (1 - c / 0.1 m)₊²

with root mean squares once the ride has settled, and the least clearance c from ventilation. A run that
fails costs 50 to 100, by how soon. Each world has its own mass and lift slopes, and waves from any side.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import InputError
from flight_core.parameters import Values
from flightgraph.base.document import at
from flightgraph.base.noise import stream_seed
from flightgraph.features.boat import boat_nodes
from flightgraph.features.boat.parameters import GAINS
from flightgraph.runs.decision import PASSING
from flightgraph.tools.batch.orders import Order, Result, portable
from flightgraph.tools.calibration.cost import levelled
from flightgraph.tools.calibration.search import Stage
from flightgraph.tools.calibration.session import TRAINING_SEED_OFFSET, Job, failures, open_session, score
from flightgraph.tools.calibration.space import Space, matching
from foil_control import helm
from foil_control.analysis import linear

STAGE = "ride"
_TEST_WORLDS, _WORLDS, _FINAL_WORLDS = 200, 8, 64
_SPREAD = 0.1
_UNCERTAIN = ("mass", "front_lift_slope", "rear_lift_slope")
_ROOMY_M = 0.1
_MOST_FACTOR = 10.0
_LEAST_RIDE_S = 5.0


class RideObjective(NamedTuple):
    nominal: tuple[tuple[str, float, float], ...]
    """The name, value and upper limit of each uncertain constant."""
    has_waves: bool
    duration_s: float

    def order(self, seed: int, changes: dict[str, Any]) -> Order:
        *offs, turn = np.random.default_rng(stream_seed(seed, "", "calibration")).uniform(-1.0, 1.0, 4).tolist()
        pairs = zip(self.nominal, offs, strict=True)
        true = {name: min(value * (1.0 + _SPREAD * off), most) for (name, value, most), off in pairs}
        return Order(seed, changes | true | ({"SIM_SEA_TURN": 180.0 * turn} if self.has_waves else {}))

    def cost(self, result: Result) -> float:
        if result.outcome not in PASSING or not math.isfinite(result.rms.x):
            return 100.0 - 50.0 * min(np.nan_to_num(result.sim_time) / self.duration_s, 1.0)
        heave, tilt, rate = result.rms
        squeeze = max(1.0 - np.nan_to_num(result.min_clearance, nan=_ROOMY_M) / _ROOMY_M, 0.0)
        ride = heave / 0.005 + abs(result.to_goal_m) / 0.01 + math.degrees(tilt) / 0.2 + math.degrees(rate) / 5.0
        return levelled(float(ride + 10.0 * squeeze**2))


def shortfall(values: Values) -> float:
    """Return the share by which the least damping at any speed falls short, or 0 if it is enough."""
    return max(1.0 - min(linear.dampings(values).values(), default=0.0) / linear.LEAST_DAMPING, 0.0)


def _space(job: Job, only: Sequence[str]) -> Space:
    graph = job.graph
    present, declared = graph.values[""], graph.declared[""]
    tunable = {each.name for name in boat_nodes.CONTROLLER for each in graph.node(name).block.parameters if each.live}
    with at("--only"):
        names = matching(only, GAINS, declared)
        for name in names:
            if name not in tunable or not isinstance(declared[name].default, float) or name.startswith("RNGFND"):
                raise InputError(f"{name} describes the boat or its world, so it cannot be calibrated")
    units = np.array([present[name] or declared[name].default or 0.01 * declared[name].high for name in names])
    limits = np.array([(declared[name].low, declared[name].high) for name in names]).T
    lows, highs = np.sort([units / _MOST_FACTOR, units * _MOST_FACTOR], axis=0).clip(*limits)
    return Space(names, units, np.where([present[name] == 0.0 for name in names], 0.0, lows), highs)


def _stage(job: Job, only: Sequence[str]) -> Stage:
    graph, space = job.graph, _space(job, only)
    values, source = graph.values[""], graph.scenario.source
    if not values["HELM_ENABLE"]:
        raise InputError(f"{source}: the foils are disabled, so there is nothing to calibrate; set HELM_ENABLE=1")
    if linear.trim(values, values["HELM_SPEED"]) is None:
        raise InputError(f"{source}: the foils cannot carry this boat at HELM_SPEED; raise it")
    if graph.duration_s < (least_s := helm.settled_at(values) + _LEAST_RIDE_S):
        raise InputError(f"{source}: the run ends before the ride has settled; raise `duration` to {least_s:g}")
    nominal = tuple((name, values[name], graph.declared[""][name].high) for name in _UNCERTAIN)
    objective = RideObjective(nominal, boat_nodes.sea_of(graph.scenario.crafts[0]).wave_height > 0.0, graph.duration_s)
    generations = job.generations or 10 + 2 * len(space.names)
    return Stage(
        STAGE, portable(graph).to_json(), objective, space, values, shortfall, generations, _WORLDS, _FINAL_WORLDS
    )


def _score(stage: Stage, results: list[Result], candidate: dict[str, float]) -> dict[str, Any]:
    heaves = [result.rms.x for result in results if math.isfinite(result.rms.x)]
    return score(stage, results, candidate) | {"heave_rms": float(np.mean(heaves)) if heaves else None}


def calibrate(job: Job, only: Sequence[str]) -> dict[str, Any]:
    stage, seed = _stage(job, only), job.graph.seed
    start = {name: stage.values[name] for name in stage.space.names}
    with open_session(job, start) as session:
        found = session.search(stage, seed + TRAINING_SEED_OFFSET)
        before, after = stage.fly(session.run, [start, found], range(seed, seed + _TEST_WORLDS))
        scores = {STAGE: {"before": _score(stage, before, start), "after": _score(stage, after, found)}}
        undamped = f"No values of these parameters were found that keep a damping of {linear.LEAST_DAMPING:g}."
        reasons = [undamped] * bool(shortfall(stage.values | found)) + failures(scores, scores[STAGE]["after"])
        damping = {f"{speed:g}": ratio for speed, ratio in linear.dampings(stage.values | found).items()}
        measured = {"test_worlds": _TEST_WORLDS, "scores": scores, "damping": damping}
        return session.finish(stage.values, found, reasons, [], **measured)
