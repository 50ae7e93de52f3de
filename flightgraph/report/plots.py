"""Charts against flight time. They share their zoom, and a cursor that follows playback."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from flightgraph.report.page import Chart, label

Trace = dict[str, Any]

BLUE, ORANGE, GREEN, PURPLE, RED, GREY = "#1565c0", "#ef7c00", "#17916b", "#8e4ec6", "#c62828", "#8794a1"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, "#d6409f", "#0c9fb8", "#8a6d3b", "#6b8e00")
_ROW_GAP = 0.06


class Row(NamedTuple):
    title: str
    traces: Sequence[Trace]
    axis: dict[str, Any] | None = None
    """More of Plotly's settings for the y axis."""


def line(name: str, time: Any, values: Any, colour: str = BLUE, **style: Any) -> Trace:
    """Draw a line, in which NaN leaves a gap. `style` is more of Plotly's settings for it."""
    return {
        "type": "scatter",
        "mode": "lines",
        "name": label(name),
        "x": np.asarray(time),
        "y": np.asarray(values),
        "line": {"color": colour, "width": 1.5, **style},
    }


def field_lines(time: np.ndarray, signal: Any, convert: Callable[[Any], Any] = np.asarray) -> list[Trace]:
    """Return a thin line for each field of a signal, under the field's name."""
    fields = zip(signal._fields, signal, itertools.cycle(PALETTE))
    return [line(name.replace("_", " "), time, convert(values), colour, width=1) for name, values, colour in fields]


def limit(name: str, time: np.ndarray, value: float) -> Trace:
    return {**line(name, time[[0, -1]], [value, value], RED, dash="dash", width=1), "hoverinfo": "skip"}


def time_chart(rows: Sequence[Row], height_px: int = 400, **settings: Any) -> Chart:
    """Chart rows above one time axis. Traces with one name share a legend entry, and those never set are dropped."""
    layout: dict[str, Any] = {
        "margin": {"l": 84, "r": 14, "t": 34, "b": 40},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "showlegend": True,
        "hovermode": "x",
        "xaxis": {
            "title": {"text": "time, s"},
            "anchor": "free",
            "position": 0,
            "zeroline": False,
            "hoverformat": ".2f",
        },
        **settings,
    }
    data, named = [], set()
    pitch = (1.0 + _ROW_GAP) / len(rows)
    for index, row in enumerate(rows):
        suffix, top = str(index + 1) if index else "", 1.0 - index * pitch
        layout[f"yaxis{suffix}"] = {
            "title": {"text": label(row.title)},
            "domain": [max(top - pitch + _ROW_GAP, 0.0), top],
            "hoverformat": ".3f",
            "exponentformat": "e",
            "fixedrange": True,
            **(row.axis or {}),
        }
        for trace in row.traces:
            if np.isfinite(trace["y"]).any():
                name = trace["name"]
                data.append({"yaxis": f"y{suffix}", "legendgroup": name, "showlegend": name not in named, **trace})
                named.add(name)
    return Chart({"data": data, "layout": layout}, height_px, "time")


def bars(name: str, x: np.ndarray, heights: np.ndarray, colour: str) -> Trace:
    return {"type": "bar", "name": label(name), "x": x, "y": heights, "marker": {"color": colour}}


def xy_chart(
    traces: Sequence[Trace], x_title: str, y_title: str, height_px: int = 320, log_x: bool = False, **settings: Any
) -> Chart:
    """Chart traces against something other than flight time."""
    scale = {"type": "log", "dtick": 1} if log_x else {"type": "linear"}
    layout = {
        "margin": {"l": 64, "r": 14, "t": 34, "b": 44},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        **settings,
        "xaxis": {"title": {"text": label(x_title)}, "zeroline": False, **scale, **settings.get("xaxis", {})},
        "yaxis": {"title": {"text": label(y_title)}, **settings.get("yaxis", {})},
    }
    return Chart({"data": list(traces), "layout": layout}, height_px)
