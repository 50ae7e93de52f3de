"""Flipped bits and cuts in a bag: none reads as data."""

import json
import random
import shutil
import struct
import zlib
from functools import partial
from pathlib import Path

import pytest
from helpers.damage import chunks, flip, spoilt
from mcap import records
from mcap.stream_reader import StreamReader
from mcap.writer import CompressionType, Writer
from rosbags.rosbag2 import Reader

from flightgraph import InputError, load
from flightgraph.bags.reader import Bag, read_bag
from flightgraph.engines.ros.playback import prepare

RELEASED = sorted((Path(__file__).parent / "released").iterdir())


def test_a_bag_has_all_three_of_mcaps_checksums_and_other_readers_agree(flown):
    with (flown / "bag/bag_0.mcap").open("rb") as file:
        found = list(StreamReader(file, emit_chunks=True, validate_crcs=True).records)
        file.seek(0)
        messages = [each for each in StreamReader(file, validate_crcs=True).records if type(each) is records.Message]
    assert all(each.uncompressed_crc for each in found if type(each) is records.Chunk)
    assert [bool(each.data_section_crc) for each in found if type(each) is records.DataEnd] == [True]
    assert found[-1].summary_crc == zlib.crc32((flown / "bag/bag_0.mcap").read_bytes()[found[-1].summary_start : -12])
    ours = [each.data for each in read_bag(flown / "bag")]
    with Reader(flown / "bag") as reader:
        assert ours == [each.data for each in messages] == [data for _, _, data in reader.messages()]


def test_every_reader_names_the_damage_and_blames_no_node(flown, tmp_path, cli):
    run = spoilt(flown, tmp_path, partial(flip, offset=chunks(flown)[1].chunk_start_offset + 9000))
    words = "between 0.483 s and 1.000 s"
    for command in (
        ["replay", run],
        ["replay", run / "bag/bag_0.mcap", "--node", "esc"],
        ["diff", flown, run],
        ["identify", run, "--out", tmp_path / "a"],
        ["validate", "x500", run / "bag", "--out", tmp_path / "b"],
        ["compare", flown, run, "--out", tmp_path / "c"],
    ):
        status, said = cli(*command)
        assert status == 2 and "is damaged" in said and words in said and "node " not in said
    for read in (lambda: load(run), lambda: prepare(str(run), None, [], [], False)):
        with pytest.raises(InputError, match=words):
            read()
    status, said = cli("csv", run)
    times = [float(line.split(",")[1]) for line in (run / "csv/imu.csv").read_text().splitlines()[1:]]
    assert status == 3 and words in said
    assert times == [time for time in load(flown)["imu"].time if not 0.49 < time < 0.99]


def test_damage_to_an_index_costs_nothing_and_is_mended(flown, tmp_path, cli):
    first = chunks(flown)[0]
    run = spoilt(flown, tmp_path, partial(flip, offset=first.chunk_start_offset + first.chunk_length + 20))
    status, said = cli("replay", run)
    assert status == 0 and "damaged outside its messages" in said
    assert cli("report", run)[0] == 0 and load(run).summary == load(flown).summary
    assert "Warning" not in cli("replay", run)[1]


def damages(run, count):
    """Yield seeded edits, as (file, edit): a sixth are cuts, and a tenth are of metadata.yaml."""
    draw = random.Random(17)
    for index in range(count):
        file = "bag/metadata.yaml" if index % 10 == 9 else "bag/bag_0.mcap"
        offset, bit = draw.randrange((run / file).stat().st_size), draw.randrange(8)
        yield file, (lambda data, end=offset: data[:end]) if index % 6 == 0 else partial(flip, offset=offset, bit=bit)


def assert_honest(bag, truth):
    """Assert that the bag gives only true messages, and says so if it does not give them all."""
    found = list(bag.messages())
    remaining = iter(truth)
    assert all(message in remaining for message in found)
    assert bag.lost or found == truth[: len(found)]
    assert bag.shortfall or found == truth
    return found


