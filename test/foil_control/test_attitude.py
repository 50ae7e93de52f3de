"""The attitude loop alone, one term at a time, against its law: surface = s FF rate + s² (P e + D ė) + ∫ s² I e."""

import math

import pytest
from helpers.kernels import Bench, euler, odometry
from pytest import approx

from flight_core.boat import CAUSE, FLIGHT_MODE, Heights, Helm, Interlock
from flight_core.errors import InputError
from flight_core.quaternion import NO_ROTATION, unrotate
from flight_core.signals import Imu
from flight_core.vector import NO_VECTOR, ZERO, Vec3
from foil_control import attitude

DT, G, TRAVEL_RAD, MIXING, REAR_GAIN = 0.02, 9.80665, math.pi / 4, 0.6, 0.4
OFF = dict.fromkeys(
    [f"{axis}_RATE_{term}" for axis in ("PTCH", "RLL") for term in ("FF", "P", "I", "D")]
    + [f"FOIL_{end}_{term}" for end in ("FRONT", "REAR") for term in ("DAMP", "TRIM", "SCHED")]
    + ["FOIL_DAMP_LEAD", "FOIL_SEA_TRIM", "FOIL_SEA_SINK"],
    0.0,
)
SERVOS = {f"SERVO{n}_{end}": us for n in "123" for end, us in (("MIN", 1000), ("TRIM", 1500), ("MAX", 2000))}
BASE = OFF | SERVOS | {"SERVO2_REVERSED": 0, "FOIL_FADE": DT, "MIXING_GAIN": MIXING, "FOIL_REAR_GAIN": REAR_GAIN}
MANUAL = Interlock(FLIGHT_MODE.manual, CAUSE.disabled, 0.0, 0.0)
NEUTRAL = (1500.0, 1500.0, 1500.0)


def pulses(bench, seconds=DT, *, bank=0.0, bow_up=0.0, q=None, gyro=ZERO, speed=8.0, climb=0.0, up=0.0, **others):
    """Return the last pulses. `bank` and `bow_up` are the targets in rad, and `up` is the true acceleration."""
    q = q or euler()
    inputs = {
        "attitude": Vec3(bank, -bow_up, math.nan),
        "interlock": Interlock(FLIGHT_MODE.fbwa, CAUSE.none, 1.0, 0.0),
        "state": odometry(q=q),
        "imu": Imu(gyro, unrotate(q, Vec3(0.0, 0.0, G + up))),
        "helm": Helm(speed, 0.0),
        "heights": Heights(0.3, 0.3, others.pop("roughness", 0.0), climb),
    }
    for _ in range(round(seconds / DT)):
        servos = bench(**(inputs | others)).servos
    return servos


def loop(**given):
    """Return a loop that has faded in, with only the given terms on."""
    bench = Bench(attitude.BLOCK, DT, **(BASE | given))
    pulses(bench)
    return bench


def at_shares(left, right, rear):
    """Return the pulses, to their rounding, for these shares of the travel towards bow up."""
    return approx(tuple(1500.0 + 500.0 * share for share in (left, right, rear)), abs=0.501)


def elevator(surface_rad):
    return at_shares(*(gain * surface_rad / TRAVEL_RAD for gain in (MIXING, MIXING, REAR_GAIN)))


def aileron(surface_rad):
    return at_shares(MIXING * surface_rad / TRAVEL_RAD, -MIXING * surface_rad / TRAVEL_RAD, 0.0)


AXES = pytest.mark.parametrize(
    ("axis", "target", "turning", "surface"),
    [("PTCH", "bow_up", Vec3(0.0, -0.1, 0.0), elevator), ("RLL", "bank", Vec3(0.1, 0.0, 0.0), aileron)],
)
"""`turning` is 0.1 rad/s towards a positive target."""


@AXES
@pytest.mark.parametrize(("speed", "s"), [(8.0, 1.0), (10.0, 0.8), (40.0, 0.5), (2.0, 1.25)])
def test_feed_forward_goes_with_the_speed_scale_and_p_and_i_with_its_square(axis, target, turning, surface, speed, s):
    rate, inputs = 0.1 / 0.4, {target: 0.1, "gyro": turning, "speed": speed}
    for term, surface_rad in {"FF": s * rate, "P": s * s * (rate - 0.1), "I": s * s * (rate - 0.1) * 0.6}.items():
        bench = loop(**{f"{axis}2SRV_TCONST": 0.4, f"{axis}_RATE_{term}": 2.0})
        assert pulses(bench, 0.6, **inputs) == surface(2.0 * surface_rad), term


