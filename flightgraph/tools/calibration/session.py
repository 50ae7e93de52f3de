"""What the calibration of any kind of vehicle does: its folder and workers, its searches, and its files."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from flight_core.errors import BrokenRunError
from flightgraph.base.document import dump
from flightgraph.base.folder import Out
from flightgraph.graph.model import Graph
from flightgraph.runs.decision import PASSING
from flightgraph.scenario.load import Source
from flightgraph.tools.batch.batch import Result, batch_for, portable
from flightgraph.tools.batch.command_line import set_options
from flightgraph.tools.batch.workers import Map, WorkerLostError, workers
from flightgraph.tools.calibration.checkpoint import Checkpoint, source_hash
from flightgraph.tools.calibration.report import outcomes_text
from flightgraph.tools.calibration.search import Candidate, Search, Stage

GAINS_FILE = "gains.yaml"
TEST_WORLDS = 1000
"""They have the first seeds, and training takes later ones."""
TRAINING_SEED_OFFSET = 10**9
_CLEARLY_WORSE = 1.1
"""A ratio of costs."""


class Job(NamedTuple):
    graph: Graph
    command: str
    generations: int | None
    out: Out
    jobs: int | None
    scheduler: str | None
    progress: bool


@contextmanager
def session(job: Job, start: Candidate) -> Iterator[tuple[Map, Checkpoint]]:
    """In a new folder, or an unfinished one of the same job."""
    batch = batch_for(portable(job.graph).to_json())
    if not job.scheduler:
        batch.compile()
    identity = [start, job.generations, batch.fingerprints, source_hash(job.graph)]
    with (
        workers(job.jobs, job.scheduler) as run,
        closing(Checkpoint(job.graph, identity, job.out)) as checkpoint,
    ):
        directory = checkpoint.directory
        try:
            yield run, checkpoint
        except (KeyboardInterrupt, WorkerLostError) as error:
            cause = str(error) or "interrupted"
            raise BrokenRunError(f"{cause}; to resume, run the same command with --out {directory}") from None
        except OSError as error:
            raise BrokenRunError(
                f"cannot write to {directory}: {error.strerror}; make room, and resume with --out {directory}"
            ) from None


def write_gains(directory: Path, summary: dict[str, Any]) -> None:
    lines = "".join(dump({name: value}).strip("{}\n") + "\n" for name, value in summary["parameters"].items())
    (directory / GAINS_FILE).write_text(f"# Made by: {summary['command']}\n{lines}", encoding="utf-8")


def search(stage: Stage, first_seed: int, run: Map, checkpoint: Checkpoint, progress: bool) -> Candidate:
    searcher, recorded = Search(stage, first_seed), list(checkpoint.recorded.get(stage.name, []))
    generations = searcher.generations(run, recorded)
    with tqdm(
        generations, stage.name, stage.generations, unit=" generations", leave=False, disable=None if progress else True
    ) as bar:
        for generation, costs in enumerate(bar):
            bar.set_postfix_str(f"best cost {min(costs):.2f}", refresh=False)
            if generation >= len(recorded):
                checkpoint.add(stage.name, costs)
    return searcher.winner(run)


def score(stage: Stage, results: list[Result], candidate: Candidate) -> dict[str, Any]:
    passed = [result for result in results if result.outcome in PASSING]
    clearances = [result.min_clearance for result in results if np.isfinite(result.min_clearance)]
    return {
        "cost": stage.course.mean_cost(results),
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


def command_line(
    scenario: Source,
    graph: Graph,
    params: Mapping[str, Any],
    only: Sequence[str],
    from_px4: bool,
    generations: int | None,
) -> str:
    words = [
        "flightgraph",
        "calibrate",
        os.fspath(scenario) if isinstance(scenario, str | os.PathLike) else "scenario.yaml",
        "--seed",
        str(graph.seed),
    ]
    words += set_options(params)
    words += (
        ["--only", ",".join(only)] * bool(only)
        + ["--from-px4"] * from_px4
        + ["--generations", str(generations)] * bool(generations)
    )
    return " ".join(shlex.join(words).splitlines())
