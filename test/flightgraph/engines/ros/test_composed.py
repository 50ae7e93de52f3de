"""Composed nodes hand samples over in memory, and look from outside as nodes on DDS do."""

import shutil
import signal
import subprocess
import sys

import pytest

import flightgraph
from flightgraph.bags.reader import read_bag
from flightgraph.features.catalog import load_graph

pytest.importorskip("rclpy", reason="ROS 2 is not installed")


def connections(live, namespace):
    """By node, what `ros2 node info` shows, without the namespace."""
    ask = [getattr(live.node, f"get_{each}_names_and_types_by_node") for each in ("publisher", "subscriber", "service")]
    return {
        name: [sorted((topic.removeprefix(own), types) for topic, types in each(name, own)) for each in ask]
        for name, own in live.node.get_node_names_and_namespaces()
        if own == f"/{namespace}"
    }


def started_paused(live, namespace, *arguments):
    flightgraph.fly("forest", namespace=namespace, out=live.folder / f"flown_{namespace}")
    (out := live.folder / f"run_{namespace}").mkdir()
    shutil.copy(live.folder / f"flown_{namespace}/scenario.yaml", out)
    return live.start("node", "graph", "--run", out, "--speed", "0", "--paused", *arguments, out=out)


def test_each_node_has_the_connections_that_it_has_over_dds(live):
    started_paused(live, "composed")
    started_paused(live, "dds", "--ros-args", "-r", "unused:=remapped")

    def agree():
        composed, over_dds = connections(live, "composed"), connections(live, "dds")
        is_whole = "viewer" in composed and "/esc/rotors" in dict(composed["plant"][1])
        return is_whole and composed == over_dds

    live.trigger("/composed/step")
    live.trigger("/dds/step")
    assert live.until(agree)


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
node.create_subscription(Odometry, "/site/ground_truth/odom", lambda message: print("heard", flush=True), kept)
rclpy.spin(node)
"""


def test_a_subscriber_that_is_stopped_does_not_hold_the_flight(live):
    flight = started_paused(live, "site")
    with subprocess.Popen([sys.executable, "-c", SPECTATOR], env=live.environment, stdout=subprocess.PIPE) as spectator:
        try:
            assert spectator.stdout.readline()
            spectator.send_signal(signal.SIGSTOP)
            live.trigger("/site/resume")
            assert flight.wait() == 0
        finally:
            spectator.kill()
