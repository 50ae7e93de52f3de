"""The layouts name only what a flight has. test_studio.py sees them drawn."""

import math
import re

import pytest
import yaml
from helpers.layouts import SHIPPED, VIEWERS, Layouts

from flightgraph import fly
from flightgraph.bags import cdr
from flightgraph.bags.reader import read_bag

MIXED = {
    "namespace": "site",
    "fleet": {"boat": {"vehicle": "solar_boat"}, "a": {"vehicle": "x500", "start": [0, 9, 2], "goal": [5, 9, 2]}},
}


@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_layouts_are_current(name, cli):
    for kind, flags in {"foxglove.json": [], "rviz": ["--rviz"]}.items():
        stored = (VIEWERS / f"{name}.{kind}").read_text(encoding="utf-8")
        assert cli("layout", SHIPPED[name], *flags) == (0, stored), "run `make docs`"


def made_for(scenario, folder, cli):
    """A short flight's layouts, made from its run, and each topic's last message."""
    fly(scenario, duration=0.5, out=folder)
    texts = [cli("layout", folder / "scenario.yaml", *flags)[1] for flags in ([], ["--rviz"])]
    namespace = yaml.safe_load((folder / "scenario.yaml").read_text()).get("namespace") or ""
    return Layouts(*texts, namespace), {each.topic: each for each in read_bag(folder / "bag")}


@pytest.mark.parametrize("scenario", [*SHIPPED.values(), "hover", MIXED], ids=[*SHIPPED, "hover", "namespace"])
def test_every_topic_field_and_frame_of_a_flights_layouts_is_in_its_bag(scenario, tmp_path, cli):
    layouts, last = made_for(scenario, tmp_path, cli)

    def message(topic):
        return cdr.deserialize(last[topic].message_type, last[topic].data)

    about = yaml.safe_load((tmp_path / "bag/metadata.yaml").read_text())["rosbag2_bagfile_information"]
    topics = [each["topic_metadata"] for each in about["topics_with_message_count"]]
    assert layouts.shown.items() <= {(each["name"][1:], each["type"]) for each in topics}
    drawn = {*layouts.scene["topics"], *(each["topic"] for each in layouts.scene["layers"].values() if "topic" in each)}
    assert drawn == {f"/{topic}" for topic, kind in layouts.shown.items() if not re.search("Range|Diagnostic", kind)}
    assert len(layouts.plotted) >= 4 and all(each["lichtblickPanelTitle"] for each in layouts.panels("Plot"))
    for path in layouts.plotted:
        topic, *fields = re.findall(r"[\w/]+", path)
        value = message(topic)
        for field in fields:
            value = value[int(field)] if field.isdigit() else getattr(value, field)
        assert math.isfinite(value), path
    followed = layouts.rviz["Views"]["Current"]["Target Frame"]
    assert layouts.scene["followTf"] == followed in {each.child_frame_id for each in message("tf").transforms}
    assert layouts.rviz["Global Options"]["Fixed Frame"] == "map"


def test_only_vehicles_that_fly_are_steered(tmp_path, cli):
    layouts, _ = made_for(MIXED, tmp_path, cli)
    assert [*layouts.sent] == ["site/a/goal_pose", "site/a/cmd_vel"]
    assert layouts.scene["publish"]["poseTopic"] == "/site/a/goal_pose"
    assert layouts.services == ["site/pause", "site/resume", "site/a/takeoff", "site/a/hold", "site/a/land"]
    boat = Layouts.shipped("foil")
    assert (boat.sent, boat.services) == ({}, ["pause", "resume"])
