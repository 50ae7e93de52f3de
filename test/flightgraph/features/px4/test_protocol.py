"""What the bridge sends and how it waits, against a scripted client on a real socket."""

import math
import select

import numpy as np
import pytest
from helpers.autopilot import bridged, seconds
from helpers.flights import fault, numbers
from transforms3d.quaternions import quat2mat

from flight_core.geodesy import Origin, to_local
from flightgraph import BrokenRunError, Plant

QUIET = dict.fromkeys(
    [f"IMU_{sensor}_{error}" for sensor in ("GYRO", "ACCEL") for error in ("NOISE", "BIAS", "WALK")], 0.0
) | dict.fromkeys(["SIM_GPS_DRIFT", "SIM_GPS_VEL_NOISE", "SIM_BARO_NOISE", "SIM_MAG_NOISE", "IMU_BITS"], 0)
ZURICH = Origin(47.397742, 8.545594)
NED_FROM_ENU, FRD_FROM_FLU = np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]]), np.diag([1, -1, -1])


def idle(autopilot):
    autopilot.follow(lambda t: None)


def fields(message, *names):
    return np.array([getattr(message, name) for name in names])


def phases(run):
    told = [dict(event.values)["phase"] for _, event in run.events if event.name == "px4"]
    return [phase for phase in told if phase != "booting"]


@pytest.fixture(scope="module")
def resting():
    return bridged(idle, params=QUIET)


def test_at_rest_the_sensors_read_as_px4_expects(resting):
    sample = resting[1].heard["HIL_SENSOR"][0]
    assert fields(sample, "xacc", "yacc", "zacc") == pytest.approx([0.0, 0.0, -9.80665], abs=1e-5)
    assert fields(sample, "xgyro", "ygyro", "zgyro") == pytest.approx([0.0, 0.0, 0.0])
    # The standard atmosphere's table, between 400 m and 500 m.
    assert (sample.abs_pressure, sample.temperature) == pytest.approx((955.99, 11.83), abs=0.02)
    # The nose points east, so the right side points south. Zürich has 0.48 G, 63.5° down and 3.4° east of north.
    east, south, down = fields(sample, "xmag", "ymag", "zmag")
    assert math.hypot(east, south, down) == pytest.approx(0.483, abs=0.005)
    assert math.degrees(math.atan2(down, math.hypot(east, south))) == pytest.approx(63.5, abs=0.3)
    assert math.degrees(math.atan2(east, -south)) == pytest.approx(3.4, abs=0.3)
    fix = resting[1].heard["HIL_GPS"][0]
    assert (fix.lat, fix.lon, fix.alt, fix.fix_type, fix.cog) == (473977420, 85455940, 488000, 3, 65535)


def test_each_sensor_comes_at_its_rate(resting):
    heard = resting[1].heard
    assert [each.time_usec for each in heard["HIL_SENSOR"]] == list(range(1_000_000, 2_000_000, 4000))
    assert [each.fields_updated for each in heard["HIL_SENSOR"][:6]] == [0x1BFF, 0x3F, 0x3F, 0x3F, 0x3F, 0x1BFF]
    assert [each.time_usec for each in heard["HIL_GPS"]] == list(range(1_000_000, 2_000_000, 100_000))
    assert resting[0].outcome == "completed"
    assert not numbers(resting[0], "esc/rotors").any()


def test_the_origin_moves_the_fix_the_pressure_and_the_field():
    _, autopilot = bridged(idle, {"origin": [-33.87, 151.21, 0]}, params=QUIET, duration=0.3)
    sample, fix = autopilot.heard["HIL_SENSOR"][0], autopilot.heard["HIL_GPS"][0]
    assert (fix.lat, fix.lon, fix.alt, sample.abs_pressure) == (-338700000, 1512100000, 0, 1013.25)
    assert sample.zmag == pytest.approx(-0.514, abs=0.01)  # In Sydney it points up.


