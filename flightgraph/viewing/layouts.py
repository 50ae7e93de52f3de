"""A flight's layouts for Foxglove and rviz, with its own namespace and members. The camera follows the vehicle."""

import json
import math
from collections.abc import Sequence
from typing import Any

import yaml

from flightgraph.bags.messages import DIAGNOSTICS
from flightgraph.graph.model import Graph
from flightgraph.graph.wire import HEALTH_TOPIC, WORLD
from flightgraph.viewing.picture import Picture
from flightgraph.viewing.samples import Samples
from flightgraph.viewing.vehicle import Camera, Vehicle

_FLEET_PLOTS = {"Height, m": "pose.pose.position.z", "Forward speed, m/s": "twist.twist.linear.x"}
_PADS = {"Ahead and turn": ("linear-x", 2.0, "angular-z", 0.8), "Up and sideways": ("linear-z", 1.0, "linear-y", 2.0)}
"""By title: the field and speed of the upper button, then of the left one."""
_BUTTONS = {"pause": False, "resume": False, "takeoff": True, "hold": True, "land": True}
"""Whether each service is a vehicle's own."""
_FLOWN, _ROUTE = (77, 204, 255), (51, 230, 77)


class _Scene:
    """What both viewers show."""

    def __init__(self, graph: Graph) -> None:
        picture = Picture(graph, Samples(graph))
        self.vehicles = vehicles = picture.vehicles
        self.followed = picture.fleet_frame or vehicles[0].body_frame
        self.paths = {each.flown_topic: _FLOWN for each in vehicles} | dict.fromkeys(picture.plans, _ROUTE)
        self.steered = [craft.name for craft in graph.scenario.crafts if graph.catalog.kinds[craft.kind].flies]
        self.camera = vehicles[0].CAMERA
        if vehicles[1:]:
            spread_m = max(math.dist(a.pose[0], b.pose[0]) for a in vehicles for b in vehicles)
            self.camera = Camera(12.0 + round(1.5 * spread_m), 35.0, 20.0)


def _split(direction: str, parts: Sequence[Any], share: float = 0.0) -> Any:
    """Lay panels out in a row or column, equally unless the first has a `share` in per cent."""
    first, *others = parts
    split = {"direction": direction, "splitPercentage": share or round(100 / len(parts))}
    return {**split, "first": first, "second": _split(direction, others)} if others else first


class _Foxglove:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._scene = graph, _Scene(graph)
        self.panels: dict[str, Any] = {}

    def _panel(self, kind: str, title: str, **settings: Any) -> str:
        name = f"{kind}!{len(self.panels)}"
        self.panels[name] = {"foxglovePanelTitle": title, "lichtblickPanelTitle": title, **settings}
        return name

    def _world(self) -> str:
        graph, scene, camera = self._graph, self._scene, self._scene.camera
        topics: dict[str, Any] = {
            f"/{graph.path('viewer', x)}": {"visible": True} for x in ("world", "path", "markers")
        }
        for topic, colour in scene.paths.items():
            gradient = [f"#{bytes(colour).hex()}ff"] * 2
            topics[f"/{topic}"] = {"visible": True, "type": "line", "lineWidth": 0.03, "gradient": gradient}
        ground = {"frameId": WORLD, "size": 400, "divisions": 80, "lineWidth": 1, "color": "#80808060"}
        layers = {"Grid": ground}
        if graph.namespace:
            layers["Urdf"] = {"sourceType": "topic", "topic": f"/{graph.path('robot_description')}"}
        else:  # Which also works in viewers that are too old for such a layer.
            topics["/robot_description"] = {"visible": True}
        return self._panel(
            "3D",
            "Flight",
            followTf=scene.followed,
            followMode="follow-position",
            cameraState={
                "perspective": True,
                "distance": camera.distance_m,
                "phi": 90.0 - camera.above_deg,
                "thetaOffset": 90.0 - camera.right_deg,
            },
            scene={"transforms": {"showLabel": False, "axisScale": 0, "lineWidth": 0}},
            topics=topics,
            layers={
                name: {"layerId": f"foxglove.{name}", "instanceId": name, "label": name, "visible": True, **layer}
                for name, layer in layers.items()
            },
            publish={"type": "pose", "poseTopic": f"/{graph.path(*scene.steered[:1], 'goal_pose')}"},
        )

    def _plots(self) -> list[str]:
        first, *others = vehicles = self._scene.vehicles
        plots = {title: {x: (first, path) for x, path in lines.items()} for title, lines in first.plots().items()}
        if others:
            plots = {
                title: {each.name: (each, f"ground_truth/odom.{field}") for each in vehicles}
                for title, field in _FLEET_PLOTS.items()
            }
        return [
            self._panel(
                "Plot",
                title,
                xAxisVal="timestamp",
                legendDisplay="left",
                sidebarDimension=150,
                paths=[self._line(x, *y) for x, y in lines.items()],
            )
            for title, lines in plots.items()
        ]

    def _line(self, label: str, vehicle: Vehicle, path: str) -> dict[str, Any]:
        value = f"/{self._graph.path(vehicle.name, path)}"
        return {"value": value, "label": label, "enabled": True, "timestampMethod": "headerStamp"}

    def _status(self, title: str, topic: str) -> str:
        return self._panel(
            "DiagnosticSummary",
            title,
            topicToRender=f"/{topic}",
            minLevel=0,
            pinnedIds=[],
            hardwareIdFilter="",
            sortByLevel=True,
        )

    def _pad(self, vehicle: str, title: str) -> str:
        along, speed, across, side_speed = _PADS[title]
        moves = {
            "up": (along, speed),
            "down": (along, -speed),
            "left": (across, side_speed),
            "right": (across, -side_speed),
        }
        buttons = {f"{name}Button": {"field": field, "value": value} for name, (field, value) in moves.items()}
        return self._panel("Teleop", title, topic=f"/{self._graph.path(vehicle, 'cmd_vel')}", publishRate=10, **buttons)

    def _tabs(self) -> str:
        graph, scene, tabs = self._graph, self._scene, {}
        for name in scene.steered:
            tabs[f"Teleop {name}".strip()] = _split("row", [self._pad(name, title) for title in _PADS])
        for each in scene.vehicles:
            if (
                topic := graph.topics.get(graph.path(each.name, each.STATUS))
            ) and topic.codec.message_type == DIAGNOSTICS:
                tabs[f"Mode {each.name}".strip()] = self._status(topic.name, topic.name)
        services = [
            graph.path(*scene.steered[:own], name) for name, own in _BUTTONS.items() if scene.steered or not own
        ]
        buttons = [
            self._panel(
                "CallService",
                name,
                serviceName=f"/{name}",
                requestPayload="{}",
                layout="horizontal",
                buttonText=name.rpartition("/")[2],
            )
            for name in services
        ]
        tabs |= {"Services": _split("row", buttons), "Parameters": self._panel("Parameters", "Parameters")}
        return self._panel("Tab", "Controls", activeTabIdx=0, tabs=[{"title": x, "layout": y} for x, y in tabs.items()])

    def layout(self) -> dict[str, Any]:
        left = _split("column", [self._world(), self._tabs()], 72)
        right = _split("column", [*self._plots(), self._status("Health", HEALTH_TOPIC)])
        whole = {"layout": _split("row", [left, right], 66), "playbackConfig": {"speed": 1}}
        return {"configById": self.panels, "globalVariables": {}, "userNodes": {}, **whole}


