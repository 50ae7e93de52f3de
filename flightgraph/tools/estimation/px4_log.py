"""A ULog's sensors and its own estimate, in our frames and units. The names are those of PX4 1.11 to 1.17."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from flight_core import earth
from flight_core.errors import InputError
from flight_core.geodesy import Origin, to_local
from flight_core.quaternion import Quat, multiply
from flightgraph.base import filetypes
from flightgraph.base.shipped import is_file
from flightgraph.features.px4.hil import FLU_FROM_FRD, NED_FROM_ENU
from flightgraph.tools.logs.formats import read_ulog

_FLIP = np.array([1.0, -1.0, -1.0])
_FIX_3D, _WORST_EPH_M, _WORST_SPEED_ERROR_M_S = 3, 50.0, 10.0
_PX4_EARTH_RADIUS_M = 6_371_000.0
_LONGEST_LAG_US = 500_000
_SLOWEST_IMU_HZ = 20.0
_MOST_RAD_S, _MOST_M_S2 = 100.0, 1000.0
_POSITIONS, _ATTITUDES = (
    ("vehicle_local_position", "estimator_local_position"),
    ("vehicle_attitude", "estimator_attitude"),
)
_RESETS = ("xy_reset_counter", "z_reset_counter", "heading_reset_counter", "quat_reset_counter")


class Timed(NamedTuple):
    """Rows at rising times, in seconds from the start of the log."""

    time: np.ndarray
    rows: np.ndarray

    def where(self, kept: np.ndarray) -> "Timed":
        return Timed(self.time[kept], self.rows[kept])

    def finite(self) -> "Timed":
        return self.where(np.isfinite(self.rows).all(axis=1))

    def during(self, start_s: float, end_s: float) -> "Timed":
        return self.where((self.time >= start_s) & (self.time <= end_s))

    def at(self, time: Any) -> np.ndarray:
        """Interpolate. Beyond either end it holds."""
        return np.stack([np.interp(time, self.time, column) for column in self.rows.T], axis=-1)


class Px4Log(NamedTuple):
    imu: Timed
    """Rates and force. Each row is at the middle of the time that it was averaged over."""
    clipping: Timed
    """1 for each axis of the accelerometer that had clipped."""
    gps: Timed
    """East, north and the height above sea level; velocity; the stated σ of level position, height and speed."""
    baro: Timed
    field: Timed
    origin: Origin | None
    position: Timed
    """PX4's own position, velocity, and the four σ of level and vertical position and velocity. NaN where invalid."""
    attitude: Timed
    bias: Timed
    resets_s: np.ndarray
    take_off_s: float
    parameters: dict[str, float]
    release: str


def _none(columns: int) -> Timed:
    return Timed(np.empty(0), np.empty((0, columns)))


def joined(parts: Sequence[Timed]) -> Timed:
    return Timed(*(np.concatenate(each) for each in zip(*parts, strict=True)))


def _axes(name: str, count: int = 3) -> list[str]:
    return [f"{name}[{k}]" for k in range(count)]


class _Topics:
    def __init__(self, log: Any) -> None:
        self._log = log

    def each(
        self, names: Sequence[str], fields: Sequence[str], sampled: bool = True, **usual: float
    ) -> Iterator[Timed]:
        """Yield every instance of these topics that has the fields. One in `usual` may be missing."""
        found = (each for name in names for each in self._log.data_list if each.name == name)
        for data in (each.data for each in found if {"timestamp", *fields} <= {*each.data, *usual}):
            stamps = data["timestamp"].astype(float)
            if sampled and "timestamp_sample" in data:
                lag = stamps - data["timestamp_sample"]
                stamps = np.where((lag >= 0.0) & (lag < _LONGEST_LAG_US), stamps - lag, stamps)
            time, order = np.unique(1e-6 * (stamps - self._log.start_timestamp), return_index=True)
            columns = [data[x] if x in data else np.full(len(stamps), usual[x]) for x in fields]
            yield Timed(time, np.column_stack(columns).astype(float)[order])

    def first(self, names: Sequence[str], fields: Sequence[str], **usual: float) -> Timed:
        return next(self.each(names, fields, True, **usual), _none(len(fields)))


