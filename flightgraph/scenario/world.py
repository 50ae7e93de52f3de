"""The keys of a scenario that describe the world and the mission."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from drone_vff.obstacles import default_charge, forest
from flight_core.errors import InputError
from flight_core.scene import EVERYWHERE, WORLD_M, Box, Gust, Obstacles, Sphere, Step, Wind
from flight_core.status import ACTION
from flight_core.vector import NO_VECTOR, ZERO, Vec3, with_z
from flightgraph.base.document import number, vector
from flightgraph.scenario.declare import Keys, about, build_each, given, read, three_numbers, within

MAX_OBSTACLES = 5000
MAX_STEPS = 1000
MAX_DURATION_S = 86_400.0
MAX_SPEED_M_S = 60.0
_LEAST_TAKEOFF_M = 0.5
_LANDING_APPROACH_M = 1.0

Point: Any = three_numbers(WORLD_M, "m")
Velocity: Any = three_numbers(MAX_SPEED_M_S, "m/s")
Seconds = Annotated[float, within(0.0, MAX_DURATION_S, "s")]
At = Annotated[Seconds, about("When it starts")]
For = Annotated[Seconds | None, about("How long it lasts; by default to the end")]
Takeoff = Annotated[float, within(_LEAST_TAKEOFF_M, WORLD_M, "m", "Takes off to this height")]
Corners = Annotated[list[Annotated[Point, about(called="a corner")]], about(most=2)]
_Radius = Annotated[float, within(1e-3, 1e3, "m", called="radius")]


def lasting(seconds: float | None) -> float:
    return math.inf if seconds is None else seconds


def box(name: str, corners: Corners) -> Box:
    if len(corners) != 2 or any(low > high for low, high in zip(*corners, strict=True)):
        raise InputError(f"{name} must be two corners, the low one first, such as [[-5, -12, 0], [55, 12, 9]]")
    return Box(Vec3(*corners[0]), Vec3(*corners[1]))


class ObstacleKeys(Keys):
    center: Annotated[Point, about("The sphere's centre")]
    radius: Annotated[_Radius, about("The sphere's radius")]
    charge: Annotated[float, within(0.0, 1.0, "C", "How hard it repels; by default radius / 1.5 m")] | None = None

    def build(self) -> Sphere:
        charge = default_charge(self.radius) if self.charge is None else self.charge
        return Sphere(Vec3(*self.center), self.radius, charge)


class ForestKeys(Keys, kw_only=True):
    count: Annotated[int, within(0, MAX_OBSTACLES, "", "How many spheres")]
    radius: Annotated[
        _Radius | Annotated[tuple[_Radius, ...], about(most=2)], about("One radius, or the least and the most")
    ] = (0.5, 1.5)
    region: Annotated[Corners, about("The low and the high corner of the box that holds their centres")]

    def draw(self, random: np.random.Generator, keep_clear: list[Vec3]) -> Obstacles:
        radii = [self.radius] if isinstance(self.radius, float) else self.radius
        if not radii or radii[0] > radii[-1]:
            raise InputError("radius must be one number, or the least and the most, such as [0.5, 1.5]")
        return forest(random, self.count, (radii[0], radii[-1]), box("region", self.region), keep_clear)


class GustKeys(Keys, kw_only=True):
    at: At
    for_: For = None
    velocity: Annotated[Velocity, about("What it adds to the mean wind")]


class WindKeys(Keys):
    mean: Annotated[Velocity, about("The mean velocity, east, north and up")] = ZERO
    turbulence: Annotated[float, within(0.0, 20.0, "m/s", "The turbulence's standard deviation")] = 0.0
    gusts: Annotated[list[GustKeys], about("Gusts at set times", most=100)] = []

    def build(self) -> Wind:
        gusts = (Gust(each.at, each.at + lasting(each.for_), Vec3(*each.velocity)) for each in self.gusts)
        return Wind(Vec3(*self.mean), self.turbulence, tuple(gusts))


def read_place(name: str, entry: object, bounds: Box = EVERYWHERE) -> Vec3:
    place = vector(name, entry)
    if place.z < 0.0:
        raise InputError(f"{name} {list(place)} is below the ground; z is up, and the ground is at 0")
    if not bounds.holds(place):
        raise InputError(f"{name} {list(place)} is outside the bounds; move it or widen them")
    return place


def _visit(name: str, point: Point, bounds: Box) -> list[Step]:
    """Return the steps that reach a goal. One on the ground is landed on."""
    if (goal := read_place(name, point, bounds)).z > 0.0:
        return [Step(ACTION.goto, goal)]
    return [Step(ACTION.goto, with_z(goal, _LANDING_APPROACH_M)), Step(ACTION.land, goal)]


class StepKeys(Keys):
    takeoff: Takeoff | None = None
    goto: Annotated[Point | None, about("Flies to this place, and lands there if z is 0")] = None
    hold: Annotated[Seconds | None, about("Stays in place for this long")] = None
    follow: Annotated[Seconds | None, about("Follows the lead for this long")] = None
    track: Annotated[Seconds | None, about("Flies the trajectory for this long")] = None
    land: Annotated[bool | None, about("Lands where it is")] = None
    kill: Annotated[bool | None, about("Stops the rotors")] = None


def _steps(entry: StepKeys | str, bounds: Box) -> list[Step]:
    actions = given(read(StepKeys, {entry: True}) if isinstance(entry, str) else entry)
    if len(actions) != 1:
        raise InputError(
            "a step is one of `takeoff: HEIGHT`, `goto: [X, Y, Z]`, `land`, `kill`, "
            "and `hold`, `follow` or `track` with its seconds"
        )
    action, value = actions.popitem()
    if action == "goto":
        return _visit(action, value, bounds)
    if action == "takeoff":
        return [Step(ACTION.takeoff, with_z(NO_VECTOR, number(action, value, _LEAST_TAKEOFF_M, bounds.high.z, "m")))]
    if value is False:
        raise InputError(f"`{action}: false` does nothing; remove the step")
    return [Step(getattr(ACTION, action), seconds=math.inf if value is True else value)]


def mission_of(
    goal: Point | None, goals: Sequence[Point], mission: Sequence[StepKeys | str], bounds: Box
) -> tuple[Step, ...]:
    legs = [_visit("goal", goal, bounds)] if goal else []
    legs += build_each("goals", goals, lambda each: _visit("a goal", each, bounds))
    legs += build_each("mission", mission, lambda step: _steps(step, bounds))
    steps: list[Step] = []
    for step in (step for leg in legs for step in leg):
        if step.action == ACTION.land and bounds.low.z > 0.0:
            raise InputError("the mission lands, but the bounds do not reach the ground; lower them to z = 0")
        if steps and steps[-1].action == ACTION.kill:
            raise InputError("only a reset undoes a `kill`, so no step after it would run; make it the last")
        # A hold keeps the goal before it, so that a mission that ends holding there has arrived.
        steps.append(step._replace(target=steps[-1].target) if step.action == ACTION.hold and steps else step)
    return tuple(steps)
