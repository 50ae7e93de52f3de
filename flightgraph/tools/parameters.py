"""`params show` lists a parameter file, and `params explain` says where a scenario's value comes from."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from drone_control.follow.parameters import range_warnings
from flight_core.errors import known
from flightgraph.base import shipped
from flightgraph.base.document import at, plain
from flightgraph.base.folder import SCENARIO_FILE
from flightgraph.base.streams import say
from flightgraph.features.catalog import SHIPPED_PARAMETERS, load_scenario
from flightgraph.graph.build import build_graph
from flightgraph.params import frames, px4
from flightgraph.params.resolver import Assignment, Origin, Rank, checked
from flightgraph.params.sources import read_parameter_file
from flightgraph.scenario.model import Craft
from flightgraph.scenario.overrides import target_of


def _spelled(value: Any) -> str:
    return str(plain(value))


def _whole(value: float) -> float:
    return int(value) if value == int(value) else value


def show(path: Path) -> None:
    """Print the file's own values, before any conversion, so that they can be compared with it."""
    source, declared = read_parameter_file(path), SHIPPED_PARAMETERS
    with at(path):
        values = px4.imported(source.dump, declared) if source.dump else checked(source.values, declared)
        of_rotors = frames.rows_read(source.dump) if source.dump else {}
    rows = source.dump.used(declared) if source.dump else {}
    converted = {name: row.value for name, row in rows.items() if name in px4.TORQUE_SCALE}
    for name, value in (values | converted | {name: _whole(row.value) for name, row in of_rotors.items()}).items():
        print(name, _spelled(value))
    ignored, unread = (source.dump.count_ignored(declared), source.dump.unread()) if source.dump else (0, [])
    counts = f"{path}: {len(values) + len(of_rotors)} used, {ignored - len(of_rotors)} ignored."
    say(counts, *[f"{px4.CONVERTED} Those are for a quad X."] * bool(converted), *unread)
    say(*range_warnings(values))


def _history(craft: Craft, name: str, is_idle: bool) -> Iterator[str]:
    parameter = craft.parameters.declared[name]
    default = Assignment(name, parameter.default, Rank.DEFAULT, Origin("its declaration"))
    history = [*(each for each in reversed(craft.parameters.history) if each.name == name), default]
    winner, width = craft.parameters.winners.get(name, default), max(len(_spelled(each.value)) for each in history)
    yield f"{craft.name + ': ' if craft.name else ''}{name} = {_spelled(winner.value)} {parameter.unit}".rstrip()
    yield f"  {parameter.meaning}.{' No block of this flight has it.' * is_idle}"
    for each in history:
        rank, mark = each.rank.name.lower().replace("_", " "), "*" if each is winner else " "
        ignored = f"; ignored: {each.dropped}" if each.dropped else ""
        yield f"{mark} {_spelled(each.value):{width}}  {rank:17}  {each.origin}{ignored}"


def explain(source: str, typed: str, overrides: Mapping[str, Any]) -> str:
    """Return a parameter's value for each vehicle that has it, and its sources with the strongest first.

    The user's blocks are imported only if the name is not one of ours.
    """
    run = Path(source) / SCENARIO_FILE
    scenario = load_scenario(
        run if shipped.is_file(run) and source not in shipped.names("scenario") else source, overrides
    )
    member, name, _ = target_of(typed, scenario.schema)
    is_shipped = any(name.casefold() in map(str.casefold, craft.parameters.declared) for craft in scenario.crafts)
    graph = None if scenario.code_files and is_shipped else build_graph(scenario)
    crafts = (graph.scenario if graph else scenario).crafts
    if member:
        crafts = tuple(each for each in crafts if each.name == known(member, (x.name for x in crafts), "member"))
    name = known(name or typed, (each for craft in crafts for each in craft.parameters.declared), "parameter")
    return "\n".join(
        line
        for craft in crafts
        if name in craft.parameters.declared
        for line in _history(craft, name, graph is not None and name in graph.idle_parameters(craft.name))
    )
