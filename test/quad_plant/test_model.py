"""The model against closed forms, and against the figures published for branes-ai/reflex's quadrotor."""

import math

import numpy as np
import pytest
from helpers.kernels import ALOFT, euler, gap, rotation_gap, values_of
from transforms3d.euler import quat2euler
from transforms3d.quaternions import quat2mat

from flight_core.quaternion import LEVEL
from flight_core.rotors import STOPPED, each, sum_n
from flight_core.signals import Rotors
from flight_core.table import leaves, rebuild, row_at, same_bits, stack
from flight_core.vector import ZERO, Vec3
from quad_plant import model, plant
from quad_plant.invariants import EPSILON, violation

G, K_F, TAU, OFFSET = 9.80665, 8.9e-7, 0.02, 0.11 / math.sqrt(2.0)
HOVER = math.sqrt(G / (4 * K_F))
HOVERING = model.Motion(ALOFT, ZERO, LEVEL, ZERO, each(HOVER), 0.0)


def quad(**given):
    """1 kg, with no drag and no battery unless given."""
    return model.quadrotor(values_of(plant.BLOCK, **given))


def speeds_for(*thrusts):
    return Rotors(*(math.sqrt(thrust / K_F) for thrust in thrusts))


def fly(vehicle, seconds, dt=0.005, command=None, wind=ZERO, **start):
    """The motion at the end. By default the rotors keep their speeds."""
    state = model.State(HOVERING._replace(**start), 0.0)
    command = command or state.motion.rotor_speeds
    for _ in range(round(seconds / dt)):
        state = model.step(vehicle, state, command, wind, dt)
    return state.motion


def test_hover_is_an_equilibrium():
    assert (HOVER, quad().max_speed) == pytest.approx((1659.722, 3671.940), abs=5e-4)
    assert gap(fly(quad(), 1.0), HOVERING) < 1e-12


def test_free_fall_is_a_parabola():
    x = fly(quad(), 1.0, rotor_speeds=STOPPED, v_world=Vec3(1.0, -2.0, 3.0), w_body=Vec3(1.0, 2.0, 3.0))
    assert gap((x.p_world, x.v_world), (1.0, -2.0, 8.0 - G / 2, 1.0, -2.0, 3.0 - G)) < 1e-12


def test_climb_against_linear_drag():
    x = fly(quad(mass=1.2, drag_linear=[0, 0, 0.5]), 2.0, rotor_speeds=speeds_for(4, 4, 4, 4))
    assert x.v_world.z == pytest.approx((16 - 1.2 * G) / 0.5 * (1 - math.exp(-0.5 * 2.0 / 1.2)), abs=1e-10)


@pytest.mark.parametrize("net_n", [3.0, -3.0])
def test_climb_and_descent_against_quadratic_drag(net_n):
    x = fly(quad(drag_quadratic=[0, 0, 0.4]), 1.0, rotor_speeds=speeds_for(*[(G + net_n) / 4] * 4))
    terminal = math.sqrt(3.0 / 0.4)
    assert x.v_world.z == pytest.approx(terminal * math.tanh(net_n / terminal), abs=1e-9)


@pytest.mark.parametrize(
    ("axis", "stronger", "lever_m", "inertia"),
    [(0, (1, 2), OFFSET, 0.003), (1, (1, 3), OFFSET, 0.004), (2, (2, 3), 0.016, 0.005)],
    ids=["left rotors roll right", "rear rotors pitch down", "clockwise rotors yaw left"],
)
def test_differential_thrust_turns_about_one_axis(axis, stronger, lever_m, inertia):
    speeds = speeds_for(*(G / 4 + (0.05 if rotor in stronger else -0.05) for rotor in range(4)))
    x = fly(quad(inertia=[0.003, 0.004, 0.005]), 0.2, rotor_speeds=speeds)
    acceleration = np.eye(3)[axis] * 4 * lever_m * 0.05 / inertia
    assert gap(x.w_body, acceleration * 0.2) < 1e-12
    assert rotation_gap(x.q_world_body, euler(*(0.5 * acceleration * 0.2**2))) < 1e-9


def test_a_free_tumble_keeps_its_angular_momentum():
    inertia, w = [0.003, 0.004, 0.006], Vec3(3.0, -2.0, 4.0)
    x = fly(quad(inertia=inertia), 0.5, dt=0.002, w_body=w)
    assert gap(x.w_body, w) > 1.0
    assert gap(quat2mat(x.q_world_body) @ np.multiply(inertia, x.w_body), np.multiply(inertia, w)) < 1e-10


def test_rotors_lag_towards_the_clipped_command():
    x = fly(quad(), TAU, dt=2e-4, command=Rotors(2000.0, -500.0, 1e9, HOVER))
    target = np.array([2000.0, 0.0, math.sqrt(12.0 / K_F), HOVER])
    assert gap(x.rotor_speeds, target + (HOVER - target) / math.e) < 1e-6


