"""What happened when: modes, tasks, the safety filter, rules, events and verdicts."""

from typing import NamedTuple, TypeVar

import numpy as np

from flight_core.signals import Event
from flight_core.status import NAMES
from flight_core.vector import norm, sub
from flightgraph.report.page import Section, Table, label
from flightgraph.report.panels.loops import SAFE, SELECTED
from flightgraph.report.plots import BLUE, GREEN, ORANGE, PURPLE, RED, Row, Trace, time_chart
from flightgraph.report.registry import panel
from flightgraph.report.view import View, pick
from flightgraph.runs.decision import PASSING

T = TypeVar("T")

MOST_ENTRIES = 640
"""The most entries in the table and in each lane, shared by a fleet."""
_MOST_CHARACTERS = 300
_INTERVENTION_M_S = 0.01
_TINTS = ("#dfe4ea", "#c9ead9", "#e3d7f5", "#c6def7", "#fbdcb4", "#f6ecb5", "#c4ebf0", "#f9c9c9", "#e9c4d6")
_STATE_NAMES = list(dict.fromkeys(NAMES["mode"] + NAMES["action"] + NAMES["flight_state"] + NAMES["control"]))
_LANES = (
    ("task", "mission/task", "action"),
    ("mode", "mode", "mode"),
    ("flight state", "pilot/status", "flight_state"),
    ("control", "pilot/status", "control"),
)
_OF_RULES = ("fired", "released")
_HIDDEN = {("stored", "text"), ("console", "id"), ("reply", "id")}


class _Entry(NamedTuple):
    time_s: float
    kind: str
    text: str


def _ends(entries: list[T], most: int) -> list[T]:
    return entries if len(entries) <= most else entries[: most // 2] + entries[-(most // 2) :]


def _describe(event: Event) -> str:
    given = dict(event.values)
    if event.name == "fired" and given.keys() >= {"condition", "action"}:
        text = f"{given['condition']} => {given['action']}. Why: {event.message}"
    elif event.name == "released" and "ticks" in given:
        text = f"released, having fired on {given['ticks']} ticks"
    else:
        shown = (f"{key} = {value}" for key, value in event.values if (event.name, key) not in _HIDDEN)
        text = "; ".join(filter(None, [event.message, ", ".join(shown)]))
    return text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + "…"


def _interventions(view: View) -> np.ndarray:
    """Return the start and end of each span in which the filter changed the velocity setpoint."""
    selected, safe = view[SELECTED], view[SAFE]
    time, before, after = np.intersect1d(selected.time, safe.time, return_indices=True)
    change = norm(sub(pick(safe.value.velocity, after), pick(selected.value.velocity, before)))
    edges = np.flatnonzero(np.diff(change > _INTERVENTION_M_S, prepend=False, append=False))
    spans: np.ndarray = np.append(time, view.run.sim_time)[edges].reshape(-1, 2)
    return spans


def _bars(lane: int, spans: np.ndarray, names: str | list[str], colours: str | list[str]) -> Trace:
    return {
        "type": "bar",
        "orientation": "h",
        "name": "",
        "y": np.full(len(spans), lane),
        "base": spans[:, 0],
        "x": spans[:, 1] - spans[:, 0],
        "width": 0.72,
        "text": names,
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "marker": {"color": colours},
        "hovertemplate": "%{text} from %{base:.2f} s",
    }


def _states(lane: int, changes: list[tuple[float, str]], end_s: float, most: int) -> Trace:
    times = [at for at, _ in changes] + [end_s]
    kept = _ends(list(range(len(changes))), most)
    names = [changes[i][1] for i in kept]
    tints = [_TINTS[_STATE_NAMES.index(name) % len(_TINTS)] if name in _STATE_NAMES else _TINTS[0] for name in names]
    bars = _bars(lane, np.array([times[i : i + 2] for i in kept]), names, tints)
    return {**bars, "marker": {"color": tints, "line": {"color": "white", "width": 1}}}


def _marks(lane: int, entries: list[_Entry], colours: str | list[str]) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "",
        "x": np.array([entry.time_s for entry in entries]),
        "y": np.full(len(entries), lane),
        "text": [label(f"{entry.kind} {entry.text}") for entry in entries],
        "marker": {"symbol": "diamond", "size": 11, "color": colours},
        "hovertemplate": "%{x:.2f} s: %{text}",
    }


