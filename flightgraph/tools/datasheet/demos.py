"""Three checks of the model as playable reports, on the vehicle of branes-ai/reflex's published figures."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from flight_core.errors import known
from flight_core.quaternion import Quat, normalised, unrotate, z_axis
from flight_core.rotors import ROLL_SIGN, STOPPED, add_scaled_n, each, scale_n, sum_n
from flight_core.signals import Odometry, Rotors
from flight_core.table import stack
from flight_core.vector import Vec3
from flightgraph.base import folder
from flightgraph.base.folder import Out
from flightgraph.features.catalog import load_scenario
from flightgraph.graph.wire import TRUTH
from flightgraph.report import results
from flightgraph.report.findings import LOG_AXIS, number
from flightgraph.report.flight import write_playable
from flightgraph.report.page import Banner, Section
from flightgraph.report.panels.scene import scene
from flightgraph.report.plots import BLUE, ORANGE, PALETTE, Row, limit, line, time_chart
from flightgraph.report.view import View
from flightgraph.runs.run import Run, Series
from flightgraph.tools.plant import Plant
from quad_plant import model
from quad_plant.analysis import numerics, symmetry
from quad_plant.invariants import EPSILON
from quad_plant.model import Motion, State
from quad_plant.rollout import errors, hover_speed, hovering, rollout

VEHICLE = "reference"
_DT = 1e-3
_FLOOR_M = 1e-16
_MIRROR_SEED = 1


class Demo(NamedTuple):
    passed: bool
    claim: str
    figures: dict[str, float]
    """The demo's numbers by name, with the unit after a comma."""
    flights: Mapping[str, list[Motion]]
    dt: float
    rows: list[Row]


def _motions(states: list[State]) -> list[Motion]:
    return [state.motion for state in states]


def contact() -> Demo:
    quad = Plant(VEHICLE).quad._replace(ground_z=0.0)
    hover, rise_ms = hover_speed(quad), 800

    def command(ms: int) -> Rotors:
        share = 0.0 if ms < 200 else 0.9 if ms < rise_ms else 1.1 if ms < 1600 else 0.85
        return add_scaled_n(each(share * hover), ROLL_SIGN, 80.0 if 1600 <= ms < 1720 else -80.0 * (1720 <= ms < 1840))

    states = rollout(quad, State(hovering(quad)._replace(rotor_speeds=STOPPED), 1.0), map(command, range(3500)), _DT)
    x, time = stack(_motions(states)), _DT * np.arange(len(states))
    lift = np.asarray(z_axis(x.q_world_body).z * sum_n(model.thrusts(quad, x)) / (quad.mass * quad.gravity))
    tilt = np.degrees(np.arccos(np.minimum(z_axis(x.q_world_body).z, 1.0)))
    aloft = np.flatnonzero([not state.on_ground for state in states])
    moved = sum(
        bool(before.on_ground and share <= 1.0 and before.motion[:3:2] != after.motion[:3:2])
        for before, after, share in zip(states, states[1:], lift, strict=False)
    )
    figures = {
        "Lift-off after the 110 % command, ms": float(aloft[0] - rise_ms),
        "Apex, m": float(np.max(x.p_world.z)),
        "Touch-down, s": float(time[aloft[-1] + 1]),
        "Tilt on the ground, °": float(tilt[-1]),
        "Grounded steps that moved": moved,
    }
    rows = [
        Row("lift / weight", [line("vertical thrust", time, lift), limit("weight", time, 1.0)]),
        Row("height, m", [line("height", time, x.p_world.z, PALETTE[2])]),
        Row("tilt, °", [line("tilt", time, tilt, ORANGE)]),
    ]
    claim = "A grounded vehicle stays put until its vertical thrust passes its weight, and a touch-down stops it dead"
    return Demo(moved == 0, claim, figures, {"": _motions(states)}, _DT, rows)


def convergence() -> Demo:
    changes = {"inertia": [0.003, 0.0035, 0.005], "drag_linear": [0.1, 0.1, 0.2], "drag_quadratic": [0.02, 0.02, 0.04]}
    plant, dt, samples = Plant({"base": VEHICLE, **changes}), model.LONGEST_STEP_S, 64
    start = State(plant.state(position=[0, 0, 5], velocity=[1, -0.5, 0.2], rates=[2, -1, 3]), 0.0)
    command = numerics.uneven_command(plant.quad)

    def flight(parts: int) -> list[Motion]:
        return _motions(rollout(plant.quad, start, [command] * (samples * parts), dt / parts)[::parts])

    exact, time = flight(numerics.FINEST), dt * np.arange(samples + 1)
    gaps = {parts: [errors(*pair)[0] for pair in zip(flight(parts), exact, strict=True)] for parts in (1, 2, 4, 8, 16)}
    last = [own[-1] for own in gaps.values()]
    order = float(-np.diff(np.log2(last)).max())
    traces = [
        line(f"{1e3 * dt / parts:g} ms", time, np.maximum(own, _FLOOR_M), colour)
        for (parts, own), colour in zip(gaps.items(), PALETTE, strict=False)
    ]
    figures = {"Error at the longest step, m": last[0], "Error at the shortest, m": last[-1], "Least order": order}
    claim = f"Each halving of the step cuts the position error with an order of at least {numerics.ORDER_BAND[0]}"
    rows = [Row("position error, m", traces, LOG_AXIS | {"hoverformat": ".2e"})]
    return Demo(order >= numerics.ORDER_BAND[0], claim, figures, {"": exact}, dt, rows)


