"""From a wrench to rotor speeds, by PX4's mixer and sequential desaturation.

A rotor's output u is its thrust as a share of its most. An invalid wrench gives an invalid
command, which the ESC bridges.
"""

import math
from typing import NamedTuple

from flight_core import airframe
from flight_core.block import Block, Setup
from flight_core.matrix import Vector
from flight_core.parameters import Parameter
from flight_core.rotors import PITCH_SIGN, ROLL_SIGN, YAW_SIGN, clip4, dot4, each, scale4, sum4, within4
from flight_core.scalar import NAN, clip, is_finite, kernel, maximum, minimum, negate, sqrt, when, where
from flight_core.signals import Rotors, Wrench
from flight_core.vector import ZERO, Vec3, all_finite, scale, sub, times, with_z

PARAMETERS = (
    Parameter(
        "MC_AIRMODE", 0, "", 0, 2, "When thrust may rise to make torque: 0 never, 1 for roll and pitch, 2 for yaw too"
    ),
    Parameter("MC_YAW_MARGIN", 0.15, "", 0.0, 0.5, "Share of thrust that yaw may take at saturation; PX4 fixes 0.15"),
)


class Mixer(NamedTuple):
    """Each rotor's output for a unit command on one axis."""

    roll: Rotors
    pitch: Rotors
    yaw: Rotors
    thrust: Rotors


QUAD_X = Mixer(scale4(ROLL_SIGN, math.sqrt(0.5)), scale4(PITCH_SIGN, math.sqrt(0.5)), YAW_SIGN, each(1.0))


class Params(NamedTuple):
    mixer: Mixer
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
    strong = abs(direction) >= 0.2
    return where(strong, (clip(u, 0.0, upper) - u) / where(strong, direction, 1.0), 0.0)


def _desaturation_gain(u: Vector, direction: Vector, upper: float) -> float:
    """The furthest way back in each sense, summed."""
    a, b, c, d = (_distance_into_range(output, share, upper) for output, share in zip(u, direction, strict=True))
    lowest, highest = minimum(minimum(a, b), minimum(c, d)), maximum(maximum(a, b), maximum(c, d))
    return minimum(lowest, 0.0) + maximum(highest, 0.0)


def _desaturate(u: Vector, direction: Vector, upper: float, down_only: bool) -> Vector:
    gain = _desaturation_gain(u, direction, upper)
    moved = u + gain * direction
    moved += 0.5 * _desaturation_gain(moved, direction, upper) * direction
    return where(down_only & (gain > 0.0), u, moved)


def mix(mixer: Mixer, torque: Vec3, thrust: float, airmode: float, yaw_margin: float) -> Rotors:
    """Outputs before the last clip. Roll and pitch go before thrust, and thrust before yaw."""
    roll, pitch, yaw, lift = map(Vector, mixer)
    without_yaw = thrust * lift + torque.x * roll + torque.y * pitch
    plain = without_yaw + torque.z * yaw
    saturated = negate(within4(without_yaw.to(Rotors), 1.0) & within4(plain.to(Rotors), 1.0))

    def desaturated() -> Vector:
        no_airmode, full_airmode = airmode == 0.0, airmode == 2.0
        u = _desaturate(where(full_airmode, plain, without_yaw), lift, 1.0, no_airmode)
        u = where(no_airmode, _desaturate(_desaturate(u, roll, 1.0, False), pitch, 1.0, False), u)
        u = where(full_airmode, u, u + torque.z * yaw)
        u = _desaturate(u, yaw, where(full_airmode, 1.0, 1.0 + yaw_margin), False)
        return where(full_airmode, u, _desaturate(u, lift, 1.0, True))

    return when(saturated, desaturated, plain).to(Rotors)


@kernel
def step(params: Params, state: tuple[()], inputs: Inputs) -> tuple[tuple[()], Outputs]:
    wrench, unit, mixer = inputs.wrench, params.torque_unit, params.mixer
    torque = times(wrench.torque, Vec3(1.0 / unit.x, 1.0 / unit.y, 1.0 / unit.z))
    u = clip4(mix(mixer, torque, wrench.force.z / params.max_thrust, params.airmode, params.yaw_margin), 1.0)
    u = where(all_finite(torque) & is_finite(wrench.force.z), u, each(NAN))
    command = scale4(Rotors(*map(sqrt, u)), params.max_speed)

    # The mixer's columns are orthogonal, with squared norms 2, 2, 4 and 4.
    made = times(unit, Vec3(0.5 * dot4(mixer.roll, u), 0.5 * dot4(mixer.pitch, u), 0.25 * dot4(mixer.yaw, u)))
    missing_thrust = wrench.force.z - 0.25 * sum4(u) * params.max_thrust
    return state, Outputs(command, Wrench(with_z(ZERO, missing_thrust), sub(wrench.torque, made)))


def configure(setup: Setup) -> Params:
    values = setup.values
    most = airframe.max_torque(values)
    return Params(
        QUAD_X,
        float(values["MC_AIRMODE"]),
        values["MC_YAW_MARGIN"],
        with_z(scale(most, math.sqrt(2.0)), 2.0 * most.z),
        4.0 * values["max_thrust"],
        airframe.max_rotor_speed(values),
    )


BLOCK = Block("allocation", "rate_hz", Inputs, Outputs, step, PARAMETERS + airframe.AIRFRAME, configure)
