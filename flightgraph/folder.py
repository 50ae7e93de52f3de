"""A run's folder: making it before the flight, and completing it afterwards."""

import itertools
import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path

from flight_core.errors import BrokenRunError, InputError
from flightgraph.graph import Graph
from flightgraph.report import write_report
from flightgraph.run import BAG, REPORT_FILE, SCENARIO_FILE, SUMMARY_FILE, Run, load
from flightgraph.scenario.document import dump
from flightgraph.summary import summarise, verdict_text

REPORT_SAMPLES = 4000


def _fresh_folder(name: str) -> Path:
    stem = f"{re.sub(r'[^A-Za-z0-9_-]+', '_', name)[:60]}-{time.strftime('%Y%m%d-%H%M%S')}"
    for count in itertools.count(1):
        directory = Path("runs") / (stem if count == 1 else f"{stem}-{count}")
        with suppress(FileExistsError):
            directory.mkdir(parents=True)
            break
    return directory


def create(graph: Graph, out: str | os.PathLike[str] | None) -> Path:
    """With the resolved scenario in it. By default it is a new folder under runs/."""
    try:
        directory = Path(out).expanduser() if out else _fresh_folder(graph.name)
        directory.mkdir(parents=True, exist_ok=True)
        if any(directory.iterdir()):
            raise FileExistsError
        with (directory / SCENARIO_FILE).open("x", encoding="utf-8") as file:
            file.write(dump(graph.document))
    except FileExistsError:
        raise InputError(
            f"{out} exists and is not an empty folder; a run is never overwritten, so choose another"
        ) from None
    except OSError as error:
        raise InputError(
            f"cannot write to {out or 'runs'}: {error.strerror}; choose another folder with --out"
        ) from None
    return directory


def conclude(directory: Path, problem: str | None = None) -> Run:
    """Write the summary and the report from the bag. `problem` says what broke the run, if anything did."""
    run = load(directory, REPORT_SAMPLES)
    run.summary = summarise(run, problem or run.summary.get("reason"))
    try:
        (directory / SUMMARY_FILE).write_text(json.dumps(run.summary, indent=2) + "\n")
        write_report(run, directory / REPORT_FILE)
    except OSError as error:
        cure = f"{error.strerror}; make room, then run `flightgraph report {directory}`"
        raise BrokenRunError(f"{problem + '; ' if problem else ''}cannot complete {directory}: {cure}") from None
    return run


def closing_text(run: Run) -> str:
    assert run.directory is not None
    files = {"bag": run.directory / BAG, "report": run.directory / REPORT_FILE}
    return "\n".join(
        [verdict_text(run.summary), *(f"{name + ':':8}{path}" for name, path in files.items() if path.exists())]
    )
