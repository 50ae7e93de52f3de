"""Runs the filter's kernel over a log's sensors, natively, on an even grid of times."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from drone_control.estimation import ekf
from drone_control.estimation.aiding import Field, Fix, Length
from drone_control.estimation.inertial import UNBIASED, Motion
from drone_control.estimation.tuning import Tuning, tuning_for
from flight_core import earth
from flight_core.estimation import FilterStatus
from flight_core.navigation import GPS_VERTICAL, Place
from flight_core.parameters import Values
from flight_core.quaternion import LEVEL, Quat, from_yaw, multiply, normalised, rotate
from flight_core.signals import Imu
from flight_core.table import leaves
from flight_core.vector import ZERO, Vec3, sub, unit
from flightgraph.engines.compiled.kernel import Signature, traced
from flightgraph.engines.compiled.node_lanes import native_call
from flightgraph.engines.compiled.shapes import address_of, shape_of, signal_shape, size
from flightgraph.tools.estimation.px4_log import Px4Log, Timed

_DT = 0.005
_KEPT_EVERY = 2
_GAP_S, _GAP_SAMPLES = 0.06, 5.0
"""The IMU is interpolated across a gap up to the longer of these. In a longer one the filter has no sample."""
DROPOUT_S = 0.5
"""After a longer gap the filter starts again."""
_SHORTEST_S, _NEAR_S, _DATUM_S = 1.0, 1.0, 10.0
_UNKNOWN_M, _UNKNOWN_M_S = 100.0, 5.0
_SETTLED = {"EKF2_ANGERR_INIT": 0.03, "EKF2_GBIAS_INIT": 0.01}
_SETTLED_BIASES = {"EKF2_GBIAS_INIT": 0.002, "EKF2_ABIAS_INIT": 0.05}
"""The σ of what is taken from a filter that has been running (estimates)."""


class _Inputs(NamedTuple):
    imu: tuple[Imu, Vec3]
    gps: Fix
    baro: Length
    field: Field


class Outputs(NamedTuple):
    motion: Motion
    """In the world, with every reset taken."""
    status: FilterStatus


def _step(tuning: Tuning, state: ekf.State, inputs: _Inputs) -> tuple[ekf.State, Outputs]:
    samples = ekf.NO_SAMPLES._replace(gps=inputs.gps, baro=inputs.baro, magnetometer=inputs.field)
    state, estimate, status = ekf.step(tuning, state, *inputs.imu, samples)
    motion = Motion(
        estimate.orientation, rotate(estimate.orientation, estimate.linear), sub(estimate.position, state.output.offset)
    )
    return state, Outputs(motion, status)


def stretches(log: Px4Log, start_s: float) -> Iterator[tuple[float, float]]:
    """Yield the times between which the log has an IMU."""
    time = log.imu.time[log.imu.time >= start_s]
    for each in np.split(time, np.flatnonzero(np.diff(time) > DROPOUT_S) + 1):
        if len(each) and each[-1] - each[0] >= _SHORTEST_S:
            yield float(each[0]), float(each[-1])


def _imu_on(log: Px4Log, grid: np.ndarray) -> np.ndarray:
    """Return the mean around each time, so that no part of a vibration is skipped, and the axes that clipped."""
    time, rows = log.imu.during(grid[0] - DROPOUT_S, grid[-1] + DROPOUT_S)
    gaps = np.diff(time)
    integral = np.vstack([np.zeros(6), np.cumsum(0.5 * (rows[1:] + rows[:-1]) * gaps[:, None], axis=0)])
    edges = np.clip(np.append(grid, grid[-1] + _DT) - 0.5 * _DT, time[0], time[-1])
    means = np.diff(Timed(time, integral).at(edges), axis=0) / np.diff(edges)[:, None]
    within = np.clip(np.searchsorted(time, grid) - 1, 0, len(gaps) - 1)
    means[gaps[within] > max(_GAP_S, _GAP_SAMPLES * float(np.median(gaps)))] = np.nan
    clipped, (when, axes) = np.zeros((len(grid), 3)), log.clipping.during(grid[0], grid[-1])
    np.maximum.at(clipped, np.searchsorted(grid, when), axes)
    return np.column_stack([means, clipped])


def _near(series: Timed, time_s: float, columns: Any = slice(None)) -> np.ndarray | None:
    """Return some columns at a time, if they are known about then."""
    known = Timed(series.time, series.rows[:, columns]).during(time_s - _NEAR_S, time_s + _NEAR_S).finite()
    return known.at(time_s) if len(known.time) else None


def _own_attitude(log: Px4Log, start_s: float, field_world: Vec3) -> Quat:
    """Return the attitude that gravity and the compass give."""
    up = unit(Vec3(*log.imu.during(start_s, start_s + _NEAR_S).rows[:, 3:].mean(axis=0).tolist()))
    level, field = normalised(Quat(1.0 + up.z, up.y, -up.x, 0.0)), _near(log.field, start_s)
    if field is None:
        return level
    seen = rotate(level, Vec3(*field.tolist()))
    return multiply(from_yaw(float(np.arctan2(field_world.y, field_world.x) - np.arctan2(seen.y, seen.x))), level)


def continuous(attitude: Timed) -> Timed:
    """Return the same attitudes with signs that can be interpolated."""
    flips = np.cumsum(np.append(False, np.einsum("ni,ni->n", attitude.rows[1:], attitude.rows[:-1]) < 0.0))
    return Timed(attitude.time, attitude.rows * np.where(flips[: len(attitude.time)] % 2, -1.0, 1.0)[:, None])


def _start(log: Px4Log, start_s: float, field_world: Vec3) -> ekf.Start:
    """Return PX4's state, and for what it lacks the sensors' own."""
    q, bias = _near(continuous(log.attitude), start_s), _near(log.bias, start_s)
    level, vertical = _near(log.position, start_s, [0, 1, 3, 4, 6, 8]), _near(log.position, start_s, [2, 5, 7, 9])
    fix = _near(log.gps, start_s, [0, 1, 3, 4])
    x, y, vx, vy, level_m, level_m_s = (
        [*(np.zeros(4) if fix is None else fix), _UNKNOWN_M, _UNKNOWN_M_S] if level is None else level
    )
    z, vz, height_m, climb_m_s = (0.0, 0.0, 0.0, _UNKNOWN_M_S) if vertical is None else vertical
    attitude = _own_attitude(log, start_s, field_world) if q is None else normalised(Quat(*q.tolist()))
    return ekf.Start(
        Motion(attitude, Vec3(*map(float, (vx, vy, vz))), Vec3(*map(float, (x, y, z)))),
        Vec3(level_m_s, level_m_s, climb_m_s),
        Vec3(level_m, level_m, height_m),
        UNBIASED if bias is None else Imu(Vec3(*bias[:3].tolist()), Vec3(*bias[3:].tolist())),
        has_position=level is not None,
        trusts_compass=q is None,
    )


def _field_world(log: Px4Log) -> Vec3:
    """Return the Earth's field. Without a GPS to say where that is, take it as PX4 saw it."""
    if log.origin:
        return earth.earth_field(Place(*log.origin, float(np.median(log.gps.rows[:, 2]))))
    if not len(log.field.time):
        return ZERO
    q = continuous(log.attitude).at(log.field.time).T if len(log.attitude.time) else LEVEL
    return Vec3(*np.median(rotate(Quat(*q), Vec3(*log.field.rows.T)), axis=1).tolist())


