"""The state that the controllers see: the truth, or the truth with white noise and a constant bias.

It stands in for an estimator. The defaults are estimates for RTK-grade navigation. An invalid
truth gives an invalid state.
"""

from typing import NamedTuple

from flight_core.block import Block, Setup, Variances
from flight_core.parameters import Parameter
from flight_core.quaternion import from_small_rotation, multiply, unrotate
from flight_core.scalar import kernel, where
from flight_core.signals import Odometry, world_velocity
from flight_core.vector import ZERO, Vec3, add_scaled

PARAMETERS = (
    Parameter("STATE_NOISY", 1, "", 0, 1, "1 adds noise and bias to the sensed state; 0 passes the truth through"),
    Parameter("STATE_POS_NOISE", 0.01, "m", 0.0, 10.0, "σ of the sensed position's noise"),
    Parameter("STATE_POS_BIAS", 0.01, "m", 0.0, 10.0, "σ of the sensed position's bias, drawn once"),
    Parameter("STATE_VEL_NOISE", 0.02, "m/s", 0.0, 10.0, "σ of the sensed velocity's noise"),
    Parameter("STATE_VEL_BIAS", 0.005, "m/s", 0.0, 10.0, "σ of the sensed velocity's bias, drawn once"),
    Parameter("STATE_ATT_NOISE", 0.001, "rad", 0.0, 0.5, "σ of the sensed attitude's noise"),
    Parameter("STATE_ATT_BIAS", 0.002, "rad", 0.0, 0.5, "σ of the sensed attitude's bias, drawn once"),
)


class Error(NamedTuple):
    noise: float
    bias: float


class Params(NamedTuple):
    noisy: float
    position: Error
    velocity: Error
    attitude: Error


class Draws(NamedTuple):
    position: Vec3
    velocity: Vec3
    attitude: Vec3


class State(NamedTuple):
    bias: Draws
    started: float


class Inputs(NamedTuple):
    truth: Odometry
    noise: tuple[float, ...]


class Outputs(NamedTuple):
    state: Odometry


@kernel
def _draws(n: tuple[float, ...]) -> Draws:
    return Draws(Vec3(n[0], n[1], n[2]), Vec3(n[3], n[4], n[5]), Vec3(n[6], n[7], n[8]))


@kernel
def _corrupt(truth: Vec3, error: Error, noise: Vec3, bias: Vec3) -> Vec3:
    return add_scaled(add_scaled(truth, noise, error.noise), bias, error.bias)


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    truth, noise = inputs.truth, _draws(inputs.noise)
    bias = where(state.started > 0.0, state.bias, noise)  # The first sample's draws serve twice.
    position = _corrupt(truth.position, params.position, noise.position, bias.position)
    velocity = _corrupt(world_velocity(truth), params.velocity, noise.velocity, bias.velocity)
    q = multiply(truth.orientation, from_small_rotation(_corrupt(ZERO, params.attitude, noise.attitude, bias.attitude)))
    sensed = Odometry(position, q, unrotate(q, velocity), truth.angular)
    return State(bias, 1.0), Outputs(where(params.noisy > 0.0, sensed, truth))


def configure(setup: Setup) -> Params:
    values = setup.values
    errors = (Error(values[f"STATE_{part}_NOISE"], values[f"STATE_{part}_BIAS"]) for part in ("POS", "VEL", "ATT"))
    return Params(float(values["STATE_NOISY"]), *errors)


def initial(setup: Setup) -> State:
    return State(Draws(ZERO, ZERO, ZERO), 0.0)


def variances(setup: Setup, inputs: Variances) -> Variances:
    """Return those of the noise and the bias together. The body rates are the true ones."""
    params = configure(setup)
    position, velocity, attitude = (
        (params.noisy * (each.noise**2 + each.bias**2),) * 3
        for each in (params.position, params.velocity, params.attitude)
    )
    return {"state": (*position, *attitude, *velocity, *ZERO)}


BLOCK = Block(
    "state_source", "attitude_hz", Inputs, Outputs, step, PARAMETERS, configure, initial, noise=9, variances=variances
)
