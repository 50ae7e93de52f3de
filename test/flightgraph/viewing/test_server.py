"""The Foxglove server, seen by a real WebSocket client."""

import json
import math
import signal
import socket
import struct
import sys
import threading
import time
from contextlib import closing, contextmanager

import psutil
import pytest
from helpers.live import DEADLINE_S, foxglove_url
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

import flightgraph
from flightgraph.bags import cdr
from flightgraph.cli import main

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
        self._connection, self.services, self.warnings = connection, {}, []
        self.info = self.next("serverInfo")
        self.channels = {channel["topic"]: channel for channel in self.next("advertise")["channels"]}

    def next(self, kind):
        """A text message by its `op`, or the body of a binary one by its first bytes."""
        while True:
            data = self._connection.recv(DEADLINE_S)
            if isinstance(data, str):
                said = json.loads(data)
                self.services |= {each["name"]: each for each in said.get("services", [])}
                self.warnings += [said["message"]] if said["op"] == "status" else []
                if said["op"] == kind:
                    return said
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

    def say(self, op, **fields):
        self._connection.send(json.dumps({"op": op, **fields}))

    def call(self, name):
        while name not in self.services:
            self.next("advertiseServices")
        service = self.services[name]
        head = struct.pack("<III3s", service["id"], 77, 3, b"cdr")
        self._connection.send(b"\2" + head + b"\0\1\0\0\0")
        store = get_typestore(Stores.EMPTY)
        store.register(get_types_from_msg(service["response"]["schema"], "std_srvs/msg/Reply"))
        return store.deserialize_cdr(self.next(b"\3" + head), "std_srvs/msg/Reply")

    def parameters(self, **changes):
        """Return all parameters, or else make these changes and return what they are then."""
        if changes:
            self.say("setParameters", parameters=[{"name": x, "value": y} for x, y in changes.items()], id="mine")
        else:
            self.say("getParameters", parameterNames=[], id="mine")
        while (answer := self.next("parameterValues")).get("id") != "mine":
            pass
        return {each["name"]: each["value"] for each in answer["parameters"]}

    def publish(self, number, topic, message_type, data):
        channel = {"id": number, "topic": topic, "encoding": "cdr", "schemaName": message_type}
        self._connection.send(json.dumps({"op": "advertise", "channels": [channel]}))
        self._connection.send(struct.pack("<BI", 1, number) + data)


@contextmanager
def connected(url, max_queue=None, protocol="foxglove.sdk.v1", **options):
    options |= {"subprotocols": [protocol], "proxy": None, "max_queue": max_queue, "close_timeout": 0.2}
    with websockets.connect(url, **options) as connection:
        yield Client(connection)


@pytest.mark.parametrize("engine", ["direct", "ros"])
def test_a_late_client_gets_the_time_the_world_and_the_vehicle(live, engine):
    flight = live.fly(SCENARIO, "--engine", engine, "--speed", 1, "--foxglove")
    with connected(foxglove_url(live, flight), protocol="foxglove.websocket.v1") as early:
        live.until(lambda: early.time() > 0.1)
    with connected(foxglove_url(live, flight)) as late:
        assert ("clientPublish" in late.info["capabilities"]) == (engine == "ros")
        assert "time" in late.info["capabilities"] and late.info["metadata"]["ROS_DISTRO"]
        assert {each.message for each in late.first("/diagnostics").status} == {"running"}
        assert late.first("/viewer/world").markers[0].pose.position.x == 5
        assert "rotor_3" in late.first("/robot_description").data
        assert len(late.first("/tf_static").transforms) == 4
        assert late.first("/tf").transforms[1].transform.translation.z == pytest.approx(2, abs=0.3)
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
    with connected(foxglove_url(live, flight)) as client:
        live.until(lambda: goals)
        for number, (topic, data) in enumerate([("/goal_pose", goal[:20]), ("/odom", goal)]):
            client.publish(number, topic, GOAL, data)
            assert "refused" in client.next("status")["message"]
        client.publish(2, "/goal_pose", "geometry_msgs/PoseStamped", goal)
        live.until(lambda: any(point.transforms[0].translation.y == 4 for point in goals[-1].points))


