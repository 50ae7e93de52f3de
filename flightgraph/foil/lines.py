"""CAN logs in text, as people save them. python-can's readers take no title or blank row, and drop a first line."""

import csv
import re
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple, TextIO

import can

from flight_core.errors import InputError

MAX_TITLE_LINES = 1000
MAX_LINE_CHARACTERS = 10_000
_BLANK = ' \t\r\n,;"'
_SPOILED = re.compile(r'"?#(N/A|[A-Z/0]+[!?]|#+)"?[,;\t]+"?\w')
"""A frame whose first cell a spreadsheet has lost. It is no comment."""
_COLUMNS = ("timestamp", "arbitration_id", "extended", "remote", "error", "dlc", "data")
_CSV_HEADER = re.compile(r'(?i:(?:.*[,;\t])?[ "]*arbitration.id[ "]*(?:[,;\t]|\s*$))')
_CSV_FIRST = re.compile(_CSV_HEADER.pattern + r'|[\s"]*[-+\d.,eE]+[\s"]*[,;\t][\s"]*\w+[\s"]*[,;\t]')


class Lines:
    """Stands in for the file, without its blank rows and `#` comments, and with plain spaces."""

    def __init__(self, file: TextIO) -> None:
        self.number = 0
        """Of the line that was given last."""
        self._lines = self._filled(file)

    def __iter__(self) -> Iterator[str]:
        return self._lines

    def __next__(self) -> str:
        return next(self._lines)

    def close(self) -> None:
        """The file is its opener's to close."""

    def _filled(self, file: TextIO) -> Iterator[str]:
        while line := file.readline(MAX_LINE_CHARACTERS + 1):
            self.number += 1
            if len(line) > MAX_LINE_CHARACTERS:
                raise InputError(
                    f"line {self.number}: too long: the limit is {MAX_LINE_CHARACTERS:,} characters; remove it"
                )
            line = line.replace("\N{NO-BREAK SPACE}", " ")
            if line.lstrip(_BLANK)[:1] not in "#" or _SPOILED.match(line):
                yield line

    def skip_title(self, first: re.Pattern[str], header: Callable[[list[str]], list[str]]) -> None:
        """Up to a line that starts as `first` does. `header` makes the lines that stand in for those before it."""
        title: list[str] = []
        for line in self._lines:
            if first.match(line):
                self._lines = chain(header(title), [line], self._lines)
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


def _trc_header(title: list[str]) -> list[str]:
    return [line for line in title if line.lstrip().startswith(";$")]


def _csv_frames(lines: Lines) -> Iterator[can.Message]:
    """python-can's columns, which its own reader takes only in its order and between commas."""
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
    read: Callable[[Any], Iterable[can.Message]]
    first: re.Pattern[str]
    """How the first line after the title starts."""
    example: str
    header: Callable[[list[str]], list[str]] = lambda title: []

    def frames(self, lines: Lines) -> Iterable[can.Message]:
        lines.skip_title(self.first, self.header)
        return self.read(lines)


FORMATS = {
    ".log": Format(can.CanutilsLogReader, re.compile(r"\s*\([-+\d]"), "(1.250000) can0 011#02DB01"),
    ".csv": Format(_csv_frames, _CSV_FIRST, "1.25,0x11,0,0,0,3,AtsB"),
    ".asc": Format(
        can.ASCReader, re.compile(r"\s*\d+\.\d+\s+(\d+|CANFD)\s"), "1.250000 1 11 Rx d 3 02 DB 01", _asc_header
    ),
    ".trc": Format(
        can.TRCReader, re.compile(r"\s*\d+\)?\s+[\d.]+\s"), "7 1250.000 DT 1 0011 Rx - 3 02 DB 01", _trc_header
    ),
}
