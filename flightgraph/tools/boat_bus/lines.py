"""CAN logs in text, as people save them. python-can's readers take no title or blank row, and drop a first line."""

import csv
import io
import re
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple, TextIO

import can

from flight_core.errors import InputError
from flightgraph.tools.boat_bus import candump

MAX_TITLE_LINES = 1000
MAX_LINE_CHARACTERS = 10_000
_BLANK = ' \t\r\n,;"'
_SPOILED = re.compile(r'"?#(N/A|[A-Z/0]+[!?]|#+)"?[,;\t]+"?\w')
"""A frame whose first cell a spreadsheet has lost. It is no comment."""
_COLUMNS = ("timestamp", "arbitration_id", "extended", "remote", "error", "dlc", "data")
_CSV_HEADER = re.compile(r'(?i:(?:.*[,;\t])?[ "]*arbitration.id[ "]*(?:[,;\t]|\s*$))')
_CSV_FIRST = re.compile(_CSV_HEADER.pattern + r'|[\s"]*[-+\d.,eE]+[\s"]*[,;\t][\s"]*\w+[\s"]*[,;\t]')


_ASC_TIME = re.compile(r"\s*([-+]?\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?)\s+(?=\d+\s|CANFD\s)")
_ASC_OWN = (
    r"(?i)\s*(//|date\s|base\s|(no\s+)?internal\s+events|(begin|end)\s+triggerblock|[-\d.,]+\s+Start of (meas|the rep))"
)


class _AsFile(io.TextIOBase):
    """Lines in the shape that python-can's readers ask of a file."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)

    def __next__(self) -> str:  # type: ignore[override]
        return next(self._lines)


def _file(lines: Iterable[str]) -> Any:
    return _AsFile(lines)


class Lines:
    """A file without its blank rows and `#` comments, and with plain spaces. It counts the lines that it gives."""

    def __init__(self, file: TextIO) -> None:
        self.number = 0
        """The number of the line that was given last."""
        self.given = 0
        """The count of lines that should each be a frame."""
        self.title = 0
        """The count of lines before the first frame, but for the format's own header."""
        self._lines = self._filled(file)

    def __iter__(self) -> Iterator[str]:
        return self._lines

    def __next__(self) -> str:
        return next(self._lines)

    def _filled(self, file: TextIO) -> Iterator[str]:
        while line := file.readline(MAX_LINE_CHARACTERS + 1):
            self.number += 1
            if len(line) > MAX_LINE_CHARACTERS:
                raise InputError(
                    f"line {self.number}: too long: the limit is {MAX_LINE_CHARACTERS:,} characters; remove it"
                )
            line = line if line.isascii() else re.sub(r"[^\S\n]", " ", line)
            if line.lstrip(_BLANK)[:1] not in "#" or _SPOILED.match(line):
                yield line

    def _counted(self, lines: Iterable[str], own: re.Pattern[str]) -> Iterator[str]:
        for line in lines:
            self.given += not own.match(line)
            yield line

    def skip_title(self, form: "Format") -> None:
        """Skip to the format's first line. Its header stands in for the lines before that."""
        title: list[str] = []
        for line in self._lines:
            if form.first.match(line):
                self.title = sum(not form.own.match(each) for each in title)
                self._lines = chain(form.header(title), self._counted(chain([line], self._lines), form.own))
                return
            title.append(line)
            if len(title) > MAX_TITLE_LINES:
                self._lines = iter(())
                return


def _asc_header(title: list[str]) -> list[str]:
    bases = [line for line in title if re.match(r"\s*base\s+(hex|dec)", line, re.IGNORECASE)]
    if any("relative" in line.lower() for line in bases):
        raise InputError("its timestamps are relative; export it with absolute ones")
    return [*bases, "The header ends here."]


def _asc_frames(lines: Lines) -> Iterator[can.Message]:
    """Read ASC frames, and their times here: python-can passes over a negative one, as before a trigger."""
    time_s = 0.0

    def untimed() -> Iterator[str]:
        nonlocal time_s
        for line in lines:
            if timed := _ASC_TIME.match(line):
                time_s, line = float(timed[1].replace(",", ".")), f"0.0 {line[timed.end() :]}"
            yield line

    for frame in can.ASCReader(_file(untimed())):
        frame.timestamp = time_s
        yield frame


def _trc_header(title: list[str]) -> list[str]:
    """Return a TRC header. python-can 4.3 needs a start, so 1970 stands in unless the file has its own."""
    return [";$STARTTIME=25569", *(line for line in title if line.lstrip().startswith(";$"))]


def _csv_frames(lines: Lines) -> Iterator[can.Message]:
    """Read python-can's columns, which its own reader takes only in its order and between commas."""
    if (first := next(lines, None)) is None:
        return
    rows = csv.reader(chain([first], lines), delimiter=max(";\t,", key=first.count), skipinitialspace=True, strict=True)
    names: Sequence[str] = _COLUMNS
    if _CSV_HEADER.match(first):
        names = [re.sub(r"[ -]", "_", cell.strip().lower()) for cell in next(rows)]
    if len(names) == len(_COLUMNS) and all(name not in _COLUMNS or _COLUMNS[i] == name for i, name in enumerate(names)):
        names = _COLUMNS  # Some may have other names, but none has moved.
    if missing := [name for name in _COLUMNS if name not in names]:
        raise InputError(f"the column `{missing[0]}` is missing; the columns are {', '.join(_COLUMNS)}")
    for time_s, identifier, extended, remote, error, length, data in map(itemgetter(*map(names.index, _COLUMNS)), rows):
        yield can.Message(
            float(time_s.replace(",", ".")),
            int(identifier, 16),
            is_extended_id=bool(float(extended)),
            is_remote_frame=bool(float(remote)),
            is_error_frame=bool(float(error)),
            dlc=int(float(length)),
            data=b64decode(data.strip(), validate=True),
        )


class Format(NamedTuple):
    read: Callable[[Lines], Iterable[can.Message]]
    first: re.Pattern[str]
    """How the first line after the title starts."""
    example: str
    header: Callable[[list[str]], list[str]] = lambda title: []
    own: re.Pattern[str] = re.compile("(?!)")
    """How a line starts that belongs to the format, and holds nothing from the bus."""

    def frames(self, lines: Lines) -> Iterable[can.Message]:
        lines.skip_title(self)
        return self.read(lines)


FORMATS = {
    ".log": Format(
        lambda lines: can.CanutilsLogReader(_file(candump.log_lines(lines))), candump.FIRST, candump.EXAMPLE
    ),
    ".csv": Format(_csv_frames, _CSV_FIRST, "1.25,0x11,0,0,0,3,AtsB", own=_CSV_HEADER),
    ".asc": Format(_asc_frames, _ASC_TIME, "1.250000 1 11 Rx d 3 02 DB 01", _asc_header, re.compile(_ASC_OWN)),
    ".trc": Format(
        lambda lines: can.TRCReader(_file(lines)),
        re.compile(r"\s*\d+\)?\s+-?[\d.]+\s"),
        "7 1250.000 DT 1 0011 Rx - 3 02 DB 01",
        _trc_header,
        re.compile(r"\s*;"),
    ),
}
