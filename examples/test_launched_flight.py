"""A launch_pytest test to copy: it launches a flight, commands it over ROS, and checks the recorded run.

    python3 -m pytest test_launched_flight.py

It needs a sourced workspace in which flightgraph is built. Add your own nodes to `flight`.
"""

import time

import launch_pytest
import pytest
import rclpy
from geometry_msgs.msg import PoseStamped
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.substitutions import PathJoinSubstitution
from launch_pytest.actions import ReadyToTest
from launch_ros.substitutions import FindPackageShare
from nav_msgs.msg import Odometry
from std_srvs.srv import Trigger

import flightgraph

SCENARIO = "{vehicle: x500, start: [0, 0, 2], open_ended: true, duration: 3600}"
GOAL_X_M = 4.0


@launch_pytest.fixture
def flight(tmp_path):
    (tmp_path / "scenario.yaml").write_text(SCENARIO)
    arguments = {
        "scenario": str(tmp_path / "scenario.yaml"),
        "out": str(tmp_path / "run"),
        "namespace": "uav",
        "speed": "5",
        "shutdown": "false",  # launch_pytest ends the launch, at the test's `yield`.
    }
    launch_file = PathJoinSubstitution([FindPackageShare("flightgraph"), "launch", "vff.launch.py"])
    return LaunchDescription([IncludeLaunchDescription(launch_file, launch_arguments=arguments.items()), ReadyToTest()])


@pytest.fixture
def node():
    rclpy.init()
    node = rclpy.create_node("tester", namespace="uav")
    yield node
    node.destroy_node()
    rclpy.shutdown()


def spin_until(node, condition, timeout_s=90.0):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        rclpy.spin_once(node, timeout_sec=0.05)


@pytest.mark.launch(fixture=flight)
def test_the_vehicle_flies_to_a_goal(node, tmp_path):
    states = []
    node.create_subscription(Odometry, "ground_truth/odom", states.append, 10)
    goals, stop = node.create_publisher(PoseStamped, "goal_pose", 10), node.create_client(Trigger, "stop")
    spin_until(node, lambda: states and stop.service_is_ready())

    goal = PoseStamped()
    goal.header.frame_id, goal.pose.position.x, goal.pose.position.z = "map", GOAL_X_M, 2.0
    sender = node.create_timer(0.2, lambda: goals.publish(goal))  # Until it moves: DDS drops what precedes a match.
    spin_until(node, lambda: states[-1].pose.pose.position.x > 0.5)
    sender.cancel()
    spin_until(node, lambda: abs(states[-1].pose.pose.position.x - GOAL_X_M) < 0.1)
    spin_until(node, stop.call_async(Trigger.Request()).done)

    yield  # The launch shuts down here, and the run is then complete.
    run = flightgraph.load(tmp_path / "run")
    assert run["ground_truth/odom"].value.position.x[-1] == pytest.approx(GOAL_X_M, abs=0.5)
    assert run["ground_truth/odom"].value.position.z.min() > 1.5
