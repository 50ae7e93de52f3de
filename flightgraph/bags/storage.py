"""What the readers of MCAP and SQLite files have in common."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from flight_core.errors import InputError
from flightgraph.base.document import parse

METADATA = "metadata.yaml"
CUT_SHORT, LOST, REPLAYED = MARKS = ("flightgraph_cut_short", "flightgraph_lost", "flightgraph_replayed")
"""A repair marks a bag that ends early, and one that lacks messages before its end. `replay` marks what it writes.

Marks are keys of the metadata's custom data, and of each MCAP channel's metadata, which has a checksum.
"""
QOS_KEY, NODE_KEY = "offered_qos_profiles", "flightgraph_node"
DEFAULT_DEPTH = 10


class Message(NamedTuple):
    topic: str
    """The topic's name, without the leading slash."""
    message_type: str
    log_time: int
    data: bytes


class Batch(NamedTuple):
    """Some messages of a file. Each array has an entry for each."""

    kinds: np.ndarray
    """Places in the file's list of kinds."""
    times: np.ndarray
    data: np.ndarray
    """Objects: the bytes of each message."""


class Contents(NamedTuple):
    """What a bag has of one topic."""

    message_type: str
    count: int  # type: ignore[assignment]
    depth: int
    """The depth of the publisher's queue."""
    node: str = ""
    """The topic's publisher, if the bag names it."""


@dataclass
class Storage:
    """One file of a bag. Making it reads the whole file, and finds what is sound in it."""

    path: Path
    topics: dict[str, Contents] = field(default_factory=dict)
    kinds: list[tuple[str, str]] = field(default_factory=list)
    """The topic and type of each channel."""
    marks: dict[str, str] = field(default_factory=dict)
    lost: list[str] = field(default_factory=list)
    """Damage that cost messages before the file's end, or may have."""
    cut: str = ""
    """Why it is taken to end early, if it does."""
    reached_end: bool = False
    """Whether it has the mark that follows a recording's last message."""
    harmless: list[str] = field(default_factory=list)
    """Damage that cost no message."""
    checksummed: bool = False
    """Whether a checksum covers every message."""

    def batches(self, topics: Collection[str]) -> Iterator[Batch]:
        """Yield the sound messages of these topics, some at a time, in the order of their times."""
        raise NotImplementedError


def add_topic(topics: dict[str, Contents], name: str, contents: Contents) -> None:
    """Add a channel's messages to its topic's count. A topic may have several channels, and be in several files."""
    first = topics.get(name, contents._replace(count=0))
    topics[name] = first._replace(count=first.count + contents.count)


@lru_cache(64)
def queue_depth(offered: str) -> int:
    """Return the deepest queue in rosbag2's YAML list of QoS profiles. Only the player needs it, so it never fails."""
    try:
        return max(min(int(profile["depth"]), 2**31 - 1) for profile in parse(offered)) or DEFAULT_DEPTH
    except (InputError, TypeError, KeyError, ValueError, OverflowError):
        return DEFAULT_DEPTH


def span(after: int | None, before: int | None) -> str:
    """Name the time between two log times. None stands for the start or the end of the file."""
    start, end = (f"{time / 1e9:.3f} s" if time is not None else "" for time in (after, before))
    return f"between {start or 'the start'} and {end or 'the end'}"
