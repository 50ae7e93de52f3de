"""The model with the optional terms of `effects`. A vehicle that sets none of them never comes here.

`derivative`, `step` and `air_force` take the arguments of their namesakes in `model`, with a Detailed vehicle.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from flight_core.parameters import Values
from flight_core.quaternion import Quat, multiply, rotate, unrotate, z_axis
from flight_core.rotors import PITCH_SIGN, ROLL_SIGN, YAW_SIGN, add_scaled4, clip4, dot4, each, scale4, sum4, times4
from flight_core.scalar import TINY, kernel, maximum, minimum, sqrt, where
from flight_core.signals import Rotors
from flight_core.vector import Vec3, add, add_scaled, cross, dot, scale, sub, times, with_z
from quad_plant import model
from quad_plant.effects import Effects, effects
from quad_plant.model import Motion, Quadrotor, State

Context = TypeVar("Context")

if TYPE_CHECKING:

    class Detailed(Quadrotor):
        """A Quadrotor with one more field. A NamedTuple cannot be extended, so this is only what it looks like."""

        effects: Effects

else:
    Detailed = NamedTuple("Detailed", [*Quadrotor.__annotations__.items(), ("effects", Effects)])


def with_effects(quad: Quadrotor, terms: Effects) -> Detailed:
    return Detailed._make((*quad[: len(Quadrotor._fields)], terms))


def in_free_flight(values: Values) -> Detailed:
    """Return the vehicle with no ground. It is a Detailed even with every term off, so that any can be varied."""
    return with_effects(model.quadrotor(values)._replace(ground_z=-math.inf), effects(values))


@kernel
def _airspeed(x: Motion, wind_world: Vec3) -> Vec3:
    return unrotate(x.q_world_body, sub(x.v_world, wind_world))


@kernel
def thrusts(quad: Detailed, x: Motion, air: Vec3) -> Rotors:
    e, speeds, w = quad.effects, x.rotor_speeds, x.w_body
    axial = add_scaled4(
        add_scaled4(each(air.z), ROLL_SIGN, quad.rotor_offset * w.x), PITCH_SIGN, quad.rotor_offset * w.y
    )
    t = add_scaled4(model.thrusts(quad, x), times4(speeds, axial), -e.inflow_loss)
    edgewise = e.edgewise_lift * (air.x * air.x + air.y * air.y)
    t = add_scaled4(t, clip4(scale4(speeds, 1.0 / e.hover_speed), 1.0), edgewise)
    pushing = Rotors(maximum(t[0], 0.0), maximum(t[1], 0.0), maximum(t[2], 0.0), maximum(t[3], 0.0))
    # The height is capped too, so that a flight without a ground (at -∞) has finite derivatives.
    height = minimum(maximum(x.p_world.z - quad.ground_z, maximum(0.5 * e.ground_effect_radius, TINY)), 1e4)
    nearness = 0.25 * e.ground_effect_radius / height
    return scale4(times4(pushing, e.thrust_gain), 1.0 / (1.0 - nearness * nearness))


@kernel
def _drag(quad: Detailed, x: Motion, air: Vec3, wind_world: Vec3) -> Vec3:
    on_rotors = Vec3(quad.effects.rotor_drag_x * air.x, quad.effects.rotor_drag_y * air.y, 0.0)
    return add_scaled(model.body_force(quad, x, 0.0, wind_world), on_rotors, -sum4(x.rotor_speeds))


@kernel
def _airflow_torque(quad: Detailed, x: Motion, air: Vec3) -> Vec3:
    e, speeds = quad.effects, x.rotor_speeds
    total, against_spin = sum4(speeds), e.advancing_blade * dot4(YAW_SIGN, speeds)
    skew = scale(air, e.flapping_saturation * 4.0 * e.hover_speed / maximum(total, 1.0))
    flap = total / sqrt(1.0 + 1.9 * skew.z + dot(skew, skew))
    dragged = e.rotor_drag_y * air.y * dot4(PITCH_SIGN, speeds) + e.rotor_drag_x * air.x * dot4(ROLL_SIGN, speeds)
    moments = Vec3(
        against_spin * air.x + flap * e.flapping_roll * air.y,
        against_spin * air.y - flap * e.flapping_pitch * air.x,
        quad.rotor_offset * dragged,
    )
    return add_scaled(moments, times(e.rotor_damping, x.w_body), -total)


@kernel
def _angular_acceleration(quad: Detailed, w: Vec3, torque: Vec3, rotors_momentum: float) -> Vec3:
    """Euler's equation with a full inertia tensor, whose inverse has the cross products of its rows."""
    j, c = quad.inertia, quad.effects.inertia_coupling
    yz, xz, xy = c.x * sqrt(j.y * j.z), c.y * sqrt(j.x * j.z), c.z * sqrt(j.x * j.y)
    first, second, third = Vec3(j.x, xy, xz), Vec3(xy, j.y, yz), Vec3(xz, yz, j.z)
    net = sub(torque, cross(w, Vec3(dot(first, w), dot(second, w), dot(third, w) + rotors_momentum)))
    solved = Vec3(dot(cross(second, third), net), dot(cross(third, first), net), dot(cross(first, second), net))
    return scale(solved, 1.0 / dot(first, cross(second, third)))


