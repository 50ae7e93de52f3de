"""What a calibration minimises: the mean over flights of

    10 t / t_nominal  +  10 (1 - c / 0.6 m)₊²  +  3 e_v  +  5 e_q  +  20 τ

with the time t against the mission's nominal time, the least clearance c, and the root mean squares
of velocity error (m/s), attitude error (rad) and torque (share of the most). Above 45 it levels off
towards 49. A flight that fails costs 100 to 150 by how far it got, or 50 less if it did no harm.
"""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from flight_core import airframe
from flight_core.parameters import Values
from flight_core.scene import Scene
from flight_core.status import ACTION
from flight_core.vector import norm, sub
from flightgraph.base.noise import stream_seed
from flightgraph.features.multirotor.checks import MOST_HOVER_SHARE
from flightgraph.graph.model import Graph
from flightgraph.runs.decision import PASSING
from flightgraph.tools.batch.orders import Order, Result

_ROOMY_M = 0.6
_KNEE, _MOST_PASSING = 45.0, 49.0
_HARMLESS = ("timeout", "unreachable")
_INERTIA_SPREAD = 0.15
_MOST_MASS_SPREAD = 0.1


def levelled(cost: float) -> float:
    """Level a high cost off, so that a flight that passes costs less than any that fails."""
    room = _MOST_PASSING - _KNEE
    return cost if cost <= _KNEE else _MOST_PASSING - room**2 / (room + cost - _KNEE)


class MissionObjective(NamedTuple):
    length_m: float
    nominal_s: float
    mass_spread: float
    """The mass's spread: a fifth of the spare thrust, up to 10 %; in whole per cent, and so 3 % for the x500."""

    def order(self, seed: int, changes: dict[str, Any]) -> Order:
        """Return the flight in this seed's world, with a true mass and inertia that the controllers are not told."""
        mass, inertia = np.random.default_rng(stream_seed(seed, "", "calibration")).uniform(-1.0, 1.0, 2).tolist()
        return Order(
            seed,
            {
                **changes,
                "SIM_MASS_SCALE": 1.0 + self.mass_spread * mass,
                "SIM_INERTIA_SCALE": 1.0 + _INERTIA_SPREAD * inertia,
            },
        )

    def cost(self, result: Result) -> float:
        if result.outcome not in PASSING:
            left = (
                min(result.to_goal_m / self.length_m, 1.0) if self.length_m and math.isfinite(result.to_goal_m) else 1.0
            )
            return (50.0 if result.outcome in _HARMLESS else 100.0) + 50.0 * left
        squeeze = max(1.0 - result.min_clearance / _ROOMY_M, 0.0) if math.isfinite(result.min_clearance) else 0.0
        velocity, attitude, torque = result.rms
        slowness = result.sim_time / self.nominal_s
        cost = 10.0 * slowness + 10.0 * squeeze**2 + 3.0 * velocity + 5.0 * attitude + 20.0 * torque
        return levelled(cost)


def _nominal_s(scene: Scene, values: Values) -> float:
    """Return the time of straight legs, take-offs and landings at their speeds, and holds; if endless, the duration."""
    here, seconds = scene.start, 0.0
    for step in scene.mission:
        if step.action == ACTION.goto:
            there, speed = step.target, values["v_ideal"]
        elif step.action == ACTION.takeoff:
            there, speed = here._replace(z=step.target.z), values["MPC_TKO_SPEED"]
        elif step.action == ACTION.land:
            there, speed = here._replace(z=0.0), values["MPC_LAND_SPEED"]
        else:
            seconds += step.seconds
            continue
        here, seconds = there, seconds + norm(sub(here, there)) / speed
    ends = scene.mission and math.isfinite(seconds) and not scene.open_ended
    return max(seconds, 1.0) if ends else scene.duration_s


def mission_objective(graph: Graph) -> MissionObjective:
    craft = graph.scenario.crafts[0]
    values = graph.values[craft.name]
    length_m = sum(norm(sub(*leg)) for leg in pairwise([craft.scene.start, *craft.scene.goals]))
    spare = MOST_HOVER_SHARE * values["MPC_THR_MAX"] / max(airframe.hover_outputs(values)) - 1.0
    spread = min(round(spare / 5.0, 2), _MOST_MASS_SPREAD)
    return MissionObjective(length_m, _nominal_s(craft.scene, values), spread)
