"""Each kind of job passes when it is done, and fails with a reason when it is not."""

import json
import re

import numpy as np
import pytest
from helpers.flights import assert_same_flight, fault, needs_ros, numbers

from flight_core.errors import InputError
from flight_core.vector import norm
from flightgraph import fly, sweep

HOVER = {"vehicle": "x500", "start": [0, 0, 4], "duration": 6}
HIGH = {**HOVER, "start": [0, 0, 100], "duration": 3}
GALE = {"mean": [18, 0, 0]}
ALL_ROTORS_OFF = [fault(f"rotor_{index}", "off") for index in range(4)]
TINY_BATTERY = {"base": "x500", "battery_capacity": 1000, "power_coefficient": 2e-7}
BALL = [{"center": [5, 0, 4], "radius": 2}]
JOINING = {**HOVER, "start": [-70, 0, 4], "follow": "parked", "params": {"FOLL_OFS_Y": -5}}
RADIO_FAILS = [{"at": 0, "sticks": {"throttle": 0}}, {"at": 1, "radio": "off"}]
POSITION_HOLD = [{"at": 0, "sticks": {"throttle": 0}}, {"at": 0.1, "console": "do nav.position.hold(on)"}]


def gust(at, lasting, speed):
    return {"gusts": [{"at": at, "for": lasting, "velocity": [speed, 0, 0]}]}


def off_by(offset, at=0, lasting=None):
    return [fault("position", "wrong", at, lasting, offset=offset)]


