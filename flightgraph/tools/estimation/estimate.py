"""`flightgraph estimate`: runs our filter over a ULog, and measures how far it is from the estimate that flew."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from drone_control.estimation.tuning import PARAMETERS
from flight_core.errors import InputError
from flight_core.parameters import Values, fixed
from flight_core.quaternion import Quat, conjugate, multiply, unrotate, yaw_of
from flight_core.signals import unset
from flight_core.table import leaf_names, rebuild
from flight_core.vector import UP, Vec3, cross, dot, norm
from flightgraph.base import folder
from flightgraph.base.document import at, number
from flightgraph.base.folder import Out
from flightgraph.features.estimator.panels import innovation_section
from flightgraph.params.resolver import Assignment, Origin, Rank, checked, declarations, resolve
from flightgraph.report import results
from flightgraph.report.page import Banner, Section
from flightgraph.report.plots import GREY, Row, line, time_chart
from flightgraph.tools.estimation.px4_log import Px4Log, Timed, joined, read_log
from flightgraph.tools.estimation.rerun import DROPOUT_S, Outputs, continuous, rerun, stretches

_PLACES = [
    fixed(f"EKF2_{part}_POS_{axis}", 0.0, "m", -10.0, 10.0, f"Place of the {part}, forward, right and down")
    for part in ("GPS", "IMU")
    for axis in "XYZ"
]
_DECLARED = declarations([*PARAMETERS, *_PLACES])
_RENAMED = {"EKF2_HGT_MODE": "EKF2_HGT_REF"}
_ALIGNING_S, _SETTLING_S = 15.0, 3.0
"""PX4 may reset its estimate for this long after taking off, as it aligns. The comparison starts this much later."""
_UNAIDED_S = 5.0
_MOST_POINTS = 4000
CSV_FILE = "estimate.csv"
_FIGURES = {
    "horizontal_rms_m": ("Horizontal", "{:.2f} m"),
    "height_rms_m": ("Height", "{:.2f} m"),
    "velocity_rms_m_s": ("Velocity", "{:.3f} m/s"),
    "climb_rms_m_s": ("Climb rate", "{:.3f} m/s"),
    "tilt_rms_deg": ("Tilt", "{:.2f}°"),
    "yaw_rms_deg": ("Yaw", "{:.1f}°"),
}


class Comparison(NamedTuple):
    ours: Timed
    """The leaves of Outputs."""
    position: Timed
    """PX4's position and velocity, and then ours at the same times."""
    angles: Timed
    """How far our tilt and our yaw are from PX4's, in degrees."""
    stretches: list[tuple[float, float]]


