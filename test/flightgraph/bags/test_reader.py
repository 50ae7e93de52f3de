"""The order in which messages are read, whatever their order in the file."""

from io import BytesIO

from hypothesis import given
from hypothesis import strategies as st
from mcap.writer import Writer

from flightgraph.bags.reader import Bag

TOPICS = ("a", "b", "a", "c")
"""By channel. A topic has a channel for each recorder's file that was merged."""
TIMES = st.integers(0, 5) | st.integers(2**63 - 2, 2**63 + 2)


@given(st.lists(st.tuples(st.integers(0, 3), TIMES), min_size=1, max_size=40), st.sampled_from([0, 1, 150, 10**6]))
def test_messages_come_by_time_and_then_in_the_order_of_the_file(tmp_path_factory, written, chunk_size):
    writer = Writer(file := BytesIO(), chunk_size=chunk_size, use_chunking=chunk_size > 0)
    writer.start()
    channels = [writer.register_channel(f"/{name}", "cdr", 0) for name in TOPICS]
    messages = [(TOPICS[channel], "", time, bytes(row)) for row, (channel, time) in enumerate(written)]
    for (channel, time), message in zip(written, messages, strict=True):
        writer.add_message(channels[channel], time, message[3], 0)
    writer.finish()
    (path := tmp_path_factory.getbasetemp() / "order.mcap").write_bytes(file.getvalue())

    bag, expected = Bag(path), sorted(messages, key=lambda each: each[2])
    assert list(bag.messages()) == expected
    batches = list(bag.by_topic({"a", "b"}))
    assert all(batch and batch.keys() <= {"a", "b"} for batch in batches)
    for name in "ab":
        found = [data for batch in batches for data in batch.get(name, ())]
        assert found == [data for topic, _, _, data in expected if topic == name]
