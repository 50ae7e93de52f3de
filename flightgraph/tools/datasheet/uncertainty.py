"""The datasheet's spread of flights under the covariance of an identified vehicle's parameters."""

import math
from typing import Any

import numpy as np

from flight_core.quaternion import conjugate, multiply
from flight_core.table import leaves, stack
from flightgraph.report.findings import Findings, number
from flightgraph.report.page import Section, Table
from flightgraph.report.plots import BLUE, ORANGE, line, xy_chart
from flightgraph.tools.identification.record import OF_THE_VEHICLE, Record, record_of
from flightgraph.tools.plant import Plant
from quad_plant import detailed, model
from quad_plant.analysis import numerics
from quad_plant.analysis.solver import flat, nested
from quad_plant.rollout import rollout

DRAWS = 500
_SECONDS = 1.0
_TITLE = "Uncertainty"


def _nominal(plant: Plant) -> dict[str, float]:
    return flat({key: plant.values.get(key, each.default) for key, each in OF_THE_VEHICLE.items()})


def drawn(plant: Plant, record: Record, count: int = DRAWS) -> list[dict[str, Any]]:
    """Seeded draws of the vehicle's values, kept within each key's range."""
    sigma = np.sqrt(np.diag(record.covariance))
    sizes, axes = np.linalg.eigh(record.covariance / np.maximum(np.outer(sigma, sigma), 1e-300))
    # A correlation that was rounded for its file can have eigenvalues just below zero.
    draws = np.random.default_rng(0).standard_normal((count, len(sigma))) @ (axes * np.sqrt(sizes.clip(0.0))).T * sigma
    nominal = _nominal(plant)
    declared = [OF_THE_VEHICLE[name.partition(".")[0]] for name in record.names]
    values = np.clip(draws + [nominal[x] for x in record.names], [x.low for x in declared], [x.high for x in declared])
    return [nested(nominal | dict(zip(record.names, row, strict=True))) for row in values.tolist()]


def uncertainty(plant: Plant) -> Findings:
    record = record_of(plant)
    if not record.names:
        note = "None is known. `flightgraph identify` gives a vehicle file a covariance, from which this is drawn."
        return Findings({}, [Section(_TITLE, [], note)])
    quad = plant.quad
    fleet = stack([detailed.in_free_flight(values) for values in drawn(plant, record)])
    count = math.ceil(_SECONDS / min(model.LONGEST_STEP_S, float(np.min(fleet.tau))))
    dt, time = _SECONDS / count, np.linspace(0.0, _SECONDS, count + 1)
    start = numerics.cruising(quad)
    commands = numerics.manoeuvre(quad, _SECONDS, dt, together=True)
    nominal, varied = (rollout(each, model.State(start, 0.0), commands, dt)[1:] for each in (quad, fleet))
    apart = np.zeros((2, count + 1, DRAWS))
    for row, ((own, _), (other, _)) in enumerate(zip(nominal, varied, strict=True), 1):
        w, *axis = leaves(multiply(conjugate(own.q_world_body), other.q_world_body))
        apart[0, row] = np.linalg.norm(np.transpose(other.p_world) - own.p_world, axis=1)
        apart[1, row] = np.degrees(2.0 * np.arctan2(np.linalg.norm(axis, axis=0), np.abs(w)))
    middle, outer = np.percentile(apart, [50, 95], axis=2)
    charts = [
        xy_chart([line("median", time, middle[i], BLUE), line("95 %", time, outer[i], ORANGE)], "time, s", title, 260)
        for i, title in enumerate(("position, m", "attitude, °"))
    ]
    values, sigma = _nominal(plant), dict(zip(record.names, np.sqrt(np.diag(record.covariance)), strict=True))
    rows = [(name, number(values[name], 4), number(each, 2)) for name, each in sigma.items()]
    note = (
        f"How far {DRAWS} vehicles drawn from the identified covariance stray from the nominal one, open loop, in a "
        f"{numerics.CRUISE_M_S:g} m/s manoeuvre with every optional term. It leaves out what the model itself gets "
        "wrong, which `flightgraph validate` measures."
    )
    numbers = {"draws": DRAWS, "sigma": sigma, "time_s": time}
    numbers |= {"position_p50_m": middle[0], "position_p95_m": outer[0]}
    numbers |= {"attitude_p50_deg": middle[1], "attitude_p95_deg": outer[1]}
    table = Section("Identified parameters", [Table(("Key", "Value", "σ"), rows)])
    return Findings(numbers, [Section(_TITLE, charts, note), table])
