"""Leads that are outside the simulation: MAVLink over UDP, and a ROS topic.

Each tick passes on at most one fix: the newest of the sender that has waited longest. The bag
holds what was passed on, so the run replays.
"""

import math
import socket
import time
from typing import Any, NamedTuple

from drone_control.follow.leads.mavlink import Decoder, Report, sea_level
from drone_control.follow.parameters import SYSID
from flight_core.block import Setup
from flight_core.errors import InputError
from flight_core.follow import NO_FIX, Fix
from flight_core.geodesy import Origin, to_local
from flight_core.quaternion import is_rotation, yaw_of
from flight_core.scalar import NAN
from flight_core.signals import Odometry, world_velocity
from flight_core.vector import NO_VECTOR, Vec3, add
from flightgraph.bags import cdr
from flightgraph.bags.codec import codec
from flightgraph.features.follow.sources import Topic, Udp
from flightgraph.graph.listener import Inlet, Listener, Subscribe

_MOST_BYTES = 32_768
"""The most that is read in one tick. The system drops what a flood brings beyond that."""
_LEAST_DATAGRAM_COST = 128


class MavlinkInlet:
    def __init__(self, source: Udp, at: Vec3, wanted_sysid: int) -> None:
        from pymavlink.dialects.v20 import common  # Slow to import.

        self._parser_class, self._decoder = common.MAVLink, Decoder()
        self._at, self._wanted_sysid = at, wanted_sysid
        self._origin = Origin(*source.origin[:2]) if source.origin else None
        self._sea_level = source.origin[2] if source.origin else NAN
        self._waiting: dict[int, Report] = {}
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        try:
            self._socket.bind((source.host, source.port))
        except OSError as error:
            self._socket.close()
            raise InputError(
                f"follow: cannot listen on {source.host}:{source.port}: {error.strerror}; choose another"
            ) from None

    def _receive(self) -> None:
        allowance = _MOST_BYTES
        while allowance > 0:
            try:
                datagram = self._socket.recv(65_535)
            except OSError:  # There is no more, or the flight is over.
                return
            allowance -= max(len(datagram), _LEAST_DATAGRAM_COST)
            parser = self._parser_class(None)  # Its own, so that half a message cannot swallow the next one.
            parser.robust_parsing = True
            for message in parser.parse_buffer(datagram) or ():
                if report := self._decoder.report(message, time.monotonic()):
                    last = self._waiting.get(report.sysid)
                    if last is None or not 0.0 <= last.stamp_s - report.stamp_s < 1.0:
                        self._waiting[report.sysid] = report

    def _placed(self, report: Report) -> Fix:
        """Convert a report to a local fix. Without the scenario's origin, the first that Follow may take gives it."""
        if self._origin is None and self._wanted_sysid in (0, report.sysid):
            self._origin, self._wanted_sysid = Origin(report.latitude_deg, report.longitude_deg), report.sysid
        if self._origin is None:
            return NO_FIX
        if math.isnan(self._sea_level) and report.sysid == self._wanted_sysid:
            self._sea_level = sea_level(report)
        east, north = to_local(self._origin, report.latitude_deg, report.longitude_deg)
        place = add(self._at, Vec3(float(east), float(north), report.above_sea - self._sea_level))
        motion = (*report.velocity, *report.acceleration, report.yaw, report.yaw_rate)
        return Fix(float(report.sysid), report.stamp_s, 0.0, *place, self._at.z + report.above_home, *motion)

    def take(self, tick: int) -> Fix:
        self._receive()
        return self._placed(self._waiting.pop(next(iter(self._waiting)))) if self._waiting else NO_FIX

    def close(self) -> None:
        self._socket.close()


class TopicInlet:
    def __init__(self, source: Topic, at: Vec3, sysid: int, subscribe: Subscribe | None) -> None:
        if subscribe is None:
            raise InputError("follow: a lead on a ROS topic needs the ros engine; drop --engine")
        self._codec, self._at, self._sysid = codec(Odometry), at, float(sysid)
        self._data = b""
        subscribe(self._codec.message_type, source.name, self._put)

    def _put(self, data: bytes) -> None:
        self._data = data

    def take(self, tick: int) -> Fix:
        data, self._data = self._data, b""
        if not data:
            return NO_FIX
        state: Odometry = self._codec.decode(data)
        oriented, place = is_rotation(state.orientation), add(self._at, state.position)
        # A twist that was never filled in reads as zeros, so those count as unknown.
        velocity = world_velocity(state) if oriented and any(state.linear) else NO_VECTOR
        yaw = yaw_of(state.orientation) if oriented else NAN
        return Fix(self._sysid, cdr.stamp_of(data) / 1e9 or NAN, 0.0, *place, place.z, *velocity, *NO_VECTOR, yaw)

    def close(self) -> None:
        """Do nothing, since the subscription ends with its node."""


class Inputs(NamedTuple):
    outside: Fix
    pace: Odometry
    """The true state, which is read only so that the block listens no earlier than the plant steps."""


class Outputs(NamedTuple):
    fix: Fix


def receiver_block(source: Udp | Topic, at: Vec3, sysid: int) -> Listener:
    def open_inlet(setup: Setup, subscribe: Subscribe | None) -> Inlet:
        if isinstance(source, Udp):
            return MavlinkInlet(source, at, setup.values[SYSID.name])
        return TopicInlet(source, at, sysid, subscribe)

    def step(params: Any, state: Any, inputs: Inputs) -> tuple[Any, Outputs]:
        return state, Outputs(inputs.outside)

    return Listener("lead_link", "position_hz", Inputs, Outputs, step, (SYSID,), open=open_inlet)
