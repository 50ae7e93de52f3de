"""A scenario's wiring made concrete: nodes in firing order, with periods, topics and parameters."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from flight_core.block import Block, Setup
from flight_core.errors import InputError, known
from flight_core.parameters import Values
from flight_core.signals import Events
from flightgraph.bags.codec import Codec, codec
from flightgraph.graph.feature import Catalog, catalog_of, checked_change
from flightgraph.graph.listener import Listener
from flightgraph.params.resolver import Declared
from flightgraph.scenario.lock import lock_of
from flightgraph.scenario.model import Scenario

NANOSECONDS = 10**9
_LEAD_SAMPLES = 128


def tick_at(stamp: int, tick_hz: int) -> int:
    return (stamp * tick_hz + NANOSECONDS // 2) // NANOSECONDS


def steps_between(first: int, end: int, period: int) -> int:
    """Return how many multiples of the period there are from the first tick to before the end."""
    return (-first) // period - (-end) // period


class Topic(NamedTuple):
    name: str
    """In full, without the leading slash."""
    signal: Any
    period: int
    producer: str
    frame: str
    body_frame: str

    @property
    def codec(self) -> Codec:
        return codec(self.signal, self.frame, self.body_frame)

    @property
    def carries_events(self) -> bool:
        return bool(self.signal == Events)


class Read(NamedTuple):
    topic: str
    delayed: bool
    optional: bool = False


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    """In full, without the leading slash."""
    vehicle: str
    block: Block
    setup: Setup
    period: int
    reads: dict[str, Read]
    """By port. A port that is absent has no producer."""
    writes: tuple[str, ...]
    """In the order of the block's outputs."""
    external: list[str] | None = None
    """Set if a user's node takes its place: the command that starts that node, if we are to."""
    sampled: bool = False
    """Whether it passes on the newest messages from outside, in place of its block's outputs."""

    @property
    def live(self) -> bool:
        """Whether it listens to the outside in a way of its own."""
        return isinstance(self.block, Listener)

    @property
    def replayable(self) -> bool:
        """Whether its outputs follow from its recorded inputs."""
        return self.external is None and not self.sampled and not self.live

    @property
    def namespace(self) -> str:
        return self.name.rpartition("/")[0]


