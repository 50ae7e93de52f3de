"""NavigateToPose and NavigateThroughPoses, with rclpy's action client."""

import pytest
from helpers.commanded import OPEN

from flightgraph.cli import main

pytest.importorskip("nav2_msgs.action", reason="nav2_msgs is not installed")

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point, Pose, PoseStamped
from nav2_msgs.action import NavigateThroughPoses, NavigateToPose
from rclpy.action import ActionClient


def pose(x, z=2.0):
    return PoseStamped(pose=Pose(position=Point(x=x, z=z)))


@pytest.mark.parametrize("options", [(), ("--processes",)], ids=["composed", "processes"])
def test_an_action_is_refused_succeeds_is_cancelled_or_is_aborted(live, options):
    flight, feedback = live.fly(OPEN, "--speed", 5, *options), []
    to_pose = ActionClient(live.node, NavigateToPose, "/navigate_to_pose")
    through = ActionClient(live.node, NavigateThroughPoses, "/navigate_through_poses")

    def answer(future):
        live.until(future.done)
        return future.result()

    def send(client, goal):
        live.until(client.server_is_ready)
        return answer(client.send_goal_async(goal, lambda each: feedback.append(each.feedback)))

    assert not send(to_pose, NavigateToPose.Goal(pose=pose(1.0), behavior_tree="mine.xml")).accepted
    assert not send(through, NavigateThroughPoses.Goal()).accepted

    path = NavigateThroughPoses.Goal()
    getattr(path.poses, "goals", path.poses).extend([pose(10.0), pose(20.0, 4.0)])
    assert answer(send(through, path).get_result_async()).status == GoalStatus.STATUS_SUCCEEDED
    assert {each.number_of_poses_remaining for each in feedback} == {1, 2}
    for each in feedback:
        assert each.distance_remaining == pytest.approx(20.2 - each.current_pose.pose.position.x, abs=0.7)
        assert each.current_pose.header.frame_id == "odom"

    far = NavigateToPose.Goal(pose=pose(5000.0))
    replaced, cancelled = send(to_pose, far), send(to_pose, far)
    assert answer(replaced.get_result_async()).status == GoalStatus.STATUS_ABORTED
    assert answer(cancelled.cancel_goal_async()).goals_canceling
    assert answer(cancelled.get_result_async()).status == GoalStatus.STATUS_CANCELED

    last = send(to_pose, far).get_result_async()
    live.trigger("/stop")
    assert (answer(last).status, answer(last).result.error_msg) == (GoalStatus.STATUS_ABORTED, "the flight ended")
    assert flight.wait() == 0, flight.output
    assert main(["replay", str(flight.out)]) == 0
