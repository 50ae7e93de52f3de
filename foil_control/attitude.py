"""The inner loop, shaped like ArduPlane's FBWA and in its units:

    rate = angle error / TCONST,    surface = s FF rate + s² (P e + D ė) + ∫ s² I e,    e = rate - gyro

where s is SCALING_SPEED over the speed, and a surface of 45° is full travel. Bow up is more lift in front and less
behind, and a roll to the right is more lift on the left. So the left foil takes elevator + aileron, which on a
flying wing, whose elevons raise the nose by giving up lift, is the right one's share.

Each foil also has a trim that keeps its lift as the speed changes, and resists a climb, since waves lift the foils
faster than pitch could answer. The front ones allow the climb that the pitch target asks for. In a rough sea all give
up lift, the rear one most: a crest under the hull would raise it out of the trough behind. These go by FOIL_TRIM_SPEED.
"""

import math
from typing import NamedTuple

from flight_core.airframe import GRAVITY
from flight_core.block import Block, Setup
from flight_core.boat import Foils, Heights, Helm, Interlock, Pulses
from flight_core.errors import InputError
from flight_core.filters import smoothing_at
from flight_core.parameters import Parameter, Values
from flight_core.quaternion import unrotate
from flight_core.scalar import NAN, clip, finite_or, is_finite, kernel, minimum, nearest_integer, sqrt, where
from flight_core.signals import Imu, Odometry
from flight_core.trig import atan2
from flight_core.vector import UP, Vec3, dot
from foil_control.height import SEA_START, TRIM_SPEED, speed_scale
from foil_control.interlock import is_engaged
from foil_control.sheet import LOOP

FULL_TRAVEL_RAD = math.radians(45.0)
D_FILTER_HZ = 12.0
_SEA_RAMP_M = 0.005
"""The span of roughness over which the foils give up their lift."""
_SEA_FRONT_SHARE = 0.5


def _axis_parameters(
    axis: str, name: str, tconst: float, ff: float, p: float, i: float, d: float
) -> tuple[Parameter, ...]:
    return (
        Parameter(f"{axis}2SRV_TCONST", tconst, "s", 0.05, 5.0, f"{name} time constant: angle error over target rate"),
        Parameter(f"{axis}_RATE_FF", ff, "s", 0.0, 50.0, f"{name} rate feed-forward"),
        Parameter(f"{axis}_RATE_P", p, "s", 0.0, 50.0, f"{name} rate P gain"),
        Parameter(f"{axis}_RATE_I", i, "", 0.0, 100.0, f"{name} rate I gain"),
        Parameter(f"{axis}_RATE_D", d, "s²", 0.0, 5.0, f"{name} rate D gain"),
        Parameter(f"{axis}_RATE_IMAX", 0.523, "rad", 0.0, 1.0, f"{name} rate integral limit; full travel is π/4"),
    )


def _servo_parameters(number: int, foil: str, pulses: tuple[int, int, int], reverse: int) -> tuple[Parameter, ...]:
    ends = zip(("MIN", "TRIM", "MAX"), ("Shortest", "Neutral", "Longest"), pulses, strict=True)
    low, high = (1000, 2000) if foil == "rear" else (500, 2500)
    return (
        *(
            Parameter(f"SERVO{number}_{end}", us, "µs", low, high, f"{word} {foil} servo pulse", False)
            for end, word, us in ends
        ),
        Parameter(f"SERVO{number}_REVERSED", reverse, "", 0, 1, f"1 if a shorter {foil} pulse lifts the bow", False),
    )