def mirror() -> Demo:
    plant = Plant(VEHICLE)
    quad, hover = plant.quad, hover_speed(plant.quad)
    x = plant.state(
        position=[0, 0.3, 2],
        velocity=[0.6, 0.4, 0.1],
        attitude=normalised(Quat(0.98, 0.08, -0.05, 0.15)),
        rates=Vec3(0.8, -0.4, 0.5),
        rotor_speeds=scale_n(Rotors(1.02, 0.97, 1.01, 0.99), hover),
    )
    commands = symmetry.random_commands(hover, np.random.default_rng(_MIRROR_SEED), 10, 100)
    first = _motions(rollout(quad, State(x, 0.0), commands, _DT))
    second = _motions(rollout(quad, State(symmetry.mirrored(x), 0.0), map(symmetry.mirrored_rotors, commands), _DT))
    gaps = symmetry.relative_errors(second, [symmetry.mirrored(each) for each in first]) / EPSILON
    time, a, b = _DT * np.arange(len(first)), stack(first), stack(second)

    def pair(title: str, ours: float, theirs: float) -> Row:
        return Row(title, [line("original", time, ours, BLUE), line("mirrored", time, theirs, ORANGE, dash="dash")])

    rows = [
        pair("y, m", a.p_world.y, b.p_world.y),
        pair("roll rate, rad/s", a.w_body.x, b.w_body.x),
        pair("rotor 0 or 2", a.rotor_speeds.front_right, b.rotor_speeds.front_left),
        Row("error, ε", [line("error", time, gaps, PALETTE[2]), limit("limit", time, symmetry.SYMMETRY_EPSILONS)]),
    ]
    claim = f"A reflected start under reflected commands flies the reflected path, to {symmetry.SYMMETRY_EPSILONS} ε"
    flights, worst = {"original": first, "mirrored": second}, float(gaps.max())
    return Demo(worst <= symmetry.SYMMETRY_EPSILONS, claim, {"Largest error, ε": worst}, flights, _DT, rows)


DEMOS: dict[str, Callable[[], Demo]] = {"contact": contact, "convergence": convergence, "mirror": mirror}


def _scene(demo: Demo) -> tuple[Section, float]:
    members = {name: {"start": list(flight[0].p_world)} for name, flight in demo.flights.items()}
    scenario = load_scenario({"vehicle": VEHICLE, **(members.get("") or {"fleet": members})})
    series = {}
    for name, flight in demo.flights.items():
        p, v, q, w, _, _ = stack(flight)
        time = demo.dt * np.arange(len(flight))
        series[scenario.path(name, TRUTH)] = Series(time, Odometry(p, q, unrotate(q, v), w))
    run = Run(scenario, series, [], {}, float(time[-1]), True)
    return scene([View(run, craft) for craft in scenario.crafts])._replace(wide=False), run.sim_time


def write_demos(names: Sequence[str], out: Out) -> tuple[bool, str]:
    """Write NAME.html for each demo, and summary.json. Return whether all passed, and what to print."""
    chosen = dict.fromkeys(known(name, DEMOS, "demo") for name in names) or DEMOS
    directory = folder.create("demo", {"vehicle": VEHICLE}, out)
    summary, lines = {}, []
    for name in chosen:
        demo, path = DEMOS[name](), directory / f"{name}.html"
        figures = [(label, number(value, 4)) for label, value in demo.figures.items()]
        picture, duration_s = _scene(demo)
        sections = [picture, Section("Against time", [time_chart(demo.rows, 600)])]
        banner = Banner(demo.passed, "", demo.claim, (), figures)
        with results.completing(directory):
            write_playable(path, name.capitalize(), banner, sections, duration_s)
        summary[name] = {"passed": demo.passed, **demo.figures}
        lines += [
            f"{'PASSED' if demo.passed else 'FAILED'}: {path}",
            *(f"  {label}: {text}" for label, text in figures),
        ]
    results.write_summary(directory, summary)
    return all(each["passed"] for each in summary.values()), "\n".join(lines)
