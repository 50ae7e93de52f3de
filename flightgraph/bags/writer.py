"""Writes a rosbag2 bag in MCAP, so that a crash loses at most the last half second."""

import fcntl
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from rosbags.interfaces import Connection, Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from flightgraph.bags.cdr import typestore

_FLUSH_S = 0.5
_FOREVER = QosTime(9223372036, 854775807)


def _offered(depth: int) -> Qos:
    return Qos(
        QosHistory.KEEP_LAST, depth, QosReliability.RELIABLE, QosDurability.TRANSIENT_LOCAL,
        _FOREVER, _FOREVER, QosLiveliness.AUTOMATIC, _FOREVER, False,
    )  # fmt: skip


class BagWriter:
    def __init__(self, path: Path, mark: str = "") -> None:
        """`mark` is a key for its custom data."""
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        if mark:
            self._writer.set_custom_data(mark, "true")
        self._writer.open()
        self._storage = cast(Any, self._writer.storage)
        with suppress(OSError):  # Tells a repair that the bag is still being written. Some file systems have no locks.
            fcntl.flock(self._storage.bio, fcntl.LOCK_EX | fcntl.LOCK_NB)
        self._connections: dict[str, Connection] = {}
        self._flushed_stamp = 0
        self._flushed_at = time.monotonic()
        self.taps: list[Callable[[str, str, int, bytes], None]] = []
        """Each is given the topic, type, stamp and bytes of every message."""

    def add_topic(self, topic: str, message_type: str, depth: int = 10) -> None:
        self._connections[topic] = self._writer.add_connection(
            f"/{topic}", message_type, typestore=typestore(), offered_qos_profiles=[_offered(depth)]
        )

    def write(self, topic: str, stamp: int, data: bytes) -> None:
        connection = self._connections[topic]
        self._writer.write(connection, stamp, data)
        for tap in self.taps:
            tap(topic, connection.msgtype, stamp, data)

    def flush_if_due(self, stamp: int) -> None:
        """Every half second, simulated or real. A reader can recover whole chunks only."""
        now = time.monotonic()
        if stamp - self._flushed_stamp >= _FLUSH_S * 1e9 or now - self._flushed_at >= _FLUSH_S:
            self._flushed_stamp, self._flushed_at = stamp, now
            if self._storage.chunk.msgs:
                self._storage.close_chunk()
            self._storage.bio.flush()

    def close(self) -> None:
        try:
            self._writer.close()
        finally:
            self._writer.abort()  # Lets go of the file if the disk is full.