SERVO_PARAMETERS = (
    *_servo_parameters(1, "left", (1435, 1582, 1730), 0),
    *_servo_parameters(2, "right", (1300, 1420, 1540), 1),
    *_servo_parameters(3, "rear", (1000, 1500, 2000), 0),
)
PARAMETERS = (
    *_axis_parameters("PTCH", "Pitch", 0.5, 2.0, 6.0, 3.0, 0.13),
    *_axis_parameters("RLL", "Roll", 0.2, 1.5, 1.5, 2.0, 0.04),
    Parameter("MIXING_GAIN", 0.5, "", 0.05, 1.2, "Share of the elevator and the aileron that each front foil takes"),
    Parameter("FOIL_REAR_GAIN", 0.3, "", 0.0, 2.0, "Share of the elevator that the rear foil takes"),
    Parameter("FOIL_FRONT_DAMP", 1.9, "s/m", 0.0, 50.0, "Share of travel against a climb, per m/s, of the front foils"),
    Parameter("FOIL_REAR_DAMP", 1.8, "s/m", 0.0, 50.0, "Share of travel against a climb, per m/s, of the rear foil"),
    Parameter("FOIL_DAMP_LEAD", 0.045, "s", 0.0, 1.0, "How far ahead the foils' damping predicts the climb rate"),
    Parameter("FOIL_FRONT_TRIM", 0.45, "", -1.0, 1.0, "Front foils' trim at FOIL_TRIM_SPEED, as a share of travel"),
    Parameter("FOIL_REAR_TRIM", 0.0, "", -1.0, 1.0, "Rear foil's trim at FOIL_TRIM_SPEED, as a share of travel"),
    Parameter("FOIL_FRONT_SCHED", 1.03, "", 0.0, 5.0, "Front trim added per unit of (FOIL_TRIM_SPEED / speed)² - 1"),
    Parameter("FOIL_REAR_SCHED", 1.38, "", 0.0, 5.0, "Rear trim added per unit of (FOIL_TRIM_SPEED / speed)² - 1"),
    Parameter(
        "FOIL_SEA_TRIM", 1.2, "", 0.0, 2.0, "Share of rear travel given up in a rough sea; half as much in front"
    ),
    Parameter("FOIL_SEA_SINK", 1.5, "s/m", 0.0, 50.0, "Rear travel given up in a rough sea, per commanded sink rate"),
    Parameter("FOIL_FADE", 1.0, "s", 0.02, 10.0, "Time over which the foils leave neutral on engaging"),
    *SERVO_PARAMETERS,
    Parameter("SCALING_SPEED", 8.0, "m/s", 1.0, 50.0, "Speed at which the PTCH_ and RLL_ rate gains hold as given"),
    TRIM_SPEED,
    SEA_START,
    GRAVITY,
)


class Gains(NamedTuple):
    """One axis's gains, in shares of the travel, and as they are at the trim speed."""

    per_tconst: float
    ff: float
    p: float
    i: float
    d: float
    most_integral: float


class Output(NamedTuple):
    trim_us: float
    up_us: float
    """The change of pulse from neutral to full bow-up. `down_us` is that to full bow-down."""
    down_us: float


class Params(NamedTuple):
    roll: Gains
    pitch: Gains
    left: Output
    right: Output
    rear: Output
    mixing: float
    rear_gain: float
    front_damping: float
    rear_damping: float
    lead_s: float
    gravity: float
    front_trim: float
    rear_trim: float
    front_schedule: float
    rear_schedule: float
    sea_start_m: float
    sea_trim: float
    sea_sink: float
    fade_step: float
    d_alpha: float
    trim_m_s: float
    dt: float


class Axis(NamedTuple):
    integral: float
    error: float
    slope: float


class State(NamedTuple):
    roll: Axis
    pitch: Axis
    fade: float
    scale: float
    front_excess: float
    """How far the front foils were asked beyond their travel."""


class Inputs(NamedTuple):
    attitude: Vec3
    interlock: Interlock
    state: Odometry
    imu: Imu
    helm: Helm
    heights: Heights


class Outputs(NamedTuple):
    servos: Pulses


_AT_REST = Axis(0.0, NAN, 0.0)


@kernel
def roll_and_pitch(up_body: Vec3) -> tuple[float, float]:
    """Return roll and pitch, which are positive with the right side down and the bow up."""
    return atan2(up_body.y, up_body.z), atan2(up_body.x, sqrt(up_body.y * up_body.y + up_body.z * up_body.z))


@kernel
def _surface(
    params: Params, gains: Gains, axis: Axis, error_rad: float, gyro_rad_s: float, scale: float, excess: float
) -> tuple[Axis, float]:
    """Step one axis's rate loop, and return its surface. The integral does not grow in the direction of the excess."""
    wanted_rad_s = error_rad * gains.per_tconst
    error = (wanted_rad_s - gyro_rad_s) * scale * scale
    slope = axis.slope + params.d_alpha * (finite_or(error - axis.error, 0.0) / params.dt - axis.slope)
    grown = axis.integral + where(error * excess > 0.0, 0.0, gains.i * error * params.dt)
    integral = clip(grown, -gains.most_integral, gains.most_integral)
    surface = scale * gains.ff * wanted_rad_s + gains.p * error + gains.d * slope + integral
    return Axis(integral, error, slope), clip(surface, -1.0, 1.0)


@kernel
def _mixed(
    params: Params, elevator: float, aileron: float, scale: float, rising: float, asked: float, rough: float
) -> tuple[Foils, float]:
    """Return each foil's share of its travel towards bow up, and the front's excess. Roll is served first.

    `rising` and `asked` are climb rates, and `rough` goes from 0 to 1.
    """
    slower = scale * scale - 1.0
    roll = clip(params.mixing * aileron, -1.0, 1.0)
    trim = params.front_trim + params.front_schedule * slower - rough * _SEA_FRONT_SHARE * params.sea_trim
    wanted = trim + params.front_damping * (asked - rising) + params.mixing * elevator
    front = clip(wanted, abs(roll) - 1.0, 1.0 - abs(roll))
    rear = params.rear_gain * elevator - params.rear_trim - params.rear_schedule * slower + params.rear_damping * rising
    rear += rough * (params.sea_trim - params.sea_sink * minimum(asked, 0.0))
    return Foils(front + roll, front - roll, clip(rear, -1.0, 1.0)), wanted - front


