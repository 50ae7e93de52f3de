"""A graph as a batch needs it: in one document for its workers, and with each flight's own world and values."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from drone_vff.obstacles import FOREST_CLEARING_M
from flight_core.block import Setup
from flightgraph.features.follow import lead_config as follow
from flightgraph.features.multirotor import derivation
from flightgraph.graph.kinds import KINDS
from flightgraph.graph.model import Graph
from flightgraph.scenario.extras import EXTRAS
from flightgraph.scenario.keys import MISSION_KEYS, replaces
from flightgraph.scenario.load import own_keys
from flightgraph.scenario.model import Craft, Scenario
from flightgraph.scenario.vehicle import QUADROTOR


def revised(graph: Graph, scenario: Scenario, changes: Mapping[str, Any]) -> Graph:
    """What building would give, much more quickly, for a scenario that differs in its seed and obstacles alone.

    `changes` are parameter values on top of it. They must not be rates.
    """
    crafts, values = {craft.name: craft for craft in scenario.crafts}, dict(graph.values)
    for name, craft in crafts.items():
        if changes:
            changed = replace(craft, given={**craft.given, "a flight's own values": dict(changes)})
            values[name] = KINDS[craft.kind].resolve(changed, graph.declared[name])
        elif craft.kind == QUADROTOR and values[name]["radius"] >= FOREST_CLEARING_M:
            derivation.check_start(craft, values[name]["radius"])
    nodes = []
    for node in graph.nodes:
        craft = crafts[graph.vehicle_of(node)]
        own = {name: values[craft.name][name] for name in node.setup.values} if changes else node.setup.values
        nodes.append(replace(node, setup=Setup(own, node.setup.dt, craft.scene)))
    return replace(graph, scenario=scenario, nodes=tuple(nodes), values=values)


def _derive_again(own: dict[str, Any], craft: Craft) -> None:
    """Unless they are given, a follower's start and its lead's system id follow from what a sweep may vary."""
    if "start" not in craft.entries:
        del own["start"]
    if follow.KEY in craft.extras and craft.extras[follow.KEY].takes_any_sysid:
        del own[follow.KEY]["sysid"]


def _share_again(document: dict[str, Any], entries: Mapping[str, Any]) -> None:
    """Moves what the members inherited back to the top level, where a sweep can vary it for all."""
    members = list(zip(document["fleet"].values(), own_keys(entries), strict=True))
    for key in (key for key in ("start", *MISSION_KEYS, *EXTRAS) if key in entries):
        heirs = [member for member, own in members if key in member and not replaces(own, key)]
        if heirs and all(heir[key] == heirs[0][key] for heir in heirs):
            for heir in heirs:
                document[key] = heir.pop(key)


def portable(graph: Graph) -> dict[str, Any]:
    """The scenario in one document that still draws its forest, and still derives what was not given."""
    scenario = graph.scenario
    document = scenario.resolved(
        {craft.name: KINDS[craft.kind].given(craft, graph.declared[craft.name]) for craft in scenario.crafts}
    )
    for craft in scenario.crafts:
        _derive_again(document["fleet"][craft.name] if craft.name else document, craft)
    if "fleet" in document:
        _share_again(document, scenario.entries)
    del document["obstacles"][len(scenario.entries.get("obstacles", [])) :]
    return document | {key: scenario.entries[key] for key in ("forest",) if key in scenario.entries}
