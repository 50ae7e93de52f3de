"""Calibrates the cascade with the scenario's own guidance, and then the field on its own.

On a route the field's repulsion hardly matters, and an optimiser would switch it off. So the
field's parameters are calibrated with `guidance: field`.
"""

import json
import os
import shlex
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from drone_vff import field
from flight_core.errors import BrokenRunError, InputError
from flightgraph.batch.hangar import Result, hangar_for
from flightgraph.batch.spelling import set_options
from flightgraph.batch.workers import Map, WorkerLostError, workers
from flightgraph.build import load_graph, portable
from flightgraph.calibration.cost import course_of
from flightgraph.calibration.journal import Journal, source_hash
from flightgraph.calibration.loops import LEAST_GAIN_DB, LEAST_PHASE_DEG, Margin, margins
from flightgraph.calibration.report import outcomes_text, write_calibration_report
from flightgraph.calibration.search import Candidate, Search, Stage
from flightgraph.calibration.space import CASCADE, FIELD, chosen, space_of
from flightgraph.graph import Graph
from flightgraph.params.px4 import write_qgc
from flightgraph.run import REPORT_FILE, SUMMARY_FILE
from flightgraph.scenario.document import at, dump, whole
from flightgraph.scenario.load import MAX_SEED, Source
from flightgraph.settings import derived
from flightgraph.summary import PASSING

GAINS_FILE, QGC_FILE = "gains.yaml", "gains.params"
TEST_WORLDS = 1000
"""They have the first seeds, and training takes later ones."""
MAX_GENERATIONS = 10_000
_CLEARLY_WORSE = 1.1
"""A ratio of costs."""
_TRAINING_SEED_OFFSET = 10**9
_OF_THE_FIELD = {parameter.name for parameter in field.PARAMETERS} - {"v_ideal", "d_slow"}


def _stage(name: str, graph: Graph, names: list[str], settled: Candidate, generations: int | None) -> Stage:
    """`settled` are values that replace the scenario's."""
    document, course, values = portable(graph), course_of(graph), graph.values[""] | settled
    document["params"] |= settled
    is_field = name == "field"
    if is_field:
        document["guidance"] = "field"
    if course.length_m and all(step.seconds > graph.duration_s for step in graph.scenario.crafts[0].scene.mission):
        # A flight that is stuck need not be waited for.
        document["duration"] = min(graph.duration_s, (3.0 if is_field else 6.0) * course.nominal_s + 10.0)
    space = space_of(names, graph.values[""], graph.declared[""])
    count = generations or (30 if is_field else 30 + 5 * len(names))
    return Stage(name, json.dumps(document), course, space, values, not is_field, count, 64 if is_field else 16)


def _search(stage: Stage, first_seed: int, run: Map, journal: Journal, progress: bool) -> Candidate:
    search, recorded = Search(stage, first_seed), list(journal.recorded.get(stage.name, []))
    generations = search.generations(run, recorded)
    with tqdm(
        generations, stage.name, stage.generations, unit=" generations", leave=False, disable=None if progress else True
    ) as bar:
        for generation, costs in enumerate(bar):
            bar.set_postfix_str(f"best cost {min(costs):.2f}", refresh=False)
            if generation >= len(recorded):
                journal.add(stage.name, costs)
    return search.winner(run)


def _score(stage: Stage, results: list[Result], candidate: Candidate) -> dict[str, Any]:
    passed = [result for result in results if result.outcome in PASSING]
    clearances = [result.min_clearance for result in results if np.isfinite(result.min_clearance)]
    return {
        "cost": stage.course.mean_cost(results),
        "outcomes": dict(Counter(result.outcome for result in results).most_common()),
        "median_sim_time": float(np.median([result.sim_time for result in passed])) if passed else None,
        "min_clearance": min(clearances, default=None),
        "keeps_margins": all(margin.sufficient for margin in margins(stage.values | candidate).values()),
    }


