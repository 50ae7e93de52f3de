"""Turns orders, each a seed and some changes to one scenario, into results. This is what a worker runs."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from flight_core.block import Setup
from flight_core.errors import InputError
from flight_core.vector import NO_VECTOR, Vec3
from flightgraph.base.document import at
from flightgraph.engines.compiled.engine import flat_out
from flightgraph.engines.compiled.lane_group import WIDTH, LaneGroup
from flightgraph.engines.compiled.program import Filling, Program
from flightgraph.features.catalog import CATALOG
from flightgraph.graph.build import build_graph, check_start
from flightgraph.graph.model import Graph
from flightgraph.params.resolver import Rank
from flightgraph.runs.decision import Decision, of_flight, of_vehicle
from flightgraph.runs.summary import judged
from flightgraph.scenario.inputs import Stored, stored
from flightgraph.scenario.load import Reader, reseeded
from flightgraph.scenario.overrides import Overrides
from flightgraph.scenario.parameters import with_sources

MISSED_CRITERIA = "missed_criteria"
REFUSED = "refused"
"""The outcome of an order whose values make no valid scenario."""
_MOST_PROGRAMS = 32
_KEPT_BYTES = 16_000_000


class Order(NamedTuple):
    seed: int
    changes: dict[str, Any]
    """As for `--set`."""


class Result(NamedTuple):
    """Of a fleet, the first failure, the least gaps and the first vehicle's other figures."""

    outcome: str
    sim_time: float = math.nan
    min_clearance: float = math.nan
    to_goal_m: float = math.nan
    """For a boat, this and the next are its Ride."""
    rms: Vec3 = NO_VECTOR
    """Of the velocity error, the attitude error, and the torque as a share of the most."""
    passed: bool = False
    reason: str = ""
    """Why it failed, or was refused."""
    min_separation: float = math.nan


def portable(graph: Graph) -> Stored:
    """Return the scenario as a batch's workers get it. Its JSON is the `document` that names a batch."""
    return stored(graph.scenario, keep_forest=True)


class Batch:
    def __init__(self, scenario: Stored) -> None:
        # Freeing one large block makes the C allocator keep its pages, rather than fault them in for each route.
        np.empty(_KEPT_BYTES, np.uint8)
        self._reader = Reader(scenario, CATALOG)
        self.graph = build_graph(self._reader.under({"seed": scenario.lock["seed"]}), scored=True)
        self._shaping = [(craft.name, name) for craft in self.graph.scenario.crafts for name in craft.consulted]
        """The parameters that the wiring, a rate or a start depends on."""
        self._programs = [Program(self.graph)]
        self._world = lru_cache(64)(lambda seed: reseeded(self.graph.scenario, seed))
        self._renewals: dict[Any, Any] = {}

    def compile(self) -> None:
        for _ in self._programs[0].steps(WIDTH):
            pass

    @property
    def fingerprints(self) -> list[str]:
        """The fingerprint of each node's kernels."""
        return Program(self.graph).fingerprints

    def _revised(self, order: Order) -> Graph | None:
        """Return what building would give, much more quickly, unless the changes could alter the graph's shape."""
        overrides, scenario = Overrides(order.changes, CATALOG, Rank.DRAW), self._world(order.seed)
        if overrides.changed_keys:
            return None
        crafts, kinds = {craft.name: craft for craft in scenario.crafts}, [craft.kind for craft in scenario.crafts]
        with at(scenario.source):
            overrides.check_reach({name: (craft.kind, {}) for name, craft in crafts.items()})
            for name, craft in crafts.items() if overrides else ():
                crafts[name] = with_sources(craft, CATALOG, kinds, overrides.sources(name))
                CATALOG.kinds[craft.kind].check(crafts[name].parameters.values)
        if any(
            crafts[member].parameters.values[name] != self.graph.values[member][name] for member, name in self._shaping
        ):
            return None
        nodes = []
        for node in self.graph.nodes:
            craft, own = crafts[self.graph.vehicle_of(node)], node.setup.values
            values = {name: craft.parameters.values[name] for name in own} if overrides else own
            nodes.append(replace(node, setup=Setup(values, node.setup.dt, craft.scene)))
        return replace(self.graph, scenario=replace(scenario, crafts=tuple(crafts.values())), nodes=tuple(nodes))

    def graph_for(self, order: Order) -> Graph:
        if (graph := self._revised(order)) is None:
            graph = build_graph(self._reader.under({**order.changes, "seed": order.seed}, Rank.DRAW), scored=True)
        check_start(graph)
        return graph

    def _filled(self, graph: Graph) -> tuple[Program, Filling]:
        for program in self._programs:
            if filling := program.fill(graph):
                return program, filling
        self._programs = [Program(graph), *self._programs[:_MOST_PROGRAMS]]
        return self._filled(graph)

    def fly(self, orders: Sequence[Order]) -> list[Result]:
        results = [Result(REFUSED)] * len(orders)
        waiting: dict[Program, dict[int, Filling]] = {}

        def launch(program: Program) -> None:
            fillings = waiting.pop(program)
            group = LaneGroup(program, list(fillings.values()), renewals=self._renewals)
            group.fly()
            for lane, index in enumerate(fillings):
                results[index] = _result(group, lane)

        for index, order in enumerate(orders):
            try:
                graph = self.graph_for(order)
                program, filling = self._filled(graph)
            except InputError as error:
                results[index] = Result(REFUSED, reason=str(error))
                continue
            waiting.setdefault(program, {})[index] = filling
            if len(waiting[program]) == WIDTH:
                launch(program)
        for program in list(waiting):
            launch(program)
        self._renewals.clear()
        return results


def _judged(graph: Graph, decision: Decision) -> Decision:
    """A lane keeps no samples. So a flight that came through is flown again alone, if a feature must judge those."""
    topics = [
        x for craft in graph.scenario.crafts for each in CATALOG.of(craft.kind) for x in each.judged_topics(craft)
    ]
    if (
        not decision.passed
        or not topics
        or (summary := judged(flat_out(graph, (*topics,)), {"passed": True}))["passed"]
    ):
        return decision
    return decision._replace(outcome=MISSED_CRITERIA, passed=False, reason=summary["reason"])


def _result(group: LaneGroup, lane: int) -> Result:
    graph = group.graphs[lane]
    vehicles = list(graph.values)

    def last(topic: str, vehicle: str = vehicles[0]) -> Any:
        return group.last_sample(lane, graph.path(vehicle, topic))

    sim_time = graph.stamp(group.last_tick(lane)) / 1e9
    to_goal_m, rms = CATALOG.kinds[graph.scenario.crafts[0].kind].score.figures(last, sim_time)
    members = {vehicle: of_vehicle(graph.scenario, last("verdict", vehicle), sim_time) for vehicle in vehicles}
    outcome, passed, reason, clearance_m, separation_m, _ = _judged(graph, of_flight(graph.scenario, members, sim_time))
    return Result(outcome, sim_time, clearance_m, to_goal_m, rms, passed, reason, separation_m)


@lru_cache(4)
def batch_for(document: str) -> Batch:
    """Return the batch of a portable scenario in JSON, which a worker keeps for its next job."""
    return Batch(Stored(*json.loads(document)))


def fly_orders(document: str, orders: Sequence[Order]) -> list[Result]:
    return batch_for(document).fly(orders)
