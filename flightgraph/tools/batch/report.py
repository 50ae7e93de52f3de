"""A sweep's report."""

from collections.abc import Mapping
from itertools import cycle
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from flightgraph.report.page import Banner, Chart, Section, Table, write_page
from flightgraph.report.plots import BLUE, GREY, PALETTE, RED, bars, xy_chart
from flightgraph.tools.batch.stats import LISTED_FAILURES, SAMPLE, SweepStats

_BINS = 60


def _histogram(title: str, *groups: tuple[str, Mapping[Any, int], str], unit: float = 1.0, **settings: Any) -> Chart:
    """Chart flights in common bins. A group is a name, the count of flights for each value, and a colour."""
    values = [value for _, counts, _ in groups for value in counts]
    span, traces = (min(values, default=0.0), max(values, default=0.0) + 1e-6), []
    for name, counts, colour in groups:
        heights, edges = np.histogram(np.array(list(counts), float), _BINS, span, weights=list(counts.values()))
        traces.append(bars(name, 0.5 * unit * (edges[:-1] + edges[1:]), heights.astype(float), colour))
    return xy_chart(traces, title, "flights", **settings)


def _scatter(stats: SweepStats, x_title: str, x: np.ndarray, field: str, y_title: str) -> Chart:
    outcomes = np.array([result.outcome for _, result in stats.sample])
    y = np.array([attrgetter(field)(result) for _, result in stats.sample])
    failing = cycle([RED, *PALETTE[1:], GREY])
    passing = {result.outcome for _, result in stats.sample if result.passed}
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": outcome,
            "x": x[outcomes == outcome],
            "y": y[outcomes == outcome],
            "text": [f"seed {order.seed}" for order, result in stats.sample if result.outcome == outcome],
            "marker": {"size": 4, "color": BLUE, "opacity": 0.5}
            if outcome in passing
            else {"size": 6, "color": next(failing)},
        }
        for outcome, _ in stats.outcomes.most_common()
        if outcome in outcomes
    ]
    return xy_chart(traces, x_title, y_title)


def _against_ranges(stats: SweepStats) -> list[Section]:
    field, title = ("min_clearance", "least clearance, m") if stats.clearances_cm else ("sim_time", "time, s")
    note = f"The first {SAMPLE:,} flights." if stats.outcomes.total() > SAMPLE else ""
    sections = []
    for key in list(stats.sample[0][0].changes)[:12]:
        values = np.array([order.changes[key] for order, _ in stats.sample], float)
        name, x = (key, values) if values.ndim == 1 else (f"length of {key}", np.linalg.norm(values, axis=1))
        sections.append(Section(f"Against {name}", [_scatter(stats, name, x, field, title)], note))
        if stats.heaves_mm:
            sections.append(Section(f"Heave against {name}", [_scatter(stats, name, x, "rms.x", "heave rms, m")], note))
    if stats.clearances_cm and not stats.heaves_mm:
        times = np.array([result.sim_time for _, result in stats.sample])
        sections.append(Section("Clearance against time", [_scatter(stats, "time, s", times, field, title)], note))
    return sections


def refusal_text(summary: dict[str, Any]) -> str:
    first = summary["first_refusal"]
    return f"Refused draws were not flown. The first, seed {first['seed']}: {first['reason']}" if first else ""


def write_sweep_report(path: Path, summary: dict[str, Any], stats: SweepStats) -> None:
    rates = [
        (outcome, f"{summary['outcomes'][outcome]:,}", *(f"{rate[key]:.3%}" for key in ("rate", "low", "high")))
        for outcome, rate in summary["rates"].items()
    ]
    outcomes = Table(("outcome", "flights", "rate", "at least", "at most"), rates)
    times = ("passed", stats.times[True], BLUE), ("failed", stats.times[False], RED)
    sections = [
        Section("Outcomes", [outcomes], "Exact 95 % confidence bounds."),
        Section("Time of flight", [_histogram("time, s", *times, barmode="stack")]),
    ]
    if stats.clearances_cm:
        chart = _histogram("least clearance, m", ("flights", stats.clearances_cm, BLUE), unit=0.01)
        sections.append(Section("Least clearance", [chart]))
    if stats.heaves_mm:
        chart = _histogram("heave rms, mm", ("flights", stats.heaves_mm, BLUE))
        sections.append(Section("Heave", [chart], "Once the ride has settled."))
    if stats.sample:
        sections += _against_ranges(stats)
    if stats.failures:
        rows = [
            (str(order.seed), result.outcome, f"{result.sim_time:.2f}", result.reason, command)
            for (order, result), command in zip(stats.failures, summary["rerun"], strict=True)
        ]
        note = f"Up to {LISTED_FAILURES}; flights.csv has all. Each command reruns its flight on ROS, bit for bit."
        sections.append(
            Section("Failures", [Table(("seed", "outcome", "time, s", "reason", "command"), rows)], note, wide=True)
        )

    failed = len(summary["failed_seeds"])
    figures = [
        ("flights", f"{summary['runs']:,}"),
        ("failure rate at most", f"{summary['failure_rate_at_most']:.3%}"),
        *([("median time", f"{summary['median_sim_time']:.2f} s")] if stats.sample else []),
        *([("least clearance", f"{summary['min_clearance']:.2f} m")] if stats.clearances_cm else []),
        *([("least separation", f"{summary['min_separation']:.2f} m")] if "min_separation" in summary else []),
        ("flights a second", f"{summary['flights_per_second']:,.0f}"),
    ]
    banner = Banner(
        summary["passed"],
        f"{failed:,} failed" if failed else "none failed",
        refusal_text(summary),
        ["cut short"] * summary["cut_short"],
        figures,
    )
    write_page(path, f"Sweep of {summary['scenario']}", banner, sections)
