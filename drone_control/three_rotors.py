"""The allocation of a quadrotor that is to fly on when a motor fails. Until then it is `allocation`'s, bit for bit.

Three rotors cannot hold the yaw, so the vehicle spins until the air's drag balances their torque. It is then a top
with the angular momentum H, and to tilt at the wanted rates it needs the torque ω_sp × H on top of the rate loop's.
"""

from typing import NamedTuple

from drone_control import allocation, reallocation
from flight_core.block import Block, Setup
from flight_core.matrix import Vector
from flight_core.mixing import Mixer, without_each_rotor
from flight_core.rotors import clip_n, dot_n, rotors
from flight_core.scalar import finite_or, kernel, when
from flight_core.signals import Imu, Rotors, Wrench
from flight_core.status import MotorFailure
from flight_core.vector import ZERO, Vec3, add, cross, set_or, with_z


class Params(NamedTuple):
    mixers: reallocation.Params
    yaw_inertia: float
    motor_lag_s: float


class Inputs(NamedTuple):
    wrench: Wrench
    failure: MotorFailure
    imu: Imu
    rates: Vec3


@kernel
def step(params: Params, state: tuple[()], inputs: Inputs) -> tuple[tuple[()], allocation.Outputs]:
    healthy, asked = params.mixers.healthy, inputs.wrench
    u = allocation.mix(healthy.mixer, *allocation.commands_for(healthy, asked), healthy.airmode, healthy.yaw_margin)

    def spinning() -> Rotors:
        spin = with_z(ZERO, finite_or(inputs.imu.angular_velocity.z, 0.0))
        turning = cross(set_or(inputs.rates, ZERO), with_z(ZERO, params.yaw_inertia * spin.z))
        # The body turns on while the motors respond, so the torque is turned ahead by that angle.
        turning = add(turning, cross(turning, with_z(ZERO, params.motor_lag_s * spin.z)))
        torque, thrust = allocation.commands_for(healthy, Wrench(asked.force, add(asked.torque, turning)))
        roll, pitch, _, lift = map(Vector, reallocation.mixer_without(params.mixers, inputs.failure))
        # The rotor opposite the failed one cannot pull, and the other two make up for the thrust of its clip.
        mixed = clip_n(thrust * lift + torque.x * roll + torque.y * pitch, 1.0)
        return rotors(Vector(mixed) + (thrust - dot_n(healthy.effect.thrust, mixed)) * lift)

    u = when(reallocation.does_without(params.mixers, inputs.failure) & (asked.force.z > 0.0), spinning, u)
    return state, allocation.outputs_for(healthy, asked, u)


def configure(setup: Setup) -> Params:
    mixers, values = reallocation.configure(setup), setup.values
    effect = mixers.healthy.effect
    without_yaw = Mixer(effect.roll, effect.pitch, rotors([0.0] * len(effect.yaw)), effect.thrust)
    return Params(
        mixers._replace(without=without_each_rotor(without_yaw)), values["inertia"].z, values["motor_time_constant"]
    )


BLOCK = Block("allocation", "rate_hz", Inputs, allocation.Outputs, step, reallocation.PARAMETERS, configure)
