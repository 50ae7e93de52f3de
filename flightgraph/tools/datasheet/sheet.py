"""`flightgraph datasheet`: runs each study on a vehicle, and writes its figures and its numbers."""

import copy
from typing import Any

import numpy as np

from flight_core import geometry
from flightgraph.base import folder
from flightgraph.base.folder import Out
from flightgraph.features.multirotor.derivation import CONSTANTS
from flightgraph.features.multirotor.feature import QUADROTOR
from flightgraph.report import results
from flightgraph.report.findings import Findings, number
from flightgraph.report.page import Banner, Section, Table
from flightgraph.tools.datasheet import accuracy_figures, vehicle_figures
from flightgraph.tools.datasheet.stamp import stamp
from flightgraph.tools.datasheet.uncertainty import uncertainty
from flightgraph.tools.identification.record import record_of
from flightgraph.tools.plant import Plant, Vehicle
from quad_plant import model
from quad_plant.rollout import without_ground

STUDIES = (
    vehicle_figures.motor_step,
    vehicle_figures.frequency_response,
    vehicle_figures.linearisation,
    vehicle_figures.operating_map,
    accuracy_figures.convergence,
    accuracy_figures.stability,
    accuracy_figures.numeric_types,
    accuracy_figures.step_cost,
    vehicle_figures.sensitivity,
)
"""The datasheet's studies. Each takes a Plant of the base model, and its Findings go under its name in summary.json."""
_EVERY_KEY = QUADROTOR.constants
_OF_THE_BASE = "This vehicle has optional terms. Only the uncertainty includes them; the rest is of its base model."


def _heading(summary: dict[str, Any]) -> list[Section]:
    parameters = [
        (name, value if isinstance(value, str) else number(value, 6), _EVERY_KEY[name].unit, _EVERY_KEY[name].meaning)
        for name, value in summary["parameters"].items()
        if name != geometry.ROTORS.name
    ]
    rotors = [
        (str(index), "ccw" if each.spin > 0.0 else "cw", *(number(x, 4) for x in (each.position, *each[2:])))
        for index, each in enumerate(geometry.rotors_of(summary["parameters"]))
    ]
    checks = [("met" if met else "MISSED", claim) for claim, met in summary["checks"].items()]
    made = [(name.replace("_", " "), value) for name, value in summary["stamp"].items()]
    return [
        Section("Parameters", [Table(("Key", "Value", "Unit", "Meaning"), parameters)], "With defaults filled in."),
        Section(
            "Rotors",
            [Table(("Rotor", "Spin", "Position, m", "Axis", "Thrust gain", "Torque gain"), rotors)],
            "Forward, left and up from the centre of mass.",
        ),
        Section(
            "Checks and provenance",
            [Table(("", "Check"), checks), Table(("Made with", ""), made)],
            "Every figure is measured on the kernels that fly. They describe the model, not a real vehicle.",
        ),
    ]


def _banner(summary: dict[str, Any]) -> Banner:
    fresh = summary["operating_map"]["full_battery"]
    return Banner(
        summary["passed"],
        f"{sum(summary['checks'].values())} of {len(summary['checks'])} checks met",
        _OF_THE_BASE * (not summary["parameters"].keys() <= CONSTANTS.keys()),
        figures=[
            ("Hover speed", f"{number(fresh['hover_speed'], 4)} rad/s"),
            ("Thrust to weight", number(fresh["thrust_to_weight"])),
            ("Version", summary["stamp"]["version"]),
            ("Commit", summary["stamp"]["commit"]),
        ],
    )


def datasheet(vehicle: Vehicle, out: Out = None) -> dict[str, Any]:
    """Write report.html and summary.json into a new folder, and return the summary."""
    plant = Plant(vehicle)
    parameters = {
        name: plant.values[name]
        for name, each in _EVERY_KEY.items()
        if name in CONSTANTS or plant.values.get(name, each.default) != each.default
    }
    base = copy.copy(plant)
    base.quad = without_ground(model.quadrotor(plant.values))
    record_of(plant)  # Refuses a bad covariance before a folder is made.
    directory = folder.create(f"datasheet-{plant.name}", {"vehicle": {"name": plant.name, **parameters}}, out)
    with np.errstate(all="ignore"):
        found: dict[str, Findings] = {study.__name__: study(base) for study in STUDIES}
        found["uncertainty"] = uncertainty(plant)
    checks = {claim: bool(met) for each in found.values() for claim, met in each.checks.items()}
    summary = {"vehicle": plant.name, "passed": all(checks.values()), "checks": checks, "stamp": stamp()}
    summary |= {"parameters": parameters} | {name: each.numbers for name, each in found.items()}
    sections = [*_heading(summary), *(section for each in found.values() for section in each.sections)]
    return results.write(directory, f"Datasheet of {plant.name}", summary, _banner(summary), sections)


def closing_text(summary: dict[str, Any]) -> str:
    banner = _banner(summary)
    return "\n".join(
        [
            f"{'PASSED' if banner.passed else 'FAILED'}: {summary['vehicle']}: {banner.outcome}",
            *(f"  missed: {claim}" for claim, met in summary["checks"].items() if not met),
            "  " + ", ".join(f"{name.lower()} {value}" for name, value in banner.figures),
            *results.paths(summary["directory"]),
        ]
    )
