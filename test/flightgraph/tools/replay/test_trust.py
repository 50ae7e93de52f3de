"""Opening a run executes nothing that it names, unless the user trusts it."""

import shutil
import sys

import pytest
import yaml
from helpers.flights import ROOT, needs_ros

from flightgraph import InputError, fly, load
from flightgraph.engines.playback.source import Recorded
from flightgraph.engines.ros.playback import ARGUMENTS, LaunchedReplay
from flightgraph.features.catalog import load_graph
from flightgraph.testing import assert_replays, assert_same
from flightgraph.tools.replay.regression import diff

DEFAULTS = {name: default for name, (default, _) in ARGUMENTS.items()}
HOVER = {"vehicle": "x500", "start": [0, 0, 3], "duration": 0.3}
SLOW_CONTROLLER = """
from dataclasses import replace
from drone_control.attitude import BLOCK as SHIPPED
BLOCK = replace(SHIPPED, rate=20)
"""
THERMAL = {"file": "thermal.py", "topics": {"truth": "ground_truth/odom"}}
RULES = {"plugins": ["my_behaviors.py"], "lines": ["behavior add when.speed.gt(0.01) lights.all(127)"]}
CHANGE = [{"at": 0.1, "set": {"THERMAL_SPEED": -1}}]
KINDS = {
    "block": {"blocks": {"thermal": THERMAL}, "params": {"THERMAL_SPEED": 3}, "events": CHANGE},
    "rule plug-in": {"rules": RULES, "events": [{"at": 0.1, "console": "do lights.all(3)"}]},
    "replacement": {"blocks": {"attitude_controller": "slow.py", "thermal": THERMAL}, "namespace": "n"},
    "fleet": {"fleet": {"a": {"rules": RULES}, "b": {"start": [5, 0, 3], "blocks": {"thermal": THERMAL}}}},
}


