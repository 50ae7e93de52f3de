"""Reads the boat's frames out of any log that python-can reads."""

import csv
import gzip
import logging
import math
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import can
import numpy as np

from flight_core.errors import InputError
from flightgraph.base import filetypes
from flightgraph.base.document import at
from flightgraph.features.boat.can_log import CAN_LOG
from flightgraph.features.boat.frames import FrameClassifier
from flightgraph.scenario.world import MAX_DURATION_S
from flightgraph.tools.boat_bus.lines import FORMATS, MAX_TITLE_LINES, Format, Lines

MAX_BYTES = 20_000_000_000
MAX_FRAMES = 50_000_000
"""The most frames of the boat's own. A day has under 10 million."""
_BACK_S = 1.0
"""Frames may be out of order by this much, as when two interfaces share a log."""
_LATEST_S = 1e10
"""The year 2286."""
_MOST_WHOLE_TIMES = 20
_CUT_SHORT = (ValueError, IndexError, EOFError, csv.Error)
ENDINGS = (".asc", ".blf", ".csv", ".db", ".log", ".mf4", ".trc")
"""The endings that python-can reads and writes. Its own list of them moved between releases."""
_TYPES = (filetypes.CANDUMP, filetypes.CAN_LOG, filetypes.BLF)


class Log:
    """The boat's frames from a CAN log or a run's folder, kept packed and in order of time."""

    def __init__(self, path: Path) -> None:
        self.path = path / CAN_LOG if path.is_dir() else path
        self.classifier = FrameClassifier()
        self.notes: list[str] = []
        self.start_s, self.end_s = math.inf, -math.inf
        self._times, self._payloads, self._kinds = array("d"), array("Q"), array("B")
        self._shapes: dict[tuple[str, int], int] = {}
        with at(self.path), filetypes.expecting(self.path, "a CAN log", *_TYPES, filetypes.CSV):
            self._read()

    def _read(self) -> None:
        zipped = self.path.suffix.lower() == ".gz"
        ending = (self.path.with_suffix("") if zipped else self.path).suffix.lower()
        if (
            ending not in ENDINGS
            and filetypes.likely_type(self.path, filetypes.head_of(self.path)) == filetypes.CANDUMP
        ):
            ending = ".log"
        if ending not in ENDINGS:
            raise InputError(
                f"the format is told by the name's ending, which must be one of {', '.join(ENDINGS)}; candump's is .log"
            )
        logging.getLogger("can").setLevel(logging.ERROR)  # It warns of each line that it skips, which is counted here.
        opener: Any = gzip.open if zipped else open
        try:
            if self.path.stat().st_size > MAX_BYTES:
                raise InputError(f"too large: the limit is {MAX_BYTES // 10**9} GB; split it")
            file = opener(self.path, "rt", encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}; check the path") from None
        with file:
            if ending in FORMATS:
                self._read_text(FORMATS[ending], Lines(file))
            else:
                self._read_binary()
        if len(self._times) > _MOST_WHOLE_TIMES and all(map(float.is_integer, self._times)):
            raise InputError(
                "its times are whole numbers, as if in milliseconds or rounded by a spreadsheet; "
                "give seconds with their decimals"
            )

    def _read_text(self, form: Format, lines: Lines) -> None:
        example = f"in UTF-8, a frame's line is like `{form.example}`"
        try:
            for frame in form.frames(lines):
                self._add(frame)
        except InputError:
            raise
        except Exception as error:  # Each format fails in its own way.
            number = lines.number
            if not (self._count and isinstance(error, _CUT_SHORT) and _is_spent(lines)):
                raise InputError(f"line {number}: {_damaged(error)}; mend or remove that; {example}") from None
            self.notes.append("The log's last line is cut short, and was left out.")
            lines.given -= 1
        if lines.title:
            self.notes.append(f"Lines before the first frame that were left out as a title: {lines.title:,}.")
        if self._count and (others := lines.given - self._count) > 0:
            self.classifier.ignored["non-frame"] = others
        if not self._count:
            raise InputError(f"it holds no frames within {MAX_TITLE_LINES:,} lines, the limit of a title; {example}")

    def _read_binary(self) -> None:
        try:
            reader: Any = can.LogReader(self.path)
            with reader:
                for frame in reader:
                    self._add(frame)
                if self.path.suffix.lower() == ".blf" and (lost := reader.file_size - self.path.stat().st_size) > 0:
                    self.notes.append(f"The log is cut short: its last {lost:,} bytes are missing.")
        except InputError:
            raise
        except NotImplementedError as error:  # It names the package that the format needs.
            raise InputError(str(error)) from None
        except Exception as error:
            raise InputError(f"after {self._count:,} frames: {_damaged(error)}; save it again") from None
        if not self._count:
            raise InputError("it holds no frames; check that it is in the format that its name says")

    @property
    def _count(self) -> int:
        return self.classifier.known.total() + self.classifier.ignored.total()

    def _add(self, frame: can.Message) -> None:
        time_s = frame.timestamp
        if not self.start_s <= time_s <= self.end_s:
            self._extend_to(time_s)
        elif time_s < self.end_s - _BACK_S:
            raise self._jump(time_s)
        if name := self.classifier.name_of(frame):
            self._times.append(time_s)
            self._payloads.append(int.from_bytes(frame.data, "little"))
            self._kinds.append(self._shapes.setdefault((name, frame.dlc), len(self._shapes)))
            if len(self._times) > MAX_FRAMES:
                raise InputError(f"too large: the limit is {MAX_FRAMES:,} of the boat's frames; split it")

    def _extend_to(self, time_s: float) -> None:
        if not abs(time_s) < _LATEST_S:
            raise InputError(f"{time_s:g} is not a time in seconds; if the log counts milliseconds, convert them")
        if not self.end_s - _BACK_S <= time_s <= self.start_s + MAX_DURATION_S:
            raise self._jump(time_s)
        self.start_s, self.end_s = min(self.start_s, time_s), max(self.end_s, time_s)

    def _jump(self, time_s: float) -> InputError:
        return InputError(
            f"its clock goes from {self.end_s:.3f} s to {time_s:.3f} s; a log must run forwards, "
            f"for at most {MAX_DURATION_S / 3600:g} hours, so split it there"
        )

    def __iter__(self) -> Iterator[tuple[float, str, bytes]]:
        """Yield each frame's time, name and data."""
        shapes = list(self._shapes)
        for index in np.argsort(self._times, kind="stable"):
            name, length = shapes[self._kinds[index]]
            yield self._times[index], name, self._payloads[index].to_bytes(length, "little")


def _damaged(error: Exception) -> str:
    return f"damaged, or not in the format that its name says ({str(error)[:200]})"


def _is_spent(lines: Lines) -> bool:
    try:
        return next(lines, None) is None
    except (OSError, EOFError, ValueError):
        return False
