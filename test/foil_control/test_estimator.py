import math

import numpy as np
import pytest
from helpers.kernels import Bench, euler

from flight_core.boat import RANGEFINDER, Range
from flight_core.matrix import Matrix, Vector
from flight_core.quaternion import unrotate
from flight_core.scalar import single
from flight_core.signals import Imu
from flight_core.vector import ZERO, Vec3
from foil_control import ahrs, estimator, height, kalman

NAN, DT, G = math.nan, 0.02, 9.80665


class Rig(Bench):
    def __init__(self, **given):
        super().__init__(estimator.BLOCK, DT, **given)

    def tick(self, left=NAN, right=NAN, roll_deg=0.0, bow_up_deg=0.0, up_m_s2=0.0):
        q = euler(math.radians(roll_deg), -math.radians(bow_up_deg))
        imu = Imu(ZERO, unrotate(q, Vec3(0.0, 0.0, G + up_m_s2)))
        return self(left=Range(single(left)), right=Range(single(right)), state=ahrs.attitude_only(q), imu=imu)

    def pings(self, count, *ranges, **attitude):
        for _ in range(count):
            for _ in range(5):
                self.tick(**attitude)
            outputs = self.tick(*ranges, **attitude)
        return outputs


@pytest.mark.parametrize(
    ("ranges", "attitude"),
    [
        ((0.675, 0.675), {}),
        ((0.8081, 0.8081), {"bow_up_deg": 2.0}),
        ((0.6970, 0.6568), {"roll_deg": 5.0}),
        ((0.6970, NAN), {"roll_deg": 5.0}),
        ((NAN, 0.6568), {"roll_deg": 5.0}),
    ],
)
def test_the_lever_arm_gives_half_a_metre(ranges, attitude):
    heights = Rig().pings(3, *ranges, **attitude).heights
    assert (heights.corrected, heights.kalman) == pytest.approx((0.5, 0.5), abs=1e-4)


def test_a_range_is_paired_with_the_attitude_of_its_ping():
    def after_a_sudden_pitch(**given):
        rig = Rig(**given)
        for _ in range(20):
            rig.tick()
        return rig.tick(0.675, 0.675, bow_up_deg=2.0).heights.corrected

    assert after_a_sudden_pitch() == pytest.approx(0.5, abs=1e-6)
    assert after_a_sudden_pitch(FOIL_RNG_DELAY=0.0) < 0.38


def test_the_median_removes_one_spike_and_follows_two():
    rig = Rig()
    rig.pings(3, 0.675, 0.675)
    assert [rig.pings(1, 1.4, 1.4).heights.corrected for _ in range(2)] == pytest.approx([0.5, 1.225])


@pytest.mark.parametrize(
    ("range_m", "status", "height_m"),
    [
        (0.289, RANGEFINDER.too_low, 0.114),
        (0.4, RANGEFINDER.good, 0.225),
        (1.5, RANGEFINDER.good, 1.325),
        (1.501, RANGEFINDER.too_high, NAN),
        (math.inf, RANGEFINDER.no_data, NAN),
        (NAN, RANGEFINDER.not_connected, NAN),
    ],
)
def test_the_gate(range_m, status, height_m):
    heights, sensing = Rig().pings(3, range_m, range_m)
    assert (sensing.rangefinder, heights.corrected) == pytest.approx((status, height_m), abs=1e-6, nan_ok=True)


def test_waves_are_rough_and_sensors_that_disagree_are_not():
    askew, rig = Rig().pings(100, 0.42, 0.62).heights.roughness, Rig()
    waves = [rig.pings(1, *[0.6 + 0.1 * math.sin(ping)] * 2).heights.roughness for ping in range(200)]
    assert askew < 0.02 and 0.055 < waves[-1] < 0.075


def test_the_sea_is_rough_until_it_is_measured_and_the_smaller_it_is_the_sooner():
    def seconds_rough(amplitude_m):
        rig = Rig()
        seen = [rig.pings(1, *[0.6 + amplitude_m * math.cos(2 * ping)] * 2).heights.roughness for ping in range(200)]
        rough = np.array(seen[1:]) > height.SEA_START.default
        assert (np.diff(rough.astype(int)) <= 0).all()
        return 0.12 * rough.sum()

    assert 2.0 < seconds_rough(0.01) < 4.0 and 7.0 < seconds_rough(0.055) < 12.0 and seconds_rough(0.11) > 23.0


@pytest.mark.parametrize(("silent_s", "remembered"), [(7.0, True), (40.0, False)])
def test_a_measured_sea_is_forgotten_only_in_a_long_silence(silent_s, remembered):
    rig = Rig()
    for ping in range(150):
        rig.pings(1, *[0.6 + 0.01 * math.cos(2 * ping)] * 2)
    rig.pings(round(silent_s / 0.12))
    rig.pings(1, 0.61, 0.61)
    assert (rig.pings(1, 0.59, 0.59).heights.roughness < height.SEA_START.default) == remembered


def test_a_fouled_sensor_is_left_out():
    assert Rig().pings(3, 0.06, 0.675).heights.corrected == pytest.approx(0.5)


def test_a_sensor_that_falls_silent_leaves_the_other_in_charge():
    rig = Rig()
    rig.pings(3, 0.675, 0.675)
    heights, sensing = rig.pings(5, NAN, 0.775)
    assert (heights.corrected, sensing.left_fresh, sensing.right_fresh) == pytest.approx((0.6, 0.0, 1.0))


def test_old_readings_do_not_outlive_a_silence():
    rig = Rig()
    rig.pings(3, 0.675, 0.675)
    heights, sensing = rig.pings(5)
    assert math.isnan(heights.corrected) and math.isnan(heights.kalman) and sensing.rangefinder == RANGEFINDER.no_data
    assert rig.pings(1, 0.475, 0.475).heights.corrected == pytest.approx(0.3)


def test_the_kalman_filter_follows_a_heave_without_lag_despite_a_biased_accelerometer():
    rig, errors = Rig(), []
    for tick in range(2000):
        t = tick * DT
        seen = 0.675 + 0.1 * math.sin(2.0 * (t - 0.14)) if tick % 6 == 0 else NAN
        heights = rig.tick(seen, seen, up_m_s2=0.15 - 0.4 * math.sin(2.0 * (t - DT / 2))).heights
        errors.append((heights.kalman - 0.5 - 0.1 * math.sin(2.0 * t), heights.climb - 0.2 * math.cos(2.0 * t)))
    assert (np.abs(errors[-300:]).max(axis=0) < (0.003, 0.005)).all()


def test_the_kalman_steps_are_the_matrix_equations():
    tuning, root = kalman.Tuning(1e-3, 1e-5, 0.01, 0.14, DT), np.random.default_rng(1).normal(size=(3, 3))
    p, x = root @ root.T, np.array([0.3, 0.1, 0.02])
    belief = kalman.predict(tuning, kalman.Belief(Vector(x), Matrix(p)), 0.02)
    belief, _ = kalman.correct(tuning, belief, 0.35)
    f, h = np.array([[1, DT, 0], [0, 1, -DT], [0, 0, 1]]), np.array([1, -0.14, 0])
    x, p = x + [0.1 * DT, 0, 0], f @ p @ f.T + np.diag([0, 1e-3, 1e-5])
    gain = p @ h / (h @ p @ h + 0.01)
    assert np.vstack(belief) == pytest.approx(np.vstack([x + gain * (0.35 - h @ x), p - np.outer(gain, h @ p)]))
