"""One vehicle's wires: those of its kind that it uses, with the user's blocks, samplers and faults spliced in."""

import difflib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from flight_core.block import Resized
from flight_core.errors import InputError, known
from flight_core.faults import TARGETS, fault_block, with_gps_velocity
from flight_core.signals import extends
from flightgraph.base.document import at
from flightgraph.graph.feature import Catalog
from flightgraph.graph.sampler import sampler_for
from flightgraph.graph.separation import among_others
from flightgraph.graph.user_block import import_block
from flightgraph.graph.wire import HEALTHY, TRUTH, Change, Removal, Wire
from flightgraph.params.resolver import declarations
from flightgraph.scenario.model import Craft
from flightgraph.scenario.parameters import resolved
from flightgraph.scenario.plugins import Plugin

_RESERVED = ("gateway", "recorder", "viewer", "graph")
Rows = Sequence[Wire | Change | Removal]


class Wiring(NamedTuple):
    craft: Craft
    wires: dict[str, Wire]


def _shipped_wires(craft: Craft, tables: Mapping[str, Rows]) -> dict[str, Wire]:
    """Apply each feature's rows in turn. Two that insert one node, or change the same part of one, are refused."""
    wires: dict[str, Wire] = {}
    owners: dict[str, str] = {}

    def claim(part: str, feature: str) -> None:
        if part in owners:
            raise InputError(f"both {owners[part]} and {feature} set {part}; a vehicle can have only one of them")
        owners[part] = feature

    for feature, row in ((feature, row) for feature, rows in tables.items() for row in rows if row.used(craft)):
        if isinstance(row, Wire):
            claim(f"the node {row.block.name}", feature)
            wires[row.block.name] = row.fitted(row, craft)
        elif isinstance(row, Removal):
            wires = {name: wire for name, wire in wires.items() if not row.takes(name)}
        elif wire := wires.get(row.node):
            for part in (*(f"port {port}" for port in row.topics), *["block"] * bool(row.block)):
                claim(f"the {part} of {row.node}", feature)
            block = row.block(craft) if row.block else wire.block
            wires[row.node] = wire._replace(block=block, topics=wire.topics | row.topics)
    return wires


def _plug_in(name: str, plugin: Plugin, replaced: Wire | None, catalog: Catalog, resized: Resized) -> Wire:
    """A port's topic is the one given, or else that of the replaced block's port, or else its own name."""
    block = replace(import_block(plugin.file, resized), name=name)
    ports = {**block.input_ports, **block.output_ports}
    if name in (*_RESERVED, *(node for node, _ in catalog.faults.values())):
        raise InputError("that name is taken; choose another")
    topics = {port: replaced.topics.get(port, port) if replaced else port for port in ports}
    topics |= {known(port, ports, "port"): topic for port, topic in plugin.topics.items()}
    delayed = tuple(known(port, block.input_ports, "input port") for port in plugin.delayed)
    return Wire(block, topics, delayed + (replaced.delayed if replaced else ()))


def published(wires: Iterable[Wire]) -> dict[str, Any]:
    """Each topic's signal."""
    return {wire.topics[port]: signal for wire in wires for port, signal in wire.block.output_ports.items()}


def _check_spelling(wire: Wire, plugin: Plugin, replaced: Wire, wires: Collection[Wire]) -> None:
    """A misspelt output would get a topic of its own, and leave the loop open."""
    read = {each.topics[port] for each in wires for port in each.block.input_ports}
    unserved = read - published(wires).keys()
    for port, signal in wire.block.output_ports.items():
        for meant, own in replaced.block.output_ports.items():
            unheard = port not in plugin.topics and wire.topics[port] not in read
            if unheard and own == signal and port not in replaced.topics and replaced.topics[meant] in unserved:
                raise InputError(
                    f"nothing reads its output {port}, and nothing publishes {replaced.topics[meant]}; "
                    f"name the port {meant}, or give it a topic under `topics`"
                )


def _check_name(wire: Wire, wires: Mapping[str, Wire], shipped: Collection[str]) -> None:
    """A misspelt replacement gets none of the topics of the block that was meant."""
    unknown = {wire.topics[port] for port in wire.block.input_ports} - {*published(wires.values()), *shipped}
    for meant in difflib.get_close_matches(wire.block.name, wires.keys() - {wire.block.name}, n=1, cutoff=0.85):
        if ports := sorted(unknown & wires[meant].topics.keys()):
            raise InputError(f"its port {ports[0]} has no topic; did you mean to replace '{meant}'?")


