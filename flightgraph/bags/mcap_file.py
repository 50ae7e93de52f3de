"""Reads one MCAP file: checks every checksum that it has, and finds the sound chunks before and after any damage."""

import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO

import numpy as np
from mcap import records
from mcap.opcode import Opcode

from flight_core.errors import InputError
from flightgraph.bags import mcap_records as mcap
from flightgraph.bags.mcap_records import MAGIC, MESSAGE, RECORD, UNREADABLE, Definitions, Summary
from flightgraph.bags.storage import MARKS, NODE_KEY, QOS_KEY, Batch, Contents, Storage, add_topic, queue_depth, span

_FIRST_PRIVATE_OPCODE = 0x80
_LOOSE_BLOCK_BYTES = 2**20
_MOST_GAPS = 10
"""The most unreadable places that are described one by one."""


@dataclass(slots=True)
class _Block:
    """A chunk, or a stretch of messages that are in none."""

    start: int
    end: int
    is_chunk: bool
    checksummed: bool = False
    first_time: int = 2**64
    last_time: int = 0
    channels: frozenset[int] = frozenset()


@dataclass
class _Walk:
    """One pass over the data section. After damage it goes on at the next chunk."""

    file: BinaryIO
    size: int
    blocks: list[_Block] = field(default_factory=list)
    counts: dict[tuple[bool, bool], Counter[int]] = field(default_factory=dict)
    """Messages by channel, for each kind of block: whether it is a chunk, and whether it has a checksum."""
    definitions: Definitions = field(default_factory=Definitions)
    gaps: list[tuple[int, int]] = field(default_factory=list)
    """The ranges of bytes that could not be read."""
    checksum_holds: bool | None = None
    """Whether the whole section's checksum holds. None if it has none, or was not reached."""
    reached_end: bool = False
    """Whether it found the record with which a recorder ends the section."""
    _checksum: int = 0
    _shared: dict[frozenset[int], frozenset[int]] = field(default_factory=dict)

    def run(self) -> None:
        self.file.seek(0)
        start, self._checksum = len(MAGIC), zlib.crc32(MAGIC)
        failed_at = self._read_from(start) if self.file.read(start) == MAGIC else 0
        while failed_at is not None:
            # A damaged length may have led past sound chunks, so the search starts behind the last one.
            last_end = self.blocks[-1].end if self.blocks else 0
            resume = mcap.next_chunk(self.file, max(last_end, start + 1 if self.gaps else 0), self.size)
            if resume == failed_at:
                resume = mcap.next_chunk(self.file, resume + 1, self.size)
            gap_start = failed_at if resume is None or resume > failed_at else last_end
            if self.gaps and self.gaps[-1][1] >= gap_start:
                gap_start = self.gaps.pop()[0]
            self.gaps.append((gap_start, resume or self.size))
            if resume is None:
                return
            start, failed_at = resume, self._read_from(resume)

    def _read_from(self, at: int) -> int | None:
        """Return the offset of the first record that is not sound, or None at the end of the section."""
        self.file.seek(at)
        while len(head := self.file.read(RECORD.size)) == RECORD.size:
            opcode, length = RECORD.unpack(head)
            end = at + RECORD.size + length
            if end > self.size or length > mcap.MAX_RECORD_BYTES:
                break
            content = self.file.read(length)
            if (opcode, length) == (Opcode.DATA_END, 4):
                self.reached_end = True
                if stated := int.from_bytes(content, "little"):
                    self.checksum_holds = stated == self._checksum and not self.gaps
                return None
            if opcode == Opcode.FOOTER and end == self.size - len(MAGIC):
                return None
            try:
                self._take(opcode, content, at, end)
            except UNREADABLE:
                break
            at, self._checksum = end, zlib.crc32(content, zlib.crc32(head, self._checksum))
        return at

    def _take(self, opcode: int, content: bytes, start: int, end: int) -> None:
        if opcode == Opcode.CHUNK:
            data, checksummed = mcap.unpacked_chunk(content)
            self._take_chunk(data, _Block(start, end, True, checksummed))
        elif opcode == Opcode.MESSAGE:
            self._take_loose(content, start, end)
        elif opcode == Opcode.MESSAGE_INDEX:
            if len(content) != 6 + int.from_bytes(content[2:6], "little"):
                raise ValueError("an index has the wrong length")
        elif mcap.is_chunk(content, len(content)):
            raise ValueError("a chunk has another record's opcode")
        elif opcode == Opcode.ATTACHMENT:
            self.definitions.update(mcap.copied_definitions(content))
        elif opcode in (Opcode.SCHEMA, Opcode.CHANNEL):
            self.definitions.take(opcode, content)
        elif opcode == Opcode.METADATA:
            mcap.parsed(records.Metadata, content)
        elif opcode != Opcode.HEADER and opcode < _FIRST_PRIVATE_OPCODE:
            raise ValueError("there is no such record")

    def _take_chunk(self, data: bytes, block: _Block) -> None:
        found, definitions = mcap.split(data), Definitions()
        for record in found.others:
            definitions.take(*record)
        self.definitions.update(definitions)
        self.blocks.append(block)
        if len(found.times):
            self._count(block, found.channels.tolist(), int(found.times.min()), int(found.times.max()))

    def _take_loose(self, content: bytes, start: int, end: int) -> None:
        channel, log_time = MESSAGE.unpack_from(content)
        last = self.blocks[-1] if self.blocks else None
        if last is None or last.is_chunk or last.end != start or start - last.start > _LOOSE_BLOCK_BYTES:
            self.blocks.append(last := _Block(start, end, False))
        last.end = end
        self._count(last, [channel], log_time, log_time)

    def _count(self, block: _Block, channels: list[int], first_time: int, last_time: int) -> None:
        block.first_time, block.last_time = min(block.first_time, first_time), max(block.last_time, last_time)
        if not block.channels.issuperset(channels):
            present = block.channels.union(channels)
            block.channels = self._shared.setdefault(present, present)
        self.counts.setdefault((block.is_chunk, block.checksummed), Counter()).update(channels)


