"""Calibrates the cascade with the scenario's own guidance, and then the field on its own.

On a route the field's repulsion hardly matters, and an optimiser would switch it off. So the
field's parameters are calibrated with `guidance: field`.
"""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from drone_control.analysis.loops import LEAST_TEXT, margins, shortfall
from drone_vff import field
from flight_core.errors import InputError
from flightgraph.base.document import at, whole
from flightgraph.base.folder import REPORT_FILE, Out
from flightgraph.features.boat import boat_nodes
from flightgraph.features.catalog import load_graph
from flightgraph.features.multirotor.derivation import CASCADE, FIELD
from flightgraph.graph.model import Graph
from flightgraph.params.px4 import write_qgc
from flightgraph.scenario.load import MAX_SEED, Source
from flightgraph.tools.batch.command_line import set_options
from flightgraph.tools.batch.orders import portable
from flightgraph.tools.calibration import boat
from flightgraph.tools.calibration.cost import mission_objective
from flightgraph.tools.calibration.report import outcomes_text
from flightgraph.tools.calibration.search import Candidate, Stage
from flightgraph.tools.calibration.session import (
    GAINS_FILE,
    TRAINING_SEED_OFFSET,
    Job,
    Session,
    failures,
    mostly_fails,
    open_session,
    score,
)
from flightgraph.tools.calibration.space import chosen, space_of, uncalibrated

QGC_FILE = "gains.params"
TEST_WORLDS, _FINAL_WORLDS = 1000, 400
MAX_GENERATIONS = 10_000
_CONTROLLERS = ("modes", "velocity_controller", "attitude_controller", "rate_controller", "allocation")
_LINEARISED = (*_CONTROLLERS, "esc", "plant", "imu", "state_source")
_OF_THE_FIELD = {parameter.name for parameter in field.PARAMETERS} - {"v_ideal", "d_slow"}

_Scores = dict[str, Any]


def _replaced(graph: Graph) -> list[str]:
    """Return the user's blocks that stand where the linear model has ours. With any, the margins are unknown."""
    craft = graph.scenario.crafts[0]
    modelled = [wire.block.name for wire in boat_nodes.WIRES] if craft.kind == boat_nodes.KIND else _LINEARISED
    return [name for name in craft.plugins if name in modelled]


def _unknown_shortfall(values: dict[str, Any]) -> float:
    return 0.0


def _names(graph: Graph, only: Sequence[str]) -> list[str]:
    """Return the parameters to calibrate, without those that no block of this flight has."""
    with at("--only"):
        names = chosen(only, graph.declared[""])
        unused = graph.idle_parameters() - _OF_THE_FIELD
        if unused >= {*names}:
            raise InputError(f"no block of this flight has {names[0]}; choose a parameter that it uses")
    return [name for name in names if name not in unused]


def _stage(name: str, graph: Graph, names: list[str], settled: Candidate, generations: int | None) -> Stage:
    """Build the cascade's or the field's stage. `settled` are values that replace the scenario's."""
    scenario, objective, values = portable(graph), mission_objective(graph), graph.values[""] | settled
    document = scenario.lock
    document["params"] |= settled
    is_field = name == "field"
    if is_field:
        document["guidance"] = "field"
    if objective.length_m and all(step.seconds > graph.duration_s for step in graph.scenario.crafts[0].scene.mission):
        # A flight that is stuck need not be waited for.
        document["duration"] = min(graph.duration_s, (3.0 if is_field else 6.0) * objective.nominal_s + 10.0)
    space = space_of(names, graph.values[""], graph.declared[""])
    count = generations or (30 if is_field else 30 + 5 * len(names))
    return Stage(
        name,
        scenario.to_json(),
        objective,
        space,
        values,
        _unknown_shortfall if _replaced(graph) else shortfall,
        count,
        64 if is_field else 16,
        _FINAL_WORLDS,
        constrained=not is_field,
    )


def _run_stages(session: Session, names: list[str], start: Candidate) -> tuple[Candidate, _Scores, _Scores]:
    """Return the values found, each stage's scores in unseen worlds, and their score with the scenario's guidance."""
    graph, generations, run = session.job.graph, session.job.generations, session.run
    present, physics = graph.values[""], uncalibrated(graph.values[""], graph.declared[""])
    found, scores, first_seed = dict(start), {}, graph.seed + TRAINING_SEED_OFFSET
    unseen = range(graph.seed, graph.seed + TEST_WORLDS)
    for kind in ("cascade", "field"):
        own = [name for name in names if (name in _OF_THE_FIELD) == (kind == "field")]
        if not own:
            continue
        stage = _stage(kind, graph, own, found, generations)
        found |= session.search(stage, first_seed)
        first_seed += stage.seeds_needed
        rivals = {"before": present | start, "derived": physics, "after": present | found}
        candidates = [{name: values[name] for name in own} for values in rivals.values()]
        results = stage.fly(run, candidates, unseen)
        scores[kind] = {name: score(stage, results[i], candidates[i]) for i, name in enumerate(rivals)}
    if stage.name == "cascade" or graph.scenario.crafts[0].guidance == "field":
        return found, scores, scores[stage.name]["after"]
    stage = _stage("cascade", graph, names, found, generations)
    return found, scores, score(stage, stage.fly(run, [{}], unseen)[0], {})


