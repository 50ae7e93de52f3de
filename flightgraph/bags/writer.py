"""Writes a rosbag2 bag in MCAP with all of its checksums. What it is given is on the disk within a second."""

import fcntl
import os
import threading
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from mcap.records import Schema

from flightgraph import __version__
from flightgraph.bags import metadata
from flightgraph.bags.cdr import typestore
from flightgraph.bags.mcap_records import CHANNELS_COPY
from flightgraph.bags.mcap_writer import CHUNK_BYTES, McapWriter, serialised
from flightgraph.bags.storage import DEFAULT_DEPTH, METADATA, NODE_KEY, QOS_KEY, Contents
from flightgraph.base import disk

_FLUSH_S = 0.5
_SYNC_S = 0.2
"""How often the syncing thread wakes. A message waits for at most one flush and two of these."""


class BagWriter:
    """Writes a bag. Its own thread syncs the file, so that a slow disk never holds up a flight or a boat's loop."""

    def __init__(self, path: Path, marks: Mapping[str, str] = {}, paced: bool = False) -> None:
        """A `paced` flight gets small chunks, which take under 1 ms each to compress."""
        path.mkdir(parents=True)
        self._path, self._marks = path / f"{path.name}_0.mcap", marks  # `ros2 bag reindex` needs the number.
        self._file = self._path.open("xb")
        with suppress(OSError):  # Tells a repair that the bag is still being written. Some file systems have no locks.
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        self._mcap = McapWriter(self._file, "ros2", f"flightgraph {__version__}", CHUNK_BYTES // (3 if paced else 1))
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, int] = {}
        self._topics: dict[str, Contents] = {}
        self.taps: list[Callable[[str, str, int, bytes], None]] = []
        """Callbacks that are given the topic, type, stamp and bytes of every message."""

        self._lock, self._closing = threading.Lock(), threading.Event()
        self._flushes, self._flushed_stamp, self._flushed_at = 0, 0, time.monotonic()
        self._is_flushed, self._copied = True, (0, b"")
        self._error: OSError | None = None
        self._syncer = threading.Thread(target=self._keep_synced, name="bag sync", daemon=True)
        self._syncer.start()

    def add_topic(self, topic: str, message_type: str, depth: int = DEFAULT_DEPTH, node: str = "") -> None:
        """Declare a topic. `node` is its publisher, by which `diff` names a user's block without importing it."""
        notes = {QOS_KEY: metadata.offered_qos(depth), **({NODE_KEY: node} if node else {}), **self._marks}
        with self._lock:
            if message_type not in self._schemas:
                definition = typestore().generate_msgdef(message_type, ros_version=2)[0].encode()
                self._schemas[message_type] = self._mcap.add_schema(message_type, "ros2msg", definition)
            self._channels[topic] = self._mcap.add_channel(f"/{topic}", "cdr", self._schemas[message_type], notes)
        self._topics[topic] = Contents(message_type, 0, depth, node)

    def write(self, topic: str, stamp: int, data: bytes) -> None:
        self.write_all(stamp, [(topic, data)])

    def write_all(self, stamp: int, messages: Sequence[tuple[str, bytes]]) -> None:
        """Write messages of one time, each given by its topic and data."""
        with self._lock:
            self._mcap.add_messages(self._channels, stamp, messages)
            self._is_flushed = False
        for tap in self.taps:
            for topic, data in messages:
                tap(topic, self._topics[topic].message_type, stamp, data)

    def flush_if_due(self, stamp: int) -> None:
        """End the chunk every half second, simulated or real. A reader can recover whole chunks only."""
        if self._error:
            raise self._error
        if stamp - self._flushed_stamp >= _FLUSH_S * 1e9 or time.monotonic() - self._flushed_at >= _FLUSH_S:
            self._flushed_stamp = stamp
            self._flush()

    def _flush(self) -> None:
        with self._lock:
            self._flushed_at = time.monotonic()
            if self._is_flushed:
                return
            self._mcap.end_chunk()
            if (self._flushes + 1).bit_count() == 1:  # After flushes 1, 2, 4, 8 and so on.
                self._copy_definitions()
            self._file.flush()
            self._flushes, self._is_flushed = self._flushes + 1, True

    def _copy_definitions(self) -> None:
        mcap = self._mcap
        if self._copied[0] != len(mcap.channels):
            names = (Schema(id=each.id, name=each.name, encoding="", data=b"") for each in mcap.schemas)
            self._copied = len(mcap.channels), zlib.compress(serialised([*names, *mcap.channels]))
        mcap.add_attachment((mcap.times or (0, 0))[1], CHANNELS_COPY, "application/zlib", self._copied[1])

    def _keep_synced(self) -> None:
        """Sync the file until it is closed, and flush it when the flight is too slow to or stands still."""
        synced = 0
        try:
            disk.sync(self._path.parent, self._path.parent.parent)
            while not self._closing.wait(_SYNC_S):
                if time.monotonic() - self._flushed_at >= _FLUSH_S + _SYNC_S / 2:
                    self._flush()
                if (written := os.fstat(self._file.fileno()).st_size) != synced:
                    disk.sync_descriptor(self._file.fileno())
                    synced = written
        except OSError as error:
            self._error = error

    def close(self) -> None:
        """Finish the bag. The metadata comes last, and only once all that it describes is on the disk."""
        self._closing.set()
        self._syncer.join()
        with self._file:
            if self._error:
                raise self._error
            self._mcap.end_chunk()
            counts, times = self._mcap.counts, self._mcap.times or (0, 0)
            topics = {name: topic._replace(count=counts[self._channels[name]]) for name, topic in self._topics.items()}
            information = metadata.information(self._path.name, topics, times, self._marks)
            self._mcap.add_metadata("rosbag2", {"serialized_metadata": metadata.as_yaml(information).strip()})
            self._mcap.finish()
            self._file.flush()
            disk.sync_descriptor(self._file.fileno())
            text = metadata.as_yaml({"rosbag2_bagfile_information": information})
            disk.replace_text(self._path.with_name(METADATA), text)
