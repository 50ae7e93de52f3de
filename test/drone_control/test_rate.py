import numpy as np
import pytest
from helpers.kernels import NOT_FINITE, Bench, assert_matches_px4, draws, gap, px4_rows, x500
from scipy import signal

from drone_control import rate
from drone_control.rate import AxisGains, axis_step
from flight_core.signals import Imu, Wrench
from flight_core.table import leaves
from flight_core.vector import NO_VECTOR, ZERO, Vec3

DT = 1 / 60
MOST_N_M = np.array([2.088, 2.088, 0.192])
ONE = Vec3(1.0, 1.0, 1.0)


def loop(yaw_cutoff_hz=0.0, **terms):
    """The x500's, with the same given gains on each axis and no others."""
    terms = {"P": 0.0, "I": 0.0, "D": 0.0, "FF": 0.0, "K": 1.0} | terms
    gains = {f"MC_{axis}RATE_{term}": gain for axis in ("ROLL", "PITCH", "YAW") for term, gain in terms.items()}
    return x500("rate_controller", MC_YAW_TQ_CUTOFF=yaw_cutoff_hz, IMU_DGYRO_CUTOFF=20.0, **gains)


def wrench(controller, gyro=ZERO, wanted=ZERO, thrust=0.5, short=ZERO):
    inputs = {
        "imu": Imu(gyro, ZERO),
        "rates": wanted,
        "thrust": Vec3(0.0, 0.0, thrust),
        "unallocated": Wrench(ZERO, short),
    }
    return controller(**inputs).wrench


def torque(controller, **inputs):
    """As a share of the most."""
    return wrench(controller, **inputs).torque / MOST_N_M


@pytest.mark.parametrize("name", ["rate_default", "rate_random"])
def test_the_rate_pid_matches_px4(data, name):
    """Each axis stands alone, so frames do not matter. PX4's `landed`, or both its flags, freeze the integral."""
    gaps, rows = [], px4_rows(data, name)
    for axis in "xyz":
        integral = 0.0
        for whole in rows:
            row = {key.removesuffix(f"_{axis}"): value for key, value in whole.items()}
            gains = AxisGains(*(row[key] for key in ("p", "i", "d", "ff", "k", "int_lim")))
            dt = 0.0 if row["landed"] or (row["sat_pos"] and row["sat_neg"]) else row["dt"]
            signals = row["rate"], row["rate_sp"], row["ang_acc"], row["sat_pos"] - row["sat_neg"]
            integral, asked = axis_step(gains, integral if row["step"] else 0.0, *signals, dt)
            gaps.append(gap((asked, integral), (row["out_torque"], row["out_int"])))
    assert_matches_px4(name, gaps, 1e-5)


def test_px4s_case_of_no_gains(px4_cases):
    (case,) = px4_cases["rate"]
    for *signals, expected in zip(case["rate"], case["rate_sp"], case["ang_acc"], case["torque"], strict=True):
        assert axis_step(AxisGains(*[0.0] * 6), 0.0, *signals, 0.0, case["dt"]) == (0.0, expected)


def test_commands_of_one_are_24_newtons_and_the_most_torque():
    assert gap(wrench(loop(P=1.0), wanted=ONE, thrust=1.0), (0.0, 0.0, 24.0, 2.088, 2.088, 0.192)) < 1e-14


def test_k_multiplies_the_pid_but_not_the_feed_forward():
    assert torque(loop(P=0.1, FF=0.05, K=3.0), wanted=ONE) == pytest.approx([0.35] * 3)


def test_the_butterworth_filter_is_on_the_derivative_alone():
    controller, gyro = loop(P=0.2, D=0.01), np.array(draws(100, 3))
    derivative = np.diff(gyro, axis=0, prepend=gyro[:1]) / DT
    expected = -0.2 * gyro - 0.01 * signal.lfilter(*signal.butter(2, 20.0, fs=60), derivative, axis=0)
    assert gap([torque(controller, gyro=Vec3(*row)) for row in gyro.tolist()], expected) < 1e-13


def test_only_the_yaw_torque_lags():
    controller, kept = loop(yaw_cutoff_hz=2.0, P=1.0), 1.0 / (1.0 + 2 * np.pi * 2.0 * DT)
    for k in range(1, 10):
        assert torque(controller, wanted=ONE) == pytest.approx([1.0, 1.0, 1.0 - kept**k])


@pytest.mark.parametrize(
    ("short", "expected"),
    [(Vec3(0.1, -0.1, 1e-5), [0.0, 0.3, 0.3]), (Vec3(0.0, 0.0, 0.01), [0.3, 0.3, 0.0]), (NO_VECTOR, [0.3] * 3)],
)
def test_the_integral_grows_to_its_limit_unless_that_torque_is_unallocated(short, expected):
    controller = loop(I=2.0)
    assert [torque(controller, wanted=ONE, short=short) for _ in range(20)][-1] == pytest.approx(expected)


def test_no_thrust_gives_no_torque_and_clears_the_integral():
    controller = loop(yaw_cutoff_hz=2.0, P=0.1, I=2.0)
    for _ in range(5):
        torque(controller, wanted=ONE)
    assert wrench(controller, wanted=ONE, thrust=0.0) == (ZERO, ZERO)
    assert wrench(controller).torque == ZERO


@pytest.mark.parametrize("bad", NOT_FINITE)
def test_an_invalid_gyro_leaves_only_the_integral_and_the_loop_recovers(bad):
    controller = loop(P=0.2, I=1.0, D=0.01)
    for row in draws(5, 3):
        torque(controller, gyro=Vec3(*row), wanted=ONE)
    integral = controller.state.integral
    for _ in range(40):
        assert torque(controller, gyro=Vec3(0.5, bad, 0.5), wanted=ONE) == pytest.approx(integral)
    assert torque(controller, gyro=Vec3(2.0, 2.0, 2.0), wanted=ONE) == pytest.approx(np.array(integral) - 0.2)


@pytest.mark.parametrize("bad", NOT_FINITE)
def test_an_invalid_setpoint_counts_as_zero(bad):
    assert torque(loop(P=0.2, FF=1.0), gyro=ONE, wanted=Vec3(3.0, bad, 3.0)) == pytest.approx([-0.2] * 3)


def test_garbage_does_not_stay_in_the_state():
    controller = Bench(rate.BLOCK)
    for size in (1e307, -1e307):
        torque(controller, gyro=Vec3(size, size, size), wanted=Vec3(-size, -size, -size))
    assert np.isnan(wrench(controller, thrust=np.nan).force.z)
    assert np.isfinite(leaves(controller.state)).all()


@pytest.mark.parametrize(
    ("gyro", "withheld_n", "cleared"), [(ZERO, 6.0, True), (Vec3(0.0, 0.2, 0.0), 6.0, False), (ZERO, 1.0, False)]
)
def test_the_integral_is_cleared_only_if_it_takes_thrust_and_turns_nothing(gyro, withheld_n, cleared):
    controller, unallocated = loop(I=1.0), Wrench(Vec3(0.0, 0.0, withheld_n), ZERO)
    inputs = {"imu": Imu(gyro, ZERO), "rates": ONE, "thrust": Vec3(0.0, 0.0, 0.9), "unallocated": unallocated}
    rolls = [controller(**inputs).wrench.torque.x for _ in range(30)]
    assert rolls[15] > 0.0
    assert (rolls[-1] == 0.0) == cleared
