"""The height loop alone, against its law: pitch = s (kp e - kd ḣ) + ki ∫e."""

import math

import pytest
from helpers.kernels import NOT_FINITE, Bench, all_nan
from pytest import approx

from flight_core.boat import CAUSE, FLIGHT_MODE, RANGEFINDER, Heights, Helm, Interlock, Sensing
from flight_core.errors import InputError
from foil_control import height

DT, TARGET_M, KP, KI, KD, ROUGH_FROM_M = 0.02, 0.4, 10.0, 3.0, 4.0, 0.06
GAINS = {"FOIL_HGT_TARGET": TARGET_M, "FOIL_HGT_P": KP, "FOIL_HGT_I": 0.0, "FOIL_HGT_D": KD}
SEA = {"FOIL_SEA_START": ROUGH_FROM_M, "FOIL_SEA_GAIN": 10.0, "FOIL_SEA_MAX": 0.2, "FOIL_SEA_CREST": 0.04}
ENGAGED = Interlock(FLIGHT_MODE.fbwa, CAUSE.none, 1.0, 0.0)
MANUAL = Interlock(FLIGHT_MODE.manual, CAUSE.disabled, 0.0, 0.0)


def loop(**given):
    return Bench(height.BLOCK, DT, **(GAINS | SEA | given))


def integrator(**given):
    return loop(FOIL_HGT_P=0.0, FOIL_HGT_I=KI, **given)


def held(bench, seconds=DT, *, low=0.0, kalman_low=None, climb=0.0, roughness=0.0, speed=8.0, steering=0.0, **others):
    """Return the last outputs of a boat that stays `low` metres under FOIL_HGT_TARGET."""
    heights = Heights(TARGET_M - low, TARGET_M - (low if kalman_low is None else kalman_low), roughness, climb)
    sensing = Sensing(1.0, 1.0, others.get("rangefinder", RANGEFINDER.good), 1.0)
    interlock = others.get("interlock", ENGAGED)
    for _ in range(round(seconds / DT)):
        outputs = bench(heights=heights, sensing=sensing, interlock=interlock, helm=Helm(speed, steering))
    return outputs


def bow_up_deg(*arguments, **inputs):
    return -math.degrees(held(*arguments, **inputs).attitude.y)


def bank_deg(*arguments, **inputs):
    return math.degrees(held(*arguments, **inputs).attitude.x)


@pytest.mark.parametrize(("low", "climb"), [(0.1, 0.0), (-0.15, 0.0), (0.0, 0.3), (0.1, -0.2)])
def test_the_bow_rises_when_the_boat_is_low_or_sinking(low, climb):
    assert bow_up_deg(loop(), low=low, climb=climb) == approx(KP * low - KD * climb)


def test_only_roll_pitch_and_the_target_height_are_set():
    attitude, target = held(loop())
    assert (attitude[:2], target.z) == ((0.0, 0.0), TARGET_M)
    assert all_nan((attitude.z, target.x, target.y))


@pytest.mark.parametrize(
    ("speed", "scale"), [(8.0, 1.0), (10.0, 0.8), (7.0, 8 / 7), (40.0, 0.5), (4.0, 1.25), (0.0, 1.25)]
)
def test_p_and_d_fall_with_speed_within_limits_and_the_integral_does_not(speed, scale):
    pitch_deg = bow_up_deg(loop(FOIL_HGT_I=KI), 5.0, low=0.02, climb=-0.1, speed=speed)
    assert pitch_deg == approx(scale * (KP * 0.02 + KD * 0.1) + KI * 0.02 * 5.0)


def test_without_a_speed_the_last_scale_holds():
    bench = loop(FOIL_TRIM_SPEED=6.0)
    held(bench, speed=10.0)
    assert bow_up_deg(bench, 1.0, low=0.1, speed=math.nan) == approx(0.6 * KP * 0.1)


@pytest.mark.parametrize(("kalman_controls", "error_m"), [(0.0, 0.1), (1.0, -0.05)])
def test_the_interlock_chooses_the_height(kalman_controls, error_m):
    interlock = ENGAGED._replace(kalman_controls=kalman_controls)
    assert bow_up_deg(loop(), low=0.1, kalman_low=-0.05, interlock=interlock) == approx(KP * error_m)


@pytest.mark.parametrize(("low", "limit_deg"), [(0.3, 2.0), (-0.3, -1.0)])
def test_the_pitch_stops_at_its_limits_and_the_integral_does_not_wind_up(low, limit_deg):
    bench = loop(FOIL_HGT_I=KI, FOIL_PTCH_MAX=2.0, FOIL_PTCH_MIN=-1.0)
    held(bench, 2.0, low=0.02)
    assert bow_up_deg(bench, 20.0, low=low) == approx(limit_deg)
    assert bow_up_deg(bench) == approx(KI * 0.02 * 2.0)


def test_limits_that_leave_no_pitch_are_refused():
    with pytest.raises(InputError, match="no pitch"):
        loop(FOIL_PTCH_MAX=0.0, FOIL_PTCH_MIN=0.0)


