"""The sections of a validation's report."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from flightgraph.report.findings import LOG_AXIS, marked, number
from flightgraph.report.page import Section, Table
from flightgraph.report.plots import BLUE, GREEN, GREY, ORANGE, RED, Row, line, time_chart, xy_chart
from quad_plant.analysis.fitting.replay import HORIZONS_MS
from quad_plant.analysis.fitting.scores import BASELINE, BINS, COMMANDS, CRITERIA, LEAST_CELL_S, MEASURED_STATE, Scores
from quad_plant.analysis.fitting.series import DT, steps
from quad_plant.analysis.fitting.track import Track

_MODES = {MEASURED_STATE: ("measured state", BLUE), COMMANDS: ("commands", ORANGE), BASELINE: ("baseline", GREY)}
_CONDITIONS = dict(zip(BINS, ("Airspeed, m/s", "Body rate, rad/s", "Thrust, g"), strict=True))
_ERRORS = {"position_{}_m": "Position, m", "velocity_{}_m_s": "Velocity, m/s", "attitude_{}_deg": "Attitude, °"}
_HEADLINES = dict(zip(CRITERIA, ("Force", "Angular acc.", "Position", "Attitude"), strict=False))
_SHOWN_S = 40.0


def verdict(met: bool | None) -> str:
    return "not measured" if met is None else "pass" if met else "FAIL"


def headlines(figures: dict[str, Any]) -> list[tuple[str, str]]:
    return [(name, CRITERIA[key].spelled(figures[key])) for key, name in _HEADLINES.items()]


def acceptance(summary: dict[str, Any]) -> Table:
    rows = [
        (each.meaning, *(each.spelled(x[column]) for column in ("value", "baseline", "most")), verdict(x["met"]))
        for each, x in zip(CRITERIA.values(), summary["criteria"].values(), strict=True)
    ]
    return Table(("Criterion", "Measured", "Baseline", "At most", ""), rows)


def warning(summary: dict[str, Any]) -> str:
    """Say where the vehicle misses a criterion by more than no model at all would, and the cause if that shows."""
    if not (worse := summary["worse_than_baseline"]):
        return ""
    text = (
        f"Worse than no model at all in: {', '.join(CRITERIA[key].meaning.partition(',')[0].lower() for key in worse)}."
    )
    if "angular_acceleration_nrmse" in worse and summary["steady_share"] > 0.5:
        text += (
            f" {summary['steady_share']:.0%} of the squared angular error is steady through each flight: the vehicle's "
            "balance in them is not the file's, as when a battery moves or a motor is changed."
        )
    return text


def _cells(figures: dict[str, Any]) -> list[str]:
    return [f"{figures['seconds']:.1f}", *(value for _, value in headlines(figures))]


def _range(ends: Any) -> str:
    return " to ".join(f"{round(end, 2):.3g}" for end in ends)


def _prediction(summary: dict[str, Any]) -> Iterator[Section]:
    by_mode = summary["prediction"]
    for key in ("position_{}_m", "attitude_{}_deg"):
        traces = [
            marked(line(_MODES[mode][0], HORIZONS_MS, [x[key.format("p95")] for x in own.values()], _MODES[mode][1]))
            for mode, own in by_mode.items()
        ]
        chart = xy_chart(traces, "ms ahead", _ERRORS[key], yaxis=LOG_AXIS | {"dtick": "D2"})
        yield Section(f"{key.partition('_')[0].capitalize()} error, 95th percentile", [chart])
    rows = [
        [ms, _MODES[mode][0], f"{own[ms]['starts']:,}"]
        + [" / ".join(number(own[ms][key.format(label)]) for label in ("p50", "p95")) for key in _ERRORS]
        for ms in map(str, HORIZONS_MS)
        for mode, own in by_mode.items()
    ]
    note = "Median / 95th percentile. The baseline holds velocity and body rates constant."
    note += " There is no command replay: the logs have no commands, or the vehicle no curve." * (
        COMMANDS not in by_mode
    )
    yield Section("Prediction error", [Table(["ms", "Replay", "Starts", *_ERRORS.values()], rows)], note, wide=True)


def _binned(summary: dict[str, Any]) -> Section:
    rows = [
        [_CONDITIONS[name] * (index == 0), _range(x["range"]), *_cells(x)]
        + [number(x["force_rmse"]), number(x["angular_acceleration_rmse"])]
        for name, bins in summary["binned"].items()
        for index, x in enumerate(bins)
    ]
    header = ["By", "Range", "Seconds", *_HEADLINES.values(), "RMSE, m/s²", "RMSE, rad/s²"]
    return Section("Residuals by condition", [Table(header, rows)], wide=True)


def envelope(found: dict[str, Any]) -> Section:
    """Draw the cells of a summary's `envelope`, and list what each misses."""
    cells, traces = found["cells"], []
    kinds = {
        "all criteria met": (GREEN, lambda missed: not missed),
        "force and position only": (ORANGE, lambda x: x and not {"force_nrmse", "position_p95_m"} & set(x)),
        "force or position missed": (RED, lambda missed: {"force_nrmse", "position_p95_m"} & set(missed)),
    }
    for name, (colour, holds) in kinds.items():
        corners = [
            (cell["airspeed_m_s"][i], cell["body_rate_rad_s"][j]) if i >= 0 else (np.nan, np.nan)
            for cell in cells
            if holds(cell["missed"])
            for i, j in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (-1, -1))
        ]
        if corners:
            airspeeds, rates = np.transpose(corners)
            traces.append(line(name, airspeeds, rates, colour) | {"fill": "toself", "opacity": 0.6})
    rows = [
        [*(_range(x[name]) for name in BINS), *_cells(x), ", ".join(_HEADLINES[key] for key in x["missed"]) or "none"]
        for x in cells
    ]
    note = (
        f"All four criteria hold in {found['share_of_flight']:.0%} of the flight. Each box is a cell with at least "
        f"{LEAST_CELL_S:g} s of it; cells of different thrust overlap. Anywhere else the model is unvalidated."
    )
    chart = xy_chart(traces, "airspeed, m/s", "body rate, rad/s", showlegend=True)
    table = Table([*_CONDITIONS.values(), "Seconds", *_HEADLINES.values(), "Missed"], rows)
    return Section("Measured envelope", [chart, table], note, wide=True)


