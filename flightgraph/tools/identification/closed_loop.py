"""A log's closed-loop metrics. One that the log gives no occasion for is absent."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import signal
from scipy.optimize import least_squares

from flight_core.errors import InputError
from flight_core.quaternion import Quat
from flightgraph.features.manoeuvres.metrics import step_response
from flightgraph.report.view import euler_deg
from flightgraph.tools.logs.log import Log
from flightgraph.tools.logs.track import LONGEST_S
from quad_plant.analysis.fitting.series import DT, Samples, later, resampled, rms, steps
from quad_plant.analysis.fitting.signs import AXES

_LEAST_STEP_DEG = 5.0
_HELD_WITHIN = 0.05
_HELD_S = 0.3
_FINE_S = 0.001
_LEAST_EXCITED_DEG = 2.0
_LEAST_EXPLAINED = 0.9
_SATURATED = 1e-3

Figures = Iterator[tuple[str, float]]


def angles(attitude: Samples) -> Samples:
    """Return roll, pitch and yaw in degrees, unwrapped."""
    return Samples(attitude.time, np.unwrap(euler_deg(Quat(*attitude.values.T)), period=360.0).T)


def _steps(asked: Samples, flown: Samples) -> Figures:
    """Yield the median response to the jumps of the setpoint that are then held. Both series have one column."""
    time, wanted = asked.time, asked.values[:, 0]
    jumps = np.append(0.0, np.diff(wanted))
    firsts, found = np.flatnonzero(np.abs(jumps) >= _LEAST_STEP_DEG), defaultdict(list)
    for first, limit in zip(firsts, np.append(firsts[1:], len(wanted)), strict=False):
        strayed = np.abs(wanted[first:limit] - wanted[first]) > _HELD_WITHIN * abs(jumps[first])
        end_s = min(time[first + (strayed.argmax() if strayed.any() else len(strayed)) - 1], flown.time[-1])
        if end_s - time[first] >= _HELD_S and time[first] >= flown.time[0]:
            fine = np.arange(time[first], end_s, _FINE_S)
            off = (flown.at(fine)[:, 0] - wanted[first] + 180.0) % 360.0 - 180.0
            for name, value in step_response(fine, 1.0 + off / jumps[first])._asdict().items():
                found[name].append(value)
    yield from ((name, float(np.median(values))) for name, values in found.items())


def _oscillation(asked: Samples, flown: Samples) -> Figures:
    """Yield ω and ζ of ω² e^(-sT) / (s² + 2 ζ ω s + ω²) from setpoint to attitude, if that explains the flight."""
    first, last = max(asked.time[0], flown.time[0]), min(asked.time[-1], flown.time[-1])
    if last - first < 1.0:
        return
    time = first + DT * np.arange(steps(last - first))
    u, y = resampled(asked, time, held=True)[:, 0], resampled(flown, time)[:, 0]
    if u.std() < _LEAST_EXCITED_DEG:
        return

    def error(guess: np.ndarray) -> np.ndarray:
        w, damping, delay = guess
        response = signal.lfilter(*signal.bilinear([w * w], [1.0, 2.0 * damping * w, w * w], 1.0 / DT), u - u[0])
        gap = later(response, -delay) - y
        return np.asarray(gap - gap.mean())

    bounds = ([0.3, 0.02, 0.0], [200.0, 5.0, 0.2])
    best = min(
        (least_squares(error, [w, 0.7, 0.01], bounds=bounds, x_scale="jac") for w in (4, 20)), key=lambda x: x.cost
    )
    if best.fun.var() <= (1.0 - _LEAST_EXPLAINED) * y.var() and not best.active_mask[:2].any():
        yield "frequency_hz", float(best.x[0] / math.tau)
        yield "damping_ratio", float(best.x[1])


def _attitude(log: Log) -> Figures:
    if {"attitude", "attitude_setpoint"} <= log.signals.keys():
        # On the ground PX4's setpoint follows the attitude, which would pass for a loop.
        rows = np.flatnonzero(_powered(log, log.signals["attitude_setpoint"].time))
        if len(rows) < 2:
            return
        in_flight = Samples(*(each[rows[0] : rows[-1] + 1] for each in log.signals["attitude_setpoint"]))
        both = angles(in_flight), angles(log.signals["attitude"])
        for column, axis in enumerate(AXES):
            asked, flown = (Samples(each.time, each.values[:, [column]]) for each in both)
            yield from ((f"{axis}_{name}", x) for part in (_steps, _oscillation) for name, x in part(asked, flown))


def _powered(log: Log, time: np.ndarray) -> np.ndarray:
    """Mark the times of flight, without the idling before and after it."""
    powered = np.ones(len(time), bool)
    if "commands" in log.signals:
        effort = log.signals["commands"].held(time).mean(axis=1)
        lifting = effort > 0.5 * np.percentile(effort, 90)
        powered &= np.maximum.accumulate(lifting) & np.maximum.accumulate(lifting[::-1])[::-1]
    if "landed" in log.signals:
        powered &= log.signals["landed"].held(time)[:, 0] < 0.5
    return powered


def _tracking(log: Log) -> Figures:
    if {"position", "position_setpoint"} <= log.signals.keys():
        (time, wanted), flown = log.signals["position_setpoint"], log.signals["position"]
        rows = _powered(log, time) & (time >= flown.time[0]) & (time <= flown.time[-1])
        if rows.any():
            yield "tracking_rmse_m", rms((flown.at(time) - wanted)[rows])


def _saturation(log: Log) -> Figures:
    if "commands" in log.signals and (full := 1.0 if log.map.sources["commands"].is_share else log.top_speed):
        time, commands = log.signals["commands"]
        shares = commands[_powered(log, time)] / full
        if shares.size:
            yield "saturated_percent", 100.0 * float((np.abs(shares - 0.5) >= 0.5 - _SATURATED).any(axis=1).mean())


def metrics(log: Log) -> dict[str, float]:
    if any(np.ptp(each.time) > LONGEST_S for each in log.signals.values()):
        raise InputError(f"it lasts more than {LONGEST_S:g} s; split it, or check the unit of time")
    return {name: value for part in (_attitude, _tracking, _saturation) for name, value in part(log)}
