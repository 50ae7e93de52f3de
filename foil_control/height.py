"""The outer loop: pitch = s (kp e - kd ḣ) + ki ∫e, and roll level or banked by the steering.

Height answers pitch in proportion to speed, so s is the trim speed over the speed. In a rough sea
the target comes down, because a hull on a crest only slows the boat, and a foil in a trough drops it.
The sea counts as rough until it has been measured. In any waves the boat is slow to climb after a crest under
the bow, which may have a trough behind it. `sea` is the roughness as a share of FOIL_SEA_START, up to 1.
"""

import math
from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.boat import RANGEFINDER, Heights, Helm, Interlock, Sensing
from flight_core.errors import InputError
from flight_core.filters import smoothing
from flight_core.parameters import Parameter, Values
from flight_core.scalar import NAN, TINY, clip, finite_or, kernel, maximum, minimum, where
from flight_core.vector import NO_VECTOR, Vec3
from foil_control.interlock import control_height, is_engaged
from foil_control.sheet import LOOP

TRIM_SPEED = Parameter(
    "FOIL_TRIM_SPEED", 8.0, "m/s", 1.0, 30.0, "Speed at which the FOIL_ trims and gains hold as given"
)
TARGET = Parameter("FOIL_HGT_TARGET", 0.30, "m", 0.0, 3.0, "Ride height of the IMU above the water")
SEA_START = Parameter("FOIL_SEA_START", 0.063, "m", 0.0, 2.0, "RMS wave roughness above which the boat rides low")
PARAMETERS = (
    TARGET,
    Parameter("FOIL_HGT_P", 7.0, "deg/m", 0.0, 100.0, "Pitch target per ride-height error"),
    Parameter("FOIL_HGT_I", 2.2, "deg/m/s", 0.0, 100.0, "Pitch target per integrated ride-height error"),
    Parameter("FOIL_HGT_D", 2.0, "deg s/m", 0.0, 50.0, "Bow-down pitch target per climb rate"),
    Parameter("FOIL_PTCH_MAX", 3.0, "deg", 0.0, 20.0, "Upper limit of the pitch target, positive bow up"),
    Parameter("FOIL_PTCH_MIN", -3.0, "deg", -20.0, 0.0, "Lower limit of the pitch target, positive bow up"),
    Parameter("FOIL_PTCH_TRIM", 0.7, "deg", -10.0, 10.0, "Pitch of level flight, preset in the integral at take-off"),
    SEA_START,
    Parameter("FOIL_SEA_GAIN", 30.0, "", 0.0, 50.0, "Drop in ride height per roughness above FOIL_SEA_START"),
    Parameter("FOIL_SEA_MAX", 0.2, "m", 0.0, 2.0, "Largest drop in ride height in a rough sea; 0 never rides low"),
    Parameter("FOIL_SEA_TKOFF", 0.12, "m", 0.0, 2.0, "Drop in ride height for take-off, up to FOIL_SEA_MAX"),
    Parameter("FOIL_SEA_CREST", 0.03, "m", 0.005, 3.0, "Largest height error that asks for a climb in a rough sea"),
    Parameter("FOIL_BANK_MAX", 0.0, "deg", 0.0, 20.0, "Bank into a turn at full steering; 0 holds roll level"),
    Parameter("FOIL_BANK_START", 0.1, "", 0.0, 0.95, "Share of full steering at which banking starts"),
    Parameter("FOIL_BANK_RATE", 5.0, "deg/s", 0.1, 45.0, "Fastest change of the bank target"),
    TRIM_SPEED,
)
_RECOVERY_M_S = 0.02
"""How quickly a lowered target comes back up."""
_FLAT, _WAVY, _INTEGRAL_CUT = 0.2, 0.4, 0.5
"""The integral gain loses _INTEGRAL_CUT of itself from a _FLAT `sea` to a _WAVY one: it would follow slow waves."""
_WARY_FROM, _WARY_SHARE = 0.75, 0.15
"""The target comes down by _WARY_SHARE of FOIL_SEA_MAX as `sea` goes from _WARY_FROM to 1."""
_LASTING_S, _LASTING_CREST = 0.3, 0.5
"""Short of a rough sea, the error that lasts this long is limited to this share of FOIL_SEA_CREST, over `sea`."""
_SAG_S, _SAG_M = 6.0, 0.03
"""The boat sags if it is this far under its target, both now and on average over this time."""
LEAST_SCALE, MOST_SCALE = 0.5, 1.25


class Params(NamedTuple):
    target_m: float
    kp: float
    ki: float
    kd: float
    pitch_max_rad: float
    pitch_min_rad: float
    pitch_trim_rad: float
    sea_start_m: float
    per_sea_start: float
    sea_gain: float
    sea_max_m: float
    take_off_m: float
    crest_m: float
    lasting: float
    sagging: float
    bank_rad: float
    bank_start: float
    bank_step_rad: float
    trim_m_s: float
    dt: float


class State(NamedTuple):
    integral_rad: float
    bank_rad: float
    lasting_m: float
    sag_m: float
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
    """The ride height aimed at, in z alone."""


@kernel
def speed_scale(trim_m_s: float, speed_m_s: float, last: float) -> float:
    """Return the trim speed over the speed, limited. Without a speed, return the last scale."""
    return finite_or(clip(trim_m_s / maximum(speed_m_s, 0.1), LEAST_SCALE, MOST_SCALE), last)


@kernel
def _bank(params: Params, bank_rad: float, steering: float) -> float:
    steering = clip(finite_or(steering, 0.0), -1.0, 1.0)
    beyond = steering - clip(steering, -params.bank_start, params.bank_start)
    wanted_rad = params.bank_rad * beyond / (1.0 - params.bank_start)
    return bank_rad + clip(wanted_rad - bank_rad, -params.bank_step_rad, params.bank_step_rad)


