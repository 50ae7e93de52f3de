"""One vehicle as a viewer sees it: its pose, its path, its goals and its arrows."""

import math
from collections import deque
from typing import Any, ClassVar, NamedTuple
from xml.etree.ElementTree import Element

from flight_core.geometry import rotor_names
from flight_core.quaternion import Quat, conjugate, is_rotation, multiply, normalised, rotate, unrotate
from flight_core.scene import ARRIVAL_RADIUS_M, WORLD_M
from flight_core.signals import Odometry, Setpoint, extends, is_valid, world_velocity
from flight_core.vector import NO_VECTOR, ZERO, Vec3, sub
from flightgraph.bags import cdr
from flightgraph.graph.model import Graph
from flightgraph.graph.wire import BODY, ODOM, TRUTH, WORLD
from flightgraph.viewing import shapes
from flightgraph.viewing.paths import FLOWN, Flown
from flightgraph.viewing.samples import Samples
from flightgraph.viewing.template import INTEGER, NUMBER, PACKED_POINT, POINT, STAMP
from flightgraph.viewing.urdf import add_quadrotor, rotor_frames

PATH_POINTS = 400
_PATH_SPACING_M = 0.25
_SHORTEST_ARROW_M, _LONGEST_ARROW_M = 0.02, 5.0
_SUBGOAL_RADIUS_M = 0.15
_SENSED, _GOAL, _SUBGOAL, _FORCE = "odom", "mission/goal", "route/subgoal", "guidance/force"
_LEADS = {"lead/ground_truth/odom": ("lead", 0.4), "follow/lead": ("estimated lead", 0.25)}
"""A marker's name and radius, for a vehicle that has the topic."""
_SIGNALS = {**dict.fromkeys((TRUTH, _SENSED, *_LEADS), Odometry), _GOAL: Setpoint, _SUBGOAL: Setpoint, _FORCE: Vec3}
Pose = tuple[Vec3, Quat]
LEVEL = Quat(1.0, 0.0, 0.0, 0.0)


class Camera(NamedTuple):
    """Where it stands, as seen from a vehicle that heads east. Both angles are 0 straight behind it."""

    distance_m: float
    above_deg: float
    right_deg: float


def transform_blanks(parent: str, child: str) -> dict[str, Any]:
    return shapes.transform(STAMP, parent, child, POINT, {**POINT, "w": NUMBER})


def transform(packed_stamp: bytes, pose: Pose) -> tuple[Any, ...]:
    place, (w, x, y, z) = pose
    return (packed_stamp, *place, x, y, z, w)