def test_energy_goes_with_the_cube_of_speed_whatever_the_sag():
    x = fly(quad(power_coefficient=8e-9, battery_sag=0.3, battery_capacity=1500), 1.0)
    assert x.energy == pytest.approx(8e-9 * 4 * HOVER**3, rel=1e-12)


@pytest.mark.parametrize(("energy", "share"), [(750.0, 0.85), (1500.0, 0.7), (9000.0, 0.7)])
def test_a_sagging_battery_needs_faster_rotors_to_hover(energy, share):
    x = fly(quad(battery_sag=0.3, battery_capacity=1500), 0.1, energy=energy, rotor_speeds=each(HOVER / share**0.5))
    assert gap(x.v_world, ZERO) < 1e-14


DRAGGY = quad(inertia=[0.003, 0.0035, 0.005], drag_linear=[0.1, 0.1, 0.2], drag_quadratic=[0.02, 0.02, 0.04])
TUMBLING = {"v_world": Vec3(1.0, -0.5, 0.2), "w_body": Vec3(2.0, -1.0, 3.0)}
UNEVEN = Rotors(*(HOVER * share for share in (1.05, 0.97, 1.02, 0.96)))


def test_drag_acts_along_each_body_axis_on_the_airspeed():
    vehicle = quad(drag_linear=[0.1, 0.2, 0.3], drag_quadratic=[0.01, 0.02, 0.03])
    facing_north = HOVERING._replace(q_world_body=euler(yaw=math.pi / 2), v_world=Vec3(1.0, 0.0, 0.0))
    acceleration = model.derivative(vehicle, facing_north, each(HOVER), Vec3(4.0, -2.0, 1.0)).v_world
    assert gap(acceleration, (0.2 * 3 + 0.02 * 9, -0.1 * 2 - 0.01 * 4, 0.3 + 0.03)) < 1e-14


def test_flight_in_wind_is_flight_in_still_air_carried_along():
    wind = Vec3(3.0, -4.0, 1.0)
    still = fly(DRAGGY, 0.5, command=UNEVEN, **TUMBLING)
    blown = fly(DRAGGY, 0.5, command=UNEVEN, wind=wind, v_world=Vec3(4.0, -4.5, 1.2), w_body=TUMBLING["w_body"])
    assert gap(np.subtract(blown.p_world, still.p_world), np.multiply(wind, 0.5)) < 1e-12
    assert gap(blown[2:], still[2:]) < 1e-12


def test_convergence_is_of_fourth_order_to_the_published_state():
    exact = fly(DRAGGY, 0.64, 0.01 / 128, UNEVEN, **TUMBLING)
    assert gap(exact.p_world, (0.3781102928, -1.2254274183, 4.4316038662)) < 1e-10
    assert gap(exact.w_body, (4.6222371941, -7.3783570492, 3.4493914366)) < 1e-10
    errors = [gap(fly(DRAGGY, 0.64, 0.01 / 2**k, UNEVEN, **TUMBLING).p_world, exact.p_world) for k in range(5)]
    assert errors == pytest.approx([6.75e-7, 3.40e-8, 2.17e-9, 1.20e-10, 7.61e-12], rel=0.01, abs=0)


def test_the_published_hop_lifts_off_and_touches_down_on_time():
    def command(ms):
        if ms < 1600:
            return each(HOVER * (0.0 if ms < 200 else 0.9 if ms < 800 else 1.1))
        d = 80.0 if ms < 1720 else -80.0 if ms < 1840 else 0.0
        return Rotors(*(0.85 * HOVER + d * sign for sign in (-1, 1, 1, -1)))

    vehicle, states = quad(), [model.State(HOVERING._replace(p_world=ZERO, rotor_speeds=STOPPED), 1.0)]
    for ms in range(3200):
        states.append(model.step(vehicle, states[-1], command(ms), ZERO, 0.001))

    assert [ms for ms, state in enumerate(states) if not state.on_ground] == list(range(815, 2992))
    assert max(state.motion.p_world.z for state in states) == pytest.approx(1.083, abs=5e-4)
    end = states[-1].motion
    assert math.degrees(quat2euler(end.q_world_body)[0]) == pytest.approx(21.95, abs=5e-3)
    assert end.p_world.y == pytest.approx(-1.8203, abs=5e-5)
    assert end[:4] == states[2992].motion[:4]
    assert (end.p_world.z, end.v_world, end.w_body) == (0.0, ZERO, ZERO)
    assert not any(violation(vehicle, state.motion, EPSILON) for state in states)


@pytest.mark.parametrize(("tilt", "stays"), [(0.5, True), (0.3, False)])
def test_only_the_upward_part_of_thrust_lifts_off(tilt, stays):
    x = HOVERING._replace(p_world=ZERO, q_world_body=euler(roll=tilt), rotor_speeds=each(HOVER / math.cos(0.4) ** 0.5))
    assert model.step(quad(), model.State(x, 1.0), x.rotor_speeds, ZERO, 0.001).on_ground == stays


