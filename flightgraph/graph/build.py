"""Builds a scenario's Graph, and refuses whatever could not fly."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from flight_core import transmitters
from flight_core.block import Block, Setup
from flight_core.errors import InputError, known
from flight_core.requests import Request, set_event
from flight_core.sampling import DELAYED_S, Clock
from flight_core.signals import Events, extends
from flight_core.status import ACTION
from flightgraph.base.document import at
from flightgraph.base.streams import say
from flightgraph.graph import gateway
from flightgraph.graph.feature import Catalog, catalog_of, checked_change
from flightgraph.graph.model import Graph, Node, Read, Topic, in_firing_order
from flightgraph.graph.notes import parameter_notes
from flightgraph.graph.separation import check_starts
from flightgraph.graph.vehicle_wiring import Rows, Wiring, as_a_fleet, published, wiring_of
from flightgraph.graph.wire import BODY, EVENTS, HEALTHY, REQUESTS, TRUTH, WORLD, Wire
from flightgraph.scenario.model import Craft, Scenario
from flightgraph.scenario.script import Change, Cue

MAX_TICK_HZ = 96_000

_GATEWAY_TOPICS = {
    "state": "odom",
    "verdict": "verdict",
    "task": "mission/task",
    "mode": "mode",
    "flight": "pilot/status",
    "pilot": "setpoint/pilot",
}
"""The gateway has these ports once for each vehicle. It reads those of its inputs that the vehicle has, delayed."""


def _rate_hz(block: Block, values: Mapping[str, Any]) -> int:
    """Return the block's rate, each part of which must divide the vehicle's tick."""
    parts = block.rate if isinstance(block.rate, tuple) else (block.rate,)
    rates = {part: values[known(part, values, "rate")] if isinstance(part, str) else part for part in parts}
    for part, rate in rates.items():
        if not isinstance(rate, int) or rate < 1 or values["tick_hz"] % rate:
            name = part if isinstance(part, str) else f"the rate of {block.name}"
            raise InputError(f"{name} ({rate}) does not divide tick_hz ({values['tick_hz']}); change one of them")
    return math.lcm(*rates.values())


def _node(name: str, wiring: Wiring, wire: Wire, rate_hz: int, tick_hz: int) -> Node:
    block = wire.block
    setup = Setup(
        {each.name: wiring.craft.parameters.values[each.name] for each in block.parameters},
        1.0 / rate_hz,
        wiring.craft.scene,
    )
    reads = {
        port: Read(wire.topics[port], port in wire.delayed, port in wire.optional)
        for port in block.input_ports
        if port in wire.topics
    }
    writes = tuple(wire.topics[port] for port in block.output_ports)
    return Node(name, wiring.craft.name, block, setup, tick_hz // rate_hz, reads, writes)


def _checked_cue(cue: Cue, scenario: Scenario) -> tuple[float, Request]:
    time_s, request = cue
    if not isinstance(request, Change):
        return time_s, request
    crafts = [craft for craft in scenario.crafts if request.vehicle in ("", craft.name)]
    with at(f"events: at {time_s:g}"):
        return time_s, set_event(checked_change(catalog_of(scenario), crafts, request.values), request.vehicle)


def _full_name(scenario: Scenario, craft: Craft, topic: str) -> str:
    return scenario.path("" if topic == EVENTS or topic.startswith("/") else craft.name, topic.lstrip("/"))


def _nodes(scenario: Scenario, wirings: list[Wiring], tick_hz: int) -> list[Node]:
    askers = {
        _full_name(scenario, wiring.craft, wire.topics[port]): wiring.craft.name
        for wiring in wirings
        for wire in wiring.wires.values()
        for port, signal in wire.block.output_ports.items()
        if signal == Events and wire.topics[port].endswith(REQUESTS)
    }
    radios = {
        wiring.craft.name: transmitters.at_rest(wiring.craft.values, wiring.craft.scene.starts_landed)
        for wiring in wirings
        if any(transmitters.TOPICS[0] in wire.topics.values() for wire in wiring.wires.values())
    }
    cues = [_checked_cue(cue, scenario) for cue in scenario.script]
    unable = {
        (wiring.craft.name, command)
        for wiring in wirings
        for command, (topic, _) in gateway.SOURCES.items()
        if topic not in published(wiring.wires.values())
    }
    block = gateway.gateway_block(
        [wiring.craft.name for wiring in wirings], cues, list(askers.values()), radios, unable
    )
    topics = {"events": scenario.path(EVENTS), **{f"requests_{index}": topic for index, topic in enumerate(askers)}}
    heard = [scenario.path(vehicle, topic) for vehicle in radios for topic in transmitters.TOPICS]
    topics |= {f"radio_{index}": topic for index, topic in enumerate(heard)}
    for index, wiring in enumerate(wirings):
        own = published(wiring.wires.values())
        for port, topic in ((f"{port}_{index}", topic) for port, topic in _GATEWAY_TOPICS.items()):
            if port in block.output_ports or own.get(topic) == block.input_ports[port]:
                topics[port] = scenario.path(wiring.craft.name, topic)
    gateway_hz = _rate_hz(block, wirings[0].craft.values)
    gateway_node = _node(
        scenario.path("gateway"), wirings[0], Wire(block, topics, tuple(block.input_ports)), gateway_hz, tick_hz
    )

    nodes = [replace(gateway_node, vehicle="")]
    for wiring in wirings:
        with at("external"):
            external = {known(name, wiring.wires, "block"): command for name, command in wiring.craft.external.items()}
        for name, wire in wiring.wires.items():
            topics = {port: _full_name(scenario, wiring.craft, topic) for port, topic in wire.topics.items()}
            # Referees share the gateway's ticks, so that each has a verdict at the last one.
            rate_hz = gateway_hz if name == "referee" else _rate_hz(wire.block, wiring.craft.values)
            node = _node(scenario.path(wiring.craft.name, name), wiring, wire._replace(topics=topics), rate_hz, tick_hz)
            nodes.append(
                replace(
                    node, external=external.get(name), sampled="outside" in node.block.inputs._fields and not node.live
                )
            )
    return nodes


def _topics(scenario: Scenario, nodes: list[Node]) -> dict[str, Topic]:
    topics: dict[str, Topic] = {}
    shipped = {craft.name: catalog_of(scenario).topics[craft.kind] for craft in scenario.crafts}
    for node in nodes:
        for name, signal in zip(node.writes, node.block.output_ports.values(), strict=True):
            if name in topics:
                raise InputError(f"both {topics[name].producer} and {node.name} publish {name}; give one another topic")
            shipped_name = name.removeprefix(f"{node.namespace}/").removesuffix(HEALTHY)
            frame = shipped.get(node.vehicle, {}).get(shipped_name, (WORLD,))[0]
            # A block may play another body, as on `lead/ground_truth/odom`.
            body = scenario.path(node.vehicle, shipped_name.rpartition("ground_truth/")[0].strip("/"), BODY)
            frame = {WORLD: WORLD, BODY: body}.get(frame, scenario.path(node.vehicle, frame))
            topics[name] = Topic(name, signal, node.period, node.name, frame, body)
    return topics


def _connect(node: Node, topics: dict[str, Topic], catalog: Catalog, tick_hz: int) -> Node:
    """Drop the reads of shipped topics that this flight does not use, and check the others."""
    reads, clocks = {}, {}
    for port, read in node.reads.items():
        name = read.topic.removeprefix(f"{node.namespace}/")
        if read.topic not in topics and any(name in shipped for shipped in catalog.topics.values()):
            continue
        with at(f"{node.name}: port {port}"):
            topic = topics[read.topic if read.topic in topics else known(read.topic, topics, "topic")]
            if topic.signal != (wanted := node.block.input_ports[port]) and not extends(topic.signal, wanted):
                if read.optional:
                    continue
                raise InputError(f"it takes {wanted.__name__}, but {topic.name} carries {topic.signal.__name__}")
        reads[port] = read._replace(topic=topic.name)
        clocks[port] = Clock(topic.period / tick_hz, DELAYED_S * read.delayed, node.setup.dt)
    return replace(node, reads=reads, setup=node.setup._replace(clocks=clocks))


def build_graph(scenario: Scenario, table: Rows | None = None, scored: bool = False) -> Graph:
    """`table` replaces each vehicle's own wiring. A `scored` graph also has the blocks that measure a batch."""
    catalog, kinds = catalog_of(scenario), [craft.kind for craft in scenario.crafts]
    with at(scenario.source):
        wirings = as_a_fleet([wiring_of(craft, catalog, kinds, table, scored) for craft in scenario.crafts], catalog)
        scenario = replace(scenario, crafts=tuple(wiring.craft for wiring in wirings))
        for craft in scenario.crafts:
            catalog.kinds[craft.kind].check(craft.parameters.values)
        tick_hz = math.lcm(*(craft.values["tick_hz"] for craft in scenario.crafts))
        if tick_hz > MAX_TICK_HZ:
            raise InputError(f"the vehicles' ticks have no common multiple up to {MAX_TICK_HZ} Hz; change a tick_hz")
        nodes = _nodes(scenario, wirings, tick_hz)
        topics = _topics(scenario, nodes)
        nodes = [_connect(node, topics, catalog, tick_hz) for node in nodes]
        for node in nodes:
            node.block.configure(node.setup)
        return Graph(scenario, tick_hz, in_firing_order(nodes, topics), topics)


