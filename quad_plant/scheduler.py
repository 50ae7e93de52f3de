"""Scheduler jitter: each cycle of the rate loop hands over its command late, by a time drawn from the seed.

The delay is uniform from 0 to the most. A command stands from then until a newer one arrives, so
one that is overtaken is never used. The output is the mean over the period of the one that stands.
"""

import math
from typing import NamedTuple

from flight_core import airframe
from flight_core.block import Block, Setup
from flight_core.rotors import add_scaled_n, each
from flight_core.scalar import clip, kernel, where
from flight_core.signals import Rotors
from flight_core.trig import atan2

MOST_JITTER_S = 0.02


class Cycle(NamedTuple):
    command: Rotors
    late: float
    """The command's delay, in periods."""


class Params(NamedTuple):
    most_late: float


class State(NamedTuple):
    line: tuple[Cycle, ...]
    """Newest first, back to one that has surely arrived."""


class Inputs(NamedTuple):
    command: Rotors
    noise: tuple[float, ...]


class Outputs(NamedTuple):
    late: Rotors


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    uniform = 0.5 + atan2(inputs.noise[0], inputs.noise[1]) * (1.0 / math.tau)  # The direction of a normal pair.
    line = (Cycle(inputs.command, params.most_late * uniform),) + state.line[:-1]
    mean, uncovered = each(0.0, len(inputs.command)), 1.0
    for age, cycle in enumerate(line):
        arrives = clip(cycle.late - age, 0.0, uncovered)
        mean = where(arrives < uncovered, add_scaled_n(mean, cycle.command, uncovered - arrives), mean)
        uncovered = arrives
    return State(line), Outputs(mean)


def scheduler_block(most_s: float = 0.0) -> Block:
    def initial(setup: Setup) -> State:
        speeds = airframe.initial_rotor_speeds(setup.values, setup.scene)
        return State((Cycle(speeds, 0.0),) * (max(math.ceil(most_s / setup.dt), 1) + 1))

    def configure(setup: Setup) -> Params:
        return Params(most_s / setup.dt)

    return Block("scheduler", "rate_hz", Inputs, Outputs, step, airframe.AIRFRAME, configure, initial, noise=2)
