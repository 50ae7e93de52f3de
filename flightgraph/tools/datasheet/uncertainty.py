"""The datasheet's spread of flights under the covariance of an identified vehicle's parameters."""

import numpy as np

from flightgraph.report.findings import Findings, number
from flightgraph.report.page import Section, Table
from flightgraph.report.plots import BLUE, ORANGE, line, xy_chart
from flightgraph.tools.identification.record import record_of
from flightgraph.tools.plant import Plant
from quad_plant.analysis import numerics
from quad_plant.analysis.fitting import spread
from quad_plant.analysis.fitting.rig import OF_THE_VEHICLE
from quad_plant.analysis.solver import flat

DRAWS = 500
_TITLE = "Uncertainty"


def uncertainty(plant: Plant) -> Findings:
    record = record_of(plant)
    if not record.names:
        note = "None is known. `flightgraph identify` gives a vehicle file a covariance, from which this is drawn."
        return Findings({}, [Section(_TITLE, [], note)])
    values = flat({key: plant.values.get(key, each.default) for key, each in OF_THE_VEHICLE.items()})
    time, apart = spread.departures(plant.quad, spread.drawn(values, record.names, record.covariance, DRAWS))
    middle, outer = np.percentile(apart, [50, 95], axis=2)
    charts = [
        xy_chart([line("median", time, middle[i], BLUE), line("95 %", time, outer[i], ORANGE)], "time, s", title, 260)
        for i, title in enumerate(("position, m", "attitude, °"))
    ]
    sigma = dict(zip(record.names, np.sqrt(np.diag(record.covariance)), strict=True))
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
