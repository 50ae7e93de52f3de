"""Goals, paths, trajectories and services, from the message to the true flight, without ROS."""

import math
import re
import time

import numpy as np
import pytest
from helpers.commanded import Commanded, point, pose
from helpers.flights import fault
from scipy.spatial import KDTree

from flight_core.errors import InputError
from flight_core.requests import Cancel, set_event
from flight_core.signals import Event
from flightgraph.engines.command_messages import MOST_POINTS

BOUNDS = [[-20, -20, 0], [20, 20, 6]]
_ROUND = np.linspace(0, math.tau, 600)
CIRCLE = np.c_[5 * np.sin(_ROUND), 5 - 5 * np.cos(_ROUND), np.full(600, 2)]
_OUT = np.linspace(0, 20, 400)
PATHS = {
    "circle": CIRCLE,
    "recorded": CIRCLE + np.random.default_rng(0).normal(0, 0.03, CIRCLE.shape),
    "on a grid": np.c_[_OUT, np.round(8 * _OUT) / 20, np.full(400, 2)],
    "there and back": np.c_[10 - abs(_OUT - 10), np.zeros(400), np.full(400, 2)],
    "corners": np.array([[0, 0, 2], [6, 0, 2], [6, 6, 3], [0, 6, 2], [0, 0, 2]]),
}


def refusals(flight):
    flight.track()
    return [event.message for _, event in flight.run.events if event.name == "refused"]


def place_at(track, time_s):
    return track[1][np.searchsorted(track[0], time_s)]


@pytest.mark.parametrize("name", PATHS)
def test_a_path_is_flown_whole_and_closely(name):
    flight, path = Commanded(), PATHS[name]
    flight.go(*map(pose, path))
    assert flight.result(within_s=30).status == "succeeded"
    _, flown, _, _ = flight.track()
    line = np.linspace(path[:-1], path[1:], 60).reshape(-1, 3)
    assert KDTree(line).query(flown)[0].max() < 0.4
    assert (
        KDTree(flown).query(path)[0].max() < 0.55
    )  # A waypoint counts from 0.4 m, and stands for those within 0.15 m.


def test_a_path_is_flown_without_stopping_and_its_feedback_counts_down():
    flight, left = Commanded(), []
    flight.go(*(pose((x, 0, 2)) for x in range(1, 21)))
    flight.fly(0.1)
    while goal := flight.gateway.state.goals.get(""):
        left.append(goal.progress)
        assert goal.progress.distance_m == pytest.approx(20 - flight.truth.position.x, abs=0.3)
        flight.fly(0.5)
    poses = [each.poses_left for each in left]
    assert poses == sorted(poses, reverse=True) and poses[0] == 20 and poses[-1] <= 2
    _, flown, speeds, _ = flight.track()
    assert speeds[(flown[:, 0] > 3) & (flown[:, 0] < 17)].min() > 2


def test_a_goal_succeeds_only_at_its_heading_and_a_zero_quaternion_is_none():
    flight = Commanded()
    flight.go(pose((0, 3, 2), -60))
    assert flight.result().status == "succeeded"
    assert flight.heading_deg == pytest.approx(-60, abs=3.5)
    flight.go(pose((0, 3, 3)))
    assert flight.result().status == "succeeded"
    assert flight.heading_deg == pytest.approx(-60, abs=3.5)


def test_each_waypoint_is_passed_at_its_heading():
    flight = Commanded(vehicle="rp1")
    flight.go(*map(pose, CIRCLE, np.degrees(_ROUND)))
    assert flight.result(within_s=20).status == "succeeded"
    _, flown, _, headings = flight.track()
    tangents = np.degrees(np.arctan2(flown[:, 0], 5 - flown[:, 1]))
    assert abs((headings - tangents + 180) % 360 - 180).max() < 20


def test_a_z_of_0_keeps_the_height_of_the_pose_before():
    flight = Commanded()
    flight.go(pose((2, 0, 0)), pose((4, 0, 4)), pose((8, 0, 0)))
    flight.fly(0.1)
    assert [step.target.z for step in flight.gateway.state.goals[""].steps] == pytest.approx([2, 4, 4], abs=0.05)


