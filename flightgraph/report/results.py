"""The folder and the closing text of a command that studies a vehicle or a log, and flies no scenario."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from flight_core.errors import BrokenRunError
from flightgraph.base import folder
from flightgraph.base.folder import REPORT_FILE, SUMMARY_FILE
from flightgraph.report.page import Banner, Section, Table, write_page


@contextmanager
def completing(directory: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BrokenRunError(f"cannot complete {directory}: {error.strerror}; make room, and try again") from None


def write_summary(directory: Path, summary: dict[str, Any]) -> dict[str, Any]:
    """Gives it as saved, with `directory` added."""
    with completing(directory):
        return dict(folder.write_summary(directory, summary), directory=directory)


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
