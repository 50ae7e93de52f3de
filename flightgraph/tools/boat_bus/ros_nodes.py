"""`foil run` and `foil boat`: each has a bus on one side, and ROS topics for what is not on CAN."""

import gc
import math
import multiprocessing
import os
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from flight_core.errors import InputError
from flight_core.quaternion import NO_ROTATION, Quat
from flight_core.requests import set_event
from flight_core.signals import Event, Imu, Odometry, unset
from flight_core.vector import Vec3
from flightgraph.bags import cdr
from flightgraph.base.interruption import Interruption, interruptible
from flightgraph.engines import finish
from flightgraph.engines.pacing import Pacer
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.host import Host
from flightgraph.engines.ros.newest import Newest
from flightgraph.engines.ros.parameters import BlockParameters, take_overrides
from flightgraph.features.boat import boat_nodes, contact, frames
from flightgraph.features.boat.can_log import CAN_LOG
from flightgraph.graph.model import Graph
from flightgraph.graph.wire import TRUTH
from flightgraph.runs.folder import create_run
from flightgraph.runs.run import Run
from flightgraph.tools.boat_bus import controller, simulated_boat
from flightgraph.tools.boat_bus.bridge import STALE, Bridge
from flightgraph.tools.boat_bus.bus import Address, Bus, logging_to
from foil_control import ahrs

IMU = "sensor_msgs/msg/Imu"
ATTITUDE_LASTS_S = 0.25
_NEUTRAL_BEFORE_EXIT_S = 0.5
_CONTROLLER_ENDS_S = 5.0
_NO_MOTION = {boat_nodes.ATTITUDE: unset(Odometry), boat_nodes.IMU: unset(Imu)}


class _Outputs:
    """Publishes some of the graph's topics. None is kept for late readers: an old command must not reach a servo."""

    def __init__(self, node: Any, graph: Graph, names: tuple[str, ...]) -> None:
        codecs = {name: graph.topics[name].codec for name in names}
        self._ports = {name: (ports.publisher(node, each.message_type, name, 1), each) for name, each in codecs.items()}

    def publish(self, samples: dict[str, Any]) -> None:
        for name, (publisher, topic_codec) in self._ports.items():
            publisher.publish(topic_codec.encode(time.time_ns(), samples[name]))


class _Motion:
    """The newest sensor_msgs/Imu, as the two signals that the blocks read."""

    def __init__(self, host: Host, node: Any) -> None:
        self._data, self._expires = b"", -math.inf
        ports.listen(host, node, IMU, boat_nodes.IMU, self._put)

    def _put(self, data: bytes) -> None:
        self._data, self._expires = data, time.monotonic() + ATTITUDE_LASTS_S

    def take(self) -> dict[str, Any]:
        if time.monotonic() >= self._expires:
            return _NO_MOTION
        message = cdr.deserialize(IMU, self._data)
        q, vectors = message.orientation, (message.angular_velocity, message.linear_acceleration)
        oriented = message.orientation_covariance[0] != -1.0  # Which says that the message has no orientation.
        return {
            boat_nodes.ATTITUDE: ahrs.attitude_only(Quat(q.w, q.x, q.y, q.z) if oriented else NO_ROTATION),
            boat_nodes.IMU: Imu(*(Vec3(each.x, each.y, each.z) for each in vectors)),
        }


def _imu_message(samples: dict[str, Any], frame: str) -> Any:
    message = ports.message_class(IMU)()
    message.header.frame_id = frame
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(time.time_ns(), 10**9)
    for field, value in {
        "orientation": samples[boat_nodes.ATTITUDE].orientation,
        **samples[boat_nodes.IMU]._asdict(),
    }.items():
        for axis, number in value._asdict().items():
            setattr(getattr(message, field), axis, number)
    return message


def _node(host: Host, name: str) -> Any:
    node = host.create_node(name)
    if overrides := take_overrides(node):
        raise InputError(f"give {min(overrides)} with --set or --params, not as a ROS argument")
    return node