@kernel
def _pulse(output: Output, share: float) -> float:
    return nearest_integer(output.trim_us + abs(share) * where(share > 0.0, output.up_us, output.down_us))


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    scale = speed_scale(params.trim_m_s, inputs.helm.speed, state.scale)
    up = unrotate(inputs.state.orientation, UP)
    roll_rad, pitch_rad = roll_and_pitch(up)
    climb_m_s = inputs.heights.climb + params.lead_s * (dot(up, inputs.imu.linear_acceleration) - params.gravity)
    wanted, gyro = inputs.attitude, inputs.imu.angular_velocity
    roll, aileron = _surface(params, params.roll, state.roll, wanted.x - roll_rad, gyro.x, scale, 0.0)
    pitch, elevator = _surface(
        params, params.pitch, state.pitch, -wanted.y - pitch_rad, -gyro.y, scale, state.front_excess
    )
    rough = clip((finite_or(inputs.heights.roughness, 0.0) - params.sea_start_m) / _SEA_RAMP_M, 0.0, 1.0)
    shares, excess = _mixed(params, elevator, aileron, scale, scale * climb_m_s, -params.trim_m_s * wanted.y, rough)

    fade = minimum(state.fade + params.fade_step, 1.0)
    servos = Pulses(
        _pulse(params.left, state.fade * shares.left),
        _pulse(params.right, state.fade * shares.right),
        _pulse(params.rear, state.fade * shares.rear),
    )
    engaged = is_engaged(inputs.interlock) & is_finite(roll.error + pitch.error + servos.left + servos.rear)
    active = State(roll, pitch, fade, scale, excess), Outputs(servos)
    trims = Pulses(params.left.trim_us, params.right.trim_us, params.rear.trim_us)
    return where(engaged, active, (State(_AT_REST, _AT_REST, 0.0, scale, 0.0), Outputs(trims)))


def neutral(values: Values) -> Pulses:
    return Pulses(*(float(values[f"SERVO{number}_TRIM"]) for number in (1, 2, 3)))


def output(values: Values, number: int) -> Output:
    least, trim, most = (float(values[f"SERVO{number}_{end}"]) for end in ("MIN", "TRIM", "MAX"))
    if not least <= trim <= most:
        raise InputError(f"SERVO{number}_TRIM must lie from SERVO{number}_MIN to SERVO{number}_MAX")
    reverse = values[f"SERVO{number}_REVERSED"]
    return Output(trim, least - trim, most - trim) if reverse else Output(trim, most - trim, least - trim)


def gains_of(values: Values, axis: str) -> Gains:
    """Return an axis's gains at the trim speed. This is the only use of SCALING_SPEED."""
    ff, p, i, d, most = (values[f"{axis}_RATE_{term}"] / FULL_TRAVEL_RAD for term in ("FF", "P", "I", "D", "IMAX"))
    s = values["SCALING_SPEED"] / values[TRIM_SPEED.name]
    return Gains(1.0 / values[f"{axis}2SRV_TCONST"], s * ff, s * s * p, s * s * i, s * s * d, most)


def configure(setup: Setup) -> Params:
    values = setup.values
    return Params(
        roll=gains_of(values, "RLL"),
        pitch=gains_of(values, "PTCH"),
        left=output(values, 1),
        right=output(values, 2),
        rear=output(values, 3),
        mixing=values["MIXING_GAIN"],
        rear_gain=values["FOIL_REAR_GAIN"],
        front_damping=values["FOIL_FRONT_DAMP"],
        rear_damping=values["FOIL_REAR_DAMP"],
        lead_s=values["FOIL_DAMP_LEAD"],
        gravity=values["gravity"],
        front_trim=values["FOIL_FRONT_TRIM"],
        rear_trim=values["FOIL_REAR_TRIM"],
        front_schedule=values["FOIL_FRONT_SCHED"],
        rear_schedule=values["FOIL_REAR_SCHED"],
        sea_start_m=values["FOIL_SEA_START"],
        sea_trim=values["FOIL_SEA_TRIM"],
        sea_sink=values["FOIL_SEA_SINK"],
        fade_step=setup.dt / values["FOIL_FADE"],
        d_alpha=smoothing_at(D_FILTER_HZ, setup.dt),
        trim_m_s=values[TRIM_SPEED.name],
        dt=setup.dt,
    )


BLOCK = Block(
    "foil_controller",
    LOOP,
    Inputs,
    Outputs,
    step,
    PARAMETERS,
    configure,
    lambda setup: State(_AT_REST, _AT_REST, 0.0, 1.0, 0.0),
)