def _check_missions(graph: Graph) -> None:
    """Refuse a step that follows or tracks without its source, as it would hover and pass."""
    for craft in graph.scenario.crafts:
        for command, (topic, _) in gateway.SOURCES.items():
            asked = any(step.action == getattr(ACTION, command) for step in craft.scene.mission)
            if asked and graph.path(craft.name, topic) not in graph.topics:
                with at(graph.scenario.source), at(f"fleet: {craft.name}: mission" if craft.name else "mission"):
                    raise InputError(f"{gateway.lack_of(command)}; add it, or remove the step")


def check_start(graph: Graph) -> None:
    """Refuse a start that a new flight may not have."""
    kinds, crafts = graph.catalog.kinds, graph.scenario.crafts
    bodies = [craft for craft in crafts if graph.path(craft.name, TRUTH) in graph.topics and len(crafts) > 1]
    with at(graph.scenario.source):
        for craft in crafts:
            kinds[craft.kind].check_start(craft)
        check_starts([(each.name, kinds[each.kind].body(each.parameters.values), each.scene.start) for each in bodies])


def checked_graph(scenario: Scenario, recorded: bool = False, quiet: bool = False) -> Graph:
    """Build the graph, check it, and print its notes. A `recorded` flight's mission and starts are not checked."""
    graph = build_graph(scenario)
    if not recorded:
        _check_missions(graph)
        check_start(graph)
    pairs = [(feature, craft) for craft in graph.scenario.crafts for feature in graph.catalog.of(craft.kind)]
    with at(scenario.source):
        warnings = dict.fromkeys(warning for feature, craft in pairs for warning in feature.check(graph, craft))
    if quiet:
        return graph
    notes = parameter_notes(graph)
    say(*scenario.remarks, *notes, *warnings)
    return replace(graph, scenario=replace(graph.scenario, notes=notes))
