import csv
import json
import math

import numpy as np
import pytest
from helpers.flights import ROOT, assert_same_flight, needs_ros
from helpers.follow import TRUTH, between, errors, follow, gpx, names, places, rms, speeds, story, strayed

from flight_core.quaternion import rotate, yaw_of
from flight_core.vector import Vec3
from flightgraph import fly
from flightgraph.bags import cdr
from flightgraph.bags.reader import read_bag
from flightgraph.cli import main
from flightgraph.features.catalog import load, load_graph
from flightgraph.testing import assert_replays
from flightgraph.tools.batch.orders import Dispatcher, portable
from flightgraph.tools.batch.sweep import sweep
from flightgraph.viewing import shapes

WEST_5 = {"OFS_Y": -5}


def commanded_deg(run):
    return np.degrees(yaw_of(run["setpoint/attitude"].value)[-1])


def test_on_the_figure_8_the_error_is_under_1_m_and_half_that_of_the_plain_law():
    """Over the run-up and one lobe. bench/follow.py flies two laps with ten seeds."""
    ours, plain = (
        rms(errors(fly(scenario, engine="compiled", duration=14)))
        for scenario in ("follow", ROOT / "examples/plain_follow.yaml")
    )
    assert ours < min(1.0, 0.5 * plain)


@pytest.mark.parametrize(("kind", "start"), [(0, [4, 3, 6]), (1, [(3 + 4) / math.sqrt(2), (3 - 4) / math.sqrt(2), 6])])
def test_it_starts_at_the_offset_point_which_has_ardupilots_signs(kind, start):
    """The figure-8 starts towards the north-east."""
    run = follow("figure8", 2, {"OFS_TYPE": kind, "OFS_X": 3, "OFS_Y": 4, "OFS_Z": -2}, shape={"speed": 0.01})
    assert places(run)[0] == pytest.approx(start, abs=1e-3)
    assert strayed(places(run)) < 0.2


@pytest.mark.parametrize(("behaviour", "degrees"), [(0, 0), (1, -90), (2, 0), (3, 0), (4, 90)])
def test_each_yaw_behaviour(behaviour, degrees):
    """The lead is to the south and faces east; the point is to the north, and the flight there is too slow to face."""
    params = {"OFS_X": 30, "YAW_BEHAVE": behaviour, "MPC_XY_VEL_MAX": 0.5}
    assert commanded_deg(follow("parked", 6, params, start=[0, 10, 4])) == pytest.approx(degrees, abs=5)


@pytest.mark.parametrize(("behaviour", "degrees"), [(2, 45), (3, -90)])
def test_it_can_take_the_leads_heading_or_face_along_its_flight(behaviour, degrees):
    params = {"OFS_X": -60, "YAW_BEHAVE": behaviour, "MPC_XY_VEL_MAX": 3}
    run = follow("figure8", 7, params, shape={"speed": 0.01}, start=[0, -10, 4])
    assert commanded_deg(run) == pytest.approx(degrees, abs=5)


def test_it_coasts_until_the_timeout_then_hovers_and_resumes():
    run = follow("line", 26, WEST_5, {"outages": [{"at": 5.1, "for": 7}]}, {"speed": 3})
    assert story(run)[2:] == [("lost", pytest.approx(8, abs=0.05)), ("following", pytest.approx(12.4, abs=0.05))]
    assert errors(run, 4, 8).max() < 0.4
    assert speeds(run, 11, 12.4).max() < 0.3
    assert errors(run, 24).max() < 0.4
    assert (run.summary["follow"]["losses"], run.summary["follow"]["recoveries"]) == (1, 1)


