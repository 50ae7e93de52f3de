"""Real processes that die, stall, are interrupted or get in each other's way."""

import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers.live import has_ended, seconds

import flightgraph
from flightgraph.cli import main
from flightgraph.engines.ros.network import confinement

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from geometry_msgs.msg import Vector3Stamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock

LONG = {"vehicle": "x500", "start": [0, 0, 2], "duration": 3600}
EXAMPLE_NODE = Path(__file__).parents[4] / "examples" / "attitude_node.py"


def flying(live, *arguments, after_s=0.5, scenario=LONG):
    clock = live.listen(Clock, "/clock", 1)
    flight = live.fly(scenario, *arguments)
    live.until(lambda: clock and seconds(clock[-1].clock) > after_s)
    return flight, clock


@pytest.mark.parametrize("victim", ["rate_controller", "recorder"])
def test_killing_a_node_ends_the_run_with_status_3_and_its_name_and_leaves_the_bag(live, victim):
    progress = live.listen(Clock, "/recorder/progress", 1)
    flight, _ = flying(live, "--processes", "--speed", 1)
    live.until(lambda: progress and seconds(progress[-1].clock) > 2.0)
    recorded_s, children = seconds(progress[-1].clock), flight.children()
    flight.node_process(victim).kill()
    killed = time.monotonic()

    assert flight.wait() == 3
    assert time.monotonic() - killed < 5.0
    assert f"node {victim} died" in flight.output
    assert not any(child.is_running() for child in children)
    assert flight.summary["cut_short"]
    assert flightgraph.load(flight.out)["ground_truth/odom"].time[-1] > recorded_s - 1.0
    assert (flight.out / "report.html").exists()
    assert main(["replay", str(flight.out)]) != 0


def test_killing_the_composed_graph_is_reported_too(live):
    flight, _ = flying(live, "--speed", 1, after_s=1.5)
    flight.children()[0].kill()
    assert flight.wait() == 3
    assert flight.summary["outcome"] == "broken"
    assert flight.summary["sim_time"] > 0.5


@pytest.mark.parametrize("options", [[], ["--processes"]])
def test_killing_the_command_leaves_no_node_behind(live, options):
    flight, _ = flying(live, "--speed", 1, *options)
    children = flight.children()
    flight.process.kill()

    live.until(lambda: all(map(has_ended, children)))
    assert flightgraph.load(flight.out).sim_time > 0.0


def test_killing_the_process_that_forked_the_nodes_ends_them_and_breaks_the_run(live):
    flight, _ = flying(live, "--processes", "--speed", 1)
    children = flight.children()
    flight.node_process("plant").parent().kill()
    assert flight.wait() == 3
    assert "the process that started the nodes died" in flight.output
    live.until(lambda: all(map(has_ended, children)))


@pytest.mark.long
def test_a_stopped_node_is_waited_for_and_nothing_is_lost(live):
    flight, _ = flying(live, "--processes", "--speed", 1, scenario={**LONG, "duration": 6})
    node = flight.node_process("attitude_controller")
    node.suspend()
    live.until(lambda: "waiting for node attitude_controller" in flight.output)
    node.resume()
    assert flight.wait() == 0, flight.output
    flightgraph.fly(LONG, duration=6, out=live.folder / "direct")
    assert main(["diff", str(flight.out), str(live.folder / "direct")]) == 0


@pytest.mark.parametrize("option", ["--engine=ros", "--engine=direct", "--processes"])
def test_ctrl_c_closes_the_bag_and_writes_the_report(live, option):
    flight = live.fly(LONG, option, "--speed", 1)
    live.until(lambda: any(path.stat().st_size > 30_000 for path in flight.out.glob("bag/*.mcap")))
    flight.process.send_signal(signal.SIGINT)
    flight.process.send_signal(signal.SIGINT)
    assert flight.wait() == 1
    assert (flight.summary["outcome"], flight.summary["cut_short"]) == ("interrupted", False)
    assert (flight.out / "report.html").exists()
    assert main(["replay", str(flight.out)]) == 0


