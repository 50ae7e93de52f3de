"""A calibration's report: before and after."""

from pathlib import Path
from typing import Any

import numpy as np

from flightgraph.calibration.loops import LEAST_GAIN_DB, LEAST_PHASE_DEG, LOOPS, Margin, bode, margins, step_responses
from flightgraph.report.page import Banner, Section, Table, write_page
from flightgraph.report.plots import BLUE, GREY, ORANGE, limit, line, xy_chart

_COLOURS = {"before": ORANGE, "after": BLUE}
_TITLES = {"cascade": "Cascade, with the scenario's guidance", "field": "Bare field, with no route or safety filter"}
_RIVALS = {"before": "before", "derived": "uncalibrated (from physics)", "after": "after"}


def _figure(value: float | None, unit: str) -> str:
    return "" if value is None else f"{value:.2f} {unit}"


def outcomes_text(score: dict[str, Any]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in score["outcomes"].items())


def _scores(stage: str, rivals: dict[str, Any], history: list[list[float]], worlds: int) -> list[Section]:
    rows = [
        (
            _RIVALS[name],
            f"{score['cost']:.2f}",
            outcomes_text(score),
            _figure(score["median_sim_time"], "s"),
            _figure(score["min_clearance"], "m"),
        )
        for name, score in rivals.items()
    ]
    generation = np.arange(1.0, len(history) + 1.0)
    curves = [
        line("median", generation, np.median(history, axis=1), GREY),
        line("best", generation, np.min(history, axis=1)),
    ]
    return [
        Section(
            _TITLES[stage],
            [Table(("parameters", "cost", "outcomes", "median time", "least clearance"), rows)],
            f"In {worlds:,} worlds that it did not train on.",
        ),
        Section(
            f"Search of the {stage}",
            [xy_chart(curves, "generation", "cost", 260, yaxis={"type": "log"})],
            "A candidate that misses a margin costs over 200.",
        ),
    ]


def _margin(margin: Margin) -> str:
    remark = "" if margin.sufficient else " (too little)"
    return f"{margin.gain_db:.1f} dB, {margin.phase_deg:.0f}° at {margin.crossover_hz:.2f} Hz{remark}"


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
                        line(side, plots[side][loop].frequency_hz, plots[side][loop][index], _COLOURS[side])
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
        responses = [line(side, *steps[side][loop], _COLOURS[side]) for side in sides]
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
    sections = [
        section
        for stage, rivals in summary["scores"].items()
        for section in _scores(stage, rivals, history[stage], summary["test_worlds"])
    ]
    old, new = margins(before), margins(after)
    needed = f"{LEAST_GAIN_DB:g} dB and {LEAST_PHASE_DEG:g}°"
    sections += [
        Section(
            "Margins",
            [
                Table(
                    ("loop", "before", "after"),
                    [(loop.replace("_", " "), _margin(old[loop]), _margin(new[loop])) for loop in LOOPS],
                )
            ],
            f"Linearised at hover, with the real delays. Each loop must keep {needed}.",
        ),
        Section(
            "Parameters",
            [
                Table(
                    ("name", "before", "after"),
                    [(name, f"{before[name]:.5g}", f"{after[name]:.5g}") for name in summary["parameters"]],
                )
            ],
            f"Made by: {summary['command']}",
        ),
        *_loops({"before": before, "after": after}),
    ]
    figures = [
        (f"{stage} cost", f"{rivals['before']['cost']:.2f} → {rivals['after']['cost']:.2f}")
        for stage, rivals in summary["scores"].items()
    ]
    figures += [
        ("least gain margin", f"{min(each.gain_db for each in new.values()):.1f} dB"),
        ("least phase margin", f"{min(each.phase_deg for each in new.values()):.1f}°"),
    ]
    reason = " ".join([*summary["reasons"], *summary["notes"]])
    write_page(
        path,
        f"Calibration on {summary['scenario']}",
        Banner(summary["passed"], "calibrated" if summary["passed"] else "not calibrated", reason, (), figures),
        sections,
    )
