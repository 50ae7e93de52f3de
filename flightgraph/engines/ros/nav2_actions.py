"""Serves a vehicle's goals as Nav2's NavigateToPose and NavigateThroughPoses. It needs `nav2_msgs`."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from nav2_msgs.action import NavigateThroughPoses, NavigateToPose
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.duration import Duration
from rclpy.task import Future

from flight_core.errors import InputError
from flightgraph.engines.commander import Commander
from flightgraph.engines.ros.block_node import BlockNode
from flightgraph.engines.ros.goal_topics import OPEN, GoalTopics, id_of
from flightgraph.graph.goals import CANCELED, SUCCEEDED, Progress
from flightgraph.graph.wire import ODOM

_ACTIONS = {"navigate_to_pose": NavigateToPose, "navigate_through_poses": NavigateThroughPoses}
_LEAST_M_S = 0.5
"""The time that remains is estimated from no lower a speed."""


def _poses(request: Any) -> list[Any]:
    """After Jazzy, the poses are in a nav_msgs/Goals."""
    return [request.pose] if hasattr(request, "pose") else list(getattr(request.poses, "goals", request.poses))


def _frame(request: Any) -> str:
    return str(request.poses.header.frame_id) if hasattr(getattr(request, "poses", None), "header") else ""


async def _result(action: Any, ended: Any, handle: Any) -> Any:
    progress = await ended
    if progress.status == SUCCEEDED:
        handle.succeed()
    elif progress.status == CANCELED and handle.is_cancel_requested:
        handle.canceled()
    else:
        handle.abort()
        return action.Result(error_msg=progress.reason or "`cancel_goal` ended it")
    return action.Result()


class Nav2Actions:
    def __init__(self, gateway: BlockNode, commander: Commander, goals: GoalTopics, vehicle: str) -> None:
        self._gateway, self._commander, self._goals, self._vehicle = gateway, commander, goals, vehicle
        self._open: dict[str, tuple[Any, Any, Any]] = {}
        """Each goal's handle, its type of action, and the future of its last Progress."""
        goals.on_progress.append(self._on_progress)
        for name, action in _ACTIONS.items():
            ActionServer(
                gateway.ros,
                action,
                goals.local(name),
                execute_callback=id,  # Each goal is given its own.
                goal_callback=partial(self._judge, name),
                handle_accepted_callback=partial(self._start, action),
                cancel_callback=self._cancel,
            )

    def _refusing(self, name: str, act: Callable[[], None]) -> bool:
        try:
            act()
        except InputError as error:
            self._gateway.ros.get_logger().warning(f"refused on {name}: {error}")
            self._commander.note_refusal(name, error, self._vehicle)
            return True
        return False

    def _judge(self, name: str, request: Any) -> Any:
        def check() -> None:
            if request.behavior_tree:
                raise InputError("behavior trees are not supported; leave behavior_tree empty")
            self._commander.check(self._goals.reader.goal("", _poses(request), _frame(request)))

        return GoalResponse.REJECT if self._refusing(name, check) else GoalResponse.ACCEPT

    def _start(self, action: Any, handle: Any) -> None:
        request, goal_id = handle.request, id_of(handle.goal_id)
        self._open[goal_id] = handle, action, (ended := Future())
        handle.execute(partial(_result, action, ended))
        self._refusing("a goal", lambda: self._goals.send(_poses(request), _frame(request), goal_id))

    def _cancel(self, handle: Any) -> Any:
        goal_id = id_of(handle.goal_id)
        refused = goal_id not in self._open or self._refusing("a cancel", partial(self._goals.cancel, goal_id))
        return CancelResponse.REJECT if refused else CancelResponse.ACCEPT

    def _on_progress(self, progress: Progress) -> None:
        if progress.id in self._open and progress.status not in OPEN:
            self._open.pop(progress.id)[2].set_result(progress)
        elif progress.id in self._open and math.isfinite(progress.distance_m):
            handle, action, _ = self._open[progress.id]
            handle.publish_feedback(self._feedback(action.Feedback(), progress))

    def _feedback(self, feedback: Any, progress: Progress) -> Any:
        sensed, current = self._commander.situation(self._vehicle).state, feedback.current_pose
        current.header.frame_id = self._gateway.graph.path(self._vehicle, ODOM)
        current.header.stamp.sec, current.header.stamp.nanosec = divmod(round(self._commander.time_s * 1e9), 10**9)
        place, turn = current.pose.position, current.pose.orientation
        (place.x, place.y, place.z), (turn.w, turn.x, turn.y, turn.z) = sensed.position, sensed.orientation
        feedback.distance_remaining = progress.distance_m
        feedback.navigation_time = Duration(seconds=progress.seconds).to_msg()
        left_s = progress.distance_m / max(_LEAST_M_S, math.hypot(*sensed.linear))
        feedback.estimated_time_remaining = Duration(seconds=left_s).to_msg()
        if hasattr(feedback, "number_of_poses_remaining"):
            feedback.number_of_poses_remaining = progress.poses_left
        return feedback
