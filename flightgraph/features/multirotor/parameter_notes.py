"""Tells the user what became of the parameters that were given."""

import sys
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path

from drone_control.analysis.loops import margins
from drone_control.follow.parameters import range_warnings
from flight_core import airframe
from flight_core.parameters import Parameter, Values
from flightgraph.base.document import at
from flightgraph.features.boat import parameters as boat_settings
from flightgraph.features.boat.sea import BOAT
from flightgraph.features.follow.notes import follow_notes
from flightgraph.features.multirotor import derivation
from flightgraph.graph.model import Graph
from flightgraph.params import px4
from flightgraph.params.dump import Dump
from flightgraph.scenario.model import Craft
from flightgraph.scenario.vehicle import QUADROTOR, read_parameter_file

_CONVERTED = "For the same torque, rate gains and integral limits fly at √2 (roll, pitch) or 2 (yaw) times the file's."


def _say(*paragraphs: str) -> None:
    for each in paragraphs:
        print(
            textwrap.fill(each, 120, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False),
            file=sys.stderr,
        )


def show(path: Path, declared: Mapping[str, Parameter]) -> None:
    """Prints the file's own values, so that they can be compared with it."""
    entries = read_parameter_file(path)
    with at(path):
        if isinstance(entries, Dump):
            values, ignored = px4.imported(entries, declared), entries.count_ignored(declared)
            converted = {name: row.value for name, row in entries.used(declared).items() if name in px4.TORQUE_SCALE}
        else:
            values, ignored, converted = derivation.checked(entries, declared), 0, {}
    for name, value in (values | converted).items():
        print(name, list(value) if isinstance(value, tuple) else value)
    remarks = [_CONVERTED] * bool(converted) + (entries.unread() if isinstance(entries, Dump) else [])
    _say(f"{path}: {len(values)} used, {ignored} ignored.", *remarks, *range_warnings(values))


def _notes(place: str, dump: Dump, declared: Mapping[str, Parameter], vehicle: Values) -> Iterator[str]:
    values = px4.imported(dump, declared)
    misfits = px4.misfits(values, vehicle)
    used = [name for name in values if name not in misfits]
    yield f"{place}: {len(used)} used, {dump.count_ignored(declared) + len(misfits)} ignored."
    if used:
        yield f"Used: {', '.join(used)}."
    if values.keys() & px4.TORQUE_SCALE:
        yield _CONVERTED
    if misfits:
        yield (
            f"Ignored {', '.join(misfits)}: the file's airframe hovers at {values['MPC_THR_HOVER']:.3g} of its thrust, "
            f"and this one at {airframe.hover_share(vehicle):.3g}. To use them anyway, set them under `params`."
        )
    if unstable := [name for name, margin in margins(vehicle).items() if margin.gain_db < 0.0]:
        yield f"Warning: these loops are unstable on this vehicle: {', '.join(unstable)}. Run `flightgraph calibrate`."


def _idle_overrides(graph: Graph, craft: Craft) -> Iterator[str]:
    declared, values = graph.declared[craft.name], graph.values[craft.name]
    overrides = craft.given["--set"]
    given = {} if isinstance(overrides, Dump) else derivation.checked(overrides, declared)
    if idle := [name for name in given if name in graph.idle_parameters and values[name] != declared[name].default]:
        yield f"Warning: no block of this flight has {', '.join(idle)}, so setting it changes nothing."


def announce(graph: Graph) -> None:
    """Says what a flight takes from each PX4 or ArduPilot file, its lead and `--set`, once for like vehicles."""
    writers = {QUADROTOR: _notes, BOAT: boat_settings.notes}
    notes = [
        tuple(writers[craft.kind](place, entries, graph.declared[craft.name], graph.values[craft.name]))
        + tuple(entries.unread())
        for craft in graph.scenario.crafts
        for place, entries in craft.given.items()
        if isinstance(entries, Dump)
    ]
    notes += [tuple(follow_notes(craft, graph.values[craft.name])) for craft in graph.scenario.crafts]
    notes += [tuple(_idle_overrides(graph, craft)) for craft in graph.scenario.crafts]
    for paragraphs in dict.fromkeys(notes):
        _say(*paragraphs)
