"""Decides between FBWA and MANUAL, in which the foils are neutral. Anything unset means MANUAL."""

from typing import NamedTuple

from flight_core.block import Block
from flight_core.boat import CAUSE, FLIGHT_MODE, Heights, Interlock, Pin
from flight_core.parameters import Parameter
from flight_core.quaternion import is_rotation
from flight_core.scalar import is_finite, kernel, where
from flight_core.signals import Imu, Odometry
from flight_core.vector import dot
from foil_control.sheet import LOOP

SOURCE = Parameter("FOIL_HGT_SOURCE", 0, "", 0, 1, "Height estimate that the loop uses: 0 corrected, 1 Kalman")
_MOST_RAD_S, _MOST_M_S2 = 50.0, 200.0


class Inputs(NamedTuple):
    enable: Pin
    heights: Heights
    state: Odometry
    imu: Imu


class Outputs(NamedTuple):
    interlock: Interlock


@kernel
def control_height(heights: Heights, kalman_controls: float) -> float:
    return where(kalman_controls > 0.0, heights.kalman, heights.corrected)


@kernel
def is_engaged(interlock: Interlock) -> bool:
    return interlock.flight_mode == FLIGHT_MODE.fbwa


@kernel
def step(kalman_controls: float, state: float, inputs: Inputs) -> tuple[float, Outputs]:
    enabled = inputs.enable.level == 0.0
    rates, force = inputs.imu
    sane = (dot(rates, rates) < _MOST_RAD_S * _MOST_RAD_S) & (dot(force, force) < _MOST_M_S2 * _MOST_M_S2)
    has_height = is_finite(control_height(inputs.heights, kalman_controls) + inputs.heights.climb)
    cause = where(has_height, CAUSE.none, CAUSE.no_height)
    cause = where(sane & is_rotation(inputs.state.orientation), cause, CAUSE.no_attitude)
    cause = where(enabled, cause, CAUSE.disabled)
    mode = where(cause == CAUSE.none, FLIGHT_MODE.fbwa, FLIGHT_MODE.manual)
    return state, Outputs(Interlock(mode, cause, where(enabled, 1.0, 0.0), kalman_controls))


BLOCK = Block(
    "interlock", LOOP, Inputs, Outputs, step, (SOURCE,), lambda setup: float(setup.values[SOURCE.name]), lambda _: 0.0
)
