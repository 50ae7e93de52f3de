"""The nav_msgs/Path messages of a flight: what a block has planned, and what a vehicle has flown."""

import struct
from typing import Any

import numpy as np

from flight_core.signals import Odometry
from flightgraph.bags import cdr
from flightgraph.graph.model import Node
from flightgraph.graph.wire import WORLD

PATH = "nav_msgs/msg/Path"
FLOWN = "ground_truth/path"
MOST_POSES = 400
_FRAME = struct.pack("<I4s", 4, WORLD.encode())
_POSE = struct.Struct("<16s7d")


def _message(packed_stamp: bytes, poses: bytes) -> bytes:
    """Only the first pose needs padding, after its header."""
    head = cdr.HEAD + packed_stamp + _FRAME + (len(poses) // _POSE.size).to_bytes(4, "little")
    return b"".join((head, poses[:16], bytes(4), poses[16:])) if poses else head


def plan_topic(node: Node) -> str | None:
    return f"{node.name}/path" if node.block.plan and node.external is None else None


def plan_message(stamp: int, points: Any) -> bytes:
    """Return the path through a (3, n) array of points. Each pose is level, and faces along it."""
    poses = np.zeros(np.shape(points)[1], [("header", "V16"), ("position", "<f8", 3), ("orientation", "<f8", 4)])
    if len(poses):
        east, north, _ = np.gradient(points, axis=1)
        half_yaw = 0.5 * np.arctan2(north, east)
        poses["header"], poses["position"] = np.void(cdr.packed_stamp(stamp) + _FRAME), np.transpose(points)
        poses["orientation"][:, 2:] = np.column_stack([np.sin(half_yaw), np.cos(half_yaw)])
    return _message(cdr.packed_stamp(stamp), poses.tobytes())


def _pose(packed_stamp: bytes, state: Odometry) -> bytes:
    w, x, y, z = state.orientation
    return _POSE.pack(packed_stamp + _FRAME, *state.position, x, y, z, w)


class Flown:
    """A whole flight in at most MOST_POSES poses. When it is full, it keeps every second one from then on."""

    def __init__(self) -> None:
        self._poses: list[bytes] = []
        self._offered, self._stride = 0, 1

    def add(self, packed_stamp: bytes, state: Odometry) -> None:
        if self._offered % self._stride == 0:
            self._poses.append(_pose(packed_stamp, state))
        if len(self._poses) == MOST_POSES:
            self._poses, self._stride = self._poses[::2], 2 * self._stride
        self._offered += 1

    def message(self, packed_stamp: bytes, state: Odometry) -> bytes:
        """Return the path up to this state."""
        last = _pose(packed_stamp, state)
        return _message(packed_stamp, b"".join(self._poses if last in self._poses[-1:] else [*self._poses, last]))
