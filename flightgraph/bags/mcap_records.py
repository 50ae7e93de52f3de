"""Parses and checks single MCAP records, after the specification at mcap.dev.

The mcap library reads a file from its start and stops at the first damage, so it cannot salvage.
"""

import re
import struct
import zlib
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any, BinaryIO, NamedTuple

import lz4.frame
import numpy as np
import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode

MAGIC = b"\x89MCAP0\r\n"
MAX_RECORD_BYTES = 2**30
CHANNELS_COPY = "flightgraph_channels"
"""Our attachment of Schema and Channel records, deflated. Without it, a damaged first chunk would cost every topic."""

RECORD = struct.Struct("<BQ")
"""A record's head: opcode and length."""
MESSAGE = struct.Struct("<H4xQ8x")
"""A message's head: channel and log time."""
_LENGTH = struct.Struct("<xQ")
_MESSAGE_RECORD = np.dtype({"names": ["channel", "time"], "formats": ["<u2", "<u8"], "offsets": [9, 15]})
_CHUNK = struct.Struct("<16xQII")
"""A chunk's head: uncompressed size, its checksum, and the length of the compression's name."""
_FOOTER = struct.Struct("<BQQ8xI8s")
"""The footer: opcode, length, start of the summary, its checksum, and the magic."""
_CHUNK_START = re.compile(rb"\x06.{4}\0{4}.{20}\0{4}.{4}(?:\x04\0{3}zstd|\x03\0{3}lz4|\0{4})", re.DOTALL)
_CHUNK_HEAD_BYTES = 64
_WINDOW_BYTES = 2**20

UNREADABLE = (ValueError, struct.error, zlib.error, zstandard.ZstdError, McapError, RuntimeError, OverflowError)
"""What damaged bytes raise. lz4 raises RuntimeError."""


class Split(NamedTuple):
    """Records that follow each other. The arrays have an entry for each message, and the places are of its data."""

    channels: np.ndarray
    times: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    others: list[tuple[int, bytes]]
    """The opcode and content of each record that is no message."""


def split(data: bytes) -> Split:
    """Raises one of UNREADABLE unless the bytes are whole records."""
    places, end, size, length_at = [0], 0, len(data), _LENGTH.unpack_from
    while end < size and data[end]:
        end += length_at(data, end)[0] + 9
        places.append(end)
    if end != size:
        raise ValueError("a record runs past its end, or is only zeros")
    bounds, octets = np.array(places), np.frombuffer(data, np.uint8)
    is_message = octets[bounds[:-1]] == int(Opcode.MESSAGE)
    heads, ends = bounds[:-1][is_message], bounds[1:][is_message]
    if ((starts := heads + RECORD.size + MESSAGE.size) > ends).any():
        raise ValueError("a message is too short")
    fields = octets[heads[:, None] + np.arange(_MESSAGE_RECORD.itemsize)].view(_MESSAGE_RECORD)[:, 0]
    others = [(data[places[k]], data[places[k] + RECORD.size : places[k + 1]]) for k in np.flatnonzero(~is_message)]
    return Split(fields["channel"], fields["time"], starts, ends, others)


def parsed(kind: Any, content: bytes) -> Any:
    return kind.read(ReadDataStream(BytesIO(content)))


@dataclass
class Definitions:
    schemas: dict[int, str] = field(default_factory=dict)
    channels: dict[int, records.Channel] = field(default_factory=dict)

    def take(self, opcode: int, content: bytes) -> None:
        """Keep a Schema or Channel record, and ignore any other."""
        if opcode == Opcode.SCHEMA:
            schema = parsed(records.Schema, content)
            self.schemas[schema.id] = schema.name
        elif opcode == Opcode.CHANNEL:
            channel = parsed(records.Channel, content)
            self.channels[channel.id] = channel

    def update(self, other: "Definitions") -> None:
        self.schemas |= other.schemas
        self.channels |= other.channels


def is_chunk(head: bytes, length: int) -> bool:
    """Return whether a record of this length, whose content starts with `head`, is laid out as a chunk."""
    if len(head) < _CHUNK.size:
        return False
    data_at: int = _CHUNK.size + _CHUNK.unpack_from(head)[2] + 8
    return data_at <= len(head) and length == data_at + int.from_bytes(head[data_at - 8 : data_at], "little")


def unpacked_chunk(content: bytes) -> tuple[bytes, bool]:
    """Return a chunk's records, and whether they have a checksum. Raises one of UNREADABLE if they fail it."""
    size, checksum, name_length = _CHUNK.unpack_from(content)
    if not is_chunk(content, len(content)) or size > MAX_RECORD_BYTES:
        raise ValueError("a chunk has impossible sizes")
    compression, data = content[_CHUNK.size : _CHUNK.size + name_length], content[_CHUNK.size + name_length + 8 :]
    if compression == b"zstd":
        data = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read(size + 1)
    elif compression == b"lz4":
        data = lz4.frame.LZ4FrameDecompressor().decompress(data, size + 1)
    elif compression:
        raise ValueError("a chunk has an unknown compression")
    if len(data) != size or checksum not in (0, zlib.crc32(data)):
        raise ValueError("a chunk fails its checksum")
    return data, checksum != 0


def next_chunk(file: BinaryIO, start: int, end: int) -> int | None:
    """Return the first offset from `start` on at which a chunk seems to begin."""
    for base in range(start, end, _WINDOW_BYTES):
        file.seek(base)
        window, at = file.read(_WINDOW_BYTES + _CHUNK_HEAD_BYTES), 0
        while (found := _CHUNK_START.search(window, at)) and found.start() < min(_WINDOW_BYTES, end - base):
            at = found.start() + 1
            if is_chunk(window[at + 8 : at + _CHUNK_HEAD_BYTES], RECORD.unpack_from(window, at - 1)[1]):
                return base + at - 1
    return None


def copied_definitions(content: bytes) -> Definitions:
    """Check an attachment, and return the definitions in it if it is our copy of them."""
    if int.from_bytes(content[-4:], "little") not in (0, zlib.crc32(content[:-4])):
        raise ValueError("an attachment fails its checksum")
    attachment, definitions = parsed(records.Attachment, content), Definitions()
    if attachment.name == CHANNELS_COPY:
        for record in split(zlib.decompressobj().decompress(attachment.data, MAX_RECORD_BYTES)).others:
            definitions.take(*record)
    return definitions


@dataclass
class Summary:
    """The section that a recorder writes when it closes a file."""

    sound: bool
    definitions: Definitions = field(default_factory=Definitions)
    statistics: records.Statistics | None = None


def read_summary(file: BinaryIO, size: int) -> Summary | None:
    """Return None if the file does not end as a closed one does."""
    footer_at = size - _FOOTER.size
    if footer_at < len(MAGIC):
        return None
    file.seek(footer_at)
    footer = file.read(_FOOTER.size)
    opcode, length, start, checksum, magic = _FOOTER.unpack(footer)
    if magic != MAGIC:
        return None
    start = start or footer_at
    if (opcode, length) != (Opcode.FOOTER, 20) or not 0 <= footer_at - start <= MAX_RECORD_BYTES:
        return Summary(False)
    file.seek(start)
    data, summary = file.read(footer_at - start), Summary(True)
    if checksum not in (0, zlib.crc32(footer[:-12], zlib.crc32(data))):
        return Summary(False)
    try:
        for opcode, content in split(data).others:
            summary.definitions.take(opcode, content)
            if opcode == Opcode.STATISTICS:
                summary.statistics = parsed(records.Statistics, content)
    except UNREADABLE:
        return Summary(False)
    return summary