def _imu(topics: _Topics) -> Timed:
    fields = [*_axes("gyro_rad"), *_axes("accelerometer_m_s2"), "gyro_integral_dt"]
    time, rows = topics.first(["sensor_combined"], fields, gyro_integral_dt=0.0).finite()
    imu = Timed(time - 0.5e-6 * np.median(rows[:, 6]) if len(time) else time, rows[:, :6] * np.tile(_FLIP, 2))
    imu = imu.where((np.abs(imu.rows) < np.repeat([_MOST_RAD_S, _MOST_M_S2], 3)).all(axis=1))
    if len(imu.time) < 2 or np.median(np.diff(imu.time)) > 1.0 / _SLOWEST_IMU_HZ:
        raise InputError(
            f"it has no `sensor_combined` at {_SLOWEST_IMU_HZ:g} Hz or more, so there is no IMU to estimate from; "
            "log with PX4's default SDLOG_PROFILE"
        )
    return imu


def _clipping(topics: _Topics) -> Timed:
    time, bits = topics.first(["sensor_combined"], ["accelerometer_clipping"]).finite()
    return Timed(time, (bits.astype(int) >> np.arange(3) & 1).astype(float))


def _gps(topics: _Topics) -> Timed:
    """Return the receiver that has the most sound fixes, with latitude and longitude in degrees."""
    names = ("vehicle_gps_position", "sensor_gps")
    others = ["vel_e_m_s", "vel_n_m_s", "vel_d_m_s", "eph", "epv", "s_variance_m_s", "fix_type"]
    spellings = {
        ("latitude_deg", "longitude_deg", "altitude_msl_m"): (1, 1, 1),
        ("lat", "lon", "alt"): (1e-7, 1e-7, 1e-3),
    }
    found = [_none(10)]
    for place, units in spellings.items():
        for time, rows in topics.each(names, [*place, *others], False, eph=0.0, epv=0.0, s_variance_m_s=0.0):
            gps = Timed(time, rows * [*units, 1, 1, -1, 1, 1, 1, 1]).finite()
            latitude, longitude, *_, eph, _, speed_error, fix = gps.rows.T
            on_earth = (
                (np.abs(latitude) <= 90.0) & (np.abs(longitude) <= 180.0) & ((latitude != 0.0) | (longitude != 0.0))
            )
            found.append(
                gps.where(on_earth & (fix >= _FIX_3D) & (eph < _WORST_EPH_M) & (speed_error < _WORST_SPEED_ERROR_M_S))
            )
    time, rows = max(found, key=lambda each: len(each.time))
    return Timed(time, rows[:, :-1])


def _baro(topics: _Topics) -> Timed:
    if len((height := topics.first(["vehicle_air_data"], ["baro_alt_meter"]).finite()).time):
        return height
    time, pressure = topics.first(["sensor_baro"], ["pressure"]).finite()
    pascal: Any = np.where(pressure < 2000.0, 100.0 * pressure, pressure)  # Early releases log hectopascals.
    return Timed(time, np.asarray(earth.pressure_height_m(earth.air_at(0.0), pascal)))


def _geographic(north: Any, east: Any, latitude_deg: Any, longitude_deg: Any) -> tuple[Any, Any]:
    """Undo PX4's azimuthal equidistant projection of a sphere."""
    arc, bearing, start = np.hypot(north, east) / _PX4_EARTH_RADIUS_M, np.arctan2(east, north), np.radians(latitude_deg)
    sine = np.sin(start) * np.cos(arc) + np.cos(start) * np.sin(arc) * np.cos(bearing)
    turn = np.arctan2(np.sin(bearing) * np.sin(arc) * np.cos(start), np.cos(arc) - np.sin(start) * sine)
    return np.degrees(np.arcsin(sine)), longitude_deg + np.degrees(turn)