def _datum_m(log: Px4Log, time: np.ndarray, heights: np.ndarray) -> float:
    """Return what a sensor reads at PX4's height of zero, from its first seconds. Without that, its first reading."""
    own, early = Timed(log.position.time, log.position.rows[:, [2]]).finite(), time <= time[0] + _DATUM_S
    return float(np.median(heights[early] - own.at(time[early])[:, 0]) if len(own.time) else heights[0])


def _samples(log: Px4Log, values: Values, start_s: float, end_s: float) -> list[Timed]:
    """Return the rows of a Fix, a Length and a Field, each without its age."""
    gps, baro, field = (each.during(start_s, end_s) for each in (log.gps, log.baro, log.field))
    if len(gps.time):
        level_m, speed_m_s = (
            np.maximum(gps.rows[:, k], values[f"EKF2_GPS_{x}_NOISE"]) for k, x in ((6, "P"), (8, "V"))
        )
        height_m = np.maximum(gps.rows[:, 7], GPS_VERTICAL * values["EKF2_GPS_P_NOISE"])
        rows = np.column_stack([gps.rows[:, :6], np.square([level_m, height_m, speed_m_s, GPS_VERTICAL * speed_m_s]).T])
        rows[:, 2] -= _datum_m(log, gps.time - 1e-3 * values["EKF2_GPS_DELAY"], rows[:, 2])
        gps = Timed(gps.time, rows)
    else:
        gps = Timed(gps.time, np.empty((0, 10)))
    if len(baro.time):
        baro = Timed(baro.time, baro.rows - _datum_m(log, baro.time, baro.rows[:, 0]))
    return [gps, baro, field]


