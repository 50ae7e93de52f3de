"""A hydrofoil boat: the ride from the side, its height and attitude, its foils, and the two height estimates."""

import math
from typing import Any

import numpy as np

from flight_core.quaternion import unrotate, yaw_of
from flight_core.vector import UP
from flightgraph.features.boat import boat_nodes, height_comparison
from flightgraph.features.boat.boat_nodes import ATTITUDE, FOILS, HEIGHTS, INTERLOCK, SERVOS, TARGET, WANTED, WATER
from flightgraph.features.boat.height_comparison import Estimates
from flightgraph.graph.wire import TRUTH
from flightgraph.report.page import Chart, Section, Table
from flightgraph.report.plots import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Row,
    field_lines,
    limit,
    line,
    time_chart,
    xy_chart,
)
from flightgraph.report.registry import panel
from flightgraph.report.view import View
from foil_control import plant, waves
from foil_control.attitude import roll_and_pitch

_WATER = "#6fb3d9"
_DRAWN = ("length", "keel_depth", "foil_depth", "front_arm", "rear_arm", "chord", "sonar_place", "ventilation_depth")
_MOST_CHANGES = 200


@panel(order=11, needs=[TRUTH, WATER, FOILS])
def side_view(view: View) -> Section:
    """Gather the data from which boat.js draws the boat over the waves."""
    (time, truth), sea = view[TRUTH], plant.turned(boat_nodes.sea_of(view.craft), view.values)
    components = waves.components(sea, view.run.scenario.seed, view.values["gravity"])
    direction_rad, (x, y, z) = math.radians(sea.direction_deg), truth.position
    along_m = x * math.cos(direction_rad) + y * math.sin(direction_rad)
    boat = {
        "size": {name: view.values[name] for name in _DRAWN},
        "waves": np.column_stack(components).tolist(),
        "time": time,
        # In two parts, since the page stores float32.
        "along": [np.round(along_m), along_m - np.round(along_m)],
        "facing": np.cos(yaw_of(truth.orientation) - direction_rad),
        "height": z,
        "pitch": roll_and_pitch(unrotate(truth.orientation, UP))[1],
        "speed": truth.linear.x,
        "foils": list(view[FOILS].value),
        "modes": view.transitions(INTERLOCK, "flight_mode"),
    }
    hidden = {"visible": False, "fixedrange": True}
    layout = {"xaxis": hidden, "yaxis": hidden, "margin": dict.fromkeys("lrtb", 0)}
    note = "Along the centre line, with heights stretched twofold. The dashed line is where a foil ventilates."
    return Section(
        "The boat over the waves", [Chart({"data": [], "layout": layout, "boat": boat}, 300, "boat")], note, True
    )


@panel(order=12, needs=[TRUTH, WATER, TARGET])
def ride(view: View) -> Section:
    (time, truth), (water_time, water), (target_time, target) = view[TRUTH], view[WATER], view[TARGET]
    heights = [
        line("water", water_time, water.surface, _WATER, width=1),
        line("target", target_time, target.z, ORANGE),
        line("IMU", time, truth.position.z, BLUE),
    ]
    depths = [
        line("shallowest foil", water_time, water.foil_depth, GREEN, width=1),
        line("keel", water_time, water.hull_depth, GREY, width=1),
        limit("ventilation", water_time, view.values["ventilation_depth"]),
    ]
    rows = [Row("height, m", heights), Row("depth, m", depths), Row("speed, m/s", [line("IMU", time, truth.linear.x)])]
    note = "Heights are above mean water. The hull is clear while the keel's depth is negative."
    return Section("Ride", [time_chart(rows, 520)], note, wide=True)


def _angles(view: View, topic: str, name: str, colour: str) -> list[Any]:
    time, state = view[topic]
    return [
        line(name, time, np.degrees(each), colour, width=1) for each in roll_and_pitch(unrotate(state.orientation, UP))
    ]


@panel(order=13, needs=[ATTITUDE, WANTED])
def attitude(view: View) -> Section:
    actual = _angles(view, TRUTH, "true", BLUE) if TRUTH in view else _angles(view, ATTITUDE, "sensed", BLUE)
    time, wanted = view[WANTED]
    targets = [line("target", time, np.degrees(each), ORANGE, width=1) for each in (wanted.x, -wanted.y)]
    rows = [Row(f"{axis}, °", [targets[i], actual[i]]) for i, axis in enumerate(("roll", "pitch"))]
    return Section("Roll and pitch", [time_chart(rows)], "Positive is right side down, and bow up.")


@panel(order=14, needs=[SERVOS])
def foils(view: View) -> Section:
    rows = [Row("command, µs", field_lines(*view[SERVOS]))]
    rows += [Row("incidence, °", field_lines(*view[FOILS], np.degrees))] if FOILS in view else []
    return Section("Foils", [time_chart(rows)])


def _heights(view: View) -> Estimates:
    time, heights = view[HEIGHTS]
    return Estimates(time, heights.corrected, heights.kalman)


@panel(order=15, needs=[HEIGHTS])
def estimates(view: View) -> Section:
    return height_comparison.chart(_heights(view))


@panel(order=16, needs=[HEIGHTS])
def choice(view: View) -> Section:
    both = _heights(view)
    true_m = np.interp(both.time, view[TRUTH].time, view[TRUTH].value.position.z) if TRUTH in view else None
    return height_comparison.verdict(height_comparison.compare(both, true_m))


@panel(order=17, needs=[INTERLOCK])
def interlock(view: View) -> Section:
    changes = view.changes(INTERLOCK, "cause")
    rows = [
        (f"{at:.2f}", *(("FBWA", "") if cause == "none" else ("MANUAL", cause.replace("_", " "))))
        for at, cause in changes[:_MOST_CHANGES]
    ]
    note = f"The first {_MOST_CHANGES} of {len(changes):,} changes." * (len(changes) > _MOST_CHANGES)
    return Section("Interlock", [Table(("Time, s", "Mode", "Foils neutral because"), rows)], note)


@panel(order=18, needs=[TRUTH, WATER])
def track(view: View) -> Section | None:
    x, y, _ = view[TRUTH].value.position
    if not np.ptp(y) > 0.05 * np.ptp(x):
        return None
    return Section("Track", [xy_chart([line("track", x, y)], "east, m", "north, m", yaxis={"scaleanchor": "x"})])
