"""A calibration's report: before and after."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from drone_control.analysis.loops import LEAST_TEXT, LOOPS, Margin, bode, margins, step_responses
from flightgraph.report.page import Banner, Section, Table, write_page
from flightgraph.report.plots import BLUE, GREY, ORANGE, limit, line, xy_chart
from foil_control.analysis import linear

_COLOURS = {"before": ORANGE, "after": BLUE}
_TITLES = {
    "cascade": "Cascade, with the scenario's guidance",
    "field": "Bare field, with no route or safety filter",
    "ride": "Ride",
}
_RIVALS = {"before": "before", "derived": "uncalibrated (from physics)", "after": "after"}
_STEP_AXIS = {"range": [-0.2, 2.0]}


def _cell(value: float | None, unit: str) -> str:
    return "" if value is None else f"{1e3 * value:.1f} mm" if unit == "mm" else f"{value:.2f} {unit}"


def outcomes_text(score: dict[str, Any]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in score["outcomes"].items())


def _scores(stage: str, rivals: dict[str, Any], worlds: int) -> Section:
    is_boat = "heave_rms" in rivals["after"]
    title, key, unit = ("mean heave, rms", "heave_rms", "mm") if is_boat else ("median time", "median_sim_time", "s")
    rows = [
        (_RIVALS[name], f"{x['cost']:.2f}", _cell(x[key], unit), _cell(x["min_clearance"], "m"), outcomes_text(x))
        for name, x in rivals.items()
    ]
    table = Table(("parameters", "cost", title, "least clearance", "outcomes"), rows)
    return Section(_TITLES[stage], [table], f"In {worlds:,} worlds that it did not train on.", wide=True)


def _search(stage: str, history: list[list[float]]) -> Section:
    generation = np.arange(1.0, len(history) + 1.0)
    median, best = np.median(history, axis=1), np.min(history, axis=1)
    curves = [line("median", generation, median, GREY), line("best", generation, best)]
    ticks = sorted({float(f"{cost:.3g}") for cost in np.geomspace(best.min(), median.max(), 6)})
    chart = xy_chart(
        [{**curve, "mode": "lines+markers", "marker": {"size": 3}} for curve in curves],
        "generation",
        "cost",
        260,
        xaxis={"dtick": math.ceil(len(history) / 10)},
        yaxis={"type": "log", "tickvals": ticks},
    )
    return Section(f"Search of the {stage}", [chart], "A candidate that misses a margin costs over 200.")


def _margin(margin: Margin) -> str:
    remark = "" if margin.sufficient else " (too little)"
    return f"{margin.gain_db:.1f} dB, {margin.phase_deg:.0f}° at {margin.crossover_hz:.2f} Hz{remark}"


def _margins(before: dict[str, Any], after: dict[str, Any]) -> Section:
    old, new = margins(before), margins(after)
    rows = [(loop.replace("_", " "), _margin(old[loop]), _margin(new[loop])) for loop in LOOPS]
    note = f"Linearised at hover, with the real delays. Each loop must keep {LEAST_TEXT}."
    return Section("Margins", [Table(("loop", "before", "after"), rows)], note)


def _loops(sides: dict[str, dict[str, Any]]) -> list[Section]:
    plots = {side: bode(values) for side, values in sides.items()}
    steps = {side: step_responses(values) for side, values in sides.items()}
    sections = []
    for loop in LOOPS:
        parts = []
        for index, title, level, span in ((1, "gain, dB", 0.0, [-50, 50]), (2, "phase, °", -180.0, [-300, 20])):
            traces = [line(side, x[loop].frequency_hz, x[loop][index], _COLOURS[side]) for side, x in plots.items()]
            traces.append(limit("", plots["after"][loop].frequency_hz, level) | {"showlegend": False})
            parts.append(xy_chart(traces, "frequency, Hz", title, 230, log_x=True, yaxis={"range": span}))
        responses = [line(side, *steps[side][loop], _COLOURS[side]) for side in sides]
        step = xy_chart(responses, "time, s", "response", 460, yaxis=_STEP_AXIS)
        tab = loop.replace("_", " ")
        sections += [
            Section(f"Bode plot of {tab}", parts, "Broken at its output, with the inner loops closed.", tab=tab),
            Section(f"Step response of {tab}", [step], tab=tab),
        ]
    return sections


def _boat_loop(sides: dict[str, dict[str, Any]]) -> list[Section]:
    dampings, steps = [], []
    for side, values in sides.items():
        by_speed, colour = linear.dampings(values), _COLOURS[side]
        dampings.append({**line(side, list(by_speed), list(by_speed.values()), colour), "mode": "lines+markers"})
        if loop := linear.linearise(values, values["HELM_SPEED"]):
            steps.append(line(side, *loop.step_response(seconds=15.0, points=300), colour))
    note = f"Of the linearised loop, with its delays. It must keep {linear.LEAST_DAMPING:g}."
    return [
        Section("Damping", [xy_chart(dampings, "speed, m/s", "least damping ratio")], note),
        Section("Step of the target height", [xy_chart(steps, "time, s", "response", yaxis=_STEP_AXIS)]),
    ]


def write_calibration_report(path: Path, summary: dict[str, Any], before: dict[str, Any], history: Any) -> None:
    """Write the page. `before` has all of the vehicle's values, and `history` each stage's costs by generation."""
    scores, sides = summary["scores"], {"before": before, "after": before | summary["parameters"]}
    sections = [_scores(stage, rivals, summary["test_worlds"]) for stage, rivals in scores.items()]
    costs = {stage: f"{x['before']['cost']:.2f} → {x['after']['cost']:.2f}" for stage, x in scores.items()}
    figures = [(f"{stage} cost", change) for stage, change in costs.items()]
    rows = [(name, f"{before[name]:.5g}", f"{after:.5g}") for name, after in summary["parameters"].items()]
    search = [Section("Parameters", [Table(("name", "before", "after"), rows)], f"Made by: {summary['command']}")]
    search += [_search(stage, history[stage]) for stage in scores]
    if "damping" in summary:
        sections += [*_boat_loop(sides), *search]
        least = min(summary["damping"].values(), default=math.nan)
        figures = [("cost", costs["ride"]), ("least damping", f"{least:.2f}")]
    elif loops := summary["margins"].values():
        sections += [_margins(**sides), *search, *_loops(sides)]
        figures += [
            ("least gain margin", f"{min(each['gain_db'] for each in loops):.1f} dB"),
            ("least phase margin", f"{min(each['phase_deg'] for each in loops):.1f}°"),
        ]
    else:
        sections += search
    outcome = "calibrated" if summary["passed"] else "not calibrated"
    banner = Banner(summary["passed"], outcome, " ".join([*summary["reasons"], *summary["notes"]]), (), figures)
    write_page(path, f"Calibration on {summary['scenario']}", banner, sections)
