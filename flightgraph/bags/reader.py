"""Reads a rosbag2 bag, in MCAP or SQLite. Opening one checks all of it, and finds what a crash or damage has cost."""

import shutil
import sys
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import zstandard

from flight_core.errors import InputError
from flightgraph.bags.layout import BagMetadata, read_metadata, storage_files
from flightgraph.bags.mcap_file import McapFile
from flightgraph.bags.sqlite_file import SqliteFile, needs_recovery, recovered_copy
from flightgraph.bags.storage import (
    CUT_SHORT,
    LOST,
    MARKS,
    METADATA,
    REPLAYED,
    Batch,
    Contents,
    Message,
    Storage,
    add_topic,
)
from flightgraph.base.disk import write_error

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
"""The start of a message that rosbag2 compressed on its own. No CDR message starts this way."""


class Bag:
    """A bag's folder or one of its files. It gives only messages that pass the checksums which they have."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.topics: dict[str, Contents] = {}
        self.damage: list[str] = []
        """What cost messages before the bag's end, and no repair has yet dealt with."""
        self.harmless: list[str] = []
        """Damage that cost no message."""
        self._files: list[Storage] = []
        self._cut = ""
        stated = read_metadata(path) if path.is_dir() else None
        names = storage_files(path, stated) if path.is_dir() else [(path.name, path)]
        for name, file in names:
            if self._cut:  # Another file follows the one that ends early.
                self.damage.append(self._cut)
            self._cut = self._add(file) if file else f"{name} is missing"
        marks = {key: value for key, value in (stated.custom if stated else {}).items() if key in MARKS}
        for each in self._files:
            marks |= each.marks
        if path.is_dir():
            self._check_against_metadata(stated, [name for name, _ in names])

        self.lost = "; ".join(filter(None, [marks.get(LOST), *self.damage]))
        """What is missing before the bag's end, repaired since or not. Empty if nothing is."""
        marked = marks.get(CUT_SHORT, "")
        self.cut = self._cut or ("its recorder never closed it" if marked == "true" else marked)
        """Why the bag ends early, whether or not it has been repaired since. Empty if it does not."""
        self.shortfall = "; ".join(filter(None, [self.lost, self.cut]))
        """All that is missing, before the end and after it."""
        self.needs_repair = bool(self._cut or self.damage or self.harmless)
        """Whether other tools may refuse the bag as it is."""
        self.is_whole = not self.shortfall
        self.is_replayed = REPLAYED in marks
        self.is_empty = not any(topic.count for topic in self.topics.values())
        self.checksummed = all(file.checksummed for file in self._files)

    def _add(self, path: Path) -> str:
        """Return why the file ends early, if it does."""
        try:
            path = self._readable(path)
            file = SqliteFile(path) if _is_sqlite(path) else McapFile(path)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}; check the path and its permissions") from None
        self._files.append(file)
        self.damage += file.lost
        self.harmless += file.harmless
        for name, contents in file.topics.items():
            add_topic(self.topics, name, contents)
        return file.cut

    @cached_property
    def _scratch(self) -> Path:
        folder = tempfile.mkdtemp(prefix="flightgraph-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def _readable(self, path: Path) -> Path:
        """Return the file, or a temporary copy if it is compressed or SQLite has to recover it."""
        is_compressed = path.suffix.lower() == ".zstd"
        if not is_compressed and not (_is_sqlite(path) and needs_recovery(path)):
            return path
        with path.open("rb") as source:
            try:
                if not is_compressed:
                    return recovered_copy(path, Path(tempfile.mkdtemp(dir=self._scratch)))
                with (self._scratch / path.stem).open("wb") as target:
                    zstandard.ZstdDecompressor().copy_stream(source, target)
            except zstandard.ZstdError as error:  # Its one checksum is at its end, so nothing in it can be trusted.
                raise InputError(f"{path} is damaged: {error}; use another copy of it") from None
            except OSError as error:
                cure = "make room there, or set TMPDIR to another folder"
                raise write_error(error, f"cannot copy {path} to a temporary file: {error.strerror}; {cure}") from None
        return self._readable(self._scratch / path.stem)

    def _check_against_metadata(self, stated: BagMetadata | None, names: list[str]) -> None:
        found = Counter({(name, each.message_type): each.count for name, each in self.topics.items()})
        if stated and stated.counts == found and sorted(stated.files) == sorted(names):
            if self._cut and self._files and self._files[-1].path.name == names[-1] and self._files[-1].reached_end:
                self._cut = ""
                self.harmless.append(f"{names[-1]} is damaged outside its messages")
            return
        missing = stated.counts.total() - found.total() if stated else 0
        if missing > 0 and (self._cut or isinstance(self._files[-1], SqliteFile)):  # SQLite has no mark at its end.
            self._cut = f"{self._cut or names[-1] + ' ends early'}; {METADATA} counts {missing:,} more messages"
        elif not self._cut and not self.damage:
            self.harmless.append(f"{METADATA} is {'out of date' if stated else 'missing or cannot be read'}")

    def require_readable(self) -> None:
        """Refuse a bag that a crash or damage has left no message of."""
        if self.is_empty and not self.is_whole:
            raise InputError(f"{self.path} is damaged, and no message can be read: {self.shortfall}; use another copy")

    def require_undamaged(self) -> None:
        """Refuse a bag that has lost messages before its end, unless a repair has marked it."""
        self.require_readable()
        if self.damage:
            cure = "use another copy, or salvage the rest with `flightgraph report` for a run or `flightgraph csv`"
            raise InputError(f"{self.path} is damaged: {'; '.join(self.damage)}; {cure}")

    def warn(self) -> None:
        """Tell standard error what is wrong with the bag, if anything is."""
        for text in (
            self.lost and f"{self.path} has lost messages: {self.lost}",
            self.cut and f"{self.path} is cut short: {self.cut}",
            self.harmless and self.is_whole and f"{self.path}: {'; '.join(self.harmless)}; no message is affected",
        ):
            if text:
                print(f"Warning: {text}", file=sys.stderr)

    def messages(self, topics: Collection[str] | None = None) -> Iterator[Message]:
        """Yield the messages in the order of recording, in flat memory."""
        new = tuple.__new__
        for kinds, batch in self._batches(self.topics if topics is None else topics):
            rows = zip(*(column.tolist() for column in batch), strict=True)
            yield from [new(Message, kinds[kind] + (log_time, data)) for kind, log_time, data in rows]

    def by_topic(self, topics: Collection[str]) -> Iterator[dict[str, list[bytes]]]:
        """Yield the same messages more quickly: some at a time, as the bytes of each topic's in their order."""
        for kinds, batch in self._batches(topics):
            numbers = {name: number for number, (name, _) in enumerate(kinds)}  # A topic may have several channels.
            own = np.array([numbers[name] for name, _ in kinds])[batch.kinds]
            yield {kinds[each][0]: batch.data[own == each].tolist() for each in np.bincount(own).nonzero()[0]}

    def _batches(self, topics: Collection[str]) -> Iterator[tuple[list[tuple[str, str]], Batch]]:
        """Yield batches that have messages, none of them compressed, each with its file's kinds."""
        for file in self._files:
            for batch in file.batches(topics):
                for row in np.flatnonzero(batch.data.astype(f"S{len(_ZSTD_MAGIC)}") == _ZSTD_MAGIC):
                    batch.data[row] = decoded(self.path, file.kinds[batch.kinds[row]][0], _inflated, batch.data[row])
                if len(batch.data):
                    yield file.kinds, batch


def _is_sqlite(path: Path) -> bool:
    return path.suffix.lower() == ".db3"


def _inflated(data: bytes) -> bytes:
    return zstandard.ZstdDecompressor().decompressobj().decompress(data)


def open_bag(path: Path) -> Bag:
    """Open a bag that is sound as far as it goes. Raises InputError for any other."""
    bag = Bag(path)
    bag.require_undamaged()
    return bag


def read_bag(path: Path, topics: Collection[str] | None = None) -> Iterator[Message]:
    return open_bag(path).messages(topics)


def is_closed(path: Path) -> bool:
    """Return whether a bag's folder has its metadata, which a recorder writes last."""
    return read_metadata(path) is not None


def decoded(bag: Path, topic: str, decode: Callable[[Any], Any], data: Any) -> Any:
    try:
        return decode(data)
    except Exception as error:  # Bytes from a file can fail anywhere in the deserialiser.
        raise InputError(f"{bag}: a message on /{topic} is damaged: {error}") from None
