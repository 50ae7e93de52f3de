import math

import numpy as np
import pytest
from helpers.kernels import ALOFT, NOT_FINITE, Bench, all_nan, euler, gap, x500

from flight_core.errors import InputError
from flight_core.rotors import STOPPED, each
from flight_core.scene import Scene
from flight_core.signals import Rotors
from flight_core.table import row_at, same_bits, stack
from flight_core.vector import ZERO, Vec3
from quad_plant import plant
from quad_plant.invariants import VIOLATIONS

G = 9.80665
COMMAND, WIND = Rotors(780.0, 760.0, 770.0, 790.0), Vec3(3.0, 1.0, 0.0)


def place(bench, **motion):
    body = bench.state.body
    bench.state = bench.state._replace(body=body._replace(motion=body.motion._replace(**motion)))


@pytest.mark.parametrize("physics_hz", [100, 500])
def test_sample_k_is_the_state_at_k_periods(physics_hz):
    falling = Bench(plant.BLOCK, 0.02, physics_hz=physics_hz)
    place(falling, rotor_speeds=STOPPED)
    for k in range(20):
        outputs = falling(command=STOPPED, wind=ZERO)
        assert outputs.odometry.position.z == pytest.approx(ALOFT.z - 0.5 * G * (0.02 * k) ** 2, abs=1e-12)
        assert outputs.imu.linear_acceleration == ZERO


def test_velocity_and_specific_force_are_in_the_body_frame():
    vehicle = x500("plant")
    place(vehicle, q_world_body=euler(yaw=math.pi / 2), v_world=Vec3(2.0, 0.0, 0.0))
    outputs = vehicle(command=COMMAND, wind=Vec3(-1.0, 0.0, 0.0))
    assert gap(outputs.odometry.linear, (0.0, -2.0, 0.0)) < 1e-14
    assert gap(outputs.imu.linear_acceleration, (0.0, (0.25 * 3 + 0.04 * 9) / 2.064, 9.81)) < 1e-13


def test_on_the_ground_it_feels_gravity_and_the_wind_does_not_move_it():
    parked = Bench(plant.BLOCK, scene=Scene(), drag_linear=[1, 1, 1])
    place(parked, q_world_body=euler(roll=0.3))
    for _ in range(10):
        outputs = parked(command=each(500.0), wind=WIND)
    assert outputs.odometry.position == ZERO
    assert gap(outputs.imu, (ZERO, (0.0, G * math.sin(0.3), G * math.cos(0.3)))) < 1e-14


def test_the_battery_is_reported_in_float32():
    vehicle = Bench(plant.BLOCK, battery_capacity=1000, battery_sag=0.3, battery_voltage=16.8)
    place(vehicle, energy=300.0)
    assert vehicle(command=STOPPED, wind=ZERO).battery == tuple(np.float32([16.8 * 0.91**0.5, 0.7]).tolist())


@pytest.mark.parametrize("bad", NOT_FINITE)
def test_the_last_finite_command_and_wind_stand_in_for_invalid_ones(bad):
    fed, starved = x500("plant"), x500("plant")
    fed(command=COMMAND, wind=WIND), starved(command=COMMAND, wind=WIND)
    for _ in range(5):
        outputs = starved(command=Rotors(0.0, bad, 0.0, 0.0), wind=Vec3(0.0, 0.0, bad))
        assert outputs == fed(command=COMMAND, wind=WIND)


def test_a_violation_keeps_the_failed_step_and_makes_every_output_invalid():
    vehicle, storm = x500("plant"), Vec3(200.0, 0.0, 0.0)
    vehicle.params = vehicle.params._replace(quad=vehicle.params.quad._replace(drag_quadratic=Vec3(1e200, 0.0, 0.0)))
    vehicle(command=COMMAND, wind=ZERO)
    before = vehicle.state.body
    assert all_nan(vehicle(command=COMMAND, wind=storm))
    assert all_nan(vehicle(command=STOPPED, wind=ZERO))
    assert VIOLATIONS[int(vehicle.state.violation)].startswith("I4")
    assert (vehicle.state.body, vehicle.state.command, vehicle.state.wind) == (before, COMMAND, storm)


def test_the_block_runs_on_arrays_of_vehicles():
    together, alone = x500("plant"), x500("plant")
    together.state = stack([alone.state] * 2)
    for _ in range(3):
        outputs = together(command=stack([STOPPED, COMMAND]), wind=WIND)
        assert same_bits(row_at(outputs, 1), alone(command=COMMAND, wind=WIND))


@pytest.mark.parametrize(
    ("given", "message"),
    [({"physics_hz": 150}, "multiple of 100"), ({"physics_hz": 200, "motor_time_constant": 0.002}, "at least 500")],
)
def test_a_physics_rate_that_does_not_fit_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        Bench(plant.BLOCK, 0.01, **given)
