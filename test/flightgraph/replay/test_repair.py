"""Bags as other tools see them: whole, and after a crash."""

import json
import resource
import shutil
from contextlib import closing, contextmanager

import pytest
import yaml
from mcap.reader import make_reader

from flightgraph import conclusion
from flightgraph.bags.reader import is_closed, read_bag, topics_of
from flightgraph.bags.repair import repair
from flightgraph.bags.writer import BagWriter


def crashed(flown, tmp_path, share=0.7):
    run = tmp_path / "run"
    (run / "bag").mkdir(parents=True)
    shutil.copy(flown / "scenario.yaml", run)
    data = (flown / "bag" / "bag.mcap").read_bytes()
    (run / "bag" / "bag.mcap").write_bytes(data[: int(share * len(data))])
    return run


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_the_metadata_has_what_rosbag2_reads(flown):
    """After rosbag2_storage's yaml.hpp and qos.cpp in Jazzy: up to version 8, QoS is YAML in a string, with numbers."""
    metadata = yaml.safe_load((flown / "bag" / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert (metadata["version"], metadata["storage_identifier"]) == (8, "mcap")
    assert metadata["compression_format"] == metadata["compression_mode"] == ""  # Or it would decompress a second time.
    assert {"duration", "starting_time", "relative_file_paths", "files", "custom_data", "ros_distro"} <= metadata.keys()
    with (flown / "bag" / "bag.mcap").open("rb") as file:
        channels = {channel.topic: channel for channel in make_reader(file).get_summary().channels.values()}
    for entry in metadata["topics_with_message_count"]:
        topic = entry["topic_metadata"]
        assert topic["type_description_hash"].startswith("RIHS01_")
        assert channels[topic["name"]].metadata["offered_qos_profiles"] == topic["offered_qos_profiles"]
        [qos] = yaml.safe_load(topic["offered_qos_profiles"])
        assert [qos[key] for key in ("history", "reliability", "durability", "liveliness")] == [1, 1, 1, 1]
        for key in ("deadline", "lifespan", "liveliness_lease_duration"):
            assert qos[key]["sec"] * 10**9 + qos[key]["nsec"] == 2**63 - 1


@pytest.mark.parametrize("share", [0.7, 0.9999])
def test_an_unfinished_bag_is_closed_and_stays_marked(flown, tmp_path, cli, share):
    run = crashed(flown, tmp_path, share)
    salvaged, topics = list(read_bag(run / "bag")), topics_of(run / "bag")
    assert cli("replay", run)[0] == 1
    conclusion.conclude(run, "the recorder died")
    assert sorted(path.name for path in (run / "bag").iterdir()) == ["bag.mcap", "metadata.yaml"]
    assert list(read_bag(run / "bag")) == salvaged and topics_of(run / "bag") == topics
    with (run / "bag" / "bag.mcap").open("rb") as file:
        assert make_reader(file).get_summary().statistics.message_count == len(salvaged) > 1000
    cli("report", run)
    summary = json.loads((run / "summary.json").read_text())
    assert (summary["cut_short"], summary["outcome"], summary["reason"]) == (True, "broken", "the recorder died")
    status, text = cli("replay", run)
    assert status == 1 and "cut short" in text


def test_a_repair_without_room_keeps_the_original(flown, tmp_path):
    bag = crashed(flown, tmp_path) / "bag"
    original = (bag / "bag.mcap").read_bytes()
    with files_limited_to(len(original) // 2):
        repair(bag)
    assert [path.name for path in bag.iterdir()] == ["bag.mcap"]
    assert (bag / "bag.mcap").read_bytes() == original
    repair(bag)
    assert is_closed(bag)


def test_a_bag_that_is_still_being_written_is_left_alone(flown, tmp_path):
    message = next(read_bag(flown / "bag"))
    with closing(BagWriter(tmp_path / "bag")) as writer:
        writer.add_topic(message.topic, message.message_type)
        writer.write(message.topic, 0, message.data)
        writer.flush_if_due(10**9)
        repair(tmp_path / "bag")
        assert not is_closed(tmp_path / "bag")


def test_a_bag_with_nothing_in_it_concludes_as_broken(flown, tmp_path, cli):
    run = crashed(flown, tmp_path, 0.0)
    assert conclusion.conclude(run, "the recorder died").outcome == "broken"
    assert cli("replay", run)[0] == 2
