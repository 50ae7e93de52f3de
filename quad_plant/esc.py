"""Speed controllers: the command is held at the update rate, delayed and quantised.

A latency that is not a whole number of updates gives the mean of the delayed command over the
update. An invalid command is replaced by the last valid one until the timeout, then by a stop.

A kill replaces the command by a stop until a reset, so it needs no controller's help.
"""

from dataclasses import replace
from typing import NamedTuple

from flight_core import airframe
from flight_core.block import Block, Setup
from flight_core.filters import latency
from flight_core.matrix import Vector
from flight_core.parameters import Parameter, fixed
from flight_core.piloting import LANDED, FlightStatus
from flight_core.rotors import clip_n, each, finite_n, rotors, scale_n
from flight_core.scalar import kernel, maximum, nearest_integer, where
from flight_core.signals import Event, Rotors
from flight_core.status import ACTION, Task

PARAMETERS = (
    Parameter("ESC_STEPS", 2000, "", 0, 1 << 20, "ESC steps from stopped to full speed, as in DShot; 0 is continuous"),
    fixed("ESC_LATENCY", 1e-3, "s", 0.0, 0.1, "Time from an ESC's command to its motor (estimate)"),
    Parameter("ESC_TIMEOUT", 0.5, "s", 0.0, 10.0, "How long an ESC keeps its last valid command"),
)


class Params(NamedTuple):
    max_speed: float
    steps: float
    latency_fraction: float
    timeout_s: float
    dt: float


class State(NamedTuple):
    line: tuple[Rotors, ...]
    silent_s: float
    killed: float


class Inputs(NamedTuple):
    command: Rotors


class SupervisedInputs(NamedTuple):
    command: Rotors
    task: Task
    flight: FlightStatus


class Outputs(NamedTuple):
    output: Rotors


@kernel
def _quantise(params: Params, speeds: Rotors) -> Rotors:
    quantum = params.max_speed / maximum(params.steps, 1.0)
    counts = rotors(map(nearest_integer, scale_n(speeds, 1.0 / quantum)))
    return where(params.steps > 0.0, scale_n(counts, quantum), speeds)


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    stopped = each(0.0, len(inputs.command))
    command = where(state.killed > 0.0, stopped, inputs.command)
    valid = finite_n(command)
    silent_s = where(valid, 0.0, state.silent_s + params.dt)
    kept = where(silent_s > params.timeout_s, stopped, state.line[0])
    line = (where(valid, clip_n(command, params.max_speed), kept),) + state.line[:-1]
    newer, older = map(Vector, line[-2:])
    late = rotors(newer + (older - newer) * params.latency_fraction)
    return State(line, silent_s, state.killed), Outputs(_quantise(params, late))


@kernel
def supervised_step(params: Params, state: State, inputs: SupervisedInputs) -> tuple[State, Outputs]:
    killed = where(inputs.task.action == ACTION.kill, 1.0, state.killed)
    command = where(inputs.flight.flight_state == LANDED, each(0.0, len(inputs.command)), inputs.command)
    return step(params, State(state.line, state.silent_s, killed), Inputs(command))


def configure(setup: Setup) -> Params:
    values = setup.values
    fraction = latency(values["ESC_LATENCY"], setup.dt).fraction
    return Params(
        airframe.max_rotor_speed(values), float(values["ESC_STEPS"]), fraction, values["ESC_TIMEOUT"], setup.dt
    )


def initial(setup: Setup) -> State:
    speeds = airframe.initial_rotor_speeds(setup.values, setup.scene)
    return State((speeds,) * latency(setup.values["ESC_LATENCY"], setup.dt).length, 0.0, 0.0)


def on_event(state: State, event: Event) -> State:
    return state._replace(killed=1.0) if event.name == "kill" else state


BLOCK = Block(
    "esc", "esc_hz", Inputs, Outputs, step, PARAMETERS + airframe.AIRFRAME, configure, initial, on_event=on_event
)
SUPERVISED = replace(BLOCK, inputs=SupervisedInputs, step=supervised_step)
"""The ESC block that also stops at a mission's `kill` step, and while the pilot has the motors off."""
