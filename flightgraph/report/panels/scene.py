"""The flight in 3-D. The browser makes the spheres' meshes (scene.js) and draws what moves (vehicles.js)."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from flight_core import geometry
from flight_core.scene import EVERYWHERE, WORLD_M
from flight_core.table import leaves
from flightgraph.graph.wire import TRUTH
from flightgraph.report.page import Chart, Section, label
from flightgraph.report.plots import GREEN, GREY, PALETTE, RED, Trace
from flightgraph.report.registry import run_panel
from flightgraph.report.view import View
from flightgraph.runs.decision import PASSING

NEAR_M = 1.5
_LEAST_REACH_M = 50.0
"""The picture takes in obstacles and bounds this far from the flight, or as far as the flight is long."""
_OTHER_COLOUR = "#b45f06"
_NO_POINT = (np.nan,) * 3
OTHER_BODIES: list[Callable[[View], dict[str, str]]] = []
"""A feature's panels may add a function that gives, by name, the Odometry topics of bodies that are no vehicles."""


def _scatter(name: str, points: Any, **settings: Any) -> Trace:
    x, y, z = np.reshape(points, (-1, 3)).T
    hover = "%{x:.2f}, %{y:.2f}, %{z:.2f} m"
    return {"type": "scatter3d", "name": label(name), "x": x, "y": y, "z": z, "hovertemplate": hover, **settings}


def _track(view: View, topic: str = TRUTH) -> tuple[np.ndarray, np.ndarray]:
    """Return times, and rows of position and quaternion. An unset row breaks the path at each reset."""
    if topic not in view:
        return np.empty(0), np.empty((0, 7))
    time, truth = view[topic]
    poses = np.column_stack([*truth.position, *truth.orientation])
    poses[~(abs(poses) <= 2.0 * WORLD_M).all(axis=1)] = np.nan
    rows = np.unique(np.searchsorted(time, [at for at, event in view.events if event.name == "reset"]))
    rows = rows[(rows > 0) & (rows < len(time))]
    return np.insert(time, rows, time[rows - 1]), np.insert(poses, rows, np.nan, axis=0)


def _failure(view: View, time: np.ndarray, poses: np.ndarray) -> dict[str, Any] | None:
    """Return the last failing verdict, at the last place that the vehicle is known to have been by then."""
    at, outcome = next((each for each in reversed(view.verdicts) if each[1] not in PASSING), (-1.0, ""))
    places = poses[(time <= at) & np.isfinite(poses[:, 0]), :3]
    return {"place": places[-1], "text": f"{outcome.replace('_', ' ')} at {at:.2f} s"} if len(places) else None


def _rotors(view: View) -> dict[str, Any]:
    """Return a multirotor's arm, and in units of that, its rotors' radius and places."""
    if not (arm_m := view.values.get("arm_length", 0.0)):
        return {"arm": 0.0}
    places = [[x / arm_m for x in each.position] for each in geometry.rotors_of(view.values)]
    return {"arm": arm_m, "disc": geometry.disc_radius(view.values) / arm_m, "rotors": places}


def _obstacle_groups(views: Sequence[View], spheres: np.ndarray) -> list[dict[str, Any]]:
    group = np.zeros(len(spheres))
    for view in views:
        if view.clearance is not None:
            time, gap_m, nearest = view.clearance
            near = nearest[gap_m < NEAR_M]
            group[near] = np.maximum(group[near], 1)
            collisions = [at for at, outcome in view.verdicts if outcome == "collided"]
            group[nearest[np.searchsorted(time, collisions).clip(max=len(time) - 1)]] = 2
    styles = (("obstacles", "#8fa0b2", 0.22), (f"passed within {NEAR_M:g} m", "#d9a441", 0.6), ("hit", RED, 0.7))
    return [
        {"name": name, "color": colour, "opacity": opacity, "rows": spheres[group == index].ravel()}
        for index, (name, colour, opacity) in enumerate(styles)
        if (group == index).any()
    ]