def _arrivals(samples: Timed, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a table of the samples with their ages, whose last row is none, and the row that each step gets."""
    steps = np.searchsorted(grid, samples.time)
    table = np.vstack(
        [np.column_stack([grid[steps] - samples.time, samples.rows]), np.full(1 + samples.rows.shape[1], np.nan)]
    )
    rows = np.full(len(grid), len(steps))
    rows[steps] = np.arange(len(steps))
    return np.ascontiguousarray(table), rows


def rerun(log: Px4Log, values: Values, antenna: Vec3, start_s: float, end_s: float) -> Timed:
    """Return the leaves of Outputs, from a filter that starts at the first time."""
    grid = start_s + _DT * np.arange(int((end_s - start_s) / _DT) + 1)
    samples, field_world = _samples(log, values, start_s, grid[-1]), _field_world(log)
    sensors = {name for name, each in zip(("gps", "baro", "compass"), samples, strict=True) if len(each.time)}
    tuning = tuning_for(values, _DT, sensors, field_world, antenna)
    start = _start(log, start_s, field_world)
    settled = {} if start.trusts_compass else _SETTLED | (_SETTLED_BIASES if start.bias != UNBIASED else {})
    own = tuning, ekf.initial(tuning, {**values, **settled}, start)
    inputs = _Inputs((UNBIASED, ZERO), *ekf.NO_SAMPLES[:3])
    kernel = traced(Signature(_step, shape_of(own), shape_of(inputs), signal_shape(Outputs)))

    packed = kernel.pack(own)
    assert packed is not None
    memory, steps = np.frombuffer(packed[0]).copy()[None], np.arange(len(grid))
    outputs = np.empty((len(grid[::_KEPT_EVERY]) + 1, size(signal_shape(Outputs))))
    tables = [
        (memory, np.zeros_like(steps)),
        (outputs, np.where(steps % _KEPT_EVERY, len(outputs) - 1, steps // _KEPT_EVERY)),
        (np.ascontiguousarray(_imu_on(log, grid)), steps),
        *(_arrivals(each, grid) for each in samples),
    ]
    assert [table.shape[1] for table, _ in tables[2:]] == [len(leaves(each)) for each in inputs]
    addresses = np.ascontiguousarray(
        np.column_stack([address_of(table) + table[0].nbytes * rows for table, rows in tables])
    )
    call = native_call(kernel.address(1))
    for arguments in range(address_of(addresses), address_of(addresses) + addresses.nbytes, addresses[0].nbytes):
        call(arguments, 1)
    return Timed(grid[::_KEPT_EVERY], outputs[:-1])