def _trusted_kinds(walk: _Walk, summary: Summary | None) -> list[tuple[bool, bool]]:
    """Return the kinds of block whose messages count, as keys of `walk.counts`."""
    kinds = list(walk.counts)
    if walk.checksum_holds is False and not walk.gaps:  # The damage may be in any block without its own checksum.
        return [(is_chunk, checksummed) for is_chunk, checksummed in kinds if checksummed]
    found = sum(counts.total() for counts in walk.counts.values())
    if walk.checksum_holds or (summary and summary.statistics and summary.statistics.message_count == found):
        return kinds
    # A message among chunks is most likely another record, whose opcode is damaged.
    return [(is_chunk, checksummed) for is_chunk, checksummed in kinds if is_chunk] or kinds


class McapFile(Storage):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with path.open("rb") as file:
            size = file.seek(0, 2)
            summary, walk = mcap.read_summary(file, size), _Walk(file, size)
            walk.run()
        kinds, self.reached_end = _trusted_kinds(walk, summary), walk.reached_end
        self._blocks = [each for each in walk.blocks if each.channels and (each.is_chunk, each.checksummed) in kinds]
        self.checksummed = bool(walk.checksum_holds) or all(block.checksummed for block in self._blocks)
        counts = sum((walk.counts[kind] for kind in kinds), Counter[int]())
        definitions = summary.definitions if summary else Definitions()
        definitions.update(walk.definitions)
        self._name_channels(definitions, counts)
        doubts = []
        if distrusted := sum(walk.counts[kind].total() for kind in walk.counts.keys() - kinds):
            doubts.append(f"{path.name} is damaged, and {distrusted:,} messages have no checksum to show them sound")
        if summary:
            self._judge_closed(walk, summary, counts, doubts)
        else:
            self._judge_unfinished(walk, doubts)
        if nameless := sum(count for channel, count in counts.items() if channel not in self._channels):
            self.lost.append(f"{nameless:,} messages in {path.name} belong to topics whose names are lost")

    def _name_channels(self, definitions: Definitions, counts: Counter[int]) -> None:
        self._channels: dict[int, int] = {}
        """Each channel's place in `kinds`."""
        encodings = {channel.message_encoding for channel in definitions.channels.values()}
        if encodings and "cdr" not in encodings:
            raise InputError(f"{self.path} holds {min(encodings)[:40]} messages; give a bag that ROS 2 recorded")
        for number, channel in sorted(definitions.channels.items()):
            if channel.schema_id in definitions.schemas or not channel.schema_id:
                name, message_type = channel.topic.removeprefix("/"), definitions.schemas.get(channel.schema_id, "")
                self._channels[number], notes = len(self.kinds), channel.metadata
                self.kinds.append((name, message_type))
                depth, node = queue_depth(notes.get(QOS_KEY, "")), notes.get(NODE_KEY, "")
                add_topic(self.topics, name, Contents(message_type, counts[number], depth, node))
                self.marks |= {key: notes[key] for key in MARKS if key in notes}

    def _gaps_text(self, gaps: list[tuple[int, int]]) -> list[str]:
        more = [f"nor can {len(gaps) - _MOST_GAPS:,} more places"] * (len(gaps) > _MOST_GAPS)
        return [self._gap_text(*gap) for gap in gaps[:_MOST_GAPS]] + more

    def _gap_text(self, start: int, end: int) -> str:
        after = max((block.last_time for block in self._blocks if block.start < start), default=None)
        before = min((block.first_time for block in self._blocks if block.start >= end), default=None)
        return f"bytes {start:,} to {end:,} of {self.path.name} cannot be read, {span(after, before)}"

    def _judge_unfinished(self, walk: _Walk, doubts: list[str]) -> None:
        gaps, name = list(walk.gaps), self.path.name
        unread = walk.size - gaps.pop()[0] if gaps and gaps[-1][1] == walk.size else 0
        self.lost += self._gaps_text(gaps) + doubts
        last = max((block.last_time for block in self._blocks), default=None)
        self.cut = f"{name} ends " + ("before its first message" if last is None else f"at {last / 1e9:.3f} s")
        self.cut += " without being closed" + f", and its last {unread:,} bytes cannot be read" * (unread > 0)

    def _judge_closed(self, walk: _Walk, summary: Summary, counts: Counter[int], doubts: list[str]) -> None:
        name, statistics = self.path.name, summary.statistics
        gaps = self._gaps_text(walk.gaps) + doubts
        missing = 0
        if statistics and not walk.checksum_holds:
            by_channel = Counter(statistics.channel_message_counts) - counts
            missing = max(statistics.message_count - counts.total(), by_channel.total())
        if statistics and missing:
            self.lost += [*gaps, f"{missing:,} of the {statistics.message_count:,} messages in {name} are lost"]
        elif gaps and not (statistics and self.checksummed):
            self.lost += gaps
        elif gaps or walk.checksum_holds is False or not summary.sound:
            self.harmless.append(f"{name} is damaged outside its messages")

    def batches(self, topics: Collection[str]) -> Iterator[Batch]:
        """Blocks may overlap in time, so a message waits until no later block can hold an earlier one."""
        wanted = {number: kind for number, kind in self._channels.items() if self.kinds[kind][0] in topics}
        kind_of = np.full(2**16, -1, np.int32)
        kind_of[list(wanted)] = list(wanted.values())
        blocks = [block for block in self._blocks if not block.channels.isdisjoint(wanted)]
        blocks.sort(key=lambda block: block.first_time)
        waiting: dict[int, Batch] = {}  # By their block's place in the file, which settles ties.
        with self.path.open("rb") as file:
            for block, following in zip_longest(blocks, blocks[1:]):
                waiting[block.start], due = self._read(file, block, kind_of), []
                for start, own in sorted(waiting.items()):
                    count = own.times.searchsorted(np.uint64(following.first_time)) if following else len(own.times)
                    due.append([column[:count] for column in own])
                    waiting[start] = Batch(*(column[count:] for column in own))
                    if count == len(own.times):
                        del waiting[start]
                yield _in_order(*map(np.concatenate, zip(*due, strict=True)))

    def _read(self, file: BinaryIO, block: _Block, kind_of: np.ndarray) -> Batch:
        file.seek(block.start)
        data = file.read(block.end - block.start)
        try:
            data = mcap.unpacked_chunk(data[RECORD.size :])[0] if block.is_chunk else data
            found = mcap.split(data)
        except UNREADABLE:
            raise InputError(f"{self.path} changed while it was being read; try again") from None
        chosen = (kinds := kind_of[found.channels]) >= 0
        bounds = zip(found.starts[chosen].tolist(), found.ends[chosen].tolist(), strict=True)
        return _in_order(kinds[chosen], found.times[chosen], np.array([data[a:b] for a, b in bounds], object))


def _in_order(kinds: np.ndarray, times: np.ndarray, data: np.ndarray) -> Batch:
    order = times.argsort(kind="stable")
    return Batch(kinds[order], times[order], data[order])
