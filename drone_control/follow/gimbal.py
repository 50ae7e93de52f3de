"""A stabilised camera gimbal that pans and tilts at a limited rate.

While Follow flies with bit 0 of FOLL_OPTIONS set, it points at the lead, and stays as it is while
the lead is lost. Otherwise it looks level along the nose.
"""

import math
from typing import NamedTuple

from drone_control.follow.parameters import OPTIONS
from flight_core.block import Block, Setup
from flight_core.parameters import Parameter
from flight_core.quaternion import Quat, from_yaw, multiply, yaw_of
from flight_core.scalar import clip, finite_or, kernel, where, wrap_angle
from flight_core.signals import Odometry
from flight_core.status import MODE, ModeStatus
from flight_core.trig import atan2, sin_cos
from flight_core.vector import horizontal, norm, sub

RATE = Parameter("GIMBAL_RATE_MAX", 180.0, "deg/s", 1.0, 2000.0, "How fast the gimbal pans and tilts (estimate)")


class Params(NamedTuple):
    tracks: float
    most_rad: float


class State(NamedTuple):
    pan_rad: float
    down_rad: float


class Inputs(NamedTuple):
    state: Odometry
    mode: ModeStatus
    lead: Odometry


class Outputs(NamedTuple):
    orientation: Quat
    """The orientation of the camera in the world. It looks along its x axis."""


@kernel
def _towards(angle_rad: float, wanted_rad: float, most_rad: float) -> float:
    return wrap_angle(angle_rad + clip(finite_or(wrap_angle(wanted_rad - angle_rad), 0.0), -most_rad, most_rad))


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    sight = sub(inputs.lead.position, inputs.state.position)
    at_lead = State(atan2(sight.y, sight.x), atan2(-sight.z, norm(horizontal(sight))))
    tracks = (params.tracks > 0.0) & (inputs.mode.mode == MODE.follow)
    wanted = where(tracks, at_lead, State(yaw_of(inputs.state.orientation), 0.0))
    pan_rad = _towards(state.pan_rad, wanted.pan_rad, params.most_rad)
    down_rad = _towards(state.down_rad, wanted.down_rad, params.most_rad)
    sine, cosine = sin_cos(0.5 * down_rad)
    return State(pan_rad, down_rad), Outputs(multiply(from_yaw(pan_rad), Quat(cosine, 0.0, sine, 0.0)))


def configure(setup: Setup) -> Params:
    return Params(float(setup.values[OPTIONS.name] & 1), math.radians(setup.values[RATE.name]) * setup.dt)


BLOCK = Block("gimbal", "position_hz", Inputs, Outputs, step, (OPTIONS, RATE), configure, lambda setup: State(0.0, 0.0))
