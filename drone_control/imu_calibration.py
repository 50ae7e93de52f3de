"""Takes the IMU's bias out. A `calibrate` event averages it for a second, on level ground with the motors off."""

import math
from typing import NamedTuple

from flight_core.airframe import GRAVITY
from flight_core.block import Block, Setup
from flight_core.piloting import LANDED, LEVEL_TRIMS, FlightStatus, refusal
from flight_core.signals import Event, Events, Imu
from flight_core.vector import ZERO, Vec3, add, all_finite, norm, scale, sub, with_z

_AVERAGE_S = 1.0
_MOST_GYRO_BIAS_RAD_S = 0.35
_MOST_ACCEL_BIAS_M_S2 = 1.5
"""More than these is taken for motion or a slope, and not stored."""


class Params(NamedTuple):
    samples: int
    weight: Vec3
    level_trim: Vec3


class State(NamedTuple):
    gyro_bias: Vec3 = ZERO
    accel_bias: Vec3 = ZERO
    measuring: str = ""
    """`gyro` or `all`, while it does."""
    taken: int = 0
    total: Imu = Imu(ZERO, ZERO)


class Inputs(NamedTuple):
    raw: Imu
    flight: FlightStatus


class Outputs(NamedTuple):
    imu: Imu
    events: Events


def _spelled(vector: Vec3) -> str:
    return " ".join(f"{each:.5f}" for each in vector)


def _measure(params: Params, state: State, inputs: Inputs) -> tuple[State, Events]:
    idle, total = State(state.gyro_bias, state.accel_bias), Imu(*map(add, state.total, inputs.raw))
    if inputs.flight.flight_state != LANDED:
        return idle, (refusal("calibration", "the motors are running"),)
    if not all(map(all_finite, total)):
        return idle, (refusal("calibration", "the IMU is not valid"),)
    if state.taken + 1 < params.samples:
        return state._replace(taken=state.taken + 1, total=total), ()
    gyro, force = (scale(each, 1.0 / params.samples) for each in total)
    accel = sub(force, params.weight) if state.measuring == "all" else state.accel_bias
    if norm(gyro) > _MOST_GYRO_BIAS_RAD_S or norm(accel) > _MOST_ACCEL_BIAS_M_S2:
        return idle, (refusal("calibration", "the vehicle is moving or not level"),)
    found = (("gyro_bias", _spelled(gyro)), ("accel_bias", _spelled(accel)))
    return State(gyro, accel), (Event("calibrated", found, message=state.measuring),)


def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    events: Events = ()
    if state.measuring:
        state, events = _measure(params, state, inputs)
    gyro, force = inputs.raw
    return state, Outputs(Imu(sub(gyro, state.gyro_bias), add(sub(force, state.accel_bias), params.level_trim)), events)


def configure(setup: Setup) -> Params:
    gravity = setup.values["gravity"]
    right, forward = (gravity * math.sin(math.radians(setup.values[each.name])) for each in LEVEL_TRIMS)
    return Params(round(_AVERAGE_S / setup.dt), with_z(ZERO, gravity), Vec3(forward, 0.0 - right, 0.0))


def on_event(state: State, event: Event) -> State:
    """A calibration under way goes on, so that a rule which keeps asking does not keep it from ending."""
    if event.name != "calibrate":
        return state
    return state._replace(measuring="all" if state.measuring == "all" else dict(event.values).get("to", "gyro"))


BLOCK = Block(
    "imu_calibration",
    "imu_hz",
    Inputs,
    Outputs,
    step,
    (*LEVEL_TRIMS, GRAVITY),
    configure,
    lambda setup: State(),
    on_event=on_event,
    variances=lambda setup, inputs: {"imu": inputs["raw"]} if "raw" in inputs else {},
)
