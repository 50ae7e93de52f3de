"""Builds a scenario's Graph, and refuses whatever could not fly."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from flight_core import transmitters
from flight_core.block import Block, Setup
from flight_core.errors import InputError, known
from flight_core.parameters import Parameter
from flight_core.requests import set_event
from flight_core.signals import Events
from flight_core.status import ACTION
from flightgraph.base.document import at
from flightgraph.features.multirotor import multirotor_nodes
from flightgraph.features.multirotor.parameter_notes import announce
from flightgraph.features.rules.validation import vet
from flightgraph.graph import gateway
from flightgraph.graph.kinds import KINDS, checked_live, foreign_names
from flightgraph.graph.model import Graph, Node, Read, Topic, in_firing_order
from flightgraph.graph.separation import check_starts
from flightgraph.graph.vehicle_wiring import Rig, as_a_fleet, published, rig_of
from flightgraph.graph.wire import BODY, EVENTS, REQUESTS, TRUTH, WORLD, Wire
from flightgraph.scenario.load import Source, load_scenario
from flightgraph.scenario.model import Craft, Scenario
from flightgraph.scenario.script import Change, Cue
from flightgraph.scenario.vehicle import QUADROTOR

MAX_TICK_HZ = 96_000

SHIPPED_PARAMETERS = KINDS[QUADROTOR].parameters


def _rate_hz(block: Block, values: Mapping[str, Any]) -> int:
    """The block's rate, each part of which must divide the vehicle's tick."""
    parts = block.rate if isinstance(block.rate, tuple) else (block.rate,)
    rates = {part: values[known(part, values, "rate")] if isinstance(part, str) else part for part in parts}
    for part, rate in rates.items():
        if not isinstance(rate, int) or rate < 1 or values["tick_hz"] % rate:
            name = part if isinstance(part, str) else f"the rate of {block.name}"
            raise InputError(f"{name} ({rate}) does not divide tick_hz ({values['tick_hz']}); change one of them")
    return math.lcm(*rates.values())


def _node(name: str, rig: Rig, wire: Wire, rate_hz: int, tick_hz: int) -> Node:
    block = wire.block
    setup = Setup({each.name: rig.values[each.name] for each in block.parameters}, 1.0 / rate_hz, rig.craft.scene)
    reads = {port: Read(wire.topics[port], port in wire.delayed) for port in block.input_ports}
    writes = tuple(wire.topics[port] for port in block.output_ports)
    return Node(name, rig.craft.name, block, setup, tick_hz // rate_hz, reads, writes)


def _by_vehicle(rigs: list[Rig]) -> tuple[dict[str, dict[str, Parameter]], dict[str, dict[str, Any]]]:
    return {rig.craft.name: rig.declared for rig in rigs}, {rig.craft.name: rig.values for rig in rigs}


def _checked_cue(cue: Cue, rigs: list[Rig]) -> tuple[float, gateway.Request]:
    time_s, request = cue
    if not isinstance(request, Change):
        return time_s, request
    crafts = [rig.craft for rig in rigs if request.vehicle in ("", rig.craft.name)]
    with at(f"events: at {time_s:g}"):
        return time_s, set_event(checked_live(crafts, request.values, *_by_vehicle(rigs)), request.vehicle)


def _full_name(scenario: Scenario, craft: Craft, topic: str) -> str:
    return scenario.path("" if topic == EVENTS or topic.startswith("/") else craft.name, topic.lstrip("/"))


def _nodes(scenario: Scenario, rigs: list[Rig], tick_hz: int) -> list[Node]:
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
        if topic not in published(rig.wires.values())
    }
    block = gateway.gateway_block([rig.craft.name for rig in rigs], cues, list(askers.values()), radios, unable)
    topics = {"events": scenario.path(EVENTS), **{f"requests_{index}": topic for index, topic in enumerate(askers)}}
    heard = [scenario.path(vehicle, topic) for vehicle in radios for topic in transmitters.TOPICS]
    topics |= {f"radio_{index}": topic for index, topic in enumerate(heard)}
    for index, rig in enumerate(rigs):
        topics |= {
            f"{port}_{index}": scenario.path(rig.craft.name, topic)
            for port, topic in multirotor_nodes.GATEWAY_TOPICS.items()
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
            shipped_name = name.removeprefix(f"{node.namespace}/").removesuffix(multirotor_nodes.HEALTHY)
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
    """What `params`, `params_file` and `--set` give a whole fleet of several kinds is for the members that have it."""
    foreign = foreign_names(craft, scenario.crafts)
    shared = {"params": scenario.entries.get("params", {}), "--set": craft.given["--set"]}
    if craft.shared_file:
        shared[craft.shared_file] = craft.given[craft.shared_file]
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
        rigs = as_a_fleet([rig_of(craft, table) for craft in scenario.crafts])
        tick_hz = math.lcm(*(rig.values["tick_hz"] for rig in rigs))
        if tick_hz > MAX_TICK_HZ:
            raise InputError(f"the vehicles' ticks have no common multiple up to {MAX_TICK_HZ} Hz; change a tick_hz")
        nodes = _nodes(scenario, rigs, tick_hz)
        topics = _topics(scenario, nodes)
        nodes = [_connect(node, topics) for node in nodes]
        for node in nodes:
            node.block.configure(node.setup)
        return Graph(scenario, tick_hz, in_firing_order(nodes, topics), topics, *_by_vehicle(rigs))


def _check_missions(graph: Graph) -> None:
    """Without its source, a step that follows or tracks would hover and pass."""
    for craft in graph.scenario.crafts:
        for command, (topic, _) in gateway.SOURCES.items():
            asked = any(step.action == getattr(ACTION, command) for step in craft.scene.mission)
            if asked and graph.path(craft.name, topic) not in graph.topics:
                with at(graph.scenario.source), at(f"fleet: {craft.name}: mission" if craft.name else "mission"):
                    raise InputError(f"{gateway.lack_of(command)}; add it, or remove the step")


def _check_starts(graph: Graph) -> None:
    crafts = [craft for craft in graph.scenario.crafts if graph.path(craft.name, TRUTH) in graph.topics]
    with at(graph.scenario.source):
        check_starts([(each.name, KINDS[each.kind].body(graph.values[each.name]), each.scene.start) for each in crafts])
        for craft in crafts:
            KINDS[craft.kind].check_start(craft.scene, graph.values[craft.name])


def vetted_graph(scenario: Scenario, recorded: bool = False) -> Graph:
    """Checks its rules and prints its notes. A `recorded` flight's mission and starts are not checked."""
    graph = build_graph(scenario)
    if not recorded:
        _check_missions(graph)
        _check_starts(graph)
    vet(graph)
    announce(graph)
    return graph


def load_graph(source: Source, overrides: Mapping[str, Any] | None = None, seed: int | None = None) -> Graph:
    """`overrides` are as for `--set`. A seed replaces theirs and the scenario's."""
    return vetted_graph(load_scenario(source, {**(overrides or {}), **({} if seed is None else {"seed": seed})}))
