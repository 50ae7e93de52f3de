"""A kernel with matrices: a Kalman filter that finds the velocity from noisy positions alone."""

from typing import NamedTuple

from flight_core.block import Block
from flight_core.matrix import NIL, Matrix, Vector, blocks, diagonal, identity, solve
from flight_core.parameters import Parameter
from flight_core.scalar import kernel, when
from flight_core.signals import Odometry
from flight_core.vector import Vec3, all_finite


class Params(NamedTuple):
    dt: float
    sigma_m: float


class Belief(NamedTuple):
    x: Vector  # Position and velocity.
    p: Matrix


class Inputs(NamedTuple):
    truth: Odometry
    noise: tuple[float, ...]


class Outputs(NamedTuple):
    tracked_velocity: Vec3


EYE = identity(3)
H = identity(6)[:3]


def predicted(params: Params, belief: Belief) -> Belief:
    f = blocks([[EYE, params.dt * EYE], [NIL, EYE]])
    q = diagonal([NIL] * 3 + [0.5 * params.dt] * 3)
    return Belief(f @ belief.x, (f @ belief.p @ f.T + q).mirrored())


def corrected(params: Params, belief: Belief, position: Vector) -> Belief:
    x, p = belief
    gain = solve(H @ p @ H.T + params.sigma_m * params.sigma_m * EYE, H @ p).T
    return Belief(x + gain @ (position - H @ x), (p - gain @ H @ p).mirrored())


@kernel
def step(params: Params, belief: Belief, inputs: Inputs) -> tuple[Belief, Outputs]:
    position = Vector(inputs.truth.position) + params.sigma_m * Vector(inputs.noise)
    guess = predicted(params, belief)
    belief = when(all_finite(inputs.truth.position), lambda: corrected(params, guess, position), guess)
    return belief, Outputs(belief.x[3:].to(Vec3))


BLOCK = Block(
    "tracker",
    "position_hz",
    Inputs,
    Outputs,
    step,
    (Parameter("TRACKER_SIGMA", 0.02, "m", 0.001, 1.0, "Standard deviation of a measured position"),),
    configure=lambda setup: Params(setup.dt, setup.values["TRACKER_SIGMA"]),
    initial=lambda setup: Belief(Vector([*setup.scene.start, 0.0, 0.0, 0.0]), identity(6).dense()),
    noise=3,
)