@dataclass(frozen=True)
class Graph:
    scenario: Scenario
    tick_hz: int
    nodes: tuple[Node, ...]
    """Each comes after those whose samples of the same tick it reads. The gateway is first."""
    topics: dict[str, Topic]

    @property
    def catalog(self) -> Catalog:
        return catalog_of(self.scenario)

    @cached_property
    def declared(self) -> dict[str, Declared]:
        """By vehicle, every parameter that may be given."""
        return {craft.name: craft.parameters.declared for craft in self.scenario.crafts}

    @cached_property
    def values(self) -> dict[str, dict[str, Any]]:
        """By vehicle, the value of each parameter."""
        return {craft.name: craft.parameters.values for craft in self.scenario.crafts}

    @property
    def name(self) -> str:
        return self.scenario.name

    @property
    def seed(self) -> int:
        return self.scenario.seed

    @property
    def duration_s(self) -> float:
        return self.scenario.duration_s

    @cached_property
    def document(self) -> dict[str, Any]:
        """The scenario as a run's scenario.yaml holds it."""
        return lock_of(self.scenario)

    def idle_parameters(self, vehicle: str = "") -> set[str]:
        """Return the parameters that reach no block of this member, or without a name, of the whole flight."""
        crafts = [craft for craft in self.scenario.crafts if vehicle in ("", craft.name)]
        used = {name for node in self.nodes if vehicle in ("", self.vehicle_of(node)) for name in node.setup.values}
        return {name for craft in crafts for name in craft.parameters.declared if name not in used}

    @property
    def gateway(self) -> Node:
        return self.nodes[0]

    @property
    def namespace(self) -> str:
        return self.scenario.namespace

    @property
    def events(self) -> Topic:
        return self.topics[self.gateway.writes[0]]

    @cached_property
    def timekeeper(self) -> Node:
        """The node that is paced, paused and held back for the recorder: the first plant, if it is ours."""
        return next((node for node in self.nodes if node.block.name == "plant" and node.external is None), self.gateway)

    @property
    def last_tick(self) -> int:
        """At which the gateway ends the flight, if nothing else has."""
        gateway = self.gateway
        return (
            math.floor(gateway.setup.scene.last_tick_after(gateway.setup.dt) / gateway.setup.dt) + 1
        ) * gateway.period

    @cached_property
    def lead(self) -> int:
        """How many ticks the timekeeper may be ahead of the recorder."""
        return max(_LEAD_SAMPLES * min(node.period for node in self.nodes), 4 * self.timekeeper.period)

    def pace(self, speed: float) -> float:
        """The speed that it flies at when asked for this one. Flat out is real time, if a sender keeps that."""
        return speed or float(any(isinstance(node.block, Listener) and node.block.paced for node in self.nodes))

    def queue_depth(self, topic: Topic) -> int:
        """More samples than any reader can be behind: the lead, plus the time between the slowest block's steps."""
        return 2 * (self.lead + max(node.period for node in self.nodes)) // topic.period + 8

    def path(self, *parts: str) -> str:
        return self.scenario.path(*parts)

    def node(self, name: str) -> Node:
        """By its name, with or without the flight's namespace."""
        nodes = {node.name.removeprefix(f"{self.namespace}/"): node for node in self.nodes}
        return nodes[known(name.strip("/").removeprefix(f"{self.namespace}/"), nodes, "node")]

    def vehicle_of(self, node: Node) -> str:
        """Whose parameters and scene it has. The gateway of a fleet has those of the first member."""
        return node.vehicle or self.scenario.crafts[0].name

    def values_of(self, node: Node) -> dict[str, Any]:
        """All parameter values of that vehicle."""
        return self.values[self.vehicle_of(node)]

    def checked_change(self, vehicle: str, given: Values) -> dict[str, Any]:
        """Parameter values that this vehicle may take in flight. No name means the whole fleet."""
        crafts = [craft for craft in self.scenario.crafts if vehicle in ("", craft.name)]
        if not crafts:
            raise InputError(f"there is no vehicle {vehicle!r}")
        return checked_change(self.catalog, crafts, given)

    def stamp(self, tick: int) -> int:
        return tick * NANOSECONDS // self.tick_hz

    def tick_at(self, stamp: int) -> int:
        return tick_at(stamp, self.tick_hz)

    @cached_property
    def cycle(self) -> int:
        """The ticks from one at which every node fires to the next."""
        return math.lcm(*(node.period for node in self.nodes))

    def schedule(self) -> Iterator[tuple[int, list[Node]]]:
        """Every tick at which anything fires, for ever, with the nodes that do."""
        periods, length = [node.period for node in self.nodes], self.cycle
        cycle = [
            (tick, [node for node in self.nodes if tick % node.period == 0])
            for tick in range(0, length, math.gcd(*periods))
        ]
        cycle = [(tick, nodes) for tick, nodes in cycle if nodes]
        for start in itertools.count(0, length):
            for tick, nodes in cycle:
                yield start + tick, nodes


def in_firing_order(nodes: list[Node], topics: dict[str, Topic]) -> tuple[Node, ...]:
    """Keeps the given order wherever the reads allow it."""
    ordered: dict[str, Node] = {}
    needs = {
        node.name: {topics[read.topic].producer for read in node.reads.values() if not read.delayed} for node in nodes
    }
    while len(ordered) < len(nodes):
        waiting = [node for node in nodes if node.name not in ordered]
        ready = next((node for node in waiting if needs[node.name] <= ordered.keys()), None)
        if ready is None:
            trail = [waiting[0].name]
            while trail.count(trail[-1]) == 1:
                trail.append(min(needs[trail[-1]] - ordered.keys()))
            loop = " → ".join(reversed(trail[trail.index(trail[-1]) :]))
            raise InputError(f"the loop {loop} has no delayed edge; list one of its input ports under `delayed`")
        ordered[ready.name] = ready
    return tuple(ordered.values())