@pytest.mark.parametrize("frame", ["base_link", "site/base_link", "/site/base_link"])
def test_commands_in_the_body_frame_are_relative_to_the_pose_at_their_arrival(frame):
    flight = Commanded(vehicle="rp1", namespace="site")
    flight.go(pose((1, 1, 2), 90, "site/odom"))
    flight.result()
    flight.fly(3)
    flight.go(pose((3, 0, 0), 0, frame))
    flight.result()
    flight.fly(3)
    assert flight.truth.position == pytest.approx((1, 4, 2), abs=0.3)
    flight.steer(point(2, (0, 2, 0), 0), point(4, (0, 2, 1), 0), frame=frame)
    flight.fly(6)
    assert flight.truth.position == pytest.approx((-1, 4, 3), abs=0.4)
    assert flight.heading_deg == pytest.approx(90, abs=4)


def test_a_member_of_a_fleet_takes_its_own_frames_only():
    flight = Commanded(member="a", fleet={"a": {}, "b": {"start": [0, 5, 2]}})
    for frame in ("b/base_link", "b/odom", "camera"):
        with pytest.raises(InputError, match="is not known; use one of map, a/odom, a/base_link"):
            flight.go(pose((1, 0, 0), frame=frame))
        with pytest.raises(InputError, match="is not known"):
            flight.steer(point(0, (1, 0, 2)), frame=frame)
    flight.go(pose((3, 0, 0)), frame="a/base_link")
    assert flight.result().status == "succeeded"
    assert flight.truth.position.x > 2.5
    assert flight.machine.sample(0, "b/ground_truth/odom").position == pytest.approx((0, 5, 2), abs=0.1)


@pytest.mark.parametrize(
    ("poses", "reason"),
    [
        ([], "needs 1 to 10,000 poses, not 0"),
        ([pose((1, 0, 2))] * (MOST_POINTS + 1), "not 10,001"),
        ([pose((math.nan, 0, 2))], "not finite"),
        ([pose((1, 0, -2))], "goal .* is below the ground"),
        ([pose((1, 0, 2)), pose((1, 21, 2)), pose((2, 0, 2))], "waypoint 2 .* is outside the bounds"),
        ([pose((0, 0, 5), frame="base_link")], "outside the bounds"),
    ],
)
def test_a_path_that_cannot_be_flown_is_refused_at_once(poses, reason):
    with pytest.raises(InputError, match=reason):
        Commanded(bounds=BOUNDS).go(*poses)


def test_a_goal_is_cancelled_by_its_id_only_and_the_vehicle_stops():
    flight = Commanded()
    flight.go(pose((50, 0, 2)), goal_id="far")
    flight.commander.add(Cancel("", "another"))
    flight.fly(2)
    flight.commander.add(Cancel("", "far"))
    assert flight.result()[1:3] == ("far", "canceled")
    flight.fly(6)
    assert 3 < flight.truth.position.x < 15 and math.hypot(*flight.truth.linear) < 0.3


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (lambda flight: flight.go(pose((0, 3, 2)), goal_id="next"), "`goto` replaced it"),
        (lambda flight: flight.commander.add(Event("land")), "`land` replaced it"),
        (lambda flight: flight.commander.add(Event("reset")), "`reset` replaced it"),
        (lambda flight: flight.commander.add(Event("stop")), "the flight ended"),
    ],
)
def test_a_goal_that_is_cut_short_is_aborted(act, reason):
    flight = Commanded()
    flight.go(pose((50, 0, 2)))
    flight.fly(1)
    act(flight)
    assert flight.result()[1:4] == ("goal", "aborted", reason)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"obstacles": [{"center": [30, 0, 2], "radius": 2}]}, "there is no way to it"),
        ({"faults": [fault("rotor_0", "off", at=1)]}, "the vehicle met the ground"),
        ({"duration": 2}, "the flight ended"),
        (
            {"params": {"MPC_YAWRAUTO_MAX": 0.1}},
            "the vehicle has not moved for 15 s",
        ),
    ],
)
def test_a_goal_that_is_not_reached_says_why(keys, reason):
    flight = Commanded(**keys)
    flight.go(pose((30, 0, 2), 90))
    result = flight.result()
    assert result.status == "aborted" and result.reason.startswith(reason)


