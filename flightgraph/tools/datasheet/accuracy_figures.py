"""The datasheet's figures of how exact the model is, and what it costs."""

import math

import numpy as np

from flightgraph.report.findings import LOG_AXIS, Findings, guide, marked, number
from flightgraph.report.page import Chart, Section, Table
from flightgraph.report.plots import GREEN, GREY, PALETTE, line, xy_chart
from flightgraph.tools.datasheet import cost
from flightgraph.tools.plant import Plant
from quad_plant.analysis import numerics
from quad_plant.analysis.scalars import SCALARS, operation_counts
from quad_plant.rollout import GROUPS, hovering, longest_step

_HORIZONS_S = (0.1, 1.0, 10.0)
_MOST_EMULATED_STEPS = 1250
"""Posits and bfloat16 take milliseconds a step, so with a very quick motor their flight is cut short."""


def convergence(plant: Plant) -> Findings:
    study = numerics.convergence(plant.quad, numerics.tumbling(plant.quad))
    ms, (low, high) = 1e3 * study.steps_s, numerics.ORDER_BAND
    orders = {group: study.fitted_order(index) for index, group in enumerate(GROUPS)}
    traces = [
        marked(line(f"{group}, {unit}", ms, column, colour))
        for (group, unit), column, colour in zip(GROUPS.items(), study.errors.T, PALETTE, strict=False)
    ]
    traces.append(guide("slope 4", ms, 10.0 * study.errors[0].max() * (ms / ms[0]) ** 4, GREY))
    rows = [
        (group, number(order), number(tuple(study.orders(index))) or "at roundoff")
        for index, (group, order) in enumerate(orders.items())
    ]
    note = (
        f"A tumble under an uneven command, against a step {numerics.FINEST} times shorter than the longest. "
        "Errors within 1000 roundings are left out of the orders."
    )
    ticks = {"tickvals": ms.tolist(), "ticktext": [number(each) for each in ms.tolist()]}
    parts: list[Chart | Table] = [
        xy_chart(traces, "step, ms", "error", 400, log_x=True, xaxis=ticks, yaxis=LOG_AXIS),
        Table(("Group", "Fitted order", "From step to step"), rows),
    ]
    fourth = np.isfinite(study.errors).all() and all(low <= p <= high for p in orders.values() if math.isfinite(p))
    numbers = {"steps_s": study.steps_s, "errors": dict(zip(GROUPS, study.errors.T, strict=True)), "orders": orders}
    checks = {f"Each fitted order is from {low} to {high}": fourth}
    return Findings(numbers, [Section("Convergence", parts, note)], checks)


def stability(plant: Plant) -> Findings:
    quad, limit = plant.quad, numerics.stability_limit(plant.quad)
    ratios = np.linspace(0.0, 1.15 * limit, 120)
    left = np.array([numerics.amplification(quad, ratio * quad.tau) for ratio in ratios.tolist()])
    traces = [
        line("RK4", ratios, left),
        guide("exact", ratios, np.exp(-ratios), GREY),
        guide(f"limit, {number(limit, 4)} τ", [limit] * 2, [0.0, left.max()]),
        guide(f"this vehicle's step, {number(plant.dt / quad.tau)} τ", [plant.dt / quad.tau] * 2, [0.0, 1.0], GREEN),
    ]
    note = "The share of a rotor's error that is left after one step. Above 1 it grows. The model allows dt ≤ τ."
    section = Section("Stability", [xy_chart(traces, "dt / τ", "error after / error before", 560)], note)
    claim = f"The stability limit is within 2 % of {numerics.RK4_LIMIT:.4g} τ"
    return Findings({"limit_in_tau": limit}, [section], {claim: abs(limit / numerics.RK4_LIMIT - 1.0) < 0.02})


