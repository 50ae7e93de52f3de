"""Force-field guidance. The vehicle is a unit charge, and k_e = 1.

    F_goal = (-F_const + Q_goal / (|r_g|² + ε_goal²)) r̂_g          r_g = p - goal
    F_raw  = Σ Q_i / (|r_i|² + ε_obs²) r̂_i                         r_i = p - o_i
    F_obs  = F_fac tanh(|F_raw| / F_sat) F̂_raw
    v_set  = v_ideal clip(|r_g| / d_slow, 1/3, 1) unit(F_goal + F_obs - K_damping v)

The vertical part of F_raw is scaled by Q_vertical, and tanh x is taken as x up to 0.3. The speed is
never more than that from which the vehicle can stop at the goal. Once within the arrival radius
of the goal, the block asks for that position instead. A goal with a velocity is flown through at that speed.

Given a sub-goal, the field heads for that, with its repulsion weakened. It is inactive without
a target or a valid state.
"""

from dataclasses import replace
from typing import NamedTuple

from drone_vff.braking import BRAKING_PARAMETERS, Braking, braking_of, stoppable_speed
from flight_core.block import Block, Setup
from flight_core.limits import XY_SPEED_MAX
from flight_core.parameters import Parameter
from flight_core.scalar import TINY, clip, is_finite, kernel, maximum, minimum, negate, sqrt, tanh, where
from flight_core.scene import ARRIVAL_RADIUS_M, Sphere, obstacle_table
from flight_core.signals import INACTIVE, Odometry, Setpoint, go_to, is_valid, move_at, world_velocity
from flight_core.status import ACTION, Task
from flight_core.table import sum_over
from flight_core.vector import Vec3, add, add_scaled, all_finite, dot, norm, scale, sub, unit, with_z

PARAMETERS = (
    Parameter("Q_goal", -1.0, "C", -1e3, -1e-6, "Charge of the goal in the force field; negative attracts"),
    Parameter("F_goal_const", 1.0, "N", 0.0, 1e3, "Constant attraction of the goal in the force field"),
    Parameter("F_sat", 0.1, "N", 1e-6, 1e3, "Summed obstacle force at which its saturation sets in"),
    Parameter("F_fac_squash", 1.5, "N", 0.0, 1e3, "Limit of the summed obstacle force"),
    Parameter("Q_vertical_obs", 1.0, "", 0.0, 10.0, "Scales the vertical part of the obstacle force"),
    Parameter("eps_goal", 0.5, "m", 1e-3, 100.0, "Distance that softens the goal's 1/r² attraction"),
    Parameter("eps_obs", 0.3, "m", 1e-3, 100.0, "Distance that softens each obstacle's 1/r² repulsion"),
    Parameter("K_damping", 0.0, "N s/m", 0.0, 100.0, "Damping force of the force field, per velocity"),
    Parameter("v_ideal", 5.0, "m/s", 0.1, 30.0, "Cruise speed towards a goal"),
    Parameter("d_slow", 4.0, "m", 0.1, 100.0, "Distance from the target at which slowing starts"),
)
_ROUTE_REPULSION = Parameter(
    "ROUTE_REPULSION", 0.05, "", 0.0, 1.0, "Most obstacle force on a route, as a share of F_goal_const"
)

_LEFT_GOAL_M = 3.0 * ARRIVAL_RADIUS_M
"""Pushed or piloted this far from a goal that it held, the vehicle flies the field again."""
_BRAKE_SHARE, _LAG_SHARE, _APPROACH_SHARE = 0.95, 0.65, 0.17
"""A goal is braked for later and harder than an obstacle. These are shares of the deceleration and, twice, of the
loops' lag: the quickest with which neither calibrated nor derived gains overshoot (measured)."""
_BRAKING_ERROR_M_S = 2.0
"""Braking may ask for no larger a velocity error, which a slow loop would wind up on."""


class Field(NamedTuple):
    """The force field's parameters, in the order of PARAMETERS."""

    goal_charge: float
    goal_pull: float
    saturation: float
    squashed: float
    vertical: float
    eps_goal: float
    eps_obstacle: float
    damping: float
    cruise: float
    slow_distance: float


class Params(NamedTuple):
    field: Field
    obstacles: Sphere
    repulsion: float
    braking: Braking


class State(NamedTuple):
    arrived: float


class Inputs(NamedTuple):
    state: Odometry
    task: Task
    goal: Setpoint
    target: Setpoint
    """The goal itself, or a route's sub-goal."""


