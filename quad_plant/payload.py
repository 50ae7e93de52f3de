"""A payload: a point mass m_p, fixed at r in the body frame. The state stays that of the vehicle's own centre of mass.

With the force F and the angular acceleration α₀ that the vehicle has without it:

M = m + m_p,   c = m_p r / M,   K = (m m_p / M) (|r|² I - r rᵀ)
(J + K) α = J α₀ - c × F - ω × K ω
a = F / M - α × c - ω × (ω × c)
"""

from typing import NamedTuple

from flight_core.parameters import Parameter, Values
from flight_core.quaternion import rotate, unrotate
from flight_core.scalar import when
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3, add, add_scaled, cross, dot, scale, sub, with_z
from quad_plant import detailed, model
from quad_plant.kernels import kernels_of
from quad_plant.model import Motion, Quadrotor, State

MASS = Parameter("SIM_PAYLOAD_MASS", 0.0, "kg", 0.0, 1e3, "Mass of a payload that the controllers are not told of")
POSITION = Parameter("SIM_PAYLOAD_POS", ZERO, "m", -10.0, 10.0, "Its place, from the vehicle's own centre of mass")
_AXES = (Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0), Vec3(0.0, 0.0, 1.0))


class Payload(NamedTuple):
    mass: float
    position: Vec3


def payload_of(values: Values) -> Payload:
    return Payload(values[MASS.name], values[POSITION.name])


def _accelerations(quad: Quadrotor, payload: Payload, x: Motion, unladen: Motion) -> tuple[Vec3, Vec3]:
    """Return a and α in the body frame, from the state's derivative without the payload."""
    w, r, share = x.w_body, payload.position, payload.mass / (quad.mass + payload.mass)
    force = scale(unrotate(x.q_world_body, with_z(unladen.v_world, unladen.v_world.z + quad.gravity)), quad.mass)
    center, own = scale(r, share), detailed.inertia_rows(quad)

    def added(v: Vec3) -> Vec3:
        return scale(cross(r, cross(v, r)), quad.mass * share)

    torque = sub(Vec3(*(dot(row, unladen.w_body) for row in own)), add(cross(center, force), cross(w, added(w))))
    alpha = detailed.solved([add(row, added(axis)) for row, axis in zip(own, _AXES, strict=True)], torque)
    swing = add(cross(center, alpha), cross(cross(w, center), w))
    return add_scaled(swing, force, 1.0 / (quad.mass + payload.mass)), alpha


def derivative(quad: Quadrotor, payload: Payload, x: Motion, command: Rotors, wind_world: Vec3) -> Motion:
    """Return the state's derivative in free flight. With no mass it has the bits of the vehicle's own."""
    unladen = kernels_of(quad).derivative(quad, x, command, wind_world)

    def laden() -> tuple[Vec3, Vec3]:
        specific_force, alpha = _accelerations(quad, payload, x, unladen)
        a = rotate(x.q_world_body, specific_force)
        return with_z(a, a.z - quad.gravity), alpha

    a, alpha = when(payload.mass > 0.0, laden, (unladen.v_world, unladen.w_body))
    return unladen._replace(v_world=a, w_body=alpha)


def specific_force(quad: Quadrotor, payload: Payload, x: Motion, command: Rotors, wind_world: Vec3) -> Vec3:
    """Return what an accelerometer at the vehicle's own centre of mass reads in free flight."""
    return _accelerations(quad, payload, x, kernels_of(quad).derivative(quad, x, command, wind_world))[0]


def step(
    quad: Quadrotor, state: State, command: Rotors, wind_world: Vec3, dt: float, payload: Payload | tuple[()]
) -> State:
    """Take the step of the vehicle's own model, with the payload if there is one."""
    kernels = kernels_of(quad)
    if not payload:
        return kernels.step(quad, state, command, wind_world, dt)
    free = detailed.runge_kutta(
        lambda held, x: derivative(quad, held, x, command, wind_world), (payload, payload, payload), state.motion, dt
    )
    laden = quad._replace(mass=quad.mass + payload.mass)
    return model.settled(laden, state, free, kernels.lift(quad, state.motion, wind_world))
