"""What a viewer is given for the boat."""

from xml.etree import ElementTree

import numpy as np
import pytest

from flightgraph import fly
from flightgraph.bags import cdr
from flightgraph.bags.reader import read_bag


@pytest.fixture(scope="module")
def last(tmp_path_factory):
    """Each topic's last message."""
    folder = tmp_path_factory.mktemp("boat")
    fly("foil_chop", duration=1, out=folder)
    newest = {each.topic: each for each in read_bag(folder / "bag")}
    return {topic: cdr.deserialize(each.message_type, each.data) for topic, each in newest.items()}


def test_the_boat_its_sensors_and_its_waves_are_drawn(last):
    assert len(ElementTree.fromstring(last["robot_description"].data).findall("link/visual")) == 7
    frames = {each.child_frame_id: each.transform.translation.y for each in last["tf_static"].transforms}
    assert frames[last["sonar/left"].header.frame_id] == 0.23 and frames["sonar_right"] == -0.23
    (water,) = last["viewer/markers"].markers
    under_the_foils = np.interp(
        last["ground_truth/odom"].pose.pose.position.x + 1.15, *zip(*((p.x, p.z) for p in water.points), strict=True)
    )
    assert under_the_foils == pytest.approx(last["ground_truth/water"].position[0], abs=0.02)
