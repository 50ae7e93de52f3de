"""Writes an MCAP file, byte for byte as the mcap library's writer would, in a fifth of its time for each message.

The library also builds a chunk's indexes only when it ends the chunk, which would hold up a flight at 1 kHz.
"""

import struct
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import BinaryIO

import numpy as np
import zstandard
from mcap import records
from mcap.data_stream import RecordBuilder
from mcap.opcode import Opcode

from flightgraph.bags.mcap_records import MAGIC, MESSAGE, RECORD

CHUNK_BYTES, _CHANNELS = 2**18, 64
"""A chunk is larger in proportion if there are more channels than these, since each has an index."""
_message_head = struct.Struct("<BQH4xQQ").pack
_index_head = struct.Struct("<BQHI").pack
_index_entry = struct.Struct("<QQ").pack


def serialised(some: Iterable[records.McapRecord]) -> bytes:
    builder = RecordBuilder()
    for record in some:
        record.write(builder)
    return bytes(builder.end())


class McapWriter:
    def __init__(self, file: BinaryIO, profile: str, library: str, chunk_bytes: int = CHUNK_BYTES) -> None:
        self._file, self._size, self._crc = file, 0, 0
        self._compress = zstandard.ZstdCompressor().compress
        self.schemas: list[records.Schema] = []
        self.channels: list[records.Channel] = []
        self._indexes: dict[int, list[bytes]] = {
            each: [] for each in (Opcode.CHUNK_INDEX, Opcode.ATTACHMENT_INDEX, Opcode.METADATA_INDEX)
        }
        self.counts = Counter[int]()
        """By channel, the messages in the chunks that have ended. `times` are the first and the last of those."""
        self.times: tuple[int, int] | None = None
        self._chunk, self._entries = bytearray(), defaultdict[int, bytearray](bytearray)
        self._most_bytes = self._chunk_bytes = chunk_bytes
        self._put(MAGIC + serialised([records.Header(profile, library)]))

    def _put(self, data: bytes) -> tuple[int, int]:
        """Write bytes, and return their place and length."""
        self._file.write(data)
        self._size, self._crc = self._size + len(data), zlib.crc32(data, self._crc)
        return self._size - len(data), len(data)

    def add_schema(self, name: str, encoding: str, data: bytes) -> int:
        self.schemas.append(records.Schema(id=len(self.schemas) + 1, name=name, encoding=encoding, data=data))
        self._chunk += serialised(self.schemas[-1:])
        return len(self.schemas)

    def add_channel(self, topic: str, encoding: str, schema: int, notes: dict[str, str]) -> int:
        self.channels.append(records.Channel(len(self.channels) + 1, topic, encoding, notes, schema))
        self._chunk += serialised(self.channels[-1:])
        self._most_bytes = self._chunk_bytes * max(len(self.channels), _CHANNELS) // _CHANNELS
        return len(self.channels)

    def add_messages(self, channels: dict[str, int], time: int, messages: Sequence[tuple[str, bytes]]) -> None:
        """Add messages of one time, each given by its key in `channels` and its data."""
        chunk, entries, opcode, head_bytes = self._chunk, self._entries, int(Opcode.MESSAGE), MESSAGE.size
        for key, data in messages:
            channel = channels[key]
            entries[channel] += _index_entry(time, len(chunk))
            chunk += _message_head(opcode, head_bytes + len(data), channel, time, time)
            chunk += data
        if len(chunk) > self._most_bytes:
            self.end_chunk()

    def end_chunk(self) -> None:
        if not self._entries:
            return
        plain, entries = self._chunk, self._entries
        self._chunk, self._entries = bytearray(), defaultdict(bytearray)
        times = np.frombuffer(b"".join(entries.values()), "<u8")[::2]
        first, last, packed = int(times.min()), int(times.max()), self._compress(plain)
        place, length = self._put(
            serialised([records.Chunk("zstd", packed, last, first, zlib.crc32(plain), len(plain))])
        )
        indexes, offsets = bytearray(), {}
        for channel, own in entries.items():
            offsets[channel] = self._size + len(indexes)
            indexes += _index_head(Opcode.MESSAGE_INDEX, 6 + len(own), channel, len(own)) + own
            self.counts[channel] += len(own) // 16
        self._put(bytes(indexes))
        index = records.ChunkIndex(length, place, "zstd", len(packed), last, len(indexes), offsets, first, len(plain))
        self._indexes[Opcode.CHUNK_INDEX].append(serialised([index]))
        self.times = (min(first, self.times[0]), max(last, self.times[1])) if self.times else (first, last)

    def add_attachment(self, time: int, name: str, media_type: str, data: bytes) -> None:
        place, length = self._put(serialised([records.Attachment(0, time, name, media_type, data)]))
        index = records.AttachmentIndex(place, length, time, 0, len(data), name, media_type)
        self._indexes[Opcode.ATTACHMENT_INDEX].append(serialised([index]))

    def add_metadata(self, name: str, values: dict[str, str]) -> None:
        place, length = self._put(serialised([records.Metadata(name=name, metadata=values)]))
        self._indexes[Opcode.METADATA_INDEX].append(serialised([records.MetadataIndex(place, length, name)]))

    def finish(self) -> None:
        """Write the summary and the footer."""
        self.end_chunk()
        self._put(serialised([records.DataEnd(self._crc)]))
        chunks, attachments, metadata = map(len, self._indexes.values())
        first, last = self.times or (0, 0)
        statistics = records.Statistics(
            *(attachments, len(self.channels), self.counts, chunks, self.counts.total()),
            *(last, first, metadata, len(self.schemas)),
        )
        groups = {
            Opcode.SCHEMA: serialised(self.schemas),
            Opcode.CHANNEL: serialised(self.channels),
            Opcode.STATISTICS: serialised([statistics]),
            **{opcode: b"".join(own) for opcode, own in self._indexes.items()},
        }
        summary_at, self._crc = self._size, 0
        offsets = [records.SummaryOffset(opcode, *self._put(data)) for opcode, data in groups.items()]
        offsets_at, _ = self._put(serialised(offsets))
        self._put(RECORD.pack(Opcode.FOOTER, 20) + struct.pack("<QQ", summary_at, offsets_at))
        self._put(struct.pack("<I", self._crc) + MAGIC)