def test_in_flight_every_message_is_the_truth_in_px4s_frames():
    run, autopilot = bridged(lambda it: it.follow(lambda t: [0.62, 0.6, 0.603, 0.606]), params=QUIET, duration=0.82)
    state = numbers(run, "ground_truth/odom")[200]
    rotation = quat2mat(state[3:7])
    velocity_cm_s = 100 * NED_FROM_ENU @ rotation @ state[7:10]
    assert min(abs(velocity_cm_s)) > 20
    sample, fix, truth = (
        next(each for each in autopilot.heard[name] if each.time_usec == 1_800_000)
        for name in ("HIL_SENSOR", "HIL_GPS", "HIL_STATE_QUATERNION")
    )
    assert fields(fix, "vn", "ve", "vd") == pytest.approx(velocity_cm_s, abs=0.5)
    assert fields(truth, "vx", "vy", "vz") == pytest.approx(velocity_cm_s, abs=0.5)
    assert fix.cog / 100 == pytest.approx(math.degrees(math.atan2(fix.ve, fix.vn)) % 360, abs=0.01)
    for each in (fix, truth):
        place = (*to_local(ZURICH, each.lat / 1e7, each.lon / 1e7), each.alt / 1e3 - 488)
        assert place == pytest.approx(state[:3], abs=0.01)
    attitude = NED_FROM_ENU @ rotation @ FRD_FROM_FLU
    assert quat2mat(truth.attitude_quaternion) == pytest.approx(attitude, abs=1e-6)
    imu = numbers(run, "imu")[200].reshape(2, 3) @ FRD_FROM_FLU
    assert fields(sample, "xgyro", "ygyro", "zgyro", "xacc", "yacc", "zacc") == pytest.approx(imu.ravel(), rel=1e-6)
    first = autopilot.heard["HIL_SENSOR"][0]
    field_ned = NED_FROM_ENU @ FRD_FROM_FLU @ fields(first, "xmag", "ymag", "zmag")
    assert attitude @ fields(sample, "xmag", "ymag", "zmag") == pytest.approx(field_ned, abs=1e-6)
    assert 100 * (first.abs_pressure - sample.abs_pressure) == pytest.approx(11.46 * state[2], rel=0.01)  # ρ g h


@pytest.mark.parametrize(
    ("motor", "signs"),
    # PX4's quad X: 1 is front right and 2 rear left, both anticlockwise. The signs are about its own axes.
    [(1, (-1, 1, 1)), (2, (1, -1, 1)), (3, (1, 1, -1)), (4, (-1, -1, -1))],
)
def test_one_motor_turns_the_vehicle_as_px4_expects_and_as_it_does_natively(motor, signs):
    def law(t):
        return [0.3 + 0.05 * (t > 0.4 and each == motor) for each in (1, 2, 3, 4)]

    run, autopilot = bridged(lambda it: it.follow(law), params=QUIET, duration=0.46)
    sensed = fields(autopilot.heard["HIL_SENSOR"][-1], "xgyro", "ygyro", "zgyro")
    assert tuple(np.sign(sensed)) == signs
    plant = Plant("rp1")
    even, raised = (plant.quad.max_speed * np.sqrt(law(t)) for t in (0.0, 1.0))
    assert numbers(run, "px4/rotors")[-2] == pytest.approx(raised)
    native = plant.step({"rotor_speeds": even}, raised, dt=0.051).w_body  # Less the ESC's and the IMU's delays.
    assert FRD_FROM_FLU @ sensed == pytest.approx(native, rel=0.08)


def test_controls_are_shares_of_thrust_along_px4s_curve_and_bad_ones_stop_the_motor():
    controls = [0.5, math.nan, 7.0, -1.0]
    run, _ = bridged(lambda it: it.follow(lambda t: controls), params={"SIM_THRUST_CURVE": 0.4}, duration=0.2)
    thrust = 8.9e-7 * numbers(run, "px4/rotors")[-2] ** 2
    assert thrust / 12.0 == pytest.approx([0.4 * 0.25 + 0.6 * 0.5, 0.0, 1.0, 0.0])


def test_samples_run_freely_until_the_first_controls_and_then_wait_for_each_answer():
    def script(autopilot):
        for sample in autopilot.samples():
            if seconds(sample) > 0.1:
                autopilot.answer(sample, [0.1 * seconds(sample)] * 4)
            if 0.95 < seconds(sample) < 0.954:
                next(autopilot.samples())
                waited.append(not select.select([autopilot.socket], [], [], 0.1)[0])
                autopilot.answer(autopilot.heard["HIL_SENSOR"][-1], [0.1 * (seconds(sample) + 0.004)] * 4)

    waited = []
    run, _ = bridged(script)
    time, command = run["px4/rotors"]
    share = 8.9e-7 * command.front_right**2 / 12.0
    assert not share[time < 0.099].any()
    assert share[200:-1] == pytest.approx(0.1 * time[200:-1], rel=1e-6)
    assert waited == [True]


def test_a_late_answer_does_not_stand_for_the_present_one():
    def script(autopilot):
        for sample in autopilot.samples():
            if seconds(sample) > 0.9:
                autopilot.socket.sendall(autopilot.packed(sample.time_usec - 4000, [1.0] * 4))
                select.select([autopilot.socket], [], [], 0.005)
            autopilot.answer(sample, [0.0] * 4)

    assert not numbers(bridged(script)[0], "px4/rotors")[:-1].any()


