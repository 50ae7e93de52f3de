"""The outer loop: pitch = s (kp e - kd ḣ) + ki ∫e, and roll level or banked by the steering.

Height answers pitch in proportion to speed, so s is the trim speed over the speed. In a rough sea
the target comes down, because a hull on a crest only slows the boat, and a foil in a trough drops it.
It then also does not climb after a crest under the bow, which may have a trough behind it.
"""

import math
from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.boat import RANGEFINDER, Heights, Helm, Interlock, Sensing
from flight_core.errors import InputError
from flight_core.parameters import Parameter, Values
from flight_core.scalar import NAN, clip, finite_or, kernel, maximum, minimum, where
from flight_core.vector import NO_VECTOR, Vec3
from foil_control.interlock import control_height, is_engaged
from foil_control.sheet import LOOP

TRIM_SPEED = Parameter(
    "FOIL_TRIM_SPEED", 8.0, "m/s", 1.0, 30.0, "Speed at which the FOIL_ trims and gains hold as given"
)
TARGET = Parameter("FOIL_HGT_TARGET", 0.30, "m", 0.0, 3.0, "Ride height of the IMU above the water")
SEA_START = Parameter("FOIL_SEA_START", 0.055, "m", 0.0, 2.0, "Roughness above which the boat rides low")
PARAMETERS = (
    TARGET,
    Parameter("FOIL_HGT_P", 7.0, "deg/m", 0.0, 100.0, "Pitch per height error"),
    Parameter("FOIL_HGT_I", 2.2, "deg/m/s", 0.0, 100.0, "Pitch per integrated height error"),
    Parameter("FOIL_HGT_D", 2.0, "deg s/m", 0.0, 50.0, "Pitch per climb rate"),
    Parameter("FOIL_PTCH_MAX", 3.0, "deg", 0.0, 20.0, "Most pitch target, bow up"),
    Parameter("FOIL_PTCH_MIN", -3.0, "deg", -20.0, 0.0, "Least pitch target"),
    SEA_START,
    Parameter("FOIL_SEA_GAIN", 30.0, "", 0.0, 50.0, "Metres down per metre of further roughness"),
    Parameter("FOIL_SEA_MAX", 0.2, "m", 0.0, 2.0, "The most that it comes down; 0 turns this off"),
    Parameter("FOIL_SEA_TKOFF", 0.12, "m", 0.0, 2.0, "How far down it is for take-off, up to FOIL_SEA_MAX"),
    Parameter("FOIL_SEA_CREST", 0.03, "m", 0.005, 3.0, "In a rough sea, the most error that asks for a climb"),
    Parameter("FOIL_BANK_MAX", 0.0, "deg", 0.0, 20.0, "Bank into a turn at full steering; 0 holds roll level"),
    Parameter("FOIL_BANK_START", 0.1, "", 0.0, 0.95, "Steering at which banking starts"),
    Parameter("FOIL_BANK_RATE", 5.0, "deg/s", 0.1, 45.0, "How quickly the bank changes"),
    TRIM_SPEED,
)
_RECOVERY_M_S = 0.02
"""How quickly a lowered target comes back up."""
LEAST_SCALE, MOST_SCALE = 0.5, 1.25


class Params(NamedTuple):
    target_m: float
    kp: float
    ki: float
    kd: float
    pitch_max_rad: float
    pitch_min_rad: float
    sea_start_m: float
    sea_gain: float
    sea_max_m: float
    take_off_m: float
    crest_m: float
    bank_rad: float
    bank_start: float
    bank_step_rad: float
    trim_m_s: float
    dt: float


class State(NamedTuple):
    integral_rad: float
    bank_rad: float
    drop_m: float
    scale: float


class Inputs(NamedTuple):
    heights: Heights
    sensing: Sensing
    interlock: Interlock
    helm: Helm


class Outputs(NamedTuple):
    attitude: Vec3
    """Roll and pitch about body x and y, so that bow up is negative. Yaw is unset."""
    target: Vec3
    """Only z is set."""


@kernel
def speed_scale(trim_m_s: float, speed_m_s: float, last: float) -> float:
    """Without a speed it stays as it was."""
    return finite_or(clip(trim_m_s / maximum(speed_m_s, 0.1), LEAST_SCALE, MOST_SCALE), last)


