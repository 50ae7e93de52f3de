"""`flightgraph compare`: the closed-loop metrics of two logs, side by side."""

import math
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import InputError
from flightgraph.base import folder
from flightgraph.base.document import at
from flightgraph.base.folder import Out
from flightgraph.report import results
from flightgraph.report.findings import number
from flightgraph.report.page import Banner, Section, Table
from flightgraph.report.plots import BLUE, GREY, ORANGE, Row, line, time_chart
from flightgraph.tools.identification.closed_loop import angles, metrics
from flightgraph.tools.identification.figures import verdict
from flightgraph.tools.logs.log import Log, LogPath, read_logs
from quad_plant.analysis.fitting.signs import AXES

_MOST_POINTS = 5000


class Tolerance(NamedTuple):
    most: float
    relative: bool
    """Whether it is in percent of the reference's value, rather than in percentage points."""

    def difference(self, reference: float, other: float) -> float:
        if reference == other:
            return 0.0
        if not self.relative:
            return abs(other - reference)
        return 100.0 * abs(other / reference - 1.0) if 0.0 < reference < math.inf else math.inf


TOLERANCES = {
    **{
        f"{axis}_{name}": tolerance
        for axis in AXES
        for name, tolerance in {
            "rise_s": Tolerance(15.0, True),
            "settling_s": Tolerance(15.0, True),
            "overshoot_percent": Tolerance(5.0, False),
            "frequency_hz": Tolerance(10.0, True),
            "damping_ratio": Tolerance(10.0, True),
        }.items()
    },
    "tracking_rmse_m": Tolerance(25.0, True),
    "saturated_percent": Tolerance(5.0, False),
}


def _judged(name: str, reference: float | None, other: float | None) -> dict[str, Any]:
    difference = None if reference is None or other is None else TOLERANCES[name].difference(reference, other)
    met = None if difference is None else bool(difference <= TOLERANCES[name].most)
    return {"reference": reference, "other": other, "difference": difference, "most": TOLERANCES[name].most, "met": met}


def _table(summary: dict[str, Any]) -> Table:
    def cell(value: float | None, unit: str = "") -> str:
        return "–" if value is None or not math.isfinite(value) else number(value) + unit

    rows = []
    for name, x in summary["metrics"].items():
        unit = " %" if TOLERANCES[name].relative else " points"
        cells = cell(x["reference"]), cell(x["other"]), cell(x["difference"], unit), cell(x["most"], unit)
        rows.append((name, *cells, verdict(x["met"])))
    return Table(("Metric", "Reference", "Other", "Difference", "At most", ""), rows)


def _outcome(summary: dict[str, Any]) -> str:
    judged = [each["met"] for each in summary["metrics"].values() if each["met"] is not None]
    return f"{sum(judged)} of the {len(judged)} metrics that both logs give agree"


def _attitudes(logs: list[Log]) -> Section:
    shown = [("reference", logs[0], "attitude", BLUE), ("other", logs[1], "attitude", ORANGE)]
    rows = {axis: list[Any]() for axis in AXES}
    for name, log, signal, colour in [("reference's setpoint", logs[0], "attitude_setpoint", GREY), *shown]:
        if signal in log.signals and "attitude" in log.signals:
            time, degrees = (each[:: 1 + len(each) // _MOST_POINTS] for each in angles(log.signals[signal]))
            for traces, column in zip(rows.values(), degrees.T, strict=True):
                traces.append(line(name, time - log.signals["attitude"].time[0], column, colour))
    return Section("Attitude", [time_chart([Row(f"{axis}, °", each) for axis, each in rows.items()], 560)], wide=True)


def compare(
    reference: LogPath,
    other: LogPath,
    out: Out = None,
    column_maps: tuple[LogPath | None, LogPath | None] = (None, None),
) -> dict[str, Any]:
    """Write report.html and summary.json into a new folder, and return the summary."""
    logs = [read_logs([path], name)[0] for path, name in zip((reference, other), column_maps, strict=True)]
    found = []
    for log in logs:
        with at(log.name), np.errstate(all="ignore"):
            found.append(metrics(log))
    if found[0].keys() & found[1].keys() <= {"saturated_percent"}:  # Any two gentle flights agree in that.
        raise InputError("the logs share no response; both need setpoints of one kind (docs/identification.md)")
    names = [name for name in TOLERANCES if name in found[0] or name in found[1]]
    judged = {name: _judged(name, found[0].get(name), found[1].get(name)) for name in names}
    passed = all(each["met"] is not False for each in judged.values())
    summary = {"passed": passed, "reference": logs[0].name, "other": logs[1].name, "metrics": judged}
    note = f"The reference is {logs[0].name}, and the other {logs[1].name}. A dash: no occasion, or it never got there."
    sections = [Section("Closed-loop metrics", [_table(summary)], note, wide=True), _attitudes(logs)]
    title = "Comparison of two logs"
    return results.write(folder.new(title.lower(), out), title, summary, Banner(passed, _outcome(summary)), sections)


def closing_text(summary: dict[str, Any]) -> str:
    head = f"{'PASSED' if summary['passed'] else 'FAILED'}: {_outcome(summary)}"
    return "\n".join([head, *results.aligned(_table(summary)), *results.paths(summary["directory"])])
