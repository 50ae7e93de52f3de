"""Rigid body, four rotors and a battery. World z is up; the body is forward-left-up.

dΩ_i/dt = (clip(u_i, 0, Ω_max) - Ω_i) / τ
T_i     = σ(E) k_f Ω_i²,   σ(E) = 1 - sag · min(E / capacity, 1)
F_k     = δ_kz ΣT - c1_k a_k - c2_k a_k |a_k|,   a = Rᵀ (v - wind)
dp/dt   = v,   dv/dt = R F / m - g e_z,   dq/dt = ½ q ⊗ (0, ω)
J dω/dt = Σ T_i (r_y,i, -r_x,i, -s_i k_m) - ω × J ω
dE/dt   = k_p Σ Ω_i³
"""

from typing import NamedTuple

from flight_core import airframe
from flight_core.parameters import Values
from flight_core.quaternion import Quat, add_scaled_quat, multiply, normalised, rotate, unrotate, z_axis
from flight_core.rotors import PITCH_SIGN, ROLL_SIGN, YAW_SIGN, add_scaled4, clip4, dot4, scale4, sum4, times4
from flight_core.scalar import kernel, maximum, minimum, when, where
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3, add_scaled, cross, sub, times, with_z

LONGEST_STEP_S = 0.01
"""`step` needs 0 < dt ≤ min(this, τ)."""


class Quadrotor(NamedTuple):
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


class Motion(NamedTuple):
    """The 18 continuous states, or their derivatives. Energy is what has been drawn."""

    p_world: Vec3
    v_world: Vec3
    q_world_body: Quat
    w_body: Vec3
    rotor_speeds: Rotors
    energy: float


class State(NamedTuple):
    motion: Motion
    on_ground: float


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
    )


@kernel
def battery_used(quad: Quadrotor, energy: float) -> float:
    return minimum(energy * (1.0 / quad.capacity), 1.0)


@kernel
def sag_factor(quad: Quadrotor, energy: float) -> float:
    return 1.0 - quad.sag * battery_used(quad, energy)


@kernel
def thrusts(quad: Quadrotor, x: Motion) -> Rotors:
    return scale4(times4(x.rotor_speeds, x.rotor_speeds), sag_factor(quad, x.energy) * quad.k_f)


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
    return body_force(quad, x, sum4(thrusts(quad, x)), wind_world)


@kernel
def _derivative(quad: Quadrotor, x: Motion, target_speeds: Rotors, wind_world: Vec3) -> Motion:
    _, v, q, w, speeds, _ = x
    lift = thrusts(quad, x)
    force = rotate(q, body_force(quad, x, sum4(lift), wind_world))
    # Constant divisors are written as reciprocals, which a compiler works out once for all four stages.
    per_kg = 1.0 / quad.mass
    gyroscopic = cross(w, times(quad.inertia, w))
    return Motion(
        v,
        Vec3(force.x * per_kg, force.y * per_kg, force.z * per_kg - quad.gravity),
        multiply(q, Quat(0.0, 0.5 * w.x, 0.5 * w.y, 0.5 * w.z)),
        Vec3(
            (quad.rotor_offset * dot4(ROLL_SIGN, lift) - gyroscopic.x) * (1.0 / quad.inertia.x),
            (quad.rotor_offset * dot4(PITCH_SIGN, lift) - gyroscopic.y) * (1.0 / quad.inertia.y),
            (quad.k_m * dot4(YAW_SIGN, lift) - gyroscopic.z) * (1.0 / quad.inertia.z),
        ),
        scale4(add_scaled4(target_speeds, speeds, -1.0), 1.0 / quad.tau),
        quad.k_p * dot4(speeds, times4(speeds, speeds)),
    )


@kernel
def derivative(quad: Quadrotor, x: Motion, command: Rotors, wind_world: Vec3) -> Motion:
    """Return the state's derivative in free flight."""
    return _derivative(quad, x, clip4(command, quad.max_speed), wind_world)


@kernel
def plus(x: Motion, d: Motion, k: float) -> Motion:
    """x + k d."""
    return Motion(
        add_scaled(x.p_world, d.p_world, k),
        add_scaled(x.v_world, d.v_world, k),
        add_scaled_quat(x.q_world_body, d.q_world_body, k),
        add_scaled(x.w_body, d.w_body, k),
        add_scaled4(x.rotor_speeds, d.rotor_speeds, k),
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
    target = clip4(command, quad.max_speed)
    k1 = _derivative(quad, x, target, wind_world)
    k2 = _derivative(quad, advance(x, k1, 0.5 * dt), target, wind_world)
    k3 = _derivative(quad, advance(x, k2, 0.5 * dt), target, wind_world)
    k4 = _derivative(quad, advance(x, k3, dt), target, wind_world)
    free = advance(x, plus(plus(k1, k4, 1.0), plus(k2, k3, 1.0), 2.0), dt / 6.0)
    return settled(quad, state, free, z_axis(x.q_world_body).z * sum4(thrusts(quad, x)))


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
    motion = Motion(p, v, q, w, clip4(speeds, quad.max_speed), maximum(energy, x.energy))
    return State(motion, where(grounded, 1.0, 0.0))
