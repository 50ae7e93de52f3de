"""Monte Carlo over seeds, and so forests, wind and noise, and over ranges of any parameter."""

import csv
import itertools
import math
import shlex
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from flight_core.errors import BrokenRunError
from flightgraph.base import disk, folder
from flightgraph.base.document import whole
from flightgraph.base.folder import REPORT_FILE, SCENARIO_FILE, Out
from flightgraph.base.interruption import Interruption, interruptible
from flightgraph.base.streams import say
from flightgraph.features.catalog import load_graph
from flightgraph.runs.folder import create_run
from flightgraph.scenario.load import MAX_SEED, Source
from flightgraph.tools.batch.command_line import set_options
from flightgraph.tools.batch.orders import REFUSED, Order, Result, dispatcher_for, fly_orders, portable
from flightgraph.tools.batch.ranges import Range, Vary, notes_on, order_for, read_ranges
from flightgraph.tools.batch.report import refusal_text, write_sweep_report
from flightgraph.tools.batch.stats import SweepStats
from flightgraph.tools.batch.workers import Map, WorkerLostError, job_count, workers

MAX_RUNS = 100_000_000
TABLE_FILE = "flights.csv"
_JOB_FLIGHTS = 48
_COLUMNS = ("outcome", "sim_time", "min_clearance")
_LAST_COLUMNS = ("min_separation", "reason")


def rerun_command(directory: Path, order: Order) -> str:
    """Return the command that reruns a flight on the ROS graph, with the same bits."""
    sets = set_options(order.changes)
    return shlex.join(["flightgraph", "fly", str(directory / SCENARIO_FILE), "--seed", str(order.seed), *sets])


def flown(run: Map, document: str, orders: Iterator[Order]) -> Iterator[tuple[Order, Result]]:
    """Fly the orders on the workers, and yield each with its result, in the order given."""
    sent, kept = itertools.tee(iter(lambda: list(itertools.islice(orders, _JOB_FLIGHTS)), []))
    for results, job in zip(run(fly_orders, ((document, job) for job in sent)), kept, strict=True):
        yield from zip(job, results, strict=True)


def _until(interruption: Interruption, flights: Iterator[tuple[Order, Result]]) -> Iterator[tuple[Order, Result]]:
    """Yield flights until a signal, which ends the wait for one at once, but never the writing of one."""
    with suppress(KeyboardInterrupt):
        while True:
            try:
                interruption.raises = True
                flight = None if interruption.since else next(flights, None)
            finally:
                interruption.raises = False
            if flight is None:
                return
            yield flight


def _fill_table(
    directory: Path, ranges: Sequence[Range], flights: Iterable[tuple[Order, Result]], stats: SweepStats
) -> None:
    with (directory / TABLE_FILE).open("x", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["seed", *(each.key for each in ranges), *_COLUMNS, *stats.columns, "rerun", *_LAST_COLUMNS])
        for order, result in flights:
            stats.add(order, result)
            numbers = (result.sim_time, result.min_clearance, result.to_goal_m, *result.rms, result.min_separation)
            *figures, separation = ["" if math.isnan(each) else each for each in numbers]
            rerun = "" if result.passed or result.outcome == REFUSED else rerun_command(directory, order)
            reason = f"refused: {result.reason}" if result.outcome == REFUSED else result.reason
            table.writerow([order.seed, *order.changes.values(), result.outcome, *figures, rerun, separation, reason])


