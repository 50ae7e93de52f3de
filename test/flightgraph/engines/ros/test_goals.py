"""Goals, trajectories and failing services, as a ROS node sees them."""

import subprocess
import sys
from pathlib import Path

import pytest
from helpers.commanded import OPEN
from helpers.live import DEADLINE_S, stopped

from flight_core.status import MODE
from flightgraph.cli import main

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from builtin_interfaces.msg import Duration
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, Pose, PoseStamped, Transform, Vector3
from nav_msgs.msg import Odometry
from std_msgs.msg import Header
from trajectory_msgs.msg import MultiDOFJointTrajectory, MultiDOFJointTrajectoryPoint

from flightgraph.engines.ros.ports import kept

EXAMPLE = Path(__file__).parents[4] / "examples/offboard.py"


def goal(x, frame="map"):
    return PoseStamped(header=Header(frame_id=frame), pose=Pose(position=Point(x=x)))


@pytest.mark.parametrize("options", [(), ("--processes",)], ids=["composed", "processes"])
def test_goals_have_a_status_feedback_and_a_cancel_and_all_commands_replay(live, options):
    lists, feedback = (
        live.listen(GoalStatusArray, "/goal_status", kept(1)),
        live.listen(DiagnosticArray, "/goal_feedback", kept(10)),
    )
    odometry = live.listen(Odometry, "/ground_truth/odom")
    flight = live.fly(OPEN, "--speed", 5, *options)
    goals, trajectories = (
        live.publisher(PoseStamped, "/goal_pose"),
        live.publisher(MultiDOFJointTrajectory, "/cmd_trajectory"),
    )

    def reach(*statuses):
        live.until(lambda: lists and tuple(each.status for each in lists[-1].status_list) == statuses)

    def remaining():
        values = (x for each in feedback for x in each.status[0].values if x.key == "distance_remaining")
        return [float(x.value) for x in values]

    goals.publish(goal(1.0, "camera"))
    reach(aborted := GoalStatus.STATUS_ABORTED)
    assert "the frame 'camera' is not known" in live.until(lambda: feedback)[0].status[0].message

    goals.publish(goal(5000.0))
    reach(aborted, GoalStatus.STATUS_EXECUTING)
    live.until(lambda: any(metres < 4998 for metres in remaining()))
    request = CancelGoal.Request(goal_info=lists[-1].status_list[1].goal_info)
    assert live.call(CancelGoal, "/cancel_goal", request).goals_canceling == [request.goal_info]
    reach(aborted, GoalStatus.STATUS_CANCELED)
    assert live.call(CancelGoal, "/cancel_goal", request).return_code == CancelGoal.Response.ERROR_GOAL_TERMINATED

    goals.publish(goal(2.0, "base_link"))
    reach(aborted, GoalStatus.STATUS_CANCELED, GoalStatus.STATUS_SUCCEEDED)
    points = [
        MultiDOFJointTrajectoryPoint(
            transforms=[Transform(translation=Vector3(z=z))], time_from_start=Duration(sec=sec)
        )
        for sec, z in ((1, 0.0), (4, 2.0))
    ]
    trajectories.publish(MultiDOFJointTrajectory(header=Header(frame_id="base_link"), points=points))
    live.until(lambda: odometry and odometry[-1].pose.pose.position.z > 3.5)

    assert live.trigger("/kill").success
    reply = live.trigger("/takeoff")
    assert not reply.success and "killed" in reply.message
    assert live.trigger("/reset").success
    goals.publish(goal(5000.0))
    live.until(lambda: lists[-1].status_list[-1].status == GoalStatus.STATUS_EXECUTING)
    live.trigger("/stop")
    reach(aborted, GoalStatus.STATUS_CANCELED, GoalStatus.STATUS_SUCCEEDED, aborted)
    assert flight.wait() == 0, flight.output
    assert main(["replay", str(flight.out)]) == 0


def test_the_offboard_example_flies_its_square_and_lands(live):
    modes = live.listen(DiagnosticArray, "/mode")
    flight = live.fly("hover", "--speed", 10, "--set", "open_ended=true", "--set", "duration=3600")
    subprocess.run([sys.executable, EXAMPLE], env=live.environment, check=True, timeout=DEADLINE_S)
    live.until(lambda: modes and modes[-1].status[0].message == "landed")
    run = stopped(live, flight)
    x, y, z = run["ground_truth/odom"].value.position
    assert ((x > 3.5) & (y > 3.5)).any() and (x[-1], y[-1], z[-1]) == pytest.approx((0, 0, 0), abs=0.5)
    assert run["mode"].value.mode[-1] == MODE.landed
    assert main(["replay", str(flight.out)]) == 0