def _mostly_fails(score: dict[str, Any]) -> bool:
    return 2 * sum(score["outcomes"].get(outcome, 0) for outcome in PASSING) < TEST_WORLDS


def _failures(loops: Mapping[str, Margin], scores: dict[str, Any], result: dict[str, Any]) -> list[str]:
    reasons = []
    if not all(margin.sufficient for margin in loops.values()):
        needed = f"{LEAST_GAIN_DB:g} dB and {LEAST_PHASE_DEG:g}°"
        reasons.append(f"No values of these parameters were found that give every loop {needed}.")
    for stage, rivals in scores.items():
        before, after = rivals["before"]["cost"], rivals["after"]["cost"]
        if rivals["before"]["keeps_margins"] and after > _CLEARLY_WORSE * before:
            reasons.append(f"The {stage} is worse than at the start: it costs {after:.2f}, against {before:.2f}.")
    if _mostly_fails(result):
        reasons.append(f"Most unseen flights fail with the result: {outcomes_text(result)}.")
    return reasons


def _command(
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
        "scenario.yaml" if isinstance(scenario, Mapping) else os.fspath(scenario),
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


def _run_stages(
    graph: Graph,
    names: list[str],
    start: Candidate,
    generations: int | None,
    run: Map,
    journal: Journal,
    progress: bool,
) -> tuple[Candidate, dict[str, Any], dict[str, Any]]:
    """The values found, each stage's scores in unseen worlds, and the score of all under the scenario's guidance."""
    present, declared = graph.values[""], graph.declared[""]
    physics: dict[str, Any] = {name: declared[name].default for name in (*CASCADE, *FIELD)} | derived(present, declared)
    found, scores, first_seed = dict(start), {}, graph.seed + _TRAINING_SEED_OFFSET
    unseen = range(graph.seed, graph.seed + TEST_WORLDS)
    for kind in ("cascade", "field"):
        own = [name for name in names if (name in _OF_THE_FIELD) == (kind == "field")]
        if not own:
            continue
        stage = _stage(kind, graph, own, found, generations)
        found |= _search(stage, first_seed, run, journal, progress)
        first_seed += stage.seeds_needed
        rivals = {"before": present | start, "derived": present | physics, "after": present | found}
        candidates = [{name: values[name] for name in own} for values in rivals.values()]
        results = stage.fly(run, candidates, unseen)
        scores[kind] = {name: _score(stage, results[i], candidates[i]) for i, name in enumerate(rivals)}
    if stage.name == "cascade" or graph.scenario.crafts[0].guidance == "field":
        return found, scores, scores[stage.name]["after"]
    stage = _stage("cascade", graph, names, found, generations)
    return found, scores, _score(stage, stage.fly(run, [{}], unseen)[0], {})


def calibrate(
    scenario: Source,
    *,
    only: Sequence[str] = (),
    from_px4: bool = False,
    generations: int | None = None,
    seed: int | None = None,
    params: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Calibrate into a new folder, or resume in an unfinished one, and return the summary."""
    graph = load_graph(scenario, {**(params or {}), **({} if seed is None else {"seed": seed})})
    if "" not in graph.values:
        raise InputError(f"{graph.scenario.source}: a fleet cannot be calibrated; give a scenario with one vehicle")
    whole("--seed", graph.seed, 0, MAX_SEED - 2 * _TRAINING_SEED_OFFSET)
    generations = None if generations is None else whole("--generations", generations, 1, MAX_GENERATIONS)
    with at("--only"):
        names = chosen(only, graph.declared[""])
    notes = []
    if not graph.scenario.crafts[0].scene.goals and _OF_THE_FIELD.intersection(names):
        names = [name for name in names if name not in _OF_THE_FIELD]
        if not names:
            raise InputError(f"{graph.scenario.source}: the field cannot be calibrated without a goal; give one")
        notes.append("The scenario has no goal, so the field's parameters are left as they are.")
    present = graph.values[""]
    px4 = {name: graph.declared[""][name].default for name in (*CASCADE, *FIELD) if from_px4}
    start: dict[str, Any] = {name: px4.get(name, present[name]) for name in names}
    document = portable(graph)
    hangar = hangar_for(json.dumps(document))
    if not scheduler:
        hangar.compile()

    job = [start, generations, hangar.fingerprints, source_hash(graph)]
    started = time.perf_counter()
    with (
        workers(jobs, scheduler) as run,
        closing(Journal(f"{graph.name}-calibration", document, job, out)) as journal,
    ):
        directory = journal.directory
        try:
            found, scores, result = _run_stages(graph, names, start, generations, run, journal, progress)
            loops = margins(present | found)
            reasons = _failures(loops, scores, result)
            if "field" in scores and _mostly_fails(scores["field"]["after"]) and not _mostly_fails(result):
                notes.append(
                    "The bare field fails in most of these worlds, so its values are of no use with `guidance: field`. "
                    "For that, calibrate it among fewer obstacles, as in `grove`."
                )
            summary = {
                "scenario": graph.name,
                "passed": not reasons,
                "reasons": reasons,
                "notes": notes,
                "command": _command(scenario, graph, params or {}, only, from_px4, generations),
                "directory": str(directory),
                "wall_time": time.perf_counter() - started,
                "test_worlds": TEST_WORLDS,
                "scores": scores,
                "margins": {name: margin._asdict() for name, margin in loops.items()},
                "parameters": found,
            }
            _write(directory, summary, present | start, journal)
        except (KeyboardInterrupt, WorkerLostError) as error:
            cause = str(error) or "interrupted"
            raise BrokenRunError(f"{cause}; to resume, run the same command with --out {directory}") from None
        except OSError as error:
            raise BrokenRunError(
                f"cannot write to {directory}: {error.strerror}; make room, and resume with --out {directory}"
            ) from None
    return summary


def _write(directory: Path, summary: dict[str, Any], before: dict[str, Any], journal: Journal) -> None:
    """The summary comes last: it marks the calibration as finished."""
    found = summary["parameters"]
    lines = "".join(dump({name: value}).strip("{}\n") + "\n" for name, value in found.items())
    (directory / GAINS_FILE).write_text(f"# Made by: {summary['command']}\n{lines}", encoding="utf-8")
    # The margins also rest on the filters and the position gains, so PX4 gets the whole cascade.
    cascade = {name: value for name, value in before.items() if name.startswith(("MC_", "MPC_", "IMU_DGYRO_"))}
    write_qgc(directory / QGC_FILE, cascade | found)
    write_calibration_report(directory / REPORT_FILE, summary, before, before | found, journal.recorded)
    (directory / SUMMARY_FILE).write_text(json.dumps(summary, indent=2) + "\n")


def closing_text(summary: dict[str, Any]) -> str:
    verdict = "PASSED" if summary["passed"] else "FAILED"
    count = len(summary["parameters"])
    lines = [f"{verdict}: {summary['scenario']}: {count} parameter{'s' * (count != 1)} in {summary['wall_time']:.0f} s"]
    lines += [f"  {sentence}" for sentence in (*summary["reasons"], *summary["notes"])]
    for stage, rivals in summary["scores"].items():
        lines.append(f"  {stage}, in {summary['test_worlds']:,} unseen worlds:")
        for name, score in rivals.items():
            remark = "" if score["keeps_margins"] else "; misses a margin"
            lines.append(f"    {name:8} cost {score['cost']:6.2f}  {outcomes_text(score)}{remark}")
    gain_db, phase_deg = (min(each[key] for each in summary["margins"].values()) for key in ("gain_db", "phase_deg"))
    lines.append(f"  least margins: {gain_db:.1f} dB and {phase_deg:.1f}°")
    directory = Path(summary["directory"])
    return "\n".join(
        [*lines, f"gains:  {directory / GAINS_FILE} and {directory / QGC_FILE}", f"report: {directory / REPORT_FILE}"]
    )