def sweep(
    scenario: Source,
    runs: int,
    *,
    seed: int | None = None,
    vary: Vary = None,
    params: Mapping[str, Any] | None = None,
    out: Out = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Fly `runs` flights into a new folder, and return its summary. Run i has the seed `seed` + i.

    `vary` gives the two ends of a range for parameters or scenario keys; `params` is as `--set`.
    """
    runs = whole("--runs", runs, 1, MAX_RUNS)
    jobs = min(job_count(jobs), math.ceil(runs / _JOB_FLIGHTS))
    graph = load_graph(scenario, params, seed)
    first = whole("the last seed", graph.seed + runs - 1, 0, MAX_SEED) - runs + 1
    ranges = read_ranges(vary, graph)
    text = portable(graph).to_json()
    dispatcher = dispatcher_for(text)
    notes = notes_on(ranges, dispatcher, graph)
    say(*notes)
    graph = replace(graph, scenario=replace(graph.scenario, notes=(*graph.scenario.notes, *notes)))
    if not scheduler:
        dispatcher.compile()

    orders = (order_for(number, ranges) for number in range(first, first + runs))
    with workers(jobs, scheduler) as run, interruptible() as interruption:
        directory = create_run(graph, out, "sweep")
        columns = graph.catalog.kinds[graph.scenario.crafts[0].kind].score.columns
        started, stats, lost = time.perf_counter(), SweepStats(columns), None
        with disk.writing(f"cannot write to {directory}"):
            with tqdm(
                flown(run, text, orders), total=runs, unit=" flights", leave=False, disable=None if progress else True
            ) as flights:
                try:
                    _fill_table(directory, ranges, _until(interruption, iter(flights)), stats)
                except WorkerLostError as error:
                    lost = None if interruption.since else error  # A signal to the whole group ends workers too.
            figures = stats.figures()
            summary = {
                "scenario": graph.name,
                "seed": first,
                "passed": figures["runs"] == runs and not figures["failed_seeds"],
                "cut_short": figures["runs"] < runs,
                "flights_per_second": figures["runs"] / (time.perf_counter() - started),
                "directory": str(directory),
                **({"expected": graph.scenario.expect} if graph.scenario.expect else {}),
                **({"parameter_notes": list(graph.scenario.notes)} if graph.scenario.notes else {}),
                **figures,
                "reasons": [result.reason for _, result in stats.failures],
                "rerun": [rerun_command(directory, order) for order, _ in stats.failures],
            }
            folder.write_summary(directory, summary)
            write_sweep_report(directory / REPORT_FILE, summary, stats)
    if lost:
        raise BrokenRunError(f"{lost}; the {summary['runs']:,} flights before that are summed up in {directory}")
    return summary


def closing_text(summary: dict[str, Any]) -> str:
    cut = ", cut short" if summary["cut_short"] else ""
    median = "" if summary["median_sim_time"] is None else f"median {summary['median_sim_time']:.2f} s, "
    lines = [
        f"{'PASSED' if summary['passed'] else 'FAILED'}: {summary['scenario']}: {summary['runs']:,} flights{cut}, "
        f"{median}{summary['flights_per_second']:,.0f} flights/s"
    ]
    for outcome, rate in summary["rates"].items():
        bounds = f"(95 % bounds {rate['low']:.2%} to {rate['high']:.2%})"
        remark = ", as expected" if outcome == summary.get("expected") else ""
        lines.append(f"  {outcome:14}{summary['outcomes'][outcome]:>9,}  {rate['rate']:8.2%}  {bounds}{remark}")
    if heave := summary.get("heave_rms"):
        lines.append(f"  heave: {1e3 * heave['mean']:.1f} mm rms on average, and {1e3 * heave['most']:.1f} mm at most")
    if "min_separation" in summary:
        lines.append(f"  least separation: {summary['min_separation']:.2f} m")
    if summary["first_refusal"]:
        lines.append(refusal_text(summary))
    if summary["rerun"]:
        lines.append(f"To rerun a failure on the ROS graph ({TABLE_FILE} has all):")
        for reason, command in zip(summary["reasons"][:5], summary["rerun"], strict=False):
            lines += [f"  # {reason}", f"  {command}"]
    directory = Path(summary["directory"])
    return "\n".join([*lines, f"table:  {directory / TABLE_FILE}", f"report: {directory / REPORT_FILE}"])
