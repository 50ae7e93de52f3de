"""The URDF. A quadrotor's comes from its arm length, and its other sizes are estimates that suit an x500."""

import math
from collections.abc import Callable, Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from flight_core.airframe import rotor_offset
from flight_core.parameters import Values
from flight_core.rotors import PITCH_SIGN, ROLL_SIGN
from flight_core.vector import ZERO, Vec3
from flightgraph.bags.messages import ROTOR_JOINTS
from flightgraph.graph.wire import BODY, WORLD

_COLOURS = {"frame": "0.75 0.75 0.78 1", "front": "0.9 0.25 0.2 0.8", "rear": "0.3 0.5 0.9 0.8"}


def rotor_frames(body_frame: str, airframe: Values) -> dict[str, Vec3]:
    """Return each rotor's frame, and its place in the body's: where its thrust gives the plant's torques."""
    offset = rotor_offset(airframe)
    return {
        body_frame.removesuffix(BODY) + name: Vec3(-pitch * offset, roll * offset, 0.0)
        for name, roll, pitch in zip(ROTOR_JOINTS, ROLL_SIGN, PITCH_SIGN, strict=True)
    }


def _words(*numbers: float) -> str:
    return " ".join(f"{number:.6g}" for number in numbers)


def _visual(link: Element, colour: str, shape: str, size: dict[str, str], at: Vec3 = ZERO, yaw: float = 0.0) -> None:
    visual = SubElement(link, "visual")
    SubElement(visual, "origin", xyz=_words(*at), rpy=_words(0, 0, yaw))
    SubElement(SubElement(visual, "geometry"), shape, size)
    SubElement(visual, "material", name=colour)


def box(link: Element, colour: str, size: Vec3, at: Vec3 = ZERO, yaw: float = 0.0) -> None:
    _visual(link, colour, "box", {"size": _words(*size)}, at, yaw)


def _joint(robot: Element, kind: str, parent: str, child: str, place: Vec3) -> None:
    joint = SubElement(robot, "joint", name=child, type=kind)
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    SubElement(joint, "origin", xyz=_words(*place))


def add_quadrotor(robot: Element, body_frame: str, airframe: Values) -> None:
    arm = airframe["arm_length"]
    body = SubElement(robot, "link", name=body_frame)
    box(body, "frame", Vec3(0.7 * arm, 0.5 * arm, 0.25 * arm))
    for yaw in (math.pi / 4, -math.pi / 4):
        box(body, "frame", Vec3(2 * arm, 0.08 * arm, 0.08 * arm), yaw=yaw)
    disc = {"radius": _words(0.52 * arm), "length": _words(0.03 * arm)}
    for frame, place in rotor_frames(body_frame, airframe).items():
        colour = "front" if place.x > 0 else "rear"
        _visual(SubElement(robot, "link", name=frame), colour, "cylinder", disc, Vec3(0.0, 0.0, 0.1 * arm))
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