FAILURES = {
    "falls through its goal": (
        {**HOVER, "start": [0, 0, 10], "goal": [0, 0, 2], "faults": ALL_ROTORS_OFF},
        ("crashed", r"met the ground at 12\.0 m/s at 1\.5\d s"),
    ),
    "starts at its goal without rotors": (
        {**HOVER, "goal": [0, 0, 4], "faults": ALL_ROTORS_OFF},
        ("crashed", "met the ground"),
    ),
    "tumbles": (
        {**HIGH, "duration": 4, "faults": [fault("rotor_0", "off", 1)]},
        ("fell", r"out of control at 4\.00 s, sinking at 1\d\.\d m/s with \d+° of tilt"),
    ),
    "has only begun to tumble": (
        {**HIGH, "vehicle": "rp1", "duration": 0.6, "faults": [fault("rotor_0", "off", 0.2)]},
        ("out_of_control", r"out of control at 0\.60 s, turning at \d+°/s"),
    ),
    "is killed in the air": ({**HIGH, "events": [{"at": 2.8, "kill": True}]}, ("fell", "rotors stopped")),
    "is killed on the ground": (
        {**HOVER, "start": [0, 0, 0], "duration": 1, "events": [{"at": 0.5, "kill": True}]},
        ("killed", "`kill`"),
    ),
    "is open-ended, and falls": (
        {**HIGH, "open_ended": True, "faults": ALL_ROTORS_OFF},
        ("fell", "rotors stopped"),
    ),
    "empties its battery": (
        {**HOVER, "vehicle": TINY_BATTERY},
        ("crashed", r"met the ground at .* after its battery ran out at 2\.7\d s"),
    ),
    "empties its battery, whose sensor is stuck": (
        {**HIGH, "vehicle": TINY_BATTERY, "faults": [fault("battery", "stuck", 0.5)]},
        ("fell", r"battery ran out at 2\.7\d s"),
    ),
    "is blown away": ({**HIGH, "wind": GALE, "duration": 10}, ("off_station", r"\d\d\.\d m off station at 10\.00 s")),
    "is blown away, and comes back": (
        {**HIGH, "wind": gust(0.5, 4, 22), "duration": 25},
        ("off_station", "where 5 m is allowed"),
    ),
    "is blown away after a hold command": (
        {**HIGH, "goal": [50, 0, 100], "events": [{"at": 1, "hold": True}], "wind": gust(3, 9, 20), "duration": 8},
        ("off_station", "off station"),
    ),
    "is blown away in a pilot's position hold": (
        {**HIGH, "rules": "default", "events": POSITION_HOLD, "wind": gust(1, 9, 20), "duration": 5},
        ("off_station", "off station"),
    ),
    "hovers where it only believes it should": ({**HOVER, "faults": off_by([2, 0, 0])}, ("off_station", r"2\.\d m")),
    "sinks blindly to the ground": (
        {**HOVER, "start": [0, 0, 0.6], "faults": [fault("odom", "off")]},
        ("off_station", "lay on the ground"),
    ),
    "only believes that it has arrived": (
        {**HOVER, "goal": [4, 0, 4], "faults": off_by([0, 2, 0])},
        ("missed", r"was [12]\.\d\d m from its goal"),
    ),
    "only believes that it has passed a goal": (
        {**HOVER, "goals": [[6, 0, 4], [6, 6, 4]], "faults": off_by([0, 3, 0], lasting=4), "duration": 20},
        ("missed", "where 1 m is allowed"),
    ),
    "only believes that it has taken off": (
        {"vehicle": "x500", "mission": [{"takeoff": 2}, "land"], "faults": off_by([0, 0, 2])},
        ("missed", "after a take-off to 2 m"),
    ),
    "runs out of time": ({**HOVER, "goal": [90, 0, 4]}, ("timeout", r"at 6\.00 s, 6\d\.\d m from its goal")),
    "is kept from a trajectory's position": (
        {**HOVER, "obstacles": BALL, "trajectory": [{"position": [5, 0, 4], "for": 5}]},
        ("missed", r"2\.\d m from its trajectory's setpoint"),
    ),
    "ends before its trajectory's last segment": (
        {**HOVER, "duration": 2, "trajectory": [{"position": [0, 0, 4], "for": 5}, {"position": [9, 0, 4], "for": 5}]},
        ("timeout", r"at 2\.00 s, 3\.0 s before its trajectory's last segment"),
    ),
    "is kept from it in a mission's step": (
        {
            **HOVER,
            "obstacles": BALL,
            "trajectory": [{"position": [5, 0, 4], "for": 5}],
            "mission": [{"track": 4}, {"goto": [0, 0, 4]}],
        },
        ("missed", "trajectory's setpoint at 3.98"),
    ),
    "is kept from a trajectory's velocity": (
        {**HOVER, "bounds": [[-5, -5, 0], [3, 5, 9]], "trajectory": [{"velocity": [3, 0, 0], "for": 4}]},
        ("missed", "m/s from its trajectory's setpoint"),
    ),
    "is too slow for a trajectory's attitude": (
        {**HIGH, "duration": 1, "trajectory": [{"attitude_deg": [40, 0, 0], "for": 2}], "params": {"MC_ROLL_P": 0.1}},
        ("missed", "° from its trajectory's setpoint"),
    ),
    "never hears its lead": (
        {"vehicle": "x500", "follow": {"lead": "line", "link": {"outages": [{"at": 0}]}}, "duration": 3},
        ("not_following", r"had not heard its lead at 3\.00 s"),
    ),
    "gives up on its lead": (
        {"vehicle": "x500", "follow": {"lead": "line", "speed": 25}, "duration": 20},
        ("not_following", "gave up following at 16"),
    ),
    "is left behind, and then loses the link": (
        {
            "vehicle": "x500",
            "follow": {"lead": "line", "link": {"outages": [{"at": 11}]}},
            "params": {"MPC_XY_VEL_MAX": 2},
            "duration": 16,
        },
        ("not_following", "m from its offset point at 10.8"),
    ),
    "never gets to its lead": (
        {**JOINING, "duration": 3},
        ("not_following", "from its offset point"),
    ),
    **{
        f"never leaves the ground for {job}": (
            {"vehicle": "x500", "start": [0, 0, 0], "faults": ALL_ROTORS_OFF, "duration": 3, **keys},
            ("missed", r"lay on the ground at 3\.00 s, after [23]\.\d s of being asked to climb"),
        )
        for job, keys in {
            "a slow climb": {"trajectory": [{"velocity": [0, 0, 0.8], "for": 4}]},
            "a thrust": {"trajectory": [{"attitude_deg": [0, 0, 0], "thrust": 1.5, "for": 4}]},
            "a pilot": {"events": [{"at": 0, "velocity": [0, 0, 1], "for": 2}]},
            "a lead": {"follow": {"lead": "parked", "at": [3, 0, 0]}, "params": {"FOLL_OFS_Y": -3}},
            "a take-off": {"mission": [{"takeoff": 2}]},
        }.items()
    },
    "is landed by the radio failsafe on its way": (
        {**HOVER, "start": [0, 0, 2], "goal": [30, 0, 2], "rules": "default", "events": RADIO_FAILS, "duration": 10},
        ("missed", r"stood on the ground at 10\.00 s with its motors off, 2\d\.\d m from its goal"),
    ),
    "is outrun in its last seconds": (
        {"vehicle": "x500", "follow": {"lead": "line", "speed": 8}, "params": {"MPC_XY_VEL_MAX": 1}, "duration": 7},
        ("not_following", r"was [23]\d\.\d m from its offset point"),
    ),
    "has not gained on its lead when it is called off": (
        {
            **JOINING,
            "params": {"FOLL_OFS_Y": -5, "MPC_XY_VEL_MAX": 1},
            "follow": {"lead": "line", "speed": 2},
            "events": [{"at": 7, "hold": True}],
            "duration": 9,
        },
        ("not_following", "from its offset point at 6"),
    ),
    "is told to follow a lead that is too far": (
        {**JOINING, "start": [-200, 0, 4], "events": [{"at": 0, "follow": True}], "duration": 2},
        ("not_following", "gave up"),
    ),
    "is blown away while its lead is lost": (
        {
            "vehicle": "x500",
            "follow": {"lead": "parked", "at": [0, 0, 50], "link": {"outages": [{"at": 1}]}},
            "wind": gust(4, 9, 20),
            "duration": 11,
        },
        ("off_station", "off station at 11"),
    ),
    "is blown away in the radio failsafe's landing": (
        {**HIGH, "rules": "default", "events": RADIO_FAILS, "wind": GALE, "duration": 6},
        ("timeout", r"at 6\.00 s, 9\d\.\d m up, in a landing that a rule had begun"),
    ),
    "is blown away while it brakes for a hold, and comes back": (
        {
            **HIGH,
            "goal": [90, 0, 100],
            "events": [{"at": 3, "hold": True}],
            "wind": {"gusts": [{"at": 3, "for": 4, "velocity": [0, 24, 0]}]},
            "duration": 25,
        },
        ("off_station", "where 5 m is allowed"),
    ),
}