@kernel
def air_force(quad: Detailed, x: Motion, wind_world: Vec3) -> Vec3:
    air = _airspeed(x, wind_world)
    drag = _drag(quad, x, air, wind_world)
    return with_z(drag, drag.z + sum4(thrusts(quad, x, air)))


@kernel
def driven(quad: Detailed, x: Motion, spin_up: Rotors, wind_world: Vec3) -> Motion:
    """The derivative in free flight, given the rotors' own acceleration."""
    _, v, q, w, speeds, _ = x
    e, air = quad.effects, _airspeed(x, wind_world)
    lift, drag = thrusts(quad, x, air), _drag(quad, x, air, wind_world)
    force = scale(rotate(q, with_z(drag, drag.z + sum4(lift))), 1.0 / quad.mass)
    steering = Vec3(
        quad.rotor_offset * dot4(ROLL_SIGN, times4(e.roll_gain, lift)),
        quad.rotor_offset * dot4(PITCH_SIGN, times4(e.pitch_gain, lift)),
        quad.k_m * dot4(YAW_SIGN, times4(e.yaw_gain, lift)) + e.rotor_inertia * dot4(YAW_SIGN, spin_up),
    )
    torque = add(steering, _airflow_torque(quad, x, air))
    return Motion(
        v,
        with_z(force, force.z - quad.gravity),
        multiply(q, Quat(0.0, 0.5 * w.x, 0.5 * w.y, 0.5 * w.z)),
        _angular_acceleration(quad, w, torque, -e.rotor_inertia * dot4(YAW_SIGN, speeds)),
        spin_up,
        quad.k_p * dot4(speeds, times4(speeds, speeds)),
    )


@kernel
def motor_rate(quad: Detailed, short_by: float) -> float:
    """Return the acceleration of a rotor that is this far below its command."""
    return short_by * where(short_by < 0.0, 1.0 / (quad.tau * quad.effects.motor_spin_down_ratio), 1.0 / quad.tau)


@kernel
def derivative(quad: Detailed, x: Motion, command: Rotors, wind_world: Vec3) -> Motion:
    """Return the state's derivative in free flight."""
    gap = add_scaled4(clip4(command, quad.max_speed), x.rotor_speeds, -1.0)
    spin_up = Rotors(
        motor_rate(quad, gap[0]), motor_rate(quad, gap[1]), motor_rate(quad, gap[2]), motor_rate(quad, gap[3])
    )
    return driven(quad, x, spin_up, wind_world)


@kernel
def runge_kutta(
    rate: Callable[[Context, Motion], Motion], stages: tuple[Context, Context, Context], x: Motion, dt: float
) -> Motion:
    """`model.step`'s rule for any derivative. `stages` is what that needs at the start, middle and end."""
    k1 = rate(stages[0], x)
    k2 = rate(stages[1], model.advance(x, k1, 0.5 * dt))
    k3 = rate(stages[1], model.advance(x, k2, 0.5 * dt))
    k4 = rate(stages[2], model.advance(x, k3, dt))
    return model.advance(x, model.plus(model.plus(k1, k4, 1.0), model.plus(k2, k3, 1.0), 2.0), dt / 6.0)


@kernel
def _commanded(held: tuple[Detailed, Rotors, Vec3], x: Motion) -> Motion:
    return derivative(held[0], x, held[1], held[2])


@kernel
def step(quad: Detailed, state: State, command: Rotors, wind_world: Vec3, dt: float) -> State:
    x, held = state.motion, (quad, command, wind_world)
    lift = z_axis(x.q_world_body).z * sum4(thrusts(quad, x, _airspeed(x, wind_world)))
    return model.settled(quad, state, runge_kutta(_commanded, (held, held, held), x, dt), lift)