def test_300_flips_and_cuts_give_no_false_message_and_a_flip_costs_one_chunk_at_most(flown, tmp_path):
    truth, shortfalls = list(read_bag(flown / "bag")), 0
    for file, edit in damages(flown, 300):
        copy = spoilt(flown / "bag", tmp_path, edit, Path(file).name)
        found = assert_honest(bag := Bag(copy), truth)
        shortfalls += found != truth
        if isinstance(edit, partial):
            assert len(found) > 0.7 * len(truth) and (file != "bag/bag_0.mcap" or bag.needs_repair)
    assert shortfalls > 100


@pytest.mark.parametrize("is_finished", [True, False], ids=["closed", "unfinished"])
def test_no_flip_of_a_records_opcode_or_length_hides_a_chunk(flown, tmp_path, is_finished):
    """These bytes have no checksum until the file is closed."""
    truth, second = list(read_bag(flown / "bag")), chunks(flown)[1]
    data = (flown / "bag/bag_0.mcap").read_bytes()[: None if is_finished else chunks(flown)[3].chunk_start_offset]
    for start in (second.chunk_start_offset, second.chunk_start_offset + second.chunk_length):
        for offset in range(start, start + 3):
            for bit in range(8):
                (tmp_path / "a.mcap").write_bytes(flip(data, offset, bit))
                assert assert_honest(Bag(tmp_path / "a.mcap"), truth)[-1].log_time > 1.4e9


def results(cli, run, flown, out):
    """Return each command's status, what it said, and its numbers."""

    def numbers(command, folder):
        status, said = cli(*command)
        if status or folder is None:
            return status, said, said.splitlines()[0]
        if command[0] == "csv":
            return status, said, {path.name: path.read_text() for path in folder.iterdir()}
        return status, said, json.loads((folder / "summary.json").read_text().replace(str(run), str(flown)))

    shutil.rmtree(out, ignore_errors=True)
    return {
        "replay": numbers(["replay", run], None),
        "diff": numbers(["diff", flown, run], None),
        "csv": numbers(["csv", run, "--out", out / "csv"], out / "csv"),
        "validate": numbers(["validate", "x500", run, "--out", out / "validate"], out / "validate"),
        "compare": numbers(["compare", flown, run, "--out", out / "compare"], out / "compare"),
        "report": numbers(["report", run], run),
        "replay after report": numbers(["replay", run], None),
    }


@pytest.mark.parametrize("count", [4, pytest.param(300, marks=pytest.mark.long)])
def test_no_command_gives_a_wrong_number_with_status_0(flown, tmp_path, cli, count):
    truth = results(cli, spoilt(flown, tmp_path, bytes), flown, tmp_path / "out")
    assert {status for status, _, _ in truth.values()} == {0}
    for file, edit in damages(flown, count):
        run = spoilt(flown, tmp_path, edit, file)
        for command, (status, said, numbers) in results(cli, run, flown, tmp_path / "out").items():
            assert "Traceback" not in said and "DIFFERS" not in said, (command, said)
            if status or numbers == truth[command][2]:
                continue
            # What comes before a cut is true, and is given as no more than that.
            assert not isinstance(edit, partial)
            assert "without being closed" in said and command in ("csv", "validate", "compare", "report"), said
            if command == "csv":
                assert all(truth[command][2][name].startswith(text) for name, text in numbers.items())
            if command == "report":
                assert (numbers["outcome"], numbers["cut_short"], numbers["passed"]) == ("broken", True, False)


def rewritten(flown, path, order=list, **options):
    """Write its messages again with the mcap library, and return them."""
    messages, channels = list(read_bag(flown / "bag")), {}
    with path.open("wb") as file:
        writer = Writer(file, chunk_size=50_000, **options)
        writer.start("ros2")
        for topic, message_type, log_time, data in order(messages):
            if topic not in channels:
                schema = writer.register_schema(message_type, "ros2msg", b"")
                channels[topic] = writer.register_channel(f"/{topic}", "cdr", schema)
            writer.add_message(channels[topic], log_time, data, log_time)
        writer.finish()
    return messages


