"""The figures of a closed-loop flight, from its true state. One that the flight gives no occasion for is absent."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from flight_core.airframe import max_rotor_speed
from flight_core.quaternion import Quat, z_axis
from flight_core.status import MODE
from flight_core.vector import Vec3, norm, sub
from flightgraph.graph.wire import TRUTH
from flightgraph.report.view import View, euler_deg, pick
from flightgraph.runs.run import Series

TOPICS = (TRUTH, "ground_truth/rotors", "battery", "allocation/rotors", "setpoint/selected", "mode", "gateway/events")
"""The topics that the metrics are worked out from."""
_CHATTER_S = 0.1
_SATURATED = 1e-3
_SETTLED = 0.05
_LEAST_STEP = {"roll": 2.0, "pitch": 2.0, "yaw": 2.0, "height": 0.2}
_LEAST_HELD_S = 0.2

Figures = Iterator[tuple[str, float]]


class StepResponse(NamedTuple):
    """The figures of one step. A time is infinite if the response never got there."""

    rise_s: float
    settling_s: float
    overshoot_percent: float


def step_response(time_s: np.ndarray, progress: np.ndarray) -> StepResponse:
    """Measure a step whose `progress` goes from 0, at the first time, to 1 at the new setpoint."""
    passed = [time_s[progress >= share][:1] for share in (0.1, 0.9)]
    unsettled = np.flatnonzero(~(np.abs(progress - 1.0) <= _SETTLED)).max(initial=-1) + 1
    return StepResponse(
        float(passed[1][0] - passed[0][0]) if passed[1].size else math.inf,
        float(time_s[unsettled] - time_s[0]) if unsettled < len(time_s) else math.inf,
        100.0 * max(float(progress.max()) - 1.0, 0.0),
    )


def _standing(series: Series, time_s: np.ndarray) -> Any:
    """Return a series' newest sample at each time."""
    rows = np.maximum(np.searchsorted(series.time, time_s, "right") - 1, 0)
    return pick(series.value, rows)


def _returns(time_s: np.ndarray, inside: np.ndarray) -> int:
    """Count how often `inside` turned false and was soon true again."""
    edges = np.flatnonzero(np.diff(inside))
    return int((np.diff(time_s[edges + 1])[inside[edges[:-1]]] < _CHATTER_S).sum())


def _at_a_limit(view: View, speeds: Any, within: float = 0.0) -> np.ndarray:
    shares = np.array(speeds) / max_rotor_speed(view.craft.values)
    return np.asarray((shares <= within) | (shares >= 1.0 - within))


def _plant(view: View) -> Figures:
    (time, truth), rotors, battery = (view.whole(topic) for topic in TOPICS[:3])
    resets = np.searchsorted(battery.time, [at - 1e-9 for at, event in view.run.events if event.name == "reset"])
    yield "invalid_samples", int(np.isnan(truth.position.z).sum())
    yield "energy_reversals", len(np.setdiff1d(np.flatnonzero(np.diff(battery.value.percentage) > 0.0) + 1, resets))
    yield "clamp_chatter", sum(_returns(rotors.time, row) for row in _at_a_limit(view, rotors.value))
    yield "contact_chatter", _returns(time, truth.position.z <= 0.0)


def _motion(view: View) -> Figures:
    (time, truth), rotors, battery = (view.whole(topic) for topic in TOPICS[:3])
    speed, contact = np.asarray(norm(truth.linear)), np.diff((truth.position.z <= 0.0).astype(int))
    yield "max_speed_m_s", speed.max()
    yield "max_tilt_deg", np.degrees(np.arccos(np.clip(z_axis(truth.orientation).z, -1.0, 1.0))).max()
    yield "max_yaw_rate_deg_s", np.degrees(np.abs(truth.angular.z).max())
    yield "rolled_deg", np.degrees(np.diff(time) @ truth.angular.x[1:])
    yield "height_lost_m", truth.position.z[0] - truth.position.z.min()
    yield "battery_used", 1.0 - battery.value.percentage[-1]
    if not view.craft.scene.starts_landed:
        mean = np.mean(rotors.value, axis=0)
        yield "rotor_speed_ratio", mean[rotors.time >= rotors.time[-1] - 1.0].mean() / mean[rotors.time <= 1.0].mean()
    yield "lift_offs", int((contact < 0).sum())
    yield "touch_downs", int((contact > 0).sum())
    if (contact > 0).any():
        yield "touch_down_m_s", speed[:-1][contact > 0].max()


def _control(view: View) -> Figures:
    (time, truth), commands = view.whole(TRUTH), view.whole("allocation/rotors").value
    if (powered := np.asarray(np.any(commands, axis=0))).any():
        yield "saturated_share", _at_a_limit(view, commands, _SATURATED)[:, powered].any(axis=0).mean()
    # At the setpoint's own times, or one that moves would count its age as an error.
    asked_s, wanted = view.whole("setpoint/selected")
    distance = np.asarray(norm(sub(_standing(Series(time, truth), asked_s).position, wanted.position)))
    distance = distance[np.isin(_standing(view.whole("mode"), asked_s).mode, (MODE.hold, MODE.track))]
    if (distance := distance[np.isfinite(distance)]).size:
        yield "tracking_rmse_m", np.sqrt(np.mean(distance**2))
        yield "tracking_max_m", distance.max()
        yield "final_error_m", distance[-1]


def _pose(attitude: Quat, position: Vec3) -> dict[str, Any]:
    return dict(zip(_LEAST_STEP, (*euler_deg(attitude), position.z), strict=True))


def _change(axis: str, now: Any, before: Any) -> Any:
    return now - before if axis == "height" else (now - before + 180.0) % 360.0 - 180.0


def steps(view: View) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield the axis, times and progress of each step of the trajectory, until that axis's setpoint changes again."""
    (time, truth), (asked_s, asked) = view.whole(TRUTH), view.whole("setpoint/selected")
    tracking = _standing(view.whole("mode"), asked_s).mode == MODE.track
    for axis, wanted in _pose(asked.rotation, asked.position).items() if tracking.any() else ():
        wanted = np.where(tracking, wanted, np.nan)
        jumps = _change(axis, wanted[1:], wanted[:-1])
        changes = np.append(np.flatnonzero(~(np.abs(jumps) < 1e-6)) + 1, len(wanted) - 1)
        for first, last in itertools.pairwise(changes):
            if abs(jumps[first - 1]) >= _LEAST_STEP[axis] and asked_s[last] - asked_s[first] >= _LEAST_HELD_S:
                rows = slice(*np.searchsorted(time, asked_s[[first, last]]))
                flown = _pose(pick(truth.orientation, rows), pick(truth.position, rows))[axis]
                yield axis, time[rows], 1.0 + _change(axis, flown, wanted[first]) / jumps[first - 1]


def _step_figures(view: View) -> Figures:
    worst: dict[str, float] = {}
    for axis, time_s, progress in steps(view):
        for name, value in step_response(time_s, progress)._asdict().items():
            worst[f"{axis}_{name}"] = max(value, worst.get(f"{axis}_{name}", 0.0))
    yield from worst.items()


def measure(view: View) -> dict[str, float]:
    if not all(topic in view for topic in TOPICS[:-1]):
        return {}
    with np.errstate(all="ignore"):
        figures = [figure for part in (_plant, _control, _motion, _step_figures) for figure in part(view)]
    return {name: value if isinstance(value, int) else float(value) for name, value in figures if math.isfinite(value)}
