"""The boat and its waves against closed forms."""

import math

import numpy as np
import pytest
from helpers.kernels import values_of

from flight_core.quaternion import LEVEL
from flight_core.vector import ZERO, Vec3
from flightgraph import fly
from foil_control import model, plant, waves
from foil_control.waves import Sea

G = 9.80665
VALUES = values_of(plant.block(Sea()))
BOAT = model.boat_of(VALUES)


def lift_n(speed=8.0, incidence_deg=4.0, height=0.3, water=ZERO, ventilated=0.0):
    flow = model.Flow(0.0, water, math.radians(incidence_deg), 0.0, ventilated)
    motion = model.Motion(Vec3(0.0, 0.0, height), LEVEL, Vec3(speed, 0.0, 0.0), ZERO)
    return 200.0 * model.derivative(BOAT, motion, model.Conditions(flow, flow, flow, ZERO, speed))[1].z


def test_lift_is_that_of_the_lift_slope():
    deep = 0.5 * 1000.0 * 8.0**2 * (0.064 * 4.7 + 0.024 * 4.4) * math.radians(8.0)
    assert lift_n() == pytest.approx(deep, rel=0.003)
    assert lift_n(speed=12.0) == pytest.approx(2.25 * lift_n())


def test_rising_water_adds_angle_of_attack():
    rising = Vec3(0.0, 0.0, 8.0 * math.radians(1.0))
    assert lift_n(water=rising) == pytest.approx(lift_n(incidence_deg=5.0), rel=0.002)


def test_lift_is_lost_by_stall_at_the_surface_and_by_ventilation():
    assert lift_n(incidence_deg=20.0) == pytest.approx(0.6 * lift_n(incidence_deg=12.0))
    assert [lift_n(height=z) / lift_n() for z in (0.66 - 0.064, 0.66, 0.7)] == pytest.approx([0.946, 0.5, 0], abs=0.002)
    assert lift_n(ventilated=1.0) == pytest.approx(0.3 * lift_n())


def test_the_boat_floats_still_at_its_waterline():
    z = fly("foil_calm", duration=2, params={"HELM_SPEED": 0, "HELM_ENABLE": 0})["ground_truth/odom"].value.position.z
    assert z == pytest.approx(0.114, abs=1e-3) and np.ptp(z) < 1e-6


@pytest.mark.parametrize("from_s", [0.0, 1.0])
def test_the_boat_starts_and_resets_lying_on_its_waves(from_s):
    """This seed has a crest under it at 0 s, and a trough at 1 s."""
    sea = {"wave_height": 0.3, "period": 2.2, "direction_deg": 60}
    resets = [{"at": from_s, "reset": True}] if from_s else []
    run = fly("foil_chop", seed=1088, sea=sea, duration=from_s + 0.1, events=resets, params={"HELM_ENABLE": 0})
    time, imu = run["ground_truth/imu"]
    assert abs(imu.linear_acceleration.z[time >= from_s] - G).max() < 0.5 * G


def test_a_foil_near_the_surface_ventilates_and_fails_the_run():
    run = fly("foil_calm", duration=25, params={"FOIL_HGT_TARGET": 0.6, "HELM_ACCEL": 3})
    assert run.outcome == "ventilated" and not run.passed
    assert run["ground_truth/water"].value.foil_depth.min() < 0.1


def test_the_rear_foil_turns_no_faster_than_its_stepper():
    run = fly("foil_calm", duration=1.5, params={"FOIL_FADE": 0.02})
    assert np.degrees(abs(np.diff(run["ground_truth/foils"].value.rear))).max() / 0.02 == pytest.approx(33.0)


def surface(sea, seed, times, x=0.0, depth_m=0.0):
    table = waves.probes(waves.components(sea, seed, G), [(0.0, 0.0, 0.0)] * 8)
    return np.array([waves.surface_at(table, waves.Station(t, x, 1.0, 0.0, depth_m)) for t in times])


def test_the_sea_has_its_height_and_jonswaps_mean_period():
    eta = surface(Sea(0.3, 2.2), 1, np.arange(0.0, 400.0, 0.1))[:, 0]
    assert 4.0 * eta.std() == pytest.approx(0.3, rel=0.03)
    # Tz / Tp is 0.777 for γ = 3.3, and a little more without the far tail.
    assert 400.0 / np.sum((eta[:-1] < 0.0) & (eta[1:] >= 0.0)) == pytest.approx(0.81 * 2.2, rel=0.05)


def test_water_rises_with_the_surface_and_less_at_depth(monkeypatch):
    before, now, after = surface(Sea(0.3, 2.2), 1, [5.0 - 1e-4, 5.0, 5.0 + 1e-4])
    assert waves.Surface(*now).left_up == pytest.approx((after[0] - before[0]) / 2e-4, rel=1e-5)
    monkeypatch.setattr(waves, "COMPONENTS", 1)
    (k,) = waves.components(Sea(0.3, 2.2), 1, G).k
    top, deep = (waves.Surface(*surface(Sea(0.3, 2.2), 1, [5.0], depth_m=depth)[0]) for depth in (0.0, 0.5))
    assert deep.rear_along / top.rear_along == pytest.approx(math.exp(-0.5 * k), rel=1e-4)


def test_the_seed_draws_the_waves_and_pictures_show_the_same_ones():
    sea = Sea(0.15, 1.5, 0.0)
    drawn = waves.elevation(waves.components(sea, 1, G), sea, np.array([7.0]), np.array([3.0]), 2.0)
    assert surface(sea, 1, [2.0], x=7.0)[0, 0] == pytest.approx(drawn[0]) != surface(sea, 2, [2.0], x=7.0)[0, 0]
