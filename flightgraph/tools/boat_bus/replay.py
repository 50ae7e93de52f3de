"""Runs the controller over a log, and writes the frames that it would have sent."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import can
import numpy as np

from flight_core.boat import Pin
from flight_core.errors import InputError
from flight_core.quaternion import LEVEL, NO_ROTATION, Quat, conjugate, multiply, unrotate
from flight_core.scalar import NAN
from flight_core.signals import Imu, unset
from flight_core.vector import UP, ZERO, Vec3, scale
from flightgraph.bags.codec import spell
from flightgraph.base.disk import new_file
from flightgraph.engines.compiled.machine import Machine
from flightgraph.engines.compiled.program import Program
from flightgraph.engines.compiled.shapes import packer, signal_shape
from flightgraph.engines.playback.feed import outputs_of
from flightgraph.features.boat import boat_nodes, frames
from flightgraph.features.boat.can_log import CHANNEL
from flightgraph.graph.model import Graph
from flightgraph.tools.boat_bus.block_subset import real_boat
from flightgraph.tools.boat_bus.logs import ENDINGS, Log
from foil_control import ahrs, codec

_LASTS_S = 0.5
"""How long a logged attitude or enable stands."""
_UNMEASURED_ACCEL = 0.1
"""FOIL_KF_ACCEL for a log. With no accelerometer, the boat's own heaving is the filter's noise (estimate)."""
_STAMP_S = 1e-6
"""The resolution of a log's times."""
_DATES_FROM_S = 631_152_000.0
"""The year 1990. python-can takes an earlier time as no date."""
_ENABLED, _DISABLED, _OPEN = Pin(0.0), Pin(1.0), Pin(NAN)
_NOTHING = ahrs.attitude_only(NO_ROTATION), unset(Imu)


class _Logged:
    """The inputs that are not on the bus, as far as the telemetry tells them."""

    def __init__(self, log: Log, gravity: float, enable: bool) -> None:
        self._gravity, known = gravity, log.classifier.known
        self.has_attitude = known[codec.ATTITUDE] > 0
        self.has_enable = self.has_attitude and known[codec.STATE] > 0 and not enable
        self._set_attitude(LEVEL, ZERO)
        self._attitude_at = -math.inf if self.has_attitude else math.inf
        self._pin, self._pin_at = _ENABLED, -math.inf if self.has_enable else math.inf

    def _set_attitude(self, q: Quat, rates: Vec3) -> None:
        self._motion = ahrs.attitude_only(q), Imu(rates, scale(unrotate(q, UP), self._gravity))

    def put(self, name: str, data: bytes, time_s: float) -> None:
        if name == codec.ATTITUDE:
            q, elapsed_s = frames.attitude_in(data), time_s - self._attitude_at
            turn = multiply(conjugate(self._motion[0].orientation), q)
            per_s = math.copysign(2.0, turn.w) / elapsed_s if 1e-3 < elapsed_s <= _LASTS_S else 0.0
            self._set_attitude(q, scale(Vec3(turn.x, turn.y, turn.z), per_s))
            self._attitude_at = time_s
        elif name == codec.STATE and self.has_enable:
            self._pin = _ENABLED if frames.decoded(name, data)["wings_enabled"] else _DISABLED
            self._pin_at = time_s

    def take(self, time_s: float) -> tuple[Any, ...]:
        since = time_s - _LASTS_S
        motion = self._motion if self._attitude_at >= since else _NOTHING
        return (*motion, self._pin if self._pin_at >= since else _OPEN)

    def notes(self) -> Iterator[str]:
        if not self.has_attitude:
            yield "The log has no attitude (0x250), so the boat is taken as level and enabled."
        elif self.has_enable:
            yield "Attitude and enable are the log's (0x250 and 0x251); --enable takes the boat as enabled."
        else:
            yield "Attitude is the log's (0x250), and the boat is taken as enabled."
        yield "A log has no accelerometer, so the Kalman height and climb rate here rest on the ranges alone."