@pytest.fixture
def theirs(tmp_path):
    """Flies a scenario with a user's files. Importing one of them afterwards leaves the file `ran`."""
    for name in ("thermal.py", "my_behaviors.py"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    (tmp_path / "slow.py").write_text(SLOW_CONTROLLER)
    for path in tmp_path.glob("*.py"):
        path.write_text(f"{path.read_text()}\nopen({str(tmp_path / 'ran')!r}, 'w').close()\n")

    def record(keys, name="run", **more):
        (tmp_path / "flown.yaml").write_text(yaml.safe_dump({**HOVER, **keys, **more}))
        fly(tmp_path / "flown.yaml", out=tmp_path / name)
        (tmp_path / "ran").unlink()
        return tmp_path / name

    return record


@pytest.mark.parametrize("kind", KINDS)
def test_no_command_imports_a_runs_code_without_trust(theirs, tmp_path, cli, kind):
    run = theirs(KINDS[kind])
    scenario, files = run / "scenario.yaml", [name for name in ("thermal.py", "my_beh") if name in str(KINDS[kind])]
    for options in ([], ["--scenario", scenario], ["--set", "blocks={}", "--set", "rules=[]"]):
        status, said = cli("replay", run, *options)
        assert status == 2 and (options or all(name in said for name in [*files, "--trust"]))
    with pytest.raises(InputError, match="trust:=true"):
        LaunchedReplay({**DEFAULTS, "bag": str(run)})
    with pytest.raises(InputError, match="--trust"):
        assert_replays(run, trust=False)
    for command in (["diff", run], ["report"], ["csv"], ["csv", "--scenario", scenario, "--out", tmp_path / "csv"]):
        assert cli(*command, run)[0] == 0
    assert cli("layout", scenario)[0] == 0
    cli("validate", "x500", run, "--out", tmp_path / "validated")
    assert_same(run, run)
    assert load(run).complete and not (tmp_path / "ran").exists()

    assert cli("replay", run, "--trust")[0] == 0 and (tmp_path / "ran").exists()
    assert_replays(run)


def test_tracing_a_broken_invariant_imports_no_rule_plug_in(theirs, tmp_path, cli):
    run = theirs({"rules": RULES}, wind={"mean": [0, 0, 20]}, params={"drag_quadratic": [1000] * 3})
    (run / "repro.json").unlink()
    status, said = cli("report", run)
    assert status == 0 and "the true state is not valid" in said and not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kind", KINDS)
def test_diff_knows_every_topic_and_node_without_the_code(theirs, tmp_path, kind):
    run = theirs(KINDS[kind])
    real = load_graph(run / "scenario.yaml")
    for path in tmp_path.glob("*.py"):
        path.unlink()
    outline = Recorded(run, runnable=False).graph
    assert {name: topic[:4] for name, topic in outline.topics.items()} == {
        name: topic[:4] for name, topic in real.topics.items()
    }
    assert [(node.name, node.writes) for node in outline.nodes] == [(node.name, node.writes) for node in real.nodes]


def test_diff_names_the_users_block_that_differs_first(theirs, cli):
    first, second = theirs(KINDS["block"]), theirs(KINDS["block"], "other", params={"THERMAL_SPEED": 4})
    status, said = cli("diff", first, second)
    assert status == 1 and "node thermal, topic wind, field z" in said.splitlines()[1]
    assert list(diff(first, second, nodes=["thermal"]).differences) == ["wind"]
    assert diff(first, second, nodes=["thermal"], tolerances={"wind:z": 1}).passed


def test_diff_takes_a_users_topics_from_a_bag_that_names_no_nodes(theirs, tmp_path, monkeypatch):
    """Releases up to 0.3.0, and `ros2 bag record`, write such bags."""
    monkeypatch.setattr("flightgraph.bags.writer.NODE_KEY", "unknown")
    first, second = theirs(KINDS["replacement"]), theirs(KINDS["replacement"], "other", params={"THERMAL_SPEED": 4})
    found = diff(first, second).differences
    assert found["n/setpoint/rates"].node == "n/attitude_controller"
    assert found["n/wind"].node == "n/attitude_controller or n/thermal"
    assert list(diff(first, second, nodes=["thermal"]).differences) == ["n/wind"]
    assert diff(first, first).passed and not (tmp_path / "ran").exists()


def test_an_external_nodes_command_is_never_started(flown, tmp_path, cli):
    run = shutil.copytree(flown, tmp_path / "run")
    document = yaml.safe_load((run / "scenario.yaml").read_text())
    external = {"rate_controller": ["touch", str(tmp_path / "ran")]}
    (run / "scenario.yaml").write_text(yaml.safe_dump({**document, "external": external}))
    for command in (["replay"], ["replay", "--trust"], ["diff", run], ["report"], ["csv"]):
        assert cli(*command, run)[0] == 0
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["scenario.yaml", "bag/metadata.yaml"])
def test_a_python_tag_in_a_runs_yaml_is_not_obeyed(flown, tmp_path, cli, name):
    run = shutil.copytree(flown, tmp_path / "run")
    with (run / name).open("a") as file:
        file.write(f"more: !!python/object/apply:os.mkdir [{tmp_path / 'ran'}]\n")
    assert cli("replay", run)[0] == (2 if name == "scenario.yaml" else 0) and not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["summary.json", "report.html"])
def test_a_report_writes_through_no_link(flown, tmp_path, cli, name):
    run = shutil.copytree(flown, tmp_path / "run")
    (tmp_path / "notes").write_text("mine")
    (run / name).unlink()
    (run / name).symlink_to(tmp_path / "notes")
    assert cli("report", run)[0] == 0 and (tmp_path / "notes").read_text() == "mine"


@needs_ros
def test_the_player_plays_a_run_with_code_only_if_trusted(theirs, live, tmp_path, monkeypatch):
    run = theirs(KINDS["block"])
    player = live.start("node", "player", run, "--speed", 0)
    assert player.wait() == 2 and "thermal.py" in player.output and not (tmp_path / "ran").exists()
    monkeypatch.setenv("ROS_DOMAIN_ID", str(live.domain))
    launched = LaunchedReplay({**DEFAULTS, "bag": str(run), "nodes": "thermal", "speed": "0", "trust": "true"})
    [process] = launched.processes
    assert live.start("node", process.executable, *process.arguments).wait() == 0
    assert launched.ended(process, 0) == ([], "")


@needs_ros
def test_the_player_imports_no_package_but_those_of_ros_messages(tmp_path, monkeypatch):
    from flightgraph.engines.ros.player import is_installed

    (tmp_path / "ordinary/msg").mkdir(parents=True)
    (tmp_path / "ordinary/__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    assert not is_installed("ordinary/msg/Text") and "ordinary" not in sys.modules
    assert is_installed("std_msgs/msg/String") and not is_installed("std_msgs/msg/Absent")
