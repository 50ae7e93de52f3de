"""A full disk or a read-only home gives a normal run, or status 3 with the cure. Each command is a real process."""

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from helpers.flights import ENGINES, ROOT, needs_ros

from flightgraph import cli, fly

BRIEF = ["hover", "--set", "duration=0.1"]
DIRECT = [*BRIEF, "--engine", "direct"]
FRAMES = "(1.000000) can0 011#02DB01\n(1.500000) can0 011#02DB01\n"


def flightgraph(folder, *arguments, wrapper=(), environment=None, **streams):
    command = [*wrapper, sys.executable, "-m", "flightgraph", *map(str, arguments)]
    inherited = {name: value for name, value in os.environ.items() if name not in ("ROS_HOME", "ROS_LOG_DIR")}
    inherited.pop("PYTHONUNBUFFERED", None)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    done = subprocess.run(
        command, cwd=folder, env=inherited | (environment or {}), input="help\n", text=True, **streams
    )
    assert "Traceback" not in (done.stderr or "") and "Exception ignored" not in (done.stderr or ""), done.stderr
    return done


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return fly("hover", duration=0.1, out=tmp_path_factory.mktemp("run")).directory


@pytest.fixture
def full():
    with open("/dev/full", "w") as file:  # noqa: PTH123
        yield file


@pytest.mark.parametrize(
    ("arguments", "unbuffered"),
    [
        (["--help"], ""),
        (["--version"], "1"),
        (["console"], ""),
        (["params", "show", ROOT / "config/gains/x500_cascade.yaml"], "1"),
        (["replay", "RUN", "--set", "MC_ROLL_P=1"], ""),
        pytest.param(["node", "player", "--help"], "", marks=needs_ros),
    ],
)
def test_a_full_disk_under_standard_output_gives_status_3_and_the_cure(tmp_path, run, full, arguments, unbuffered):
    arguments = [run if each == "RUN" else each for each in arguments]
    done = flightgraph(tmp_path, *arguments, stdout=full, environment={"PYTHONUNBUFFERED": unbuffered})
    assert done.returncode == 3 and "cannot write to standard output: No space left on device; make" in done.stderr


@pytest.mark.parametrize("engine", ENGINES)
def test_with_both_streams_on_a_full_disk_a_flight_whose_block_prints_is_still_whole(tmp_path, full, engine):
    (tmp_path / "loud.py").write_text("from drone_control.attitude import BLOCK\nprint('loaded', flush=True)\n")
    options = ["--engine", engine, "--set", f"blocks.attitude_controller={tmp_path / 'loud.py'}", "--out", "run"]
    assert flightgraph(tmp_path, "fly", *BRIEF, *options, stdout=full, stderr=full).returncode == 3
    assert json.loads((tmp_path / "run/summary.json").read_text())["passed"]


def test_a_full_disk_under_standard_error_changes_no_status(tmp_path, full):
    assert flightgraph(tmp_path, "fly", "absent", stderr=full).returncode == 2
    assert flightgraph(tmp_path, "--absent", stderr=full).returncode == 2


@needs_ros
@pytest.mark.parametrize("arguments", [["fly", *BRIEF], ["node", "rate_controller"], ["console", "--attach"]])
def test_an_rclpy_without_the_events_executor_is_called_too_old(tmp_path, arguments):
    installed = Path(find_spec("rclpy").origin).parent
    shutil.copytree(
        installed, tmp_path / "old/rclpy", copy_function=os.symlink, ignore=shutil.ignore_patterns("experimental")
    )
    done = flightgraph(tmp_path, *arguments, environment={"PYTHONPATH": f"{tmp_path / 'old'}{os.pathsep}{ROOT}"})
    assert done.returncode == 2
    assert "is too old: the ros engine needs 7.1.4 or later" in done.stderr
    assert not (tmp_path / "runs").exists()


def test_a_terminal_without_unicode_still_gets_the_verdict(tmp_path):
    done = flightgraph(tmp_path, "fly", *DIRECT, environment={"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0 and "real time" in done.stdout


def test_a_reader_that_has_gone_ends_the_command_quietly(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    done = flightgraph(tmp_path, "console", stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "")


@needs_ros
def test_a_flight_on_ros_needs_no_home_that_it_can_write_to(tmp_path):
    (tmp_path / "file").touch()  # Not even root can make a folder under a file.
    done = flightgraph(tmp_path, "fly", *BRIEF, environment={"HOME": str(tmp_path / "file/home")})
    assert done.returncode == 0 and "PASSED" in done.stdout, done.stderr


@pytest.fixture
def read_only(tmp_path):
    """A wrapper under which the test's folder is the home, and is read-only even for root."""
    script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && cd "$0" && HOME="$0" exec "$@"'
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(tmp_path)]
    if subprocess.run(["env", *wrapper, "true"], capture_output=True).returncode:
        pytest.skip("this machine does not allow a mount namespace")
    return wrapper


@pytest.mark.parametrize(
    "arguments",
    [["fly", *DIRECT], ["report", "run"], ["csv", "run"], ["foil", "replay", "in.log", "--out", "out.log"]],
    ids=lambda arguments: arguments[0],
)
def test_a_result_that_cannot_go_into_a_read_only_home_gives_status_3_and_the_cure(tmp_path, read_only, arguments):
    fly("hover", duration=0.1, out=tmp_path / "run")
    (tmp_path / "in.log").write_text(FRAMES)
    done = flightgraph(tmp_path, *arguments, wrapper=read_only)
    assert done.returncode == 3 and ("--out" in done.stderr or "copy the run" in done.stderr)


def test_a_report_that_finds_no_room_leaves_the_summary_as_it_was(tmp_path):
    summary = fly("hover", duration=0.1, out=tmp_path / "run").directory / "summary.json"
    before, wrapper = summary.read_bytes(), ["sh", "-c", 'ulimit -f 0 && exec "$@"', "sh"]
    done = flightgraph(tmp_path, "report", "run", wrapper=wrapper)
    assert done.returncode == 3 and "make room" in done.stderr and summary.read_bytes() == before


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (OSError(28, "No space left on device", "a/b"), "a/b: No space left on device; check"),
        (MemoryError(), "out of memory"),
        (KeyError("a bug"), "a fault in flightgraph"),
    ],
)
def test_an_error_that_no_command_expects_is_never_status_1(monkeypatch, capsys, error, words):
    def fail(args):
        raise error

    monkeypatch.setattr("flightgraph.cli.commands.fly._report", fail)
    assert cli.main(["report", "any"]) == 3 and words in capsys.readouterr().err


def test_damaged_bytecode_gives_status_3_and_the_cure(tmp_path):
    environment = {"PYTHONPYCACHEPREFIX": str(tmp_path), "PYTHONDONTWRITEBYTECODE": ""}
    assert flightgraph(tmp_path, "--version", environment=environment).returncode == 0
    [cached] = tmp_path.glob("**/flightgraph/cli/commands/replay.*.pyc")
    cached.write_bytes(cached.read_bytes()[:100])
    done = flightgraph(tmp_path, "--version", environment=environment)
    assert done.returncode == 3 and "__pycache__" in done.stderr
