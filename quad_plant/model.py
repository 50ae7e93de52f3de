"""Rigid body, rotors and a battery. World z is up; the body is forward-left-up.

dΩ_i/dt = (clip(u_i, 0, Ω_max) - Ω_i) / τ
T_i     = σ(E) k_f Ω_i²,   σ(E) = 1 - sag · min(E / capacity, 1)
F_k     = δ_kz ΣT - c1_k a_k - c2_k a_k |a_k|,   a = Rᵀ (v - wind)
dp/dt   = v,   dv/dt = R F / m - g e_z,   dq/dt = ½ q ⊗ (0, ω)
J dω/dt = Σ T_i (r_y,i, -r_x,i, -s_i k_m) - ω × J ω
dE/dt   = k_p Σ Ω_i³
"""

from typing import NamedTuple

from flight_core import airframe, geometry
from flight_core.parameters import Values
from flight_core.quaternion import Quat, add_scaled_quat, multiply, normalised, rotate, unrotate, z_axis
from flight_core.rotors import (
    PITCH_SIGN,
    ROLL_SIGN,
    YAW_SIGN,
    add_scaled_n,
    clip_n,
    dot_n,
    each,
    rotors,
    scale_n,
    sum_n,
    times_n,
)
from flight_core.scalar import kernel, maximum, minimum, when, where
from flight_core.signals import Rotors
from flight_core.vector import UP, ZERO, Vec3, add, add_scaled, cross, sub, times, with_z

LONGEST_STEP_S = 0.01
"""`step` needs 0 < dt ≤ min(this, τ)."""


class Axes(NamedTuple):
    """The direction of each rotor's thrust."""

    x: Rotors
    y: Rotors
    z: Rotors


class Layout(NamedTuple):
    """Where the rotors are, in units of `rotor_offset`, and how they differ."""

    left: Rotors
    rear: Rotors
    above: Rotors
    against_spin: Rotors
    """-s: 1 for a clockwise rotor, and -1 for the others."""
    reaction: Rotors
    """The torque about its axis per its thrust, in units of k_m."""
    gain: Rotors
    axes: Axes | tuple[()]
    """Empty if all are upright."""


QUAD_X = Layout(ROLL_SIGN, PITCH_SIGN, each(0.0), YAW_SIGN, YAW_SIGN, each(1.0), ())


class Quadrotor(NamedTuple):
    """A multirotor, with four rotors unless its layout has more."""

    mass: float
    inertia: Vec3
    rotor_offset: float
    k_f: float
    k_m: float
    max_speed: float
    tau: float
    drag_linear: Vec3
    drag_quadratic: Vec3
    gravity: float
    ground_z: float
    capacity: float
    sag: float
    k_p: float
    layout: Layout | tuple[()] = ()
    """Empty for QUAD_X, whose signs then cost native code no multiplication."""


class Motion(NamedTuple):
    """The continuous states, 18 with four rotors, or their derivatives. Energy is what has been drawn."""

    p_world: Vec3
    v_world: Vec3
    q_world_body: Quat
    w_body: Vec3
    rotor_speeds: Rotors
    energy: float


class State(NamedTuple):
    motion: Motion
    on_ground: float


def _layout(values: Values) -> Layout:
    found, unit_m = geometry.rotors_of(values), airframe.rotor_offset(values)
    x, y, z = zip(*(rotor.position for rotor in found), strict=True)
    axes = [rotor.axis for rotor in found]
    return Layout(
        scale_n(rotors(y), 1.0 / unit_m),
        scale_n(rotors(x), -1.0 / unit_m),
        scale_n(rotors(z), 1.0 / unit_m),
        rotors(-rotor.spin for rotor in found),
        rotors(-rotor.spin * rotor.torque_gain / rotor.thrust_gain for rotor in found),
        rotors(rotor.thrust_gain for rotor in found),
        () if set(axes) == {UP} else Axes(*map(rotors, zip(*axes, strict=True))),
    )


