"""Reads a rosbag2 bag, in MCAP or SQLite, and what a crash left of an unfinished one."""

import struct
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from rosbags.rosbag2 import Reader, ReaderError
from rosbags.rosbag2.metadata import parse_qos

from flight_core.errors import InputError

METADATA = "metadata.yaml"
CUT_SHORT, REPLAYED = "flightgraph_cut_short", "flightgraph_replayed"
"""Keys of the metadata's custom data: in a bag that was closed by a repair, and in one that `replay` wrote."""


class Message(NamedTuple):
    topic: str
    """Without the leading slash."""
    message_type: str
    log_time: int
    data: bytes


class Contents(NamedTuple):
    """What a bag has of one topic."""

    message_type: str
    count: int  # type: ignore[assignment]
    depth: int
    """Of its publisher's queue."""


def is_closed(bag: Path) -> bool:
    """A recorder writes the metadata last. A single file of a bag has to be a finished one."""
    return bag.is_file() or (bag / METADATA).is_file()


def is_whole(bag: Path) -> bool:
    """Whether its own recorder closed it. For a bag that has been read, and so is not damaged."""
    return is_closed(bag) and not is_marked(bag, CUT_SHORT)


def is_marked(bag: Path, key: str) -> bool:
    if not is_closed(bag):
        return False
    with _opened(bag) as reader:
        return key in (reader.storage.metadata.custom or {})


@contextmanager
def _opened(bag: Path) -> Iterator[Reader]:
    try:
        with Reader(bag) as reader:
            yield reader
    except Exception as error:  # The storage plug-ins and decompressors each raise their own.
        raise InputError(f"{bag}: the bag is damaged or cut short: {error}") from None


def _depth(offered: list[Any]) -> int:
    return max([each.depth for each in offered], default=0) or 10


def topics_of(bag: Path) -> dict[str, Contents]:
    if not is_closed(bag):
        topics: dict[str, Contents] = {}
        counts = Counter(message.topic for message in _salvage(bag, topics))
        return {name: topic._replace(count=counts[name]) for name, topic in topics.items()}
    with _opened(bag) as reader:
        return {
            name.removeprefix("/"): Contents(
                topic.connections[0].msgtype,
                topic.msgcount,
                _depth(getattr(topic.connections[0].ext, "offered_qos_profiles", [])),
            )
            for name, topic in reader.topics.items()
        }


def read_bag(bag: Path, topics: Collection[str] | None = None) -> Iterator[Message]:
    """In the order of recording, in flat memory."""
    if not is_closed(bag):
        yield from (message for message in _salvage(bag, {}) if topics is None or message.topic in topics)
        return
    with _opened(bag) as reader:
        connections = [each for each in reader.connections if topics is None or each.topic.removeprefix("/") in topics]
        for connection, log_time, data in reader.messages(connections) if connections else ():
            yield Message(connection.topic.removeprefix("/"), connection.msgtype, log_time, data)


def decoded(bag: Path, topic: str, decode: Callable[[bytes], Any], data: bytes) -> Any:
    try:
        return decode(data)
    except Exception as error:  # Bytes from a file can fail anywhere in the deserialiser.
        raise InputError(f"{bag}: a message on /{topic} is damaged: {error}") from None


def _salvage(bag: Path, topics: dict[str, Contents]) -> Iterator[Message]:
    """Adds each topic to `topics` as it is met."""
    from mcap import records
    from mcap.exceptions import McapError
    from mcap.stream_reader import StreamReader
    from zstandard import ZstdError

    files = sorted(bag.glob("*.mcap"), key=lambda path: (len(path.name), path.name))  # Split files are numbered.
    if not files:
        raise InputError(f"{bag}: there is no bag here")
    for path in files:
        types: dict[int, str] = {}
        channels: dict[int, tuple[str, str]] = {}
        # It ends wherever the recorder did.
        with path.open("rb") as file, suppress(McapError, ZstdError, ReaderError, struct.error, ValueError, KeyError):
            for record in StreamReader(file).records:
                if isinstance(record, records.Message):
                    yield Message(*channels[record.channel_id], record.log_time, record.data)
                elif isinstance(record, records.Channel):
                    name, message_type = channels[record.id] = (record.topic.removeprefix("/"), types[record.schema_id])
                    offered = parse_qos(record.metadata.get("offered_qos_profiles", ""))
                    topics[name] = Contents(message_type, 0, _depth(offered))
                elif isinstance(record, records.Schema):
                    types[record.id] = record.name
