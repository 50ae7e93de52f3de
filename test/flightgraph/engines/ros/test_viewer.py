"""The viewer node, seen from an ordinary rclpy node."""

import pytest
from helpers.layouts import Layouts
from helpers.live import seconds

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SCENARIO = {
    "vehicle": "x500",
    "start": [0, 0, 2],
    "goal": [0, 30, 2],
    "obstacles": [{"center": [5, 0, 2], "radius": 1}],
    "open_ended": True,
    "duration": 600,
}


def test_late_subscribers_get_everything_that_the_layouts_name(live):
    flight = live.fly(SCENARIO, "--speed", 1)
    markers = live.listen(MarkerArray, "viewer/markers")
    live.until(lambda: markers and markers[-1].markers[0].pose.position.y > 0.1)
    latched, description = (
        live.listen(MarkerArray, "viewer/world", LATCHED),
        live.listen(String, "robot_description", LATCHED),
    )
    live.until(lambda: latched and description)
    plain = live.listen(MarkerArray, "viewer/world")
    live.until(lambda: plain)
    assert plain[0] == latched[0] and latched[0].markers[0].pose.position.x == 5
    assert "rotor_3" in description[0].data

    def types(find, topic):
        return {info.topic_type for info in live.until(lambda: find(f"/{topic}"))}

    layouts = Layouts.shipped()
    for topic, message_type in layouts.shown.items():
        assert types(live.node.get_publishers_info_by_topic, topic) == {message_type}
    for path in layouts.plotted:
        assert types(live.node.get_publishers_info_by_topic, path.partition(".")[0])
    assert [*layouts.goals] == [layouts.scene["publish"]["poseTopic"][1:]]
    for topic, message_type in layouts.sent.items():
        assert types(live.node.get_subscriptions_info_by_topic, topic) == {message_type}
    live.until(lambda: {name[1:] for name, _ in live.node.get_service_names_and_types()} >= {*layouts.services})
    live.trigger("stop")
    assert flight.wait() == 0, flight.output


def test_a_viewer_in_its_own_process_follows_a_namespace_and_never_holds_the_flight_back(live):
    flight = live.fly({**SCENARIO, "namespace": "site"}, "--processes")
    paths = live.listen(MarkerArray, "site/viewer/path")
    live.until(lambda: paths and paths[-1].markers[0].points[-1].y > 1)
    viewer = flight.node_process("site/viewer")
    viewer.suspend()
    try:
        truth = live.listen(Odometry, "site/ground_truth/odom", 1)
        live.until(lambda: truth and seconds(truth[-1].header.stamp) > seconds(truth[0].header.stamp) + 6)
    finally:
        viewer.resume()
    live.trigger("site/stop")
    assert flight.wait() == 0, flight.output


def test_a_viewer_started_by_hand_ends_with_the_flight_and_status_0(live):
    flight = live.fly(SCENARIO, "--paused")
    live.until(lambda: live.node.count_publishers("/recorder/progress"))
    viewer = live.start("node", "viewer", "--run", flight.out, "--ros-args", "-r", "viewer/markers:=second")
    markers = live.listen(MarkerArray, "second")
    live.until(
        lambda: len(markers) > 3 and any(each.ns == "goal" and each.action == each.ADD for each in markers[-1].markers)
    )
    live.trigger("stop")
    assert (flight.wait(), viewer.wait(), viewer.output) == (0, 0, "")


def test_tf_is_live_where_its_messages_are_installed(live):
    tf2 = pytest.importorskip("tf2_msgs.msg", reason="tf2_msgs is not installed")
    live.fly({**SCENARIO, "namespace": "site"}, "--speed", 1)
    moving = live.listen(tf2.TFMessage, "/tf")
    live.until(lambda: moving and moving[-1].transforms[1].transform.translation.y > 0.1)
    static = live.listen(tf2.TFMessage, "/tf_static", LATCHED)
    live.until(lambda: static)
    links = [(each.header.frame_id, each.child_frame_id) for each in moving[-1].transforms]
    assert links == [("map", "site/odom"), ("site/odom", "site/base_link")]
    assert [each.child_frame_id for each in static[0].transforms] == [f"site/rotor_{index}" for index in range(4)]
