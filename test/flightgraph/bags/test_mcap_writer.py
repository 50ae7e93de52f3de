import io
import random

import pytest
from mcap.reader import make_reader
from mcap.writer import Writer

from flightgraph.bags.mcap_writer import McapWriter

NOTES = {"node": "plant"}


def ticks(seed, count):
    """Times may go back, as in a repaired recording."""
    draw = random.Random(seed)
    for _ in range(count):
        names = draw.sample("abc", draw.randint(1, 3))
        yield draw.randrange(2**40), [(name, draw.randbytes(draw.randrange(300))) for name in names]


def ours(messages, every):
    writer = McapWriter(file := io.BytesIO(), "ros2", "test")
    schema = writer.add_schema("pkg/msg/Type", "ros2msg", b"float64 x")
    channels = {name: writer.add_channel(f"/{name}", "cdr", schema, NOTES) for name in "abc"}
    for count, (time, some) in enumerate(messages, 1):
        writer.add_messages(channels, time, some)
        if count % every == 0:
            writer.end_chunk()
            writer.add_attachment(time, "copy", "text/plain", b"some")
    writer.add_metadata("rosbag2", NOTES)
    writer.finish()
    return file.getvalue()


@pytest.mark.parametrize(("count", "every"), [(0, 1), (1, 1), (5, 100), (200, 7)])
def test_the_file_is_the_one_that_the_mcap_library_writes(count, every):
    writer = Writer(file := io.BytesIO(), enable_data_crcs=True)
    writer.start("ros2", "test")
    schema = writer.register_schema("pkg/msg/Type", "ros2msg", b"float64 x")
    channels = {name: writer.register_channel(f"/{name}", "cdr", schema, NOTES) for name in "abc"}
    for number, (time, some) in enumerate(ticks(1, count), 1):
        for name, data in some:
            writer.add_message(channels[name], time, data, time)
        if number % every == 0:
            writer.flush()
            writer.add_attachment(0, time, "copy", "text/plain", b"some")
    writer.add_metadata("rosbag2", NOTES)
    writer.finish()
    assert ours(ticks(1, count), every) == file.getvalue()


def test_a_full_chunk_is_ended_and_every_message_is_found_by_the_indexes():
    reader = make_reader(io.BytesIO(ours(ticks(2, 3000), every=10_000)), validate_crcs=True)
    sizes = [index.uncompressed_size for index in reader.get_summary().chunk_indexes]
    assert len(sizes) > 3 and max(sizes) < 2**18 + 1100
    wanted = sorted((time, data) for time, some in ticks(2, 3000) for name, data in some if name == "b")
    assert [(message.log_time, message.data) for _, _, message in reader.iter_messages(["/b"])] == wanted