@pytest.mark.parametrize("after_a_reset", [False, True])
def test_a_goal_at_the_start_waits_for_the_first_pose(after_a_reset):
    flight = Commanded(warm_s=0)
    if after_a_reset:
        flight.go(pose((0, 9, 4)))
        flight.result()
        flight.commander.add(Event("reset"))
    flight.go(pose((3, 0, 0), frame="base_link"))
    assert flight.result().status == "succeeded"
    assert flight.truth.position == pytest.approx((3, 0, 2), abs=0.5)


def test_every_point_of_a_trajectory_is_reached_at_its_time_and_the_last_is_held():
    flight, given = Commanded(start=[0, 0, 0]), {3: (0, 0, 2), 6: (3, 0, 2), 9: (3, 3, 3)}
    flight.steer(*(point(time_s, place) for time_s, place in given.items()))
    flight.fly(13)
    track = flight.track()
    for time_s, place in (given | {12: given[9]}).items():
        assert place_at(track, time_s + 0.1) == pytest.approx(place, abs=0.12)


def test_a_trajectory_may_give_only_the_height_beside_its_velocities():
    flight = Commanded()
    flight.steer(*(point(time_s, (math.nan, math.nan, z), None, (1, 0, 0)) for time_s, z in ((0, 2), (6, 4))))
    flight.fly(7)
    assert place_at(flight.track(), 3.1) == pytest.approx((3, 0, 3), abs=0.35)


def test_a_trajectorys_velocities_and_headings_are_flown():
    flight = Commanded(vehicle="rp1")
    turns = np.arange(0, 6.4, 0.4)
    flight.steer(
        *(
            point(
                x / 0.4,
                (4 * math.sin(x), 4 - 4 * math.cos(x), 2),
                math.degrees(x),
                1.6 * np.r_[np.cos(x), np.sin(x), 0],
                0.4,
            )
            for x in turns
        )
    )
    flight.fly(14)
    track = flight.track()
    time_s, flown, _, headings = (each[track[0] > 5] for each in track)
    turned = 0.4 * (time_s - 0.1)
    assert np.hypot(flown[:, 0] - 4 * np.sin(turned), flown[:, 1] - 4 + 4 * np.cos(turned)).max() < 0.15
    assert abs((headings - np.degrees(turned) + 180) % 360 - 180).max() < 5


@pytest.mark.parametrize(("stamp_s", "start_s"), [(0, 0.1), (4, 4), (time.time() - 5, 0.1)], ids=["0", "ahead", "wall"])
def test_a_trajectory_starts_at_its_stamp(stamp_s, start_s):
    flight = Commanded()
    flight.steer(point(0, (0, 0, 2)), point(4, (4, 0, 2)), stamp_s=stamp_s)
    flight.fly(9)
    assert place_at(flight.track(), start_s + 2) == pytest.approx((2, 0, 2), abs=0.2)


@pytest.mark.parametrize("end", [Commanded.steer, lambda flight: flight.commander.add(Event("hold"))])
def test_an_empty_trajectory_or_a_command_ends_a_trajectory(end):
    flight = Commanded()
    flight.steer(point(0, (0, 0, 2)), point(10, (10, 0, 2)))
    flight.fly(3)
    end(flight)
    flight.fly(10)
    assert 1.5 < flight.truth.position.x < 4


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        ([point(0, (1, 0, 2)), point(0, (2, 0, 2))], "point 2 is not after the one before it"),
        ([point(1, (1, 0, 2)), point(2, velocity=(1, 0, 0))], "point 2 sets other fields"),
        ([{"transforms": 2 * point(0, (1, 0, 2))["transforms"]}], "several joints"),
    ],
)
def test_a_trajectory_that_would_be_misread_is_refused_at_once(points, reason):
    with pytest.raises(InputError, match=reason):
        Commanded().steer(*points)