PASSES = {
    "a hover in wind": {**HOVER, "wind": {"mean": [0, 5, 0], "turbulence": 1}},
    "a hover that a gust has moved for a while": {**HOVER, "wind": gust(0.5, 1.5, 18), "duration": 12},
    "a hold from full speed": {
        **HOVER,
        "goal": [200, 0, 4],
        "params": {"v_ideal": 12},
        "events": [{"at": 6, "hold": True}],
        "duration": 16,
    },
    "a hold that brakes into an obstacle's way": {
        **HOVER,
        "obstacles": [{"center": [12, 0.3, 4], "radius": 2}],
        "events": [{"at": 0, "velocity": [6, 0, 0], "for": 2}],
        "duration": 10,
    },
    "steering until the end": {**HOVER, "events": [{"at": 1, "velocity": [3, 0, 0], "for": 9}]},
    "a pilot's position hold that is moved by the stick": {
        **HOVER,
        "rules": "default",
        "events": [*POSITION_HOLD, {"at": 1, "sticks": {"nick": 1}}, {"at": 3, "sticks": {"nick": 0}}],
        "duration": 7,
    },
    "a spin that was asked for": {
        **HIGH,
        "vehicle": "rp1",
        "duration": 1,
        "params": {"MC_YAWRATE_MAX": 600},
        "trajectory": [{"rates_deg": [0, 0, 500], "for": 2}],
    },
    "a position that is reached after the trajectory's end": {
        **HOVER,
        "trajectory": [{"position": [6, 0, 4], "for": 0.5}],
    },
    "a lost lead": {"vehicle": "x500", "follow": {"lead": "circle", "link": {"outages": [{"at": 4}]}}, "duration": 22},
    "a lost lead after a long coast": {
        "vehicle": "x500",
        "follow": {"lead": "circle", "link": {"outages": [{"at": 4}]}},
        "params": {"FOLL_TIMEOUT": 12},
        "duration": 18,
    },
    "Follow that is turned off": {"vehicle": "x500", "follow": "line", "params": {"FOLL_ENABLE": 0}, "duration": 6},
    "a mission that kills the rotors on the ground": {"vehicle": "x500", "mission": [{"takeoff": 1}, "land", "kill"]},
    **{
        f"a goal on the ground, with the height {error} m wrong": {
            **HOVER,
            "start": [0, 0, 6],
            "goal": [8, 0, 0],
            "faults": off_by([0, 0, error]),
            "duration": 30,
        }
        for error in (-3, 3)
    },
    "a goal on the ground, under an obstacle": {**HOVER, "goal": [5, 0, 0], "obstacles": BALL, "duration": 20},
    "steering during a mission's last hold": {
        "vehicle": "x500",
        "mission": [{"takeoff": 2}, {"goto": [1, 0, 2]}, {"hold": 9}],
        "events": [{"at": 5, "velocity": [5, 0, 1], "for": 2}],
        "duration": 15,
    },
    "a follower that is called off before the first fix": {
        **JOINING,
        "events": [{"at": 0.1, "hold": True}],
        "duration": 1,
    },
    "a follower that is called off on its way to the lead": {
        **JOINING,
        "events": [{"at": 6, "hold": True}],
        "duration": 12,
    },
    "a lead that is lost on the way to it": {
        **JOINING,
        "follow": {"lead": "parked", "link": {"outages": [{"at": 2}]}},
        "duration": 8,
    },
    "standing on the ground": {"vehicle": "x500", "duration": 1, "wind": GALE},
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_job_that_is_not_done_fails_and_says_why(name):
    scenario, (outcome, reason) = FAILURES[name]
    summary = fly(scenario).summary
    assert (summary["passed"], summary["outcome"]) == (False, outcome), summary.get("reason")
    assert re.search(reason, summary["reason"]) and re.search(r"at \d+\.\d\d s", summary["reason"])


@pytest.mark.parametrize("name", PASSES)
def test_a_job_that_is_done_passes(name):
    summary = fly(PASSES[name]).summary
    assert summary["passed"] and "reason" not in summary, summary.get("reason")


FAR_SETPOINT = {**HOVER, "start": [0, 0, 2], "trajectory": [{"position": [40, 0, 2], "for": 9}]}


@pytest.mark.parametrize(
    ("scenario", "command"),
    [({"vehicle": "x500", "mission": [{"takeoff": 20}]}, "hold"), (FAR_SETPOINT, "hold"), (FAR_SETPOINT, "land")],
)
def test_a_command_stops_a_take_off_or_a_trajectory_short_of_its_place(scenario, command):
    run = fly(scenario, events=[{"at": 1, command: True}], duration=10)
    assert run.passed, run.summary["reason"]
    assert norm(run["ground_truth/odom"].value.position).max() < 8


@pytest.mark.parametrize("speed", [2, 5, 12])
def test_it_has_arrived_only_once_it_is_slow_at_its_goal(speed):
    run = fly(HOVER, goal=[40, 0, 4], params={"v_ideal": speed}, duration=40, engine="compiled")
    time, truth = run["ground_truth/odom"]
    off_m = np.linalg.norm(np.array(truth.position).T - [40, 0, 4], axis=1)
    assert run.outcome == "arrived"
    assert off_m[time > run.sim_time - 0.3].max() <= 0.51 and norm(truth.linear)[-2] <= 0.5


def test_an_empty_battery_gives_no_voltage_and_stops_the_rotors():
    run = fly(HIGH, vehicle=TINY_BATTERY, duration=4)
    time, battery = run["battery"]
    assert set(battery.voltage[battery.percentage > 0]) == {np.float32(16.8)} and battery.voltage[-1] == 0
    assert numbers(run, "ground_truth/rotors")[time > time[battery.percentage > 0][-1] + 0.3].max() < 1e-3


@pytest.mark.parametrize("engine", ["direct", "compiled"])
def test_a_way_that_is_blocked_is_unreachable(engine):
    assert re.match(r"had no way 1\.\d\d m wide to its goal", fly("sealed", engine=engine).summary["reason"])


def test_guidance_that_gives_up_on_an_open_way_is_a_timeout(tmp_path):
    (tmp_path / "idle.py").write_text(
        "from dataclasses import replace\n"
        "from drone_vff.field import ROUTED, Outputs\n"
        "from flight_core.signals import INACTIVE\n"
        "from flight_core.vector import ZERO\n"
        "BLOCK = replace(ROUTED, step=lambda params, state, inputs: (state, Outputs(INACTIVE, ZERO)))\n"
    )
    summary = fly(HOVER, goal=[9, 0, 4], obstacles=BALL, blocks={"guidance": str(tmp_path / "idle.py")}).summary
    assert summary["outcome"] == "timeout" and "although the way was open" in summary["reason"]


class TestExpect:
    FALL = FAILURES["tumbles"][0]

    def test_the_expected_failure_passes_and_is_stored(self, cli, tmp_path):
        status, said = cli("fly", "rotor_loss", "--engine", "direct", "--out", tmp_path)
        assert status == 0 and "PASSED: rotor_loss: fell, as expected" in said
        assert "fell, as expected" in (tmp_path / "report.html").read_text()
        assert cli("report", tmp_path)[0] == 0

    @pytest.mark.parametrize(("scenario", "outcome"), [(FALL, "fell"), (HOVER, "completed")])
    def test_any_other_outcome_fails(self, scenario, outcome):
        summary = fly(scenario, expect="Crashed").summary
        assert (summary["passed"], summary["outcome"], summary["expected"]) == (False, outcome, "crashed")
        assert summary["reason"].endswith("but the scenario expects the outcome crashed")

    def test_criteria_still_count(self):
        assert not fly(self.FALL, expect="fell", criteria={"max_tilt_deg": {"max": 5}}).passed

    @pytest.mark.parametrize("expect", ["fel", "flying", "broken", 3, ["fell"]])
    def test_what_is_no_outcome_is_refused(self, expect):
        with pytest.raises(InputError, match="expect"):
            fly(HOVER, expect=expect)

    def test_a_sweep_counts_it_as_passed(self, tmp_path):
        summary = sweep({**HIGH, "wind": GALE, "expect": "off_station"}, 3, out=tmp_path, jobs=1)
        assert (summary["passed"], summary["outcomes"], summary["failed_seeds"]) == (True, {"off_station": 3}, [])


def test_the_reason_is_in_the_terminal_the_summary_the_report_and_a_sweeps_table(cli, tmp_path):
    gale = ("hover", "--set", "wind.mean=[18,0,0]", "--set", "start=[0,0,50]", "--set", "duration=3")
    status, said = cli("fly", *gale, "--engine", "direct", "--out", tmp_path / "run")
    reason = json.loads((tmp_path / "run/summary.json").read_text())["reason"]
    assert status == 1 and "off station" in reason
    assert reason in said and reason in (tmp_path / "run/report.html").read_text()
    status, said = cli("sweep", *gale, "--runs", 1, "--out", tmp_path / "sweep")
    assert status == 1 and reason in said
    assert all(reason in (tmp_path / "sweep" / name).read_text() for name in ("flights.csv", "report.html"))


@pytest.mark.parametrize("engine", ["compiled", pytest.param("ros", marks=needs_ros)])
@pytest.mark.parametrize(
    "name", ["empties its battery", "is kept from a trajectory's position", "never hears its lead"]
)
def test_every_engine_gives_the_same_verdict(name, engine):
    direct, other = (fly(FAILURES[name][0], engine=each) for each in ("direct", engine))
    assert_same_flight(direct, other)
    assert direct.summary["reason"] == other.summary["reason"]
