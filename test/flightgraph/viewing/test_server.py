"""The Foxglove server, seen by a real WebSocket client."""

import json
import re
import signal
import socket
import struct
import sys
import threading
from contextlib import closing, contextmanager

import pytest
from helpers.live import DEADLINE_S
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

import flightgraph
from flightgraph.bags import cdr
from flightgraph.cli import main

pytest.importorskip("foxglove", reason="foxglove-sdk is not installed")
websockets = pytest.importorskip("websockets.sync.client", reason="websockets is not installed")

GOAL = "geometry_msgs/msg/PoseStamped"
SCENARIO = {
    "vehicle": "x500",
    "start": [0, 0, 2],
    "obstacles": [{"center": [5, 0, 2], "radius": 1}],
    "open_ended": True,
    "duration": 600,
}


class Client:
    """Decodes with nothing but the schemas that the server advertises."""

    def __init__(self, connection):
        self._connection = connection
        self.info = self.next("serverInfo")
        self.channels = {channel["topic"]: channel for channel in self.next("advertise")["channels"]}

    def next(self, kind):
        """A text message by its `op`, or the body of a binary one by its first bytes."""
        while True:
            data = self._connection.recv(DEADLINE_S)
            if isinstance(data, str) and json.loads(data)["op"] == kind:
                return json.loads(data)
            if isinstance(data, bytes) and isinstance(kind, bytes) and data.startswith(kind):
                return data[len(kind) :]

    def time(self):
        return struct.unpack("<Q", self.next(b"\2"))[0] / 1e9

    def subscribe(self, topic):
        channel = self.channels[topic]
        subscription = {"id": channel["id"], "channelId": channel["id"]}
        self._connection.send(json.dumps({"op": "subscribe", "subscriptions": [subscription]}))
        return channel

    def first(self, topic):
        channel = self.subscribe(topic)
        store = get_typestore(Stores.EMPTY)
        store.register(get_types_from_msg(channel["schema"], channel["schemaName"]))
        return store.deserialize_cdr(self.next(struct.pack("<BI", 1, channel["id"]))[8:], channel["schemaName"])

    def publish(self, number, topic, message_type, data):
        channel = {"id": number, "topic": topic, "encoding": "cdr", "schemaName": message_type}
        self._connection.send(json.dumps({"op": "advertise", "channels": [channel]}))
        self._connection.send(struct.pack("<BI", 1, number) + data)


@contextmanager
def connected(url, max_queue=None):
    options = {"subprotocols": ["foxglove.sdk.v1"], "proxy": None, "max_queue": max_queue, "close_timeout": 0.2}
    with websockets.connect(url, **options) as connection:
        yield Client(connection)


def url_of(live, flight):
    return live.until(lambda: re.search(r"ws://127\.0\.0\.1:\d+(?=\s)", flight.output))[0]


@pytest.mark.parametrize("engine", ["direct", "ros"])
def test_a_late_client_gets_the_time_the_world_and_the_vehicle(live, engine):
    flight = live.fly(SCENARIO, "--engine", engine, "--speed", 1, "--foxglove")
    with connected(url_of(live, flight)) as early:
        live.until(lambda: early.time() > 0.1)
    with connected(url_of(live, flight)) as late:
        assert "time" in late.info["capabilities"]
        assert late.first("/viewer/world").markers[0].pose.position.x == 5
        assert "rotor_3" in late.first("/robot_description").data
        assert len(late.first("/tf_static").transforms) == 4
        assert late.first("/tf").transforms[0].transform.translation.z == pytest.approx(2, abs=0.3)
        assert late.first("/ground_truth/odom").child_frame_id == "base_link"
        joined_s = late.time()
        assert 0.1 < joined_s < 600
        live.until(lambda: late.time() > joined_s)
        flight.process.send_signal(signal.SIGINT)
        flight.wait()
    assert flightgraph.load(flight.out).complete


def test_a_clicked_goal_redirects_the_flight_and_nonsense_is_refused(live):
    from trajectory_msgs.msg import MultiDOFJointTrajectory

    flight = live.fly(SCENARIO, "--speed", 1, "--foxglove")
    goals = live.listen(MultiDOFJointTrajectory, "mission/goal")
    goal = cdr.serialize(GOAL, {"header": cdr.header(0, "map"), "pose": {"position": {"x": -3.0, "y": 4.0}}})
    with connected(url_of(live, flight)) as client:
        live.until(lambda: goals)
        for number, (topic, data) in enumerate([("/goal_pose", goal[:20]), ("/odom", goal)]):
            client.publish(number, topic, GOAL, data)
            assert "refused" in client.next("status")["message"]
        client.publish(2, "/goal_pose", "geometry_msgs/PoseStamped", goal)
        live.until(lambda: any(point.transforms[0].translation.y == 4 for point in goals[-1].points))


def test_a_busy_port_gives_way_to_another_which_is_named(capsys):
    from flightgraph.viewing.server import FoxgloveServer

    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with closing(FoxgloveServer({"words": "std_msgs/msg/String"}, (), {}, port)) as server:
            assert f"{server.url} (port {port} is busy)" in capsys.readouterr().err
            with connected(server.url) as client:
                assert list(client.channels) == ["/words"]


def test_a_client_that_stops_reading_holds_up_neither_the_flight_nor_its_end():
    from flightgraph.viewing.server import FoxgloveServer

    text, subscribed = "std_msgs/msg/String", threading.Event()

    class Watched(FoxgloveServer):
        def on_subscribe(self, client, channel):
            subscribed.set()

    def fly():
        with closing(server):
            for stamp in range(5000):
                server.send("words", text, stamp, data)

    server, data = Watched({"words": text}, (), {}, 0), cdr.serialize(text, {"data": "x" * 50_000})
    with connected(server.url, max_queue=1) as client:
        client.subscribe("/words")
        assert subscribed.wait(DEADLINE_S)
        flight = threading.Thread(target=fly, daemon=True)
        flight.start()
        flight.join(DEADLINE_S)
        assert not flight.is_alive()


@pytest.mark.parametrize("engine", ["direct", "ros"])
def test_without_the_sdk_nothing_flies(engine, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "foxglove", None)
    assert main(["fly", "hover", "--engine", engine, "--foxglove", "--out", str(tmp_path / "run")]) == 2
    assert "pip install foxglove-sdk" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()
