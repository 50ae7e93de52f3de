import pytest

from flightgraph.engines import pacing


def overruns(monkeypatch, costs_s):
    """Pace ticks of 10 ms that cost these times, on a clock of the test's own."""
    now = [0.0]
    monkeypatch.setattr(pacing, "perf_counter", lambda: now[0])
    pacer = pacing.Pacer(1.0, 0.01)
    for tick, cost_s in enumerate(costs_s):
        now[0] += pacer.wait_s(0.01 * tick)
        pacer.begin(0.01 * tick)
        now[0] += cost_s
    return pacer.figures()["overruns"], pacer.figures()["wall_time"]


def test_a_flight_does_not_sprint_after_planning_in_its_first_tick(monkeypatch):
    assert overruns(monkeypatch, [0.1] + [0.005] * 50) == (1, pytest.approx(0.1 + 0.49))


def test_a_flight_catches_up_after_a_later_slow_tick_and_counts_each_late_one(monkeypatch):
    assert overruns(monkeypatch, [0.005] * 5 + [0.052] + [0.005] * 45) == (7, pytest.approx(0.5))
