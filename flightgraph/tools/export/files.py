"""The folder that `flightgraph export` writes."""

from pathlib import Path

import casadi

from flight_core.table import leaf_names
from flightgraph import __version__
from flightgraph.base import folder
from flightgraph.base.folder import Out
from flightgraph.features.multirotor.feature import QUADROTOR
from flightgraph.report import results
from flightgraph.tools.export import c_source
from flightgraph.tools.export.functions import Model, casadi_model
from flightgraph.tools.plant import Vehicle
from quad_plant.rollout import hovering


def c_files(model: Model) -> dict[str, str]:
    """Return the C files by name. The Jacobians are most of the code, so a small target can leave their file out."""
    name = c_source.identifier(model.plant.name)
    plain = [model.step, model.derivative, model.discrete]
    jacobians = [model.derivative_jacobians, model.discrete_jacobians, model.linearize]
    return {
        f"{name}.h": c_source.header(name, model),
        f"{name}.c": c_source.source(name, plain),
        f"{name}_jacobians.c": c_source.source(name, jacobians),
    }


def export(vehicle: Vehicle, out: Out = None, dt: float | None = None) -> Path:
    """Writes the CasADi functions, the C and summary.json into a new folder, and returns it."""
    model = casadi_model(vehicle, dt)
    plant = model.plant
    summary = {
        "vehicle": plant.name,
        "flightgraph": __version__,
        "casadi": casadi.CasadiMeta.version(),
        "dt": model.dt,
        "states": leaf_names(hovering(plant.quad)),
        "functions": {
            each.name(): {"inputs": each.name_in(), "outputs": each.name_out(), "operations": each.n_instructions()}
            for each in model.functions
        },
    }
    constants = {name: value for name, value in plant.values.items() if name in QUADROTOR.constants}
    directory = folder.create(f"export-{plant.name}", {"vehicle": {"name": plant.name, **constants}}, out)
    with results.completing(directory):
        # CasADi does not report a failed write, so its files go first: a full disk then shows in the others.
        for each in model.functions:
            each.save(str(directory / f"{each.name()}.casadi"))
        for name, text in c_files(model).items():
            (directory / name).write_text(text, encoding="utf-8")
    results.write_summary(directory, summary)
    return directory