@pytest.mark.parametrize(
    ("points", "stamp_s", "reason"),
    [
        ([point(1, (1, 0, 2)), point(2, (1, 0, -2))], 0, "point 2 [1.0, 0.0, -2.0] is below the ground"),
        ([point(9, (30, 0, 2))], 0, "point [30.0, 0.0, 2.0] is outside the bounds"),
        ([point(0, (1, 0, 2)), point(1, (2, 0, 2))], 0.5, "a trajectory that ended at 1.50 s"),
        ([point(1), point(2)], 0, "steering that is unset"),
    ],
)
def test_a_trajectory_that_cannot_be_flown_is_refused_at_once_or_else_by_the_gateway(points, stamp_s, reason):
    flight = Commanded(bounds=BOUNDS, warm_s=3)
    with pytest.raises(InputError, match=re.escape(reason)):
        flight.steer(*points, stamp_s=stamp_s)
    flight.commander.add(Event("reset"))
    flight.steer(*points, stamp_s=stamp_s)
    flight.fly(2)
    [refusal] = refusals(flight)
    assert refusal.startswith(reason)
    assert flight.truth.position == pytest.approx((0, 0, 2), abs=0.1)


def test_takeoff_climbs_to_its_parameter_as_set_in_flight():
    flight = Commanded(start=[0, 0, 0], bounds=BOUNDS)
    flight.commander.add(set_event({"MIS_TAKEOFF_ALT": 7.0}))
    flight.fly(0.1)
    with pytest.raises(InputError, match="MIS_TAKEOFF_ALT is not within the bounds"):
        flight.commander.add(Event("takeoff"))
    flight.commander.add(set_event({"MIS_TAKEOFF_ALT": 4.0}))
    flight.commander.add(Event("takeoff"))
    flight.fly(10)
    assert flight.truth.position.z == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("later_s", [0, 0.02, 3])
def test_nothing_but_a_reset_is_taken_after_a_kill(later_s):
    flight = Commanded(start=[0, 0, 0])
    flight.commander.add(Event("kill"))
    flight.fly(later_s)
    for name in ("takeoff", "land", "hold", "kill"):
        with pytest.raises(InputError, match="killed"):
            flight.commander.add(Event(name))
    with pytest.raises(InputError, match="killed"):
        flight.go(pose((1, 0, 2)))
    with pytest.raises(InputError, match="killed"):
        flight.steer(point(0, (1, 0, 2)))
    flight.commander.add(Event("reset"))
    flight.fly(later_s)
    flight.commander.add(Event("takeoff"))
    flight.fly(6)
    assert flight.truth.position.z == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(
    ("keys", "command", "reason"),
    [
        ({"start": [0, 0, 0]}, "land", "on the ground"),
        ({"start": [0, 0, 0]}, "hold", "on the ground"),
        ({}, "follow", "needs the key `follow`"),
        ({"start": [0, 0, 0], "rules": "default", "params": {"CTRL.auto.arm": 0}}, "takeoff", "the motors are off"),
        ({"scenario": "foil_calm"}, "takeoff", "no mission node"),
    ],
)
def test_a_command_that_could_do_nothing_fails_at_the_start_later_and_after_a_reset(keys, command, reason):
    flight = Commanded(warm_s=0, **keys)
    for go_on in (lambda: None, lambda: flight.fly(0.5), lambda: flight.commander.add(Event("reset"))):
        go_on()
        with pytest.raises(InputError, match=reason):
            flight.commander.add(Event(command))


def test_a_take_off_can_be_called_off_before_it_has_begun():
    flight = Commanded(start=[0, 0, 0])
    flight.commander.add(Event("takeoff"))
    flight.commander.add(Event("land"))
    flight.fly(3)
    assert flight.truth.position.z == 0


def test_a_vehicle_whose_battery_ran_out_does_not_take_off():
    flight = Commanded(vehicle="rp1", params={"power_coefficient": 8.0e-9, "battery_capacity": 200}, warm_s=30)
    with pytest.raises(InputError, match="the battery is empty"):
        flight.commander.add(Event("takeoff"))