@pytest.mark.parametrize(
    "options",
    [
        {"compression": CompressionType.LZ4},
        {"compression": CompressionType.NONE},
        {"compression": CompressionType.NONE, "enable_crcs": False, "enable_data_crcs": True},
        {"use_chunking": False, "enable_data_crcs": True},
        {"use_statistics": False, "repeat_channels": False, "repeat_schemas": False},
    ],
    ids=["lz4", "uncompressed", "one checksum", "no chunks", "no statistics"],
)
def test_another_recorders_checksums_are_checked_too(flown, tmp_path, options):
    path = tmp_path / "other.mcap"
    truth = rewritten(flown, path, **options)
    assert list(read_bag(path)) == truth and Bag(path).checksummed
    sound = path.read_bytes()
    offset = sound.find(truth[1000].data) + 20 if truth[1000].data in sound else chunk_at(sound) + 500
    path.write_bytes(flip(sound, offset))
    assert assert_honest(Bag(path), truth) != truth
    with pytest.raises(InputError, match="is damaged"):
        read_bag(path)


def test_a_chunk_without_a_checksum_that_ends_in_zeros_is_left_out(flown, tmp_path):
    """`ros2 bag record` writes such chunks, and a power cut leaves such zeros."""
    path = tmp_path / "other.mcap"
    truth = rewritten(flown, path, compression=CompressionType.NONE, enable_crcs=False)
    sound = path.read_bytes()
    offset = sound.index(next(each.data for each in truth[1000:] if each.topic == "odom")) + 60
    for end in range(offset, offset + 9):
        path.write_bytes(sound[:end] + bytes(100_000))
        assert 0 < len(assert_honest(Bag(path), truth)) < len(truth)


def chunk_at(data):
    """Return the offset of the record after the header."""
    return 17 + struct.unpack_from("<Q", data, 9)[0]


def test_a_bag_that_was_written_topic_by_topic_is_read_in_the_order_of_time(flown, tmp_path):
    truth = rewritten(flown, tmp_path / "a.mcap", partial(sorted, key=lambda each: each.topic))
    assert list(read_bag(tmp_path / "a.mcap")) == sorted(truth, key=lambda each: (each.log_time, each.topic))


def test_a_real_bag_reads_as_the_rosbags_library_reads_it(data):
    with Reader(data / "files/nav2_turtlebot.mcap") as reader:
        expected = [(each.topic[1:], each.msgtype, time, bytes(raw)) for each, time, raw in reader.messages()]
    assert list(read_bag(data / "files/nav2_turtlebot.mcap")) == expected


@pytest.mark.parametrize("run", RELEASED, ids=lambda run: run.name)
def test_a_released_bag_opens_without_checksums_and_a_lost_chunk_is_still_noticed(run, tmp_path, cli):
    bag = Bag(run / "bag")
    assert bag.is_whole and not bag.needs_repair and not bag.checksummed
    assert "has no checksums" in cli("replay", run, "--set", "MC_ROLL_P=1")[1]
    copy = spoilt(run, tmp_path, partial(flip, offset=chunks(run)[-1].chunk_start_offset, bit=7), "bag/bag.mcap")
    status, said = cli("replay", copy)
    assert status == 2 and "messages in bag.mcap are lost" in said


def test_a_released_bag_is_repaired_under_todays_file_name(tmp_path, cli):
    copy = shutil.copytree(RELEASED[-1], tmp_path / "run")
    (copy / "bag/metadata.yaml").unlink()
    assert cli("report", copy)[0] == 0 and (copy / "original/bag/bag.mcap").is_file()
    assert list(read_bag(copy / "bag/bag_0.mcap")) == list(read_bag(RELEASED[-1] / "bag"))
