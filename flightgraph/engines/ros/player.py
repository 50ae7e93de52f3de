"""Plays a bag's topics and simulated time, and runs some of today's nodes live on them."""

import argparse
import math
import re
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rclpy.duration import Duration

from flight_core.errors import BrokenRunError, InputError
from flightgraph.bags import cdr
from flightgraph.bags.reader import decoded
from flightgraph.base.arguments import add_set, add_trust
from flightgraph.base.interruption import interruptible
from flightgraph.base.options import Options
from flightgraph.engines.pacing import Pacer
from flightgraph.engines.playback.feed import inputs_of, outputs_of
from flightgraph.engines.playback.source import Recorded
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.block_node import BlockNode
from flightgraph.engines.ros.host import Host
from flightgraph.engines.ros.outside import serve
from flightgraph.engines.ros.over_dds import OverDds
from flightgraph.engines.ros.playback import prepare
from flightgraph.graph.model import NANOSECONDS, Node
from flightgraph.viewing.paths import plan_topic

_MESSAGE_TYPE = re.compile(r"([a-z][a-z0-9_]*)/(?:msg|srv|action)/[A-Z]\w*")
_BURST_S = 0.01
"""The longest it publishes before it lets the executor run."""
_FAREWELL_S = 2.0
"""How long subscribers have to take the last messages."""


def is_installed(message_type: str) -> bool:
    """Return whether ROS has this type. A bag may name any package, so only one that ROS generated is imported."""
    if not (found := _MESSAGE_TYPE.fullmatch(message_type)):
        return False
    try:
        folders = getattr(find_spec(found[1]), "submodule_search_locations", None) or ()
        generated = any(any(Path(each).glob(f"{found[1]}_s__rosidl_typesupport_c*")) for each in folders)
        return generated and bool(ports.message_class(message_type))
    except (ImportError, AttributeError, ValueError):
        return False


