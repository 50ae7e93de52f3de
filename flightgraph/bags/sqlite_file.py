"""Reads one SQLite file of rosbag2, and the rows before and after any damage. SQLite has no checksums."""

import os
import shutil
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from flightgraph.bags.storage import QOS_KEY, Batch, Contents, Storage, add_topic, queue_depth, span

_JOURNALS = ("-wal", "-journal")
"""Endings of the files in which a recorder that was killed leaves its last changes."""
_UNREADABLE = (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError)
_ROWS = "SELECT id, topic_id, timestamp, data FROM messages"
_ROW_FROM = f"{_ROWS} WHERE id >= ? ORDER BY id LIMIT 1"
_MOST_GAPS = 1000
_BATCH_BYTES = 2**20


def _journals(path: Path) -> list[Path]:
    return [each for ending in _JOURNALS if (each := Path(f"{path}{ending}")).is_file()]


def _torn_bytes(path: Path) -> int:
    """Return how much there is of a last page that is not whole. SQLite would read the rest of it as zeros."""
    with path.open("rb") as file:
        stated = int.from_bytes(file.read(18)[16:], "big")
        return file.seek(0, 2) % (stated if stated > 1 else 65_536)


def needs_recovery(path: Path) -> bool:
    return bool(_journals(path) or _torn_bytes(path))


def recovered_copy(path: Path, folder: Path) -> Path:
    """Copy the file into the folder, with whole pages only, and let SQLite apply its journal there."""
    for each in (*_journals(path), path):
        copy = Path(shutil.copyfile(each, folder / each.name))
    os.truncate(copy, copy.stat().st_size - _torn_bytes(copy))
    if _journals(copy):
        with closing(sqlite3.connect(copy)) as database, suppress(*_UNREADABLE):
            database.execute("PRAGMA journal_mode = DELETE")
    return copy


def _batch(rows: list[tuple[int, int, bytes]]) -> Batch:
    kinds, times, data = zip(*rows, strict=True)
    return Batch(np.array(kinds), np.array(times), np.array(data, object))


class SqliteFile(Storage):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._named: dict[int, tuple[str, str]] = {}
        self._stretches: list[tuple[int, int]] | None = None
        """The first and last id of each run of rows that can be read, if the file is damaged."""
        try:
            with closing(self._connect()) as database:
                self._survey(database)
        except _UNREADABLE as error:
            self.topics.clear()
            self.cut = f"{path.name} has no table of topics that can be read ({error})"

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(f"{self.path.absolute().as_uri()}?immutable=1", uri=True)
        database.execute("PRAGMA trusted_schema = OFF")
        database.execute("PRAGMA writable_schema = ON")  # Or SQLite refuses a file that is shorter than it says.
        return database

    def _survey(self, database: sqlite3.Connection) -> None:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        if not {"topics", "messages"} <= tables:
            raise sqlite3.DatabaseError("it is not a rosbag2 file")
        cursor = database.execute("SELECT * FROM topics ORDER BY id")
        topics = [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in cursor]
        self._named = {
            row.get("id", 0): (str(row.get("name")).removeprefix("/"), str(row.get("type"))) for row in topics
        }
        self.kinds = list(self._named.values())
        counts = self._count_if_sound(database)
        if counts is None:
            counts = self._count_salvage(database)
        for row, (number, (name, message_type)) in zip(topics, self._named.items(), strict=False):
            add_topic(self.topics, name, Contents(message_type, counts[number], queue_depth(str(row.get(QOS_KEY)))))

    def _count_if_sound(self, database: sqlite3.Connection) -> Counter[int] | None:
        with suppress(*_UNREADABLE):
            if database.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]:
                typed = "typeof(timestamp) = 'integer' AND typeof(data) = 'blob'"
                counts = database.execute(f"SELECT iif({typed}, topic_id, NULL), count(*) FROM messages GROUP BY 1")
                if (found := Counter(dict(counts.fetchall()))).keys() <= self._named.keys():
                    return found
        return None

    def _count_salvage(self, database: sqlite3.Connection) -> Counter[int]:
        """Read the rows in the order of their ids, and step over those that cannot be read."""
        counts, times, name = Counter[int](), [], self.path.name
        self._stretches = stretches = list[tuple[int, int]]()
        first: int | None = 0
        while first is not None and len(stretches) < _MOST_GAPS:
            last = first - 1
            for last, topic, log_time, _ in self._sound_rows(database, first):
                counts[topic] += 1
                if not stretches or stretches[-1][1] != last - 1:
                    stretches.append((last, last))
                    times.append((log_time, log_time))
                stretches[-1], times[-1] = (stretches[-1][0], last), (times[-1][0], log_time)
            first = self._next_sound_id(database, last + 1)
        ends = [(0, None), *((ids[1], time[1]) for ids, time in zip(stretches, times, strict=True))]
        for (last, after), (first, _), (before, _) in zip(ends, stretches, times, strict=False):
            if first > last + 1:
                self.lost.append(f"{first - last - 1:,} messages in {name} cannot be read, {span(after, before)}")
        self.cut = f"{name} is damaged or short, and may have lost messages {span(ends[-1][1], None)}"
        return counts

    def _sound_rows(self, database: sqlite3.Connection, first: int) -> Iterator[tuple[Any, ...]]:
        """Yield rows from this id on, up to the first that cannot be read.

        Each is fetched alone, because a cursor reads one row ahead and drops the present one if that fails.
        """
        with suppress(*_UNREADABLE, OverflowError):
            while rows := database.execute(_ROW_FROM, (first,)).fetchall():
                number, topic, log_time, data = rows[0]
                if number < first or topic not in self._named or (type(log_time), type(data)) != (int, bytes):
                    return
                yield rows[0]
                first = number + 1

    def _next_sound_id(self, database: sqlite3.Connection, failed: int) -> int | None:
        """Return where rows can be read again. It tries ids ever further on, and then halves the way back."""

        def has_sound_row(number: int) -> bool:
            return next(self._sound_rows(database, number), None) is not None

        def is_past_the_damage(number: int) -> bool:
            with suppress(*_UNREADABLE, OverflowError):
                return has_sound_row(number) or not database.execute(_ROW_FROM, (number,)).fetchall()
            return False

        bad, good = failed, next(filter(is_past_the_damage, (failed + 2**power for power in range(40))), None)
        while good is not None and good - bad > 1:
            middle = (bad + good) // 2
            bad, good = (bad, middle) if is_past_the_damage(middle) else (middle, good)
        return good if good is not None and has_sound_row(good) else None

    def batches(self, topics: Collection[str]) -> Iterator[Batch]:
        wanted = {number: kind for kind, (number, (name, _)) in enumerate(self._named.items()) if name in topics}
        if not self.topics:
            return
        rows, size = [], 0
        with closing(self._connect()) as database:
            for _, topic, log_time, data in self._rows(database):
                if topic in wanted:
                    rows.append((wanted[topic], log_time, data))
                    if (size := size + len(data) + 100) > _BATCH_BYTES:
                        yield _batch(rows)
                        rows, size = [], 0
        if rows:
            yield _batch(rows)

    def _rows(self, database: sqlite3.Connection) -> Iterator[tuple[Any, ...]]:
        if self._stretches is None:
            yield from database.execute(f"{_ROWS} ORDER BY timestamp, id")
        for first, last in self._stretches or ():
            yield from islice(self._sound_rows(database, first), last - first + 1)