def _rule_of(event: Event) -> str:
    """Return the name of the rule that fired or was released, or nothing for any other event."""
    given = dict(event.values)
    return f"rule {given['rule']}" if event.name in _OF_RULES and "rule" in given else ""


def _firings(lane: int, events: list[tuple[float, Event]], end_s: float) -> list[Trace]:
    """Draw a mark where one rule fired, and a bar for as long as a level rule went on."""
    fired = [(index, at, event) for index, (at, event) in enumerate(events) if event.name == "fired"]
    times = [at for at, _ in events] + [end_s]
    held = [
        times[i : i + 2] for i, _, event in fired if not dict(event.values).get("condition", "").startswith("when.")
    ]
    marks = _marks(lane, [_Entry(at, "", _describe(event)) for _, at, event in fired], PURPLE)
    return [{**_bars(lane, np.array(held).reshape(-1, 2), "firing", _TINTS[2]), "textposition": "none"}, marks]


@panel(order=50)
def timeline(view: View) -> Section | None:
    most, end_s = view.share(MOST_ENTRIES), view.run.sim_time
    lanes: dict[str, list[Trace]] = {}
    entries, notes = [], []
    for lane, topic, field in _LANES:
        # Two steps of one action are two tasks, but the pilot's status has a lane for each field.
        if changes := view.transitions(topic, field) if topic == "pilot/status" else view.changes(topic, field):
            lanes[lane] = [_states(len(lanes), changes, end_s, most)]
            entries += [_Entry(at, lane, name) for at, name in changes]
    if SELECTED in view and SAFE in view:
        spans = _interventions(view)
        lanes["safety filter"] = [{**_bars(len(lanes), spans, "intervened", ORANGE), "textposition": "none"}]
        notes.append(f"The safety filter changed the setpoint for {np.diff(spans).sum():.2f} s in all.")
    happened = [each for each in view.events if each[1].name != "end"]
    by_rule: dict[str, list[tuple[float, Event]]] = {}
    for at, event in happened:
        by_rule.setdefault(_rule_of(event), []).append((at, event))
    others = by_rule.pop("", [])
    for rule, firings in sorted(by_rule.items()):
        lanes[rule] = _firings(len(lanes), _ends(firings, most), end_s)
    if marked := [_Entry(at, event.name, _describe(event)) for at, event in _ends(others, most)]:
        lanes["events"] = [_marks(len(lanes), marked, BLUE)]
    events = [_Entry(at, _rule_of(event) or event.name, _describe(event)) for at, event in _ends(happened, most)]
    verdicts = [_Entry(at, "verdict", outcome) for at, outcome in view.verdicts]
    if shown := _ends(verdicts, most):
        lanes["verdict"] = [_marks(len(lanes), shown, [GREEN if each.text in PASSING else RED for each in shown])]
    if not lanes:
        return None

    if (count := len(happened) + len(entries) + len(verdicts)) > most:
        notes.append(f"Of {count:,} entries, the first and last {most // 2} are listed; the bag has them all.")
    axis = {
        "tickvals": list(range(len(lanes))),
        "ticktext": list(lanes),
        "range": [len(lanes) - 0.5, -0.5],
        "zeroline": False,
    }
    chart = time_chart(
        [Row("", [trace for traces in lanes.values() for trace in traces], axis)],
        80 + 34 * len(lanes),
        showlegend=False,
        hovermode="closest",
        barmode="overlay",
        uniformtext={"mode": "hide", "minsize": 11},
    )
    entries = sorted(events + entries + verdicts, key=lambda entry: entry.time_s)
    rows = [(f"{entry.time_s:.2f}", entry.kind, entry.text) for entry in _ends(entries, most)]
    return Section("Timeline", [chart, Table(("Time, s", "What", "Detail"), rows)], " ".join(notes), wide=True)