def quadrotor(values: Values) -> Quadrotor:
    return Quadrotor(
        mass=values["mass"],
        inertia=values["inertia"],
        rotor_offset=airframe.rotor_offset(values),
        k_f=values["thrust_coefficient"],
        k_m=values["torque_coefficient"],
        max_speed=airframe.max_rotor_speed(values),
        tau=values["motor_time_constant"],
        drag_linear=values["drag_linear"],
        drag_quadratic=values["drag_quadratic"],
        gravity=values["gravity"],
        ground_z=0.0,
        capacity=values["battery_capacity"],
        sag=values["battery_sag"],
        k_p=values["power_coefficient"],
        layout=() if geometry.is_quad_x(values) else _layout(values),
    )


def layout_of(quad: Quadrotor) -> Layout:
    return quad.layout or QUAD_X


@kernel
def battery_used(quad: Quadrotor, energy: float) -> float:
    return minimum(energy * (1.0 / quad.capacity), 1.0)


@kernel
def sag_factor(quad: Quadrotor, energy: float) -> float:
    return 1.0 - quad.sag * battery_used(quad, energy)


@kernel
def thrusts(quad: Quadrotor, x: Motion) -> Rotors:
    nominal = scale_n(times_n(x.rotor_speeds, x.rotor_speeds), sag_factor(quad, x.energy) * quad.k_f)
    return times_n(nominal, quad.layout.gain) if quad.layout else nominal


@kernel
def upward(quad: Quadrotor, thrust: Rotors) -> Rotors:
    """Return the part of each thrust that is along body z."""
    axes = layout_of(quad).axes
    return times_n(thrust, axes.z) if axes else thrust


@kernel
def upward_torque(quad: Quadrotor, rolling: Rotors, pitching: Rotors, yawing: Rotors) -> Vec3:
    """Return the torque of thrusts along body z, which are given once for each axis."""
    at = layout_of(quad)
    return Vec3(
        quad.rotor_offset * dot_n(at.left, rolling),
        quad.rotor_offset * dot_n(at.rear, pitching),
        quad.k_m * dot_n(at.reaction, yawing),
    )


@kernel
def with_cant(quad: Quadrotor, thrust: Rotors, force: Vec3, torque: Vec3) -> tuple[Vec3, Vec3]:
    """Add to a force and a torque those of the thrusts' parts along body x and y."""
    at = layout_of(quad)
    if not at.axes:
        return force, torque
    x, y = times_n(thrust, at.axes.x), times_n(thrust, at.axes.y)
    levered = Vec3(-dot_n(at.above, y), dot_n(at.above, x), -dot_n(at.rear, y) - dot_n(at.left, x))
    twisted = Vec3(dot_n(at.reaction, x), dot_n(at.reaction, y), 0.0)
    torque = add_scaled(add_scaled(torque, levered, quad.rotor_offset), twisted, quad.k_m)
    return add(force, Vec3(sum_n(x), sum_n(y), 0.0)), torque


@kernel
def body_force(quad: Quadrotor, x: Motion, thrust: float, wind_world: Vec3) -> Vec3:
    air = unrotate(x.q_world_body, sub(x.v_world, wind_world))
    c1, c2 = quad.drag_linear, quad.drag_quadratic
    return Vec3(
        -(c1.x + c2.x * abs(air.x)) * air.x,
        -(c1.y + c2.y * abs(air.y)) * air.y,
        thrust - (c1.z + c2.z * abs(air.z)) * air.z,
    )


@kernel
def air_force(quad: Quadrotor, x: Motion, wind_world: Vec3) -> Vec3:
    """Thrust and drag, in the body frame."""
    thrust = thrusts(quad, x)
    return with_cant(quad, thrust, body_force(quad, x, sum_n(upward(quad, thrust)), wind_world), ZERO)[0]


@kernel
def lift(quad: Quadrotor, x: Motion, wind_world: Vec3) -> float:
    """Return the vertical part of the thrust along body z."""
    return z_axis(x.q_world_body).z * sum_n(upward(quad, thrusts(quad, x)))