def calibrate(
    scenario: Source,
    *,
    only: str | Sequence[str] = (),
    from_px4: bool = False,
    generations: int | None = None,
    seed: int | None = None,
    params: Mapping[str, Any] | None = None,
    out: Out = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Calibrate into a new folder, or resume in an unfinished one, and return the summary."""
    graph = load_graph(scenario, params, seed)
    if "" not in graph.values:
        raise InputError(f"{graph.scenario.source}: a fleet cannot be calibrated; give a scenario with one vehicle")
    whole("--seed", graph.seed, 0, MAX_SEED - 2 * TRAINING_SEED_OFFSET)
    generations = None if generations is None else whole("--generations", generations, 1, MAX_GENERATIONS)
    only = [name for names in ([only] if isinstance(only, str) else only) for name in names.split(",") if name.strip()]
    source = os.fspath(scenario) if isinstance(scenario, str | os.PathLike) else "scenario.yaml"
    words = ["flightgraph", "calibrate", source, "--seed", str(graph.seed), *set_options(params or {})]
    words += ["--only", ",".join(only)] * bool(only) + ["--from-px4"] * from_px4
    words += ["--generations", str(generations)] * bool(generations)
    job = Job(graph, " ".join(shlex.join(words).splitlines()), generations, out, jobs, scheduler, progress)
    if graph.scenario.crafts[0].kind == boat_nodes.KIND:
        if from_px4:
            raise InputError("--from-px4 is for a quadrotor; remove it")
        if replaced := _replaced(graph):
            raise InputError(f"a boat's damping is known only with our blocks, and {replaced[0]} is yours; use `sweep`")
        return boat.calibrate(job, only)
    return _calibrate_multirotor(job, only, from_px4)


def _calibrate_multirotor(job: Job, only: Sequence[str], from_px4: bool) -> dict[str, Any]:
    graph, replaced = job.graph, _replaced(job.graph)
    names = _names(graph, only)
    notes = [f"With your own {' and '.join(replaced)}, no margin is known or kept."] if replaced else []
    if not graph.scenario.crafts[0].scene.goals and _OF_THE_FIELD.intersection(names):
        names = [name for name in names if name not in _OF_THE_FIELD]
        if not names:
            raise InputError(f"{graph.scenario.source}: the field cannot be calibrated without a goal; give one")
        notes.append("The scenario has no goal, so the field's parameters are left as they are.")
    present = graph.values[""]
    px4 = {name: graph.declared[""][name].default for name in (*CASCADE, *FIELD) if from_px4}
    start: dict[str, Any] = {name: px4.get(name, present[name]) for name in names}
    with open_session(job, start) as session:
        found, scores, result = _run_stages(session, names, start)
        loops = {} if replaced else margins(present | found)
        reasons = failures(scores, result)
        for each in (each for rivals in scores.values() for each in rivals.values() if replaced):
            each["keeps_margins"] = None
        if not all(margin.sufficient for margin in loops.values()):
            reasons.insert(0, f"No values of these parameters were found that give every loop {LEAST_TEXT}.")
        if "field" in scores and mostly_fails(scores["field"]["after"]) and not mostly_fails(result):
            notes.append(
                "The bare field fails in most of these worlds, so its values are of no use with `guidance: field`. "
                "For that, calibrate it among fewer obstacles, as in `grove`."
            )
        before = present | start
        if loops:  # The margins also rest on the filters and the position gains, so PX4 gets the whole cascade.
            cascade = {name: value for name, value in before.items() if name.startswith(("MC_", "MPC_", "IMU_DGYRO_"))}
            write_qgc(session.checkpoint.directory / QGC_FILE, cascade | found, present)
        by_loop = {name: margin._asdict() for name, margin in loops.items()}
        return session.finish(before, found, reasons, notes, test_worlds=TEST_WORLDS, scores=scores, margins=by_loop)


def closing_text(summary: dict[str, Any]) -> str:
    verdict = "PASSED" if summary["passed"] else "FAILED"
    count = len(summary["parameters"])
    lines = [f"{verdict}: {summary['scenario']}: {count} parameter{'s' * (count != 1)} in {summary['wall_time']:.0f} s"]
    lines += [f"  {sentence}" for sentence in (*summary["reasons"], *summary["notes"])]
    for stage, rivals in summary["scores"].items():
        lines.append(f"  {stage}, in {summary['test_worlds']:,} unseen worlds:")
        for name, each in rivals.items():
            remark = "; misses a margin" if each["keeps_margins"] is False else ""
            lines.append(f"    {name:8} cost {each['cost']:6.2f}  {outcomes_text(each)}{remark}")
    directory = Path(summary["directory"])
    gains = f"gains:  {directory / GAINS_FILE}"
    if "damping" in summary:
        lines += [f"  least damping: {min(summary['damping'].values(), default=0.0):.2f}", gains]
    elif not summary["margins"]:
        lines.append(gains)
    else:
        gain_db, phase_deg = (
            min(each[key] for each in summary["margins"].values()) for key in ("gain_db", "phase_deg")
        )
        lines += [f"  least margins: {gain_db:.1f} dB and {phase_deg:.1f}°", f"{gains} and {directory / QGC_FILE}"]
    return "\n".join([*lines, f"report: {directory / REPORT_FILE}"])
