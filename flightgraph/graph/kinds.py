"""What differs between kinds of vehicle: their blocks and topics, and how their parameters get values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flight_core.body import Body
from flight_core.errors import InputError
from flight_core.parameters import Parameter, Values
from flight_core.scene import Scene
from flightgraph.features.boat import boat_nodes as boat
from flightgraph.features.boat import parameters as boat_settings
from flightgraph.features.boat.sea import BOAT
from flightgraph.features.follow import lead_nodes as following
from flightgraph.features.manoeuvres import manoeuvre_nodes as manoeuvres
from flightgraph.features.multirotor import derivation, multirotor_nodes
from flightgraph.features.px4 import bridge_nodes as bridge
from flightgraph.features.rules import rule_nodes as behaving
from flightgraph.graph import gateway, separation
from flightgraph.graph.wire import Topics, Wire
from flightgraph.scenario.load import Source
from flightgraph.scenario.model import Craft
from foil_control import hull


@dataclass(frozen=True)
class Kind:
    wires: tuple[Wire, ...]
    """Of the used ones that share a name, the last counts."""
    topics: Topics
    given: Callable[[Craft, Mapping[str, Parameter]], dict[str, Any]]
    """The values that are not left to a default, or derived."""
    resolve: Callable[[Craft, Mapping[str, Parameter]], dict[str, Any]]
    """The value of every declared parameter."""
    check: Callable[[Values], None]
    """Refuses values that are each in range, but not together."""
    body: Callable[[Values], Body]
    """What the other members of a fleet can hit."""
    examples: tuple[Source, ...]
    """Scenarios that between them use every block. The reference draws them."""
    check_start: Callable[[Scene, Values], None] = lambda scene, values: None
    """Refuses a start for a new flight, which a stored run may have."""

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        own = (each for wire in self.wires for each in wire.block.parameters if each not in wire.borrowed)
        return derivation.declarations([*own, *gateway.PARAMETERS])


KINDS = {
    "quadrotor": Kind(
        bridge.joined((*multirotor_nodes.QUADROTOR, *following.WIRES, *behaving.WIRES, *manoeuvres.WIRES)),
        multirotor_nodes.TOPICS | following.TOPICS | behaving.TOPICS | manoeuvres.TOPICS | bridge.TOPICS,
        derivation.given,
        derivation.resolve,
        derivation.check_can_fly,
        separation.sphere_of,
        ("forest", "follow", "behaviors_demo", "attitude_steps", bridge.SCENARIO),
    ),
    BOAT: Kind(
        boat.WIRES,
        boat.TOPICS,
        boat_settings.given,
        boat_settings.resolve,
        boat_settings.check,
        separation.hull_of,
        ("foil_chop",),
        hull.check_start,
    ),
}
"""By the `kind` of a vehicle file."""


def foreign_names(craft: Craft, fleet: Iterable[Craft]) -> set[str]:
    """In lower case: the parameters that only other kinds of vehicle in its fleet have."""
    names = {name for kind in {each.kind for each in fleet} for name in KINDS[kind].parameters}
    return {name.casefold() for name in names} - {name.casefold() for name in KINDS[craft.kind].parameters}


def checked_live(
    crafts: Sequence[Craft],
    given: Values,
    declared: Mapping[str, Mapping[str, Parameter]],
    present: Mapping[str, Values],
) -> dict[str, Any]:
    """For a change in flight, of the vehicles that it goes to. `declared` and their `present` values are by name."""
    changes: dict[str, Any] = {}
    for craft in crafts:
        foreign, own = foreign_names(craft, crafts), declared[craft.name]
        values = derivation.checked({name: given[name] for name in given if name.casefold() not in foreign}, own)
        for name in values:
            if not own[name].live:
                raise InputError(f"{name} cannot change in flight; set it in the scenario or the vehicle file")
        KINDS[craft.kind].check({**present[craft.name], **values})
        changes |= values
    return changes