@kernel
def _derivative(quad: Quadrotor, x: Motion, target_speeds: Rotors, wind_world: Vec3) -> Motion:
    _, v, q, w, speeds, _ = x
    thrust = thrusts(quad, x)
    up = upward(quad, thrust)
    force, torque = with_cant(quad, thrust, body_force(quad, x, sum_n(up), wind_world), upward_torque(quad, up, up, up))
    force = rotate(q, force)
    # Constant divisors are written as reciprocals, which a compiler works out once for all four stages.
    per_kg = 1.0 / quad.mass
    gyroscopic = cross(w, times(quad.inertia, w))
    return Motion(
        v,
        Vec3(force.x * per_kg, force.y * per_kg, force.z * per_kg - quad.gravity),
        multiply(q, Quat(0.0, 0.5 * w.x, 0.5 * w.y, 0.5 * w.z)),
        Vec3(
            (torque.x - gyroscopic.x) * (1.0 / quad.inertia.x),
            (torque.y - gyroscopic.y) * (1.0 / quad.inertia.y),
            (torque.z - gyroscopic.z) * (1.0 / quad.inertia.z),
        ),
        scale_n(add_scaled_n(target_speeds, speeds, -1.0), 1.0 / quad.tau),
        quad.k_p * dot_n(speeds, times_n(speeds, speeds)),
    )


@kernel
def derivative(quad: Quadrotor, x: Motion, command: Rotors, wind_world: Vec3) -> Motion:
    """Return the state's derivative in free flight."""
    return _derivative(quad, x, clip_n(command, quad.max_speed), wind_world)


@kernel
def plus(x: Motion, d: Motion, k: float) -> Motion:
    """x + k d."""
    return Motion(
        add_scaled(x.p_world, d.p_world, k),
        add_scaled(x.v_world, d.v_world, k),
        add_scaled_quat(x.q_world_body, d.q_world_body, k),
        add_scaled(x.w_body, d.w_body, k),
        add_scaled_n(x.rotor_speeds, d.rotor_speeds, k),
        x.energy + d.energy * k,
    )


@kernel
def advance(x: Motion, d: Motion, dt: float) -> Motion:
    p, v, q, w, speeds, energy = plus(x, d, dt)
    return Motion(p, v, normalised(q), w, speeds, energy)


@kernel
def step(quad: Quadrotor, state: State, command: Rotors, wind_world: Vec3, dt: float) -> State:
    """Classical RK4 with the attitude renormalised at each stage, then the clamps, then the ground."""
    x = state.motion
    target = clip_n(command, quad.max_speed)
    k1 = _derivative(quad, x, target, wind_world)
    k2 = _derivative(quad, advance(x, k1, 0.5 * dt), target, wind_world)
    k3 = _derivative(quad, advance(x, k2, 0.5 * dt), target, wind_world)
    k4 = _derivative(quad, advance(x, k3, dt), target, wind_world)
    free = advance(x, plus(plus(k1, k4, 1.0), plus(k2, k3, 1.0), 2.0), dt / 6.0)
    return settled(quad, state, free, lift(quad, x, wind_world))


@kernel
def settled(quad: Quadrotor, state: State, free: Motion, lift: float) -> State:
    """Return where a step from `state` ends, if in free flight it would end at `free`.

    The ground is a stop: a vehicle that reaches it keeps its attitude and loses all motion, and
    stays until the `lift` that it had before the step is more than its weight.
    """
    x = state.motion
    p, v, q, w, speeds, energy = free
    stays = (state.on_ground > 0.0) & (lift <= quad.mass * quad.gravity)
    grounded = stays | (p.z <= quad.ground_z)

    def stopped() -> tuple[Vec3, Vec3, Quat, Vec3]:
        place = where(stays, x.p_world, with_z(p, maximum(p.z, quad.ground_z)))
        return place, ZERO, where(stays, x.q_world_body, q), ZERO

    p, v, q, w = when(grounded, stopped, (p, v, q, w))
    motion = Motion(p, v, q, w, clip_n(speeds, quad.max_speed), maximum(energy, x.energy))
    return State(motion, where(grounded, 1.0, 0.0))
