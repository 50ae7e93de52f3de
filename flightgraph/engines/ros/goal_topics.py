"""One vehicle's goals on the ROS graph: their statuses, their feedback, and the service that cancels one."""

import uuid
from collections.abc import Callable, Sequence
from typing import Any

from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from builtin_interfaces.msg import Time
from unique_identifier_msgs.msg import UUID

from flight_core.errors import InputError
from flight_core.requests import Cancel
from flightgraph.bags.messages import DIAGNOSTICS
from flightgraph.engines.command_messages import CommandReader
from flightgraph.engines.commander import Commander
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.block_node import BlockNode
from flightgraph.graph.goals import ABORTED, ACCEPTED, EXECUTING, Progress

_KEPT_RESULTS = 20
_FEEDBACK_S = 0.1
_CANCELING = "canceling"
OPEN = (ACCEPTED, EXECUTING, _CANCELING)


class GoalTopics:
    def __init__(self, gateway: BlockNode, commander: Commander, vehicle: str) -> None:
        self._gateway, self._commander, self._vehicle = gateway, commander, vehicle
        self.reader = CommandReader(gateway.graph, vehicle)
        self.goals: dict[str, Progress] = {}
        """The open goals and the last results, by id."""
        self.on_progress: list[Callable[[Progress], None]] = []
        self._infos: dict[str, Any] = {}
        self._statuses = gateway.ros.create_publisher(GoalStatusArray, self.local("goal_status"), ports.kept(1))
        self._feedback = ports.publisher(gateway.ros, DIAGNOSTICS, self.local("goal_feedback"), ports.kept(10))
        gateway.ros.create_service(CancelGoal, self.local("cancel_goal"), self._on_cancel)
        gateway.host.every(_FEEDBACK_S, self._give_feedback)

    def local(self, name: str) -> str:
        return self._gateway.local(self._gateway.graph.path(self._vehicle, name))

    def send(self, poses: Sequence[Any], frame: str = "", goal_id: str = "") -> None:
        """Start a goal. One that is refused shows as aborted, and raises the InputError."""
        goal_id, stamp = goal_id or str(uuid.uuid4()), self._gateway.graph.stamp(self._gateway.runner.tick)
        self._infos[goal_id] = GoalInfo(
            goal_id=UUID(uuid=list(uuid.UUID(goal_id).bytes)), stamp=Time(sec=stamp // 10**9, nanosec=stamp % 10**9)
        )
        try:
            self._commander.add(self.reader.goal(goal_id, poses, frame))
        except InputError as error:
            self.report(Progress(self._vehicle, goal_id, ABORTED, str(error)))
            raise
        self.report(Progress(self._vehicle, goal_id, ACCEPTED, poses_left=len(poses)))

    def cancel(self, goal_id: str) -> None:
        self._commander.add(Cancel(self._vehicle, goal_id))
        self.report(self.goals[goal_id]._replace(status=_CANCELING))

    def _on_cancel(self, request: Any, response: Any) -> Any:
        """As action_msgs defines it: a goal by its id, those accepted by a time, or with neither all of them."""
        wanted, stamp = id_of(request.goal_info.goal_id), _pair(request.goal_info.stamp)
        by_id = any(request.goal_info.goal_id.uuid)
        for goal_id in [each.id for each in self.goals.values() if each.status in (ACCEPTED, EXECUTING)]:
            if goal_id == wanted or (_pair(self._infos[goal_id].stamp) <= stamp if any(stamp) else not by_id):
                response.goals_canceling.append(self._infos[goal_id])
                self.cancel(goal_id)
        if not response.goals_canceling:
            known = response.ERROR_GOAL_TERMINATED if wanted in self.goals else response.ERROR_UNKNOWN_GOAL_ID
            response.return_code = known if by_id else response.ERROR_REJECTED
        return response

    def _give_feedback(self) -> None:
        if (pursuit := self._commander.instance.state.goals.get(self._vehicle)) and pursuit.progress.id in self.goals:
            canceling = self.goals[pursuit.progress.id].status == _CANCELING
            self.report(pursuit.progress._replace(status=_CANCELING) if canceling else pursuit.progress)

    def report(self, progress: Progress) -> None:
        before, self.goals[progress.id] = self.goals.get(progress.id), progress
        event, stamp = progress.event, self._gateway.graph.stamp(self._gateway.runner.tick)
        figures = {"distance_remaining": progress.distance_m, "poses_remaining": progress.poses_left}
        values = [(name, repr(x)) for name, x in (figures | {"navigation_time": progress.seconds}).items()]
        self._feedback.publish(ports.EVENTS_CODEC.encode(stamp, (event._replace(values=(*event.values, *values)),)))
        for tell in self.on_progress:
            tell(progress)
        if before is None or before.status != progress.status:
            for ended in [each.id for each in self.goals.values() if each.status not in OPEN][:-_KEPT_RESULTS]:
                del self.goals[ended], self._infos[ended]
            statuses = [
                GoalStatus(goal_info=self._infos[each.id], status=getattr(GoalStatus, f"STATUS_{each.status.upper()}"))
                for each in self.goals.values()
            ]
            self._statuses.publish(GoalStatusArray(status_list=statuses))


def _pair(stamp: Any) -> tuple[int, int]:
    return stamp.sec, stamp.nanosec


def id_of(message: Any) -> str:
    return str(uuid.UUID(bytes=bytes(message.uuid)))
