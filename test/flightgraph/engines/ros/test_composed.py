"""Composed nodes hand samples over in memory, and look from outside as nodes on DDS do."""

import signal
import subprocess
import sys

import pytest

import flightgraph
from flightgraph.bags.reader import read_bag
from flightgraph.features.catalog import load_graph

pytest.importorskip("rclpy", reason="ROS 2 is not installed")


def connections(live, graph):
    """By node, what `ros2 node info` shows."""
    questions = ("publisher", "subscriber", "service")
    present = {name for name, _ in live.node.get_node_names_and_namespaces()}
    return {
        name: [sorted(getattr(live.node, f"get_{each}_names_and_types_by_node")(name, "/")) for each in questions]
        for name in [*(node.name for node in graph.nodes), "recorder"]
        if name in present
    }


def started_paused(live, *arguments):
    out = live.folder / f"run{len(arguments)}"
    out.mkdir()
    (out / "scenario.yaml").write_bytes((live.folder / "flown/scenario.yaml").read_bytes())
    return live.start("node", "graph", "--run", out, "--speed", "0", "--paused", *arguments, out=out)


def test_each_node_has_the_connections_that_it_has_over_dds(live):
    from nav_msgs.msg import Odometry

    flightgraph.fly("forest", duration=0.2, out=live.folder / "flown")
    graph = load_graph(live.folder / "flown/scenario.yaml")
    with_a_remap = started_paused(live, "--ros-args", "-r", "unused:=remapped")
    live.trigger("/step")
    heard = live.listen(Odometry, "/ground_truth/odom")
    live.until(lambda: live.trigger("/step") and heard)
    over_dds = live.until(lambda: len(found := connections(live, graph)) == len(graph.nodes) + 1 and found)
    assert ("/esc/rotors", ["sensor_msgs/msg/JointState"]) in over_dds["plant"][1]
    live.trigger("/stop")
    assert with_a_remap.wait() == 0
    live.until(lambda: not connections(live, graph))

    started_paused(live)
    live.until(lambda: connections(live, graph) == over_dds)


def test_an_outside_subscriber_misses_no_message_of_a_flight_that_goes_flat_out(live):
    from rclpy.qos import QoSProfile

    from flightgraph.engines.ros.ports import message_class

    keys = {"vehicle": "rp1", "duration": 3}
    graph, heard = load_graph("forest", keys), {}
    for name, topic in graph.topics.items():
        kind, heard[name] = message_class(topic.codec.message_type), []
        live.node.create_subscription(kind, f"/{name}", heard[name].append, QoSProfile(depth=4000), raw=True)
    flight = live.fly("forest", "--set", "vehicle=rp1", "--set", "duration=3")
    flight.wait()
    recorded = {name: [] for name in graph.topics}
    for message in read_bag(flight.out / "bag", graph.topics):
        recorded[message.topic].append(message.data)
    live.until(lambda: all(len(heard[name]) >= len(own) for name, own in recorded.items()))
    for name, own in recorded.items():
        assert [data[: len(wanted)] for data, wanted in zip(heard[name], own, strict=True)] == own, name


SPECTATOR = """
import rclpy
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile

rclpy.init()
node, kept = rclpy.create_node("spectator"), QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
node.create_subscription(Odometry, "/ground_truth/odom", lambda message: print("heard", flush=True), kept)
rclpy.spin(node)
"""


def test_a_subscriber_that_is_stopped_does_not_hold_the_flight(live):
    flightgraph.fly("forest", out=live.folder / "flown")
    flight = started_paused(live)
    with subprocess.Popen([sys.executable, "-c", SPECTATOR], env=live.environment, stdout=subprocess.PIPE) as spectator:
        try:
            assert spectator.stdout.readline()
            spectator.send_signal(signal.SIGSTOP)
            live.trigger("/resume")
            assert flight.wait() == 0
        finally:
            spectator.kill()