@kernel
def _target_drop(params: Params, drop_m: float, heights: Heights, sea: float, hull_borne: bool) -> tuple[float, bool]:
    """Return how far down the target is, and whether it is rising. On flat water it rises at once to the boat."""
    wary_m = _WARY_SHARE * params.sea_max_m * clip((sea - _WARY_FROM) / (1.0 - _WARY_FROM), 0.0, 1.0)
    rough_m = params.sea_gain * (finite_or(heights.roughness, 0.0) - params.sea_start_m)
    wanted_m = minimum(maximum(rough_m, wary_m), params.sea_max_m)
    recovered_m = drop_m - _RECOVERY_M_S * params.dt
    recovered_m = where(sea < _FLAT, minimum(recovered_m, params.target_m - heights.kalman), recovered_m)
    # A floating boat moves with the waves and underrates them, so it takes off low.
    return maximum(wanted_m, where(hull_borne, params.take_off_m, recovered_m)), recovered_m > wanted_m


@kernel
def _without_crest(params: Params, error_m: float, lasting_m: float, sea: float) -> float:
    """Return the height error that the loop answers, without the part that a crest may have caused."""
    excess_m = maximum(lasting_m - _LASTING_CREST * params.crest_m / maximum(sea, TINY), 0.0)
    return where(sea < 1.0, error_m - excess_m, minimum(error_m, params.crest_m))


@kernel
def _integrand(error_m: float, sag_m: float, sea: float, behind: bool) -> float:
    """Return the error to integrate. A sag that outlasts a crest is a lack of lift, which the integral makes up."""
    share = 1.0 - _INTEGRAL_CUT * clip((sea - _FLAT) / (_WAVY - _FLAT), 0.0, 1.0)
    counted_m = where(behind, 0.0, error_m)
    return where(sea < 1.0, share * counted_m + maximum(sag_m - _SAG_M, 0.0), counted_m)


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    """Step the loop. Its integral pauses at the pitch limits, while too slow to fly, and behind a rising target."""
    heights, scale = inputs.heights, speed_scale(params.trim_m_s, inputs.helm.speed, state.scale)
    sea = minimum(finite_or(heights.roughness, 0.0) * params.per_sea_start, 1.0)
    hull_borne = (inputs.sensing.rangefinder == RANGEFINDER.too_low) & (scale >= MOST_SCALE)
    drop_m, rising = _target_drop(params, state.drop_m, heights, sea, hull_borne)
    target_m = params.target_m - drop_m

    error_m, under_m = target_m - control_height(heights, inputs.interlock.kalman_controls), target_m - heights.kalman
    lasting_m = state.lasting_m + params.lasting * (finite_or(error_m, 0.0) - state.lasting_m)
    sag_m = state.sag_m + params.sagging * (finite_or(under_m, 0.0) - state.sag_m)
    error_m = _without_crest(params, error_m, lasting_m, sea)

    behind = rising & (error_m > 0.0)
    integrand_m = where(hull_borne, 0.0, _integrand(error_m, minimum(sag_m, under_m), sea, behind))
    trial_rad = state.integral_rad + params.ki * integrand_m * params.dt
    taking_off = behind & (sea < 1.0) & (drop_m > 0.5 * params.sea_max_m)
    trial_rad = where(taking_off, maximum(trial_rad, params.pitch_trim_rad), trial_rad)
    wanted_rad = scale * (params.kp * error_m - params.kd * heights.climb) + trial_rad
    pitch_rad = clip(wanted_rad, params.pitch_min_rad, params.pitch_max_rad)
    integral_rad = where(pitch_rad == wanted_rad, trial_rad, state.integral_rad)
    bank_rad = _bank(params, state.bank_rad, where(hull_borne, 0.0, inputs.helm.steering))

    engaged = is_engaged(inputs.interlock)
    outputs = Outputs(where(engaged, Vec3(bank_rad, -pitch_rad, NAN), NO_VECTOR), Vec3(NAN, NAN, target_m))
    active = State(integral_rad, bank_rad, lasting_m, sag_m, drop_m, scale)
    return where(engaged, active, State(0.0, 0.0, 0.0, 0.0, drop_m, scale)), outputs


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
        pitch_trim_rad=math.radians(values["FOIL_PTCH_TRIM"]),
        sea_start_m=values["FOIL_SEA_START"],
        per_sea_start=1.0 / max(values["FOIL_SEA_START"], TINY) if values["FOIL_SEA_MAX"] else 0.0,
        sea_gain=values["FOIL_SEA_GAIN"],
        sea_max_m=values["FOIL_SEA_MAX"],
        take_off_m=min(values["FOIL_SEA_TKOFF"], values["FOIL_SEA_MAX"]),
        crest_m=values["FOIL_SEA_CREST"],
        lasting=smoothing(_LASTING_S, setup.dt),
        sagging=smoothing(_SAG_S, setup.dt),
        bank_rad=math.radians(values["FOIL_BANK_MAX"]),
        bank_start=values["FOIL_BANK_START"],
        bank_step_rad=math.radians(values["FOIL_BANK_RATE"]) * setup.dt,
        trim_m_s=values[TRIM_SPEED.name],
        dt=setup.dt,
    )


BLOCK = Block(
    "height_controller",
    LOOP,
    Inputs,
    Outputs,
    step,
    PARAMETERS,
    configure,
    lambda _: State(0.0, 0.0, 0.0, 0.0, 0.0, 1.0),
)