def test_beyond_the_most_distance_it_holds_and_says_so_until_it_is_started_again(tmp_path, capsys):
    events = [{"at": 8, "set": {"FOLL_DIST_MAX": 0}}, {"at": 10, "follow": True}]
    params = {"FOLL_OFS_Y": -5, "FOLL_DIST_MAX": 12, "MPC_XY_VEL_MAX": 2}
    (tmp_path / "far.yaml").write_text(
        json.dumps({"vehicle": "x500", "follow": "line", "params": params, "events": events})
    )
    main(
        [
            "fly",
            str(tmp_path / "far.yaml"),
            "--engine",
            "direct",
            "--set",
            "duration=11",
            "--out",
            str(tmp_path / "run"),
        ]
    )
    run = load(tmp_path / "run")
    assert names(story(run, "mode", "mode")) == ["hold", "follow", "hold", "follow"]
    assert speeds(run, 8, 10).max() < 0.2
    assert "beyond FOLL_DIST_MAX" in capsys.readouterr().out
    assert "beyond FOLL_DIST_MAX" in (tmp_path / "run/report.html").read_text()


@pytest.mark.parametrize(("lead", "start"), [("parked", [12, 0, 4]), ("line", [15, 0, 4])])
def test_it_goes_round_the_lead_and_not_through_it(lead, start):
    def nearest(keep_out):
        run = follow(
            lead, 11, {**WEST_5, "DIST_MIN": keep_out}, shape={"speed": 3} if lead == "line" else None, start=start
        )
        assert errors(run, 10.5).max() < 1
        least = np.linalg.norm(places(run) - places(run, topic="lead/" + TRUTH), axis=1).min()
        assert run.summary["follow"]["min_distance"] == pytest.approx(least)
        return least

    assert nearest(3) > 2.7
    assert nearest(0) < 0.5


@pytest.mark.parametrize(
    ("lead", "duration", "params", "least_m"),
    [("line", 5, {"OFS_Y": 5, "MPC_XY_VEL_MAX": 3}, 1.9), ("figure8", 12, {"OFS_X": 3}, 1.9)],
    ids=["faster", "more agile"],
)
def test_it_makes_way_for_a_lead_that_it_cannot_keep_ahead_of(lead, duration, params, least_m):
    def nearest(keep_out):
        run = follow(lead, duration, {**params, "DIST_MIN": keep_out}, {"latency": 0.1, "loss": 0.1})
        return run.summary["follow"]["min_distance"]

    assert nearest(2) > least_m
    assert nearest(0) < 1


@pytest.mark.parametrize(("lead", "speed"), [("line", 5), ("circle", 2)])
def test_it_waits_for_a_lost_lead_out_of_its_way(lead, speed):
    """The quick lead comes before it can climb, and the one on a circle does not come straight."""

    def flown(keep_out):
        params = {"OFS_TYPE": 1, "OFS_X": 4, "DIST_MIN": keep_out, "TIMEOUT": 1}
        shape = {"speed": speed, "size": 16 if lead == "circle" else None}
        return follow(lead, 14, params, {"outages": [{"at": 7}]}, shape)

    run = flown(2)
    assert run.summary["follow"]["min_distance"] > 1.8
    assert 4 + 2 < places(run)[-1, 2] < 7
    assert speeds(run, 13.5).max() < 0.3
    assert flown(0).summary["follow"]["min_distance"] < 1.5


def test_it_does_not_climb_past_a_lost_lead_that_is_well_above():
    run = follow("parked", 6, {**WEST_5, "OFS_Z": 1.5, "TIMEOUT": 1}, {"outages": [{"at": 1}]})
    assert run.summary["follow"]["state"] == "lost"
    assert strayed(places(run)) < 0.2


def test_the_safety_filter_takes_it_round_an_obstacle():
    obstacles = [{"center": [15, 0.3, 4], "radius": 1.5}]
    run = follow("line", 14, WEST_5, shape={"speed": 3}, obstacles=obstacles)
    assert run.passed
    assert errors(run, 13).max() < 0.5
    assert follow("line", 14, WEST_5, shape={"speed": 3}, obstacles=obstacles, guidance="field").outcome == "collided"


