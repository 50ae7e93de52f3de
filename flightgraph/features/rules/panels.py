"""The radio, and what the rules did with the vehicle's outputs."""

from itertools import cycle

import numpy as np

from flight_core.radio import FIRST_POT
from flightgraph.report.page import Chart, Section, Table
from flightgraph.report.plots import PALETTE, Row, Trace, line, time_chart, xy_chart
from flightgraph.report.registry import panel
from flightgraph.report.view import View

_MOST_PHOTOS = 200


def _held(name: str, time: np.ndarray, values: np.ndarray) -> Trace:
    """Draw a line in which each sample stands until the next, even if that one is a gap."""
    return line(name, np.repeat(time, 2)[1:], np.repeat(values, 2)[:-1])


def _steps(view: View, topic: str, fields: slice = slice(None)) -> list[Trace]:
    """Draw those of a topic's fields that were ever other than 0."""
    time, value = view[topic]
    columns = list(value._asdict().items())[fields]
    return [_held(name, time, column) for name, column in columns if np.nan_to_num(column).any()]


def _chart(rows: list[Row]) -> list[Chart]:
    rows = [row for row in rows if row.traces]
    for trace, colour in zip((trace for row in rows for trace in row.traces), cycle(PALETTE)):
        trace["line"]["color"] = colour
    return [time_chart(rows, 130 + 110 * len(rows))] if rows else []


@panel(order=52, needs=["rc/sticks", "behaviors/override"])
def radio(view: View) -> Section | None:
    span = {"range": [-1.1, 1.1]}
    overrides = [{**each, "name": f"rule's {each['name']}"} for each in _steps(view, "behaviors/override")]
    rows = [
        Row("sticks", _steps(view, "rc/sticks", slice(FIRST_POT)), span),
        Row("pots", _steps(view, "rc/sticks", slice(FIRST_POT, None)), span),
        Row("overrides", overrides),
    ]
    note = "A gap is a lost signal. A rule's throttle counts from hover. What stayed at 0 is left out."
    return Section("Radio", charts, note) if (charts := _chart(rows)) else None


@panel(order=54, needs=["servos", "lights", "ports", "sound", "behaviors/variables"])
def outputs(view: View) -> Section | None:
    time, sound = view["sound"]
    melodies = ", ".join(f"{melody:g}" for melody in np.unique(sound.melody[sound.melody >= 0]))
    rows = [
        Row("servos, rad", _steps(view, "servos")),
        Row("lights", _steps(view, "lights")),
        Row("ports", _steps(view, "ports")),
        Row("tone, Hz", [_held("tone", time, sound.tone_hz)] if melodies else []),
        Row("variables", _steps(view, "behaviors/variables")),
    ]
    note = "Outputs that stayed at 0 are left out." + f" Melodies played: {melodies}." * bool(melodies)
    return Section("Servos, lights and sound", charts, note) if (charts := _chart(rows)) else None


@panel(order=56, needs=["gps/track"])
def track(view: View) -> Section | None:
    fixes, parts = view["gps/track"].value, []
    photos = [(at, dict(event.values)) for at, event in view.events if event.name == "photo"]
    note = f"Photos taken: {len(photos):,}." * bool(photos)
    if np.isfinite(fixes.latitude).any():
        # The page stores single precision, which whole latitudes would round to half a metre.
        first = np.flatnonzero(np.isfinite(fixes.latitude))[0]
        latitude, longitude = fixes.latitude[first], fixes.longitude[first]
        path = line("track", 1e6 * (fixes.longitude - longitude), 1e6 * (fixes.latitude - latitude))
        scale = {"scaleanchor": "x", "scaleratio": 1.0 / max(np.cos(np.radians(latitude)), 1e-3)}
        parts.append(xy_chart([path], "longitude, 1e-6°", "latitude, 1e-6°", yaxis=scale))
        note = f"From the first fix, at latitude {latitude:.7f}° and longitude {longitude:.7f}°. {note}"
    rows = [(shot["number"], f"{at:.2f}", *(shot[axis] for axis in "xyz")) for at, shot in photos[:_MOST_PHOTOS]]
    tables = [Table(("Photo", "Time, s", "x, m", "y, m", "z, m"), rows)] if rows else []
    return Section("GPS track and photos", [*parts, *tables], note) if parts or tables else None
