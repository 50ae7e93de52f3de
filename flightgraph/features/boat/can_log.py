"""The frames of a simulated run as a candump log, made from its bag, so that every engine gives the same one."""

import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from flight_core.boat import Heights, Helm, Interlock, Pulses, Range, Sensing
from flight_core.signals import Odometry, unset
from flightgraph.bags import cdr
from flightgraph.bags.codec import codec
from flightgraph.bags.reader import read_bag
from flightgraph.base.folder import BAG
from flightgraph.features.boat import boat_nodes
from flightgraph.graph.wire import BODY, WORLD
from flightgraph.runs.run import Run
from flightgraph.scenario.model import Craft

if TYPE_CHECKING:
    from can import Message

CAN_LOG = "can.log"
CHANNEL = "can0"
_SONARS = {boat_nodes.LEFT_SONAR, boat_nodes.RIGHT_SONAR}
_SIGNALS = {
    boat_nodes.LEFT_SONAR: Range,
    boat_nodes.RIGHT_SONAR: Range,
    boat_nodes.HELM: Helm,
    boat_nodes.ATTITUDE: Odometry,
    boat_nodes.HEIGHTS: Heights,
    boat_nodes.SENSING: Sensing,
    boat_nodes.INTERLOCK: Interlock,
    boat_nodes.SERVOS: Pulses,
}


def _frames(run: Run, craft: Craft, bag: Path) -> Iterator["Message"]:
    from flightgraph.features.boat import frames

    path = partial(run.scenario.path, craft.name)
    roles, decoders = {path(topic): topic for topic in _SIGNALS}, {}
    for topic, signal in _SIGNALS.items():
        frame = boat_nodes.TOPICS[topic][0]
        decoders[topic] = codec(signal, frame if frame == WORLD else path(frame), path(BODY)).decode
    boat, controller = frames.BoatSender(), frames.Sender(craft.values)
    for stamp, tick in itertools.groupby(read_bag(bag, roles), lambda each: cdr.stamp_of(each.data)):
        time_s, fresh = stamp / 1e9, {roles[each.topic]: decoders[roles[each.topic]](each.data) for each in tick}
        if fresh.keys() - _SONARS:  # A user's block may have another rate, and a killed recorder loses part of a tick.
            fresh = {topic: unset(_SIGNALS[topic]) for topic in _SIGNALS.keys() - _SONARS} | fresh
        yield from boat.frames(fresh, time_s, time_s)
        if boat_nodes.SERVOS in fresh:
            yield from controller.frames(fresh, time_s, time_s)


def write_can_logs(run: Run, directory: Path) -> None:
    """Write a candump log for each simulated boat. A real boat's run has the bus's own."""
    for craft in run.scenario.crafts:
        if craft.kind == boat_nodes.KIND and not boat_nodes.is_real(craft):
            from can import CanutilsLogWriter

            name = f"{craft.name.replace('/', '_')}_{CAN_LOG}" if craft.name else CAN_LOG
            with CanutilsLogWriter(directory / name, CHANNEL) as log:
                for frame in _frames(run, craft, directory / BAG):
                    log.on_message_received(frame)