@kernel
def _bank(params: Params, bank_rad: float, steering: float) -> float:
    steering = clip(finite_or(steering, 0.0), -1.0, 1.0)
    beyond = steering - clip(steering, -params.bank_start, params.bank_start)
    wanted_rad = params.bank_rad * beyond / (1.0 - params.bank_start)
    return bank_rad + clip(wanted_rad - bank_rad, -params.bank_step_rad, params.bank_step_rad)


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    """The integral pauses at the pitch limits, while the boat is too slow to fly, and behind a rising target."""
    heights, scale = inputs.heights, speed_scale(params.trim_m_s, inputs.helm.speed, state.scale)
    drop_m = clip(params.sea_gain * (finite_or(heights.roughness, 0.0) - params.sea_start_m), 0.0, params.sea_max_m)
    rough = drop_m > 0.0
    hull_borne = (inputs.sensing.rangefinder == RANGEFINDER.too_low) & (scale >= MOST_SCALE)
    # A floating boat moves with the waves and underrates them, so it takes off low.
    recovered_m = state.drop_m - _RECOVERY_M_S * params.dt
    rising = recovered_m > drop_m
    drop_m = where(hull_borne, params.take_off_m, maximum(drop_m, recovered_m))
    target_m = params.target_m - drop_m
    error_m = target_m - control_height(heights, inputs.interlock.kalman_controls)
    error_m = where(rough, minimum(error_m, params.crest_m), error_m)

    trial_rad = state.integral_rad + where(
        hull_borne | (rising & (error_m > 0.0)), 0.0, params.ki * error_m * params.dt
    )
    wanted_rad = scale * (params.kp * error_m - params.kd * heights.climb) + trial_rad
    pitch_rad = clip(wanted_rad, params.pitch_min_rad, params.pitch_max_rad)
    integral_rad = where(pitch_rad == wanted_rad, trial_rad, state.integral_rad)
    bank_rad = _bank(params, state.bank_rad, where(hull_borne, 0.0, inputs.helm.steering))

    engaged = is_engaged(inputs.interlock)
    outputs = Outputs(where(engaged, Vec3(bank_rad, -pitch_rad, NAN), NO_VECTOR), Vec3(NAN, NAN, target_m))
    return where(engaged, State(integral_rad, bank_rad, drop_m, scale), State(0.0, 0.0, drop_m, scale)), outputs


def check_limits(values: Values) -> None:
    if values["FOIL_PTCH_MIN"] == values["FOIL_PTCH_MAX"]:
        raise InputError("FOIL_PTCH_MIN and FOIL_PTCH_MAX leave the height loop no pitch; widen one")


def configure(setup: Setup) -> Params:
    values = setup.values
    check_limits(values)
    return Params(
        target_m=values["FOIL_HGT_TARGET"],
        kp=math.radians(values["FOIL_HGT_P"]),
        ki=math.radians(values["FOIL_HGT_I"]),
        kd=math.radians(values["FOIL_HGT_D"]),
        pitch_max_rad=math.radians(values["FOIL_PTCH_MAX"]),
        pitch_min_rad=math.radians(values["FOIL_PTCH_MIN"]),
        sea_start_m=values["FOIL_SEA_START"],
        sea_gain=values["FOIL_SEA_GAIN"],
        sea_max_m=values["FOIL_SEA_MAX"],
        take_off_m=min(values["FOIL_SEA_TKOFF"], values["FOIL_SEA_MAX"]),
        crest_m=values["FOIL_SEA_CREST"],
        bank_rad=math.radians(values["FOIL_BANK_MAX"]),
        bank_start=values["FOIL_BANK_START"],
        bank_step_rad=math.radians(values["FOIL_BANK_RATE"]) * setup.dt,
        trim_m_s=values[TRIM_SPEED.name],
        dt=setup.dt,
    )


BLOCK = Block(
    "height_controller", LOOP, Inputs, Outputs, step, PARAMETERS, configure, lambda _: State(0.0, 0.0, 0.0, 1.0)
)
