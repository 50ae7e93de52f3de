"""The fields of markers and transforms, for `cdr.serialize`."""

from collections.abc import Iterable
from typing import Any

from flight_core.scene import EVERYWHERE, Scene
from flightgraph.bags import cdr
from flightgraph.graph.wire import WORLD

MARKERS, TRANSFORMS, TEXT = "visualization_msgs/msg/MarkerArray", "tf2_msgs/msg/TFMessage", "std_msgs/msg/String"
ARROW, SPHERE, LINE_STRIP, LINE_LIST = 0, 2, 4, 5
ADD, DELETE = 0, 2
UPRIGHT = {"w": 1.0}

_COLOURS = {
    "obstacles": (0.85, 0.45, 0.2, 0.8),
    "bounds": (0.6, 0.6, 0.6, 1.0),
    "path": (0.3, 0.8, 1.0, 1.0),
    "vehicle": (1.0, 1.0, 1.0, 0.15),
    "goal": (0.2, 0.9, 0.3, 0.6),
    "subgoal": (1.0, 0.9, 0.2, 0.9),
    "lead": (1.0, 0.55, 0.1, 0.8),
    "estimated lead": (1.0, 1.0, 1.0, 0.9),
    "velocity": (0.2, 0.5, 1.0, 1.0),
    "water": (0.2, 0.6, 0.9, 1.0),
    "force": (1.0, 0.2, 0.6, 1.0),
}
"""The colour of each marker namespace."""


def xyz(point: Iterable[float]) -> dict[str, float]:
    return dict(zip("xyz", point, strict=True))


def marker(name: str, index: int, shape: int, scale: Iterable[float], stamp: int = 0, **fields: Any) -> dict[str, Any]:
    return {
        "header": cdr.header(stamp, WORLD),
        "ns": name,
        "id": index,
        "type": shape,
        "pose": {"orientation": UPRIGHT},
        "scale": xyz(scale),
        "color": dict(zip("rgba", _COLOURS[name], strict=True)),
        **fields,
    }


def ball(name: str, index: int, center: dict[str, float], radius: float, **fields: Any) -> dict[str, Any]:
    return marker(name, index, SPHERE, [2 * radius] * 3, pose={"position": center, "orientation": UPRIGHT}, **fields)


def transform(stamp: int, parent: str, child: str, place: dict[str, float], turn: dict[str, float]) -> dict[str, Any]:
    return {
        "header": cdr.header(stamp, parent),
        "child_frame_id": child,
        "transform": {"translation": place, "rotation": turn},
    }


def world(scene: Scene) -> list[dict[str, Any]]:
    """Return the obstacles, and the twelve edges of the bounds if there are any."""
    markers = [ball("obstacles", index, xyz(each.center), each.radius) for index, each in enumerate(scene.obstacles)]
    if scene.bounds != EVERYWHERE:
        ends = [xyz(end) for edge in scene.bounds.edges for end in edge]
        markers.append(marker("bounds", 0, LINE_LIST, (0.05, 0, 0), points=ends))
    return markers
