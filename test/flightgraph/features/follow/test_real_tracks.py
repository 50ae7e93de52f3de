"""A copter's telemetry log and a windsurfer's GPS track."""

import re

import numpy as np
import pytest
from helpers.follow import between, places, rms

from flightgraph import fly
from flightgraph.report import write_report
from flightgraph.testing import assert_replays

LOG, TRACK = "copter_real_flight.tlog", "windsurf_1hz.gpx"
FOLLOWS_NODES = ["lead", "lead_link", "follow"]
BEHIND = {"FOLL_OFS_TYPE": 1, "FOLL_OFS_X": -8, "FOLL_OFS_Z": -4, "FOLL_DIST_MAX": 0}


def followed(data, name, from_s, duration, outcome="completed", **options):
    lead = {"lead": str(data / "files" / name), "from": from_s}
    run = fly({"vehicle": "x500", "follow": lead, "params": BEHIND, "duration": duration}, engine="compiled", **options)
    assert run.outcome == outcome
    assert places(run)[:, 2].min() > 1.0
    for field, most in (("velocity", 13.5), ("acceleration", 5.0)):
        commanded = between(run, "setpoint/follow", of=lambda setpoint, field=field: getattr(setpoint, field))
        assert np.nanmax(np.linalg.norm(commanded, axis=1)) < most
    return run


def counts(run):
    return tuple(run.summary["follow"][key] for key in ("losses", "recoveries", "reboots"))


def test_the_logs_gap_and_reboot_are_one_loss_and_one_recovery(data, tmp_path):
    run = followed(data, LOG, 167, 24)
    assert counts(run) == (1, 1, 1)
    write_report(run, tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert [report.count(words) for words in ("lead lost", "sender rebooted", "lead recovered")] == [1, 1, 1]


def test_a_parked_copters_noise_is_not_magnified(data):
    assert rms(between(followed(data, LOG, 320, 25), "follow/path", 5, of=lambda path: path.acceleration)) < 0.3


@pytest.mark.long
def test_a_flying_copter_is_tracked_in_spite_of_its_coarse_stamps(data):
    """The lead is tracked, but the x500 ends this stretch over 10 m from its offset point."""
    run = followed(data, LOG, 470, 30, "not_following")
    misses = places(run, topic="follow/lead") - places(run, topic="lead/ground_truth/odom")
    assert rms(np.linalg.norm(misses, axis=1)) < 2
    assert counts(run) == (0, 0, 0)


def pauses(data, until_s):
    """Of over 3 s, from the file's own text. One that comes after a lone point goes on from the last."""
    stamps = re.findall(r"</ele>\s*<time>(.*?)Z", (data / "files" / TRACK).read_text())
    seconds = np.array(stamps, "datetime64[s]").astype(float)
    long = np.diff(seconds[seconds - seconds[0] < until_s]) > 3
    return int((long & ~np.append(False, long[:-1])).sum())


@pytest.mark.parametrize("duration", [25, pytest.param(90, marks=pytest.mark.long)])
def test_each_pause_of_the_windsurfer_is_a_loss_and_a_recovery_and_the_run_replays(data, tmp_path, duration):
    """bench/follow.py flies the whole track, whose recording would take a quarter of an hour to make and replay."""
    expected = pauses(data, duration)
    assert counts(followed(data, TRACK, 0, duration, out=tmp_path / "run")) == (expected, expected, 0)
    assert expected > 0
    assert_replays(tmp_path / "run", nodes=FOLLOWS_NODES)


@pytest.mark.long
def test_the_whole_log_is_followed_and_replays(data, tmp_path):
    assert counts(followed(data, LOG, 0, 985, out=tmp_path / "run"))[:2] == (1, 1)
    assert_replays(tmp_path / "run", nodes=FOLLOWS_NODES)