def test_it_takes_off_for_a_lead_and_gives_way_to_the_pilot():
    run = follow("parked", 16, WEST_5, start=[-5, 0, 0], events=[{"at": 7, "velocity": [0, 2, 0], "for": 2}])
    assert names(story(run, "mode", "mode")) == ["landed", "takeoff", "follow", "pilot", "follow"]
    assert places(run, 9, 10)[:, 1].max() > 3
    assert errors(run, 15).max() < 0.4


def test_a_parameter_file_can_turn_follow_off(tmp_path, capsys):
    (tmp_path / "off.param").write_text("FOLL_ENABLE,0\nFOLL_OFS_Y,-5\n")
    run = follow("line", 3, params_file=str(tmp_path / "off.param"))
    assert places(run) == pytest.approx(np.broadcast_to([-5, 0, 4], places(run).shape), abs=0.2)
    assert (run.summary["follow"]["state"], run.summary["follow"]["lead"]) == ("off", "tracked")
    assert "FOLL_ENABLE is 0" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("keys", "params", "warning"),
    [
        ({"sysid": 2}, {"FOLL_SYSID": 3}, "its fixes are ignored"),
        ({"link": {"rate": 0.2}}, {}, "fixes come 5 s apart"),
        ({}, {"FOLL_OFS_X": 80, "FOLL_OFS_Y": 80}, "the offset is 113.1 m"),
        ({"link": {"rate": 0.2}}, {"FOLL_SYSID": 3, "FOLL_TIMEOUT": 6, "FOLL_OFS_X": 80, "FOLL_DIST_MAX": 0}, None),
    ],
)
def test_settings_that_cannot_follow_are_warned_of(capsys, keys, params, warning):
    load_graph({"vehicle": "x500", "follow": {"lead": "line", **keys}, "params": params})
    said = capsys.readouterr().err
    assert warning in said if warning else not said


@pytest.mark.parametrize(("options", "sight"), [(1, [0, -0.8, -0.6]), (2, [1, 0, 0])])
def test_bit_0_of_the_options_points_the_gimbal_at_the_lead(options, sight):
    run = follow("parked", 2, {"OFS_X": 4, "OFS_Z": -3, "YAW_BEHAVE": 0, "OPTIONS": options})
    looks = between(run, "gimbal/orientation", of=lambda q: rotate(q, Vec3(1.0, 0.0, 0.0)))
    assert looks[-1] == pytest.approx(sight, abs=0.03)
    assert np.linalg.norm(np.diff(looks, axis=0), axis=1).max() < math.radians(180) / 60 * math.sqrt(2)


def test_a_reset_starts_the_lead_again_with_the_follower():
    run = follow("line", 8, WEST_5, events=[{"at": 4, "reset": True}])
    assert places(run, topic="lead/" + TRUTH)[240:480] == pytest.approx(places(run, topic="lead/" + TRUTH)[:240])
    assert errors(run, 7.5).max() < 0.6


@pytest.mark.parametrize("engine", ["compiled", pytest.param("ros", marks=needs_ros)])
def test_every_engine_gives_the_same_bits(engine):
    link = {"jitter": 0.1, "noise": 0.3, "velocity_noise": 0.1, "heading_noise": 2, "outages": [{"at": 2, "for": 1}]}
    changes = {"FOLL_TIMEOUT": 0.5, "FOLL_OPTIONS": 1, **{f"follow.link.{key}": value for key, value in link.items()}}
    direct, other = (
        fly("follow", engine=each, vehicle="x500", duration=5, params=changes) for each in ("direct", engine)
    )
    assert direct.summary["follow"]["recoveries"] >= 1
    assert_same_flight(direct, other)


