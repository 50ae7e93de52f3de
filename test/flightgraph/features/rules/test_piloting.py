"""Flights by radio and rule, judged on the true state."""

import math

import numpy as np
import pytest
from helpers.rules import aloft, arm, do, grounded, happened, only, place, sample, sticks, x500

from flight_core.geodesy import Origin, to_geographic
from flight_core.piloting import CONTROLS, FLYING, LANDED, SPINUP
from flight_core.quaternion import yaw_of, z_axis
from flight_core.scalar import wrap_angle
from flight_core.vector import horizontal, norm, sub
from flightgraph import fly

BREEZE = {"mean": [0, 3, 0]}
HOLD = do(0, "nav.store.and.position.hold(on)")
DRAINING = {"battery_capacity": 1000, "battery_sag": 0.05, "power_coefficient": 1.2e-7}
QUIET = {"STATE_NOISY": 0, "IMU_GYRO_BIAS": 0.0, "IMU_ACCEL_BIAS": 0.0}


def attitude(run, time, topic="ground_truth/odom"):
    return sample(run, topic, time).orientation


def lean_deg(run, time):
    """East and north."""
    return np.degrees(np.arcsin(z_axis(attitude(run, time))[:2]))


def turned(run, time):
    return yaw_of(attitude(run, time))


def control(run, time):
    return CONTROLS[int(sample(run, "pilot/status", time).control)]


def motors_off(run, time):
    return max(sample(run, "ground_truth/rotors", time)) < 1.0


def test_the_sticks_arm_spin_up_and_kill():
    run = grounded(*arm(), sticks(0.5, throttle="top"), sticks(1.6, yaw="left", throttle="bottom"), duration=2.5)
    assert [sample(run, "pilot/status", t).flight_state for t in (0.1, 1.1, 1.4, 1.9)] == [
        LANDED,
        SPINUP,
        FLYING,
        LANDED,
    ]
    assert motors_off(run, 0.2) and not motors_off(run, 1.1) and motors_off(run, 2.2)
    assert place(run, 1.2).z == 0 < place(run, 1.6).z


def test_after_a_rules_kill_the_sticks_cannot_arm():
    run = grounded(do(0, "actor.kill()"), *arm(), duration=1)
    assert motors_off(run, 1) and "only a reset" in happened(run, "refused")[0][1].message


def test_without_arming_nothing_moves_even_when_the_state_is_invalid():
    faults = [{"target": "odom", "kind": "off", "at": 0.5}]
    run = grounded(sticks(0.1, throttle="top"), do(0.2, "nav.coming.home(on)"), duration=1.5, faults=faults)
    assert run.holds("esc/rotors:front_right", band=(0, 0))


def test_idle_motors_stop_by_themselves():
    run = grounded(do(0, "actor.motors(on)"), duration=2.6, params={"CTRL.idle.timeout": 1})
    assert not motors_off(run, 1.9) and motors_off(run, 2.5)


@pytest.mark.parametrize(("layout", "bearing_deg"), [("quadX", 0), ("quad", 45), ("quadR", -135)])
def test_the_layout_turns_the_front(layout, bearing_deg):
    run = aloft(do(0, f"ctrl.set.hw.hal({layout})"), sticks(0.2, nick=0.4), duration=1.5, params=QUIET)
    east, north = lean_deg(run, 1.5)
    assert (math.hypot(east, north), math.degrees(math.atan2(north, east))) == pytest.approx((10, bearing_deg), abs=1)
    kick = np.subtract(sample(run, "allocation/rotors", 0.22), sample(run, "allocation/rotors", 0.15))
    assert (abs(kick) > 0.3 * abs(kick).max()).sum() == (4 if layout == "quadX" else 2)


