"""What users of ArduPilot and PX4 have reported of their follow modes. The criteria are ours."""

import math

import numpy as np
import pytest
from helpers.follow import (
    TRUTH,
    between,
    errors,
    follow,
    headings,
    names,
    places,
    rms,
    speeds,
    story,
    strayed,
    tilts_deg,
)

from flight_core.quaternion import yaw_of, z_axis

WEST_5 = {"OFS_Y": -5}


def test_px4_22374_one_fix_far_off_moves_nothing():
    jumps = [{"at": 2, "for": 0.2, "offset": [200, 0, 0]}, {"at": 4, "for": 0.2, "offset": [0, 50, 0]}]
    run = follow("parked", 8, WEST_5, {"jumps": jumps})
    assert strayed(places(run)) < 0.3
    assert run.summary["follow"]["jumps"] == 2
    assert names(story(run)) == ["waiting", "following"]


def test_px4_22374_leaving_follow_at_speed_brakes():
    run = follow("line", 12, WEST_5, events=[{"at": 6, "hold": True}])
    assert speeds(run, 5.9, 6).min() > 4.5
    assert speeds(run, 11).max() < 0.3
    assert strayed(places(run, 6)) < 7


def test_px4_15363_entering_far_off_low_and_facing_away_commands_no_step():
    limits = {"ACCEL_NE": 2.5, "JERK_NE": 5, "ACCEL_D": 0.5, "JERK_D": 2}
    run = follow("parked", 20, {"OFS_Y": 5, **limits}, shape={"at": [-35, 0, 11]}, start=[0, 0, 3])
    time, command = run["setpoint/follow"]
    flying, dt = np.isfinite(command.velocity.x), time[1]
    acceleration = np.diff(np.array(run["follow/path"].value.velocity).T[flying], axis=0) / dt
    jerk = np.diff(acceleration, axis=0, prepend=0.0) / dt
    for rows, level, vertical in ((acceleration, 2.5, 0.5), (jerk, 5, 2)):
        assert np.hypot(rows[:, 0], rows[:, 1]).max() <= level + 1e-6
        assert np.abs(rows[:, 2]).max() <= vertical + 1e-6
    yaw = np.unwrap(yaw_of(command.rotation)[flying])
    assert np.linalg.norm(np.array(command.velocity).T[flying][0]) < 0.1
    assert abs(yaw[0]) < 0.02
    assert np.degrees(np.abs(np.diff(yaw)).max() / dt) <= 45 * 1.05
    assert tilts_deg(run).max() < 28
    assert errors(run, 19).max() < 0.4
    assert abs(headings(run)[-1]) == pytest.approx(math.pi, abs=0.1)


@pytest.mark.parametrize(("velocity", "most_deg"), [(True, 12), (False, 25)])
def test_ardupilot_1092_a_walker_at_1_hz_with_noise_causes_no_lurch(velocity, most_deg):
    link = {"rate": 1, "noise": 1, "velocity_noise": 0.2, "velocity": velocity, "heading": False}
    run = follow("line", 40, {"OFS_Y": -8, "OFS_Z": -3}, link, {"speed": 1.4})
    lean = between(run, TRUTH, 10, of=lambda truth: z_axis(truth.orientation).x)
    amplitude_deg = np.degrees(np.abs(np.fft.rfft(lean * np.hanning(len(lean)))) * 4 / len(lean))
    hertz = np.fft.rfftfreq(len(lean), run[TRUTH].time[1])
    assert tilts_deg(run, 10).max() < most_deg
    assert amplitude_deg[abs(hertz - 1) < 0.1].max() < min(
        0.4, 0.3 * amplitude_deg[(hertz > 0.1) & (hertz < 0.8)].max()
    )
    assert rms(errors(run, 10)) < 2