@AXES
def test_d_answers_a_ramp_of_the_rate_error(axis, target, turning, surface):
    bench = loop(**{f"{axis}2SRV_TCONST": 0.5, f"{axis}_RATE_D": 1.5})
    ramp = [pulses(bench, speed=10.0, **{target: 0.2 * DT * tick}) for tick in range(1, 30)]
    steady_rad = 0.8**2 * 1.5 * 0.2 / 0.5
    assert ramp[-1] == surface(steady_rad)
    assert ramp[0] == surface(steady_rad * DT / (DT + 1.0 / (math.tau * 12.0)))


def test_d_gives_no_kick_on_engaging():
    bench = loop(PTCH_RATE_D=1.5)
    pulses(bench, interlock=MANUAL)
    assert pulses(bench, 2 * DT, bow_up=0.1) == NEUTRAL


def test_the_error_is_from_the_boats_own_roll_and_pitch_at_any_heading():
    bench = loop(PTCH_RATE_FF=1.0, RLL_RATE_FF=1.0, PTCH2SRV_TCONST=0.5, RLL2SRV_TCONST=0.5)
    assert pulses(bench, q=euler(pitch=-0.1, yaw=2.0)) == elevator(-0.2)
    assert pulses(bench, q=euler(roll=0.1, yaw=2.0)) == aileron(-0.2)
    assert pulses(bench, q=euler(0.3, -0.2, 2.0), bank=0.3, bow_up=0.2) == NEUTRAL


def test_the_gains_hold_as_given_at_scaling_speed_and_the_scale_outlasts_a_lost_speed():
    bench = loop(SCALING_SPEED=10.0, PTCH_RATE_FF=1.0, PTCH_RATE_P=2.0, PTCH2SRV_TCONST=1.0)
    assert pulses(bench, bow_up=0.1, speed=10.0) == elevator(0.3)
    assert pulses(bench, bow_up=0.1, speed=math.nan) == elevator(0.3)
    bench = loop(SCALING_SPEED=10.0, PTCH_RATE_I=2.0, PTCH2SRV_TCONST=1.0)
    assert pulses(bench, 1.0, bow_up=0.1, speed=10.0) == elevator(0.2)
    bench = loop(SCALING_SPEED=10.0, PTCH_RATE_D=2.0, PTCH2SRV_TCONST=1.0)
    assert [pulses(bench, bow_up=0.2 * DT * tick, speed=10.0) for tick in range(30)][-1] == elevator(0.4)


@AXES
@pytest.mark.parametrize("sign", [1.0, -1.0])
def test_the_integral_and_the_surface_have_limits(axis, target, turning, surface, sign):
    assert pulses(loop(**{f"{axis}_RATE_I": 5.0, f"{axis}_RATE_IMAX": 0.3}), 5.0, **{target: sign}) == surface(
        0.3 * sign
    )
    assert pulses(loop(**{f"{axis}_RATE_P": 50.0}), **{target: sign}) == surface(TRAVEL_RAD * sign)


def test_the_pitch_integral_does_not_grow_towards_front_foils_that_are_at_their_stop():
    gains = {"PTCH_RATE_I": 2.0, "PTCH2SRV_TCONST": 1.0, "FOIL_FRONT_DAMP": 2.0}
    for bow_up, integral_rad in ((0.05, 0.0), (-0.05, -0.1)):
        bench = loop(**gains)
        assert pulses(bench, climb=-2.0).left == 2000.0
        pulses(bench, 1.0, climb=-2.0, bow_up=bow_up)
        assert pulses(bench) == elevator(integral_rad)


def test_roll_is_served_before_lift():
    bench = loop(FOIL_FRONT_TRIM=0.9, RLL_RATE_FF=1.0, RLL2SRV_TCONST=1.0)
    assert pulses(bench, bank=0.5 * TRAVEL_RAD) == at_shares(1.0, 1.0 - MIXING, 0.0)


