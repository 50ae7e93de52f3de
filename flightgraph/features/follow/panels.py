"""How well the vehicle followed its lead, and each time that the lead was lost and found again."""

import numpy as np

from flight_core.follow import CONTACT
from flight_core.vector import horizontal, norm
from flightgraph.bags.codec import spell
from flightgraph.features.follow import figures
from flightgraph.features.follow.lead_config import KEY
from flightgraph.features.follow.lead_nodes import ERROR, ESTIMATE, LEAD_TRUTH, PATH, STATUS
from flightgraph.features.follow.sources import Member
from flightgraph.graph.wire import TRUTH
from flightgraph.report.page import Chart, Section, Table
from flightgraph.report.panels.scene import OTHER_BODIES
from flightgraph.report.plots import BLUE, GREEN, GREY, ORANGE, RED, Row, limit, line, time_chart, xy_chart
from flightgraph.report.registry import panel
from flightgraph.report.view import View, pick
from flightgraph.runs.run import Series

_MOST_ENTRIES = 2000
_MOST_BANDS = 200


def _story(status: Series) -> tuple[list[tuple[float, str, str]], list[tuple[float, float]]]:
    """Return the log's entries, and the spans in which the lead was lost. One that never ends has no finite end."""
    entries, spans = [], []
    for row, at in enumerate(status.time.tolist()):
        now, before = pick(status.value, row), pick(status.value, max(row - 1, 0))
        if now.lead == CONTACT.lost and before.lead != CONTACT.lost:
            spans.append((at, np.inf))
            entries.append((at, "lead lost", "no fix for FOLL_TIMEOUT"))
        elif now.lead != CONTACT.lost and before.lead == CONTACT.lost and spans:
            spans[-1] = spans[-1][0], at
            if now.lead == CONTACT.tracked:
                entries.append((at, "lead recovered", f"after {at - spans[-1][0]:.1f} s"))
        elif now.lead == CONTACT.tracked and before.lead != CONTACT.tracked:
            entries.append((at, "lead found", f"system {now.sysid:.0f}"))
        if now.jumps > before.jumps:
            entries.append((at, "position jumped", "ignored unless it lasts for FOLL_TIMEOUT"))
        if now.reboots > before.reboots:
            entries.append((at, "sender rebooted", "its clock started again"))
        if now.follow != before.follow or not row:
            entries.append((at, f"Follow: {spell('follow', now.follow)}", figures.ENDINGS.get(now.follow, "")))
    return entries, spans


def _rows(view: View, lead: Series) -> list[Row]:
    own, path = view[TRUTH], view[PATH]
    rows = []
    if ERROR in view:
        rows.append(Row("error, m", [line("from the offset point", view[ERROR].time, norm(view[ERROR].value))]))
    distance = [line("to the lead", own.time, figures.distances(own, lead), GREEN)]
    if keep_out_m := view.values.get("FOLL_DIST_MIN"):
        distance.append(limit("keep-out", own.time, keep_out_m))
    speeds = [
        line("lead", lead.time, norm(lead.value.linear), ORANGE),
        line("path", path.time, norm(path.value.velocity), GREY),
    ]
    level = line("path", path.time, norm(horizontal(path.value.acceleration)), GREY)
    return [*rows, Row("distance, m", distance), Row("speed, m/s", speeds), Row("level accel., m/s²", [level])]


@panel(order=15, needs=[STATUS, ESTIMATE, PATH, TRUTH])
def follow(view: View) -> Section:
    entries, spans = _story(view.whole(STATUS))
    truth, own = figures.true_lead(view.run, view.craft.name), view[TRUTH].value.position
    lead = truth or view[ESTIMATE]
    band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "fillcolor": RED, "opacity": 0.12, "line": {"width": 0}}
    bands = [{**band, "x0": start, "x1": min(end, view.run.sim_time)} for start, end in spans[:_MOST_BANDS]]
    paths = [
        line("lead" if truth else "lead, as estimated", lead.value.position.x, lead.value.position.y, ORANGE),
        line("follower", own.x, own.y, BLUE),
    ]
    parts: list[Chart | Table] = [
        time_chart(_rows(view, lead), 520, shapes=bands),
        xy_chart(paths, "east, m", "north, m", 420, yaxis={"scaleanchor": "x"}),
        Table(("Time, s", "What", "Detail"), [(f"{at:.2f}", *rest) for at, *rest in entries[:_MOST_ENTRIES]]),
    ]
    note = f"Follow: {figures.sentence(figures.figures(view.run, view.craft.name)['follow'])}."
    note += " The lead was lost in the red spans." * bool(spans)
    note += f" The first {_MOST_ENTRIES:,} entries are listed; the bag has them all." * (len(entries) > _MOST_ENTRIES)
    return Section("Follow", parts, note, wide=True)


def _lead(view: View) -> dict[str, str]:
    """Return the topic of a lead that is no vehicle of the fleet: its truth, or for a live one the estimate."""
    if KEY not in view.craft.extras or isinstance(view.craft.extras[KEY].source, Member):
        return {}
    return {f"{view.craft.name} lead".strip(): LEAD_TRUTH if LEAD_TRUTH in view else ESTIMATE}


OTHER_BODIES.append(_lead)
