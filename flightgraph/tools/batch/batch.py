"""Turns orders, each a seed and some changes to one scenario, into results. This is what a worker runs."""

import json
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from flight_core import airframe
from flight_core.errors import InputError
from flight_core.vector import NO_VECTOR, Vec3, norm, sub
from flightgraph.engines.compiled.lane_group import WIDTH, LaneGroup
from flightgraph.engines.compiled.program import Filling, Program
from flightgraph.features.boat.sea import BOAT
from flightgraph.features.follow.lead_config import SETTLED_BY
from flightgraph.features.multirotor import score
from flightgraph.graph import separation
from flightgraph.graph.build import build_graph
from flightgraph.graph.model import Graph
from flightgraph.graph.wire import TRUTH
from flightgraph.runs.decision import of_flight, of_vehicle
from flightgraph.scenario.load import load_scenario, reseeded
from flightgraph.tools.batch.criteria import with_criteria
from flightgraph.tools.batch.revision import revised
from foil_control import sheet
from quad_plant import effects

REFUSED = "refused"
"""The outcome of an order whose values make no valid scenario."""
_RATES = {parameter.name for parameter in airframe.RATES + sheet.RATES}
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


class Batch:
    def __init__(self, document: dict[str, Any]) -> None:
        # Freeing one large block makes the C allocator keep its pages, rather than fault them in for each route.
        np.empty(_KEPT_BYTES, np.uint8)
        self._document = document
        self.graph = build_graph(load_scenario(document), score.WIRING)
        self._programs = [Program(self.graph)]
        self._parameters = {name for declared in self.graph.declared.values() for name in declared} - _RATES
        # These choose the plant's block, and a follower's start.
        self._parameters -= {each.name for each in (*effects.PARAMETERS, *SETTLED_BY)}
        if len(self.graph.scenario.crafts) > 1:
            self._parameters -= separation.SIZES
        self._world = lru_cache(64)(lambda seed: reseeded(self.graph.scenario, seed))
        self._renewals: dict[Any, Any] = {}

    def compile(self) -> None:
        for _ in self._programs[0].steps(WIDTH):
            pass

    @property
    def fingerprints(self) -> list[str]:
        """Of each node's kernels."""
        return Program(self.graph).fingerprints

    def graph_for(self, order: Order) -> Graph:
        if order.changes.keys() <= self._parameters:
            return revised(self.graph, self._world(order.seed), order.changes)
        return build_graph(load_scenario(self._document, {**order.changes, "seed": order.seed}), score.WIRING)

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


def _result(group: LaneGroup, lane: int) -> Result:
    graph = group.graphs[lane]
    vehicles = list(graph.values)

    def last(topic: str, vehicle: str = vehicles[0]) -> Any:
        return group.last_sample(lane, graph.path(vehicle, topic))

    sim_time = graph.stamp(group.last_tick(lane)) / 1e9
    if graph.scenario.crafts[0].kind == BOAT:
        to_goal_m, rms = last(score.TOPIC)
    else:
        to_goal_m = norm(sub(last(TRUTH).position, last("mission/goal").position))
        rms = Vec3(*(math.sqrt(max(total, 0.0) / (sim_time or 1.0)) for total in last(score.TOPIC)))
    members = {vehicle: of_vehicle(graph.scenario, last("verdict", vehicle), sim_time) for vehicle in vehicles}
    outcome, passed, reason, clearance_m, separation_m, _ = with_criteria(
        graph, of_flight(graph.scenario, members, sim_time)
    )
    return Result(outcome, sim_time, clearance_m, to_goal_m, rms, passed, reason, separation_m)


@lru_cache(4)
def batch_for(document: str) -> Batch:
    """`document` is a portable scenario in JSON, which a worker can remember its batch by."""
    return Batch(json.loads(document))


def fly_orders(document: str, orders: Sequence[Order]) -> list[Result]:
    return batch_for(document).fly(orders)
