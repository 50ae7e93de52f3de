"""Builds a scenario's Graph, and refuses whatever could not fly."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from drone_vff.obstacles import FOREST_CLEARING_M
from flight_core.block import Block, Setup
from flight_core.errors import InputError, known
from flight_core.faults import TARGETS, fault_block
from flight_core.parameters import Parameter
from flight_core.signals import Events
from flightgraph import gateway, settings, transmitters, wiring
from flightgraph.behaviors.vetting import vet
from flightgraph.graph import Graph, Node, Read, Topic, in_firing_order
from flightgraph.kinds import KINDS, checked_live, foreign_names
from flightgraph.params.notes import announce
from flightgraph.sampler import sampler_for
from flightgraph.scenario.document import at
from flightgraph.scenario.load import Craft, Scenario, Source, load_scenario
from flightgraph.scenario.plugins import Plugin
from flightgraph.scenario.script import Change, Cue
from flightgraph.scenario.vehicle import QUADROTOR
from flightgraph.user_block import import_block
from flightgraph.wire import BODY, EVENTS, REQUESTS, WORLD, Wire

MAX_TICK_HZ = 96_000
_RESERVED = ("gateway", "recorder", "viewer", "graph", *(name for name, _ in wiring.FAULT_NODES.values()))

SHIPPED_PARAMETERS = KINDS[QUADROTOR].parameters


class _Rig(NamedTuple):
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


def _published(wires: Iterable[Wire]) -> dict[str, Any]:
    """Each topic's signal."""
    return {wire.topics[port]: signal for wire in wires for port, signal in wire.block.output_ports.items()}


def _check_spelling(wire: Wire, plugin: Plugin, replaced: Wire, wires: Collection[Wire]) -> None:
    """A misspelt output would get a topic of its own, and leave the loop open."""
    read = {each.topics[port] for each in wires for port in each.block.input_ports}
    unserved = read - _published(wires).keys()
    for port, signal in wire.block.output_ports.items():
        for meant, own in replaced.block.output_ports.items():
            unheard = port not in plugin.topics and wire.topics[port] not in read
            if unheard and own == signal and port not in replaced.topics and replaced.topics[meant] in unserved:
                raise InputError(
                    f"nothing reads its output {port}, and nothing publishes {replaced.topics[meant]}; "
                    f"name the port {meant}, or give it a topic under `topics`"
                )


def _splice_faults(craft: Craft, wires: dict[str, Wire]) -> None:
    """A faulty topic's producer publishes under another name, and a fault node publishes the original."""
    for key, (name, topic) in wiring.FAULT_NODES.items():
        faults = [fault for fault in craft.faults if key in (fault.target, TARGETS[fault.target].signal)]
        if not faults:
            continue
        producers = [
            (wire, port) for wire in wires.values() for port in wire.block.output_ports if wire.topics[port] == topic
        ]
        if not producers:
            raise InputError(f"faults: no block publishes {topic}; remove the fault on {faults[0].target}")
        (wire, port), healthy = producers[0], topic + wiring.HEALTHY
        wires[wire.block.name] = wire._replace(topics={**wire.topics, port: healthy})
        topics = {"healthy": healthy, "faulty": topic, "events": f"{topic}/faults"}
        wires[name] = Wire(fault_block(name, wire.block.rate, faults, craft.name), topics)


def _rig(craft: Craft, table: Sequence[Wire] | None) -> _Rig:
    kind = KINDS[craft.kind]
    wires = {wire.block.name: wire.fitted(wire, craft) for wire in table or kind.wires if wire.used(craft)}
    replaced = {name: wires[name] for name in craft.plugins if name in wires}
    for name, plugin in craft.plugins.items():
        with at(f"blocks: {name}"):
            wires[name] = _plug_in(name, plugin, replaced.get(name))
    for name, wire in replaced.items():
        with at(f"blocks: {name}"):
            _check_spelling(wires[name], craft.plugins[name], wire, wires.values())
    with at("sampled"):
        sampled = {known(name, wires, "block") for name in craft.sampled}
        wires |= {name: sampler_for(wires[name]) for name in sampled}
    _splice_faults(craft, wires)
    own = [parameter for wire in wires.values() for parameter in wire.block.parameters]
    declared = settings.declarations([*kind.parameters.values(), *own])
    wires = {name: wire.informed(wire, craft, declared) for name, wire in wires.items()}
    return _Rig(craft, wires, declared, kind.resolve(craft, declared))


