"""The same bits in every engine, and a bag that holds all of them."""

import shutil
import subprocess
import sys
from collections import defaultdict

import pytest
from helpers.flights import brief_duration

import flightgraph
from flightgraph.bags.cdr import stamp_of
from flightgraph.bags.reader import read_bag
from flightgraph.base import shipped
from flightgraph.features.catalog import load_graph

pytest.importorskip("rclpy", reason="ROS 2 is not installed")


def lockstep_messages(directory):
    """Our own encoder makes all of them, so equal fields mean equal bytes."""
    graph, messages = load_graph(directory / "scenario.yaml"), defaultdict(list)
    for message in read_bag(directory / "bag", graph.topics):
        messages[message.topic].append(message.data)
    assert messages.keys() == graph.topics.keys()
    return messages


def flown(directory, scenario, **options):
    flightgraph.fly(scenario, out=directory, **options)
    return lockstep_messages(directory)


IN_CI = ("forest", "takeoff_land", "follow", "flip", "wind_gust", "foil_sensor_loss")
"""One of each kind of flight; rules have their own test. The other scenarios are in the long tier."""


@pytest.mark.parametrize(
    "name",
    [name if name in IN_CI else pytest.param(name, marks=pytest.mark.long) for name in shipped.names("scenario")],
)
def test_each_shipped_scenario_has_the_same_bits_on_ros_and_direct(tmp_path, name):
    duration = brief_duration(name)
    assert flown(tmp_path / "a", name, engine="ros", duration=duration) == flown(
        tmp_path / "b", name, duration=duration
    )


def test_one_process_for_each_node_gives_the_same_bits_across_mixed_rates_and_events(tmp_path):
    events = [{"at": 0.3, "set": {"MC_ROLL_P": 5}}, {"at": 0.6, "reset": True}]
    keys = {"vehicle": "rp1", "duration": 1, "events": events}
    assert flown(tmp_path / "a", "forest", engine="ros", processes=True, **keys) == flown(
        tmp_path / "b", "forest", **keys
    )


def test_a_fleet_of_unlike_vehicles_shares_one_clock_with_the_same_bits(tmp_path):
    fleet = {"big": {"start": [0, 0, 2]}, "small": {"vehicle": "rp1", "start": [0, 3, 2], "goal": [1, 3, 2]}}
    scenario = {"vehicle": "x500", "fleet": fleet, "duration": 1.5, "namespace": "site"}
    on_ros = flown(tmp_path / "a", scenario, engine="ros")
    assert on_ros == flown(tmp_path / "b", scenario)
    assert {stamp_of(on_ros[f"site/{name}/verdict"][-1]) for name in fleet} == {1_500_000_000}


def test_five_vehicles_fly_through_ros_by_the_wall_clock_with_the_same_bits(tmp_path):
    """How well they keep the pace is for bench/release.py to say."""
    fleet = {f"v{index}": {"start": [0, 2 * index, 2], "goal": [9, 2 * index, 2]} for index in range(5)}
    scenario = {"vehicle": "x500", "fleet": fleet, "duration": 1}
    assert flown(tmp_path / "a", scenario, engine="ros", speed=1) == flown(tmp_path / "b", scenario)
    assert flightgraph.load(tmp_path / "a").summary["pacing"]["paced_ticks"] >= 60


DEAF_RECORDER = """
import sys
from flightgraph.engines.ros import executable, recorder

class Deaf(recorder.Recorder):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.ros.destroy_subscription(next(each for each in self.ros.subscriptions if each.topic_name == "/battery"))

recorder.Recorder = Deaf
over_dds = ["--ros-args", "-r", "unused:=remapped"]
sys.exit(executable.main("graph", ["--run", sys.argv[1], "--speed", "0", *over_dds]))
"""


def test_a_reader_that_was_never_connected_subscribes_again_and_misses_nothing(tmp_path, live):
    expected = flown(tmp_path / "a", "hover", duration=1)
    (tmp_path / "b").mkdir()
    shutil.copy(tmp_path / "a/scenario.yaml", tmp_path / "b")
    subprocess.run([sys.executable, "-c", DEAF_RECORDER, tmp_path / "b"], env=live.environment, check=True, timeout=90)
    assert lockstep_messages(tmp_path / "b") == expected


def test_another_seed_gives_other_bits(tmp_path):
    assert flown(tmp_path / "a", "hover", duration=0.2) != flown(tmp_path / "b", "hover", duration=0.2, seed=1)


def test_the_bag_holds_every_tick_of_every_topic(tmp_path):
    messages = flown(tmp_path / "run", "forest", engine="ros", vehicle="rp1", duration=0.5)
    rates = {"ground_truth/odom": 1000, "imu": 1000, "odom": 250, "setpoint/safe": 50, "gateway/events": 50}
    for topic, rate in rates.items():
        assert list(map(stamp_of, messages[topic])) == [tick * 10**9 // rate for tick in range(rate // 2 + 1)]


@pytest.mark.long
def test_a_hundred_starts_in_a_row_give_the_same_bits_also_with_both_cores_busy(tmp_path):
    expected = flown(tmp_path / "direct", "forest", duration=2)
    for start in range(100):
        hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2 * (start % 3 == 0))]
        try:
            assert (
                flown(tmp_path / str(start), "forest", engine="ros", processes=start % 10 == 0, duration=2) == expected
            )
        finally:
            for hog in hogs:
                hog.kill()
                hog.wait()
