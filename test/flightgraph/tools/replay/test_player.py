"""The player in a process of its own, heard over DDS."""

import time

import pytest
from helpers.damage import chunks, flip, spoilt

from flight_core.errors import InputError
from flightgraph import load
from flightgraph.engines.ros.playback import ARGUMENTS, LaunchedReplay
from flightgraph.tools.replay.regression import replay

DEFAULTS = {name: default for name, (default, _) in ARGUMENTS.items()}


def hear(live, player):
    """Resumes it, and gives the roll rates and clock ticks up to its end, and the seconds that they took."""
    from geometry_msgs.msg import Vector3Stamped
    from rosgraph_msgs.msg import Clock

    from flightgraph.engines.ros.ports import kept

    rates, clock = live.listen(Vector3Stamped, "/setpoint/rates", kept(1000)), live.listen(Clock, "/clock", 1000)
    live.until(lambda: clock and all(each.get_publisher_count() for each in live.node.subscriptions))
    assert not rates
    started = time.monotonic()
    live.trigger("/resume")
    live.until(lambda: rates and rates[-1].header.stamp.sec == 2 and clock[-1].clock.sec == 2)
    took_s = time.monotonic() - started
    assert player.wait() == 0, player.output
    return [each.vector.x for each in rates], [each.clock.sec + each.clock.nanosec / 1e9 for each in clock], took_s


def test_it_plays_a_wall_clock_bag_on_simulated_time_and_ends_with_it(live, flown, rerecord):
    bag = rerecord(extra="absent_msgs/msg/Text")
    player = live.start("node", "player", bag, "--scenario", flown / "scenario.yaml", "--speed", 2, "--paused")
    rates, clock, took_s = hear(live, player)
    assert rates == list(load(flown)["setpoint/rates"].value.x)
    assert clock == sorted(clock) and (clock[0], clock[-1]) == (1e-9, 2.0)
    assert took_s > 0.9
    assert "Skipping /chatter" in player.output


def test_live_nodes_give_what_replay_computes(live, flown, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", str(live.domain))
    given = {"nodes": "attitude_controller, esc", "set": "MC_ROLL_P=5.9", "speed": "0", "paused": "true"}
    launched = LaunchedReplay({**DEFAULTS, "bag": str(flown), **given})
    [process] = launched.processes
    rates, _, _ = hear(live, live.start("node", process.executable, *process.arguments))
    assert launched.ended(process, 0) == ([], "")
    assert not replay(flown, params={"MC_ROLL_P": 5.9}, out=tmp_path / "today").passed
    assert rates == list(load(tmp_path / "today")["setpoint/rates"].value.x)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"bag": ""}, "bag:=DIR"),
        ({"nodes": "gateway"}, "taken as given"),
        ({"set": "MC_ROLL_P=5"}, "name the nodes"),
        ({"set": "goal='"}, "closing quotation"),
        ({"rviz": "true"}, "needs rviz2"),
    ],
)
def test_bad_launch_arguments_are_refused(flown, given, words, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=words):
        LaunchedReplay({**DEFAULTS, "bag": str(flown), **given})


def test_it_refuses_a_damaged_bag_and_never_exits_0_on_its_repair(live, flown, tmp_path, cli):
    run = spoilt(flown, tmp_path, lambda data: flip(data, chunks(flown)[1].chunk_start_offset + 500))
    player = live.start("node", "player", run, "--speed", 0)
    assert player.wait() == 2 and "is damaged" in player.output
    cli("report", run)
    player = live.start("node", "player", run, "--speed", 0)
    assert player.wait() == 3 and "has lost messages" in player.output
    with pytest.raises(InputError, match="which live nodes need"):
        LaunchedReplay({**DEFAULTS, "bag": str(run), "nodes": "esc"})