class _BridgeNode:
    def __init__(self, host: Host, graph: Graph, bridge: Bridge, interruption: Interruption) -> None:
        self._host, self._graph, self._bridge, self._interruption = host, graph, bridge, interruption
        node = _node(host, "foil")
        self._motion = _Motion(host, node)
        self._enable = Newest(host, node, boat_nodes.ENABLE, graph.topics[boat_nodes.ENABLE], graph.tick_hz)
        self._outputs = _Outputs(node, graph, boat_nodes.ANSWERED)
        self._changed: dict[str, Any] = {}
        own = {each.name: each for name in boat_nodes.CONTROLLER for each in graph.node(name).block.parameters}
        BlockParameters(node, tuple(own.values()), graph.values[""], self._checked, self._change)
        self._ends_at = time.monotonic() + graph.duration_s
        host.alarm = self._tick

    def _checked(self, new: Mapping[str, Any]) -> dict[str, Any]:
        """Check new values together with the earlier changes, since a refusal in the controller would end it."""
        together = self._graph.checked_change("", {**self._changed, **new})
        return {name: together[name] for name in new}

    def _change(self, values: dict[str, Any]) -> None:
        self._changed |= values
        self._bridge.contact.limit_s = values.get(STALE, self._bridge.contact.limit_s)
        self._bridge.requests.append(set_event(values))

    def _tick(self) -> float:
        bridge, now = self._bridge, time.monotonic()
        if not bridge.stopping and (self._interruption.since or now >= self._ends_at):
            bridge.stopping, self._ends_at = True, now + _NEUTRAL_BEFORE_EXIT_S
            bridge.requests.append(Event("stop"))
        if bridge.wait_s() <= 0.0:
            self._outputs.publish(bridge.tick({**self._motion.take(), boat_nodes.ENABLE: self._enable.take(0)}))
        if bridge.stopping and now >= self._ends_at:
            self._host.finish()
        return bridge.wait_s()


def run(graph: Graph, address: Address, out: Path | None, ros_arguments: list[str]) -> tuple[Run, str]:
    """Be the bridge, with the controller as a child process. Return the run, and the count of frames."""
    with closing(Bus(address, frames.Sender.SENDS)) as bus, ExitStack() as cleanup:
        directory = create_run(graph, out)
        contact.save(directory, {})
        ours, theirs = multiprocessing.Pipe()
        child = multiprocessing.get_context("fork").Process(
            target=controller.main, args=(graph, directory, theirs, ours), name="controller", daemon=True
        )
        child.start()  # Before ROS starts its threads.
        theirs.close()
        cleanup.callback(child.kill)
        cleanup.callback(child.join, _CONTROLLER_ENDS_S)
        cleanup.enter_context(ours)
        interruption = cleanup.enter_context(interruptible())
        # The host never sees a signal, so that neutral is sent before it ends.
        host = cleanup.enter_context(closing(Host(ros_arguments, Interruption())))
        bus.tap = cleanup.enter_context(logging_to(directory / CAN_LOG))
        _BridgeNode(host, graph, bridge := Bridge(graph, bus, ours), interruption)
        print(f"The bridge is process {os.getpid()} and the controller {child.pid}. Ctrl-C ends both.", file=sys.stderr)
        gc.freeze()
        host.spin()
    bridge.contact.close(time.monotonic())
    contact.save(directory, bridge.contact.figures() | bus.counts())
    problem = None if child.exitcode == 0 else "the controller ended early, and the foils were neutral from then on"
    return finish.conclude(directory, problem), str(bus)


def run_boat(graph: Graph, address: Address, ros_arguments: list[str]) -> tuple[dict[str, Any], str]:
    """Be the simulated boat on a bus. Return the summary, and the count of frames."""
    with (
        closing(Bus(address, frames.BoatSender.SENDS)) as bus,
        interruptible() as interruption,
        closing(Host(ros_arguments, Interruption())) as host,
    ):
        boat, node = simulated_boat.SimulatedBoat(graph, bus), _node(host, "boat")
        front = Newest(host, node, boat_nodes.SERVOS, graph.topics[boat_nodes.SERVOS], graph.tick_hz)
        outputs = _Outputs(node, graph, (boat_nodes.ENABLE, TRUTH, boat_nodes.WATER, boat_nodes.FOILS))
        imu, samples, gateway = ports.publisher(node, IMU, boat_nodes.IMU, 1), boat.blocks.samples, boat.blocks.gateway
        assert gateway is not None
        gc.freeze()
        pacer = Pacer(1.0, graph.gateway.setup.dt)

        def tick() -> float:
            if not pacer.wait_s(boat.next_s):
                pacer.begin(boat.next_s)
                gateway.instance.outside = [Event("stop")] if interruption.since else []
                if boat_nodes.IMU in boat.tick(front.take(0)):
                    imu.publish(_imu_message(samples, graph.topics[boat_nodes.IMU].frame))
                    outputs.publish(samples)
                if boat.blocks.finished:
                    host.finish()
            return pacer.wait_s(boat.next_s)

        host.alarm = tick
        host.spin()
    return boat.summary(), str(bus)
