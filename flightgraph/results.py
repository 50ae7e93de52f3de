"""The folder and the closing text of a command that studies a vehicle or a log, and flies no scenario."""

import json
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from flight_core.errors import BrokenRunError
from flightgraph.report.page import Banner, Section, Table, write_page
from flightgraph.run import REPORT_FILE, SUMMARY_FILE

Out = str | os.PathLike[str] | None


def _plain(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def completing(directory: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BrokenRunError(f"cannot complete {directory}: {error.strerror}; make room, and try again") from None


def write_summary(directory: Path, summary: dict[str, Any]) -> dict[str, Any]:
    """Gives it as saved, with `directory` added."""
    saved = _plain(summary)
    with completing(directory):
        (directory / SUMMARY_FILE).write_text(json.dumps(saved, indent=1) + "\n", "utf-8")
    return dict(saved, directory=directory)


def write(
    directory: Path, title: str, summary: dict[str, Any], banner: Banner, sections: Sequence[Section]
) -> dict[str, Any]:
    """The report and the summary."""
    with completing(directory):
        write_page(directory / REPORT_FILE, title, banner, sections)
    return write_summary(directory, summary)


def aligned(table: Table) -> list[str]:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def paths(directory: Path) -> list[str]:
    return [f"report:  {directory / REPORT_FILE}", f"numbers: {directory / SUMMARY_FILE}"]
