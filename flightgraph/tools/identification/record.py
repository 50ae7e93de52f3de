"""The `identified` section of a vehicle file: the rig that logged the flights, and the fit's covariance."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import InputError, known
from flightgraph.base.document import at, items, mapping, number, text
from flightgraph.features.catalog import CATALOG
from flightgraph.scenario.vehicle import read_vehicle
from flightgraph.tools.plant import Plant
from quad_plant.analysis.fitting import rig
from quad_plant.analysis.fitting.rig import DECLARED, OF_THE_VEHICLE
from quad_plant.analysis.solver import flat

_NAMES = list(flat({name: each.default for name, each in OF_THE_VEHICLE.items()}))
_KEYS = ("credit", "fitted_on", "not_identified", "rig", "sigma", "correlation")
_DIGITS = 3


class Record(NamedTuple):
    rig: rig.Rig
    names: list[str]
    covariance: np.ndarray
    fitted_on: dict[str, str]
    """The name of each flight, by its fingerprint."""


def describe_covariance(names: list[str], covariance: np.ndarray) -> dict[str, Any]:
    """Return a covariance as standard deviations, and the rows of the correlation below its diagonal."""
    sigma = np.sqrt(np.diag(covariance))
    correlation = np.round(covariance / np.outer(sigma, sigma), _DIGITS) + 0.0
    return {
        "sigma": {name: float(f"{each:.{_DIGITS}g}") for name, each in zip(names, sigma, strict=True)},
        "correlation": [row[:index] for index, row in enumerate(correlation.tolist())],
    }


def _covariance(entries: dict[str, Any]) -> tuple[list[str], np.ndarray]:
    with at("sigma"):
        given = mapping(entries.get("sigma", {}))
        sigma = {known(name, _NAMES, "parameter"): number(name, each, 0.0, 1e6) for name, each in given.items()}
    rows = items("correlation", entries.get("correlation", []), len(_NAMES), _row)
    if rows and [len(row) for row in rows] != list(range(len(sigma))):
        raise InputError("correlation must have a row for each sigma, with an entry for each sigma before that one")
    lower = np.zeros((len(sigma), len(sigma)))
    for index, row in enumerate(rows):
        lower[index, :index] = row
    sizes = np.array(list(sigma.values()))
    return list(sigma), (lower + lower.T + np.eye(len(sigma))) * np.outer(sizes, sizes)


def _row(row: object) -> list[float]:
    return items("a row", row, len(_NAMES), lambda entry: number("a correlation", entry, -1.0, 1.0))


def record_of(plant: Plant) -> Record:
    """Read a vehicle's `identified` section. Without one it has an ideal rig and no covariance."""
    with at(f"{plant.name}: identified"):
        entries = mapping(read_vehicle(plant.entry, Path(), CATALOG).identified or {}, _KEYS)
        with at("rig"):
            given = mapping(entries.get("rig", {}), rig.Rig._fields)
            own = rig.rig({name: DECLARED[name].check(value) for name, value in given.items()})
        flights = {key: text("a flight", name) for key, name in mapping(entries.get("fitted_on", {})).items()}
        return Record(own, *_covariance(entries), flights)