def test_right_is_right_and_the_factors_scale_the_sticks():
    push = sticks(0.1, roll=0.4, yaw=0.2)
    plain = aloft(push, duration=1.5, params=QUIET)
    halved = aloft(
        do(0, "rc.fact.change.bearing(-50)"), do(0, "rc.fact.change.yaw(-50)"), push, duration=1.5, params=QUIET
    )
    assert lean_deg(plain, 1.5)[1] < -9 and turned(plain, 1.5) < -0.15
    assert math.hypot(*lean_deg(halved, 1.5)) == pytest.approx(5, abs=0.5)
    assert turned(halved, 1.5) == pytest.approx(0.5 * turned(plain, 1.5), rel=0.15)


@pytest.mark.parametrize(("switch", "stays_deg"), [([], 0), ([do(0, "ctrl.switch.ctrl(next)")], 12)])
def test_under_rate_control_the_tilt_stays_when_the_stick_is_let_go(switch, stays_deg):
    run = aloft(*switch, sticks(0.2, nick=0.2), sticks(0.7, nick=0), duration=2, params=QUIET)
    assert lean_deg(run, 2)[0] == pytest.approx(stays_deg, abs=2)


def test_without_a_radio_even_rate_control_levels():
    events = do(0, "ctrl.switch.ctrl(next)"), sticks(0.2, nick=0.2), {"at": 0.7, "radio": "off"}
    run = aloft(*events, duration=2, params=QUIET)
    assert lean_deg(run, 0.8)[0] > 5 and abs(lean_deg(run, 2)[0]) < 1


def test_a_trim_keeps_what_the_stick_did_until_it_is_cleared():
    trimmed = sticks(0.1, nick=0.2), do(0.3, "rc.calibrate.bearing()"), sticks(0.4, nick=0)
    run = aloft(*trimmed, do(1.5, "rc.clear.bearing()"), duration=3, params=QUIET)
    assert (lean_deg(run, 1.5)[0], lean_deg(run, 3)[0]) == pytest.approx((5, 0), abs=0.5)


def test_hover_is_the_stored_throttle():
    stored = sticks(0.1, throttle=0.3), do(0.2, "rc.calibrate.throttle()"), sticks(0.5, throttle=-0.2)
    run = aloft(*stored, do(0.8, "ctrl.hover()"), duration=1.2)
    thrust = [sample(run, "setpoint/thrust", time).z for time in (0.4, 0.7, 1.1)]
    assert thrust[2] == pytest.approx(thrust[0], abs=1e-3)
    assert thrust[1] < thrust[0] - 0.1


def test_ascend_climbs_and_descend_sinks():
    up, down = (place(aloft(do(0, action), duration=2), 2).z - 10 for action in ("ctrl.ascend(40)", "ctrl.descend(10)"))
    assert up > 0.7 and down < -0.7


@pytest.mark.parametrize("vehicle", ["x500", pytest.param("rp1", marks=pytest.mark.long)])
def test_a_lost_radio_lands_softly_from_high_up_by_hand(vehicle):
    events = sticks(0.1, nick=0.3), {"at": 0.5, "radio": "off"}
    run = aloft(*events, vehicle=vehicle, rules=["while.rc.signal.lost(25) ctrl.descend(10)"], height=9, duration=15)
    assert run.outcome == "completed"
    assert place(run, 15).z == 0 and motors_off(run, 15)


@pytest.mark.parametrize("params", [{"RC.hover": 0.6}, {"SIM_MASS_SCALE": 0.9}], ids=["a wrong hover", "light"])
def test_a_lost_radio_brings_down_a_vehicle_that_would_climb_at_that_throttle(params):
    rules = ["while.rc.signal.lost(0) ctrl.descend(10)"]
    run = aloft({"at": 0.1, "radio": "off"}, rules=rules, height=1, duration=3.5, params=params)
    assert run.outcome == "completed"
    assert place(run, 3.5).z == 0 and motors_off(run, 3.5)


def test_altitude_hold_carries_an_extra_load_and_the_stick_moves_it():
    heavy = {"SIM_MASS_SCALE": 1.05}
    assert place(aloft(duration=3, params=heavy), 3).z < 8.5
    run = aloft(
        do(0, "ctrl.altitude.hold(on)"), sticks(3, throttle=0.4), sticks(5, throttle=0), duration=8, params=heavy
    )
    assert run.holds("ground_truth/odom:position.z", band=(9.85, 10.1), until=3)
    assert run.holds("ground_truth/odom:position.z", band=(11.6, 12.3), by=6)


