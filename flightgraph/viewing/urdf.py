"""The URDF. A multirotor's comes from its rotors' places, and its other sizes are estimates that suit an x500."""

import math
from collections.abc import Callable, Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from flight_core import geometry
from flight_core.parameters import Values
from flight_core.vector import ZERO, Vec3, scale
from flightgraph.bags.messages import ROTOR_JOINTS
from flightgraph.graph.wire import BODY, WORLD

_COLOURS = {"frame": "0.75 0.75 0.78 1", "front": "0.9 0.25 0.2 0.8", "rear": "0.3 0.5 0.9 0.8"}


def rotor_frames(body_frame: str, airframe: Values) -> dict[str, Vec3]:
    """Return each rotor's frame, and its place in the body's: where its thrust gives the plant's torques."""
    rotors = zip(ROTOR_JOINTS, geometry.rotors_of(airframe), strict=False)
    return {body_frame.removesuffix(BODY) + name: rotor.position for name, rotor in rotors}


def _words(*numbers: float) -> str:
    return " ".join(f"{number:.6g}" for number in numbers)


def _visual(link: Element, colour: str, shape: str, size: dict[str, str], at: Vec3, angles: Vec3) -> None:
    visual = SubElement(link, "visual")
    SubElement(visual, "origin", xyz=_words(*at), rpy=_words(*angles))
    SubElement(SubElement(visual, "geometry"), shape, size)
    SubElement(visual, "material", name=colour)


def box(link: Element, colour: str, size: Vec3, at: Vec3 = ZERO, yaw: float = 0.0) -> None:
    _visual(link, colour, "box", {"size": _words(*size)}, at, Vec3(0.0, 0.0, yaw))


def _joint(robot: Element, kind: str, parent: str, child: str, place: Vec3) -> None:
    joint = SubElement(robot, "joint", name=child, type=kind)
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    SubElement(joint, "origin", xyz=_words(*place))


def add_quadrotor(robot: Element, body_frame: str, airframe: Values) -> None:
    arm = airframe["arm_length"]
    body = SubElement(robot, "link", name=body_frame)
    box(body, "frame", Vec3(0.7 * arm, 0.5 * arm, 0.25 * arm))
    rotors = geometry.rotors_of(airframe)
    for x, y in dict.fromkeys(rotor.position[:2] for rotor in rotors):
        box(body, "frame", Vec3(math.hypot(x, y), 0.08 * arm, 0.08 * arm), Vec3(x / 2, y / 2, 0.0), math.atan2(y, x))
    disc = {"radius": _words(geometry.disc_radius(airframe)), "length": _words(0.03 * arm)}
    for frame, (place, _, axis, *_) in zip(rotor_frames(body_frame, airframe), rotors, strict=True):
        colour, cant = (
            "front" if place.x > 0 else "rear",
            Vec3(0.0, math.acos(min(axis.z, 1.0)), math.atan2(axis.y, axis.x)),
        )
        _visual(SubElement(robot, "link", name=frame), colour, "cylinder", disc, scale(axis, 0.1 * arm), cant)
        _joint(robot, "fixed", body_frame, frame, place)


def urdf(bodies: Mapping[tuple[str, str], Callable[[Element], None]]) -> str:
    """Return the URDF, given what adds each vehicle, by its `odom` and body frames.

    It is one tree, so several float in the world's frame. Their joints are those of TF, since Foxglove merges the two.
    """
    robot = Element("robot", name="flightgraph")
    for name, rgba in _COLOURS.items():
        SubElement(SubElement(robot, "material", name=name), "color", rgba=rgba)
    for describe in bodies.values():
        describe(robot)
    if len(bodies) > 1:
        SubElement(robot, "link", name=WORLD)
        for odom_frame, body_frame in bodies:
            SubElement(robot, "link", name=odom_frame)
            _joint(robot, "floating", WORLD, odom_frame, ZERO)
            _joint(robot, "floating", odom_frame, body_frame, ZERO)
    indent(robot)
    return tostring(robot, encoding="unicode")