def numeric_types(plant: Plant) -> Findings:
    quad = plant.quad
    dt = _HORIZONS_S[0] / math.ceil(_HORIZONS_S[0] / longest_step(quad) - 1e-9)
    commands = numerics.manoeuvre(quad, _HORIZONS_S[-1], dt)
    numbers, rows, traces = {}, [], []
    for (name, scalar), colour in zip(SCALARS.items(), (GREY, *PALETTE), strict=False):
        if scalar.lacks:
            rows.append([name, number(scalar.epsilon), *["–"] * 6, f"needs `pip install {scalar.lacks}`"])
            continue
        most = None if scalar.package in ("builtins", "numpy") else _MOST_EMULATED_STEPS
        time_s, errors, broken = numerics.drift(quad, hovering(quad), commands[:most], dt, scalar)
        ends = [round(horizon / dt) for horizon in _HORIZONS_S]
        worst = np.array([errors[:end].max(axis=0) if end <= len(errors) else [np.nan] * len(GROUPS) for end in ends])
        worst[worst < 0.1 * SCALARS["float64"].epsilon] = 0.0  # The rounding of the comparison itself.
        metres, radians = worst[:, 0].tolist(), worst[:, 2].tolist()
        numbers[name] = {"position_m": metres, "attitude_rad": radians, "steps": len(errors), "violations": broken}
        rows.append([name, *map(number, (scalar.epsilon, *metres, *radians)), f"{broken} of {len(errors):,} steps"])
        if errors[:, 0].any():
            traces.append(line(name, time_s, np.maximum.accumulate(errors[:, 0]), colour))
    header = [f"{horizon:g} s, {unit}" for unit in ("m", "rad") for horizon in _HORIZONS_S]
    parts: list[Chart | Table] = [
        xy_chart(traces, "time, s", "position error so far, m", 340, log_x=True, yaxis=LOG_AXIS, showlegend=True),
        Table(["Type", "ε", *header, "Invariant violations"], rows),
    ]
    note = (
        f"The largest error against float64 in an open-loop hover, roll, pitch and yaw, in steps of {1e3 * dt:.3g} ms."
    )
    wide = [name for name in ("float64", "float32") if name in numbers]
    checks = {f"The invariants hold in {' and '.join(wide)}": not any(numbers[name]["violations"] for name in wide)}
    return Findings({"horizons_s": _HORIZONS_S, **numbers}, [Section("Numeric types", parts, note, wide=True)], checks)


def step_cost(plant: Plant) -> Findings:
    timed = {name: cost.latency(plant.quad, scalar) for name, scalar in SCALARS.items() if not scalar.lacks}
    counts = operation_counts(plant.quad)
    compiled = cost.native(plant.entry)
    kinds = sorted(counts["in the air"])
    in_python = [(name, *(number(ns / 1e3) for ns in each[1:]), f"{each.steps:,}") for name, each in timed.items()]
    native = [(str(each.lanes), number(each.step_ns), *(f"{size:,}" for size in each[2:])) for each in compiled]
    by_way = [(way, *(str(own[kind]) for kind in kinds), str(own.total())) for way, own in counts.items()]
    sections = [
        Section(
            "Cost of a step in Python",
            [Table(("Type", "Mean, µs", "99.9 %", "Longest", "Steps timed"), in_python)],
            "By the wall clock, on this machine as it was. These are samples, not bounds.",
        ),
        Section(
            "Cost of a step, compiled",
            [
                Table(("Lanes of float64", "ns for each vehicle", "Stack frame, bytes", "Code, bytes"), native),
            ],
            "The plant's block as native code from its trace, with its check of the invariants and its outputs."
            if compiled
            else "FLIGHTGRAPH_PYTHON is 1, so nothing was compiled.",
        ),
        Section(
            "Operations in a step",
            [Table(("", *kinds, "in all"), by_way)],
            "The arithmetic of the step's trace, which holds a repeated expression once.",
            wide=True,
        ),
    ]
    numbers = {
        "python_ns": {name: each._asdict() for name, each in timed.items()},
        "compiled": [each._asdict() for each in compiled],
        "operations": {way: dict(own) for way, own in counts.items()},
    }
    return Findings(numbers, sections)
