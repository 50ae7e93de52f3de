"""The plant under its controllers, in every shipped manoeuvre."""

import json
import re

import pytest
from helpers.flights import ROOT, assert_same_flight

from flightgraph import fly, sweep
from flightgraph.base import shipped
from flightgraph.base.document import parse
from flightgraph.cli import main
from flightgraph.features.manoeuvres.manoeuvre_config import METRICS, PLANT_METRICS, STEPPED

SUITE = (
    "hover_hold",
    "attitude_steps",
    "vertical_step",
    "figure8_3",
    "figure8_6",
    "figure8_10",
    "flip",
    "wind_gust",
    "battery_depletion",
    "hop",
    "rotor_loss",
    "imu_dropout",
)


@pytest.mark.parametrize("name", SUITE)
def test_the_manoeuvre_meets_the_plants_criteria_and_its_own(name):
    summary = fly(name).summary
    print(json.dumps(summary["metrics"]))
    assert summary["passed"], summary.get("reason", summary["outcome"])
    assert [summary["metrics"][each] for each in PLANT_METRICS] == [0, 0, 0, 0]
    assert summary["metrics"]["battery_used"] > 0.0


@pytest.mark.long
@pytest.mark.parametrize("name", SUITE)
def test_it_does_so_with_other_noise(name):
    for seed in (1, 2, 3):
        summary = fly(name, seed=seed).summary
        assert summary["passed"], (seed, summary.get("reason", summary["outcome"]))


def test_the_suite_is_shipped():
    assert set(SUITE) <= set(shipped.names("scenario"))


@pytest.mark.parametrize(
    ("name", "change", "missed"),
    [
        ("rotor_loss", {"faults": [], "expect": None, "duration": 1.5}, "max_yaw_rate_deg_s is"),
        ("flip", {"MC_ROLLRATE_MAX": 220, "duration": 4}, "rolled_deg is"),
        ("attitude_steps", {"duration": 5.3}, "yaw_rise_s is not reached, and should be at most 1"),
    ],
)
def test_a_missed_criterion_fails_the_flight_and_is_named(name, change, missed):
    summary = fly(name, params=change).summary
    assert (summary["passed"], summary["outcome"]) == (False, "completed")
    assert missed in summary["reason"]


def test_a_recorded_flight_has_the_metrics_of_every_sample_shows_them_and_replays(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("flightgraph.engines.finish.REPORT_SAMPLES", 100)
    assert main(["fly", "attitude_steps", "--engine", "direct", "--set", "duration=1.3", "--out", str(tmp_path)]) == 1
    assert "pitch_rise_s is not reached" in capsys.readouterr().out
    in_memory = fly("attitude_steps", duration=1.3)
    assert json.loads((tmp_path / "summary.json").read_text())["metrics"] == in_memory.summary["metrics"]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("Metrics and criteria", "MISSED", "Step responses"))
    assert main(["replay", str(tmp_path)]) == 0
    assert_same_flight(fly(tmp_path / "scenario.yaml"), in_memory)


def test_jitter_is_seeded_and_changes_no_other_noise():
    def rotors(**keys):
        run = fly("hover_hold", duration=0.1, **keys)
        return run["esc/rotors"].value.front_right.tolist(), run["imu"].value.angular_velocity.x[:2].tolist()

    assert rotors() == rotors()
    assert rotors()[0] != rotors(jitter=0)[0]
    assert rotors()[1] == rotors(jitter=0)[1]


def test_a_paced_flight_at_2_khz_reports_its_timing_and_keeps_its_bits():
    keys = {"duration": 0.2, "params": {"rate_hz": 2000}}
    paced = fly("hover_hold", speed=1, **keys)
    assert_same_flight(paced, fly("hover_hold", **keys))
    pacing = paced.summary["pacing"]
    assert pacing["paced_ticks"] == 401
    assert 0 <= pacing["overruns"] <= 401
    assert 0.0 <= pacing["jitter_rms_ms"] <= pacing["jitter_max_ms"]
    assert paced.summary["wall_time"] >= 0.2 - 1e-6
    assert 0.0 < paced.summary["block_share"]["plant"] < 1.0


def test_the_manuals_example_passes_and_every_metric_and_scenario_is_described():
    manual = (ROOT / "docs/manoeuvres.md").read_text(encoding="utf-8")
    assert fly(parse(manual.partition("```yaml\n")[2].partition("```")[0]), engine="compiled").passed
    names = [re.sub(rf"^({'|'.join(STEPPED)})_(?=rise|settling|overshoot)", "AXIS_", name) for name in METRICS]
    assert [name for name in (*names, *SUITE) if f"`{name}`" not in manual] == []


def test_a_sweep_flies_the_trajectory_and_counts_missed_criteria(tmp_path):
    """At 220°/s the roll gets a fifth of the way, and the vehicle rolls back."""
    keys = {"criteria": {"rolled_deg": {"min": 300}}}
    for most, outcome in ((1200, "completed"), (220, "missed_criteria")):
        summary = sweep("flip", 2, params=keys | {"MC_ROLLRATE_MAX": most}, out=tmp_path / outcome, jobs=1)
        assert summary["outcomes"] == {outcome: 2}
        assert summary["passed"] == (outcome == "completed")