def test_p_z_and_i_z_are_the_gains_of_the_height_hold():
    """A false climb rate leaves an error of bias / P, which the integral removes."""
    faults = [{"target": "velocity", "kind": "wrong", "offset": [0, 0, 0.2]}]

    def sag(*changes):
        run = aloft(HOLD, *(do(0, each) for each in changes), duration=6, faults=faults, params={"I.z": 0, **QUIET})
        return 10 + 0.2 / 5.4844 - place(run, 6).z

    assert sag() == pytest.approx(0.2, abs=0.03)
    assert sag("param.set(P.z,500)") == pytest.approx(0.08, abs=0.03)
    assert sag("param.add(I.z,400)") == pytest.approx(0, abs=0.05)


def test_heading_hold_stops_the_turn_that_a_gyro_bias_makes():
    bias = [{"target": "gyro", "kind": "wrong", "offset": [0, 0, 0.05]}]
    free, held = (turned(aloft(do(0, f"ctrl.hh({to})"), duration=10, faults=bias), 10) for to in ("off", "on"))
    assert free < -0.45 and held > -0.25


def test_position_hold_stands_in_the_wind_until_it_is_switched_off():
    run = aloft(HOLD, do(5, "nav.position.hold(off)"), duration=8, wind=BREEZE)
    assert norm(sub(place(run, 5), place(run, 0))) < 0.25
    assert place(run, 8).y > 1.2


def test_position_hold_needs_the_compass():
    run = aloft(do(0, "param.set(CTRL.use.compass,0)"), do(0.2, "nav.position.hold(on)"), duration=0.5)
    assert "needs the compass" in happened(run, "refused")[0][1].message
    assert control(run, 0.5) == "manual"


def test_it_flies_to_a_longitude_and_latitude_and_comes_home_and_lands():
    latitude, longitude = to_geographic(Origin(47.397742, 8.545594), 4.0, -3.0)
    target = do(0, f"nav.set.target({round(longitude * 1e7)},{latitude:.8f})"), do(0, "nav.position.hold(on)")
    rules = (
        "when.time(5) nav.coming.home(on)",
        "when.nav.target.reached() var.add(0,1)",
        "var.equal.clear(0,2) nav.land()",
    )
    run = aloft(*target, rules=rules, height=2, duration=20)
    assert place(run, 5) == pytest.approx((4, -3, 2), abs=0.3)
    assert place(run, 20) == pytest.approx((0, 0, 0), abs=0.3)
    assert (run.outcome, run.sim_time < 15) == ("completed", True)


def test_position_hold_returns_to_a_stored_target():
    away = sticks(0.2, roll=0.4), sticks(1.5, roll=0)
    run = aloft(do(0, "nav.store.target()"), *away, do(2.5, "nav.position.hold(on)"), duration=8)
    assert place(run, 2.5).y < -2 and norm(horizontal(place(run, 8))) < 0.3


def test_a_hold_does_not_fly_into_an_obstacle():
    run = aloft(HOLD, sticks(0.2, nick=1), duration=5, obstacles=[{"center": [8, 0, 10], "radius": 3}])
    assert run.outcome == "completed" and run.summary["min_clearance"] < 1


def test_the_teacher_hands_over_and_takes_back_and_a_lost_student_returns_control():
    rules = (
        "when.rc.pri.pot.binary(1,0) rc.trainer.mode(teacher)",
        "when.rc.pri.pot.binary(1,1) rc.trainer.mode(student)",
    )
    student = {**sticks(0, nick=0.4, pot1=1), "receiver": "student"}, {"at": 4, "radio": "off", "receiver": "student"}
    run = aloft(*student, sticks(0.5, pot1=-1), sticks(1.7, pot1=1), sticks(2.9, pot1=-1), rules=rules, duration=5.2)
    assert [lean_deg(run, time)[0] for time in (0.5, 1.7, 2.9, 4, 5.2)] == pytest.approx([0, 10, 0, 10, 0], abs=1)