@pytest.mark.parametrize("engine", ["ros", "direct"])
def test_a_full_disk_breaks_the_run_and_what_was_written_opens(live, engine):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    flight = live.fly(LONG, "--engine", engine, preexec_fn=limit_file_size)
    assert flight.wait() == 3
    assert "the recorder cannot write" in flight.output
    assert "Traceback" not in flight.output
    assert main(["report", str(flight.out)]) == 0
    assert flight.summary["cut_short"]
    assert flight.summary["sim_time"] > 2.0


def test_a_second_flight_moves_to_a_free_domain_and_says_so(live):
    first, _ = flying(live, "--speed", 1)
    odometry = live.listen(Odometry, "/ground_truth/odom", 100)
    second = live.fly({**LONG, "start": [50, 0, 2], "duration": 3})
    live.until(lambda: second.process.poll() is not None and odometry)
    assert second.wait() == 0
    assert f"export ROS_DOMAIN_ID={live.domain + 1}" in second.output
    assert max(each.pose.pose.position.x for each in odometry) < 1.0
    assert first.process.poll() is None


def test_a_flight_in_another_namespace_shares_the_domain_but_not_the_clock(live):
    flying(live, "--speed", 1)
    clock, odometry = live.listen(Clock, "/uav2/clock"), live.listen(Odometry, "/uav2/ground_truth/odom")
    live.fly({**LONG, "namespace": "uav2"}, "--speed", 1)
    live.until(lambda: clock and odometry)
    assert odometry[0].child_frame_id == "uav2/base_link"
    assert live.node.count_publishers("/clock") == 1


def test_a_flight_with_no_namespace_also_stays_in_the_domain_of_one_that_has(live):
    first = live.listen(Odometry, "/uav2/ground_truth/odom")
    live.fly({**LONG, "namespace": "uav2"}, "--speed", 1)
    live.until(lambda: first)
    clock, second = live.listen(Clock, "/flight/clock"), live.fly(LONG, "--speed", 1)
    live.until(lambda: clock)
    assert "this one's clock is /flight/clock" in second.output


def test_a_second_publisher_on_a_loop_topic_is_named_and_refused(live):
    flight, _ = flying(live, "--speed", 1)
    live.keep_publishing("/setpoint/rates", Vector3Stamped())
    live.until(lambda: flight.process.poll() is not None)
    assert flight.wait() == 3
    assert "/setpoint/rates has a second publisher" in flight.summary["reason"]
    assert "/observer" in flight.summary["reason"]


def test_by_default_a_flight_listens_on_loopback_only_and_uses_no_shared_memory(live):
    live.environment = {
        name: value
        for name, value in live.environment.items()
        if "PROFILES_FILE" not in name and "DISCOVERY" not in name
    }
    flight, _ = flying(live, "--speed", 1)
    [graph] = flight.children()
    assert {each.laddr.ip for each in graph.net_connections("inet")} == {"127.0.0.1"}
    assert not [each.path for each in graph.memory_maps() if each.path.startswith("/dev/shm/fast")]


@pytest.mark.parametrize(
    ("given", "confined"),
    [
        ({}, True),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}, True),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_DISTRO": "jazzy"}, True),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_DISTRO": "jazzy", "FLIGHTGRAPH_NETWORK": "1"}, False),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}, False),
        ({"FASTDDS_DEFAULT_PROFILES_FILE": str(Path("mine.xml"))}, False),
    ],
)
def test_the_users_own_network_settings_are_left_alone(given, confined):
    assert bool(confinement(given)) == confined


def test_killing_a_node_that_the_user_started_is_noticed_although_dds_still_counts_it(live):
    node = subprocess.Popen([sys.executable, EXAMPLE_NODE], env=live.environment)
    try:
        flight, _ = flying(live, "--speed", 1, after_s=1.0, scenario={**LONG, "external": ["attitude_controller"]})
    finally:
        node.kill()
    killed = time.monotonic()
    assert flight.wait() == 3
    assert time.monotonic() - killed < 5.0
    assert flight.summary["reason"] == "node attitude_controller died"
    node.wait()