def _position(topics: _Topics, origin: Origin | None) -> Timed:
    usual = dict.fromkeys(("eph", "epv", "evh", "evv", "xy_valid", "z_valid", "xy_global"), 1.0)
    usual |= dict.fromkeys(("ref_lat", "ref_lon"), np.nan)
    time, rows = topics.first(_POSITIONS, ["x", "y", "z", "vx", "vy", "vz", *usual], **usual)
    north, east, down, v_north, v_east, v_down, *sigmas, level_valid, height_valid, is_global, latitude, longitude = (
        rows.T
    )
    x, y = to_local(origin or Origin(np.nan, np.nan), *_geographic(north, east, latitude, longitude))
    level = np.where((level_valid > 0.0) & (is_global > 0.0) & np.isfinite(x + y), 1.0, np.nan)
    up = np.where(height_valid > 0.0, -1.0, np.nan)
    return Timed(
        time, np.column_stack([level * x, level * y, up * down, level * v_east, level * v_north, up * v_down, *sigmas])
    )


def _attitude(topics: _Topics) -> Timed:
    time, rows = topics.first(_ATTITUDES, _axes("q", 4)).finite()
    q = np.column_stack(multiply(multiply(NED_FROM_ENU, Quat(*rows.T)), FLU_FROM_FRD))
    return Timed(time, q).where(np.abs(np.linalg.norm(q, axis=1) - 1.0) < 0.01)


def _bias(topics: _Topics) -> Timed:
    """Return the biases of the filter that flew at each time, which is the first unless a selector says otherwise."""
    selector, flown = topics.first(["estimator_selector_status"], ["primary_instance"]), [_none(6)]
    primaries = selector.rows[:, 0] if len(selector.time) else np.zeros(1)
    for index, own in enumerate(topics.each(["estimator_sensor_bias"], [*_axes("gyro_bias"), *_axes("accel_bias")])):
        flown.append(own.where(primaries[np.maximum(np.searchsorted(selector.time, own.time) - 1, 0)] == index))
    time, rows = joined(flown).finite()
    return Timed(time, rows * np.tile(_FLIP, 2)).where(np.argsort(time))


def _resets_s(topics: _Topics) -> np.ndarray:
    counters = [topics.first([_POSITIONS[0], _ATTITUDES[0]], [name]) for name in _RESETS]
    return np.sort(np.concatenate([time[1:][np.diff(counts[:, 0]) != 0.0] for time, counts in counters]))


def read_log(path: Path) -> Px4Log:
    with filetypes.expecting(path, "a PX4 ULog", filetypes.ULOG):
        if not is_file(path):
            raise InputError("there is no such file; give a PX4 ULog")
        log = read_ulog(path)
    topics = _Topics(log)
    imu, gps = _imu(topics), _gps(topics)
    origin = Origin(*np.median(gps.rows[:, :2], axis=0).tolist()) if len(gps.time) else None
    if origin:
        gps = Timed(gps.time, np.column_stack([*to_local(origin, *gps.rows.T[:2]), gps.rows[:, 2:]])).finite()
    time, gauss = topics.first(["vehicle_magnetometer"], _axes("magnetometer_ga")).finite()
    landed = topics.first(["vehicle_land_detected"], ["landed"])
    return Px4Log(
        imu,
        _clipping(topics),
        gps,
        _baro(topics),
        Timed(time, 1e-4 * gauss * _FLIP),
        origin,
        _position(topics, origin),
        _attitude(topics),
        _bias(topics),
        _resets_s(topics),
        float(next(iter(landed.time[landed.rows[:, 0] == 0.0]), 0.0)),
        dict(log.initial_parameters),
        log.get_version_info_str() or "of an unknown release",
    )