def test_a_channel_can_be_remapped_and_reversed():
    run = aloft(sticks(0.1, ch9=0.4), {"at": 0.5, "console": "set RC.ch.nick -9"}, duration=1.8)
    assert (lean_deg(run, 0.5)[0], lean_deg(run, 1.8)[0]) == pytest.approx((0, -10), abs=1)


@pytest.mark.parametrize(
    ("action", "axis", "sign"), [("ctrl.wink.nick(60,20)", 0, 1), ("ctrl.wink.roll(60,20)", 1, -1)]
)
def test_a_wink_leans_one_way_and_then_the_other(action, axis, sign):
    run = aloft(do(0, action), duration=3)
    first, second, after = (sign * lean_deg(run, time)[axis] for time in (0.75, 1.75, 3))
    assert first > 8 and second < -8 and abs(after) < 1


def test_a_wobble_shakes_the_thrust_even_in_a_mission_which_then_goes_on():
    run = aloft(do(0.5, "ctrl.wobble(60,40)"), duration=8, goal=[4, 0, 10])
    thrust = [sample(run, "setpoint/thrust", time).z for time in (0.62, 0.82)]
    assert thrust[0] - thrust[1] > 0.15
    assert (control(run, 0.7), run.outcome) == ("position_hold", "arrived")


def test_pt1_compensation_halves_the_motors_lag():
    def lag_s(switch):
        events = do(0, f"ctrl.set.pt1.comp({switch})"), sticks(0.3, throttle=-0.2)
        run = aloft(*events, duration=1, params={"motor_time_constant": 0.1, "ESC_LATENCY": 0.0, **QUIET})
        time, speeds = run["ground_truth/rotors"]
        mean = np.mean(speeds, axis=0)[time >= 0.3]
        return np.interp(1 - 1 / math.e, (mean[0] - mean) / (mean[0] - mean[-1]), time[time >= 0.3] - 0.3)

    assert (lag_s("off"), lag_s("on")) == pytest.approx((0.1, 0.05), abs=0.01)


BIASED = {"IMU_GYRO_BIAS": 0.02, "IMU_ACCEL_BIAS": 0.4, "STATE_NOISY": 0, "STATE_AIDING_TIME": 0.3}


@pytest.mark.parametrize(("sensors", "levels"), [("gyro", False), ("all", True)])
def test_calibration_removes_the_bias_and_the_tilt_that_it_caused(sensors, levels):
    run = grounded(do(2, f"ctrl.calibrate({sensors})"), duration=5, params=BIASED)
    time, imu = run["imu/calibrated"]
    before, after = (
        np.linalg.norm(np.mean(np.array(imu.angular_velocity)[:, part], axis=1)) for part in (time < 2, time > 3.2)
    )
    assert before > 0.01 and after < 0.001
    tilts = [norm(horizontal(z_axis(attitude(run, time, "odom")))) for time in (2, 5)]
    assert tilts[0] > 0.02 and (tilts[1] < 0.002 if levels else tilts[1] > 0.02)


def test_arming_spoils_a_calibration():
    run = grounded(do(0, "ctrl.calibrate(all)"), *arm(), duration=1.2)
    assert happened(run, "refused") and not happened(run, "calibrated")


def test_the_stick_trims_the_level():
    trims = [do(0.1, "ctrl.calibrate.acc.by.stick(right)")] * 4
    run = aloft(
        sticks(0.05, roll=1, nick=0.5),
        *trims,
        sticks(0.15, roll=0, nick=0),
        duration=3,
        params=QUIET | {"STATE_AIDING_TIME": 0.3},
    )
    assert lean_deg(run, 3) == pytest.approx((1, -2), abs=0.2)


