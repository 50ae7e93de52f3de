"""How close the vehicle came to obstacles."""

import numpy as np

from flightgraph.report.page import Section
from flightgraph.report.plots import Row, limit, line, time_chart
from flightgraph.report.registry import panel
from flightgraph.report.view import View


@panel(order=41)
def clearance(view: View) -> Section | None:
    if view.clearance is None or not np.isfinite(view.clearance.gap_m).any():
        return None
    time, gap_m, _ = view.clearance
    least = np.nanargmin(gap_m)
    traces = [
        line("nearest obstacle", time, gap_m),
        limit("contact", time, 0.0),
        {**line("least", time[[least]], gap_m[[least]]), "mode": "markers", "marker": {"size": 9}},
    ]
    note = (
        f"From the bounding sphere, of radius {view.values['radius']:g} m. "
        f"The least sample is {gap_m[least]:.2f} m, at {time[least]:.2f} s."
    )
    return Section("Clearance", [time_chart([Row("clearance, m", traces)])], note)
