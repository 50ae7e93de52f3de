"""What is conserved, what dissipates, and what the physics cannot tell apart."""

import numpy as np
import pytest
from helpers.plants import FULL, PLAIN, random_motion, seeded
from transforms3d.quaternions import quat2mat

from flight_core.quaternion import Quat, from_yaw, multiply, rotate, squared_norm
from flight_core.rotors import STOPPED
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3, add, dot, scale
from quad_plant import model
from quad_plant.analysis import symmetry
from quad_plant.invariants import EPSILON
from quad_plant.rollout import hover_speed, hovering, rollout


def flight(quad, x, commands, dt=1e-3, wind=ZERO):
    return [state.motion for state in rollout(quad, model.State(x, 0.0), commands, dt, wind)]


def mechanical_energy(quad, x):
    spin = 0.5 * np.dot(quad.inertia, np.square(x.w_body))
    return quad.mass * (0.5 * dot(x.v_world, x.v_world) + quad.gravity * x.p_world.z) + spin


def test_a_torque_free_spin_conserves_kinetic_energy_and_angular_momentum():
    x = hovering(FULL)._replace(w_body=Vec3(3.0, -2.0, 4.0), rotor_speeds=STOPPED)
    motions = flight(FULL, x, [STOPPED] * 1000)
    energy = np.array([np.dot(FULL.inertia, np.square(x.w_body)) for x in motions])
    momentum = np.array([quat2mat(x.q_world_body) @ np.multiply(FULL.inertia, x.w_body) for x in motions[::50]])
    bound = 1000 * (np.linalg.norm(x.w_body) * 1e-3) ** 5  # Each step errs by less than (ω dt)⁵.
    assert np.ptp([x.w_body.x for x in motions]) > 1.0
    assert np.ptp(energy) / energy[0] < bound
    assert np.ptp(momentum, axis=0).max() / np.linalg.norm(momentum[0]) < bound


def test_free_fall_conserves_mechanical_energy():
    x = random_motion(PLAIN, seeded(1))._replace(rotor_speeds=STOPPED, w_body=ZERO)
    energy = [mechanical_energy(PLAIN, x) for x in flight(PLAIN, x, [STOPPED] * 200, 0.005)]
    assert np.ptp(energy) < 200 * EPSILON * 100.0  # One rounding of 100 J for each step.


def test_drag_slows_a_level_vehicle_at_every_step():
    quad = FULL._replace(k_p=0.0)
    x = hovering(quad)._replace(v_world=Vec3(8.0, -5.0, 0.0))
    speeds = np.array([np.hypot(*x.v_world[:2]) for x in flight(quad, x, [x.rotor_speeds] * 300, 0.01)])
    assert (np.diff(speeds) < 0.0).all()


@pytest.mark.parametrize("seed", range(3))
def test_drag_only_takes_energy_from_a_tumbling_vehicle(seed):
    x = random_motion(FULL, seeded(seed))._replace(rotor_speeds=STOPPED)
    assert (np.diff([mechanical_energy(FULL, x) for x in flight(FULL, x, [STOPPED] * 200, 0.005)]) < 0.0).all()


@pytest.mark.parametrize("steps", [10**4, pytest.param(10**6, marks=pytest.mark.long)])
def test_the_attitude_stays_a_unit_quaternion(steps):
    state, worst = model.State(hovering(FULL)._replace(w_body=Vec3(9.0, -7.0, 12.0)), 0.0), 0.0
    for _ in range(steps):
        state = model.step(FULL, state, STOPPED, ZERO, 1e-3)
        worst = max(worst, abs(squared_norm(state.motion.q_world_body) - 1.0))
    print(f"|‖q‖² - 1| reaches {worst / EPSILON:g} ε in {steps} steps")
    assert worst <= 8.0 * EPSILON
    assert dot(state.motion.w_body, state.motion.w_body) > 100.0


YAW, SHIFT, HALF_TURN = from_yaw(1.234), Vec3(7.0, -3.0, 2.0), Quat(0.0, 0.0, 0.0, 1.0)


def same(value):
    return value


def yawed(x):
    turned = {"p_world": rotate(YAW, x.p_world), "v_world": rotate(YAW, x.v_world)}
    return x._replace(**turned, q_world_body=multiply(YAW, x.q_world_body))


def opposite(speeds):
    return Rotors(speeds[1], speeds[0], speeds[3], speeds[2])


def turned_about(x):
    return x._replace(
        q_world_body=multiply(x.q_world_body, HALF_TURN),
        w_body=Vec3(-x.w_body.x, -x.w_body.y, x.w_body.z),
        rotor_speeds=opposite(x.rotor_speeds),
    )


def heavier(quad, factor=1.7):
    vectors = {name: scale(getattr(quad, name), factor) for name in ("inertia", "drag_linear", "drag_quadratic")}
    return quad._replace(
        **vectors, **{name: factor * getattr(quad, name) for name in ("mass", "k_f", "k_p", "capacity")}
    )


RELATIONS = {
    "world yaw": (same, yawed, same, lambda wind: rotate(YAW, wind)),
    "translation": (same, lambda x: x._replace(p_world=add(x.p_world, SHIFT)), same, same),
    "body half turn": (same, turned_about, opposite, same),
    "mirror": (same, symmetry.mirrored, symmetry.mirrored_rotors, lambda wind: wind._replace(y=-wind.y)),
    "mass scaling": (heavier, lambda x: x._replace(energy=1.7 * x.energy), same, same),
}
"""What each does to the vehicle, the state, the command and the wind."""


def asymmetry(seed, of_quad, of_state, of_command, of_wind):
    """In roundings."""
    random, wind = seeded(seed), Vec3(2.0, -1.0, 0.5)
    x, commands = random_motion(FULL, random), symmetry.random_commands(hover_speed(FULL), random, 5, 20)
    expected = [of_state(each) for each in flight(FULL, x, commands, 0.005, wind)]
    changed = flight(of_quad(FULL), of_state(x), map(of_command, commands), 0.005, of_wind(wind))
    return symmetry.relative_errors(changed, expected).max() / EPSILON


@pytest.mark.parametrize("name", RELATIONS)
def test_the_symmetry_holds_to_roundoff(name):
    worst = max(asymmetry(seed, *RELATIONS[name]) for seed in range(10))
    print(f"{name}: {worst:.0f} ε")
    assert worst <= symmetry.SYMMETRY_EPSILONS


@pytest.mark.parametrize("name", ["body half turn", "mirror"])
def test_it_fails_if_the_commands_are_not_swapped(name):
    of_quad, of_state, _, of_wind = RELATIONS[name]
    assert asymmetry(0, of_quad, of_state, same, of_wind) > 1e12
