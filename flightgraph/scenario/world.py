"""The keys of a scenario that describe the world and the mission."""

import math
from typing import Any

import numpy as np

from drone_vff.obstacles import default_charge, forest
from flight_core.errors import InputError
from flight_core.scene import EVERYWHERE, WORLD_M, Box, Gust, Sphere, Step, Wind
from flight_core.status import ACTION
from flight_core.vector import NO_VECTOR, Vec3, with_z
from flightgraph.base.document import at, flag, items, mapping, number, vector, whole
from flightgraph.base.filetypes import refuse_by_name

MAX_OBSTACLES = 5000
MAX_STEPS = 1000
MAX_DURATION_S = 86_400.0
MAX_SPEED_M_S = 60.0
_LANDING_APPROACH_M = 1.0
_TIMED = ("hold", "follow", "track")
_BARE = ("land", "kill")


def seconds(name: str, value: object) -> float:
    return number(name, value, 0.0, MAX_DURATION_S, "s")


def _radius(value: object) -> float:
    return number("radius", value, 1e-3, 1e3, "m")


def read_obstacle(entry: object) -> Sphere:
    entries = mapping(entry, ("center", "radius", "charge"), required=("center", "radius"))
    radius = _radius(entries["radius"])
    charge = number("charge", entries.get("charge", default_charge(radius)), 0.0, 1.0, "C")
    return Sphere(vector("center", entries["center"]), radius, charge)


def read_box(name: str, entry: object) -> Box:
    corners = items(name, entry, 2, lambda corner: vector("a corner", corner))
    if len(corners) != 2 or any(low > high for low, high in zip(*corners, strict=True)):
        raise InputError(f"{name} must be two corners, the low one first, such as [[-5, -12, 0], [55, 12, 9]]")
    return Box(*corners)


def read_forest(entry: object, random: np.random.Generator, keep_clear: list[Vec3]) -> list[Sphere]:
    entries = mapping(entry, ("count", "radius", "region"), required=("count", "region"))
    given = entries.get("radius", [0.5, 1.5])
    radii = items("radius", given if isinstance(given, list | tuple) else [given], 2, _radius)
    if not radii or radii[0] > radii[-1]:
        raise InputError("radius must be one number, or the least and the most, such as [0.5, 1.5]")
    count = whole("count", entries["count"], 0, MAX_OBSTACLES)
    return forest(random, count, (radii[0], radii[-1]), read_box("region", entries["region"]), keep_clear)


def _read_gust(entry: object) -> Gust:
    entries = mapping(entry, ("at", "for", "velocity"), required=("at", "velocity"))
    start_s = seconds("at", entries["at"])
    end_s = start_s + seconds("for", entries["for"]) if "for" in entries else math.inf
    return Gust(start_s, end_s, vector("velocity", entries["velocity"], MAX_SPEED_M_S, "m/s"))


def read_wind(entry: object) -> Wind:
    entries = mapping(entry, ("mean", "turbulence", "gusts"))
    return Wind(
        vector("mean", entries.get("mean", [0, 0, 0]), MAX_SPEED_M_S, "m/s"),
        number("turbulence", entries.get("turbulence", 0), 0.0, 20.0, "m/s"),
        tuple(items("gusts", entries.get("gusts", []), 100, _read_gust)),
    )


def read_place(name: str, entry: object, bounds: Box = EVERYWHERE) -> Vec3:
    place = vector(name, entry)
    if place.z < 0.0:
        raise InputError(f"{name} {list(place)} is below the ground; z is up, and the ground is at 0")
    if not bounds.holds(place):
        raise InputError(f"{name} {list(place)} is outside the bounds; move it or widen them")
    return place


def _visit(goal: Vec3) -> list[Step]:
    """A goal on the ground is landed on."""
    if goal.z > 0.0:
        return [Step(ACTION.goto, goal)]
    return [Step(ACTION.goto, with_z(goal, _LANDING_APPROACH_M)), Step(ACTION.land, goal)]


def _read_step(entry: object, bounds: Box) -> list[Step]:
    entries = mapping({entry: True} if isinstance(entry, str) else entry, ("takeoff", "goto", *_TIMED, *_BARE))
    if len(entries) != 1:
        raise InputError(
            "a step is one of `takeoff: HEIGHT`, `goto: [X, Y, Z]`, `land`, `kill`, "
            "and `hold`, `follow` or `track` with its seconds"
        )
    if "goto" in entries:
        return _visit(read_place("goto", entries["goto"], bounds))
    if "takeoff" in entries:
        height = number("takeoff", entries["takeoff"], 0.5, min(bounds.high.z, WORLD_M), "m")
        return [Step(ACTION.takeoff, with_z(NO_VECTOR, height))]
    for action in _TIMED:
        if action in entries:
            return [Step(getattr(ACTION, action), seconds=seconds(action, entries[action]))]
    (action,) = entries
    if not flag(action, entries[action]):
        raise InputError(f"`{action}: false` does nothing; remove the step")
    return [Step(getattr(ACTION, action))]


def read_mission(entries: dict[str, Any], bounds: Box) -> tuple[Step, ...]:
    """From whichever of `goal`, `goals` and `mission` is given."""
    if sum(key in entries for key in ("goal", "goals", "mission")) > 1:
        raise InputError("give only one of `goal`, `goals` and `mission`")
    for name in (entries[key] for key in ("goals", "mission") if isinstance(entries.get(key), str)):
        with at(name[:200]):
            refuse_by_name(name, "a list of steps")
    if "goal" in entries:
        legs = [_visit(read_place("goal", entries["goal"], bounds))]
    elif "goals" in entries:
        legs = items("goals", entries["goals"], MAX_STEPS, lambda goal: _visit(read_place("a goal", goal, bounds)))
    else:
        legs = items("mission", entries.get("mission", []), MAX_STEPS, lambda step: _read_step(step, bounds))

    steps: list[Step] = []
    for step in (step for leg in legs for step in leg):
        if step.action == ACTION.land and bounds.low.z > 0.0:
            raise InputError("the mission lands, but the bounds do not reach the ground; lower them to z = 0")
        if steps and steps[-1].action == ACTION.kill:
            raise InputError("only a reset undoes a `kill`, so no step after it would run; make it the last")
        # A hold keeps the goal before it, so that a mission that ends holding there has arrived.
        steps.append(step._replace(target=steps[-1].target) if step.action == ACTION.hold and steps else step)
    return tuple(steps)
