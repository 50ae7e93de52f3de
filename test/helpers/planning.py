"""What tests of the planner share. A sphere is x, y, z and a radius, and the vehicle is a point."""

import numpy as np

from drone_vff.obstacles import barriers, flyable
from drone_vff.planner import Terrain, plan
from flight_core.scene import Box, Scene, Sphere
from flight_core.vector import Vec3

FLOOR_M, START, GOAL = 0.15, Vec3(0.0, 0.0, 2.0), Vec3(12.0, 0.0, 2.0)
ROOM = Box(Vec3(-1.0, -3.0, 0.0), Vec3(13.0, 3.0, 4.0))


def planned(spheres, bounds=ROOM, start=START, goal=GOAL):
    scene = Scene(
        obstacles=tuple(Sphere(Vec3(*map(float, each[:3])), float(each[3]), 0.0) for each in spheres), bounds=bounds
    )
    found = plan(Terrain(barriers(scene, 0.0), flyable(scene), FLOOR_M, 1.4, 4.2, 2.0), start, goal)
    return None if found is None else found[0].T


def gaps(points, spheres):
    spheres = np.array(spheres)
    return np.min([np.linalg.norm(points - each[:3], axis=-1) - each[3] for each in spheres], axis=0)
