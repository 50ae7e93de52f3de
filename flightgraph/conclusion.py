"""Ends a flight's folder: closes its bag, and writes its summary and report from that."""

import os
from pathlib import Path

import numpy as np

from flight_core.errors import BrokenRunError, InputError
from flight_core.status import OUTCOME
from flightgraph.bags.reader import REPLAYED, is_closed, is_marked
from flightgraph.bags.repair import repair
from flightgraph.foil.record import CAN_LOG, write_can_logs
from flightgraph.folder import BAG, REPORT_FILE, SCENARIO_FILE, scenario_of, write_summary
from flightgraph.judge.decision import BROKEN
from flightgraph.replay import repro
from flightgraph.report import write_report
from flightgraph.run import Run, load
from flightgraph.summary import exit_status, summarise, verdict_text
from flightgraph.wire import TRUTH

REPORT_SAMPLES = 4000


def _went_invalid(run: Run, vehicle: str) -> bool:
    """The verdict misses a violation after an earlier outcome, and the last true state one before a reset."""
    verdicts, truth = (run.series.get(run.scenario.path(vehicle, topic)) for topic in ("verdict", TRUTH))
    return bool(
        (verdicts and OUTCOME.invalid_state in verdicts.value.outcome)
        or (truth and np.isnan(truth.value.position.x[-1]))
    )


def _violation(run: Run, directory: Path, import_blocks: bool) -> str | None:
    """Names the invariant that a plant broke, if one did, and leaves the repro file."""
    path, crafts = directory / repro.REPRO_FILE, run.scenario.crafts
    if not any(_went_invalid(run, craft.name) for craft in crafts):
        return None
    try:
        if not path.exists():
            may_replay = import_blocks or not any(craft.plugins for craft in crafts)
            if not may_replay or (found := repro.find(directory)) is None:
                return "the true state is not valid"
            scratch = path.with_suffix(".tmp")
            scratch.write_text(repro.to_json(found))
            scratch.replace(path)
        return str(repro.load(path))
    except (InputError, BrokenRunError) as error:
        return f"the true state is not valid, and the step cannot be traced: {error}"


def report_again(directory: Path) -> Run:
    """Of a folder that someone else may have made, so without running its blocks."""
    if (directory / REPORT_FILE).is_file() and not (directory / BAG).exists():
        raise InputError(
            f"{directory} has no bag; this takes a flight's folder, and a sweep or calibration writes its own report"
        )
    scenario_of(directory)
    if is_marked(directory / BAG, REPLAYED):
        raise InputError(f"{directory} is a replay, whose loop was open, so it has no verdict; fly its {SCENARIO_FILE}")
    if not os.access(directory, os.W_OK):
        raise InputError(f"cannot write to {directory}; copy the run to a folder of your own")
    return conclude(directory, import_blocks=False)


def conclude(directory: Path, problem: str | None = None, import_blocks: bool = True) -> Run:
    """Close the bag if its recorder did not, and write the summary and the report from it.

    `problem` says what broke the run, if anything did. Tracing a violation builds the graph, which
    imports the user's blocks unless that is forbidden.
    """
    if problem and not any((directory / BAG).glob("*.mcap")):
        raise BrokenRunError(f"{problem}; nothing was recorded")
    repair(directory / BAG)
    run = load(directory, REPORT_SAMPLES)
    # A summary made while the flight was still going is out of date.
    if run.summary.get("outcome") == BROKEN and run.summary.get("cut_short") != run.complete:
        problem = problem or run.summary.get("reason")
    try:
        run.summary = summarise(run, problem, _violation(run, directory, import_blocks))
        write_summary(directory, run.summary)
        write_can_logs(run, directory)
        write_report(run, directory / REPORT_FILE)
    except OSError as error:
        cure = f"{error.strerror}; make room, then run `flightgraph report {directory}`"
        raise BrokenRunError(f"{problem + '; ' if problem else ''}cannot complete {directory}: {cure}") from None
    return run


def closing_text(run: Run) -> str:
    assert run.directory is not None
    names = {"bag": BAG, "frames": CAN_LOG, "report": REPORT_FILE, "repro": repro.REPRO_FILE}
    lines = [
        f"{label + ':':8}{run.directory / name}" for label, name in names.items() if (run.directory / name).exists()
    ]
    if not is_closed(run.directory / BAG):
        lines.append(
            f"The bag is not closed, so other tools may refuse it; `flightgraph report {run.directory}` tries again"
        )
    return "\n".join([verdict_text(run.summary), *lines])


def announce(run: Run) -> int:
    """Prints the closing text, and gives the exit status."""
    print(closing_text(run))
    return exit_status(run.summary)
