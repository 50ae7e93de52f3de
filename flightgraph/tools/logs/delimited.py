"""Named columns of numbers from a CSV file, plain or gzipped."""

import csv
import gzip
import itertools
import math
import zlib
from array import array
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from flight_core.errors import InputError

MAX_ROWS, MAX_BYTES = 5_000_000, 2_000_000_000
_MAX_LINE = 100_000
_HEADER_WITHIN = 30
_DELIMITERS = ",;\t|"
_BLANK = {"", "na", "n/a", "#n/a", "null", "none", "-"}


def check_size(size: int) -> None:
    """Refuse a log that is too large once it is unpacked. Bags have a limit of their own."""
    if size > MAX_BYTES:
        raise InputError(f"too large: the limit is {MAX_BYTES // 10**9} GB; split it")


def _lines(file: IO[str]) -> Iterator[str]:
    size = 0
    for count, line in enumerate(iter(lambda: file.readline(_MAX_LINE), "")):
        if len(line) == _MAX_LINE or count > MAX_ROWS:
            raise InputError(f"too large: the limits are {MAX_ROWS:,} lines of {_MAX_LINE:,} characters; split it")
        check_size(size := size + len(line))
        if "\0" in line:
            raise InputError("not readable as text; save it as CSV in UTF-8")
        yield line


@contextmanager
def _opened(path: Path) -> Iterator[Iterator[str]]:
    try:
        check_size(path.stat().st_size)
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        with opener(path, "rt", encoding="utf-8-sig", errors="replace", newline="") as file:
            yield _lines(file)
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}; check the file") from None


def folded(name: str) -> str:
    return " ".join(name.strip().lstrip("#").split()).casefold()


def _headers(lines: Iterator[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each way to read each of the first lines as a header."""
    for number, line in enumerate(itertools.islice(lines, _HEADER_WITHIN), 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            yield number, delimiter, [folded(cell) for cell in cells]


def names(path: Path) -> set[str]:
    """Return all that might be a column's name, folded."""
    with _opened(path) as lines:
        return {name for _, _, header in _headers(lines) for name in header}


def _number(cell: str, delimiter: str, name: str, line: int) -> float:
    try:
        return math.nan if cell.strip().casefold() in _BLANK else float(cell.replace(",", ".", delimiter != ","))
    except ValueError:
        raise InputError(f"line {line}: {name} is {cell[:40]!r}, which is not a number; mend or remove it") from None


def _numbers(cells: dict[str, str], delimiter: str, line: int) -> list[float]:
    """Read the numbers of a row that has blanks or decimal commas."""
    numbers = [_number(cell, delimiter, name, line) for name, cell in cells.items()]
    if "," in (text := "".join(cells.values())) and "." in text:
        raise InputError(f"line {line} has numbers with , and with . so one may mark thousands; save it without those")
    return numbers


def columns(path: Path, wanted: Collection[str]) -> dict[str, np.ndarray]:
    """Read the wanted columns. An empty cell is NaN, and so is all of a last row that was cut short."""
    with _opened(path) as lines:
        found = next((each for each in _headers(lines) if set(map(folded, wanted)) <= set(each[2])), None)
        if found is None:
            raise InputError(f"no header line has all of {', '.join(wanted)}; check the map's columns")
        first, delimiter, header = found
        if twice := [name for name in wanted if header.count(folded(name)) > 1]:
            raise InputError(f"line {first}: there are two columns {twice[0]}; rename one")
        places, numbers = {name: header.index(folded(name)) for name in wanted}, array("d")
        width, short_line = max(index for index, name in enumerate(header) if name) + 1, 0
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for row in rows:
            line = first + rows.line_num
            if not any(map(str.strip, row)) or row[0].startswith("#"):
                continue
            if short_line or any(map(str.strip, row[len(header) :])):
                raise InputError(
                    f"line {short_line or line} does not have the header's {width} cells; mend or remove it"
                )
            if len(row) < width:
                short_line = line
                continue
            try:
                numbers.extend([float(row[place]) for place in places.values()])
            except ValueError:
                cells = {name: row[place] for name, place in places.items()}
                if any(folded(cell) != header[places[name]] for name, cell in cells.items()):  # Not the header again.
                    numbers.extend(_numbers(cells, delimiter, line))
    if not numbers:
        raise InputError("it has a header but no rows; check the file")
    numbers.extend([math.nan] * len(places) * bool(short_line))
    return dict(zip(places, np.frombuffer(numbers).reshape(-1, len(places)).T, strict=True))
