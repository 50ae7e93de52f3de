"""The topics that the shipped viewer layouts name, with the type that each viewer expects there."""

import json

import yaml

from flightgraph.base.shipped import config_directory

MARKERS, TEXT, GOAL = "visualization_msgs/msg/MarkerArray", "std_msgs/msg/String", "geometry_msgs/msg/PoseStamped"
RVIZ = yaml.safe_load((config_directory() / "viewers/flightgraph.rviz").read_text())["Visualization Manager"]
FOXGLOVE = json.loads((config_directory() / "viewers/flightgraph.foxglove.json").read_text())["configById"]
PLOTTED = [path["value"] for panel in FOXGLOVE.values() for path in panel.get("paths", [])]

_RVIZ_TYPES = {"MarkerArray": MARKERS, "RobotModel": TEXT, "SetGoal": GOAL}


def rviz_topics(section):
    """Of `Displays` or `Tools`."""
    return {
        value["Value"]: _RVIZ_TYPES[entry["Class"].removeprefix("rviz_default_plugins/")]
        for entry in RVIZ[section]
        for key, value in entry.items()
        if key.endswith("Topic")
    }


def foxglove_topics():
    """Without the leading slash, and apart from the plots'."""
    scene = FOXGLOVE["3D!flight"]
    topics = dict.fromkeys(scene["topics"], MARKERS)
    topics |= {layer["topic"]: TEXT for layer in scene["layers"].values() if "topic" in layer}
    topics[FOXGLOVE["DiagnosticSummary!health"]["topicToRender"]] = "diagnostic_msgs/msg/DiagnosticArray"
    return {topic[1:]: message_type for topic, message_type in topics.items()}
