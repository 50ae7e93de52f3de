"""What a viewer is given for the boat."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml

from flightgraph import fly
from flightgraph.bags import cdr
from flightgraph.bags.reader import read_bag
from flightgraph.base.shipped import config_directory

VIEWERS = config_directory() / "viewers"


@pytest.fixture(scope="module")
def last(tmp_path_factory):
    """Each topic's last message."""
    folder = tmp_path_factory.mktemp("boat")
    fly("foil_chop", duration=1, out=folder)
    newest = {each.topic: each for each in read_bag(folder / "bag")}
    return {topic: cdr.deserialize(each.message_type, each.data) for topic, each in newest.items()}


def test_every_topic_and_field_of_the_layouts_is_there(last):
    displays = yaml.safe_load((VIEWERS / "foil.rviz").read_text())["Visualization Manager"]["Displays"]
    shown = {value["Value"] for display in displays for key, value in display.items() if key.endswith("Topic")}
    assert {"sonar/left", "viewer/markers", "robot_description"} <= shown <= last.keys()
    panels = json.loads((VIEWERS / "foil.foxglove.json").read_text())["configById"].values()
    for path in (each["value"] for panel in panels for each in panel.get("paths", [])):
        topic, *fields = re.findall(r"[\w/]+", path[1:])
        value = last[topic]
        for field in fields:
            value = value[int(field)] if field.isdigit() else getattr(value, field)
        assert np.isfinite(value), path


def test_the_boat_its_sensors_and_its_waves_are_drawn(last):
    assert len(ElementTree.fromstring(last["robot_description"].data).findall("link/visual")) == 7
    frames = {each.child_frame_id: each.transform.translation.y for each in last["tf_static"].transforms}
    assert frames[last["sonar/left"].header.frame_id] == 0.23 and frames["sonar_right"] == -0.23
    (water,) = last["viewer/markers"].markers
    under_the_foils = np.interp(
        last["ground_truth/odom"].pose.pose.position.x + 1.15, *zip(*((p.x, p.z) for p in water.points), strict=True)
    )
    assert under_the_foils == pytest.approx(last["ground_truth/water"].position[0], abs=0.02)
