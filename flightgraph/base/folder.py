"""A command's output folder: the names in it, and making one without ever overwriting another."""

import itertools
import json
import math
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from flight_core.errors import InputError
from flightgraph.base import disk
from flightgraph.base.document import at, dump
from flightgraph.base.filetypes import refuse_known

SCENARIO_FILE, SUMMARY_FILE, REPORT_FILE, BAG = "scenario.yaml", "summary.json", "report.html", "bag"

Out = str | os.PathLike[str] | None


def _fresh_folder(name: str) -> Path:
    stem = f"{re.sub(r'[^A-Za-z0-9_-]+', '_', name)[:60]}-{time.strftime('%Y%m%d-%H%M%S')}"
    for count in itertools.count(1):
        directory = Path("runs") / (stem if count == 1 else f"{stem}-{count}")
        with suppress(FileExistsError):
            directory.mkdir(parents=True)
            break
    return directory


@contextmanager
def making(out: Out) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise InputError(
            f"{out} exists and is not an empty folder; a run is never overwritten, so choose another"
        ) from None
    except OSError as error:
        message = f"cannot write to {out or 'runs'}: {error.strerror}; choose another folder with --out"
        raise disk.write_error(error, message) from None


def empty_folder(out: str | os.PathLike[str]) -> Path:
    with making(out):
        directory = Path(out).expanduser()
        directory.mkdir(parents=True, exist_ok=True)
        if any(directory.iterdir()):
            raise FileExistsError
    return directory


def new(name: str, out: Out) -> Path:
    """Return an empty folder for a command's files, by default a new one under runs/."""
    with making(out):
        return empty_folder(out) if out else _fresh_folder(name)


def create(name: str, document: dict[str, Any], out: Out) -> Path:
    """Return a new folder with the resolved scenario in it, by default under runs/."""
    directory = new(name, out)
    with making(out):
        with (directory / SCENARIO_FILE).open("x", encoding="utf-8") as file:
            file.write(dump(document))
        disk.sync(directory / SCENARIO_FILE, directory, directory.parent)  # The bag is of little use without it.
    return directory


def scenario_of(directory: Path) -> Path:
    if not (directory / SCENARIO_FILE).is_file():
        with at(directory):
            refuse_known(directory, "a run's folder")
        raise InputError(f"{directory} is not a run: it has no {SCENARIO_FILE}; give the folder that `fly` wrote")
    return directory / SCENARIO_FILE


def _plain(value: Any) -> Any:
    """Convert a value to what JSON can hold: lists for arrays and tuples, and None for NaN and infinity."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_summary(directory: Path, summary: dict[str, Any]) -> dict[str, Any]:
    """Write summary.json, and return the summary as it was saved."""
    saved: dict[str, Any] = _plain(summary)
    disk.replace_text(directory / SUMMARY_FILE, json.dumps(saved, indent=2) + "\n")
    return saved