def test_a_viewer_shows_the_lead_and_its_estimate_until_it_is_lost(tmp_path):
    lead = {"lead": "parked", "at": [7, 1, 3], "link": {"altitude_bias": 1, "outages": [{"at": 0.7}]}}
    params = {"FOLL_ALT_TYPE": 0, "FOLL_TIMEOUT": 0.5}
    fly({"vehicle": "x500", "follow": lead, "params": params, "duration": 1.5}, out=tmp_path)
    shown = {}
    for message in read_bag(tmp_path / "bag", ["viewer/markers"]):
        for marker in cdr.deserialize(message.message_type, message.data).markers:
            place = marker.pose.position
            shown.setdefault(marker.ns, []).append(marker.action == shapes.ADD and (place.x, place.y, place.z))
    assert shown["lead"][-1] == (7, 1, 3)
    assert pytest.approx((7, 1, 4)) in filter(None, shown["estimated lead"])
    assert not shown["estimated lead"][-1]


def test_a_batch_has_follows_nodes():
    graph = load_graph("follow_forest")
    assert {node.name for node in Dispatcher(portable(graph)).graph.nodes} >= {node.name for node in graph.nodes}


@pytest.mark.long
def test_a_sweep_follows_a_second_vehicle_through_forests(tmp_path):
    changes = {"fleet.follower.vehicle": "x500"}
    summary = sweep("follow_forest", 16, params=changes, out=tmp_path / "sweep", jobs=1)
    assert summary["passed"]
    with (tmp_path / "sweep/flights.csv").open() as file:
        first = next(csv.DictReader(file))
    run = fly("follow_forest", params=changes, engine="compiled")
    assert run.summary["min_clearance"] == float(first["min_clearance"])
    assert places(run, topic="follower/" + TRUTH)[-1] == pytest.approx([46, 0, 4], abs=0.8)


def test_a_run_is_flown_again_and_replayed_without_its_track(tmp_path):
    (tmp_path / "walk.gpx").write_text(gpx([(at, 1.5 * at, 0.1 * at * at, 0.0) for at in (0, 1, 2, 6, 7, 8)]))
    (tmp_path / "walk.yaml").write_text("vehicle: x500\nfollow: {lead: walk.gpx}\nduration: 7")
    run = fly(tmp_path / "walk.yaml", out=tmp_path / "run")
    (tmp_path / "walk.gpx").unlink()
    assert_same_flight(run, fly(tmp_path / "run/scenario.yaml"))
    assert_replays(tmp_path / "run")
    assert places(run, 7, 7, "lead/" + TRUTH)[0] == pytest.approx([10.5, 4.9, 0], abs=2e-3)
    report = (tmp_path / "run/report.html").read_text()
    assert (report.count("lead lost"), report.count("lead recovered")) == (1, 1)


@pytest.mark.parametrize(("lead", "speed"), [("blackbird", 10), ("rp1", 10), ("rp1", 5), ("x500", 8)])
@pytest.mark.parametrize(("follower", "behind_m"), [("x500", 3), ("x500", 8), ("rp1", 3)])
def test_it_keeps_out_of_the_way_of_a_lead_that_turns_back(lead, speed, follower, behind_m):
    out_and_back = {"start": [0, 0, 4], "goals": [[40, 0, 4], [-20, 0, 4]], "params": {"v_ideal": speed}}
    behind = {"follow": {"lead": "lead", "link": {"latency": 0.1}}, "params": {"FOLL_OFS_Y": -behind_m}}
    fleet = {"lead": {"vehicle": lead, **out_and_back}, "follower": {"vehicle": follower, **behind}}
    assert fly({"fleet": fleet, "duration": 15}, engine="compiled").summary["min_separation"] > 0.3


def test_it_catches_up_again_with_a_lead_that_has_turned_back():
    lead = {"vehicle": "blackbird", "start": [0, 0, 4], "goals": [[40, 0, 4], [-20, 0, 4]], "params": {"v_ideal": 10}}
    follower = {"follow": {"lead": "lead", "link": {"latency": 0.1}}, "params": {"FOLL_OFS_Y": -3}}
    assert fly({"vehicle": "x500", "fleet": {"lead": lead, "f": follower}, "duration": 15}, engine="compiled").passed
