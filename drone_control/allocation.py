"""From a wrench to rotor speeds, by PX4's mixer and sequential desaturation.

A rotor's output u is its thrust as a share of its most. An invalid wrench gives an invalid
command, which the ESC bridges.
"""

from typing import NamedTuple

from flight_core import airframe
from flight_core.block import Block, Setup
from flight_core.matrix import Vector
from flight_core.mixing import Mixer
from flight_core.parameters import Parameter
from flight_core.rotors import clip_n, dot_n, each, in_pairs, rotors, scale_n, within_n
from flight_core.scalar import NAN, clip, is_finite, kernel, maximum, minimum, negate, sqrt, when, where
from flight_core.signals import Rotors, Wrench
from flight_core.vector import ZERO, Vec3, all_finite, sub, times, with_z

PARAMETERS = (
    Parameter(
        "MC_AIRMODE", 0, "", 0, 2, "When thrust may rise to make torque: 0 never, 1 for roll and pitch, 2 for yaw too"
    ),
    Parameter("MC_YAW_MARGIN", 0.15, "", 0.0, 0.5, "Share of thrust that yaw may take at saturation; PX4 fixes 0.15"),
)
LEAST_SHARE = 0.2
"""A rotor with less than this in a column of the mixer is not brought into range along that column."""


class Params(NamedTuple):
    mixer: Mixer
    effect: Mixer
    airmode: float
    yaw_margin: float
    torque_unit: Vec3
    """The torque, in N m, that a unit command to the mixer makes."""
    max_thrust: float
    max_speed: float


class Inputs(NamedTuple):
    wrench: Wrench


class Outputs(NamedTuple):
    command: Rotors
    unallocated: Wrench


@kernel
def _distance_into_range(u: float, direction: float, upper: float) -> float:
    """Return how far to move along the direction to bring one rotor into range. A weak one does not count."""
    strong = abs(direction) >= LEAST_SHARE
    return where(strong, (clip(u, 0.0, upper) - u) / where(strong, direction, 1.0), 0.0)


def _desaturation_gain(u: Vector, direction: Vector, upper: float) -> float:
    """The furthest way back in each sense, summed."""
    ways = [_distance_into_range(output, share, upper) for output, share in zip(u, direction, strict=True)]
    return minimum(in_pairs(minimum, ways), 0.0) + maximum(in_pairs(maximum, ways), 0.0)


def desaturate(u: Vector, direction: Vector, upper: float, down_only: bool) -> Vector:
    gain = _desaturation_gain(u, direction, upper)
    moved = u + gain * direction
    moved += 0.5 * _desaturation_gain(moved, direction, upper) * direction
    return where(down_only & (gain > 0.0), u, moved)


def mix(mixer: Mixer, torque: Vec3, thrust: float, airmode: float, yaw_margin: float) -> Rotors:
    """Outputs before the last clip. Roll and pitch go before thrust, and thrust before yaw."""
    roll, pitch, yaw, lift = map(Vector, mixer)
    without_yaw = thrust * lift + torque.x * roll + torque.y * pitch
    plain = without_yaw + torque.z * yaw
    saturated = negate(within_n(without_yaw, 1.0) & within_n(plain, 1.0))

    def desaturated() -> Vector:
        no_airmode, full_airmode = airmode == 0.0, airmode == 2.0
        u = desaturate(where(full_airmode, plain, without_yaw), lift, 1.0, no_airmode)
        u = where(no_airmode, desaturate(desaturate(u, roll, 1.0, False), pitch, 1.0, False), u)
        u = where(full_airmode, u, u + torque.z * yaw)
        u = desaturate(u, yaw, where(full_airmode, 1.0, 1.0 + yaw_margin), False)
        return where(full_airmode, u, desaturate(u, lift, 1.0, True))

    return rotors(when(saturated, desaturated, plain))


def commands_for(params: Params, wrench: Wrench) -> tuple[Vec3, float]:
    """Return the torque and the thrust in the mixer's units."""
    unit = params.torque_unit
    return times(wrench.torque, Vec3(1.0 / unit.x, 1.0 / unit.y, 1.0 / unit.z)), wrench.force.z / params.max_thrust


def outputs_for(params: Params, wrench: Wrench, mixed: Rotors) -> Outputs:
    valid = all_finite(commands_for(params, wrench)[0]) & is_finite(wrench.force.z)
    u = where(valid, clip_n(mixed, 1.0), each(NAN, len(mixed)))
    *torque, thrust = (dot_n(row, u) for row in params.effect)
    missing_torque = sub(wrench.torque, times(params.torque_unit, Vec3(*torque)))
    missing = Wrench(with_z(ZERO, wrench.force.z - thrust * params.max_thrust), missing_torque)
    return Outputs(scale_n(rotors(map(sqrt, u)), params.max_speed), missing)


@kernel
def step(params: Params, state: tuple[()], inputs: Inputs) -> tuple[tuple[()], Outputs]:
    u = mix(params.mixer, *commands_for(params, inputs.wrench), params.airmode, params.yaw_margin)
    return state, outputs_for(params, inputs.wrench, u)


def configure(setup: Setup) -> Params:
    values, mixing = setup.values, airframe.mixing_of(setup.values)
    return Params(
        mixing.mixer,
        mixing.effect,
        float(values["MC_AIRMODE"]),
        values["MC_YAW_MARGIN"],
        mixing.torque_unit,
        mixing.thrust_unit,
        airframe.max_rotor_speed(values),
    )


BLOCK = Block("allocation", "rate_hz", Inputs, Outputs, step, PARAMETERS + airframe.AIRFRAME, configure)
