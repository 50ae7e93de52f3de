"""Reads an estimate's covariance, and says whether the position is lost and how much margin its uncertainty needs.

A position that is lost in flight stays lost until a command, so a landing that has begun is not called off by a
sensor that comes back. An `odom` without covariances leaves the position good and the margin as it was.
"""

from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.estimation import LOST_VARIANCE, NAVIGATION, Estimate, Health
from flight_core.parameters import fixed
from flight_core.requests import COMMANDS
from flight_core.scalar import floor, kernel, maximum, minimum, negate, sqrt, where
from flight_core.signals import Event
from flight_core.status import MODE, ModeStatus

PARAMETERS = (
    fixed("SAFE_SIGMAS", 3.0, "σ", 0.0, 10.0, "Deviations of the estimated position that are added to SAFE_MARGIN"),
    fixed("SAFE_SIGMAS_MAX", 1.0, "m", 0.0, 100.0, "The most that the estimate's uncertainty adds to SAFE_MARGIN"),
)
_STEPS_PER_M = 100.0
"""The margin is rounded up to these, so that its message seldom changes."""
_BRAKING_S, _VAGUE_M_S = 5.0, 0.7
"""A vehicle is adrift once it has had this long to stop, and its velocity has this σ."""


class Params(NamedTuple):
    sigmas: float
    most_m: float
    dt: float


class State(NamedTuple):
    health: Health
    lost_s: float


class Inputs(NamedTuple):
    state: Estimate
    mode: ModeStatus


class Outputs(NamedTuple):
    health: Health


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    (x, y, z), (vx, vy, vz) = inputs.state.position_covariance.diagonal, inputs.state.linear_covariance.diagonal
    variance, last = maximum(maximum(x, y), z), state.health
    lost, aloft = variance >= LOST_VARIANCE, inputs.mode.mode > MODE.landed
    landing = (last.navigation >= NAVIGATION.lost) | (lost & aloft)
    lost_s = where(landing & lost, state.lost_s + params.dt, 0.0)
    vague = (last.navigation == NAVIGATION.adrift) | (vx + vy + vz > _VAGUE_M_S * _VAGUE_M_S)
    navigation = where(
        landing,
        where((lost_s > _BRAKING_S) & vague, NAVIGATION.adrift, NAVIGATION.lost),
        where(lost, NAVIGATION.waiting, NAVIGATION.good),
    )
    margin_m = minimum(0.0 - floor(-_STEPS_PER_M * params.sigmas * sqrt(variance)) / _STEPS_PER_M, params.most_m)
    health = Health(navigation, where((variance >= 0.0) & negate(lost), margin_m, last.margin_m))
    return State(health, lost_s), Outputs(health)


def configure(setup: Setup) -> Params:
    return Params(setup.values["SAFE_SIGMAS"], setup.values["SAFE_SIGMAS_MAX"], setup.dt)


def on_event(state: State, event: Event) -> State:
    """A command is obeyed only if the position is back."""
    is_obeyed = event.name in COMMANDS and not state.lost_s
    return State(state.health._replace(navigation=NAVIGATION.good), 0.0) if is_obeyed else state


BLOCK = Block(
    "estimate_monitor",
    "position_hz",
    Inputs,
    Outputs,
    step,
    PARAMETERS,
    configure,
    lambda setup: State(Health(NAVIGATION.good, 0.0), 0.0),
    on_event=on_event,
)
