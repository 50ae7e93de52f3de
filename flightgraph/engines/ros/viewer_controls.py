"""What a Foxglove client may do to a flight. All of it reaches the gateway as from any outside node, so it replays."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rclpy.node import NodeNameNonExistentError
from rclpy.serialization import serialize_message
from std_srvs.srv import Trigger

from flight_core.errors import known
from flight_core.quaternion import Quat, multiply, rotate
from flight_core.requests import set_event, set_values
from flight_core.signals import Event
from flight_core.vector import Vec3, add
from flightgraph.bags import cdr
from flightgraph.bags.messages import POSE, TWIST
from flightgraph.engines.recording import Recording
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.member import Member
from flightgraph.graph.gateway import REFUSED
from flightgraph.graph.wire import WORLD
from flightgraph.params.resolver import checked

_TOPICS = {"goal_pose": POSE, "cmd_vel": TWIST}
_ON_THE_PLANE_M = 1e-6
"""A click's z is 0 but for rounding."""


class ViewerControls:
    def __init__(self, member: Member, recording: Recording) -> None:
        self._member, self._graph, graph = member, member.graph, member.graph
        self.topics = {graph.path(vehicle, name): kind for vehicle in graph.declared for name, kind in _TOPICS.items()}
        self._publishers = {
            name: ports.publisher(member.ros, kind, member.local(name), 10) for name, kind in self.topics.items()
        }
        self.services: list[str] = []
        self._clients: dict[str, Any] = {}
        self._owners = {
            graph.path(vehicle, name): (vehicle, name)
            for vehicle, declared in graph.declared.items()
            for name in sorted(declared.keys() - graph.idle_parameters(vehicle))
        }
        self._values = {full: graph.values[vehicle][name] for full, (vehicle, name) in self._owners.items()}
        self._picture, self._server = recording.picture, recording.serve(self)
        recording.samples.listeners.append(self._hear)
        member.host.every(0.02, self._server.serve_requests)
        member.host.every(0.25, self._find_services)

    def _find_services(self) -> None:
        ros = self._member.ros
        for node in (self._graph.timekeeper, self._graph.gateway) if self._server.clients else ():
            namespace, _, name = node.name.rpartition("/")
            with suppress(NodeNameNonExistentError):  # It has not been discovered yet.
                for service, kinds in ros.get_service_names_and_types_by_node(name, f"/{namespace}"):
                    if kinds == ["std_srvs/srv/Trigger"] and service[1:] not in self._clients:
                        self._clients[service[1:]] = ros.create_client(Trigger, service)
        waiting = [name for name in self._clients if name not in self.services]
        self.services += [name for name in waiting if self._clients[name].service_is_ready()]

    def _hear(self, event: Event) -> None:
        if event.name == REFUSED:
            self._server.warn(f"refused: {event.message}")
        elif event.name == "set":
            self._server.tell_parameters(self._note(event))

    def _note(self, change: Event) -> dict[str, Any]:
        changed = {
            full: checked({name: value}, self._graph.declared[vehicle])[name]
            for vehicle in self._graph.declared
            for name, value in set_values(change).items()
            if change.vehicle in ("", vehicle) and (full := self._graph.path(vehicle, name)) in self._owners
        }
        self._values |= changed
        return changed

    def publish(self, topic: str, message: Any) -> None:
        if self.topics[topic] == POSE:
            self._into_world(message)
        self._publishers[topic].publish(bytes(cdr.typestore().serialize_cdr(message, self.topics[topic])))

    def _into_world(self, goal: Any) -> None:
        """A viewer gives a click in the frame that its camera follows, at a z of 0, which still means no height."""
        if frame := self._picture.frames().get(goal.header.frame_id):
            (origin, turn), place, facing = frame, goal.pose.position, goal.pose.orientation
            place.x, place.y, z = add(origin, rotate(turn, Vec3(place.x, place.y, place.z)))
            facing.w, facing.x, facing.y, facing.z = multiply(turn, Quat(facing.w, facing.x, facing.y, facing.z))
            goal.header.frame_id, place.z = WORLD, z if abs(place.z) > _ON_THE_PLANE_M else 0.0

    def call(self, service: str, reply: Callable[[bytes], None]) -> None:
        future = self._clients[service].call_async(Trigger.Request())
        future.add_done_callback(lambda done: reply(serialize_message(done.result())))

    def parameters(self) -> dict[str, Any]:
        return self._values

    def set_parameters(self, values: dict[str, Any]) -> None:
        """Ask for all of them or for none."""
        given: dict[str, dict[str, Any]] = {}
        for full, value in values.items():
            vehicle, name = self._owners[known(full, self._owners, "parameter")]
            given.setdefault(vehicle, {})[name] = value
        for change in [set_event(self._graph.checked_change(vehicle, own), vehicle) for vehicle, own in given.items()]:
            self._member.request(change)
            self._note(change)
