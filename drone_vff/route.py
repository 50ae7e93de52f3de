"""Leads the field along a planned route, by a sub-goal that moves ahead of the vehicle.

It plans when the goal changes, and when the vehicle has been taken well off the route. With no
way through, no goal or no valid state, it gives no sub-goal.

In a landing it gives one only if the way down is not clear, and only until the vehicle is over a better spot.
"""

from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from drone_vff.landing_spot import way_aside
from drone_vff.obstacles import barriers, flyable
from drone_vff.planner import Terrain, plan
from flight_core.airframe import RADIUS
from flight_core.block import Block, Setup
from flight_core.limits import SAFE_MARGIN
from flight_core.parameters import Parameter, Values, fixed
from flight_core.scalar import NAN, clip, is_finite, kernel, maximum, minimum, nearest_integer, negate, where
from flight_core.scene import EVERYWHERE
from flight_core.signals import INACTIVE, Odometry, Setpoint, go_to, is_valid
from flight_core.status import ACTION, MODE, ModeStatus, Task
from flight_core.table import row_at
from flight_core.vector import NO_VECTOR, Vec3, add_scaled, all_finite, dot, norm, sub

PARAMETERS = (
    Parameter("ROUTE_CLEARANCE", 1.4, "m", 0.2, 20.0, "Gap from obstacles that a route prefers"),
    Parameter("ROUTE_LOOKAHEAD", 5.0, "m", 0.5, 50.0, "Distance to a route's sub-goal where the way is open"),
    fixed("ROUTE_CLIMB_COST", 2.0, "", 1.0, 20.0, "Level metres that a route would fly to save one up or down"),
    SAFE_MARGIN,
    RADIUS,
)

_STRAYED_M = 2.0
_OFF_ROUTE_M = 0.4
_REACH_AT_REST_M = 0.7
_REACH_S = 1.5
_ROOM_TO_PASS_M = 0.05
"""A gap must leave this much beyond the safety margin, or the filter would stop the vehicle in it."""
_OVER_THE_SPOT_M = 0.3
_ON_THE_GROUND = Vec3(0.0, 0.0, -1.0)
"""Stands for the goal in a landing. No real goal is under the ground."""


class Waypoint(NamedTuple):
    point: Vec3
    reach_m: float


class Params(NamedTuple):
    confined: float
    """Whether there are obstacles or bounds. Without them a landing needs no plan."""


class State(NamedTuple):
    goal: Vec3
    """What was planned for."""
    route: Waypoint
    """A table. With no way through, it stays at the place of planning and has no reach."""
    last_row: float
    progress: float
    """How far along the route the vehicle is, in rows."""


class Inputs(NamedTuple):
    state: Odometry
    task: Task
    goal: Setpoint
    mode: ModeStatus = ModeStatus(NAN)
    selected: Setpoint = INACTIVE
    """The modes' setpoint. In a landing, its position is over the spot."""


class Outputs(NamedTuple):
    subgoal: Setpoint


@kernel
def _place(state: State, progress: float) -> tuple[Waypoint, Vec3]:
    """The route at this progress, and its step to the next row."""
    row = clip(nearest_integer(progress - 0.5), 0.0, state.last_row - 1.0)
    here, following = row_at(state.route, row), row_at(state.route, row + 1.0)
    along, fraction = sub(following.point, here.point), progress - row
    reach_m = here.reach_m + fraction * (following.reach_m - here.reach_m)
    return Waypoint(add_scaled(here.point, along, fraction), reach_m), along


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs, bool]:
    """Move the sub-goal on. The third result says that a new plan is due, in which case the others are void."""
    here = inputs.state.position
    place, along = _place(state, state.progress)
    off_m = norm(sub(here, place.point))
    landing = inputs.mode.mode == MODE.land
    goal = where(landing, _ON_THE_GROUND, inputs.goal.position)
    # While the land detector lowers the thrust there is no spot, and no need of one.
    aim = where(landing, inputs.selected.position, where(inputs.task.action == ACTION.goto, goal, NO_VECTOR))
    wanted = all_finite(aim) & is_valid(inputs.state) & (negate(landing) | (params.confined > 0.0))
    planned = (norm(sub(goal, state.goal)) == 0.0) & (off_m < _STRAYED_M)

    spacing_m = maximum(norm(along), 1e-6)
    gained = dot(sub(here, place.point), along) / (spacing_m * spacing_m)
    progress = where(wanted & planned, clip(state.progress + gained, 0.0, state.last_row), state.progress)
    there = landing & (state.progress == state.last_row)
    nearly_there = landing & planned & ((state.last_row - progress) * spacing_m < _OVER_THE_SPOT_M)
    progress = where(there | nearly_there, state.last_row, progress)
    # Off the route a slow vehicle looks less far, so one that the safety filter has stopped heads back to it.
    on_route = maximum(1.0 - off_m * (1.0 / _OFF_ROUTE_M), 0.0)
    reach_m = minimum(place.reach_m, _REACH_AT_REST_M + _REACH_S * norm(inputs.state.linear) + on_route * place.reach_m)
    routed = wanted & is_finite(place.reach_m) & negate(there)
    subgoal = _place(state, where(routed, minimum(progress + reach_m / spacing_m, state.last_row), 0.0))[0].point
    outputs = Outputs(where(routed, go_to(subgoal), INACTIVE))
    planned_for = where(negate(landing) & (state.goal.z < 0.0), NO_VECTOR, state.goal)
    return State(planned_for, state.route, state.last_row, progress), outputs, wanted & negate(planned)


def _state(goal: Vec3, points: Any, reaches_m: Any) -> State:
    return State(goal, Waypoint(Vec3(*points), reaches_m), len(reaches_m) - 1.0, 0.0)


def _no_route(goal: Vec3, place: Vec3) -> State:
    return _state(goal, np.transpose([place, place]), np.full(2, NAN))


def least_gap_m(values: Values) -> float:
    """Return what a way through must leave on each side of the vehicle."""
    return float(values["SAFE_MARGIN"]) + _ROOM_TO_PASS_M


def replanned(setup: Setup, state: State, inputs: Inputs) -> State:
    values, start, goal = setup.values, inputs.state.position, inputs.goal.position
    floor_m = least_gap_m(values)
    terrain = Terrain(
        barriers(setup.scene, values["radius"]),
        flyable(setup.scene),
        floor_m,
        max(values["ROUTE_CLEARANCE"], 2.0 * floor_m),
        values["ROUTE_LOOKAHEAD"],
        values["ROUTE_CLIMB_COST"],
    )
    with np.errstate(over="ignore", invalid="ignore"):  # An absurd sensed position merely has no route.
        if inputs.mode.mode == MODE.land:
            named = inputs.task.action == ACTION.land and all_finite(goal)
            goal, found = _ON_THE_GROUND, way_aside(terrain, start, inputs.selected.position, named)
        else:
            found = plan(terrain, start, goal)
    return _state(goal, *found) if found else _no_route(goal, start)


def _points(state: State) -> np.ndarray:
    return np.asarray(np.array(state.route.point)[:, np.isfinite(state.route.reach_m)])


def configure(setup: Setup) -> Params:
    return Params(float(bool(setup.scene.obstacles) or setup.scene.bounds != EVERYWHERE))


def initial(setup: Setup) -> State:
    if setup.scene.obstacles:
        import_module("drone_vff.roadmap")  # SciPy loads here: only in this block's host, and before the flight.
    return _no_route(NO_VECTOR, NO_VECTOR)


BLOCK = Block(
    "route", "position_hz", Inputs, Outputs, step, PARAMETERS, configure, initial, renew=replanned, plan=_points
)