def _values(log: Px4Log, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings that the log flew with, each within our range, under the overrides."""
    flown = {_RENAMED.get(name, name): value for name, value in log.parameters.items() if name.startswith("EKF2_")}
    given = [
        Assignment(name, each.nearest(flown[name]), Rank.FILE, Origin("the log"))
        for name, each in _DECLARED.items()
        if np.isfinite(flown.get(name, np.nan))
    ]
    with at("--set"):
        given += [Assignment(*x, Rank.COMMAND_LINE, Origin("--set")) for x in checked(overrides, _DECLARED).items()]
    return resolve(given, _DECLARED).values


def _settled_s(log: Px4Log) -> float:
    """Return when PX4's estimate has begun and has settled, in the first half of the log."""
    first, last = log.imu.time[np.flatnonzero(np.diff(log.imu.time) <= DROPOUT_S)[[0, -1]]]
    half = 0.5 * (first + last)
    first = max(
        [first, *(each.time[0] for each in (log.attitude, log.position) if len(each.time) and each.time[0] < half)]
    )
    aligning = log.resets_s[
        log.resets_s + _SETTLING_S < min(max(log.take_off_s, first) + _ALIGNING_S + _SETTLING_S, half)
    ]
    return float(max([first, *(aligning + _SETTLING_S)]))


def _beside(log: Px4Log, ours: Timed) -> tuple[Timed, Timed]:
    """Return the two tables of a Comparison. The level axes count only while the log has a GPS."""
    time, theirs = log.position.during(*ours.time[[0, -1]])
    fixes = np.append(-np.inf, log.gps.time)
    aided = np.where(time - fixes[np.searchsorted(fixes, time, "right") - 1] < _UNAIDED_S, 1.0, np.nan)
    theirs = theirs[:, :6].copy()
    theirs[:, [0, 1, 3, 4]] *= aided[:, None]
    position = Timed(time, np.column_stack([theirs, Timed(ours.time, ours.rows[:, [7, 8, 9, 4, 5, 6]]).at(time)]))

    time, rows = log.attitude.during(*ours.time[[0, -1]])
    q_px4, q = Quat(*rows.T), Quat(*continuous(Timed(ours.time, ours.rows[:, :4])).at(time).T)
    up, up_px4 = unrotate(q, UP), unrotate(q_px4, UP)
    tilt = np.arctan2(norm(cross(up, up_px4)), dot(up, up_px4))
    return position, Timed(time, np.degrees(np.column_stack([tilt, yaw_of(multiply(q, conjugate(q_px4)))])))


def compare(log: Px4Log, values: Values, start_s: float) -> Comparison:
    forward, right, down = (values[f"EKF2_GPS_POS_{axis}"] - values[f"EKF2_IMU_POS_{axis}"] for axis in "XYZ")
    if not (spans := list(stretches(log, start_s))):
        raise InputError(
            f"it has no whole second of IMU samples after {start_s:.1f} s; give a longer log, or an earlier start"
        )
    runs = [rerun(log, values, Vec3(forward, -right, -down), *each) for each in spans]
    positions, angles = zip(*(_beside(log, each) for each in runs), strict=True)
    return Comparison(joined(runs), joined(positions), joined(angles), spans)


def _rms(ours: np.ndarray, theirs: np.ndarray) -> float | None:
    """Of the rows that PX4 has. A row that only we lack makes it NaN."""
    known = np.isfinite(theirs).all(axis=1)
    return float(np.sqrt(((ours - theirs)[known] ** 2).sum(axis=1).mean())) if known.any() else None


def figures(found: Comparison) -> dict[str, float | None]:
    theirs, ours = np.hsplit(found.position.rows, 2)
    of_position = [_rms(ours[:, axes], theirs[:, axes]) for axes in ([0, 1], [2], [3, 4, 5], [5])]
    of_angles = [_rms(each, np.zeros_like(each)) for each in np.hsplit(found.angles.rows, 2)]
    return dict(zip(_FIGURES, [*of_position, *of_angles], strict=True))


def _sections(found: Comparison, values: Values) -> list[Section]:
    def thinned(series: Timed) -> Timed:
        return series.where(np.arange(0, len(series.time), 1 + len(series.time) // _MOST_POINTS))

    (time, ours), (px4_time, theirs), (angle_time, angles) = map(thinned, found[:3])
    sections = []
    for title, unit, first, px4_first in (("Position", "m", 7, 0), ("Velocity", "m/s", 4, 3)):
        rows = [
            Row(
                f"{axis}, {unit}",
                [line("PX4", px4_time, theirs[:, px4_first + k], GREY), line("ours", time, ours[:, first + k])],
            )
            for k, axis in enumerate(("east", "north", "up"))
        ]
        sections.append(Section(title, [time_chart(rows)]))
    if len(angle_time):
        rows = [
            Row(f"{name}, °", [line("ours less PX4's", angle_time, x)])
            for name, x in zip(("tilt", "yaw"), angles.T, strict=True)
        ]
        sections.append(Section("Attitude", [time_chart(rows)]))
    innovations = innovation_section(time, rebuild(unset(Outputs), iter(ours.T)).status, values)
    return [*sections, *filter(None, [innovations])]


def _remarks(log: Px4Log, summary: dict[str, Any]) -> list[str]:
    lacks = [name for name, rate in summary["sensor_hz"].items() if not rate]
    unknown = [title.lower() for key, (title, _) in _FIGURES.items() if summary[key] is None]
    return [
        *[f"The log has no usable {' or '.join(lacks)}."] * bool(lacks),
        *[f"Not compared, for want of a valid estimate in the log: {', '.join(unknown)}."] * bool(unknown),
        *[f"After {summary['restarts']} dropouts of the log, the filter started again from PX4's state."]
        * bool(summary["restarts"]),
        *[f"The accelerometer clipped in {summary['clipped_samples']:,} samples."] * bool(summary["clipped_samples"]),
    ]


def _headlines(summary: dict[str, Any]) -> list[tuple[str, str]]:
    return [(title, form.format(summary[key])) for key, (title, form) in _FIGURES.items() if summary[key] is not None]


def _span(summary: dict[str, Any]) -> str:
    return f"PX4 {summary['px4']}, from {summary['start_s']:.1f} s to {summary['end_s']:.1f} s"


def estimate(
    log: str | os.PathLike[str], out: Out = None, start_s: float | None = None, params: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Write report.html, summary.json and estimate.csv into a new folder, and return the summary."""
    path = Path(log).expanduser()
    start_s = start_s if start_s is None else number("--from", start_s, 0.0, 1e6, "s")
    with at(path), np.errstate(all="ignore"):
        read = read_log(path)
    values = _values(read, params or {})
    with at(path), np.errstate(all="ignore"):
        found = compare(read, values, _settled_s(read) if start_s is None else start_s)
        if not np.isfinite(found.ours.rows[:, :10]).all():
            raise InputError("its samples took the filter beyond all numbers; the log is damaged, so use another copy")
    first, last = found.stretches[0][0], found.stretches[-1][1]
    sensors = {"IMU": read.imu, "GPS": read.gps, "barometer": read.baro, "magnetometer": read.field}
    summary: dict[str, Any] = {
        "log": path.name,
        "px4": read.release,
        "start_s": first,
        "end_s": last,
        **figures(found),
        "sensor_hz": {name: len(each.during(first, last).time) / (last - first) for name, each in sensors.items()},
        "clipped_samples": int(read.clipping.during(first, last).rows.any(axis=1).sum()),
        "resets": int(np.maximum(np.diff(found.ours.rows[:, -1]), 0.0).sum()),
        "restarts": len(found.stretches) - 1,
    }
    summary["remarks"] = _remarks(read, summary)
    directory = folder.new(f"estimate {path.stem}", out)
    with results.completing(directory):
        header = ",".join(["time_s", *(name.partition(".")[2] for name in leaf_names(unset(Outputs)))])
        np.savetxt(directory / CSV_FILE, np.column_stack(found.ours)[::5], "%.9g", ",", header=header, comments="")
    banner = Banner(
        None, f"RMS difference from {_span(summary)}", " ".join(summary["remarks"]), (), _headlines(summary)
    )
    return results.write(directory, f"Estimate of {path.name}", summary, banner, _sections(found, values))


def closing_text(summary: dict[str, Any]) -> str:
    lines = [f"{summary['log']}: RMS difference from {_span(summary)}"]
    lines += [f"  {title.lower():12}{value}" for title, value in _headlines(summary)]
    return "\n".join([*lines, *(f"  {each}" for each in summary["remarks"]), *results.paths(summary["directory"])])