class Outputs(NamedTuple):
    setpoint: Setpoint
    force: Vec3


@kernel
def goal_force(field: Field, r_goal: Vec3) -> Vec3:
    coulomb = field.goal_charge / (dot(r_goal, r_goal) + field.eps_goal * field.eps_goal)
    return scale(unit(r_goal), coulomb - field.goal_pull)


@kernel
def _repulsion(obstacle: Sphere, probe: tuple[Vec3, float]) -> Vec3:
    position, softening = probe
    r = sub(position, obstacle.center)
    r_squared = dot(r, r)
    return scale(r, obstacle.charge / ((r_squared + softening * softening) * sqrt(r_squared + TINY)))


@kernel
def obstacle_force(field: Field, obstacles: Sphere, position: Vec3) -> Vec3:
    raw = sum_over(_repulsion, obstacles, (position, field.eps_obstacle))
    raw = with_z(raw, field.vertical * raw.z)
    x = norm(raw) / field.saturation
    return scale(unit(raw), field.squashed * where(x <= 0.3, x, tanh(x)))


@kernel
def _approach_speed(braking: Braking, r_goal: Vec3, velocity: Vec3) -> float:
    """The most from which the vehicle stops at the goal, after the distance that it covers while its loops lag."""
    away = unit(r_goal)
    left_m = norm(r_goal) + braking.lag_s * minimum(dot(away, velocity), 0.0)
    return stoppable_speed(braking, away.z, maximum(left_m, 0.0))


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    field, here, target = params.field, inputs.state.position, inputs.target.position
    r_target, r_goal, velocity = sub(here, target), sub(here, inputs.goal.position), world_velocity(inputs.state)
    repulsion = scale(obstacle_force(field, params.obstacles, here), params.repulsion)
    force = add_scaled(add(goal_force(field, r_target), repulsion), velocity, -field.damping)
    speed = field.cruise * clip(norm(r_target) / field.slow_distance, 1.0 / 3.0, 1.0)
    approach, through = _approach_speed(params.braking, r_goal, velocity), norm(inputs.goal.velocity)
    passes, at_last_leg = is_finite(through), norm(sub(target, inputs.goal.position)) < ARRIVAL_RADIUS_M
    speed = where(passes & at_last_leg, clip(through, speed, field.cruise), speed)
    speed = minimum(speed, where(passes, sqrt(approach * approach + through * through), approach))

    active = (inputs.task.action == ACTION.goto) & all_finite(target) & is_valid(inputs.state)
    arrived = active & negate(passes) & (norm(r_goal) < where(state.arrived > 0.0, _LEFT_GOAL_M, ARRIVAL_RADIUS_M))
    setpoint = where(arrived, go_to(inputs.goal.position), move_at(scale(unit(force), speed)))
    return State(where(arrived, 1.0, 0.0)), Outputs(
        where(active, setpoint._replace(rotation=inputs.goal.rotation), INACTIVE), force
    )


def _goal_braking(setup: Setup) -> Braking:
    full = braking_of(setup.values, setup.dt, _BRAKE_SHARE, approach_s=0.0, torque_reserve=0.0)
    followed = _BRAKING_ERROR_M_S * setup.values["MPC_XY_VEL_P_ACC"]
    return full._replace(
        tilted=min(full.tilted, followed), lag_s=_LAG_SHARE * full.lag_s, approach_s=_APPROACH_SHARE * full.lag_s
    )


def configure(setup: Setup) -> Params:
    field = Field(*(setup.values[each.name] for each in PARAMETERS))
    # The position loop would cut only the level part of a faster setpoint, which turns it off its course.
    field = field._replace(cruise=min(field.cruise, setup.values[XY_SPEED_MAX.name]))
    share = setup.values.get(_ROUTE_REPULSION.name)
    repulsion = 1.0 if share is None else min(share * field.goal_pull / max(field.squashed, TINY), 1.0)
    return Params(field, obstacle_table(setup.scene.obstacles), repulsion, _goal_braking(setup))


BORROWED = (XY_SPEED_MAX, *BRAKING_PARAMETERS)
"""The parameters of the cascade and the safety filter that say how the vehicle can brake."""
BARE = Block(
    "guidance",
    "position_hz",
    Inputs,
    Outputs,
    step,
    (*PARAMETERS, *BORROWED),
    configure,
    lambda _: State(0.0),
)
ROUTED = replace(BARE, parameters=(*BARE.parameters, _ROUTE_REPULSION))