def test_a_first_answer_that_is_late_leaves_no_lasting_delay():
    def script(autopilot):
        behind = []
        for _ in autopilot.samples():
            behind += autopilot.heard["HIL_SENSOR"][len(answered) + len(behind) :]
            while behind and len(answered) + len(behind) > 3:
                answered.append(behind.pop(0))
                autopilot.answer(answered[-1], [0.1 * seconds(answered[-1])] * 4)
                select.select([autopilot.socket], [], [], 0.01 * bool(behind))

    answered = []
    time, command = bridged(script, duration=0.4)[0]["px4/rotors"]
    assert 8.9e-7 * command.front_right[-10:-1] ** 2 / 12.0 == pytest.approx(0.1 * time[-10:-1], rel=1e-6)


def test_a_px4_that_counts_from_its_own_start_is_still_in_lockstep():
    def script(autopilot):
        for sample in autopilot.samples():
            autopilot.socket.sendall(autopilot.packed(sample.time_usec - 1_000_000, [0.1 * seconds(sample)] * 4))

    time, command = bridged(script, {"timeout": 15}, duration=0.4)[0]["px4/rotors"]
    assert 8.9e-7 * command.front_right[-2] ** 2 / 12.0 == pytest.approx(0.1 * time[-2], rel=1e-6)


def test_noise_and_split_messages_on_the_wire_are_ridden_out():
    def script(autopilot):
        for sample in autopilot.samples():
            data = b"\x00junk\xff" + autopilot.packed(sample.time_usec, [0.1] * 4)
            autopilot.socket.sendall(data[:20])
            autopilot.socket.sendall(data[20:])

    assert numbers(bridged(script, duration=0.5)[0], "px4/rotors")[-2] == pytest.approx(math.sqrt(1.2 / 8.9e-7))


def test_a_skipped_answer_does_not_stall_the_flight():
    def script(autopilot):
        for sample in autopilot.samples():
            if sample.time_usec != 1_400_000:
                autopilot.answer(sample, [0.1] * 4)

    run, _ = bridged(script, {"timeout": 15}, duration=0.5)
    assert np.isnan(numbers(run, "px4/rotors")[100]).all()
    assert (numbers(run, "esc/rotors")[101] == numbers(run, "esc/rotors")[99]).all()


def test_an_imu_dropout_is_not_marked_as_updated_and_is_not_waited_on():
    def script(autopilot):
        for sample in autopilot.samples():
            if sample.fields_updated & 0x38:
                autopilot.answer(sample)

    _, autopilot = bridged(script, duration=0.5, faults=[fault("imu", "off", 0.3, 0.02)])
    assert [each.fields_updated & 0x3F for each in autopilot.heard["HIL_SENSOR"][74:81]] == [63, 0, 0, 0, 0, 0, 63]


def test_a_px4_that_is_built_without_lockstep_is_not_waited_for():
    def script(autopilot):
        autopilot.answer(next(autopilot.samples()), lockstep=False)
        list(autopilot.samples())

    assert bridged(script, duration=0.3)[0].passed


def leaving(motors):
    def script(autopilot):
        for sample in autopilot.samples():
            if seconds(sample) > 0.3:
                return
            autopilot.answer(sample, motors)

    return script


def test_a_px4_that_leaves_disarmed_ends_the_flight_in_order():
    run, _ = bridged(leaving(None), open_ended=True, duration=100)
    assert (run.outcome, phases(run)) == ("completed", ["disarmed", "disconnected"])
    assert run.sim_time == pytest.approx(0.32)


@pytest.mark.parametrize(
    ("script", "keys", "reason"),
    [
        (leaving([0.1] * 4), {}, "ended while it was armed"),
        (lambda it: None, {}, "ended before it sent any controls"),
        (lambda it: list(it.samples()), {"px4": {"timeout": 0.1}}, "no controls for 0.1 s"),
        (lambda it: list(it.samples()), {"duration": 0.1}, "over, and PX4 has sent no controls"),
    ],
)
def test_a_px4_that_dies_or_says_nothing_breaks_the_run(script, keys, reason):
    with pytest.raises(BrokenRunError, match=reason):
        bridged(script, **keys)


def test_a_goal_judges_px4s_flight():
    def hop(it):
        """Speeds up for a second, slows down for another, and hovers."""
        it.follow(lambda t: [0.966 * (9.81 + (2.5 if t < 1 else -1.4 if t < 2 else 0)) / 48] * 4)

    assert bridged(hop, goal=[0, 0, 2], duration=3)[0].outcome == "arrived"
    assert bridged(lambda it: it.follow(lambda t: [0.5] * 4), goal=[0, 0, 2], duration=3)[0].outcome == "missed"
    assert bridged(idle, goal=[0, 0, 2], duration=0.3)[0].outcome == "timeout"


def test_each_of_a_hexarotors_motors_gets_its_own_control():
    controls = [0.05, 0.1, 0.15, 0.2, 0.25, 0.3]
    run, _ = bridged(lambda autopilot: autopilot.follow(lambda t: [*controls, 0.9]), vehicle="hexa", duration=0.3)
    assert 1.1e-5 * numbers(run, "px4/rotors")[-2] ** 2 / 10.0 == pytest.approx(controls)
