"""The datasheet's figures of what the vehicle does."""

import math
from collections import Counter
from typing import Any

import numpy as np

from flightgraph.report.findings import LOG_AXIS, Findings, guide, number
from flightgraph.report.page import Chart, Section, Table
from flightgraph.report.plots import BLUE, GREY, ORANGE, PALETTE, bars, line, xy_chart
from flightgraph.tools.plant import Plant
from quad_plant.analysis import dynamics, numerics
from quad_plant.linear import coordinate_names
from quad_plant.rollout import hover_speed, hovering, longest_step

_BATTERY = {"full battery": 0.0, "half used": 0.5, "empty": 1.0}


def motor_step(plant: Plant) -> Findings:
    time_s, speed, tau = dynamics.motor_step(plant.quad)
    hover, ms = hover_speed(plant.quad), 1e3 * time_s
    traces = [
        line("rotor speed", ms, speed),
        guide("command", ms[[0, -1]], [hover] * 2, GREY),
        guide(f"τ = {number(1e3 * tau)} ms", [1e3 * tau] * 2, [0.0, hover]),
    ]
    note = "From stopped to the hover speed. τ is where it has gone 1 − 1/e of the way."
    section = Section("Motor step response", [xy_chart(traces, "time, ms", "rad/s", 560)], note)
    return Findings(
        {"time_constant_s": tau}, [section], {"The motor's lag is its τ": abs(tau / plant.quad.tau - 1) < 1e-3}
    )


def frequency_response(plant: Plant) -> Findings:
    found, pole_hz = plant.linearize(), 1.0 / (math.tau * plant.quad.tau)
    hertz = pole_hz * np.logspace(-2.0, 2.0, 161)
    responses = dynamics.frequency_response(plant.quad, found.A, found.B, hertz)
    charts: list[Chart] = []
    for title, part in (
        ("gain, dB", lambda gain: 20.0 * np.log10(np.abs(gain))),
        ("phase, °", lambda gain: np.degrees(np.unwrap(np.angle(gain)))),
    ):
        traces = [
            line(name, hertz, part(gain), colour, dash=dash)
            for (name, gain), colour, dash in zip(
                responses.items(), PALETTE, ("solid", "dash", "dot", "solid"), strict=False
            )
        ]
        span = [min(trace["y"].min() for trace in traces), max(trace["y"].max() for trace in traces)]
        traces.append(guide(f"motor pole, {number(pole_hz)} Hz", [pole_hz] * 2, span))
        charts.append(xy_chart(traces, "Hz", title, 280, log_x=True, showlegend=not charts))
    note = "At hover, per rad/s of command on the rotors that drive that axis most. In rad/s, and m/s²."
    numbers = {"motor_pole_hz": pole_hz, "hertz": hertz} | {
        name: {"gain": np.abs(gain), "phase_rad": np.angle(gain)} for name, gain in responses.items()
    }
    return Findings(numbers, [Section("Frequency response", charts, note)])


def linearisation(plant: Plant) -> Findings:
    found = plant.linearize()
    names = coordinate_names(found.next)
    poles, rank = dynamics.eigenvalues(found.A), dynamics.controllability_rank(found.A, found.B)
    rows = [
        [name, *(number(x) if x else "·" for x in row)]
        for name, row in zip(names, np.hstack([found.A, found.B]).tolist(), strict=True)
    ]
    spelled = Counter(number(pole + 0.0) for pole in poles.round(9).tolist())
    note = (
        f"d/dt of each row's coordinate, per unit of each column's: A, then B. Controllability rank {rank} of "
        f"{len(names)}. Eigenvalues, 1/s: {', '.join(f'{count} at {pole}' for pole, count in spelled.items())}."
    )
    table = Table(["", *names, *(f"u_{rotor}" for rotor in range(found.B.shape[1]))], rows)
    numbers = {"coordinates": names, "eigenvalues": poles, "controllability_rank": rank}
    numbers |= {name: getattr(found, name) for name in ("A", "B", "Ad", "Bd", "dt")}
    checks = {"The hover is controllable": rank == len(names)}
    return Findings(numbers, [Section("Hover linearisation", [table], note, wide=True)], checks)