def test_the_step_runs_in_float32():
    def narrow(value):
        """As arrays, because NumPy 1 widens a lone float32 that meets a Python float."""
        return rebuild(value, (np.array([leaf], np.float32) for leaf in leaves(value)))

    vehicle, state = narrow(DRAGGY), narrow(model.State(HOVERING._replace(**TUMBLING), 0.0))
    epsilon = np.finfo(np.float32).eps
    for _ in range(64):
        state = model.step(vehicle, state, narrow(UNEVEN), narrow(ZERO), narrow(0.01))
        assert violation(vehicle, state.motion, epsilon) == 0.0
    assert {leaf.dtype.type for leaf in leaves(state.motion)} == {np.float32}
    # Each step may add one rounding of a 5 m position.
    assert 0.0 < gap(state.motion.p_world, fly(DRAGGY, 0.64, 0.01, UNEVEN, **TUMBLING).p_world) < 64 * 5 * epsilon


def test_several_vehicles_in_arrays_have_the_bits_of_each_alone():
    resting = model.State(HOVERING._replace(p_world=ZERO, rotor_speeds=STOPPED), 1.0)
    flights = [
        (DRAGGY, model.State(HOVERING._replace(**TUMBLING), 0.0), UNEVEN, Vec3(1.0, 2.0, 0.0)),
        (quad(), model.State(HOVERING._replace(p_world=Vec3(0.0, 0.0, 0.1)), 0.0), STOPPED, ZERO),
        (quad(mass=0.5, power_coefficient=8e-9, battery_sag=0.3), resting, each(1e4), ZERO),
        (quad(mass=2.0), resting, UNEVEN, ZERO),
    ]

    def end(vehicle, state, command, wind):
        for _ in range(50):
            state = model.step(vehicle, state, command, wind, 0.005)
        return state

    together = end(*stack(flights))
    assert together.on_ground.tolist() == [0.0, 1.0, 0.0, 1.0]
    for lane, flight in enumerate(flights):
        assert same_bits(row_at(together, lane), end(*flight))


def test_each_rotors_command_is_clipped_in_the_derivative():
    vehicle = quad()
    for command, target in ((-1.0, 0.0), (1e9, vehicle.max_speed)):
        rates = model.derivative(vehicle, HOVERING, each(command), ZERO).rotor_speeds
        assert rates == pytest.approx(each((target - HOVER) / TAU))


def test_force_is_divided_by_the_mass_on_every_axis():
    tilted = HOVERING._replace(q_world_body=euler(0.3, 0.4, 0.5))
    acceleration = model.derivative(quad(mass=2.0), tilted, each(HOVER), ZERO).v_world
    assert gap(acceleration, quat2mat(tilted.q_world_body)[:, 2] * G / 2.0 - (0.0, 0.0, G)) < 1e-14


def test_thrust_that_equals_the_weight_does_not_lift_off():
    x = HOVERING._replace(p_world=ZERO)
    balanced = quad()._replace(gravity=sum_n(model.thrusts(quad(), x)))
    assert model.step(balanced, model.State(x, 1.0), each(1e4), ZERO, 0.01).on_ground == 1.0


def test_reaching_the_ground_exactly_is_a_touch_down():
    x = HOVERING._replace(p_world=ZERO, rotor_speeds=STOPPED)
    assert model.step(quad()._replace(gravity=0.0), model.State(x, 0.0), STOPPED, ZERO, 0.01).on_ground == 1.0


def test_a_touch_down_keeps_the_place_and_attitude_that_its_step_reached():
    state = model.State(HOVERING._replace(v_world=Vec3(1.0, 2.0, -3.0), w_body=Vec3(1.0, 2.0, 3.0)), 0.0)
    free, landed = (model.step(quad()._replace(ground_z=z), state, UNEVEN, ZERO, 0.01).motion for z in (0.0, 4.99))
    assert landed == free._replace(p_world=free.p_world._replace(z=4.99), v_world=ZERO, w_body=ZERO)


def test_a_touch_down_ends_at_the_grounds_height_wherever_it_is():
    x = HOVERING._replace(p_world=Vec3(30.0, 40.0, 0.001), v_world=Vec3(0.0, 0.0, -1.0))
    assert model.step(quad(), model.State(x, 0.0), STOPPED, ZERO, 0.01).motion.p_world == (30.0, 40.0, 0.0)


def test_the_clamps_keep_i3_even_in_a_step_that_is_too_long_to_be_stable():
    vehicle = quad(power_coefficient=8e-9)
    rising = model.step(vehicle, model.State(HOVERING, 0.0), each(1e4), ZERO, 4 * TAU).motion
    falling = model.step(vehicle, model.State(HOVERING._replace(energy=5.0), 0.0), STOPPED, ZERO, 4 * TAU).motion
    assert (rising.rotor_speeds, falling.rotor_speeds, falling.energy) == (STOPPED, each(vehicle.max_speed), 5.0)
