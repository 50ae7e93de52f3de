"""The model with the optional terms of `effects`. A vehicle that sets none of them never comes here.

`derivative`, `step`, `air_force` and `lift` take the arguments of their namesakes in `model`, with a Detailed vehicle.
"""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from flight_core.parameters import Values
from flight_core.quaternion import Quat, multiply, rotate, unrotate, z_axis
from flight_core.rotors import add_scaled_n, clip_n, dot_n, each, rotors, scale_n, sum_n, times_n
from flight_core.scalar import TINY, kernel, maximum, minimum, sqrt, where
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3, add, add_scaled, cross, dot, scale, sub, times, with_z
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
    e, speeds, w, at = quad.effects, x.rotor_speeds, x.w_body, model.layout_of(quad)
    axial = add_scaled_n(
        add_scaled_n(each(air.z, len(speeds)), at.left, quad.rotor_offset * w.x), at.rear, quad.rotor_offset * w.y
    )
    t = add_scaled_n(model.thrusts(quad, x), times_n(speeds, axial), -e.inflow_loss)
    edgewise = e.edgewise_lift * (air.x * air.x + air.y * air.y)
    t = add_scaled_n(t, clip_n(scale_n(speeds, 1.0 / e.hover_speed), 1.0), edgewise)
    pushing = rotors([maximum(thrust, 0.0) for thrust in t])
    # The height is capped too, so that a flight without a ground (at -∞) has finite derivatives.
    height = minimum(maximum(x.p_world.z - quad.ground_z, maximum(0.5 * e.ground_effect_radius, TINY)), 1e4)
    nearness = 0.25 * e.ground_effect_radius / height
    return scale_n(times_n(pushing, e.thrust_gain), 1.0 / (1.0 - nearness * nearness))


@kernel
def _drag(quad: Detailed, x: Motion, air: Vec3, wind_world: Vec3) -> Vec3:
    on_rotors = Vec3(quad.effects.rotor_drag_x * air.x, quad.effects.rotor_drag_y * air.y, 0.0)
    return add_scaled(model.body_force(quad, x, 0.0, wind_world), on_rotors, -sum_n(x.rotor_speeds))


@kernel
def _airflow_torque(quad: Detailed, x: Motion, air: Vec3) -> Vec3:
    e, speeds, at = quad.effects, x.rotor_speeds, model.layout_of(quad)
    total, against_spin = sum_n(speeds), e.advancing_blade * dot_n(at.against_spin, speeds)
    skew = scale(air, e.flapping_saturation * len(speeds) * e.hover_speed / maximum(total, 1.0))
    flap = total / sqrt(1.0 + 1.9 * skew.z + dot(skew, skew))
    dragged = e.rotor_drag_y * air.y * dot_n(at.rear, speeds) + e.rotor_drag_x * air.x * dot_n(at.left, speeds)
    moments = Vec3(
        against_spin * air.x + flap * e.flapping_roll * air.y,
        against_spin * air.y - flap * e.flapping_pitch * air.x,
        quad.rotor_offset * dragged,
    )
    if quad.layout:
        tipping = Vec3(e.rotor_drag_y * air.y, -e.rotor_drag_x * air.x, 0.0)
        moments = add_scaled(moments, tipping, quad.rotor_offset * dot_n(at.above, speeds))
    return add_scaled(moments, times(e.rotor_damping, x.w_body), -total)


@kernel
def inertia_rows(quad: Quadrotor) -> tuple[Vec3, Vec3, Vec3]:
    j, c = quad.inertia, quad.effects.inertia_coupling if isinstance(quad, Detailed) else ZERO
    yz, xz, xy = c.x * sqrt(j.y * j.z), c.y * sqrt(j.x * j.z), c.z * sqrt(j.x * j.y)
    return Vec3(j.x, xy, xz), Vec3(xy, j.y, yz), Vec3(xz, yz, j.z)


@kernel
def solved(rows: Sequence[Vec3], b: Vec3) -> Vec3:
    """Solve with a symmetric matrix, whose inverse has the cross products of its rows."""
    first, second, third = rows
    scaled = Vec3(dot(cross(second, third), b), dot(cross(third, first), b), dot(cross(first, second), b))
    return scale(scaled, 1.0 / dot(first, cross(second, third)))


@kernel
def _angular_acceleration(quad: Detailed, w: Vec3, torque: Vec3, rotors_momentum: float) -> Vec3:
    """Euler's equation with a full inertia tensor."""
    first, second, third = rows = inertia_rows(quad)
    return solved(rows, sub(torque, cross(w, Vec3(dot(first, w), dot(second, w), dot(third, w) + rotors_momentum))))


@kernel
def air_force(quad: Detailed, x: Motion, wind_world: Vec3) -> Vec3:
    air = _airspeed(x, wind_world)
    thrust, drag = thrusts(quad, x, air), _drag(quad, x, air, wind_world)
    return model.with_cant(quad, thrust, with_z(drag, drag.z + sum_n(model.upward(quad, thrust))), ZERO)[0]


@kernel
def lift(quad: Detailed, x: Motion, wind_world: Vec3) -> float:
    return z_axis(x.q_world_body).z * sum_n(model.upward(quad, thrusts(quad, x, _airspeed(x, wind_world))))


@kernel
def driven(quad: Detailed, x: Motion, spin_up: Rotors, wind_world: Vec3) -> Motion:
    """The derivative in free flight, given the rotors' own acceleration."""
    _, v, q, w, speeds, _ = x
    e, air, against_spin = quad.effects, _airspeed(x, wind_world), model.layout_of(quad).against_spin
    thrust, drag = thrusts(quad, x, air), _drag(quad, x, air, wind_world)
    up = model.upward(quad, thrust)
    steering = model.upward_torque(quad, times_n(e.roll_gain, up), times_n(e.pitch_gain, up), times_n(e.yaw_gain, up))
    force, steering = model.with_cant(quad, thrust, with_z(drag, drag.z + sum_n(up)), steering)
    force = scale(rotate(q, force), 1.0 / quad.mass)
    steering = with_z(steering, steering.z + e.rotor_inertia * dot_n(against_spin, spin_up))
    torque = add(steering, _airflow_torque(quad, x, air))
    return Motion(
        v,
        with_z(force, force.z - quad.gravity),
        multiply(q, Quat(0.0, 0.5 * w.x, 0.5 * w.y, 0.5 * w.z)),
        _angular_acceleration(quad, w, torque, -e.rotor_inertia * dot_n(against_spin, speeds)),
        spin_up,
        quad.k_p * dot_n(speeds, times_n(speeds, speeds)),
    )


@kernel
def motor_rate(quad: Detailed, short_by: float) -> float:
    """Return the acceleration of a rotor that is this far below its command."""
    return short_by * where(short_by < 0.0, 1.0 / (quad.tau * quad.effects.motor_spin_down_ratio), 1.0 / quad.tau)


@kernel
def derivative(quad: Detailed, x: Motion, command: Rotors, wind_world: Vec3) -> Motion:
    """Return the state's derivative in free flight."""
    gap = add_scaled_n(clip_n(command, quad.max_speed), x.rotor_speeds, -1.0)
    return driven(quad, x, rotors([motor_rate(quad, short_by) for short_by in gap]), wind_world)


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
    return model.settled(quad, state, runge_kutta(_commanded, (held, held, held), x, dt), lift(quad, x, wind_world))
