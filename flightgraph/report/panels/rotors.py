"""Rotor speeds, and what saturation left unmade."""

import numpy as np

from flight_core.airframe import max_rotor_speed
from flight_core.geometry import rotor_names
from flight_core.vector import norm
from flightgraph.report.page import Section
from flightgraph.report.plots import GREY, Row, field_lines, limit, line, time_chart
from flightgraph.report.registry import panel
from flightgraph.report.view import View

_AT_LIMIT = 0.999


def _speeds(view: View) -> Row:
    time, speeds = view["ground_truth/rotors"]
    lines = [
        each | {"name": name} for each, name in zip(field_lines(time, speeds), rotor_names(view.values), strict=False)
    ]
    return Row("speed, rad/s", [*lines, limit("limit", time, max_rotor_speed(view.values))])


@panel(order=40, needs=["ground_truth/rotors", "px4/rotors"])
def px4_rotors(view: View) -> Section:
    return Section("Rotors", [time_chart([_speeds(view)])])


@panel(order=40, needs=["ground_truth/rotors", "allocation/rotors", "allocation/unallocated"])
def rotors(view: View) -> Section:
    most = max_rotor_speed(view.values)
    short_time, short = view["allocation/unallocated"]
    rows = [
        _speeds(view),
        # Rounding keeps the mixer's last bits from filling the axis.
        *(
            Row(title, [{**line("unallocated", short_time, np.round(values, 6), GREY), "showlegend": False}])
            for title, values in (("thrust, N", short.force.z), ("torque, N m", norm(short.torque)))
        ),
    ]
    commands = np.array(view["allocation/rotors"].value)
    full = (commands >= _AT_LIMIT * most).any(axis=0).mean()
    stopped = ((commands == 0.0).any(axis=0) & (commands > 0.0).any(axis=0)).mean()
    note = (
        f"A rotor was asked for full speed in {full:.1%} of samples, and to stop while others ran in {stopped:.1%}. "
        "Grey is the thrust and torque that the rotors could not give."
    )
    return Section("Rotors and saturation", [time_chart(rows)], note)
