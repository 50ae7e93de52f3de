"""The IMU of a vehicle with an estimator, which also feels the jolt of touching down.

The plant's ground stops a vehicle dead, with no force. An estimator that integrated the plain IMU would go on sinking.
"""

from dataclasses import replace
from typing import NamedTuple

from flight_core import imu
from flight_core.block import Setup
from flight_core.quaternion import rotate, unrotate
from flight_core.scalar import kernel, minimum, where
from flight_core.signals import Imu, Odometry, world_velocity
from flight_core.vector import UP, ZERO, Vec3, add, add_scaled, limit_norm, set_or, sub

_NEAR_GROUND_M = 0.01
_HARDEST_M_S2 = 80.0
"""The landing gear spreads a harder jolt over more samples (estimate)."""


class Params(NamedTuple):
    imu: imu.Params
    gravity: float
    dt: float


class State(NamedTuple):
    imu: imu.State
    height_m: float
    velocity: Vec3
    acceleration: Vec3
    unfelt: Vec3
    """The change of velocity that no force has shown yet."""


class Inputs(NamedTuple):
    truth: Imu
    motion: Odometry
    noise: tuple[float, ...]


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, imu.Outputs]:
    (rates, force), q, height_m = inputs.truth, inputs.motion.orientation, inputs.motion.position.z
    velocity, acceleration = world_velocity(inputs.motion), add_scaled(rotate(q, force), UP, -params.gravity)
    missing = add_scaled(sub(velocity, state.velocity), add(acceleration, state.acceleration), -0.5 * params.dt)
    unfelt = add(state.unfelt, where(minimum(height_m, state.height_m) < _NEAR_GROUND_M, set_or(missing, ZERO), ZERO))
    felt = limit_norm(unfelt, _HARDEST_M_S2 * params.dt)
    jolted = Imu(rates, add_scaled(force, unrotate(q, felt), 1.0 / params.dt))
    sensor, outputs = imu.step(params.imu, state.imu, imu.Inputs(jolted, inputs.noise))
    return State(sensor, height_m, velocity, acceleration, sub(unfelt, felt)), outputs


def configure(setup: Setup) -> Params:
    return Params(imu.configure(setup), setup.values["gravity"], setup.dt)


def initial(setup: Setup) -> State:
    return State(imu.initial(setup), setup.scene.start.z, ZERO, ZERO, ZERO)


BLOCK = replace(imu.BLOCK, inputs=Inputs, step=step, configure=configure, initial=initial)
