"""The record that a feature adds itself with. The core is handed a Catalog of them, and names none.

Where a hook takes a `run`, that is a `flightgraph.runs.run.Run`, and a `graph` is a `flightgraph.graph.model.Graph`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from flight_core.block import Resized
from flight_core.body import Body
from flight_core.errors import InputError
from flight_core.parameters import Parameter, Values
from flightgraph.graph import gateway
from flightgraph.graph.wire import Change, Removal, Topics, Wire
from flightgraph.params.resolver import checked, declarations
from flightgraph.scenario.model import Craft, Scenario
from flightgraph.scenario.schema import Key, Schema, VehicleFormat

Summary = dict[str, Any]
Tap = Callable[[str, str, int, bytes], None]
"""Takes each recorded message's topic, type, stamp and bytes."""


class Score(NamedTuple):
    """How a batch, which keeps no samples, measures one flight."""

    wires: tuple[Wire, ...]
    """They publish the topic SCORE."""
    columns: tuple[str, str, str, str]
    figures: Callable[[Callable[[str], Any], float], tuple[float, Any]]
    """Gives the first column and the other three, from each topic's last sample and the time flown."""


@dataclass(frozen=True, kw_only=True)
class Kind(VehicleFormat):
    """A kind of vehicle."""

    check: Callable[[Values], None]
    """Refuses values that are each in range, but not together."""
    check_start: Callable[[Craft], None]
    """Refuses a start or a mission for a new flight."""
    body: Callable[[Values], Body]
    """Gives what the other members of a fleet can hit."""
    score: Score
    viewer: Callable[..., Any]
    """`flightgraph.viewing.vehicle.Vehicle`, or a subclass that draws this kind."""
    resized: Callable[[Values], Resized] = lambda values: ()
    """Gives the signals whose length depends on the vehicle."""
    flies: bool = True
    """Whether it moves among the obstacles in three dimensions, so that its clearance is its gap to them."""
    trace_violation: Callable[[Path, Iterable[tuple[int, Any]]], str | None] = lambda directory, steps: None
    """Names the invariant that its plant broke, and leaves a file that repeats it, given each tick's Instance."""


@dataclass(frozen=True, kw_only=True)
class Feature:
    name: str
    kind: Kind
    """The kind of vehicle that it is for."""
    keys: tuple[Key, ...] = ()
    wires: tuple[Wire | Change | Removal, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    """Those that only the block of a Change has."""
    topics: Topics = field(default_factory=dict)
    faults: Mapping[Any, tuple[str, str]] = field(default_factory=dict)
    """By a fault's signal or target: the node that the fault adds, and the topic that this node takes over."""
    example: Any
    """A scenario that shows it, which the reference draws."""
    alone: Mapping[str, Any]
    """The plainest scenario that uses all its blocks. A node that is run alone is part of it."""
    check: Callable[[Any, Craft], Iterable[str]] = lambda graph, craft: ()
    """Refuses what could not work in a graph, and gives warnings of what is doubtful."""
    notes: Callable[[Any, Craft], Iterable[str]] = lambda graph, craft: ()
    """Gives sentences on a vehicle's parameters. Of those that start alike up to a colon, a sweep says one."""
    tap: Callable[[Any, Path], Tap | None] = lambda graph, directory: None
    needs_recording: Callable[[Craft], bool] = lambda craft: False
    """Whether its tap must run even for a flight that is kept in memory."""
    figures: Callable[[Any, str], Summary] = lambda run, vehicle: {}
    judge: Callable[[Any, Summary], Summary] = lambda run, summary: summary
    """Gives the summary again, failed if the flight missed something that this feature asks for."""
    judged_topics: Callable[[Craft], tuple[str, ...]] = lambda craft: ()
    """The endings of the topics that a batch must keep for `judge`."""
    lines: Callable[[Summary], list[str]] = lambda summary: []
    """Gives its part of the summary for the terminal."""
    write_files: Callable[[Any, Path], None] = lambda run, directory: None
    written: str = ""
    """The pattern of the files that `write_files` makes from the bag."""
    links: Mapping[str, str] = field(default_factory=dict)
    """The files of a run that the terminal points to, by what it calls them."""
    panels: str = ""
    """The module of its report panels, which is imported when a report is made."""


class Catalog(Schema):
    def __init__(self, features: Sequence[Feature]) -> None:
        keys = [(feature.kind.name, key) for feature in features for key in feature.keys]
        self.features = tuple(features)
        self.kinds = {feature.kind.name: feature.kind for feature in features}
        self.topics = {kind: {x: y for each in self.of(kind) for x, y in each.topics.items()} for kind in self.kinds}
        self.faults = {key: place for feature in features for key, place in feature.faults.items()}
        self.wires = {
            kind: [row for each in self.of(kind) for row in each.wires if isinstance(row, Wire)] for kind in self.kinds
        }
        """By kind, every wire that a vehicle may have."""
        parameters = {}
        for kind, wires in self.wires.items():
            own = [*(wire.block.parameters for wire in wires), *(each.parameters for each in self.of(kind))]
            parameters[kind] = declarations(chain(*own, gateway.PARAMETERS))
        super().__init__(list(self.kinds.values()), keys, parameters)
        if len(self.extras) < len(keys) or len({*self.keys}) < len(self.keys):
            raise ValueError("two features have a scenario key of the same name")

    def of(self, kind: str) -> list[Feature]:
        return [feature for feature in self.features if feature.kind.name == kind]


def catalog_of(scenario: Scenario) -> Catalog:
    assert isinstance(scenario.schema, Catalog)
    return scenario.schema


def checked_change(catalog: Catalog, crafts: Sequence[Craft], given: Values) -> dict[str, Any]:
    """Return parameter values that these vehicles may take in flight, or refuse them."""
    changes: dict[str, Any] = {}
    for craft in crafts:
        foreign, own = catalog.foreign_names(craft.kind, [each.kind for each in crafts]), craft.parameters
        values = checked({name: given[name] for name in given if name.casefold() not in foreign}, own.declared)
        for name in values:
            if not own.declared[name].live:
                raise InputError(f"{name} cannot change in flight; set it in the scenario or the vehicle file")
        catalog.kinds[craft.kind].check({**own.values, **values})
        changes |= values
    return changes
