"""The gateway's ROS side: it turns topics and services into requests, and holds the start until all nodes report."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_srvs.srv import Trigger

from flight_core.errors import InputError
from flight_core.radio import Radio
from flight_core.requests import Request, Steer, go_event, set_event, set_values
from flight_core.scalar import NAN
from flight_core.signals import WARNING, Event, Setpoint, move_at
from flight_core.transmitters import JOYSTICKS, TOPICS, Frame, radio_of
from flight_core.vector import Vec3
from flightgraph.bags import cdr
from flightgraph.bags.codec import codec
from flightgraph.bags.messages import DIAGNOSTICS, POSE, TWIST
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.block_node import BlockNode
from flightgraph.engines.ros.member import READY
from flightgraph.graph.gateway import REFUSED, lack_of
from flightgraph.graph.wire import WORLD
from flightgraph.scenario.world import read_place

_STEERING = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Matches a publisher of any QoS."""
_VEHICLE_SERVICES = ("takeoff", "land", "hold", "follow", "kill")
_TAKEOFF_HEIGHT_M = 2.0
_LONGEST_LINE = 2000
"""Longer than a console takes, so a line that is cut here is still refused there."""
_MOST_PENDING = 1000
"""Requests between two ticks. Only a paused flight can gather so many."""


def serve(node: Any, name: str, act: Callable[[], str]) -> None:
    """A std_srvs/Trigger service whose reply is what `act` returns, or the InputError that it raises."""

    def reply(request: Any, response: Any) -> Any:
        try:
            response.success, response.message = True, act()
        except InputError as error:
            response.success, response.message = False, str(error)
        return response

    node.create_service(Trigger, name, reply)


class Outside:
    def __init__(self, gateway: BlockNode) -> None:
        self._gateway, self._graph, self._instance = gateway, gateway.graph, gateway.runner.instance
        graph = self._graph
        self._awaited = {node.name: node.vehicle for node in graph.nodes if node.external is None} | {
            graph.path("recorder"): ""
        }
        self._overrides: dict[str, Event] = {}
        gateway.gates.append(lambda tick: not self._awaited)

        self._listen(DIAGNOSTICS, graph.path(ports.REQUESTS), ports.kept(1000), self._on_requests)
        serve(gateway.ros, "reset", partial(self._command, Event("reset")))
        for vehicle in graph.declared:
            self._listen(TWIST, graph.path(vehicle, "cmd_vel"), _STEERING, partial(self._on_twist, vehicle))
            self._listen(
                codec(Setpoint).message_type,
                graph.path(vehicle, "cmd_setpoint"),
                _STEERING,
                partial(self._on_setpoint, vehicle),
            )
            self._listen(POSE, graph.path(vehicle, "goal_pose"), 10, partial(self._on_goal, vehicle))
            for receiver, joystick in enumerate(JOYSTICKS):
                if graph.path(vehicle, TOPICS[receiver]) in graph.topics:
                    on_joy = partial(self._on_joy, vehicle, receiver)
                    self._listen(codec(Radio).message_type, graph.path(vehicle, joystick), _STEERING, on_joy)
            for name in _VEHICLE_SERVICES:
                event = Event(name, (("z", repr(_TAKEOFF_HEIGHT_M)),) if name == "takeoff" else (), vehicle)
                serve(gateway.ros, gateway.local(graph.path(vehicle, name)), partial(self._command, event))

    def _listen(self, message_type: str, topic: str, qos: Any, receive: Callable[[bytes], None]) -> None:
        def refusing_bad_input(data: bytes) -> None:
            try:
                receive(data)
            except (InputError, ValueError, KeyError) as error:
                self._gateway.ros.get_logger().warning(f"refused on {topic}: {error}")
                self._add(Event(REFUSED, message=f"{topic}: {error}", level=WARNING))

        ports.subscribe(
            self._gateway.host, self._gateway.ros, message_type, self._gateway.local(topic), qos, refusing_bad_input
        )

    def _add(self, request: Request) -> None:
        """Only the newest steering for a vehicle matters, and the newest frame of each joystick."""
        own = self._instance
        if isinstance(request, Steer):
            own.outside = [
                each for each in own.outside if not (isinstance(each, Steer) and each.vehicle == request.vehicle)
            ]
        elif isinstance(request, Frame):
            own.outside = [each for each in own.outside if not (isinstance(each, Frame) and each[:2] == request[:2])]
        if len(own.outside) < _MOST_PENDING or (isinstance(request, Event) and request.name == "stop"):
            own.outside.append(request)
        else:
            self._gateway.ros.get_logger().warning(
                f"refused: {_MOST_PENDING} requests wait for the next tick", once=True
            )

    def _command(self, event: Event) -> str:
        self._add(event)
        if (event.vehicle, event.name) in self._instance.params.unable:
            raise InputError(lack_of(event.name))
        return f"{event.name} at {self._gateway.runner.tick / self._graph.tick_hz:.3f} s"

    def _on_requests(self, data: bytes) -> None:
        for event in ports.EVENTS_CODEC.decode(data):
            if event.name == READY:
                self._on_ready(event)
            elif event.name == "stop":
                self._add(Event("stop"))
            elif event.name == "console":
                self._add(event._replace(message=event.message[:_LONGEST_LINE], level=0))
            elif event.name == "set":
                self._add(set_event(self._graph.checked_change(event.vehicle, set_values(event)), event.vehicle))
            else:
                raise InputError(f"unknown request {event.name!r}")

    def _on_ready(self, report: Event) -> None:
        if report.message not in self._awaited:
            return
        vehicle = self._awaited.pop(report.message)
        if report.values:
            self._overrides[report.message] = Event("set", report.values, vehicle)
        if not self._awaited:
            # By name, so that the first tick does not depend on the order of start-up.
            self._instance.outside[:0] = dict.fromkeys(self._overrides[name] for name in sorted(self._overrides))
            self._gateway.pump()

    def _on_twist(self, vehicle: str, data: bytes) -> None:
        twist = cdr.deserialize(TWIST, data)
        setpoint = move_at(Vec3(twist.linear.x, twist.linear.y, twist.linear.z))._replace(
            rates=Vec3(NAN, NAN, twist.angular.z)
        )
        self._add(Steer(vehicle, setpoint, along_heading=True))

    def _on_joy(self, vehicle: str, receiver: int, data: bytes) -> None:
        joy = cdr.deserialize(codec(Radio).message_type, data)
        self._add(Frame(vehicle, receiver, radio_of(joy.axes, joy.buttons)))

    def _on_setpoint(self, vehicle: str, data: bytes) -> None:
        self._add(Steer(vehicle, codec(Setpoint).decode(data)))

    def _on_goal(self, vehicle: str, data: bytes) -> None:
        """rviz gives goals on the ground plane, so a height of 0 means the present one."""
        message = cdr.deserialize(POSE, data)
        if message.header.frame_id not in ("", WORLD):
            raise InputError(f"a goal must be in the frame {WORLD}, not {message.header.frame_id!r}")
        place = message.pose.position
        bounds = self._instance.setup.scene.bounds
        goal = read_place("goal", [place.x, place.y, place.z or max(bounds.low.z, 0.0)], bounds)
        self._add(go_event(goal if place.z else goal._replace(z=math.nan), vehicle))
