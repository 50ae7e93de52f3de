"""The console as a user meets it: through a pipe, at a terminal, and attached to a flight with a joystick."""

import io
import os
import pty
import subprocess
import sys

import pytest
from helpers.flights import ROOT, needs_ros
from helpers.rules import happened

import flightgraph
from flightgraph.cli import main
from flightgraph.testing import assert_replays, assert_same

RULE = "behavior add when.height.gt(10) actor.camera.shoot()"


@pytest.fixture
def console(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(lines, *arguments):
        data = lines if isinstance(lines, bytes) else "\n".join(lines).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return main(["console", *arguments]), *capsys.readouterr()

    return run


def test_a_pipe_lists_the_default_rules(console):
    status, out, _ = console(["# a comment", "", "# list behaviors", "quit", "nonsense"])
    assert status == 0
    assert "07 while.rc.signal.lost(25) => ctrl.descend(10)" in " ".join(out.split())
    assert "11 behavior rules defined. 19 behavior slots free." in out


def test_a_bad_line_gives_status_2_and_the_rest_still_runs(console):
    status, out, err = console(b"\xef\xbb\xbfbehavior delete 14\r\n\xff\x00\r\n" + RULE.encode())
    assert (status, out) == (2, "Added behavior at index 11\n")
    assert [line[:7] for line in err.splitlines()] == ["line 1:", "line 2:"]


@pytest.mark.parametrize("ending", ["\r", "\r\n"])
def test_any_line_ending_ends_a_line(console, ending):
    assert console([ending.join(["# mine", RULE, ""])]) == (0, "Added behavior at index 11\n", "")


def test_prose_that_starts_like_a_command_is_a_comment(console, tmp_path):
    prose = [
        "save the rules",
        "save changes.",
        "quit when done",
        "set up 2 radios",
        "add behavior for photos",
        "do not fly",
        "list them",
    ]
    status, out, err = console([f"# {line}" for line in (*prose, RULE, "set hw.hal quad", "save my.rules")])
    assert (status, len(out.splitlines()), err) == (0, 3, "")
    assert [path.name for path in tmp_path.iterdir()] == ["my.rules"]


def test_input_without_lines_is_refused_before_its_end(console):
    status, _, err = console(b"x" * 3_000_000)
    assert status == 2 and "a line of 1,000,000 characters or more" in err
    assert sys.stdin.buffer.tell() < 2_000_000


def test_a_file_is_saved_only_when_told_and_keeps_its_comments_and_settings(console, tmp_path):
    path, text = tmp_path / "my.rules", f"# mine\nset P.z 200\nbehavior clear\n{RULE}  # photos\n"
    path.write_text(text)
    edits = ["set I.z 5", "behavior add when.time(1) ctrl.hh(on)"]
    assert console(edits, "--rules", "my.rules")[0] == 0
    assert path.read_text() == text
    assert console([*edits, "save"], "--rules", "my.rules")[0] == 0
    assert path.read_text().splitlines() == [
        "# mine",
        "# photos",
        "set P.z 200",
        "set I.z 5",
        "behavior clear",
        "00 when.height.gt(10) => actor.camera.shoot()",
        "01 when.time(1) => ctrl.hh(on)",
    ]


def test_save_replaces_no_other_file_unless_forced(console, tmp_path):
    (tmp_path / "my notes").write_text("precious")
    (tmp_path / "folder").mkdir()
    for line, message in [
        ("save", "no file yet"),
        ("save my notes", "exists"),
        ("save no/where", "cannot write"),
        ("save -f my notes", "unknown option"),
        ("save --force folder", "not a plain file"),
    ]:
        status, _, err = console([line])
        assert status == 2 and message in err
    assert (tmp_path / "my notes").read_text() == "precious"
    assert console(["save my notes --force"])[0] == 0
    assert len((tmp_path / "my notes").read_text().splitlines()) == 1 + 11


def test_a_terminal_completes_and_remembers(tmp_path):
    def session(keys):
        ours, theirs = pty.openpty()
        environment = {**os.environ, "XDG_STATE_HOME": str(tmp_path), "TERM": "dumb", "INPUTRC": os.devnull}
        command = [sys.executable, "-m", "flightgraph", "console"]
        with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment, cwd=ROOT):
            os.close(theirs)
            with os.fdopen(ours, "r+b", buffering=0) as terminal:
                shown = b""
                while not shown.endswith(b"\n# "):
                    shown += terminal.read(1)
                terminal.write(keys + b"\rquit\r")
                while b"quit\r\n" not in shown.rpartition(b"# ")[2]:
                    shown += terminal.read(1)
                return shown.decode()

    assert "Added behavior at index 11" in session(b"beh\tadd while.bat\tgps.t\ton)")
    assert "Added behavior at index 11" in session(b"\x10\x10")  # Ctrl-P twice, past `quit`.


@needs_ros
def test_a_joystick_and_an_attached_console_fly_a_running_flight_which_replays(live):
    from nav_msgs.msg import Odometry
    from sensor_msgs.msg import Joy

    scenario = {"vehicle": "x500", "rules": "default", "open_ended": True, "duration": 3600, "namespace": "uav"}
    odometry = live.listen(Odometry, "/uav/ground_truth/odom")
    flight = live.fly(scenario | {"params": {"CMD_TIMEOUT": 60}}, "--speed", 1)
    heard = live.listen(Joy, "/uav/radio/primary")
    live.keep_publishing("/uav/joy", Joy(axes=[0.0, 1.0, 0.0, 0.0], buttons=[1]))
    live.until(lambda: heard and heard[-1].axes)

    saved, script = live.folder / "saved.rules", live.folder / "script"
    script.write_text(f"{RULE}\nset P.z 300\nbehavior delete 20\ndo conf.store(2)\nsave {saved}\ndo actor.motors(on)\n")
    with script.open() as lines:
        console = live.start("console", "--attach", "uav", stdin=lines)
    live.until(lambda: console.process.poll() is not None)
    assert console.wait() == 2, console.output
    assert "Added behavior at index 11" in console.output and "line 3: there is no behavior" in console.output
    live.until(lambda: odometry[-1].pose.pose.position.z > 0.5)
    live.trigger("/uav/stop")
    assert flight.wait() == 0, flight.output

    assert saved.read_text().splitlines()[::13] == ["set P.z 300", "11 when.height.gt(10) => actor.camera.shoot()"]
    assert "set P.z 300\n" in (flight.out / "slots" / "slot2.rules").read_text()
    assert len(happened(flightgraph.load(flight.out), "console")) == 6
    assert_replays(flight.out)


@needs_ros
@pytest.mark.parametrize("duration", [4.5, pytest.param(30, marks=pytest.mark.long)])
def test_the_demo_has_the_same_bits_on_the_ros_graph(tmp_path, duration):
    for engine in ("direct", "ros"):
        flightgraph.fly("behaviors_demo", engine=engine, duration=duration, out=tmp_path / engine)
    assert_same(tmp_path / "direct", tmp_path / "ros")
