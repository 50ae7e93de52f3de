"""What the calibration of any kind of vehicle does: its folder and workers, its searches, and its files."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from flight_core.errors import BrokenRunError
from flightgraph.base import disk
from flightgraph.base.document import dump
from flightgraph.base.folder import REPORT_FILE, Out, write_summary
from flightgraph.graph.model import Graph
from flightgraph.runs.decision import PASSING
from flightgraph.tools.batch.orders import Result, dispatcher_for, portable
from flightgraph.tools.batch.workers import Map, WorkerLostError, workers
from flightgraph.tools.calibration.checkpoint import Checkpoint, source_hash
from flightgraph.tools.calibration.report import outcomes_text, write_calibration_report
from flightgraph.tools.calibration.search import Candidate, Search, Stage

GAINS_FILE = "gains.yaml"
TRAINING_SEED_OFFSET = 10**9
"""The unseen test worlds have the first seeds, and training takes those from here on."""
_CLEARLY_WORSE = 1.1
"""The ratio of the cost after to that before, from which a calibration fails."""


class Job(NamedTuple):
    graph: Graph
    command: str
    generations: int | None
    out: Out
    jobs: int | None
    scheduler: str | None
    progress: bool


class Session(NamedTuple):
    """A calibration that is under way, with its workers and its folder."""

    job: Job
    run: Map
    checkpoint: Checkpoint
    started: float

    def search(self, stage: Stage, first_seed: int) -> Candidate:
        """Run or resume one stage's search, record each new generation, and return the best values."""
        searcher, recorded = Search(stage, first_seed), list(self.checkpoint.recorded.get(stage.name, []))
        generations, hidden = searcher.generations(self.run, recorded), None if self.job.progress else True
        with tqdm(generations, stage.name, stage.generations, unit=" generations", leave=False, disable=hidden) as bar:
            for generation, costs in enumerate(bar):
                bar.set_postfix_str(f"best cost {min(costs):.2f}", refresh=False)
                if generation >= len(recorded):
                    self.checkpoint.add(stage.name, costs)
        return searcher.winner(self.run)

    def finish(
        self, before: dict[str, Any], found: Candidate, reasons: list[str], notes: list[str], **measured: Any
    ) -> dict[str, Any]:
        """Write the gains, the report and the summary, and return that. `measured` are more of its entries."""
        graph, directory = self.job.graph, self.checkpoint.directory
        summary = {
            "scenario": graph.name,
            "passed": not reasons,
            "reasons": reasons,
            "notes": notes,
            "parameter_notes": list(graph.scenario.notes),
            "command": self.job.command,
            "directory": str(directory),
            "wall_time": time.perf_counter() - self.started,
            **measured,
            "parameters": found,
        }
        lines = "".join(dump({name: value}).strip("{}\n") + "\n" for name, value in found.items())
        (directory / GAINS_FILE).write_text(f"# Made by: {self.job.command}\n{lines}", encoding="utf-8")
        write_calibration_report(directory / REPORT_FILE, summary, before, self.checkpoint.recorded)
        write_summary(directory, summary)  # Last, as it marks the calibration as finished.
        return summary


@contextmanager
def open_session(job: Job, start: Candidate) -> Iterator[Session]:
    """Start the workers, and make a new folder or resume in an unfinished one of the same job."""
    started, batch = time.perf_counter(), dispatcher_for(portable(job.graph).to_json())
    if not job.scheduler:
        batch.compile()
    identity = [start, job.generations, batch.fingerprints, source_hash(job.graph)]
    with workers(job.jobs, job.scheduler) as run, closing(Checkpoint(job.graph, identity, job.out)) as checkpoint:
        directory = checkpoint.directory
        try:
            with disk.writing(f"cannot write to {directory}", f"make room, and resume with --out {directory}"):
                yield Session(job, run, checkpoint, started)
        except (KeyboardInterrupt, WorkerLostError) as error:
            cause = str(error) or "interrupted"
            raise BrokenRunError(f"{cause}; to resume, run the same command with --out {directory}") from None


def score(stage: Stage, results: list[Result], candidate: Candidate) -> dict[str, Any]:
    passed = [result for result in results if result.outcome in PASSING]
    clearances = [result.min_clearance for result in results if np.isfinite(result.min_clearance)]
    return {
        "cost": stage.mean_cost(results),
        "outcomes": dict(Counter(result.outcome for result in results).most_common()),
        "median_sim_time": float(np.median([result.sim_time for result in passed])) if passed else None,
        "min_clearance": min(clearances, default=None),
        "keeps_margins": not stage.shortfall(stage.values | candidate),
    }


def mostly_fails(score: dict[str, Any]) -> bool:
    return 2 * sum(score["outcomes"].get(outcome, 0) for outcome in PASSING) < sum(score["outcomes"].values())


def failures(scores: dict[str, Any], result: dict[str, Any]) -> list[str]:
    reasons = []
    for stage, rivals in scores.items():
        before, after = rivals["before"]["cost"], rivals["after"]["cost"]
        if rivals["before"]["keeps_margins"] and after > _CLEARLY_WORSE * before:
            reasons.append(f"The {stage} is worse than at the start: it costs {after:.2f}, against {before:.2f}.")
    if mostly_fails(result):
        reasons.append(f"Most unseen flights fail with the result: {outcomes_text(result)}.")
    return reasons
