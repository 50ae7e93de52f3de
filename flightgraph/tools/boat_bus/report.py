"""`foil report`: the two height estimates in a CAN log, as a page."""

from pathlib import Path

import numpy as np

from flight_core.errors import InputError
from flightgraph.base.disk import new_file
from flightgraph.features.boat import frames
from flightgraph.features.boat.height_comparison import Estimates, chart, compare, verdict
from flightgraph.report.page import Banner, Section, write_page
from flightgraph.report.plots import BLUE, ORANGE, line, xy_chart
from flightgraph.tools.boat_bus.logs import Log
from foil_control.codec import STATE


def _spread(estimates: Estimates) -> Section:
    valid = [each[np.isfinite(each)] for each in estimates[1:]]
    low, high = np.histogram_bin_edges(1e3 * np.concatenate(valid), 1).round()
    width = (high - low) // 50 + 1  # Whole millimetres, as the frames have, or the bins would beat against them.
    edges = 1e-3 * np.arange(low - 0.5, high + width + 0.5, width)
    traces = [
        line(name, 0.5 * (edges[1:] + edges[:-1]), np.histogram(each, edges)[0].astype(float), colour, shape="hvh")
        for name, each, colour in zip(("corrected", "Kalman"), valid, (ORANGE, BLUE), strict=True)
    ]
    return Section("Spread", [xy_chart(traces, "height, m", "samples", 260)])


def report_log(source: Path, out: Path | None) -> str:
    """Write the page, from the estimates that the boat itself sent in 0x251, and return the text to print."""

    log = Log(source)
    if not log.classifier.known[STATE]:
        raise InputError(
            f"{log.path}: it has no state frames (0x251), which carry both heights; log with the controller on"
        )
    wanted = ("corrected_height", "kalman_height", "mode")
    states = ((time_s, frames.decoded(name, data)) for time_s, name, data in log if name == STATE)
    time, *heights_mm, mode = np.array([(at - log.start_s, *(each[key] for key in wanted)) for at, each in states]).T
    estimates = Estimates(time, *(np.where(mm == frames.INVALID_MM, np.nan, mm / 1e3) for mm in heights_mm))
    comparison = compare(estimates)
    passive = f"{np.mean(mode != frames.FBWA):.0%}"
    figures = [("Length", f"{log.end_s - log.start_s:.0f} s"), ("Foils neutral", passive), *comparison.figures]
    outcome = "the Kalman height can control" if comparison.trusted else "keep the corrected height"
    note = "Both estimates use the same ranges and attitude, so an error in those shows in neither."
    counts = str(log.classifier)
    frames_read = Section("Frames", [], " ".join([f"{counts[0].upper()}{counts[1:]}.", *log.notes, note]), wide=True)
    out = out or log.path.with_name(f"{log.path.name}.html")
    with new_file(out) as path:
        write_page(
            path,
            f"Height estimates in {log.path.name}",
            Banner(comparison.trusted, outcome, comparison.finding, (), figures),
            [chart(estimates), verdict(comparison), _spread(estimates), frames_read],
        )
    lines = [f"  {name:28}{a:>12}{b:>12}" for name, a, b in (("", "corrected", "Kalman"), *comparison.rows)]
    return "\n".join([comparison.finding, *lines, *(f"  {name}: {value}" for name, value in figures), f"report: {out}"])
