"""The bridge on python-can's virtual bus and a clock of the test's own, and the commands in a private network."""

import json
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import can
import pytest
from helpers.boat_bridge import Bench
from helpers.flights import needs_ros

from flight_core.boat import CAUSE
from flightgraph import load
from flightgraph.cli import main
from flightgraph.features.boat import boat_nodes, contact, frames
from flightgraph.testing import assert_replays
from flightgraph.tools.boat_bus.bus import Address, Bus


@pytest.fixture
def bench(request):
    channel = request.node.name
    with (
        closing(Bus(Address("virtual", channel), frames.Sender.SENDS)) as bus,
        can.Bus(channel, "virtual", ignore_config=True) as boat,
    ):
        bench = Bench(bus, boat)
        assert bench.run(70)[-1] > 1515
        yield bench


@pytest.mark.parametrize("level", [1.0, float("nan")])
def test_a_high_or_silent_enable_line_gives_neutral_at_once(bench, level):
    assert bench.run(5, level) == [1500] * 5


def test_disable_does_not_wait_for_a_slow_controller(bench):
    bench.controller.state = "stopped"
    assert bench.run(1)[0] != 1500
    assert bench.run(1, level=1.0) == [1500]


def test_neutral_keeps_being_sent_after_the_controller_dies(bench):
    bench.controller.state = "dead"
    assert bench.run(200) == [1500] * 200
    assert bench.samples[boat_nodes.SERVOS] == (1582, 1420, 1500)
    assert bench.samples[boat_nodes.INTERLOCK].cause == CAUSE.no_controller


def test_a_stalled_controller_is_overridden_and_comes_back_without_a_bump(bench):
    bench.controller.state = "stopped"
    assert bench.run(200)[5:] == [1500] * 195 and len(bench.controller.periods) <= 50
    bench.controller.state = "running"
    back = bench.run(70)
    assert max(abs(a - b) for a, b in zip([1500, *back], back, strict=False)) < 20 and back[-1] > 1515


def test_heights_go_stale_by_the_clock_even_if_periods_are_missed(bench):
    bench.run(1, echo=False)
    for _ in range(7):
        bench.now += 0.06
        last = bench.run(1, echo=False)
    assert last == [1500] and bench.samples[boat_nodes.INTERLOCK].cause == CAUSE.no_height


def test_a_range_from_before_a_long_stall_of_the_controller_is_stale_after_it(bench):
    bench.controller.state = "stopped"
    bench.run(60)
    bench.run(100, echo=False)
    bench.controller.state = "running"
    assert bench.run(30, echo=False) == [1500] * 30
    assert bench.samples[boat_nodes.INTERLOCK].cause == CAUSE.no_height


def test_an_interfaces_own_stamp_tells_the_fresh_frames_of_a_backlog_from_the_old(bench, monkeypatch):
    monkeypatch.setattr("flightgraph.tools.boat_bus.bus.time.time", lambda: 1e9)
    bench.boat.preserve_timestamps = True
    bench.now += 5.0
    for age_s, millimetres in ((3.0, 1), (0.2, 2), (0.05, 3), (9e8, 4)):
        bench.boat.send(can.Message(1e9 - age_s, 0x011, is_extended_id=False, data=[2, millimetres, 0]))
    (arrival,) = bench.bus.received(lambda: bench.now)
    assert (arrival.data[1], bench.now - arrival.at) == (3, pytest.approx(0.05))
    assert bench.bus.classifier.ignored["late"] >= 3


def test_a_flood_of_frames_does_not_hold_up_the_commands(bench, monkeypatch):
    def flood(timeout):
        bench.now += 0.001
        return can.Message(time.time(), 0x100, is_extended_id=False)

    monkeypatch.setattr(bench.bus._bus, "recv", flood)
    before = bench.now
    assert len(bench.run(1)) == 1 and bench.now - before < 0.035


def verdict(bench, tmp_path):
    bench.bridge.stopping = True
    bench.run(50, echo=False)
    contact.save(tmp_path, bench.bridge.contact.figures())
    return contact.judged(SimpleNamespace(directory=tmp_path), {"passed": True, "outcome": "completed"})


@pytest.mark.parametrize(
    ("silent", "back", "outcome"), [(20, 5, "completed"), (30, 5, "boat_lost"), (30, 0, "boat_lost")]
)
def test_the_boat_is_lost_when_its_heights_go_stale_even_if_they_return(bench, tmp_path, silent, back, outcome):
    bench.run(silent, echo=False)
    bench.run(back)
    summary = verdict(bench, tmp_path)
    assert (summary["outcome"], summary["passed"]) == (outcome, outcome == "completed")
    assert summary["bus"]["longest_silence"] == pytest.approx(0.02 * silent, abs=0.045)


def test_a_boat_that_takes_no_commands_is_lost(bench, tmp_path, monkeypatch):
    monkeypatch.setattr(bench.bus._bus, "send", None)
    bench.run(30)
    assert "could not be sent" in verdict(bench, tmp_path)["reason"]


def test_a_sensor_that_only_reports_errors_is_not_heard(bench, tmp_path):
    bench = Bench(bench.bus, bench.boat)
    bench.height = b"\1\0\0"
    bench.run(10)
    assert verdict(bench, tmp_path)["outcome"] == "boat_unheard"


@pytest.mark.parametrize("error", [can.CanOperationError("bus off"), OSError("down"), ValueError("line noise")])
def test_bus_errors_are_counted_and_control_resumes_after_them(bench, error, monkeypatch, capsys):
    def fail(*arguments):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(bench.bus._bus, "recv", fail)
        assert bench.run(30)[26:] == [1500] * 4
        patch.setattr(bench.bus._bus, "send", fail)
        assert bench.run(2) == []
    assert bench.run(70)[-1] > 1515
    assert "failed to receive 32 times; failed to send" in str(bench.bus)
    assert capsys.readouterr().err.count("it keeps trying") == 2


@pytest.mark.parametrize("action", ["run", "boat"])
def test_there_is_no_default_bus(action, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["foil", action])
    assert "required: --interface, --channel" in capsys.readouterr().err


def _has_private_network():
    try:
        return subprocess.run(["unshare", "-rn", "ip", "link", "set", "lo", "up"], capture_output=True).returncode == 0
    except OSError:
        return False


@needs_ros
@pytest.mark.skipif(
    not _has_private_network(), reason="multicast needs a private network namespace: `unshare` and `ip`"
)
@pytest.mark.parametrize("ending", ["interrupt", pytest.param("kill", marks=pytest.mark.long)])
def test_the_loop_closes_over_udp_multicast(tmp_path, ending):
    network = 'ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo && exec "$@"'
    script = [sys.executable, Path(__file__).with_name("closed_loop.py"), tmp_path, ending]
    done = subprocess.run(
        ["unshare", "-rn", "sh", "-c", network, "sh", *script], capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout.splitlines()[-1])
    assert seen["ids"] == [0x010, 0x011, 0x012, 0x201, 0x213, 0x250, 0x251]
    assert seen["status"] == (0 if ending == "interrupt" else 3)
    if ending == "interrupt":
        assert seen["accepted"] == [True, False, False]
        changes = [event.values for _, event in load(tmp_path / "run").events if event.name == "set"]
        assert [[name for name, _ in each] for each in changes] == [["FOIL_PTCH_MIN"]]
        assert_replays(tmp_path / "run")
