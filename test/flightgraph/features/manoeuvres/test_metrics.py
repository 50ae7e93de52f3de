"""The metrics, on signals whose answers are known."""

import math
from dataclasses import replace

import numpy as np
import pytest

from flightgraph import fly
from flightgraph.features.manoeuvres import criteria, metrics
from flightgraph.runs.run import Series

TIME = np.arange(0.0, 10.0, 1e-4)


def test_a_first_order_step():
    assert metrics.step_response(TIME, -np.expm1(-TIME)) == pytest.approx((math.log(9), math.log(20), 0), abs=2e-4)


def test_a_second_order_step_overshoots_as_its_damping_says():
    ringing = 1 - np.exp(-TIME) * (np.cos(3 * TIME) + np.sin(3 * TIME) / 3)
    assert metrics.step_response(TIME, ringing).overshoot_percent == pytest.approx(100 * math.exp(-math.pi / 3))


def test_a_response_that_never_arrives_has_no_times():
    assert metrics.step_response(TIME, TIME / 20)[:2] == (math.inf, math.inf)


@pytest.fixture(scope="module")
def hover():
    return fly("hover", duration=2, criteria={}, params={"power_coefficient": 1e-7})


def spoiled(run, topic, path, rows, value):
    def put(part, names):
        if names:
            return part._replace(**{names[0]: put(getattr(part, names[0]), names[1:])})
        column = part.copy()
        column[rows] = value
        return column

    time, signal = run[topic]
    return replace(run, series={**run.series, topic: Series(time, put(signal, path.split(".")))})


@pytest.mark.parametrize(
    ("topic", "path", "rows", "value", "reason"),
    [
        ("ground_truth/odom", "position.z", [-1], math.nan, "invalid_samples is 1"),
        ("battery", "percentage", [50], 1.0, "energy_reversals is 1"),
        ("ground_truth/rotors", "rear_left", [10, 12, 14], 0.0, "clamp_chatter is 2"),
        ("ground_truth/rotors", "rear_left", [10, 12], 1e4, "clamp_chatter is 1"),
        ("ground_truth/odom", "position.z", [10, 11, 13], 0.0, "contact_chatter is 1"),
        ("ground_truth/odom", "position.z", [10, 11, 30], 0.0, ""),
    ],
)
def test_each_of_the_plants_criteria_can_fail(hover, topic, path, rows, value, reason):
    assert hover.passed
    summary = criteria.judged(spoiled(hover, topic, path, rows, value), hover.summary)
    assert summary["passed"] == (not reason)
    assert summary.get("reason", "").startswith(reason)


def test_a_reset_may_refill_the_battery():
    run = fly("hover", duration=1, criteria={}, events=[{"at": 0.5, "reset": True}], params={"power_coefficient": 1e-7})
    assert run.passed and np.diff(run["battery"].value.percentage).max() > 0.0


def test_the_tracking_error_is_the_distance_from_the_setpoint(hover):
    found = criteria.judged(spoiled(hover, "setpoint/selected", "position.x", np.s_[:], 3.0), hover.summary)["metrics"]
    assert [found[key] for key in ("tracking_rmse_m", "tracking_max_m")] == pytest.approx([3.0, 3.0], abs=0.05)


def test_a_fleets_metrics_are_named_by_member():
    fleet = {"a": {"criteria": {"max_speed_m_s": {"min": 1}}}, "b": {"start": [0, 5, 2]}}
    summary = fly("hover", duration=0.2, fleet=fleet).summary
    assert summary["reason"].startswith("a/max_speed_m_s is")
    assert {key.partition("/")[0] for key in summary["metrics"]} == {"a"}


def test_other_flights_have_no_metrics():
    assert "metrics" not in fly("hover", duration=0.1).summary