@pytest.mark.parametrize("options", [[], ["--processes"]], ids=str)
def test_services_parameters_and_a_click_beside_a_member_reach_the_flight_and_replay(live, options):
    fleet = {"a": {}, "b": {"start": [0, 4, 3]}}
    flight = live.fly(
        {**SCENARIO, "namespace": "site", "fleet": fleet}, "--paused", "--foxglove", "--speed", 1, *options
    )
    with connected(foxglove_url(live, flight)) as client:
        before = client.parameters()
        assert before["site/b/MC_ROLL_P"] == before["site/a/MC_ROLL_P"] != 5.5
        for name, value, why in [
            ("site/b/MC_ROLL_P", -1, "MC_ROLL_P"),
            ("site/b/MC_ROLL_P", "fast", "MC_ROLL_P"),
            ("site/b/IMU_LATENCY", 0.01, "cannot change in flight"),
        ]:
            assert client.parameters(**{name: value, "site/a/MC_ROLL_P": 5.5}) == {
                each: before[each] for each in (name, "site/a/MC_ROLL_P")
            }
            assert why in client.warnings.pop()
        assert client.parameters(MC_ROL_P=1) == {} and "MC_ROL_P" in client.warnings.pop()
        client.say("subscribeParameterUpdates", parameterNames=["site/b/MC_ROLL_P"])
        assert client.parameters(**{"site/b/MC_ROLL_P": 5.5}) == {"site/b/MC_ROLL_P": 5.5}

        refusal = client.call("/site/a/follow")
        assert not refusal.success and "follow" in refusal.message
        live.until(lambda: client.first("/tf"))
        click = {
            "header": cdr.header(0, "site/b/base_link"),
            "pose": {"position": {"x": -2.0, "z": 1e-16}, "orientation": {"w": 1}},
        }
        client.publish(1, "/site/b/goal_pose", GOAL, cdr.serialize(GOAL, click))
        client.parameters()  # Which is answered after the click has been taken.
        assert client.call("/site/resume").success
        assert client.next("parameterValues")["parameters"] == [
            {"name": "site/b/MC_ROLL_P", "value": 5.5, "type": "float64"}
        ]
        live.until(lambda: client.first("/site/b/route/path").poses)
        assert client.call("/site/stop").success
        flight.wait()
    run = flightgraph.load(flight.out)
    assert [(each.vehicle, each.values) for _, each in run.events if each.name == "set"] == [
        ("b", (("MC_ROLL_P", "5.5"),))
    ]
    assert math.dist([axis[-1] for axis in run["b/mission/goal"].value.position], (-2, 4, 3)) < 0.1
    assert main(["replay", str(flight.out)]) == 0


TEXT = "std_msgs/msg/String"


@contextmanager
def serving(port=0):
    from flightgraph.viewing.server import FoxgloveServer

    with closing(FoxgloveServer({"words": TEXT, "robot_description": TEXT}, port=port)) as server:
        yield server


def test_a_busy_port_gives_way_to_another_which_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as busy, serving(port := busy.getsockname()[1]) as server:
        assert f"{server.url} (port {port} is busy)" in capsys.readouterr().err
        with connected(server.url) as client:
            assert list(client.channels) == ["/words", "/robot_description"]


def test_it_listens_on_loopback_only():
    with serving() as server:
        listening = [each.laddr for each in psutil.Process().net_connections() if each.status == psutil.CONN_LISTEN]
        assert [ip for ip, port in listening if server.url.endswith(f":{port}")] == ["127.0.0.1"]


@pytest.mark.parametrize(
    "origin",
    [
        "https://example.com",
        "null",
        "http://localhost.example.com",
        "https://app.foxglove.dev.example",
        "http://app.foxglove.dev",
    ],
)
def test_a_foreign_page_cannot_connect_unless_it_is_listed(origin, capsys, monkeypatch):
    with serving() as server:
        with pytest.raises(Exception, match="HTTP 403"), connected(server.url, origin=origin):
            pass
        assert f"{origin!r}; if it is yours, list it in FLIGHTGRAPH_VIEWER_ORIGINS" in capsys.readouterr().err
        monkeypatch.setenv("FLIGHTGRAPH_VIEWER_ORIGINS", f"https://other.example {origin}")
        with connected(server.url, origin=origin) as client:
            assert client.channels


@pytest.mark.parametrize("origin", ["http://localhost:8080", "http://127.0.0.1", "file://", "https://app.foxglove.dev"])
def test_the_viewers_own_pages_can_connect(origin):
    with serving() as server, connected(server.url, origin=origin) as client:
        assert client.channels


def test_the_scene_comes_again_and_again_but_samples_do_not():
    with serving() as server, connected(server.url) as client:
        for topic in ("words", "robot_description"):
            server.send(topic, TEXT, 0, topic.encode())
            client.subscribe(f"/{topic}")
        assert [client.next(b"\1")[12:] for _ in range(2)] == [b"robot_description"] * 2


def test_nonsense_is_answered_with_a_warning_and_the_connection_lasts():
    with serving() as server, connected(server.url) as client:
        subscriptions = [{"id": -1, "channelId": 1}], [{"id": 1, "channelId": 9}], 7
        requests = [{"op": "subscribe", "subscriptions": each} for each in subscriptions] + [{"op": "fetchAsset"}, []]
        for data in ["{", b"", b"\1\0\0\0\0", *map(json.dumps, requests)]:
            client._connection.send(data)
            assert client.next("status")["message"].startswith("refused")
        server.send("robot_description", TEXT, 0, cdr.serialize(TEXT, {"data": "here"}))
        assert client.first("/robot_description").data == "here"


def test_a_client_that_stops_reading_holds_up_neither_the_flight_nor_its_end():
    def fly():
        for stamp in range(5000):
            server.send("words", TEXT, stamp, bytes(50_000))
            time.sleep(0)
        server.close()

    with serving() as server, connected(server.url, max_queue=1) as client:
        client.subscribe("/words")
        client.say("anything")
        client.next("status")  # So it has subscribed.
        flight = threading.Thread(target=fly, daemon=True)
        flight.start()
        flight.join(DEADLINE_S)
        assert not flight.is_alive()


@pytest.mark.parametrize("engine", ["direct", "ros"])
def test_without_the_extra_nothing_flies(engine, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "websockets", None)
    assert main(["fly", "hover", "--engine", engine, "--foxglove", "--out", str(tmp_path / "run")]) == 2
    assert "pip install 'websockets" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()
