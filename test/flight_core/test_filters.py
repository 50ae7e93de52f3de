import itertools

import numpy as np
import pytest
from helpers.kernels import assert_matches_px4, draws, gap, px4_rows
from scipy import signal

from flight_core import filters
from flight_core.vector import ZERO, Vec3

SAMPLES = [Vec3(*row) for row in draws(200, 3)]


def through_butterworth(samples, cutoff_hz, rate_hz):
    biquad, state, outputs = filters.butterworth(cutoff_hz, 1.0 / rate_hz), filters.BiquadState(ZERO, ZERO), []
    for x in samples:
        state, y = filters.biquad_step(biquad, state, x)
        outputs.append(y)
    return np.array(outputs)


def through_low_pass(samples, alpha):
    return np.array(list(itertools.accumulate(samples, lambda y, x: filters.low_pass(y, x, alpha), initial=ZERO))[1:])


@pytest.mark.parametrize(("cutoff_hz", "rate_hz"), [(20.0, 60), (30.0, 250), (5.0, 1000), (124.0, 250)])
def test_butterworth_matches_scipy(cutoff_hz, rate_hz):
    expected = signal.lfilter(*signal.butter(2, cutoff_hz, fs=rate_hz), SAMPLES, axis=0)
    assert gap(through_butterworth(SAMPLES, cutoff_hz, rate_hz), expected) < 1e-11


@pytest.mark.parametrize(("cutoff_hz", "rate_hz"), [(0.0, 60), (30.0, 60), (49.0, 98), (500.0, 60)])
def test_butterworth_is_bypassed_at_zero_and_from_nyquist_up(cutoff_hz, rate_hz):
    assert gap(through_butterworth(SAMPLES, cutoff_hz, rate_hz), SAMPLES) == 0.0


def test_butterworth_cutoff_has_a_floor_of_a_thousandth_of_the_rate():
    b, a = signal.butter(2, 1.0, fs=1000)
    assert filters.butterworth(0.01, 1e-3) == pytest.approx((*b, *a[1:]), rel=1e-9)


def test_low_pass_is_the_backward_difference_of_a_lag():
    b, a, _ = signal.cont2discrete(([1.0], [1.0 / (2 * np.pi * 2.0), 1.0]), 0.01, method="backward_diff")
    expected = signal.lfilter(b[0], a, SAMPLES, axis=0)
    assert gap(through_low_pass(SAMPLES, filters.smoothing_at(2.0, 0.01)), expected) < 1e-14
    assert gap(through_low_pass(SAMPLES, filters.smoothing_at(0.0, 0.01)), SAMPLES) < 1e-15


def test_both_filters_match_px4(data):
    gaps = []
    for _, (*rows,) in itertools.groupby(px4_rows(data, "filters"), lambda row: row["seq"]):
        samples, cutoff_hz, rate_hz = [Vec3(row["x"], 0.0, 0.0) for row in rows], rows[0]["fc"], rows[0]["fs"]
        second = through_butterworth(samples, cutoff_hz, rate_hz)
        first = through_low_pass(samples, filters.smoothing_at(cutoff_hz, 1.0 / rate_hz))
        gaps += [
            gap(second[:, 0], [row["out_lpf2p"] for row in rows]),
            gap(first[:, 0], [row["out_alpha"] for row in rows]),
        ]
    assert_matches_px4("filters", gaps, 2e-5)


@pytest.mark.parametrize("seconds", [0.0, 0.001, 0.01, 0.025, 0.03, 0.07])
def test_a_ramp_comes_out_of_a_delay_line_late_by_the_latency(seconds):
    length, fraction = filters.latency(seconds, 0.01)
    line = (ZERO,) * length
    for k in range(11):
        line, late = filters.delayed(line, Vec3(0.01 * k, 0.0, 0.0), fraction)
    assert late.x == pytest.approx(0.1 - seconds, abs=1e-12)