def _rate_hz(block: Block, values: Mapping[str, Any]) -> int:
    """The block's rate, each part of which must divide the vehicle's tick."""
    parts = block.rate if isinstance(block.rate, tuple) else (block.rate,)
    rates = {part: values[known(part, values, "rate")] if isinstance(part, str) else part for part in parts}
    for part, rate in rates.items():
        if not isinstance(rate, int) or rate < 1 or values["tick_hz"] % rate:
            name = part if isinstance(part, str) else f"the rate of {block.name}"
            raise InputError(f"{name} ({rate}) does not divide tick_hz ({values['tick_hz']}); change one of them")
    return math.lcm(*rates.values())


def _node(name: str, rig: _Rig, wire: Wire, rate_hz: int, tick_hz: int) -> Node:
    block = wire.block
    setup = Setup({each.name: rig.values[each.name] for each in block.parameters}, 1.0 / rate_hz, rig.craft.scene)
    reads = {port: Read(wire.topics[port], port in wire.delayed) for port in block.input_ports}
    writes = tuple(wire.topics[port] for port in block.output_ports)
    return Node(name, rig.craft.name, block, setup, tick_hz // rate_hz, reads, writes)


def _by_vehicle(rigs: list[_Rig]) -> tuple[dict[str, dict[str, Parameter]], dict[str, dict[str, Any]]]:
    return {rig.craft.name: rig.declared for rig in rigs}, {rig.craft.name: rig.values for rig in rigs}


def _checked_cue(cue: Cue, rigs: list[_Rig]) -> tuple[float, gateway.Request]:
    time_s, request = cue
    if not isinstance(request, Change):
        return time_s, request
    crafts = [rig.craft for rig in rigs if request.vehicle in ("", rig.craft.name)]
    with at(f"events: at {time_s:g}"):
        return time_s, gateway.set_event(checked_live(crafts, request.values, *_by_vehicle(rigs)), request.vehicle)


def _full_name(scenario: Scenario, craft: Craft, topic: str) -> str:
    return scenario.path("" if topic == EVENTS or topic.startswith("/") else craft.name, topic.lstrip("/"))


def _nodes(scenario: Scenario, rigs: list[_Rig], tick_hz: int) -> list[Node]:
    askers = {
        _full_name(scenario, rig.craft, wire.topics[port]): rig.craft.name
        for rig in rigs
        for wire in rig.wires.values()
        for port, signal in wire.block.output_ports.items()
        if signal == Events and wire.topics[port].endswith(REQUESTS)
    }
    radios = {
        rig.craft.name: transmitters.at_rest(rig.values, rig.craft.scene.starts_landed)
        for rig in rigs
        if any(transmitters.TOPICS[0] in wire.topics.values() for wire in rig.wires.values())
    }
    cues = [_checked_cue(cue, rigs) for cue in scenario.script]
    unable = {
        (rig.craft.name, command)
        for rig in rigs
        for command, (topic, _) in gateway.SOURCES.items()
        if topic not in _published(rig.wires.values())
    }
    block = gateway.gateway_block([rig.craft.name for rig in rigs], cues, list(askers.values()), radios, unable)
    topics = {"events": scenario.path(EVENTS), **{f"requests_{index}": topic for index, topic in enumerate(askers)}}
    heard = [scenario.path(vehicle, topic) for vehicle in radios for topic in transmitters.TOPICS]
    topics |= {f"radio_{index}": topic for index, topic in enumerate(heard)}
    for index, rig in enumerate(rigs):
        topics |= {
            f"{port}_{index}": scenario.path(rig.craft.name, topic) for port, topic in wiring.GATEWAY_TOPICS.items()
        }
    gateway_hz = _rate_hz(block, rigs[0].values)
    door = _node(scenario.path("gateway"), rigs[0], Wire(block, topics, tuple(block.input_ports)), gateway_hz, tick_hz)

    nodes = [replace(door, vehicle="")]
    for rig in rigs:
        with at("external"):
            external = {known(name, rig.wires, "block"): command for name, command in rig.craft.external.items()}
        for name, wire in rig.wires.items():
            topics = {port: _full_name(scenario, rig.craft, topic) for port, topic in wire.topics.items()}
            # Referees share the gateway's ticks, so that each has a verdict at the last one.
            rate_hz = gateway_hz if name == "referee" else _rate_hz(wire.block, rig.values)
            node = _node(scenario.path(rig.craft.name, name), rig, wire._replace(topics=topics), rate_hz, tick_hz)
            nodes.append(
                replace(
                    node, external=external.get(name), sampled="outside" in node.block.inputs._fields and not node.live
                )
            )
    return nodes


def _topics(scenario: Scenario, nodes: list[Node]) -> dict[str, Topic]:
    topics: dict[str, Topic] = {}
    shipped = {craft.name: KINDS[craft.kind].topics for craft in scenario.crafts}
    for node in nodes:
        for name, signal in zip(node.writes, node.block.output_ports.values(), strict=True):
            if name in topics:
                raise InputError(f"both {topics[name].producer} and {node.name} publish {name}; give one another topic")
            shipped_name = name.removeprefix(f"{node.namespace}/").removesuffix(wiring.HEALTHY)
            frame = shipped.get(node.vehicle, {}).get(shipped_name, (WORLD,))[0]
            # A block may play another body, as on `lead/ground_truth/odom`.
            body = scenario.path(node.vehicle, shipped_name.rpartition("ground_truth/")[0].strip("/"), BODY)
            frame = {WORLD: WORLD, BODY: body}.get(frame, scenario.path(node.vehicle, frame))
            topics[name] = Topic(name, signal, node.period, node.name, frame, body)
    return topics


def _connect(node: Node, topics: dict[str, Topic]) -> Node:
    """Drops the reads of shipped topics that this flight does not use, and checks the others."""
    reads = {}
    for port, read in node.reads.items():
        name = read.topic.removeprefix(f"{node.namespace}/")
        if read.topic not in topics and any(name in kind.topics for kind in KINDS.values()):
            continue
        with at(f"{node.name}: port {port}"):
            topic = topics[read.topic if read.topic in topics else known(read.topic, topics, "topic")]
            if topic.signal != (wanted := node.block.input_ports[port]):
                raise InputError(f"it takes {wanted.__name__}, but {topic.name} carries {topic.signal.__name__}")
        reads[port] = read._replace(topic=topic.name)
    return replace(node, reads=reads)


def _without_foreign(craft: Craft, scenario: Scenario) -> Craft:
    """What `params` and `--set` give a whole fleet of several kinds is for the members that have it."""
    foreign = foreign_names(craft, scenario.crafts)
    shared = {"params": scenario.entries.get("params", {}), "--set": craft.given["--set"]}
    given = {
        place: {name: value for name, value in own.items() if name.casefold() not in foreign or name not in names}
        for place, names in shared.items()
        if isinstance(own := craft.given[place], dict) and isinstance(names, dict)
    }
    return replace(craft, given=craft.given | given)


def build_graph(scenario: Scenario, table: Sequence[Wire] | None = None) -> Graph:
    """`table` replaces each vehicle's own wiring."""
    scenario = replace(scenario, crafts=tuple(_without_foreign(craft, scenario) for craft in scenario.crafts))
    with at(scenario.source):
        rigs = [_rig(craft, table) for craft in scenario.crafts]
        tick_hz = math.lcm(*(rig.values["tick_hz"] for rig in rigs))
        if tick_hz > MAX_TICK_HZ:
            raise InputError(f"the vehicles' ticks have no common multiple up to {MAX_TICK_HZ} Hz; change a tick_hz")
        nodes = _nodes(scenario, rigs, tick_hz)
        topics = _topics(scenario, nodes)
        nodes = [_connect(node, topics) for node in nodes]
        for node in nodes:
            node.block.configure(node.setup)
        return Graph(scenario, tick_hz, in_firing_order(nodes, topics), topics, *_by_vehicle(rigs))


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
            settings.check_start(craft, values[name]["radius"])
    nodes = []
    for node in graph.nodes:
        craft = crafts[graph.vehicle_of(node)]
        own = {name: values[craft.name][name] for name in node.setup.values} if changes else node.setup.values
        nodes.append(replace(node, setup=Setup(own, node.setup.dt, craft.scene)))
    return replace(graph, scenario=scenario, nodes=tuple(nodes), values=values)


def portable(graph: Graph) -> dict[str, Any]:
    """The scenario in one document that still draws its forest, and still derives what was not given."""
    scenario = graph.scenario
    document = scenario.resolved(
        {craft.name: KINDS[craft.kind].given(craft, graph.declared[craft.name]) for craft in scenario.crafts}
    )
    del document["obstacles"][len(scenario.entries.get("obstacles", [])) :]
    return document | {key: scenario.entries[key] for key in ("forest",) if key in scenario.entries}


def load_graph(source: Source, overrides: Mapping[str, Any] | None = None) -> Graph:
    graph = build_graph(load_scenario(source, overrides))
    vet(graph)
    announce(graph)
    return graph