class Player:
    """Paced by the times of recording. The clock follows the stamps, as those times may be the wall's."""

    def __init__(self, host: Host, recorded: Recorded, live: Sequence[Node], options: Options, clock: str) -> None:
        self._host, self._recorded, self._graph = host, recorded, recorded.graph
        self._ros = host.create_node(self._graph.path("player"))
        self._clock = ports.publisher(self._ros, ports.CLOCK, clock, 10)
        self._publishers = self._advertise(
            {"clock", clock.strip("/"), *outputs_of(live), *filter(None, map(plan_topic, live))}
        )
        blocks = [BlockNode(host, self._graph, node) for node in live]
        self._runners = [OverDds(block).runner for block in blocks]
        self._nodes = [self._ros, *(block.ros for block in blocks)]
        needed = inputs_of(self._graph, live) if live else []
        self._unsent = {name: 0 for name in needed if name in self._publishers}
        """By topic that a live node reads: its next tick."""
        self._server = self._serve_foxglove() if options.foxglove else None

        self._messages = recorded.bag.messages(self._publishers)
        self._next = next(self._messages, None)
        if self._next is None:
            raise InputError(f"{recorded.bag.path} has nothing to play")
        self._first_time = self._next.log_time
        self._stamp: int | None = None
        self._pacer, self._paused = Pacer(options.speed, _BURST_S), options.paused
        for name, act in {"pause": self._pause, "resume": self._resume}.items():
            serve(self._ros, name, act)
        host.alarm = self._play
        host.every(0.02, self._mind)

    def _advertise(self, withheld: set[str]) -> dict[str, Any]:
        graph, publishers = self._graph, {}
        for name, topic in self._recorded.topics.items():
            if name in withheld:
                continue
            if not is_installed(topic.message_type):
                print(f"Skipping /{name}: {topic.message_type} is not installed", file=sys.stderr)
                continue
            depth = graph.queue_depth(graph.topics[name]) if name in graph.topics else topic.depth
            local = ports.relative(name, graph.namespace)
            publishers[name] = ports.publisher(self._ros, topic.message_type, local, ports.kept(depth))
        return publishers

    def _serve_foxglove(self) -> Any:
        from flightgraph.viewing.server import FoxgloveServer

        topics = self._recorded.topics.items()
        types = {name: topic.message_type for name, topic in topics if topic.message_type in cdr.typestore().types}
        self._served = types.keys()
        return FoxgloveServer(types)

    def _pause(self) -> str:
        self._paused = True
        return "paused"

    def _resume(self) -> str:
        self._paused = False
        self._pacer.restart()
        return "running"

    def _backlog(self) -> int:
        """For how many ticks the slowest live node has been sent its inputs without firing."""
        sent = min(self._unsent.values(), default=0)
        return max((sent - runner.tick for runner in self._runners if not runner.finished), default=0)

    def _play(self) -> float:
        """Publishes what is due, and returns the seconds until more is."""
        rest_at = time.monotonic() + _BURST_S
        while self._next is not None and not self._paused:
            message, time_s = self._next, (self._next.log_time - self._first_time) / NANOSECONDS
            if self._backlog() > self._graph.lead or time.monotonic() > rest_at:
                return 1e-3
            if wait_s := self._pacer.wait_s(time_s):
                return wait_s
            self._pacer.begin(time_s)
            if message.topic in self._graph.topics:
                stamp = decoded(self._recorded.bag.path, message.topic, cdr.stamp_of, message.data)
                if self._stamp is None or stamp > self._stamp:
                    self._stamp = stamp
                    self._tell_time()
                if message.topic in self._unsent:
                    self._unsent[message.topic] += self._graph.topics[message.topic].period
            self._publishers[message.topic].publish(message.data)
            if self._server and message.topic in self._served:
                self._server.send(message.topic, message.message_type, self._stamp or 0, message.data)
            self._next = next(self._messages, None)
        return math.inf

    def _tell_time(self) -> None:
        self._clock.publish(ports.started_clock_message(self._stamp or 0))
        if self._server:
            self._server.stamp = self._stamp or 0

    def _mind(self) -> None:
        self._play()  # A busy executor never rests.
        if self._paused:  # So that a viewer that joins now learns the time.
            self._tell_time()
        if self._next is None and self._backlog() <= 0:
            self._host.finish()

    def close(self) -> None:
        deadline = time.monotonic() + _FAREWELL_S
        for publisher in (each for node in self._nodes for each in node.publishers):
            publisher.wait_for_all_acked(Duration(seconds=max(deadline - time.monotonic(), 0.0)))
        if self._server:
            self._server.close()


def main(arguments: list[str], ros_arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="player", description=__doc__, epilog="ROS arguments follow --ros-args.")
    parser.add_argument("bag", metavar="DIR", help="a run or a bag")
    parser.add_argument("--node", action="append", default=[], help="run this node live instead of playing its topics")
    add_set(parser, "a parameter of a live node")
    parser.add_argument("--scenario", metavar="FILE", help="what was flown, for a bag from `ros2 bag record`")
    parser.add_argument("--speed", type=float, default=1.0, help="1 is real time, 0 is flat out")
    parser.add_argument("--clock", default="/clock", metavar="TOPIC", help="where to publish simulated time")
    parser.add_argument("--paused", action="store_true", help="wait for the resume service")
    parser.add_argument("--foxglove", action="store_true", help="serve the bag at ws://127.0.0.1:8765")
    add_trust(parser)
    args = parser.parse_args(arguments)
    options = Options(speed=args.speed, foxglove=args.foxglove, paused=args.paused).checked()
    recorded, live = prepare(args.bag, args.scenario, args.set, args.node, args.trust)
    with (
        interruptible() as interruption,
        closing(Host(ros_arguments, interruption)) as host,
        closing(Player(host, recorded, live, options, args.clock)),
    ):
        host.spin(patient=False)
    return BrokenRunError.exit_status if recorded.bag.lost else 0