@pytest.mark.parametrize(("compass", "error_rad"), [(1, 0.02 * 2), (0, 0.02 * 8)])
def test_the_heading_drifts_without_the_compass(compass, error_rad):
    bias = [{"target": "gyro", "kind": "wrong", "offset": [0, 0, 0.02]}]
    run = grounded(duration=8, faults=bias, params={"CTRL.use.compass": compass, **QUIET})
    assert wrap_angle(yaw_of(attitude(run, 8, "odom")) - turned(run, 8)) == pytest.approx(error_rad, abs=0.005)


def test_a_draining_battery_sounds_the_alarm_with_a_fifth_left():
    run = grounded(duration=6, mission=[{"takeoff": 1}, {"hold": 10}], params=DRAINING)
    (low,) = [time for time, event in happened(run, "fired") if dict(event.values)["rule"] == "08"]
    assert sample(run, "battery", low - 0.5).percentage == pytest.approx(0.2, abs=0.03)
    assert sample(run, "sound", low + 0.1).melody == 14


def test_rules_alone_arm_take_off_reach_the_goal_and_land():
    rules = (
        "when.time(0) actor.motors(on)",
        "when.ctrl.entering.fs(flying) nav.takeoff(1.5)",
        "when.height.gt(1) nav.goto.goal()",
        "when.nav.goal.reached() nav.land()",
    )
    scenario = {"vehicle": "x500", "rules": only(*rules), "goal": [3, 0, 2], "params": {"CTRL.auto.arm": 0}}
    run = fly(scenario, duration=20)
    assert run.outcome == "completed" and place(run, 20) == pytest.approx((3, 0, 0), abs=0.8)
    assert sample(run, "pilot/status", 20).flight_state == LANDED


def test_a_rule_cannot_send_off_a_vehicle_whose_motors_are_off_but_an_event_can():
    run = grounded({"at": 1, "takeoff": 1}, rules=["when.time(0.2) nav.goto(1,0,1)"], duration=6)
    assert motors_off(run, 0.9) and "the motors are off" in happened(run, "refused")[0][1].message
    assert place(run, 6).z > 0.8


def test_the_right_stick_takes_over_a_mission_and_nav_manual_frees_it():
    run = aloft(sticks(1, roll=0.5), sticks(1.2, roll=0), do(2, "nav.manual()"), duration=2.5, goal=[30, 0, 10])
    assert [control(run, time) for time in (0.9, 1.9, 2.4)] == ["mission", "position_hold", "manual"]


def test_after_a_takeover_a_throttle_left_at_idle_holds_the_height_until_it_moves():
    events = sticks(0.1, throttle=-1), sticks(0.5, roll=0.5), sticks(0.7, roll=0), sticks(3, throttle=-0.7)
    run = aloft(*events, duration=5, goal=[30, 0, 10])
    assert run.holds("ground_truth/odom:position.z", band=(9.7, 10.3), until=3)
    fastest = x500().values[""]["MPC_Z_VEL_MAX_DN"]
    assert place(run, 4).z - place(run, 5).z == pytest.approx((0.7 - 0.1) / 0.9 * fastest, abs=0.05)


def test_a_stuck_mission_is_landed():
    rules = ["when.nav.stuck(2) nav.land()"]
    wall = [{"center": [6, 0, 2], "radius": 1.5}]
    run = aloft(rules=rules, height=2, duration=20, goal=[6, 0, 2], obstacles=wall)
    assert run.outcome == "completed" and place(run, 20).z == 0


def test_rules_start_follow_notice_the_lost_lead_come_home_and_land():
    rules = (
        "when.ctrl.entering.fs(flying) nav.follow(on)",
        "when.lead.lost(0) nav.follow(off)",
        "when.lead.lost(25) nav.coming.home(on)",
        "when.nav.home.reached() nav.land()",
    )
    follow = {"lead": "figure8", "link": {"outages": [{"at": 6, "for": 100}]}}
    run = grounded(*arm(), rules=rules, duration=40, start=[0, 0, 0], follow=follow, params={"CTRL.auto.arm": 0})
    assert norm(horizontal(sub(place(run, 8), place(run, 0)))) > 3
    assert not happened(run, "refused")
    assert run.outcome == "completed" and place(run, 40) == pytest.approx(tuple(place(run, 0)), abs=0.4)
