"""What the sensors share: their inputs, and an error that wanders."""

import math
from collections.abc import Callable
from typing import NamedTuple

from flight_core.block import Setup, Variances
from flight_core.parameters import Parameter, fixed
from flight_core.signals import Odometry


class Inputs(NamedTuple):
    truth: Odometry
    noise: tuple[float, ...]


class Wander(NamedTuple):
    """A Gauss-Markov process: e ← kept · e + fresh · n."""

    kept: float
    fresh: float


def wander(sigma: float, time_s: float, dt: float) -> Wander:
    kept = math.exp(-dt / time_s)
    return Wander(kept, sigma * math.sqrt(1.0 - kept * kept))


def rate(name: str, usual_hz: int, sensor: str) -> Parameter:
    return fixed(
        name, usual_hz, "Hz", 1, 1000, f"Rate of the {sensor}; by default the nearest below that divides imu_hz"
    )


def white(port: str, *sigmas: Parameter) -> Callable[[Setup, Variances], Variances]:
    """Return a block's `variances`, for a port with one of these deviations on each axis."""
    return lambda setup, inputs: {port: tuple(setup.values[each.name] ** 2 for each in sigmas)}
