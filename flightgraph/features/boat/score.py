"""A block that only batches have: it sums up how a boat rode once it had settled."""

from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.boat import Foils
from flight_core.quaternion import unrotate
from flight_core.scalar import NAN, kernel, sqrt, where
from flight_core.signals import Odometry
from flight_core.vector import NO_VECTOR, UP, ZERO, Vec3, add_scaled, dot, sub, times
from flightgraph.features.boat.boat_nodes import FOILS, TARGET
from flightgraph.graph.feature import Score
from flightgraph.graph.wire import SCORE, TRUTH, Wire
from foil_control import helm, sheet


class Params(NamedTuple):
    from_s: float
    dt: float


class State(NamedTuple):
    samples: float
    mean: Vec3
    """The running means of the height, and of the sines of pitch and roll."""
    scatter: Vec3
    foils: Vec3
    turning: float
    error_m: float


class Inputs(NamedTuple):
    time_s: float
    truth: Odometry
    foils: Foils
    target: Vec3


class Ride(NamedTuple):
    error_m: float
    """The mean height above the target."""
    rms: Vec3
    """The RMS of heave (m) and tilt (rad) about their means, and of a foil's rate (rad/s)."""


class Outputs(NamedTuple):
    score: Ride


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    """Add one sample to the means and variances, by Welford's method."""
    up = unrotate(inputs.truth.orientation, UP)
    x, foils = Vec3(inputs.truth.position.z, up.x, up.y), Vec3(inputs.foils.left, inputs.foils.right, inputs.foils.rear)
    samples, turn = state.samples + 1.0, sub(foils, state.foils)
    mean = add_scaled(state.mean, sub(x, state.mean), 1.0 / samples)
    scatter = add_scaled(state.scatter, times(sub(x, state.mean), sub(x, mean)), 1.0)
    turning = state.turning + dot(turn, turn) / (3.0 * params.dt * params.dt)
    counts = inputs.time_s >= params.from_s
    error_m = state.error_m + (x.x - inputs.target.z - state.error_m) / samples
    state = where(
        counts, State(samples, mean, scatter, foils, turning, error_m), State(0.0, ZERO, ZERO, foils, 0.0, 0.0)
    )
    squares = Vec3(scatter.x, scatter.y + scatter.z, turning)
    rms = Vec3(sqrt(squares.x / samples), sqrt(squares.y / samples), sqrt(squares.z / samples))
    return state, Outputs(where(counts, Ride(error_m, rms), Ride(NAN, NO_VECTOR)))


def configure(setup: Setup) -> Params:
    return Params(helm.settled_at(setup.values), setup.dt)


_AT_REST = State(0.0, ZERO, ZERO, ZERO, 0.0, 0.0)
_BLOCK = Block(SCORE, sheet.LOOP, Inputs, Outputs, step, helm.PARAMETERS, configure, lambda _: _AT_REST)
RIDE = Score(
    (Wire(_BLOCK, {"truth": TRUTH, "foils": FOILS, "target": TARGET, "score": SCORE}),),
    ("height_error", "rms_heave", "rms_tilt", "rms_foil_rate"),
    lambda last, flown_s: last(SCORE),
)
