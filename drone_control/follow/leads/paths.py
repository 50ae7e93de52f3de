"""The shipped paths. Each starts at the origin, from rest, and is then run at a constant speed, facing along it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from drone_control.follow.leads.course import Course

_RUN_UP_M_S2 = 2.0
_KNOTS, _FINE = 256, 32
_LINE_M = 50_000.0


class Shape(NamedTuple):
    size: tuple[float, float] = (40.0, 20.0)
    """East to west and north to south, in m."""
    speed: float = 5.0
    spin: float = 0.0
    """A parked lead's rate of turn in deg/s, anticlockwise."""


def _lap(shape: Shape, curve: Callable[[np.ndarray], Any]) -> Course:
    """`curve` gives the place, as a complex number within ±1 on each axis, at an angle from 0 to 2π."""
    fine = curve(np.linspace(0.0, math.tau, _KNOTS * _FINE + 1))
    fine = 0.5 * (shape.size[0] * fine.real + 1j * shape.size[1] * fine.imag)
    steps = np.diff(fine)
    time_s = np.append(0.0, np.cumsum(np.abs(steps))) / shape.speed
    around = np.concatenate([steps[-1:], steps, steps[:1]])
    courses, spans_s = np.unwrap(np.angle(around)), np.abs(around) / shape.speed
    yaw, yaw_rate = 0.5 * (courses[1:] + courses[:-1]), 2.0 * np.diff(courses) / (spans_s[1:] + spans_s[:-1])
    fine, level = fine - fine[0], np.zeros_like(yaw)
    poses = np.column_stack([fine.real, fine.imag, level, yaw])[::_FINE]
    rates = np.column_stack([shape.speed * np.cos(yaw), shape.speed * np.sin(yaw), level, yaw_rate])[::_FINE]
    return Course(time_s[::_FINE], poses, rates[:-1], rates[1:], True, shape.speed / _RUN_UP_M_S2)


def _steady(rates: list[float], lasting_s: float, loops: bool, run_up_s: float) -> Course:
    ends = np.array([0.0, lasting_s])
    return Course(ends, np.outer(ends, rates), np.array([rates]), np.array([rates]), loops, run_up_s)


def _line(shape: Shape) -> Course:
    return _steady([shape.speed, 0.0, 0.0, 0.0], _LINE_M / shape.speed, False, shape.speed / _RUN_UP_M_S2)


def _parked(shape: Shape) -> Course:
    turn_s = 360.0 / abs(shape.spin) if abs(shape.spin) > 1e-3 else 1e6
    return _steady([0.0, 0.0, 0.0, math.radians(shape.spin)], turn_s, True, abs(shape.spin) / 10.0)


class Path(NamedTuple):
    course: Callable[[Shape], Course]
    keys: tuple[str, ...]
    defaults: Shape = Shape()


PATHS = {
    "figure8": Path(lambda shape: _lap(shape, lambda a: np.sin(a) + 1j * np.sin(2.0 * a)), ("size", "speed")),
    "circle": Path(lambda shape: _lap(shape, lambda a: -1j * np.exp(1j * a)), ("size", "speed"), Shape((40.0, 40.0))),
    "line": Path(_line, ("speed",)),
    "parked": Path(_parked, ("spin",)),
}
