"""A calibration's report: before and after."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from drone_control.analysis.loops import LEAST_TEXT, LOOPS, Margin, bode, margins, step_responses
from flightgraph.report.page import Banner, Section, Table, write_page
from flightgraph.report.plots import BLUE, GREY, ORANGE, limit, line, xy_chart

COLOURS = {"before": ORANGE, "after": BLUE}
_TITLES = {"cascade": "Cascade, with the scenario's guidance", "field": "Bare field, with no route or safety filter"}
_RIVALS = {"before": "before", "derived": "uncalibrated (from physics)", "after": "after"}


def _figure(value: float | None, unit: str) -> str:
    return "" if value is None else f"{value:.2f} {unit}"


def outcomes_text(score: dict[str, Any]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in score["outcomes"].items())


def _scores(stage: str, rivals: dict[str, Any], worlds: int) -> Section:
    rows = [
        (
            _RIVALS[name],
            f"{score['cost']:.2f}",
            _figure(score["median_sim_time"], "s"),
            _figure(score["min_clearance"], "m"),
            outcomes_text(score),
        )
        for name, score in rivals.items()
    ]
    table = Table(("parameters", "cost", "median time", "least clearance", "outcomes"), rows)
    return Section(_TITLES[stage], [table], f"In {worlds:,} worlds that it did not train on.", wide=True)


def search_section(stage: str, history: list[list[float]]) -> Section:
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


def parameters_section(summary: dict[str, Any], before: dict[str, Any]) -> Section:
    rows = [(name, f"{before[name]:.5g}", f"{after:.5g}") for name, after in summary["parameters"].items()]
    return Section("Parameters", [Table(("name", "before", "after"), rows)], f"Made by: {summary['command']}")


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
        hz = plots["after"][loop].frequency_hz
        parts = [
            xy_chart(
                [
                    *(
                        line(side, plots[side][loop].frequency_hz, plots[side][loop][index], COLOURS[side])
                        for side in sides
                    ),
                    {**limit("", hz, level), "showlegend": False},
                ],
                "frequency, Hz",
                title,
                230,
                log_x=True,
                yaxis={"range": span},
            )
            for index, title, level, span in ((1, "gain, dB", 0.0, [-50, 50]), (2, "phase, °", -180.0, [-300, 20]))
        ]
        responses = [line(side, *steps[side][loop], COLOURS[side]) for side in sides]
        step = xy_chart(responses, "time, s", "response", 460, yaxis={"range": [-0.2, 2.0]})
        tab = loop.replace("_", " ")
        sections += [
            Section(f"Bode plot of {tab}", parts, "Broken at its output, with the inner loops closed.", tab=tab),
            Section(f"Step response of {tab}", [step], tab=tab),
        ]
    return sections


def write_calibration_report(
    path: Path, summary: dict[str, Any], before: dict[str, Any], after: dict[str, Any], history: dict[str, Any]
) -> None:
    sections = [_scores(stage, rivals, summary["test_worlds"]) for stage, rivals in summary["scores"].items()]
    figures = [
        (f"{stage} cost", f"{rivals['before']['cost']:.2f} → {rivals['after']['cost']:.2f}")
        for stage, rivals in summary["scores"].items()
    ]
    search = [parameters_section(summary, before), *(search_section(name, history[name]) for name in summary["scores"])]
    if loops := summary["margins"].values():
        sections += [_margins(before, after), *search, *_loops({"before": before, "after": after})]
        figures += [
            ("least gain margin", f"{min(each['gain_db'] for each in loops):.1f} dB"),
            ("least phase margin", f"{min(each['phase_deg'] for each in loops):.1f}°"),
        ]
    else:
        sections += search
    reason = " ".join([*summary["reasons"], *summary["notes"]])
    write_page(
        path,
        f"Calibration on {summary['scenario']}",
        Banner(summary["passed"], "calibrated" if summary["passed"] else "not calibrated", reason, (), figures),
        sections,
    )