def operating_map(plant: Plant) -> Findings:
    quad = plant.quad
    states = _BATTERY if quad.sag else {"full battery": 0.0}
    own = {name: dynamics.limits(quad, used) for name, used in states.items()}
    masses = quad.mass * np.linspace(0.5, max(1.5, 1.1 * own["full battery"].thrust_to_weight), 60)
    maps = {
        name: [dynamics.limits(quad._replace(mass=mass), used) for mass in masses.tolist()]
        for name, used in states.items()
    }

    def chart(field: str, title: str, bound: str, level: float) -> Chart:
        traces = [
            line(name, masses, [getattr(each, field) for each in limits], colour)
            for (name, limits), colour in zip(maps.items(), PALETTE, strict=False)
        ]
        here = line("this vehicle", [quad.mass], [getattr(own["full battery"], field)], GREY) | {"mode": "markers"}
        return xy_chart([*traces, guide(bound, masses[[0, -1]], [level] * 2), here], "mass, kg", title)

    header = ["Battery", "Hover, rad/s", "Thrust to weight", "Climb, m/s²", "Roll, rad/s²", "Pitch", "Yaw"]
    rows = [[name, *(number(x, 4) for x in (*each[:3], *each.angular))] for name, each in own.items()]
    note = "The most from rest: the busiest rotor at full speed to climb, and those that help against the rest to turn."
    sections = [
        Section("Hover speed against mass", [chart("hover_speed", "rad/s", "top speed", quad.max_speed)]),
        Section("Thrust to weight against mass", [chart("thrust_to_weight", "thrust / weight", "cannot hover", 1.0)]),
        Section("Limits", [Table(header, rows)], note + " This battery does not sag." * (not quad.sag), wide=True),
    ]
    return Findings({name.replace(" ", "_"): each._asdict() for name, each in own.items()}, sections)


def sensitivity(plant: Plant) -> Findings:
    quad, steps = plant.quad, math.ceil(1.0 / longest_step(plant.quad))
    level = hovering(quad)
    flights = {
        "hover": (level, [level.rotor_speeds] * steps),
        f"{numerics.CRUISE_M_S:g} m/s manoeuvre": (
            numerics.cruising(quad),
            numerics.manoeuvre(quad, 1.0, 1.0 / steps, together=True),
        ),
    }
    found = {name: dynamics.sensitivity(quad, *flight, 1.0 / steps) for name, flight in flights.items()}
    sections = []
    for column, (title, unit, per_percent) in enumerate(
        (("position", "mm", 10.0), ("attitude", "degrees", 1.8 / math.pi))
    ):
        moved = {
            flight: {key: per_percent * pair[column] for key, pair in own.items()} for flight, own in found.items()
        }
        names = sorted(moved["hover"], key=lambda key: -max(own[key] for own in moved.values()))
        acting = [key for key in names if any(own[key] > 1e-9 for own in moved.values())]
        traces = [
            bars(flight, np.empty(0), np.array([own[key] if own[key] > 1e-9 else np.nan for key in acting]), colour)
            | {"x": acting}
            for (flight, own), colour in zip(moved.items(), (BLUE, ORANGE), strict=True)
        ]
        axes: dict[str, Any] = {
            "xaxis": {"type": "category", "automargin": True, "tickangle": -45},
            "yaxis": LOG_AXIS | {"dtick": 1},
            "showlegend": True,
        }
        note = f"Open loop, for 1 % more of one parameter. No effect: {', '.join(names[len(acting) :]) or 'none'}."
        sections.append(
            Section(f"Sensitivity of the {title} after 1 s", [xy_chart(traces, "", unit, 380, **axes)], note)
        )
    numbers = {
        flight: {key: dict(zip(("position_m", "attitude_rad"), pair, strict=True)) for key, pair in own.items()}
        for flight, own in found.items()
    }
    return Findings(numbers, sections)
