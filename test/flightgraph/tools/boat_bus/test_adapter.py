"""The bridge and `foil run` on a pseudo-terminal that answers as a Lawicel (slcan) adapter does."""

import fcntl
import json
import math
import os
import select
import signal
import subprocess
import sys
import termios
import time
import tty
from contextlib import closing

import pytest
from helpers.boat_bridge import Bench
from helpers.flights import needs_ros

pytest.importorskip("serial", reason="python-can's slcan needs pyserial")

from flight_core.boat import CAUSE
from flightgraph.cli import main
from flightgraph.features.boat import boat_nodes, frames
from flightgraph.tools.boat_bus.bus import Address, Bus

HEIGHT = b"t011302A401\r"


class Adapter:
    """A command is answered with a carriage return, and a frame to send with `z` and one."""

    def __init__(self):
        self.near, self._far = os.openpty()
        tty.setraw(self._far)
        self.path, self.commands, self._rest = os.ttyname(self._far), [], b""

    def write(self, data):
        os.write(self.near, data)

    def answer(self, wait_s=0.0):
        """Returns the rear commands among what it was sent."""
        while select.select([self.near], [], [], wait_s)[0]:
            self._rest, wait_s = self._rest + os.read(self.near, 4096), 0.0
        *lines, self._rest = self._rest.split(b"\r")
        self.commands += [line for line in lines if not line.startswith(b"t")]
        self.write(b"".join(b"z\r" if line.startswith(b"t") else b"\r" for line in lines))
        return [int(line[5:9], 16) for line in lines if line.startswith(b"t010")]

    def close(self):
        os.close(self.near)
        os.close(self._far)


class PromptAdapter(Adapter):
    """For a reader in the same thread. The kernel passes bytes on in its own time, so this waits until it has."""

    def _waiting(self):
        return int.from_bytes(fcntl.ioctl(self._far, termios.FIONREAD, bytes(4)), sys.byteorder)

    def write(self, data):
        expected, deadline = self._waiting() + len(data), time.monotonic() + 60
        super().write(data)
        while self._waiting() < expected:
            assert time.monotonic() < deadline


class SerialBench(Bench):
    def period(self, level, echo):
        if echo:
            self.boat.write(HEIGHT)
        self.tick(level)
        return self.boat.answer()


@pytest.fixture
def adapter():
    with closing(Adapter()) as adapter:
        yield adapter


@pytest.fixture(params=["with a file", "without"])
def bench(request, monkeypatch):
    monkeypatch.setattr("can.interfaces.slcan.time.sleep", lambda seconds: None)  # Two, for the adapter to boot.
    if request.param == "without":
        monkeypatch.setattr("can.interfaces.slcan.slcanBus.fileno", lambda self: -1)
    with closing(PromptAdapter()) as adapter, closing(Bus(Address("slcan", adapter.path), frames.Sender.SENDS)) as bus:
        bench = SerialBench(bus, adapter)
        assert bench.run(70)[-1] > 1515
        yield bench


def test_acknowledgements_hold_no_frame_up_so_silence_is_noticed_in_time(bench):
    bench.run(150)
    assert bench.bus.classifier.known.total() + bench.bus.classifier.ignored.total() == 220
    assert bench.run(30, echo=False)[26:] == [1500] * 4
    assert bench.samples[boat_nodes.INTERLOCK].cause == CAUSE.no_height


def test_ranges_that_waited_while_the_bridge_stalled_are_counted_and_not_used(bench):
    late = bench.bus.classifier.ignored["late"]
    bench.boat.write(HEIGHT * 5)
    bench.now += 0.7
    bench.run(3, echo=False)
    assert bench.samples[boat_nodes.INTERLOCK].cause == CAUSE.no_height
    assert bench.bus.classifier.ignored["late"] == late + 5
    assert bench.run(70)[-1] > 1515


@pytest.mark.parametrize("noise", [b"\xff\r", b"t0G\r", b"\a"])
def test_line_noise_does_not_end_reception(bench, noise):
    bench.boat.write(noise)
    assert 1500 not in bench.run(40)


def test_the_adapter_is_set_to_the_boats_bitrate(bench):
    assert [each for each in bench.boat.commands if each.startswith(b"S")] == [b"S8"]


def fly_with(adapter, out, heights):
    """Answers the first rear commands with a height each. Ends the run 2.5 s after the tenth command."""
    command = ["foil", "run", "--interface", "slcan", "--channel", adapter.path, "--out", out]
    run = subprocess.Popen([sys.executable, "-m", "flightgraph", *command, "--set", "FOIL_RNG_STALE=2"])
    try:
        periods, ends_at, deadline = 0, math.inf, time.monotonic() + 120
        while run.poll() is None:
            assert time.monotonic() < deadline
            for _ in adapter.answer(0.05):
                periods += 1
                adapter.write(HEIGHT * (periods <= heights))
                ends_at = time.monotonic() + 2.5 if periods == 10 else ends_at
            if time.monotonic() > ends_at:
                run.send_signal(signal.SIGINT)
                ends_at = math.inf
    finally:
        run.kill()
    return run.wait()


@needs_ros
@pytest.mark.parametrize(
    ("heights", "status", "outcome"),
    [(math.inf, 0, "completed"), (10, 1, "boat_lost"), pytest.param(0, 1, "boat_unheard", marks=pytest.mark.long)],
)
def test_a_run_passes_only_if_it_kept_contact_and_its_summary_has_the_counts(
    adapter, tmp_path, heights, status, outcome
):
    assert fly_with(adapter, tmp_path / "run", heights) == status
    assert b"S8" in adapter.commands
    summary = json.loads((tmp_path / "run" / "summary.json").read_text())
    assert (summary["outcome"], summary["bus"]["losses"]) == (outcome, outcome == "boat_lost")
    assert summary["bus"]["sent"]["RearFoilCommand"] >= 10
    assert bool(heights) == (0 < summary["bus"]["read"].get("HeightLeft", 0) <= heights)
    main(["report", str(tmp_path / "run")])
    assert json.loads((tmp_path / "run" / "summary.json").read_text()) == summary


@needs_ros
def test_a_run_whose_counts_were_not_saved_gets_a_report_and_does_not_pass(tmp_path):
    """The process ends as in a power cut, after its bag is closed."""
    script = (
        "import os, sys; from flightgraph.cli import main; from flightgraph.tools.boat_bus.bus import Bus;"
        "Bus.counts = lambda self: os._exit(9); main(sys.argv[1:])"
    )
    command = ["foil", "run", "--interface", "virtual", "--channel", "a", "--duration", "0.1", "--out", tmp_path]
    assert subprocess.run([sys.executable, "-c", script, *command]).returncode == 9
    for left in ((tmp_path / "bus.json").read_bytes(), b""):
        (tmp_path / "bus.json").write_bytes(left)
        assert main(["report", str(tmp_path)]) == 0
        summary = json.loads((tmp_path / "summary.json").read_text())
        assert (summary["outcome"], summary["passed"]) == ("broken", False)
