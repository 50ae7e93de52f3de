"""A block that only batches have: it sums up how well the loops tracked and how hard they worked."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from flight_core import airframe
from flight_core.block import Block, Setup
from flight_core.quaternion import Quat, conjugate, multiply
from flight_core.scalar import finite_or, kernel
from flight_core.signals import Odometry, Setpoint, Wrench, world_velocity
from flight_core.vector import ZERO, Vec3, add_scaled, dot, norm, sub, times
from flightgraph.features.multirotor.multirotor_nodes import is_bare_field, is_routed
from flightgraph.graph.feature import Score
from flightgraph.graph.wire import SCORE, TRUTH, Wire


class Params(NamedTuple):
    per_torque: Vec3
    dt: float


class Inputs(NamedTuple):
    truth: Odometry
    setpoint: Setpoint
    attitude: Quat
    wrench: Wrench


class Outputs(NamedTuple):
    score: Vec3
    """Time integrals of the squared velocity error, attitude error, and torque as a share of the most."""


@kernel
def step(params: Params, sums: Vec3, inputs: Inputs) -> tuple[Vec3, Outputs]:
    slip = sub(inputs.setpoint.velocity, world_velocity(inputs.truth))
    turn = multiply(conjugate(inputs.truth.orientation), inputs.attitude)
    torque = times(inputs.wrench.torque, params.per_torque)
    squares = Vec3(
        finite_or(dot(slip, slip), 0.0),
        finite_or(4.0 * (1.0 - turn.w * turn.w), 0.0),
        finite_or(dot(torque, torque), 0.0),
    )
    sums = add_scaled(sums, squares, params.dt)
    return sums, Outputs(sums)


def configure(setup: Setup) -> Params:
    return Params(Vec3(*(1.0 / torque for torque in airframe.max_torque(setup.values))), setup.dt)


BLOCK = Block(SCORE, "position_hz", Inputs, Outputs, step, airframe.AIRFRAME, configure, lambda setup: ZERO)


_TOPICS = {"truth": TRUTH, "attitude": "setpoint/attitude", "wrench": "setpoint/wrench", "score": SCORE}
_WIRES = (
    Wire(BLOCK, {**_TOPICS, "setpoint": "setpoint/safe"}, used=is_routed),
    Wire(BLOCK, {**_TOPICS, "setpoint": "setpoint/selected"}, used=is_bare_field),
)


def _figures(last: Callable[[str], Any], flown_s: float) -> tuple[float, Vec3]:
    to_goal_m = norm(sub(last(TRUTH).position, last("mission/goal").position))
    return to_goal_m, Vec3(*(math.sqrt(max(total, 0.0) / (flown_s or 1.0)) for total in last(SCORE)))


TRACKING = Score(_WIRES, ("to_goal", "rms_velocity_error", "rms_attitude_error", "rms_torque"), _figures)