def _splice_faults(craft: Craft, wires: dict[str, Wire], catalog: Catalog, resized: Resized) -> None:
    """A faulty topic's producer publishes under another name, and a fault node publishes the original."""
    every = with_gps_velocity(craft.faults)
    for key, (name, topic) in catalog.faults.items():
        faults = [fault for fault in every if key in (fault.target, TARGETS[fault.target].signal)]
        if not faults:
            continue
        producers = [
            (wire, port) for wire in wires.values() for port in wire.block.output_ports if wire.topics[port] == topic
        ]
        if not producers:
            raise InputError(
                f"faults: no block publishes {topic}; add its sensor, or remove the fault on {faults[0].target}"
            )
        (wire, port), healthy = producers[0], topic + HEALTHY
        wires[wire.block.name] = wire._replace(topics={**wire.topics, port: healthy})
        topics = {"healthy": healthy, "faulty": topic, "events": f"{topic}/faults"}
        own, declared = wire.block.output_ports[port], TARGETS[faults[0].target].signal
        carried = ((declared, own),) if extends(own, declared) else resized
        wires[name] = Wire(fault_block(name, wire.block.rate, faults, craft.name, carried), topics)


def wiring_of(craft: Craft, catalog: Catalog, kinds: Collection[str], table: Rows | None, scored: bool) -> Wiring:
    """Wire one vehicle of a fleet of these `kinds`. `table` replaces its features' rows, and a batch is `scored`."""
    tables: dict[str, Rows] = {"the table": table} if table else {x.name: x.wires for x in catalog.of(craft.kind)}
    wires = _shipped_wires(craft, {**tables, "the batch": catalog.kinds[craft.kind].score.wires if scored else ()})
    if resized := catalog.kinds[craft.kind].resized(craft.values):
        wires = {name: wire._replace(block=replace(wire.block, resized=resized)) for name, wire in wires.items()}
    replaced = {name: wires[name] for name in craft.plugins if name in wires}
    for name, plugin in craft.plugins.items():
        with at(f"blocks: {name}"):
            wires[name] = _plug_in(name, plugin, replaced.get(name), catalog, resized)
    for name, plugin in craft.plugins.items():
        with at(f"blocks: {name}"):
            if name in replaced:
                _check_spelling(wires[name], plugin, replaced[name], wires.values())
            else:
                _check_name(wires[name], wires, catalog.topics[craft.kind])
    with at("sampled"):
        sampled = {known(name, wires, "block") for name in craft.sampled}
        wires |= {name: sampler_for(wires[name]) for name in sampled}
    _splice_faults(craft, wires, catalog, resized)
    own = [parameter for wire in wires.values() for parameter in wire.block.parameters]
    declared = declarations([*craft.parameters.declared.values(), *own])
    if craft.plugins or len(declared) > len(craft.parameters.declared):
        craft = resolved(craft, catalog, kinds, declared)
    return Wiring(craft, {name: wire.informed(wire, craft) for name, wire in wires.items()})


def as_a_fleet(wirings: Sequence[Wiring], catalog: Catalog) -> list[Wiring]:
    """Return the same vehicles, with each of our referees also watching the true state of the others."""
    bodies = {
        index: catalog.kinds[wiring.craft.kind].body(wiring.craft.values)
        for index, wiring in enumerate(wirings)
        if len(wirings) > 1 and TRUTH in published(wiring.wires.values())
    }
    fleet = list(wirings)
    for index, body in bodies.items():
        wiring, others = wirings[index], {other: its_body for other, its_body in bodies.items() if other != index}
        if others and "referee" in wiring.wires.keys() - wiring.craft.plugins:
            wire = wiring.wires["referee"]
            truths = {f"other_{port}": f"/{wirings[other].craft.name}/{TRUTH}" for port, other in enumerate(others)}
            wire = wire._replace(block=among_others(wire.block, body, others), topics=wire.topics | truths)
            fleet[index] = wiring._replace(wires=wiring.wires | {"referee": wire})
    return fleet