def foxglove_layout(graph: Graph) -> str:
    return json.dumps(_Foxglove(graph).layout(), indent=1, ensure_ascii=False) + "\n"


def _display(kind: str, name: str, settings: dict[str, Any], shown: bool = True) -> dict[str, Any]:
    return {"Class": f"rviz_default_plugins/{kind}", "Name": name, "Enabled": shown, "Value": shown, **settings}


def rviz_layout(graph: Graph) -> str:
    """Its topics are relative, so rviz2 must run in the flight's namespace."""
    scene, camera = (scene := _Scene(graph)), scene.camera

    def topic(name: str, kept: bool = True, reliable: bool = False) -> dict[str, Any]:
        return {
            "Value": name.removeprefix(f"{graph.namespace}/"),
            "Depth": 1,
            "Durability Policy": "Transient Local" if kept else "Volatile",
            "History Policy": "Keep Last",
            "Reliability Policy": "Reliable" if kept or reliable else "Best Effort",
        }

    ranges = [graph.path(each.name, name) for each in scene.vehicles for name in each.RANGES]
    model = {"Description Source": "Topic", "Description Topic": topic(graph.path("robot_description"))}
    displays = [
        _display("Grid", "Ground", {"Alpha": 0.3, "Cell Size": 5, "Plane": "XY", "Plane Cell Count": 80}),
        _display("RobotModel", "Vehicle", {"Visual Enabled": True, **model}),
        _display("MarkerArray", "Obstacles and bounds", {"Topic": topic(graph.path("viewer/world"))}),
        _display("MarkerArray", "Trail", {"Topic": topic(graph.path("viewer/path"), False)}),
        _display("MarkerArray", "Markers", {"Topic": topic(graph.path("viewer/markers"), False)}),
        *(_display("Path", x, {"Topic": topic(x), "Color": "; ".join(map(str, y))}) for x, y in scene.paths.items()),
        *(_display("Range", name, {"Topic": topic(name, False)}) for name in ranges),
        _display("TF", "Frames", {}, shown=False),
    ]
    tools: list[Any] = [{"Class": f"rviz_default_plugins/{x}"} for x in ("MoveCamera", "FocusCamera", "Measure")]
    for name in scene.steered[:1]:
        tools.append(
            {"Class": "rviz_default_plugins/SetGoal", "Topic": topic(graph.path(name, "goal_pose"), False, True)}
        )
    orbit = {"Class": "rviz_default_plugins/Orbit", "Pitch": round(math.radians(camera.above_deg), 2)}
    orbit["Yaw"] = round(math.radians(180.0 + camera.right_deg), 2)
    manager = {
        **{"Class": "", "Name": "root", "Enabled": True, "Value": True},
        "Global Options": {"Background Color": "32; 34; 40", "Fixed Frame": WORLD, "Frame Rate": 30},
        "Displays": displays,
        "Tools": tools,
        "Transformation": {"Current": {"Class": "rviz_default_plugins/TF"}},
        "Views": {
            "Current": {**orbit, "Name": "Current View", "Target Frame": scene.followed, "Distance": camera.distance_m},
            "Saved": [{**orbit, "Name": "Overview", "Target Frame": "<Fixed Frame>", "Distance": 45}],
        },
    }
    panels = [{"Class": f"rviz_common/{name}", "Name": name} for name in ("Displays", "Views")]
    whole = {"Panels": panels, "Visualization Manager": manager, "Window Geometry": {"Width": 1400, "Height": 900}}
    return yaml.safe_dump(whole, sort_keys=False)
