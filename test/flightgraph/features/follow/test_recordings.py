"""Tracks as recorders really write them: at a varying rate, with unknown heights, and by a clock that is set."""

from collections import Counter

import numpy as np
import pytest
from helpers.follow import HOME_HEIGHT_M, global_position, gpx, tlog

from drone_control.follow.leads.course import gaps
from drone_control.follow.leads.gpx import read_gpx
from drone_control.follow.leads.tlog import read_tlog
from flightgraph import fly
from flightgraph.features.catalog import load_graph

SMART = [1, 1, 2, 2, 2, 10, 2, 2, 2, 9, 2, 2, 2, 11]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / ("a.gpx" if isinstance(content, str) else "a.tlog")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def walk(intervals, speed=3.0):
    return gpx([(at, speed * at, 0.0, 0.0) for at in np.cumsum([0, *intervals]).tolist()])


@pytest.mark.parametrize(
    ("intervals", "speed", "silent"),
    [
        (SMART, 3.0, []),
        (SMART, 0.0, []),
        ([1] * 200 + [10] * 10, 3.0, []),
        (([1] * 20 + [6]) * 4, 3.0, []),
        ([1, 3, 7, 2, 5, 1, 20, 1, 1, 1], 1.0, []),
        ([*SMART, 300, *SMART], 3.0, [300]),
        ([1] * 8 + [20] + [1] * 8, 3.0, [20]),
        (([1] * 20 + [6]) * 4, 0.0, [6] * 4),
    ],
)
def test_a_varying_interval_is_no_gap_but_a_break_in_the_recording_is(saved, intervals, speed, silent):
    track = read_gpx(saved(walk(intervals, speed)))
    assert np.diff(track.time_s)[gaps(track.time_s)].tolist() == silent
    assert track.x == pytest.approx(speed * track.time_s, abs=0.01)


def test_a_long_interval_between_segments_stays_a_gap(saved):
    text = walk(SMART).replace("08Z</time></trkpt>", "08Z</time></trkpt></trkseg><trkseg>")
    time_s = read_gpx(saved(text)).time_s
    assert time_s[:-1][gaps(time_s)].tolist() == [8]


def test_a_lead_recorded_at_a_varying_rate_is_never_lost(saved):
    scenario = {"vehicle": "x500", "follow": str(saved(walk(SMART))), "params": {"FOLL_OFS_X": -5, "FOLL_OFS_Z": -3}}
    figures = fly({**scenario, "duration": 20}, engine="direct").summary["follow"]
    assert figures["losses"] == 0 and figures["rms_error"] < 0.8


@pytest.mark.parametrize(
    ("heights", "expected"),
    [
        ([0, 0, 0, 700, 700, 701], [0, 0, 0, 0, 0, 1]),
        ([0, -25, -25, -24], [0, 0, 0, 1]),
        ([40, 41, 0, 0, 44, 44, 0], [0, 1, 2, 3, 4, 4, 4]),
        ([0, 0, 1, 0, 2, 0], [0, 0, 1, 0, 2, 0]),
        ([0, 0, 8, 16, 24], [0, 0, 8, 16, 24]),
        ([0, 0, 0], [0, 0, 0]),
    ],
)
def test_a_height_of_0_is_unknown_only_where_the_track_leaps_from_it(saved, heights, expected):
    points = [(at, at, 0.0, height - HOME_HEIGHT_M) for at, height in enumerate(heights)]
    assert read_gpx(saved(gpx(points))).above_home == pytest.approx(expected)


def test_a_flight_counts_what_it_left_out_of_a_track(saved, capsys):
    text = gpx([(at, at, 0.0, -HOME_HEIGHT_M * (at < 2)) for at in (0, 1, 2, 2, 3)])
    extra = '<trkpt lat="1" lon="1"/><trkpt lat="0" lon="0"><time>2024-05-01T09:00:00Z</time></trkpt></trkseg>'
    load_graph({"vehicle": "x500", "follow": str(saved(text.replace("</trkseg>", extra)))})
    assert (
        "Left out of a.gpx: points without a time: 1; points without a fix: 1; points that repeat a time: 1; "
        "heights that are missing, or 0 for unknown: 2."
    ) in " ".join(capsys.readouterr().err.split())


STEPS = "steps of the ground station's clock"
TAKEN_S = np.arange(300) / 5


def logged(saved, arrival_s, stamp_s):
    packets = [global_position(round(1000 * stamp), row / 2, 0) for row, stamp in enumerate(stamp_s)]
    return read_tlog(saved(tlog(zip(arrival_s, packets, strict=True))), 0, tally := Counter())[1], +tally


@pytest.mark.parametrize("gap_s", [0.0, 12.0])
@pytest.mark.parametrize(
    "steps",
    [{20: -30}, {20: 30}, {20: -0.7}, {20: 1}, {20: -5}, {1: 3600 * 9}, {20: -1e8}, {20: 8, 26: -8, 40: 2}],
    ids=str,
)
def test_a_step_of_the_ground_stations_clock_changes_nothing(saved, steps, gap_s):
    taken_s = TAKEN_S + gap_s * (min(steps) <= TAKEN_S)
    arrival_s = taken_s + np.random.default_rng(1).exponential(0.02, len(taken_s))
    steady, _ = logged(saved, arrival_s, 100 + taken_s)
    track, tally = logged(saved, arrival_s + sum(by * (at <= TAKEN_S) for at, by in steps.items()), 100 + taken_s)
    assert tally == {STEPS: len(steps)}
    assert np.array(track) == pytest.approx(np.array(steady), abs=0.03, nan_ok=True)


def test_a_step_back_is_taken_out_of_a_log_without_stamps(saved):
    track, _ = logged(saved, TAKEN_S - 30 * (TAKEN_S > 20), 0 * TAKEN_S)
    assert track.time_s == pytest.approx(TAKEN_S, abs=1e-3)


LATER = TAKEN_S >= 20


@pytest.mark.parametrize(
    ("arrival_s", "stamp_s"),
    [
        (np.where(LATER, np.maximum(TAKEN_S, 28), TAKEN_S), 100 + TAKEN_S),
        (TAKEN_S + 15 * LATER, 100 + TAKEN_S + 15 * LATER),
        (TAKEN_S + 15 * LATER, 100 + TAKEN_S - 115 * LATER),
        (TAKEN_S + 90 * LATER, 5 + TAKEN_S + 30 * LATER),
        (TAKEN_S, 100 + TAKEN_S + 500 * LATER),
    ],
    ids=["a stalled link", "a gap", "a reboot", "a reboot to a longer uptime", "the sender's clock is set"],
)
def test_what_is_no_step_keeps_its_times(saved, arrival_s, stamp_s):
    track, tally = logged(saved, arrival_s, stamp_s)
    assert STEPS not in tally and track.arrival_s == pytest.approx(arrival_s, abs=1e-3)


def test_a_real_links_jitter_is_no_step(data):
    read_tlog(data / "files" / "copter_real_flight.tlog", 0, tally := Counter())
    assert +tally == {"messages without a fix, or beside a FOLLOW_TARGET": 149, "repeated or overtaken fixes": 1}
