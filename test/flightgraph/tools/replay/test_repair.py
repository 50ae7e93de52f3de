"""Bags as other tools see them: whole, and after a crash."""

import json
import resource
import shutil
from contextlib import closing, contextmanager

import pytest
import yaml
from helpers.damage import chunks, flip, spoilt
from mcap.reader import make_reader
from rosbags.rosbag2 import Reader

from flightgraph import load
from flightgraph.bags.reader import is_closed, open_bag, read_bag
from flightgraph.bags.repair import repair
from flightgraph.bags.writer import BagWriter
from flightgraph.engines import finish


def crashed(flown, tmp_path, share=0.7):
    run = tmp_path / "run"
    (run / "bag").mkdir(parents=True)
    shutil.copy(flown / "scenario.yaml", run)
    data = (flown / "bag" / "bag_0.mcap").read_bytes()
    (run / "bag" / "bag_0.mcap").write_bytes(data[: int(share * len(data))])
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
    with (flown / "bag" / "bag_0.mcap").open("rb") as file:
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
    salvaged, topics = list(read_bag(run / "bag")), open_bag(run / "bag").topics
    assert cli("replay", run)[0] == 1
    finish.conclude(run, "the recorder died")
    assert sorted(path.name for path in (run / "bag").iterdir()) == ["bag_0.mcap", "metadata.yaml"]
    assert list(read_bag(run / "bag")) == salvaged and open_bag(run / "bag").topics == topics
    with (run / "bag" / "bag_0.mcap").open("rb") as file:
        assert make_reader(file).get_summary().statistics.message_count == len(salvaged) > 1000
    cli("report", run)
    summary = json.loads((run / "summary.json").read_text())
    assert (summary["cut_short"], summary["outcome"], summary["reason"]) == (True, "broken", "the recorder died")
    status, text = cli("replay", run)
    assert status == 1 and "cut short" in text


def test_a_repair_without_room_keeps_the_original(flown, tmp_path):
    bag = crashed(flown, tmp_path) / "bag"
    original = (bag / "bag_0.mcap").read_bytes()
    with files_limited_to(len(original) // 2):
        repair(bag)
    assert [path.name for path in bag.iterdir()] == ["bag_0.mcap"]
    assert (bag / "bag_0.mcap").read_bytes() == original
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
    assert finish.conclude(run, "the recorder died").outcome == "broken"
    assert cli("replay", run)[0] == 2


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("is_finished", [True, False], ids=["closed", "unfinished"])
@pytest.mark.parametrize("index", [0, 1, 3])
def test_a_repair_keeps_the_original_salvages_what_follows_the_damage_and_says_what_was_lost(
    flown, tmp_path, cli, index, is_finished
):
    run = shutil.copytree(flown, tmp_path / "run")
    found, data = chunks(flown), (flown / "bag/bag_0.mcap").read_bytes()
    hit = found[index]
    (run / "bag/bag_0.mcap").write_bytes(flip(data, hit.chunk_start_offset + 500)[: None if is_finished else -30_000])
    if not is_finished:
        (run / "bag/metadata.yaml").unlink()
    before = contents(run)
    expected = [
        each for each in read_bag(flown / "bag") if not hit.message_start_time <= each.log_time <= hit.message_end_time
    ]
    after = f"{found[index - 1].message_end_time / 1e9:.3f} s" if index else "the start"
    words = f"between {after} and {found[index + 1].message_start_time / 1e9:.3f} s"

    for _ in range(2):
        status, said = cli("report", run)
        summary = json.loads((run / "summary.json").read_text())
        assert status == 3 and words in said and str(run / "original") in said
        assert (summary["outcome"], summary["sim_time"]) == ("broken", 2.0) and words in summary["lost"]
        assert contents(run / "original") == before
    assert list(read_bag(run / "bag")) == expected
    with Reader(run / "bag") as other_tool:
        assert sum(1 for _ in other_tool.messages()) == len(expected)
    assert cli("replay", run)[0] == cli("diff", run, flown)[0] == 1
    assert cli("validate", "x500", run, "--out", tmp_path / "checked")[0] == 2
    assert "lost messages" in repr(load(run).holds("ground_truth/odom:position.z", band=(0, 100)))


def test_a_second_repair_keeps_both_originals(flown, tmp_path, cli):
    run = crashed(flown, tmp_path)
    cli("report", run)
    first = contents(run / "original")
    (run / "bag/bag_0.mcap").write_bytes(second := flip((run / "bag/bag_0.mcap").read_bytes(), 500))
    assert cli("report", run)[0] == 3
    assert contents(run / "original") == first and (run / "original-2/bag/bag_0.mcap").read_bytes() == second


@pytest.mark.parametrize("edit", [lambda data: flip(data, 500), lambda data: data[:100_000]], ids=["flip", "cut"])
def test_a_damaged_run_without_room_for_its_repair_is_left_as_it_was(flown, tmp_path, cli, edit):
    run = spoilt(flown, tmp_path, edit)
    before = contents(run)
    with files_limited_to(30_000):
        status, said = cli("report", run)
    assert status == 3 and "make room" in said and contents(run) == before


def test_a_repair_that_was_killed_between_its_renames_is_done_again(flown, tmp_path, cli):
    run = crashed(flown, tmp_path)
    salvaged = list(read_bag(run / "bag"))
    (run / "original").mkdir()
    (run / "bag").rename(run / "original/bag")
    (run / "bag.repair/bag").mkdir(parents=True)
    assert cli("report", run)[0] == 0 and list(read_bag(run / "bag")) == salvaged
    assert [path.name for path in run.glob("bag*")] == ["bag"] and any(run.glob("original*/bag/bag_0.mcap"))
