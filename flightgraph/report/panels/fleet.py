"""Each member's own verdict."""

from collections.abc import Sequence

from flightgraph.report.page import Section, Table
from flightgraph.report.registry import run_panel
from flightgraph.report.view import View


@run_panel(order=20)
def fleet(views: Sequence[View]) -> Section | None:
    members = views[0].run.summary.get("vehicles")
    if not members:
        return None
    rows = []
    for view in views:
        outcome, clearance_m = (members[view.craft.name][key] for key in ("outcome", "min_clearance"))
        clearance = "–" if clearance_m is None else f"{clearance_m:.2f}"
        rows.append((view.craft.name, view.craft.model, outcome.replace("_", " "), clearance))
    return Section("Fleet", [Table(("Name", "Vehicle", "Outcome", "Least clearance, m"), rows)], wide=True)