TWO_SENDERS = """
from typing import NamedTuple
from flight_core.block import Block
from flight_core.follow import NO_FIX, Fix

class Inputs(NamedTuple):
    time_s: float

class Outputs(NamedTuple):
    fix: Fix

def step(params, tick, inputs):
    t = inputs.time_s
    first = Fix(1.0, t, 0.0, 2 * t, 0.0, 4.0, 4.0, 2.0, 0.0, 0.0) if tick % 12 == 0 and t < 2 else NO_FIX
    return tick + 1, Outputs(Fix(2.0, t, 0.0, 0.0, 40.0, 4.0, 4.0, 0.0, 0.0, 0.0) if tick % 12 == 6 else first)

BLOCK = Block("lead_link", 60, Inputs, Outputs, step, initial=lambda setup: 0)
"""


@pytest.mark.parametrize(
    ("action", "state", "mode", "place"),
    [(0, "lost", "follow", [5.6, 0, 6]), (1, "returning", "hold", [-5, 0, 4]), (2, "landing", "landed", [5.6, 0, 0])],
)
def test_ardupilot_15296_a_silent_lead_is_not_swapped_and_the_chosen_action_runs(tmp_path, action, state, mode, place):
    (tmp_path / "senders.py").write_text(TWO_SENDERS)
    run = follow("parked", 19, {**WEST_5, "LOST_ACTION": action}, blocks={"lead_link": str(tmp_path / "senders.py")})
    assert run.passed
    assert set(run["follow/status"].value.sysid) == {1}
    assert story(run)[-1] == (state, pytest.approx(9.8 if action else 4.8, abs=0.1))
    assert story(run, "mode", "mode")[-1][0] == mode
    assert places(run)[-1] == pytest.approx(place, abs=0.7)


def test_ardupilot_12460_the_separation_is_captured_again_on_each_entry():
    events = [{"at": 2, "goto": [-5.4, 0, 4]}, {"at": 7, "follow": True}]
    run = follow("parked", 11, start=[-3, 0, 4], events=events, open_ended=True)
    assert places(run, 0, 2)[:, 0] == pytest.approx(-3, abs=0.1)
    assert names(story(run)) == ["waiting", "following", "off", "following"]
    assert places(run, 7)[:, 0] == pytest.approx(places(run, 7)[0, 0], abs=0.15)
    assert places(run)[-1, 0] < -5


@pytest.mark.parametrize("lead", ["parked", "figure8"])
def test_ardupilot_8915_a_separation_captured_in_the_leads_axes_causes_no_move(lead):
    """The one faces east, a quarter turn from ArduPilot's zero, and the other north-east."""
    shape = {"speed": 0.01} if lead == "figure8" else None
    run = follow(lead, 5, {"OFS_TYPE": 1}, shape=shape, start=[3, -6, 6])
    assert story(run)[-1][0] == "following"
    assert strayed(places(run)) < 0.2


def test_ardupilot_7872_a_biased_altitude_is_stopped_by_the_floor():
    low = follow("parked", 8, {**WEST_5, "OFS_Z": -2, "ALT_TYPE": 0}, {"altitude_bias": -10})
    assert places(low)[:, 2].min() > 1.75
    assert places(low)[-1, 2] == pytest.approx(2, abs=0.2)
    assert strayed(places(follow("parked", 3, {**WEST_5, "OFS_Z": -2}, {"altitude_bias": -10}))) < 0.2


def test_ardupilot_30012_a_parked_leads_velocity_noise_causes_no_creep_or_spin():
    link = {"velocity_noise": 0.1, "heading": False}
    run = follow("parked", 30, {"OFS_TYPE": 1, "OFS_X": -8, "YAW_BEHAVE": 2}, link)
    assert strayed(places(run)) < 0.4
    assert np.abs(np.degrees(headings(run))).max() < 2


def test_ardupilot_12306_the_offset_point_of_a_lead_that_turns_on_the_spot_is_kept():
    run = follow("parked", 18, {"OFS_TYPE": 1, "OFS_X": -10}, shape={"spin": 20})
    assert speeds(run, 5) == pytest.approx(10 * math.radians(20), abs=0.4)
    assert errors(run, 3).max() < 1