def _ranges(flown: np.ndarray, world: np.ndarray) -> np.ndarray:
    """Return each axis's low and high. They hold the flight, the ground, and the nearer part of the world."""
    low, high = np.nanmin(flown, axis=0), np.nanmax(flown, axis=0)
    reach = max(_LEAST_REACH_M, (high - low).max())
    points = np.vstack([low, high, world.clip(low - reach, high + reach)])
    low, high = points.min(axis=0), points.max(axis=0)
    low[2] = 0.0
    longest = max((high - low).max(), 4.0)
    margin = np.maximum(0.02 * longest, 0.5 * ([0.4 * longest, 0.4 * longest, 0.0] - (high - low)))
    return np.column_stack([low - margin * [1, 1, 0.05], high + margin + [0.0, 0.0, 0.3]])


@run_panel(order=10)
def _if_any_flies(views: Sequence[View]) -> Section | None:
    return scene(views) if any(view.flies for view in views) else None


def scene(views: Sequence[View]) -> Section:
    shared = views[0].craft.scene
    data, vehicles, flown = [], [], []
    for view, colour in zip(views, itertools.cycle(PALETTE)):
        time, poses = _track(view)
        name, own = view.craft.name, view.craft.scene
        flown += [poses[:, :3], np.array([own.start, *own.goals])]
        data.append(_scatter(name or "path", poses[:, :3], mode="lines", line={"color": colour, "width": 3}))
        vehicles.append(
            {
                "name": name,
                "colour": colour,
                **_rotors(view),
                "time": time,
                "pose": list(poses.T),
                "failure": _failure(view, time, poses),
            }
        )
    for view in views:
        for name, topic in (each for bodies in OTHER_BODIES for each in bodies(view).items()):
            time, poses = _track(view, topic)
            flown.append(poses[:, :3])
            data.append(_scatter(name, poses[:, :3], mode="lines", line={"color": _OTHER_COLOUR, "width": 2}))
            vehicles.append({"name": name, "colour": _OTHER_COLOUR, "arm": 0.0, "time": time, "pose": list(poses.T)})
    starts = [view.craft.scene.start for view in views]
    gotos = [dict(each.values) for _, each in views[0].run.events if each.name == "goto"]
    commanded = [[float(given.get(axis, "nan")) for axis in "xyz"] for given in gotos]
    goals = [goal for view in views for goal in view.craft.scene.goals] + commanded
    data.append(_scatter("start", starts, mode="markers", marker={"color": "#3c4957", "size": 5}))
    if goals:
        data.append(_scatter("goal", goals, mode="markers", marker={"color": GREEN, "size": 6, "symbol": "diamond"}))

    spheres = np.reshape([leaves(sphere)[:4] for sphere in shared.obstacles], (-1, 4))
    world = [spheres[:, :3] - spheres[:, 3:], spheres[:, :3] + spheres[:, 3:], np.reshape(commanded, (-1, 3))]
    if shared.bounds != EVERYWHERE:
        world.append(np.array(shared.bounds))
        outline = [point for edge in shared.bounds.edges for point in (*edge, _NO_POINT)]
        data.append(_scatter("bounds", outline, mode="lines", line={"color": GREY, "width": 2}))

    ranges = _ranges(np.vstack(flown), np.vstack(world))
    spans = np.diff(ranges).ravel()
    axes = {
        f"{axis}axis": {
            "title": {"text": f"{axis}, m"},
            "range": ends,
            "showspikes": False,
            "gridcolor": "#dfe5ec",
            "zeroline": False,
            "showbackground": axis == "z",
            "backgroundcolor": "#f1f4f0",
            **({"nticks": 4} if axis == "z" else {}),
        }
        for axis, ends in zip("xyz", ranges.tolist(), strict=True)
    }
    aspect = dict(zip("xyz", 2.0 * spans / spans.max(), strict=True))
    layout = {
        "margin": dict.fromkeys("lrtb", 0),
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "top", "bgcolor": "rgba(255,255,255,0.7)"},
        "scene": {**axes, "aspectmode": "manual", "aspectratio": aspect},
    }
    figure = {"data": data, "layout": layout, "spheres": _obstacle_groups(views, spheres), "vehicles": vehicles}
    note = "Drag to turn, scroll to zoom. The vehicle is drawn on top, enlarged if small, with its front rotors filled."
    return Section("Flight", [Chart(figure, 600, "scene")], note, wide=True)
