"""Each folder of ros2_bag/ is a recording that Jazzy's rosbag2 0.26.5 made while it played the run of release 0.3.0.

| Folder | `ros2 bag record` of the topics of the node `chaser/esc` | Then |
| fastwrite | With `--storage-preset-profile fastwrite` | |
| reindexed | With the defaults | `ros2 bag reindex` |
| killed | With chunks of 4 KiB and no cache, ended by SIGKILL | `ros2 bag reindex` |
"""

import shutil
from pathlib import Path

import pytest
from mcap.records import Message
from mcap.stream_reader import StreamReader

from flightgraph.bags.reader import Bag, read_bag

RECORDINGS, RUN = Path(__file__).parent / "ros2_bag", Path(__file__).parent / "released/0.3.0"
OPTIONS = ("--scenario", RUN / "scenario.yaml", "--node", "chaser/esc", "--tolerance", "1e-9")


def of_topic(bag, topic):
    return [each.data for each in read_bag(bag, [topic])]


@pytest.mark.parametrize("name", ["fastwrite", "reindexed"])
def test_a_recording_has_every_message_and_replays_without_a_warning(cli, name):
    bag = Bag(RECORDINGS / name)
    assert bag.is_whole and not bag.needs_repair and len(bag.topics) == 5
    for topic in bag.topics:
        assert of_topic(bag.path, topic) == of_topic(RUN / "bag", topic)
    status, said = cli("replay", bag.path, *OPTIONS)
    assert status == 0 and said.startswith("SAME") and "19 samples" in said


def test_a_fastwrite_recording_is_put_in_the_order_of_time():
    with (RECORDINGS / "fastwrite/fastwrite_0.mcap").open("rb") as file:
        written = [each.log_time for each in StreamReader(file).records if isinstance(each, Message)]
    assert [each.log_time for each in read_bag(RECORDINGS / "fastwrite")] == sorted(written) != written


def test_a_killed_recording_is_salvaged_and_does_not_pass_though_its_new_metadata_agrees(cli, tmp_path):
    bag = Bag(RECORDINGS / "killed")
    assert "without being closed" in bag.cut and not bag.lost
    assert "message_count: 57\n" in (bag.path / "metadata.yaml").read_text()
    shutil.copy(bag.path / "killed_0.mcap", tmp_path)
    assert list(bag.messages()) == list(read_bag(tmp_path)) and len(list(bag.messages())) == 57
    for topic, contents in bag.topics.items():
        assert of_topic(bag.path, topic) == of_topic(RUN / "bag", topic)[: contents.count]
    status, said = cli("replay", bag.path, *OPTIONS)
    assert status == 1 and "INCOMPLETE" in said