class Vehicle:
    """A vehicle for the viewer. Each `*_blanks` method gives a template's fields, and its twin their values."""

    CAMERA = Camera(5.0, 20.0, 10.0)
    PLOTS: ClassVar[dict[str, dict[str, str]]] = {
        "Body velocity, m/s": {axis: f"{TRUTH}.twist.twist.linear.{axis}" for axis in "xyz"},
    }
    """By title and label, each line's topic and field."""
    STATUS = "mode"
    RANGES: tuple[str, ...] = ()

    def __init__(self, graph: Graph, name: str, samples: Samples) -> None:
        self.name, self._samples = name, samples
        self._index = list(graph.declared).index(name)
        self.odom_frame, self.body_frame = graph.path(name, ODOM), graph.path(name, BODY)
        self.flown_topic = graph.path(name, FLOWN)
        self.airframe = graph.values[name]
        self.sources = {
            role: (topic.name, topic.codec.decode)
            for role, signal in _SIGNALS.items()
            if (topic := graph.topics.get(graph.path(name, role)))
            and (topic.signal is signal or extends(topic.signal, signal))
        }
        """The topics that it reads. A flight may lack any of them."""
        start = next(node.setup.scene.start for node in graph.nodes[1:] if node.vehicle == name)
        self._state = Odometry(start, LEVEL, ZERO, ZERO)
        self.odom_in_world: Pose = (ZERO, LEVEL)
        self._in_odom: Pose = self.pose
        self.stamp, self._time_s = cdr.packed_stamp(0), 0.0
        self._path = deque[bytes]([], PATH_POINTS - 1)
        self._path_end, self._path_since, self._flown = start, 0, Flown()

    @property
    def pose(self) -> Pose:
        return self._state.position, self._state.orientation

    def _newest(self, role: str) -> Any:
        topic, decode = self.sources.get(role, ("", None))
        data = self._samples.newest.get(topic)
        return decode(data) if decode and data else None

    def look(self) -> None:
        """Move to the newest true state. An invalid one leaves it where it was."""
        state = self._newest(TRUTH)
        if state is None or not is_valid(state):
            return
        stamp = cdr.stamp_of(self._samples.newest[self.sources[TRUTH][0]])
        self._state, self.stamp, self._time_s = state, cdr.packed_stamp(stamp), 1e-9 * stamp
        self._place_odom(stamp)
        if self._path_since < self._samples.reset_at[self.name] <= stamp:
            self._path_since, self._flown = stamp, Flown()
            self._path.clear()
        if not self._path or math.dist(state.position, self._path_end) >= _PATH_SPACING_M:
            self._path_end = state.position
            self._path.append(PACKED_POINT.pack(*state.position))
            self._flown.add(self.stamp, state)

    def _place_odom(self, stamp: int) -> None:
        """Put `odom` where the sensed pose in it is the true one in the world. Without a sensed pose it stays."""
        (place, turn), sensed = self.pose, self._newest(_SENSED)
        if (
            sensed
            and math.hypot(*sensed.position) < 2.0 * WORLD_M
            and is_rotation(sensed.orientation)
            and cdr.stamp_of(self._samples.newest[self.sources[_SENSED][0]]) == stamp
        ):
            self._in_odom = sensed.position, normalised(sensed.orientation)
            q_world_odom = multiply(turn, conjugate(self._in_odom[1]))
            self.odom_in_world = sub(place, rotate(q_world_odom, sensed.position)), q_world_odom
        else:
            origin, q_world_odom = self.odom_in_world
            self._in_odom = unrotate(q_world_odom, sub(place, origin)), multiply(conjugate(q_world_odom), turn)

    def plots(self) -> dict[str, dict[str, str]]:
        speeds = {name: f"ground_truth/rotors.velocity[{x}]" for x, name in enumerate(rotor_names(self.airframe))}
        return self.PLOTS | {"Rotor speeds, rad/s": speeds}

    def fixed_frames(self) -> list[dict[str, Any]]:
        return [
            shapes.transform(0, self.body_frame, frame, shapes.xyz(place), shapes.UPRIGHT)
            for frame, place in rotor_frames(self.body_frame, self.airframe).items()
        ]

    def describe(self, robot: Element) -> None:
        add_quadrotor(robot, self.body_frame, self.airframe)

    def transform_blanks(self) -> list[dict[str, Any]]:
        return [transform_blanks(WORLD, self.odom_frame), transform_blanks(self.odom_frame, self.body_frame)]

    def transforms(self) -> tuple[Any, ...]:
        return transform(self.stamp, self.odom_in_world) + transform(self.stamp, self._in_odom)

    def flown(self) -> bytes:
        return self._flown.message(self.stamp, self._state)

    def path_blanks(self) -> dict[str, Any]:
        return shapes.marker("path", self._index, shapes.LINE_STRIP, (0.05, 0, 0), points=[POINT])

    def path(self) -> list[bytes]:
        return [*self._path, PACKED_POINT.pack(*self._state.position)]

    def marker_blanks(self) -> list[dict[str, Any]]:
        radii = {"vehicle": self.airframe["radius"], "goal": ARRIVAL_RADIUS_M, "subgoal": _SUBGOAL_RADIUS_M}
        radii |= dict(_LEADS[role] for role in _LEADS if role in self.sources)
        blanks: dict[str, Any] = {"stamp": STAMP, "action": INTEGER}
        return [shapes.ball(name, self._index, POINT, radius, **blanks) for name, radius in radii.items()] + [
            shapes.marker(name, self._index, shapes.ARROW, (0.05, 0.12, 0), points=[POINT, POINT], **blanks)
            for name in ("velocity", "force")
        ]

    def markers(self) -> tuple[Any, ...]:
        goal, subgoal = self._newest(_GOAL), self._newest(_SUBGOAL)
        leads = [self._newest(role) for role in _LEADS if role in self.sources]
        return (
            self._ball(self._state.position)
            + self._ball(goal.position if goal else NO_VECTOR)
            + self._ball(subgoal.position if subgoal else NO_VECTOR)
            + sum((self._ball(lead.position if lead else NO_VECTOR) for lead in leads), ())
            + self._arrow(world_velocity(self._state))
            + self._arrow(self._newest(_FORCE) or NO_VECTOR)
        )

    def _ball(self, center: Vec3) -> tuple[Any, ...]:
        return (self.stamp, shapes.ADD, *center) if math.isfinite(sum(center)) else (self.stamp, shapes.DELETE, *ZERO)

    def _arrow(self, vector: Vec3) -> tuple[Any, ...]:
        """Return an arrow's values, at one metre for each unit, up to a limit."""
        length = math.hypot(*vector)
        if not _SHORTEST_ARROW_M < length < math.inf:
            return (self.stamp, shapes.DELETE, *ZERO, *ZERO)
        (x, y, z), k = self._state.position, min(1.0, _LONGEST_ARROW_M / length)
        return (self.stamp, shapes.ADD, x, y, z, x + k * vector.x, y + k * vector.y, z + k * vector.z)
