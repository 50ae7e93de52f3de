"""An estimator of one's own: it integrates the IMU, and each new captured pose pulls it back by fixed gains."""

from typing import NamedTuple

from flight_core.airframe import GRAVITY
from flight_core.block import Block, Setup
from flight_core.navigation import Pose
from flight_core.quaternion import (
    LEVEL,
    Quat,
    conjugate,
    from_small_rotation,
    is_rotation,
    multiply,
    normalised,
    rotate,
    to_small_rotation,
    unrotate,
)
from flight_core.sampling import Clock, is_new
from flight_core.scalar import kernel, where
from flight_core.signals import Imu, Odometry
from flight_core.vector import UP, ZERO, Vec3, add_scaled, scale, sub


class Params(NamedTuple):
    clock: Clock
    gravity: float
    dt: float


class State(NamedTuple):
    q: Quat
    velocity: Vec3
    position: Vec3


class Inputs(NamedTuple):
    time_s: float
    imu: Imu
    pose: Pose


class Outputs(NamedTuple):
    state: Odometry


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    (rates, force), pose, dt = inputs.imu, inputs.pose, params.dt
    q = normalised(multiply(state.q, from_small_rotation(scale(rates, dt))))
    velocity = add_scaled(state.velocity, add_scaled(rotate(q, force), UP, -params.gravity), dt)
    position = add_scaled(state.position, velocity, dt)

    miss, turn = sub(pose.position, position), to_small_rotation(multiply(pose.orientation, conjugate(q)))
    pulled = State(
        multiply(from_small_rotation(scale(turn, 0.1)), q),
        add_scaled(velocity, miss, 1.0),
        add_scaled(position, miss, 0.2),
    )
    fresh = is_new(params.clock, inputs.time_s) & is_rotation(pose.orientation)
    state = where(fresh, pulled, State(q, velocity, position))
    return state, Outputs(Odometry(state.position, state.q, unrotate(state.q, state.velocity), rates))


def configure(setup: Setup) -> Params:
    return Params(setup.clock("pose"), setup.values["gravity"], setup.dt)


def initial(setup: Setup) -> State:
    return State(LEVEL, ZERO, setup.scene.start)


BLOCK = Block("estimator", "imu_hz", Inputs, Outputs, step, (GRAVITY,), configure, initial)
