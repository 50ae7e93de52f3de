"""A file of the wrong kind is named by every command, and a name may have any character that people type."""

import re
from pathlib import Path

import pytest
from helpers.follow import global_position, gpx, tlog

from flightgraph.base import filetypes
from flightgraph.cli import main
from flightgraph.features.catalog import load_graph

WALK = gpx([(at, at, 0.0, 0.0) for at in range(3)])
FILES = {
    "a.ulg": (b"ULog\x01\x12\x35\x01" + bytes(40) + b"\nMC_ROLL_P 5\n", "PX4 flight log", "flightgraph identify"),
    "a.BIN": (b"\xa3\x95\x80\x80\x59FMT\0", "DataFlash log", "no command takes it"),
    "b.bin": (bytes(range(200)), "DataFlash log", "no command takes it"),
    "a.log": (b"FMT, 128, 89, FMT, BBnNZ, Type,Length\n", "DataFlash log", "no command takes it"),
    "a.bag": (b"#ROSBAG V2.0\n\x45\0\0\0", "ROS 1 bag", "rosbags-convert"),
    "a.plan": (b'{\n "fileType": "Plan",\n "version": 1\n}', "QGroundControl plan", "`goals`"),
    "a.waypoints": (b"QGC WPL 110\n0\t1\t0\t16\n", "waypoint file", "`goals`"),
    "a.mcap": (b"\x89MCAP0\r\n\x01", "ROS 2 bag", "flightgraph csv"),
    "a.gpx": (WALK.encode(), "GPX track", "--set follow=FILE"),
    "a.tlog": (tlog([(0, global_position(1, 0, 0))]), "telemetry log", "--set follow=FILE"),
    "can.log": (b"(1.250000) can0 011#02DB01\n", "from candump", "flightgraph foil replay"),
    "a.param": (b"MC_ROLL_P,5\nMC_YAW_P,2\n", "a parameter file,", "flightgraph params show"),
}
LOGS, TRACKS, SETTINGS = ("a.ulg", "a.mcap"), ("a.gpx", "a.tlog"), ("a.param",)
COMMANDS = {
    "fly {}": (),
    "sweep {} --runs 1": (),
    "fly hover --set vehicle={}": (),
    "fly hover --set params_file={}": SETTINGS,
    "fly hover --set rules={}": ("can.log", *SETTINGS),  # It reads any text, and names the line that is no rule.
    "fly hover --set follow={}": TRACKS,
    "params show {}": SETTINGS,
    "foil check {}": SETTINGS,
    "foil replay {} --out out.log": ("can.log",),
    "foil report {}": ("can.log",),
    "identify {}": LOGS,
    "validate x500 {}": LOGS,
    "report {}": (),
    "replay {}": ("a.mcap",),
    "csv {}": ("a.mcap",),
}


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_known_file_of_the_wrong_kind_is_named_with_the_command_that_takes_it(command, capsys):
    for name in sorted(FILES.keys() - COMMANDS[command]):
        content, kind, cure = FILES[name]
        Path(name).write_bytes(content)
        assert main(command.format(name).split()) == 2, name
        said = capsys.readouterr().err
        assert f"{name}: it is" in said and kind in said and cure in said


def test_a_plan_as_a_mission_is_named(capsys):
    assert main(["fly", "hover", "--set", "mission=survey.plan"]) == 2
    assert "survey.plan: it is a QGroundControl plan" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["fly hover --set follow=a.xml", "fly hover --set follow=a.tlog"])
def test_the_right_kind_under_another_name_is_told_its_ending(command, capsys):
    Path(command.rpartition("=")[2]).write_text(WALK)
    assert main(command.split()) == 2
    assert "it is a GPX track; end its name with .gpx" in capsys.readouterr().err


def test_text_is_read_whatever_its_name():
    Path("a.bin").write_text("MC_ROLL_P,5\n")
    assert main(["params", "show", "a.bin"]) == 0


def test_every_command_that_a_cure_names_exists():
    for command in {each for kind in filetypes._TYPES for each in re.findall(r"flightgraph ([a-z ]+)", kind.cure)}:
        with pytest.raises(SystemExit, match="0"):
            main([*command.split(), "--help"])


def test_real_files_are_known_by_their_content(data):
    paths = [*data.glob("ulogs/*.ulg"), *data.glob("flights/*/*.BFL")]
    paths += [each for each in (data / "files").iterdir() if re.search("plan|waypoints|tlog|gpx|mcap", each.suffix)]
    assert len(paths) >= 9
    for path in paths:
        assert path.suffix.lower() in filetypes.likely_type(Path("unnamed"), filetypes.head_of(path)).endings


@pytest.mark.parametrize("space", ["\xa0", "\u202f", "\u200d", "\u3000"])
def test_a_name_may_have_a_no_break_space(space):
    name = f"ride 10.00{space}AM"
    Path(f"{name}.gpx").write_text(WALK)
    Path(f"{name}.param").write_text("MC_ROLL_P,5\n")
    Path(f"{name}.yaml").write_text(f"vehicle: x500\nfollow: {name}.gpx\nparams_file: {name}.param\n", "utf-8")
    assert main(["fly", f"{name}.yaml", "--engine", "direct", "--set", "duration=0.1", "--out", "run"]) != 2
    graph = load_graph("run/scenario.yaml")
    assert (graph.scenario.name, graph.values[""]["MC_ROLL_P"]) == (name, 5)


def test_no_break_spaces_may_indent_yaml_and_follow_its_keys():
    text = "vehicle: x500\nparams:\n  MC_ROLL_P : 5\ngoals:\n  - [1,2,3]\nname: a b\n"
    Path("plain.yaml").write_text(text.replace("a b", "a\xa0b"), "utf-8")
    Path("copied.yaml").write_text(text.replace(" ", "\xa0"), "utf-8")
    assert load_graph("copied.yaml").document == load_graph("plain.yaml").document
