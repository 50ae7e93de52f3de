"""The gateway's ROS side: it turns topics and services into requests, and holds the start until all nodes report."""

import importlib.util
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_srvs.srv import Trigger

from flight_core.errors import InputError
from flight_core.radio import Radio
from flight_core.requests import set_event, set_values
from flight_core.signals import Event, Events, Setpoint
from flight_core.transmitters import JOYSTICKS, TOPICS, Frame, radio_of
from flightgraph.bags import cdr
from flightgraph.bags.codec import codec
from flightgraph.bags.messages import DIAGNOSTICS, POSE, TWIST
from flightgraph.engines.commander import Commander
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.block_node import BlockNode
from flightgraph.engines.ros.goal_topics import GoalTopics
from flightgraph.engines.ros.member import READY

_STREAM = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Matches a publisher of any QoS."""
_VEHICLE_SERVICES = ("takeoff", "land", "hold", "follow", "kill")
_LONGEST_LINE = 2000
"""Longer than a console takes, so a line that is cut here is still refused there."""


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

        self._commander = Commander(graph, gateway.runner, gateway.newest)
        self._goals = {vehicle: GoalTopics(gateway, self._commander, vehicle) for vehicle in graph.declared}
        self._listen(DIAGNOSTICS, "", ports.REQUESTS, ports.kept(1000), self._on_requests, ports.EVENTS_CODEC.decode)
        serve(gateway.ros, "reset", partial(self._command, Event("reset")))
        for vehicle, goals in self._goals.items():
            self._connect(vehicle, goals)
        gateway.host.every(0.0, self._report_results)

    def _connect(self, vehicle: str, goals: GoalTopics) -> None:
        gateway, commander, reader = self._gateway, self._commander, goals.reader

        def on_trajectory(message: Any) -> None:
            commander.add(reader.trajectory(message, commander.time_s, self._instance.params.timeout_s))

        self._listen(TWIST, vehicle, "cmd_vel", _STREAM, lambda message: commander.add(reader.twist(message)))
        for topic, qos in {"cmd_setpoint": _STREAM, "cmd_trajectory": 10}.items():
            self._listen(codec(Setpoint).message_type, vehicle, topic, qos, on_trajectory)
        self._listen(POSE, vehicle, "goal_pose", 10, lambda message: goals.send([message]))
        self._listen("nav_msgs/msg/Path", vehicle, "cmd_path", 10, lambda x: goals.send(x.poses, x.header.frame_id))
        for receiver, joystick in enumerate(JOYSTICKS):
            if self._graph.path(vehicle, TOPICS[receiver]) in self._graph.topics:
                self._listen(
                    codec(Radio).message_type, vehicle, joystick, _STREAM, partial(self._on_joy, vehicle, receiver)
                )
        for name in _VEHICLE_SERVICES:
            serve(gateway.ros, goals.local(name), partial(self._command, Event(name, (), vehicle)))
        if importlib.util.find_spec("nav2_msgs"):
            from flightgraph.engines.ros.nav2_actions import Nav2Actions

            Nav2Actions(gateway, commander, goals, vehicle)

    def _listen(
        self, message_type: str, vehicle: str, name: str, qos: Any, receive: Callable[[Any], None], decode: Any = None
    ) -> None:
        gateway, topic = self._gateway, self._graph.path(vehicle, name)

        def refusing_bad_input(data: bytes) -> None:
            try:
                receive(decode(data) if decode else cdr.deserialize(message_type, data))
            except (InputError, ValueError, KeyError) as error:
                gateway.ros.get_logger().warning(f"refused on {topic}: {error}", throttle_duration_sec=1.0)
                self._commander.note_refusal(topic, error, vehicle)

        ports.subscribe(gateway.host, gateway.ros, message_type, gateway.local(topic), qos, refusing_bad_input)

    def _command(self, event: Event) -> str:
        try:
            self._commander.add(event)
        except InputError as error:
            self._commander.note_refusal(event.name, error, event.vehicle)
            raise
        return f"{event.name} at {self._commander.time_s:.3f} s"

    def _report_results(self) -> None:
        results = self._instance.state.results
        while results:
            self._goals[results[0].vehicle].report(results.pop(0))

    def _on_requests(self, events: Events) -> None:
        for event in events:
            if event.name == READY:
                self._on_ready(event)
            elif event.name == "stop":
                self._instance.outside.append(Event("stop"))
            elif event.name == "console":
                self._commander.add(event._replace(message=event.message[:_LONGEST_LINE], level=0))
            elif event.name == "set":
                self._commander.add(
                    set_event(self._graph.checked_change(event.vehicle, set_values(event)), event.vehicle)
                )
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

    def _on_joy(self, vehicle: str, receiver: int, joy: Any) -> None:
        self._commander.add(Frame(vehicle, receiver, radio_of(joy.axes, joy.buttons)))
