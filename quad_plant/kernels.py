"""Picks the base model or the detailed one, for Python code that takes either kind of vehicle."""

from collections.abc import Callable
from typing import Any, NamedTuple

from flight_core.signals import Rotors
from flight_core.vector import Vec3
from quad_plant import detailed, model
from quad_plant.model import Motion, Quadrotor, State


class Kernels(NamedTuple):
    derivative: Callable[[Any, Motion, Rotors, Vec3], Motion]
    step: Callable[[Any, State, Rotors, Vec3, float], State]
    air_force: Callable[[Any, Motion, Vec3], Vec3]
    lift: Callable[[Any, Motion, Vec3], float]


def kernels_of(quad: Quadrotor) -> Kernels:
    module = detailed if isinstance(quad, detailed.Detailed) else model
    return Kernels(module.derivative, module.step, module.air_force, module.lift)
