"""What one study adds to a datasheet."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from flight_core.table import leaves
from flightgraph.report.page import Section
from flightgraph.report.plots import RED, Trace, line

LOG_AXIS = {"type": "log", "exponentformat": "power"}


class Findings(NamedTuple):
    numbers: dict[str, Any]
    sections: Sequence[Section]
    checks: Mapping[str, Any] = {}
    """Whether each claim holds for this vehicle."""


def number(value: Any, digits: int = 3) -> str:
    """Format a scalar or a tuple. A dash stands for one that could not be measured."""
    return ", ".join(
        "–" if not math.isfinite(x) else f"{x:,.0f}" if 10**digits <= abs(x) < 1e7 else f"{x:.{digits}g}"
        for x in leaves(value)
    )


def marked(trace: Trace) -> Trace:
    return trace | {"mode": "lines+markers", "marker": {"size": 5}}


def guide(name: str, x: Any, y: Any, colour: str = RED) -> Trace:
    return line(name, x, y, colour, dash="dash", width=1)
