"""What a pair of viewer layouts names, with the type that each viewer expects there."""

import json

import yaml

from flightgraph.base.shipped import config_directory

VIEWERS = config_directory() / "viewers"
SHIPPED = {"flightgraph": "forest", "fleet": "escort", "foil": "foil_chop"}
"""The scenario that each shipped layout is made from."""
MARKERS = "visualization_msgs/msg/MarkerArray"
_RVIZ_TYPES = {
    "MarkerArray": MARKERS,
    "RobotModel": "std_msgs/msg/String",
    "Path": "nav_msgs/msg/Path",
    "Range": "sensor_msgs/msg/Range",
    "SetGoal": "geometry_msgs/msg/PoseStamped",
}


class Layouts:
    """Names are whole, without the leading slash. rviz's are resolved in `namespace`."""

    def __init__(self, foxglove, rviz, namespace=""):
        self._panels, self._namespace = json.loads(foxglove)["configById"], namespace
        self.rviz = yaml.safe_load(rviz)["Visualization Manager"]
        (self.scene,) = self.panels("3D")
        statuses = [each["topicToRender"][1:] for each in self.panels("DiagnosticSummary")]
        self.shown = self._rviz_topics("Displays") | dict.fromkeys(statuses, "diagnostic_msgs/msg/DiagnosticArray")
        self.goals = self._rviz_topics("Tools")
        self.sent = self.goals | {each["topic"][1:]: "geometry_msgs/msg/Twist" for each in self.panels("Teleop")}
        self.plotted = [line["value"][1:] for each in self.panels("Plot") for line in each["paths"]]
        self.services = [each["serviceName"][1:] for each in self.panels("CallService")]

    @classmethod
    def shipped(cls, name="flightgraph"):
        return cls(*((VIEWERS / f"{name}.{kind}").read_text(encoding="utf-8") for kind in ("foxglove.json", "rviz")))

    def panels(self, kind):
        return [panel for name, panel in self._panels.items() if name.startswith(f"{kind}!")]

    def _rviz_topics(self, section):
        return {
            f"{self._namespace}/{value['Value']}".removeprefix("/"): _RVIZ_TYPES[entry["Class"].rpartition("/")[2]]
            for entry in self.rviz[section]
            for key, value in entry.items()
            if key.endswith("Topic")
        }
