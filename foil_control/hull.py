"""The hull among obstacles. It is a capsule about the body's x axis, as long and as wide as the boat."""

from typing import NamedTuple

from flight_core.body import Body
from flight_core.errors import InputError
from flight_core.parameters import Values
from flight_core.quaternion import LEVEL, Quat, rotate
from flight_core.scalar import kernel, minimum
from flight_core.scene import Scene, Sphere
from flight_core.table import least_over
from flight_core.vector import Vec3, add, distance_to_segment, sub, with_z
from foil_control.model import resting_height


class Axis(NamedTuple):
    bow: Vec3
    stern: Vec3


def hull_of(values: Values) -> Body:
    """Return the capsule, whose axis ends a radius short of the bow and of the stern."""
    return Body(0.5 * values["beam"], 0.5 * max(values["length"] - values["beam"], 0.0))


@kernel
def axis_at(hull: Body, p_world: Vec3, q_world_body: Quat) -> Axis:
    ahead = rotate(q_world_body, Vec3(hull.half_length_m, 0.0, 0.0))
    return Axis(add(p_world, ahead), sub(p_world, ahead))


def axis_at_start(scene: Scene, values: Values) -> Axis:
    return axis_at(hull_of(values), with_z(scene.start, resting_height(values)), LEVEL)


@kernel
def _gap_to(sphere: Sphere, sweep: tuple[Axis, Axis]) -> float:
    before, now = sweep
    by_bow_m = distance_to_segment(sphere.center, before.bow, now.bow)
    by_stern_m = distance_to_segment(sphere.center, before.stern, now.stern)
    return (
        minimum(distance_to_segment(sphere.center, now.stern, now.bow), minimum(by_bow_m, by_stern_m)) - sphere.radius
    )


@kernel
def swept_gap(hull: Body, obstacles: Sphere, before: Axis, now: Axis) -> float:
    """Return the least gap to any obstacle, of the hull where it is now and of its two ends on their way there."""
    return least_over(_gap_to, obstacles, (before, now)) - hull.radius_m


def check_start(scene: Scene, values: Values) -> None:
    axis, radius_m = axis_at_start(scene, values), hull_of(values).radius_m
    for index, sphere in enumerate(scene.obstacles):
        if _gap_to(sphere, (axis, axis)) <= radius_m:
            raise InputError(
                f"start {list(scene.start)} is inside obstacles[{index}], counting the boat's hull of "
                f"{values['length']:g} by {values['beam']:g} m, which heads east; move one of them"
            )
