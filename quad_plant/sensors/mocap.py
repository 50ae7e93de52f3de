"""Motion capture: the pose in the world, with white noise."""

from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.navigation import Pose
from flight_core.parameters import fixed
from flight_core.quaternion import from_small_rotation, multiply
from flight_core.scalar import kernel
from flight_core.vector import Vec3, add_scaled, scale
from quad_plant.sensors.common import Inputs, rate, white

RATE = rate("SIM_MOCAP_RATE", 100, "motion capture")
_POSITION = fixed("SIM_MOCAP_POS_NOISE", 0.002, "m", 0.0, 10.0, "σ of the captured position's white noise (estimate)")
_ATTITUDE = fixed("SIM_MOCAP_ATT_NOISE", 0.005, "rad", 0.0, 0.5, "σ of the captured attitude's white noise (estimate)")


class Params(NamedTuple):
    position_sigma: float
    attitude_sigma: float


class Outputs(NamedTuple):
    pose: Pose


@kernel
def step(params: Params, state: tuple[()], inputs: Inputs) -> tuple[tuple[()], Outputs]:
    position = add_scaled(inputs.truth.position, Vec3(*inputs.noise[:3]), params.position_sigma)
    error = from_small_rotation(scale(Vec3(*inputs.noise[3:]), params.attitude_sigma))
    return state, Outputs(Pose(position, multiply(error, inputs.truth.orientation)))


def configure(setup: Setup) -> Params:
    return Params(setup.values[_POSITION.name], setup.values[_ATTITUDE.name])


BLOCK = Block(
    "mocap",
    RATE.name,
    Inputs,
    Outputs,
    step,
    (RATE, _POSITION, _ATTITUDE),
    configure,
    noise=6,
    variances=white("pose", *[_POSITION] * 3, *[_ATTITUDE] * 3),
)
