"""The allocation of a vehicle that can lose a motor. Until one fails it is `allocation`'s, bit for bit.

Then, as in PX4, the mixer is the pseudo-inverse without that motor. Unlike PX4, yaw is given up before anything else:
a hexarotor can hold its yaw only with the opposite rotor stopped, and PX4's order would give up roll or pitch there.
"""

import math
from typing import NamedTuple

from drone_control import allocation
from flight_core import airframe
from flight_core.block import Block, Setup
from flight_core.matrix import Matrix, Vector
from flight_core.mixing import Mixer, without_each_rotor
from flight_core.parameters import fixed
from flight_core.rotors import rotors
from flight_core.scalar import clip, is_finite, kernel, maximum, minimum, repeat, when, where
from flight_core.signals import Rotors, Wrench
from flight_core.status import MotorFailure
from flight_core.vector import Vec3

MODE = fixed("CA_FAILURE_MODE", 0, "", 0, 2, "0 ignores a failed motor; 1 or 2 allocates without the first that fails")
_SPREADINGS = 6
_LEAST_SHARE, _MOST_OUTPUT = 0.2, 0.9
"""Outputs are kept over this share of their hover and under this much where they can be, to leave room for yaw."""


class Params(NamedTuple):
    healthy: allocation.Params
    without: tuple[Mixer, ...]
    mode: float


class Inputs(NamedTuple):
    wrench: Wrench
    failure: MotorFailure


def _with_yaw(u: Vector, direction: Vector, yaw: float) -> Vector:
    """Add as much of the yaw as keeps every output in range, or else the yaw that comes nearest to that."""
    low, high = -math.inf, math.inf
    for output, share in zip(u, direction, strict=True):
        strong = abs(share) >= allocation.LEAST_SHARE
        stopped, full = ((end - output) / where(strong, share, 1.0) for end in (0.0, 1.0))
        low = where(strong, maximum(low, minimum(stopped, full)), low)
        high = where(strong, minimum(high, maximum(stopped, full)), high)
    return u + where(low <= high, clip(yaw, low, high), 0.5 * (low + high)) * direction


def mix_yaw_last(mixer: Mixer, effect: Mixer, torque: Vec3, thrust: float) -> Rotors:
    """Return the outputs before the last clip."""
    yaw, lift = Vector(mixer.yaw), Vector(mixer.thrust)
    wanted = Vector([torque.x, torque.y, 0.0, thrust])

    def mixed(command: Vector) -> Vector:
        return Vector(command @ Matrix(mixer))

    def spread(u: Vector) -> Vector:
        """Hand some of what the busiest and the idlest rotors do to the others."""
        kept = Vector(clip(x, _LEAST_SHARE * thrust * share, _MOST_OUTPUT) for x, share in zip(u, lift, strict=True))
        return kept + mixed(wanted - Matrix(effect) @ kept)

    u = _with_yaw(repeat(_SPREADINGS, spread, mixed(wanted)), yaw, torque.z)
    # Yaw may have given way for more thrust than the rotors have, so it is asked for again with what they do have.
    u = allocation.desaturate(u, lift, 1.0, True)
    return rotors(_with_yaw(u, yaw, torque.z - Vector(effect.yaw) @ u))


def does_without(params: Params, failure: MotorFailure) -> bool:
    return is_finite(failure.failed_rotor) & (params.mode > 0.0)


def mixer_without(params: Params, failure: MotorFailure) -> Mixer:
    mixer = params.healthy.mixer
    for index, its in enumerate(params.without):
        mixer = where(failure.failed_rotor == float(index), its, mixer)
    return mixer


@kernel
def step(params: Params, state: tuple[()], inputs: Inputs) -> tuple[tuple[()], allocation.Outputs]:
    healthy, failure = params.healthy, inputs.failure
    torque, thrust = allocation.commands_for(healthy, inputs.wrench)
    u = when(
        does_without(params, failure),
        lambda: mix_yaw_last(mixer_without(params, failure), healthy.effect, torque, thrust),
        allocation.mix(healthy.mixer, torque, thrust, healthy.airmode, healthy.yaw_margin),
    )
    return state, allocation.outputs_for(healthy, inputs.wrench, u)


def configure(setup: Setup) -> Params:
    healthy = allocation.configure(setup)
    return Params(healthy, without_each_rotor(healthy.effect), float(setup.values[MODE.name]))


PARAMETERS = (MODE, *allocation.PARAMETERS, *airframe.AIRFRAME)
BLOCK = Block("allocation", "rate_hz", Inputs, allocation.Outputs, step, PARAMETERS, configure)
