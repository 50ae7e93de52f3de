"""Ends a flight's folder: closes its bag, and writes its summary and report from that."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from flight_core.errors import BrokenRunError, InputError
from flight_core.status import OUTCOME
from flightgraph.bags.layout import has_storage
from flightgraph.bags.reader import Bag, is_closed
from flightgraph.bags.repair import originals, repair, undo_unfinished_repair
from flightgraph.base import disk
from flightgraph.base.folder import BAG, REPORT_FILE, SCENARIO_FILE, SUMMARY_FILE, scenario_of, write_summary
from flightgraph.engines.instance import Instance
from flightgraph.engines.playback.feed import Feed, runnable
from flightgraph.engines.playback.source import FlawError, Recorded
from flightgraph.features.catalog import CATALOG
from flightgraph.graph.wire import TRUTH
from flightgraph.report import write_report
from flightgraph.runs.decision import BROKEN
from flightgraph.runs.run import Run, run_of
from flightgraph.runs.summary import exit_status, summarise, verdict_text
from flightgraph.scenario import inputs

REPORT_SAMPLES = 4000


def _went_invalid(run: Run, vehicle: str) -> bool:
    """Return whether the true state went invalid. An earlier outcome hides it in the verdict, a reset in the state."""
    verdicts, truth = (run.find(vehicle, topic) for topic in ("verdict", TRUTH))
    return bool(
        (verdicts and OUTCOME.invalid_state in verdicts.value.outcome)
        or (truth and np.isnan(truth.value.position.x[-1]))
    )


def _plant_steps(directory: Path) -> Iterator[tuple[int, Instance]]:
    """Replay the plants, and give each one after each tick."""
    recorded = Recorded(directory, trust=True, quiet=True)
    feed = Feed(recorded, [node for node in runnable(recorded.graph) if node.block.name == "plant"])
    with suppress(FlawError):
        for stretch in feed.stretches:
            feed.load(stretch)
            while (tick := feed.machine.tick) < stretch.end:
                feed.advance(tick + 1)
                yield from ((tick, node.current(0)) for node in feed.machine.nodes)
            feed.today(stretch)


def _violation(run: Run, directory: Path, import_blocks: bool) -> str | None:
    """Name the invariant that a plant broke, if one did."""
    if not (kinds := [CATALOG.kinds[craft.kind] for craft in run.scenario.crafts if _went_invalid(run, craft.name)]):
        return None
    may_replay = import_blocks or not run.scenario.code_files
    try:
        traces = (kind.trace_violation(directory, _plant_steps(directory) if may_replay else ()) for kind in kinds)
        return next(filter(None, traces), "the true state is not valid")
    except (InputError, BrokenRunError) as error:
        return f"the true state is not valid, and the step cannot be traced: {error}"


def _made_from_the_bag(directory: Path) -> list[Path]:
    written = (path for feature in CATALOG.features if feature.written for path in directory.glob(feature.written))
    return [directory / SUMMARY_FILE, directory / REPORT_FILE, *written]


def report_again(directory: Path) -> Run:
    """Remake a run's summary and report. Someone else may have made the folder, so its blocks are not imported."""
    undo_unfinished_repair(directory / BAG)
    if (directory / REPORT_FILE).is_file() and not (directory / BAG).exists():
        raise InputError(
            f"{directory} has no bag; this takes a flight's folder, and a sweep or calibration writes its own report"
        )
    scenario_of(directory)
    bag = Bag(directory / BAG)
    bag.require_readable()
    if bag.is_empty:
        raise InputError(f"{bag.path} is empty; record the flight again")
    if bag.is_replayed:
        raise InputError(f"{directory} is a replay, whose loop was open, so it has no verdict; fly its {SCENARIO_FILE}")
    if not os.access(directory, os.W_OK):
        raise BrokenRunError(f"cannot write to {directory}; copy the run to a folder of your own")
    for path in filter(Path.is_symlink, _made_from_the_bag(directory)):
        path.unlink()  # Or a link in someone's run could have us overwrite any of the user's files.
    return conclude(directory, import_blocks=False)


def conclude(directory: Path, problem: str | None = None, import_blocks: bool = True) -> Run:
    """Close the bag if its recorder did not, and write the summary and the report from it.

    `problem` says what broke the run, if anything did. Tracing a violation builds the graph, which
    imports the user's blocks unless that is forbidden.
    """
    if problem and not has_storage(directory / BAG):
        raise BrokenRunError(f"{problem}; nothing was recorded")
    bag = repair(
        directory / BAG, [directory / SCENARIO_FILE, *inputs.files_of(directory), *_made_from_the_bag(directory)]
    )
    run = run_of(bag, CATALOG, REPORT_SAMPLES)
    # Without a repair, nothing has kept the summary and the report that were made while the bag was whole.
    if bag.damage or (bag.needs_repair and bag.cut and run.summary.get("cut_short") is False):
        cure = "make room for a copy of it and try again, or export what is left with `flightgraph csv`"
        raise BrokenRunError(f"{bag.path} cannot be repaired: {bag.shortfall}; {cure}")
    # A summary made while the flight was still going is out of date.
    if run.summary.get("outcome") == BROKEN and run.summary.get("cut_short") != run.complete:
        problem = problem or run.summary.get("reason")
    problem = problem or ("the bag is damaged, and has lost messages" if bag.lost else None)
    cure = f"make room, then run `flightgraph report {directory}`"
    with disk.writing(f"{problem + '; ' if problem else ''}cannot complete {directory}", cure):
        run.summary = summarise(run, problem, _violation(run, directory, import_blocks))
        run.summary |= {"lost": bag.shortfall} if bag.shortfall else {}
        write_summary(directory, run.summary)
        for feature in CATALOG.features:
            feature.write_files(run, directory)
        write_report(run, directory / REPORT_FILE)
    return run


def closing_text(run: Run) -> str:
    assert run.directory is not None
    links = {label: name for feature in CATALOG.features for label, name in feature.links.items()}
    names = {"bag": BAG, **links, "report": REPORT_FILE}
    lines = [
        f"{label + ':':8}{run.directory / name}" for label, name in names.items() if (run.directory / name).exists()
    ]
    if "lost" in run.summary:
        lines.append(f"{'lost:':8}{run.summary['lost']}")
    lines += [f"The run as it was before the repair is in {path}" for path in originals(run.directory)[-1:]]
    if not is_closed(run.directory / BAG):
        lines.append(
            f"The bag is not closed, so other tools may refuse it; `flightgraph report {run.directory}` tries again"
        )
    return "\n".join([verdict_text(run.summary, CATALOG), *lines])


def announce(run: Run) -> int:
    """Print the closing text, and return the exit status."""
    print(closing_text(run))
    return exit_status(run.summary)
