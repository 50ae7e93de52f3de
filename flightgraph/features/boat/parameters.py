"""How a boat's parameters are read from an autopilot's file, and which of them it refuses."""

from collections.abc import Iterator

from flight_core.errors import InputError
from flight_core.parameters import Values
from flightgraph.base.document import at
from flightgraph.features.boat import autopilot_table
from flightgraph.graph.model import Graph
from flightgraph.params.resolver import Assignment, Declared, Rank
from flightgraph.params.sources import Source
from flightgraph.scenario.model import Craft
from foil_control import estimator, height, hull

GAINS = (
    *(f"FOIL_HGT_{term}" for term in "PID"),
    "FOIL_REAR_GAIN",
    "FOIL_FRONT_DAMP",
    "FOIL_REAR_DAMP",
    *(
        name
        for axis in ("PTCH", "RLL")
        for name in (f"{axis}2SRV_TCONST", *(f"{axis}_RATE_{t}" for t in ("FF", "P", "I")))
    ),
)
"""The gains that are calibrated unless others are chosen."""


def from_dump(source: Source, declared: Declared) -> list[Assignment]:
    """Return a dump's assignments. An enforced setting gets the table's value, which `params` wins over."""
    assert source.dump
    assignments, of_table = [], source._replace(rank=Rank.FILE)
    for name, row in source.dump.used(declared).items():
        is_enforced = autopilot_table.ENFORCED.fullmatch(name)
        with at(f"line {row.line}"):
            value = declared[name].check(autopilot_table.settings()[name] if is_enforced else row.value)
        assignments.append((of_table if is_enforced else source).assign(name, value, row.line))
    return assignments


def check(values: Values) -> None:
    estimator.mount(values, 1)
    estimator.mount(values, 2)
    height.check_limits(values)


def check_start(craft: Craft) -> None:
    if craft.scene.start.z:
        raise InputError("a boat starts afloat; give `start` a z of 0")
    if craft.scene.mission and not craft.name:
        raise InputError("a boat has no goal or mission; steer it with HELM_SPEED and HELM_HEADING")
    hull.check_start(craft.scene, craft.parameters.values)


def notes(graph: Graph, craft: Craft) -> Iterator[str]:
    for dump in (source.dump for source in craft.sources if source.dump and not source.routine):
        for name, finding in autopilot_table.compare(dump):
            if autopilot_table.ENFORCED.fullmatch(name) and finding.found is not None and not finding.agrees:
                yield f"Enforced: {finding.name} is {finding.wanted:g}, not as on line {finding.line}."
