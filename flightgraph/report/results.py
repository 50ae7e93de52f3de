"""The folder and the closing text of a command that studies a vehicle or a log, and flies no scenario."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from flightgraph.base import disk, folder
from flightgraph.base.folder import REPORT_FILE, SUMMARY_FILE
from flightgraph.report.page import Banner, Section, Table, write_page


def completing(directory: Path) -> AbstractContextManager[None]:
    return disk.writing(f"cannot complete {directory}", "make room, and try again")


def write_summary(directory: Path, summary: dict[str, Any]) -> dict[str, Any]:
    """Write summary.json, and return it as saved, with `directory` added."""
    with completing(directory):
        return dict(folder.write_summary(directory, summary), directory=directory)


def write(
    directory: Path, title: str, summary: dict[str, Any], banner: Banner, sections: Sequence[Section]
) -> dict[str, Any]:
    """Write the report and the summary, and return the summary."""
    with completing(directory):
        write_page(directory / REPORT_FILE, title, banner, sections)
    return write_summary(directory, summary)


def aligned(table: Table) -> list[str]:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def paths(directory: Path) -> list[str]:
    return [f"report:  {directory / REPORT_FILE}", f"numbers: {directory / SUMMARY_FILE}"]