def _traces(scores: Scores, track: Track) -> Section:
    rows = np.flatnonzero(track.flight == 0)
    shown = rows[np.argmax(track.flying[rows]) :][: steps(_SHOWN_S) : 2]
    measured = np.where(track.flying[shown, None], scores.measured[shown], np.nan).T
    titles = [f"force {x}, m/s²" for x in "xyz"] + [f"{x}, rad/s²" for x in ("roll", "pitch", "yaw")]
    plots = [
        Row(title, [line("measured", shown * DT, seen, GREY), line("model", shown * DT, seen + error)])
        for title, seen, error in zip(titles, measured, scores.residual[shown].T, strict=True)
    ]
    return Section(
        "The first flight", [time_chart(plots, 820)], f"Up to {_SHOWN_S:g} s, after the low-pass.", wide=True
    )


def sections(summary: dict[str, Any], scores: Scores, track: Track) -> list[Section]:
    flights = [
        [x["log"], x["map"], *_cells(x), *(f"{1e3 * x[f'{of}_delay_s']:.1f}" for of in ("attitude", "position"))]
        + [number(tuple(x["steady_error_rad_s2"]), 2)]
        for x in summary["flights"]
    ]
    header = ["Log", "Map", "Seconds", *_HEADLINES.values(), "Attitude late, ms", "Position late, ms"]
    header.append("Steady error in roll, pitch and yaw, rad/s²")
    note = (
        "Over all free flight, not only inside the envelope. NRMSE is the RMS of the error vector over that of the "
        "measured vector, both below 10 Hz. The baseline knows no vehicle: it holds velocity and body rates constant, "
        f"and takes the mean for the force. Rotor speeds were {summary['rotor_speeds']}."
    )
    return [
        Section("Acceptance", [acceptance(summary)], note, wide=True),
        *_prediction(summary),
        _binned(summary),
        envelope(summary["envelope"]),
        _traces(scores, track),
        Section("Flights", [Table(header, flights)], wide=True),
    ]
