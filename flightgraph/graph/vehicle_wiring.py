"""One vehicle's wires: those of its kind that it uses, with the user's blocks, samplers and faults spliced in."""

import difflib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from flight_core.errors import InputError, known
from flight_core.faults import TARGETS, fault_block
from flight_core.parameters import Parameter
from flightgraph.base.document import at
from flightgraph.features.multirotor import derivation, multirotor_nodes
from flightgraph.graph.kinds import KINDS
from flightgraph.graph.sampler import sampler_for
from flightgraph.graph.separation import among_others
from flightgraph.graph.user_block import import_block
from flightgraph.graph.wire import TRUTH, Wire
from flightgraph.scenario.model import Craft
from flightgraph.scenario.plugins import Plugin

_RESERVED = ("gateway", "recorder", "viewer", "graph", *(name for name, _ in multirotor_nodes.FAULT_NODES.values()))


class Rig(NamedTuple):
    craft: Craft
    wires: dict[str, Wire]
    declared: dict[str, Parameter]
    values: dict[str, Any]


def _plug_in(name: str, plugin: Plugin, replaced: Wire | None) -> Wire:
    """A port's topic is the one given, or else that of the replaced block's port, or else its own name."""
    block = replace(import_block(plugin.file), name=name)
    ports = {**block.input_ports, **block.output_ports}
    if name in _RESERVED:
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


def _splice_faults(craft: Craft, wires: dict[str, Wire]) -> None:
    """A faulty topic's producer publishes under another name, and a fault node publishes the original."""
    for key, (name, topic) in multirotor_nodes.FAULT_NODES.items():
        faults = [fault for fault in craft.faults if key in (fault.target, TARGETS[fault.target].signal)]
        if not faults:
            continue
        producers = [
            (wire, port) for wire in wires.values() for port in wire.block.output_ports if wire.topics[port] == topic
        ]
        if not producers:
            raise InputError(f"faults: no block publishes {topic}; remove the fault on {faults[0].target}")
        (wire, port), healthy = producers[0], topic + multirotor_nodes.HEALTHY
        wires[wire.block.name] = wire._replace(topics={**wire.topics, port: healthy})
        topics = {"healthy": healthy, "faulty": topic, "events": f"{topic}/faults"}
        wires[name] = Wire(fault_block(name, wire.block.rate, faults, craft.name), topics)


def rig_of(craft: Craft, table: Sequence[Wire] | None) -> Rig:
    kind = KINDS[craft.kind]
    wires = {wire.block.name: wire.fitted(wire, craft) for wire in table or kind.wires if wire.used(craft)}
    replaced = {name: wires[name] for name in craft.plugins if name in wires}
    for name, plugin in craft.plugins.items():
        with at(f"blocks: {name}"):
            wires[name] = _plug_in(name, plugin, replaced.get(name))
    for name, plugin in craft.plugins.items():
        with at(f"blocks: {name}"):
            if name in replaced:
                _check_spelling(wires[name], plugin, replaced[name], wires.values())
            else:
                _check_name(wires[name], wires, kind.topics)
    with at("sampled"):
        sampled = {known(name, wires, "block") for name in craft.sampled}
        wires |= {name: sampler_for(wires[name]) for name in sampled}
    _splice_faults(craft, wires)
    own = [parameter for wire in wires.values() for parameter in wire.block.parameters]
    declared = derivation.declarations([*kind.parameters.values(), *own])
    wires = {name: wire.informed(wire, craft, declared) for name, wire in wires.items()}
    return Rig(craft, wires, declared, kind.resolve(craft, declared))


def as_a_fleet(rigs: Sequence[Rig]) -> list[Rig]:
    """The same vehicles, with each of our referees also watching the true state of the others."""
    bodies = {
        index: KINDS[rig.craft.kind].body(rig.values)
        for index, rig in enumerate(rigs)
        if TRUTH in published(rig.wires.values())
    }
    fleet = list(rigs)
    for index, body in bodies.items():
        rig, others = rigs[index], {other: its_body for other, its_body in bodies.items() if other != index}
        if others and "referee" in rig.wires.keys() - rig.craft.plugins:
            wire = rig.wires["referee"]
            truths = {f"other_{port}": f"/{rigs[other].craft.name}/{TRUTH}" for port, other in enumerate(others)}
            wire = wire._replace(block=among_others(wire.block, body, others), topics=wire.topics | truths)
            fleet[index] = rig._replace(wires=rig.wires | {"referee": wire})
    return fleet
