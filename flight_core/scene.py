"""The world that one vehicle flies in, and what it is asked to do there."""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from flight_core.status import ACTION
from flight_core.table import stack
from flight_core.vector import NO_VECTOR, ZERO, Vec3, norm
from flight_core.verdict import FAR_M

ARRIVAL_RADIUS_M = 0.5
WORLD_M = 1e5
"""No coordinate of a scene is larger."""


class Sphere(NamedTuple):
    center: Vec3
    radius: float
    charge: float


_NOWHERE = Sphere(Vec3(0.0, 0.0, -10.0 * FAR_M), 0.0, 0.0)


class Obstacles(tuple[Sphere, ...]):
    """The spheres of one world. Many blocks need the same tables of them, so each is made once and kept here."""

    @cached_property
    def table(self) -> Sphere:
        return stack(self or [_NOWHERE])

    @cached_property
    def derived(self) -> dict[Any, Any]:
        """Other tables, each under a key that its maker chooses."""
        return {}


def obstacle_table(obstacles: Sequence[Sphere]) -> Sphere:
    """An empty world gets one uncharged row out of reach, so that reductions have a value."""
    return (obstacles if isinstance(obstacles, Obstacles) else Obstacles(obstacles)).table


class Box(NamedTuple):
    low: Vec3
    high: Vec3

    def holds(self, point: Vec3) -> bool:
        return all(low <= x <= high for low, x, high in zip(self.low, point, self.high, strict=True))

    @property
    def edges(self) -> list[tuple[Vec3, Vec3]]:
        corners = [Vec3(*corner) for corner in itertools.product(*zip(self.low, self.high, strict=True))]
        return [(corners[end - bit], corners[end]) for end in range(8) for bit in (1, 2, 4) if end & bit]


EVERYWHERE = Box(Vec3(-WORLD_M, -WORLD_M, 0.0), Vec3(WORLD_M, WORLD_M, WORLD_M))


class Gust(NamedTuple):
    start_s: float
    end_s: float
    velocity: Vec3


class Wind(NamedTuple):
    mean: Vec3 = ZERO
    turbulence: float = 0.0
    gusts: tuple[Gust, ...] = ()

    @property
    def strongest_gust(self) -> float:
        return max((norm(gust.velocity) for gust in self.gusts), default=0.0)


class Step(NamedTuple):
    """One step of a mission. `seconds` is how long a hold, a follow or a track lasts."""

    action: float
    target: Vec3 = NO_VECTOR
    seconds: float = math.inf
    heading_rad: float = math.nan
    through: Vec3 = NO_VECTOR
    """The velocity at which a goal may be passed. Without it the vehicle stops there."""


class Scene(NamedTuple):
    """The ground is the plane z = 0."""

    start: Vec3 = ZERO
    mission: tuple[Step, ...] = ()
    obstacles: tuple[Sphere, ...] = ()
    bounds: Box = EVERYWHERE
    wind: Wind = Wind()
    duration_s: float = 60.0
    open_ended: bool = False
    seed: int = 0
    """The seed for a part of the world that a block draws itself, such as the waves."""

    @property
    def starts_landed(self) -> bool:
        return self.start.z == 0.0

    def last_tick_after(self, dt: float) -> float:
        """A block of period dt that fires after this time does not fire again within the duration."""
        return self.duration_s - dt + 1e-9

    @property
    def goals(self) -> list[Vec3]:
        return [step.target for step in self.mission if step.action == ACTION.goto]