class _Controller:
    """The controller's blocks on a machine. `samples` takes their inputs from the host, and their answers."""

    def __init__(self, graph: Graph) -> None:
        nodes = [node for node in graph.nodes if node.name in boat_nodes.CONTROLLER]
        given = {read.topic for node in nodes for read in node.reads.values()} - {*outputs_of(nodes)}
        self._machine = Machine(Program(graph, nodes))
        self.samples: dict[str, Any] = {name: unset(topic.signal) for name, topic in graph.topics.items()}
        heard = self._machine.program.heard
        self._inputs = [(name, packer(signal_shape(graph.topics[name].signal)), heard[name]) for name in given]

    def fire(self, tick: int) -> None:
        for name, pack, slots in self._inputs:
            self._machine.memory[slots, 0] = np.frombuffer(pack(self.samples[name])[0])  # type: ignore[index]
        self._machine.advance(tick + 1)
        self.samples.update((name, self._machine.sample(0, name)) for name in boat_nodes.ANSWERED)


def _sent(graph: Graph, log: Log, logged: _Logged, causes: Counter[float]) -> Iterator[can.Message]:
    blocks = _Controller(graph)
    receiver, sender = frames.Receiver(), frames.Sender(graph.values[""])
    samples, period, dt = blocks.samples, graph.gateway.period, graph.gateway.setup.dt
    waiting = iter(log)
    frame = next(waiting, None)
    for count in range(math.floor((log.end_s - log.start_s + _STAMP_S) / dt) + 1):
        time_s = log.start_s + count * dt
        while frame and frame[0] <= time_s + _STAMP_S:
            receiver.put(frame[1], frame[2], frame[0])
            logged.put(frame[1], frame[2], frame[0])
            frame = next(waiting, None)
        samples[boat_nodes.LEFT], samples[boat_nodes.RIGHT], samples[boat_nodes.HELM] = receiver.take(time_s)
        samples[boat_nodes.ATTITUDE], samples[boat_nodes.IMU], samples[boat_nodes.ENABLE] = logged.take(time_s)
        blocks.fire(count * period)
        causes[samples[boat_nodes.INTERLOCK].cause] += 1
        yield from sender.frames(samples, count * dt, time_s)


def _writer(path: Path, out: Path) -> Any:
    try:
        return can.Logger(path, **({"channel": CHANNEL} if ".log" in map(str.lower, path.suffixes[-2:]) else {}))
    except NotImplementedError as error:  # It names the package that the format needs.
        raise InputError(f"{out}: {error}") from None
    except ValueError as error:
        raise InputError(f"{out}: {error}; end its name with one of {', '.join(ENDINGS)}") from None


def replay_log(source: Path, out: Path, params: Mapping[str, Any] | None = None, enable: bool = False) -> str:
    """Replay a log into `out`, and return the text to print. `params` does what `--set` does."""
    graph = real_boat(params or {}, FOIL_KF_ACCEL=_UNMEASURED_ACCEL)
    if graph.scenario.script:
        raise InputError("a log's replay takes no `events`; remove them")
    causes: Counter[float] = Counter()
    with new_file(out) as path, _writer(path, out) as writer:
        log = Log(source)
        logged = _Logged(log, graph.values[""]["gravity"], enable)
        if 0.0 < log.start_s < _DATES_FROM_S and isinstance(writer, can.ASCWriter | can.BLFWriter):
            writer.log_event("Start of the replayed log's clock", 0.0)  # These count from their first entry.
        for frame in _sent(graph, log, logged, causes):
            writer.on_message_received(frame)
    dt, known = graph.gateway.setup.dt, log.classifier.known
    spans = [
        f"{count * dt:.2f} s {'in FBWA' if not cause else 'neutral: ' + spell('cause', cause).replace('_', ' ')}"
        for cause, count in sorted(causes.items())
    ]
    return "\n".join(
        [
            f"Replayed {log.end_s - log.start_s:.2f} s: {'; '.join(spans)}",
            f"  {log.classifier}",
            *(f"  {note}" for note in (*log.notes, *logged.notes())),
            *["  The log has no height frames (0x011 or 0x012)."] * (not known[codec.LEFT] + known[codec.RIGHT]),
            *["  The log has no speed (0x201), so gains are as at FOIL_TRIM_SPEED."] * (not known[codec.SPEED]),
            f"frames: {out}",
        ]
    )
