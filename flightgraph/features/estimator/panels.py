"""An estimate's errors against the ±3σ that it states, and the filter's innovations."""

from typing import Any

import numpy as np

from flight_core.estimation import FilterStatus
from flight_core.parameters import Values
from flightgraph.features.estimator.estimator_nodes import STATUS, estimates
from flightgraph.features.estimator.figures import errors_over_time
from flightgraph.graph.wire import TRUTH
from flightgraph.report.page import Section
from flightgraph.report.plots import GREY, PALETTE, Row, limit, line, time_chart
from flightgraph.report.registry import panel
from flightgraph.report.view import View

_UNITS = {"position": ("m", 1.0), "velocity": ("m/s", 1.0), "attitude": ("°", float(np.degrees(1.0)))}
_INNOVATIONS = {
    "GPS position": ("EKF2_GPS_P_GATE", "gps_x", "gps_y", "gps_z"),
    "GPS velocity": ("EKF2_GPS_V_GATE", "gps_vx", "gps_vy", "gps_vz"),
    "barometer": ("EKF2_BARO_GATE", "baro"),
    "compass": ("EKF2_HDG_GATE", "heading"),
    "range": ("EKF2_RNG_GATE", "range"),
    "mocap position": ("EKF2_EVP_GATE", "mocap_x", "mocap_y", "mocap_z"),
    "mocap attitude": ("EKF2_EVP_GATE", "mocap_rx", "mocap_ry", "mocap_rz"),
}
_ROW_PX, _MOST_POINTS = 110, 2000


def _rows_of(count: int) -> Any:
    return np.s_[:: 1 + count // _MOST_POINTS]


def _error_section(view: View, part: str) -> Section | None:
    time, found = errors_over_time(view.whole(TRUTH), view.whole("odom"))
    if not (estimates(view.craft) and len(time)):
        return None
    (unit, factor), (value, covariance), kept, rows = _UNITS[part], found[part], _rows_of(len(time)), []
    for k, axis in enumerate("xyz"):
        error, band = factor * value[kept, k], 3.0 * factor * np.sqrt(covariance[kept, k, k])
        traces = [line("error", time[kept], error), *(line("±3σ", time[kept], x, GREY, width=1) for x in (band, -band))]
        # The first moments' wide band would flatten all the rest.
        shown = np.abs(np.concatenate([error, band[time[kept] >= min(1.0, 0.5 * time[-1])]]))
        most = 1.1 * float(np.max(shown[np.isfinite(shown)], initial=1e-6))
        rows.append(Row(f"{axis}, {unit}", traces, {"range": [-most, most]}))
    frame = "in the body frame" if part == "velocity" else "on the world's axes"
    return Section(f"Estimated {part}", [time_chart(rows)], f"The estimate less the truth, {frame}.")


for _order, _part in enumerate(_UNITS, 45):
    panel(_order, needs=[TRUTH, "odom"])(lambda view, part=_part: _error_section(view, part))


def innovation_section(time: np.ndarray, status: Any, values: Values) -> Section | None:
    """Chart a table of FilterStatus."""
    rows, kept = [], _rows_of(len(time))
    for title, (gate, *fields) in _INNOVATIONS.items():
        columns = [getattr(status, field)[kept] for field in fields]
        if np.isfinite(columns).any():
            names, most = "xyz" if fields[1:] else ["innovation"], values[gate]
            traces = [line(x, time[kept], y, z, width=1) for x, y, z in zip(names, columns, PALETTE, strict=False)]
            traces = [trace | {"y": np.clip(trace["y"], -2.0 * most, 2.0 * most)} for trace in traces]
            rows.append(Row(title, [*traces, limit("gate", time, most), limit("gate", time, -most)]))
    note = "Each measurement less its prediction, in standard deviations, drawn up to twice the gate."
    return Section("Innovations", [time_chart(rows, 80 + _ROW_PX * len(rows))], note) if rows else None


@panel(order=48, needs=[STATUS])
def innovations(view: View) -> Section | None:
    time, status = view[STATUS]
    return innovation_section(time, status, view.values) if isinstance(status, FilterStatus) else None
