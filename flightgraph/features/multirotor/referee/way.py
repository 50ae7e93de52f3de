"""Whether the way is really blocked for a multirotor that has stopped, as seen from where it truly is."""

import math

from drone_vff import route
from drone_vff.obstacles import swept_gap
from flight_core import verdict
from flight_core.block import Setup
from flight_core.scene import obstacle_table
from flight_core.status import ACTION
from flight_core.vector import norm, sub, with_z
from flight_core.verdict import FLYING, Finding, found
from flightgraph.features.multirotor.referee.inputs import Inputs


def blockage(setup: Setup, inputs: Inputs) -> Finding:
    """Return why the way is blocked, or FLYING if it is open. A way must be as wide as one that a route takes."""
    here, goal, values = inputs.truth.position, inputs.goal.position, setup.values
    half_width_m = values["radius"] + route.least_gap_m(values)
    if inputs.task.action == ACTION.goto:
        routing = setup._replace(values={each.name: each.default for each in route.PARAMETERS} | dict(values))
        planned = route.replanned(routing, route.initial(routing), route.Inputs(inputs.truth, inputs.task, inputs.goal))
        no_way = found(verdict.NO_WAY, inputs.time_s, norm(sub(goal, here)), 2.0 * half_width_m)
        return no_way if math.isnan(planned.route.reach_m[0]) else FLYING  # type: ignore[index]
    end = with_z(here, goal.z if inputs.task.action == ACTION.takeoff else 0.0)
    under_ceiling = end.z + route.least_gap_m(values) < setup.scene.bounds.high.z
    is_open = under_ceiling and swept_gap(obstacle_table(setup.scene.obstacles), here, end) > half_width_m
    return FLYING if is_open else found(verdict.NO_WAY_UP_OR_DOWN, inputs.time_s, here.z, end.z)
