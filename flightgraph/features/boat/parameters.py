"""A boat's parameter values: declared defaults, then what was given, with the table of settings enforced on dumps."""

from collections.abc import Iterator, Mapping
from typing import Any

from flight_core.errors import InputError
from flight_core.parameters import Parameter, Values
from flightgraph.base.document import at
from flightgraph.features.boat import autopilot_table
from flightgraph.features.boat.upgrade import upgraded
from flightgraph.features.multirotor import derivation
from flightgraph.params.dump import Dump
from flightgraph.scenario.keys import KEYS
from flightgraph.scenario.model import Craft
from foil_control import estimator, height


def _imported(dump: Dump, declared: Mapping[str, Parameter]) -> dict[str, Any]:
    values = {}
    for name, row in dump.used(declared).items():
        with at(f"line {row.line}"):
            values[name] = declared[name].check(
                autopilot_table.settings()[name] if autopilot_table.ENFORCED.fullmatch(name) else row.value
            )
    return values


def given(craft: Craft, declared: Mapping[str, Parameter]) -> dict[str, Any]:
    """A gate that `params` sets stays, also under a dump that comes later."""
    values: dict[str, Any] = {}
    kept: dict[str, Any] = {}
    for place, entries in {**(craft.gains.given if craft.gains else {}), **craft.given}.items():
        with at(place):
            if isinstance(entries, Dump):
                values |= _imported(entries, declared) | kept
            else:
                values |= (layer := upgraded(derivation.checked(entries, declared, KEYS if place == "--set" else ())))
                if place == "params":
                    kept = {name: value for name, value in layer.items() if autopilot_table.ENFORCED.fullmatch(name)}
    return values


def check(values: Values) -> None:
    estimator.mount(values, 1)
    estimator.mount(values, 2)
    height.check_limits(values)


def resolve(craft: Craft, declared: Mapping[str, Parameter]) -> dict[str, Any]:
    if craft.scene.start.z:
        raise InputError("a boat starts afloat; give `start` a z of 0")
    if craft.scene.mission and not craft.name:
        raise InputError("a boat has no goal or mission; steer it with HELM_SPEED and HELM_HEADING")
    return {name: parameter.default for name, parameter in declared.items()} | given(craft, declared)


def notes(place: str, dump: Dump, declared: Mapping[str, Parameter], vehicle: Values) -> Iterator[str]:
    """What a run takes from an ArduPilot file."""
    used = dump.used(declared)
    yield f"{place}: {len(used)} used, {dump.count_ignored(declared)} ignored."
    if used:
        yield f"Used: {', '.join(used)}."
    for name, finding in autopilot_table.compare(dump):
        if autopilot_table.ENFORCED.fullmatch(name) and finding.found is not None and not finding.agrees:
            yield f"Enforced: {finding.name} is {finding.wanted:g}, not as on line {finding.line}."
