"""Setpoint against true response, for each loop of the cascade."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from flight_core.quaternion import Quat
from flight_core.signals import world_velocity
from flightgraph.graph.wire import TRUTH
from flightgraph.report.page import Chart, Section
from flightgraph.report.plots import BLUE, GREY, ORANGE, Row, Trace, line, time_chart
from flightgraph.report.registry import panel
from flightgraph.report.view import View, euler_deg

SELECTED, SAFE = "setpoint/selected", "setpoint/safe"
_BODY_AXES = ("roll", "pitch", "yaw")


def _lines(view: View, topic: str, name: str, axes: Callable[[Any], Any], colour: str, **style: Any) -> list[Trace]:
    """Draw a line for each axis of a topic, or none if the run lacks it."""
    if topic not in view:
        return []
    time, value = view[topic]
    return [line(name, time, values, colour, **style) for values in axes(value)]


def _chart(axes: Sequence[str], unit: str, *signals: list[Trace]) -> Chart:
    return time_chart([Row(f"{axis}, {unit}", [each[i] for each in signals if each]) for i, axis in enumerate(axes)])


def _angles(q_world_body: Quat) -> np.ndarray:
    """Return roll, pitch and yaw, with a gap that breaks the line where an angle wraps."""
    angles = euler_deg(q_world_body)
    return np.where(abs(np.diff(angles, prepend=angles[:, :1])) > 180.0, np.nan, angles)


@panel(order=30, needs=[TRUTH])
def position(view: View) -> Section:
    chart = _chart(
        "xyz",
        "m",
        _lines(view, "mission/goal", "goal", lambda goal: goal.position, GREY, dash="dot"),
        _lines(view, "route/subgoal", "sub-goal", lambda goal: goal.position, GREY, width=1),
        _lines(view, SELECTED, "setpoint", lambda setpoint: setpoint.position, ORANGE),
        _lines(view, TRUTH, "true", lambda truth: truth.position, BLUE),
    )
    return Section("Position", [chart], "East, north and height. There is a setpoint only while a place is held.")


@panel(order=31, needs=[TRUTH, SELECTED])
def velocity(view: View) -> Section:
    filtered = SAFE in view
    chart = _chart(
        "xyz",
        "m/s",
        _lines(view, SELECTED, "before the safety filter", lambda each: each.velocity, GREY) if filtered else [],
        _lines(view, SAFE if filtered else SELECTED, "setpoint", lambda setpoint: setpoint.velocity, ORANGE),
        _lines(view, TRUTH, "true", world_velocity, BLUE),
    )
    return Section("Velocity", [chart], "In the world frame.")


@panel(order=32, needs=[TRUTH, "setpoint/attitude"])
def attitude(view: View) -> Section:
    chart = _chart(
        _BODY_AXES,
        "°",
        _lines(view, "setpoint/attitude", "setpoint", _angles, ORANGE),
        _lines(view, TRUTH, "true", lambda truth: _angles(truth.orientation), BLUE),
    )
    return Section("Attitude", [chart], "Positive is right side down, nose down, and anticlockwise from east.")


@panel(order=33, needs=[TRUTH, "setpoint/rates"])
def rates(view: View) -> Section:
    chart = _chart(
        _BODY_AXES,
        "°/s",
        _lines(view, "setpoint/rates", "setpoint", np.degrees, ORANGE),
        _lines(view, TRUTH, "true", lambda truth: np.degrees(truth.angular), BLUE),
    )
    return Section("Body rates", [chart], "About the forward, left and up axes.")
