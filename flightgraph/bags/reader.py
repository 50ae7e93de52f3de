"""Reads a rosbag2 bag, in MCAP or SQLite, and what a crash left of an unfinished one."""

import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rosbags.rosbag2 import Reader

from flight_core.errors import InputError


class Message(NamedTuple):
    topic: str
    """Without the leading slash."""
    message_type: str
    log_time: int
    data: bytes


def is_closed(bag: Path) -> bool:
    """A recorder writes the metadata last."""
    return (bag / "metadata.yaml").is_file()


def read_bag(bag: Path, topics: Collection[str] | None = None) -> Iterator[Message]:
    """In the order of recording, in flat memory."""
    if not is_closed(bag):
        yield from (message for message in _salvage(bag) if topics is None or message.topic in topics)
        return
    try:
        with Reader(bag) as reader:
            connections = [each for each in reader.connections if topics is None or each.topic[1:] in topics]
            for connection, log_time, data in reader.messages(connections) if connections else ():
                yield Message(connection.topic[1:], connection.msgtype, log_time, data)
    except Exception as error:  # The storage plug-ins and decompressors each raise their own.
        raise InputError(f"{bag}: the bag is damaged or cut short: {error}") from None


def _salvage(bag: Path) -> Iterator[Message]:
    from mcap import records
    from mcap.exceptions import McapError
    from mcap.stream_reader import StreamReader
    from zstandard import ZstdError

    files = sorted(bag.glob("*.mcap"))
    if not files:
        raise InputError(f"{bag}: there is no bag here")
    types: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}
    with (
        files[0].open("rb") as file,
        suppress(McapError, ZstdError, struct.error),
    ):  # It ends wherever the recorder did.
        for record in StreamReader(file).records:
            if isinstance(record, records.Message):
                yield Message(*channels[record.channel_id], record.log_time, record.data)
            elif isinstance(record, records.Channel):
                channels[record.id] = (record.topic[1:], types[record.schema_id])
            elif isinstance(record, records.Schema):
                types[record.id] = record.name