@pytest.mark.parametrize("speed", [7.0, 8.0, 11.0])
def test_the_trims_keep_the_lift_as_the_speed_changes(speed):
    bench = loop(FOIL_FRONT_TRIM=0.3, FOIL_REAR_TRIM=0.1, FOIL_FRONT_SCHED=1.1, FOIL_REAR_SCHED=1.4)
    slower = (8.0 / speed) ** 2 - 1.0
    assert pulses(bench, speed=speed) == at_shares(0.3 + 1.1 * slower, 0.3 + 1.1 * slower, -0.1 - 1.4 * slower)


def test_all_foils_resist_a_climb_but_the_front_allows_what_the_pitch_target_asks():
    bench = loop(FOIL_FRONT_DAMP=2.0, FOIL_REAR_DAMP=1.5, FOIL_DAMP_LEAD=0.05)
    rising = 0.8 * (0.1 + 0.05 * 2.0)
    assert pulses(bench, climb=0.1, up=2.0, speed=10.0) == at_shares(-2.0 * rising, -2.0 * rising, 1.5 * rising)
    assert pulses(bench, climb=0.2, bow_up=0.2 / 8.0) == at_shares(0.0, 0.0, 1.5 * 0.2)
    assert pulses(bench, q=euler(0.4, 0.3)) == NEUTRAL
    assert pulses(bench, climb=5.0) == at_shares(-1.0, -1.0, 1.0)


@pytest.mark.parametrize(("roughness", "share"), [(0.06, 0.0), (0.0625, 0.5), (0.5, 1.0), (math.nan, 0.0)])
def test_in_a_rough_sea_the_foils_give_up_lift_and_the_rear_more_in_a_descent(roughness, share):
    bench = loop(FOIL_SEA_START=0.06, FOIL_SEA_TRIM=0.6, FOIL_SEA_SINK=1.5)
    for bow_up, sink in ((0.02, 0.0), (-0.02, 1.5 * 8.0 * 0.02)):
        assert pulses(bench, roughness=roughness, bow_up=bow_up) == at_shares(
            -0.3 * share, -0.3 * share, (0.6 + sink) * share
        )


@pytest.mark.parametrize(("trim", "left_us", "right_us"), [(0.5, 1800, 1250), (-0.5, 1400, 1550)])
def test_each_side_of_neutral_has_its_own_travel_and_a_servo_can_be_reversed(trim, left_us, right_us):
    bench = loop(FOIL_FRONT_TRIM=trim, SERVO1_MIN=1200, SERVO1_TRIM=1600, SERVO2_MAX=1600, SERVO2_REVERSED=1)
    assert pulses(bench) == (left_us, right_us, 1500)


def test_a_trim_outside_the_travel_is_refused():
    with pytest.raises(InputError, match="SERVO1_TRIM must lie"):
        loop(SERVO1_TRIM=2100)


def test_the_foils_fade_in_from_neutral():
    bench = loop(FOIL_FRONT_TRIM=0.8, FOIL_REAR_TRIM=0.4, FOIL_FADE=2.0)
    assert pulses(bench, 0.5) == at_shares(0.2, 0.2, -0.1)
    assert pulses(bench, 3.0) == at_shares(0.8, 0.8, -0.4)


@pytest.mark.parametrize(
    "lost",
    [
        {"interlock": MANUAL},
        {"attitude": NO_VECTOR},
        {"q": NO_ROTATION},
        {"gyro": NO_VECTOR},
        {"climb": math.nan},
        {"up": math.nan},
    ],
    ids=lambda lost: next(iter(lost)),
)
def test_manual_or_a_lost_input_gives_neutral_at_once_and_a_fresh_start(lost):
    bench = loop(FOIL_FRONT_TRIM=0.4, PTCH_RATE_I=2.0, RLL_RATE_I=2.0, FOIL_FADE=1.0)
    assert pulses(bench, 2.0, bow_up=0.05, bank=0.02) != NEUTRAL
    assert pulses(bench, **lost) == NEUTRAL
    assert pulses(bench, 0.5 + DT) == at_shares(0.2, 0.2, 0.0)
