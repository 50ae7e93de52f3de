"""Any bytes give a valid vehicle, state, command and step. Hypothesis and the fuzzer both supply them.

All zeros give the middle of every range, so a failing case shrinks towards a plain hover.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from flight_core.geometry import QUAD_X
from flight_core.quaternion import Quat, normalised
from flight_core.rotors import rotors
from flight_core.scalar import maximum, minimum, where
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3, dot, scale
from flightgraph.tools.plant import Plant
from quad_plant.model import LONGEST_STEP_S, Motion, Quadrotor, State, layout_of

_NUMBERS = 52
CASE_BYTES = 2 * _NUMBERS
_INNER = 28_000
"""Beyond this a number sticks at the end of its range, which so gets one draw in seven."""


class Case(NamedTuple):
    """The arguments of `model.step`."""

    quad: Quadrotor
    state: State
    command: Rotors
    wind: Vec3
    dt: float


@cache
def _nominal(frame: str) -> Quadrotor:
    battery = {"battery_sag": 0.3, "battery_capacity": 1500, "power_coefficient": 8e-9}
    return Plant({"base": "rp1", "frame": frame, **battery}).quad


def case_from(data: bytes, grounded: bool = False, frame: str = QUAD_X) -> Case:
    """Parameters are within ±50 % of rp1's with a battery, and commands within [-0.2, 1.2] of the top speed.

    The bytes of one case give floats, and those of several give arrays with a lane for each.
    """
    rows = np.frombuffer(data.ljust(CASE_BYTES, b"\0"), ">i2", max(len(data) // CASE_BYTES, 1) * _NUMBERS)
    columns = (rows.reshape(-1, _NUMBERS).T / _INNER).clip(-1.0, 1.0)
    draw: Callable[[], float] = iter(columns.ravel().tolist() if len(rows) == _NUMBERS else columns).__next__

    def near(x: float) -> float:
        return x * (1.0 + 0.5 * draw())

    def vector(most: float) -> Vec3:
        return Vec3(most * draw(), most * draw(), most * draw())

    def speeds(spread: float) -> Rotors:
        return rotors(quad.max_speed * (0.5 + spread * draw()) for _ in layout_of(quad).gain)

    nominal = _nominal(frame)
    varied: list[Any] = [Vec3(*map(near, each)) if isinstance(each, Vec3) else near(each) for each in nominal[:-1]]
    quad = Quadrotor._make([*varied, nominal.layout])._replace(ground_z=draw())
    on_ground = (draw() > 0.5) | grounded
    # The cube gives heights from millimetres up, so that many steps touch down.
    height = where(on_ground, 0.0, 10.0 * abs(draw()) ** 3)
    position = Vec3(100.0 * draw(), 100.0 * draw(), quad.ground_z + height)
    axis = vector(1.0)
    attitude = normalised(Quat(1.0 - dot(axis, axis), *scale(axis, 2.0)))  # Any rotation has such an axis.
    velocity, rates = where(on_ground, (ZERO, ZERO), (vector(30.0), vector(35.0)))
    motion = Motion(position, velocity, attitude, rates, speeds(0.5), quad.capacity * (1.0 + draw()))
    dt = minimum(LONGEST_STEP_S, quad.tau) * maximum(1.0 - abs(draw()), 5e-300)
    return Case(quad, State(motion, where(on_ground, 1.0, 0.0)), speeds(0.7), vector(15.0), dt)
