"""Finds a failed motor from the ESCs' telemetry, with the throttle and time thresholds of PX4's FailureDetector.

A rotor lags when it reports no speed, or under half of what a healthy one would have by now. It has failed when it
has lagged for the time, above the throttle, while most rotors do not: a kill or an empty battery stops them all.
The first failure stands until a reset.
"""

import math
from typing import NamedTuple

from flight_core import airframe
from flight_core.block import Block, Setup
from flight_core.parameters import fixed
from flight_core.rotors import add_scaled_n, each, finite_n, rotors, sum_n
from flight_core.scalar import NAN, is_finite, kernel, negate, where
from flight_core.signals import Rotors
from flight_core.status import MotorFailure

PARAMETERS = (
    fixed("FD_ACT_EN", 1, "", 0, 1, "1 watches the ESCs' telemetry for a failed motor"),
    fixed("FD_ACT_MOT_THR", 0.2, "", 0.0, 1.0, "Share of full thrust above which a motor can be found to have failed"),
    fixed("FD_ACT_MOT_TOUT", 100, "ms", 10, 10_000, "How long a motor must lag its command to have failed"),
)
_LAGGING_SHARE = 0.5


class Params(NamedTuple):
    least_command: float
    timeout_s: float
    alpha: float
    dt: float


class State(NamedTuple):
    expected: Rotors
    lagged_s: Rotors
    """From the first sample at which it lagged, and one period more."""
    failed_rotor: float


class Inputs(NamedTuple):
    command: Rotors
    telemetry: Rotors


class Outputs(NamedTuple):
    failure: MotorFailure


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    command = where(finite_n(inputs.command), inputs.command, state.expected)
    expected = add_scaled_n(state.expected, add_scaled_n(command, state.expected, -1.0), params.alpha)
    lags = [negate(speed >= _LAGGING_SHARE * due) for speed, due in zip(inputs.telemetry, expected, strict=True)]
    most_turn = sum_n([where(lagging, 1.0, 0.0) for lagging in lags]) < 0.5 * len(lags)
    lagged_s = rotors(
        where(lagging & most_turn & (asked > params.least_command), so_far + params.dt, 0.0)
        for lagging, asked, so_far in zip(lags, command, state.lagged_s, strict=True)
    )
    failed = state.failed_rotor
    for index, seconds in enumerate(lagged_s):
        failed = where(negate(is_finite(failed)) & (seconds > params.timeout_s), float(index), failed)
    return State(expected, lagged_s, failed), Outputs(MotorFailure(failed))


def configure(setup: Setup) -> Params:
    values = setup.values
    return Params(
        airframe.max_rotor_speed(values) * math.sqrt(values["FD_ACT_MOT_THR"]),
        1e-3 * values["FD_ACT_MOT_TOUT"] + setup.dt - 1e-9 if values["FD_ACT_EN"] else math.inf,
        -math.expm1(-setup.dt / values["motor_time_constant"]),
        setup.dt,
    )


def initial(setup: Setup) -> State:
    speeds = airframe.initial_rotor_speeds(setup.values, setup.scene)
    return State(speeds, each(0.0, len(speeds)), NAN)


BLOCK = Block(
    "failure_detector", "attitude_hz", Inputs, Outputs, step, PARAMETERS + airframe.AIRFRAME, configure, initial
)
