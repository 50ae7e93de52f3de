"""Statistical bounds are four standard errors. That of a σ from n samples is σ / √(2n)."""

import numpy as np
import pytest
from helpers.kernels import NOT_FINITE, Bench, all_nan, draws, gap, values_of

from flight_core import imu
from flight_core.signals import Imu
from flight_core.table import leaves
from flight_core.vector import ZERO, Vec3

REST = Imu(ZERO, Vec3(0.0, 0.0, 9.80665))
QUIET = (0.0,) * 12
IDEAL = {name: 0 for name in values_of(imu.BLOCK) if not name.endswith(("RANGE", "gravity"))}


def ideal_but(dt=0.004, **given):
    return Bench(imu.BLOCK, dt, **(IDEAL | given))


def errors_at_rest(sensor, samples, units=2000):
    """Indexed by sample, channel and unit: many IMUs run at once as lanes."""
    noise = np.random.default_rng(2).standard_normal((samples, 12, units))
    readings = np.array([leaves(sensor(truth=REST, noise=tuple(n))) for n in noise])
    return readings - np.array(leaves(REST))[:, None]


def assert_sigmas(errors, gyro, accel):
    assert errors.std(axis=1) == pytest.approx([gyro] * 3 + [accel] * 3, rel=4 / np.sqrt(2 * errors.shape[1]))
    assert gap(np.corrcoef(errors), np.eye(6)) < 4 / np.sqrt(errors.shape[1])


@pytest.mark.parametrize("rate_hz", [60, 1000])
def test_noise_is_white_with_the_density_times_the_root_of_the_rate(rate_hz):
    errors = errors_at_rest(ideal_but(1 / rate_hz, IMU_GYRO_NOISE=1e-3, IMU_ACCEL_NOISE=0.02), 2)
    assert_sigmas(errors[0], 1e-3 * rate_hz**0.5, 0.02 * rate_hz**0.5)
    assert_sigmas(errors[1] - errors[0], 1e-3 * (2 * rate_hz) ** 0.5, 0.02 * (2 * rate_hz) ** 0.5)


def test_the_bias_at_power_on_is_drawn_once():
    errors = errors_at_rest(ideal_but(IMU_GYRO_BIAS=0.01, IMU_ACCEL_BIAS=0.3), 5)
    assert_sigmas(errors[0], 0.01, 0.3)
    assert gap(errors[0], errors[-1]) == 0.0


@pytest.mark.parametrize("rate_hz", [60, 400])
def test_the_bias_walks_with_the_root_of_time(rate_hz):
    errors = errors_at_rest(ideal_but(1 / rate_hz, IMU_GYRO_WALK=0.01, IMU_ACCEL_WALK=0.2), rate_hz // 4 + 1)
    assert_sigmas(errors[-1], 0.01 * 0.25**0.5, 0.2 * 0.25**0.5)


def test_readings_are_clipped_and_rounded_to_the_nearest_count():
    sensor = ideal_but(IMU_BITS=4, IMU_GYRO_RANGE=2.0, IMU_ACCEL_RANGE=16.0)
    reading = sensor(truth=Imu(Vec3(0.12, -0.13, 50.0), Vec3(-99.0, 2.9, 9.8)), noise=QUIET).imu
    assert reading == ((0.0, -0.25, 2.0), (-16.0, 2.0, 10.0))


@pytest.mark.parametrize("dt", [1 / 60, 0.001])
@pytest.mark.parametrize(("filter_s", "latency_s"), [(0.0, 0.0), (0.003, 0.0), (0.0, 0.0025), (0.002, 0.02)])
def test_a_ramp_is_late_by_the_filter_delay_plus_the_latency(dt, filter_s, latency_s):
    sensor = ideal_but(dt, IMU_FILTER_DELAY=filter_s, IMU_LATENCY=latency_s)
    for k in range(121):
        reading = sensor(truth=Imu(Vec3(k * dt, 0.0, 0.0), Vec3(0.0, k * dt, 0.0)), noise=QUIET).imu
    late = 120 * dt - filter_s - latency_s
    assert gap(reading, (late, 0, 0, 0, late, 0)) < 1e-12


def test_nothing_arrives_before_the_latency():
    sensor = ideal_but(IMU_LATENCY=0.012)
    readings = [sensor(truth=Imu(Vec3(1.0, 0.0, 0.0), ZERO), noise=QUIET).imu for _ in range(4)]
    assert readings == [REST, REST, REST, ((1.0, 0.0, 0.0), ZERO)]


@pytest.mark.parametrize("bad", NOT_FINITE)
def test_an_invalid_truth_gives_an_invalid_sample_and_leaves_no_trace(bad):
    sensor, (first, second) = Bench(imu.BLOCK), draws(2, 12)
    sensor(truth=REST, noise=first)
    before = sensor.state
    assert all_nan(sensor(truth=Imu(Vec3(bad, 0.0, 0.0), Vec3(0.0, 0.0, bad)), noise=second))
    assert sensor.state == before


def test_garbage_does_not_overflow_the_filter_for_good():
    sensor = ideal_but()
    for x in (1.7e308, -1.7e308, 0.0, 0.0, 0.0):
        reading = sensor(truth=REST._replace(angular_velocity=Vec3(x, 0.0, 0.0)), noise=QUIET).imu
    assert reading == REST