def test_in_manual_it_asks_for_nothing_and_forgets_its_integral_and_bank():
    bench = integrator(FOIL_BANK_MAX=10.0)
    held(bench, 5.0, low=0.02, steering=1.0)
    assert all_nan(held(bench, interlock=MANUAL).attitude)
    assert held(bench).attitude[:2] == (0.0, 0.0)


@pytest.mark.parametrize("bad", NOT_FINITE)
@pytest.mark.parametrize("field", ["low", "climb"])
def test_one_bad_sample_leaves_the_integral_as_it_was(field, bad):
    bench = loop(FOIL_HGT_I=KI)
    held(bench, 2.0, low=0.02)
    held(bench, kalman_low=0.0, **{field: bad})
    assert bow_up_deg(bench) == approx(KI * 0.02 * 2.0)


def test_a_boat_that_sags_for_long_integrates_what_is_beyond_3_cm_twice():
    bench = integrator(FOIL_PTCH_MAX=20.0)
    settled_deg = bow_up_deg(bench, 60.0, low=0.05)
    assert bow_up_deg(bench, 1.0, low=0.05) - settled_deg == approx(KI * (0.05 + 0.02), rel=1e-3)
    assert bow_up_deg(integrator(), 1.0, low=0.05) == approx(KI * 0.05)


@pytest.mark.parametrize(("sea", "share"), [(0.2, 1.0), (0.3, 0.75), (0.4, 0.5), (0.7, 0.5)])
def test_waves_take_up_to_half_of_the_integral_gain(sea, share):
    assert bow_up_deg(integrator(), 2.0, low=-0.02, roughness=sea * ROUGH_FROM_M) == approx(share * KI * -0.02 * 2.0)


@pytest.mark.parametrize(
    ("roughness", "drop_m"), [(0.045, 0.0), (0.0525, 0.015), (0.06, 0.03), (0.07, 0.1), (0.5, 0.2), (math.nan, 0.0)]
)
def test_the_target_comes_down_with_the_roughness(roughness, drop_m):
    assert held(loop(), roughness=roughness).target.z == approx(TARGET_M - drop_m)
    assert held(loop(FOIL_SEA_MAX=0.0), roughness=roughness).target.z == TARGET_M


def test_a_lowered_target_rises_at_2_cm_a_second_and_on_flat_water_at_once_to_the_boat():
    bench = loop()
    held(bench, roughness=0.5)
    assert held(bench, 3.0, low=0.05, roughness=0.03).target.z == approx(TARGET_M - 0.2 + 0.06)
    assert held(bench, low=0.05).target.z == approx(TARGET_M - 0.05)


def test_behind_a_rising_target_the_integral_takes_the_trim_and_waits():
    bench = integrator(FOIL_PTCH_TRIM=0.9)
    held(bench, low=0.2, roughness=0.5)
    assert bow_up_deg(bench, 1.0, low=0.22, roughness=0.03) == approx(0.9)


@pytest.mark.parametrize(("error_m", "answered_m"), [(0.15, 0.04), (0.02, 0.02), (-0.15, -0.15)])
def test_in_a_rough_sea_a_crest_asks_for_little_climb_and_a_trough_for_all_its_descent(error_m, answered_m):
    assert bow_up_deg(loop(), low=0.2 + error_m, roughness=0.5) == approx(KP * answered_m)


def test_in_lesser_waves_only_an_error_that_lasts_is_limited():
    bench, waves = loop(), {"low": 0.15, "roughness": 0.4 * ROUGH_FROM_M}
    assert bow_up_deg(bench, **waves) == approx(KP * 0.15)
    assert bow_up_deg(bench, 6.0, **waves) == approx(KP * 0.5 * 0.04 / 0.4)


def test_a_slow_boat_on_its_hull_aims_low_and_neither_integrates_nor_banks():
    afloat = {"low": 0.2, "steering": 1.0, "rangefinder": RANGEFINDER.too_low}
    attitude, target = held(integrator(FOIL_SEA_TKOFF=0.07, FOIL_BANK_MAX=10.0), 1.0, speed=3.0, **afloat)
    assert (attitude[:2], target.z) == ((0.0, 0.0), approx(TARGET_M - 0.07))
    assert bow_up_deg(integrator(), 0.5, speed=8.0, **afloat) == approx(KI * 0.2 * 0.5)


@pytest.mark.parametrize(("steering", "share"), [(0.2, 0.0), (0.6, 0.5), (-1.0, -1.0), (7.0, 1.0), (math.nan, 0.0)])
def test_it_banks_into_a_turn_beyond_a_dead_band_at_a_limited_rate(steering, share):
    bench = loop(FOIL_BANK_MAX=10.0, FOIL_BANK_START=0.2, FOIL_BANK_RATE=4.0)
    assert bank_deg(bench, 0.5, steering=steering) == approx(math.copysign(2.0, share) * bool(share))
    assert bank_deg(bench, 3.0, steering=steering) == approx(10.0 * share)
