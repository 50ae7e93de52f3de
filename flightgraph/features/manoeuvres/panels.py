"""A manoeuvre's metrics beside its criteria, and its step responses."""

from itertools import islice

from flightgraph.features.manoeuvres import criteria, metrics
from flightgraph.features.manoeuvres.manoeuvre_config import METRICS, STEPPED
from flightgraph.report.page import Section, Table
from flightgraph.report.plots import PALETTE, line, xy_chart
from flightgraph.report.registry import panel
from flightgraph.report.view import View

_MOST_STEPS = 40


@panel(order=21)
def figures(view: View) -> Section | None:
    measured, bands, rows = view.run.summary.get("metrics", {}), criteria.bands(view.craft), []
    for name in sorted(METRICS, key=lambda name: name not in bands):
        value = measured.get(criteria.key_of(view.craft, name))
        if name in bands:
            verdict = "met" if criteria.is_met(value, bands[name]) else "MISSED"
            rows.append((name, criteria.value_text(value), criteria.band_text(bands[name]), verdict, METRICS[name]))
        elif value is not None:
            rows.append((name, criteria.value_text(value), "", "", METRICS[name]))
    if not (measured and rows):
        return None
    return Section("Metrics and criteria", [Table(("Metric", "Value", "Criterion", "", "Meaning"), rows)], wide=True)


@panel(order=22, needs=["setpoint/trajectory", *metrics.TOPICS[:-1]])
def step_responses(view: View) -> Section | None:
    colours, traces = dict(zip(STEPPED, PALETTE, strict=False)), []
    for axis, time, progress in islice(metrics.steps(view), _MOST_STEPS):
        traces.append(line(f"{axis} at {time[0]:.3g} s", time - time[0], progress, colours[axis]))
    if not traces:
        return None
    return Section("Step responses", [xy_chart(traces, "time since the step, s", "share of the step", 400)])
