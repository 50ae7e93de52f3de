"""Plays a list of timed setpoints, at any level of the cascade, while the mission's step is `track`.

A segment is constant, or a figure of eight (r sin φ, ½ r sin 2φ) about its position, with the
velocity and acceleration fed forward. Its phase speeds up and slows down along a smoothstep, so it
starts and ends at rest. After the last segment the source is inactive, and the vehicle holds.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from flight_core.airframe import GRAVITY
from flight_core.block import Block, Setup
from flight_core.scalar import clip, kernel, maximum, when, where
from flight_core.signals import INACTIVE, Event, Setpoint
from flight_core.status import ACTION, Task
from flight_core.table import row_at, stack
from flight_core.trig import sin_cos
from flight_core.vector import Vec3, add, add_scaled, scale

RAMP_S = 2.0


class Segment(NamedTuple):
    seconds: float
    setpoint: Setpoint = INACTIVE
    """The setpoint, whose thrust is in multiples of the weight."""
    radius: float = 0.0
    phase_rate: float = 0.0


class Params(NamedTuple):
    segments: Segment
    gravity: float
    dt: float


class State(NamedTuple):
    current: Segment
    following: float
    elapsed_s: float


class Inputs(NamedTuple):
    task: Task


class Outputs(NamedTuple):
    setpoint: Setpoint


def figure_eight(center: Setpoint, radius: float, top_speed: float, laps: float) -> Segment:
    """Return a segment that flies a figure of eight, with its top speed at the crossing."""
    phase_rate = top_speed / (radius * math.sqrt(2.0))
    return Segment(laps * math.tau / phase_rate + RAMP_S, center, radius, phase_rate)


@kernel
def _ramp(time_s: float) -> Vec3:
    """A smoothstep's integral, value and slope."""
    u = clip(time_s * (1.0 / RAMP_S), 0.0, 1.0)
    area = RAMP_S * u * u * u * (1.0 - 0.5 * u) + maximum(time_s - RAMP_S, 0.0)
    return Vec3(area, u * u * (3.0 - 2.0 * u), (6.0 / RAMP_S) * u * (1.0 - u))


@kernel
def _on_the_eight(segment: Segment, time_s: float) -> Setpoint:
    ramps = add_scaled(_ramp(time_s), _ramp(time_s - (segment.seconds - RAMP_S)), -1.0)
    phase, rate, quickening = scale(ramps, segment.phase_rate)
    (s1, c1), (s2, c2), r = sin_cos(phase), sin_cos(2.0 * phase), segment.radius
    tangent, bend = Vec3(r * c1, r * c2, 0.0), Vec3(-r * s1, -2.0 * r * s2, 0.0)
    return Setpoint(
        add(segment.setpoint.position, Vec3(r * s1, 0.5 * r * s2, 0.0)),
        segment.setpoint.rotation,
        scale(tangent, rate),
        segment.setpoint.rates,
        add_scaled(scale(tangent, quickening), bend, rate * rate),
    )


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    over = state.elapsed_s > state.current.seconds - 0.5 * params.dt
    left_s = state.elapsed_s - state.current.seconds
    state = when(over, lambda: State(row_at(params.segments, state.following), state.following + 1.0, left_s), state)
    position, rotation, velocity, rates, thrust = state.current.setpoint
    constant = Setpoint(position, rotation, velocity, rates, scale(thrust, params.gravity))
    setpoint = where(state.current.radius > 0.0, _on_the_eight(state.current, state.elapsed_s), constant)
    tracking = inputs.task.action == ACTION.track
    elapsed_s = state.elapsed_s + where(tracking, params.dt, 0.0)
    return State(state.current, state.following, elapsed_s), Outputs(where(tracking, setpoint, INACTIVE))


_START = State(Segment(0.0), 0.0, 0.0)


def on_event(state: State, event: Event) -> State:
    """The command `track` plays it from the start."""
    return _START if event.name == "track" else state


def trajectory_block(segments: Sequence[Segment] = ()) -> Block:
    def configure(setup: Setup) -> Params:
        return Params(stack([*segments, Segment(math.inf)]), setup.values["gravity"], setup.dt)

    return Block(
        "trajectory", "position_hz", Inputs, Outputs, step, (GRAVITY,), configure, lambda setup: _START, 0, on_event
    )
