"""A boat as a viewer sees it: its hull and foils, its sensors' frames, and the waves around it."""

import math
from typing import Any, ClassVar
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from flight_core.parameters import Values
from flight_core.quaternion import yaw_of
from flight_core.vector import Vec3
from flightgraph.features.boat import boat_nodes
from flightgraph.features.boat.boat_nodes import SONAR_FRAMES, sea_of
from flightgraph.graph.model import Graph
from flightgraph.graph.wire import BODY, TRUTH
from flightgraph.viewing import shapes
from flightgraph.viewing.samples import Samples
from flightgraph.viewing.template import INTEGER, POINT, STAMP
from flightgraph.viewing.urdf import box
from flightgraph.viewing.vehicle import Camera, Vehicle
from foil_control import plant, waves

_WATER_POINTS = 80
_LOOKING_DOWN = {"w": math.sqrt(0.5), "y": math.sqrt(0.5)}
"""The attitude of a sonar's frame, since a Range lies along its frame's x axis."""
_THICKNESS_M = 0.015


def _add_parts(link: Element, values: Values) -> None:
    keel_z, foil_z, chord = -values["keel_depth"], -values["foil_depth"], values["chord"]
    box(link, "frame", Vec3(values["length"], values["beam"], -1.5 * keel_z), Vec3(0.0, 0.0, 0.25 * keel_z))
    front_m, offset_m = values["front_arm"], values["front_offset"]
    for end, x, y in (("front", front_m, offset_m), ("front", front_m, -offset_m), ("rear", -values["rear_arm"], 0.0)):
        box(
            link,
            "frame",
            Vec3(values["strut_chord"], _THICKNESS_M, keel_z - foil_z),
            Vec3(x, y, 0.5 * (keel_z + foil_z)),
        )
        box(link, end, Vec3(chord, values[f"{end}_area"] / chord, _THICKNESS_M), Vec3(x, y, foil_z))


class Boat(Vehicle):
    """A boat for the viewer. Its one marker is the water's surface along its heading."""

    CAMERA = Camera(10.0, 10.0, 70.0)
    PLOTS: ClassVar[dict[str, dict[str, str]]] = {
        "Height, m": {
            "corrected": f"{boat_nodes.HEIGHTS}.position[0]",
            "Kalman": f"{boat_nodes.HEIGHTS}.position[1]",
            "target": f"{boat_nodes.TARGET}.vector.z",
            "true": f"{TRUTH}.pose.pose.position.z",
        },
        "Foil commands, µs": {x: f"{boat_nodes.SERVOS}.effort[{k}]" for k, x in enumerate(("left", "right", "rear"))},
    }
    STATUS = boat_nodes.INTERLOCK
    RANGES = (boat_nodes.LEFT_SONAR, boat_nodes.RIGHT_SONAR)

    def __init__(self, graph: Graph, name: str, samples: Samples) -> None:
        super().__init__(graph, name, samples)
        self._sea = plant.turned(sea_of(graph.scenario.craft(name)), self.airframe)
        self._waves = waves.components(self._sea, graph.seed, self.airframe["gravity"])
        self._ahead_m = self.airframe["length"] * np.linspace(-1.0, 1.0, _WATER_POINTS)

    def plots(self) -> dict[str, dict[str, str]]:
        return self.PLOTS

    def fixed_frames(self) -> list[dict[str, Any]]:
        (x, y, z), prefix = self.airframe["sonar_place"], self.body_frame.removesuffix(BODY)
        return [
            shapes.transform(0, self.body_frame, prefix + frame, shapes.xyz((x, side * y, z)), _LOOKING_DOWN)
            for frame, side in zip(SONAR_FRAMES, (1.0, -1.0), strict=True)
        ]

    def describe(self, robot: Element) -> None:
        _add_parts(SubElement(robot, "link", name=self.body_frame), self.airframe)

    def marker_blanks(self) -> list[dict[str, Any]]:
        points = [POINT] * _WATER_POINTS
        return [
            shapes.marker("water", self._index, shapes.LINE_STRIP, (0.03, 0, 0), STAMP, action=INTEGER, points=points)
        ]

    def markers(self) -> tuple[Any, ...]:
        here, yaw = self._state.position, yaw_of(self._state.orientation)
        x, y = here.x + math.cos(yaw) * self._ahead_m, here.y + math.sin(yaw) * self._ahead_m
        z = waves.elevation(self._waves, self._sea, x, y, self._time_s)
        return (
            self.stamp,
            shapes.ADD if TRUTH in self.sources else shapes.DELETE,
            *np.column_stack([x, y, z]).ravel().tolist(),
        )
