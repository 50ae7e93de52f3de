"""Turns orders, each a seed and some changes to one scenario, into results. This is what a worker runs."""

import json
import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import BrokenRunError, InputError
from flight_core.vector import NO_VECTOR, Vec3
from flightgraph.base.document import at
from flightgraph.engines.compiled.logs import logged_run, sampled_topics
from flightgraph.engines.compiled.machine import WIDTH, Machine
from flightgraph.engines.compiled.program import Flight, Program
from flightgraph.features.catalog import CATALOG
from flightgraph.graph.build import build_graph, check_start
from flightgraph.graph.model import Graph
from flightgraph.params.resolver import Rank
from flightgraph.runs.decision import BROKEN, Decision, of_flight, of_vehicle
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


class Dispatcher:
    """Gives each order its graph, and flies those that share a program together."""

    def __init__(self, scenario: Stored) -> None:
        # Freeing one large block makes the C allocator keep its pages, rather than fault them in for each route.
        np.empty(_KEPT_BYTES, np.uint8)
        self._reader = Reader(scenario, CATALOG)
        self.graph = build_graph(self._reader.under({"seed": scenario.lock["seed"]}), scored=True)
        self._shaping = [(craft.name, name) for craft in self.graph.scenario.crafts for name in craft.consulted]
        """The parameters that the wiring, a rate or a start depends on."""
        self._programs = [program_for(self.graph)]
        self._world = lru_cache(64)(lambda seed: reseeded(self.graph.scenario, seed))
        self._renewals: dict[Any, Any] | None = None
        """Is kept only for orders that share worlds, as a calibration's do."""

    def compile(self) -> None:
        self._programs[0].compile(WIDTH)

    @property
    def fingerprints(self) -> list[str]:
        """The fingerprint of each kernel."""
        return [each.kernel.fingerprint for each in program_for(self.graph).placed if each.kernel]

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
            nodes.append(replace(node, setup=node.setup._replace(values=values, scene=craft.scene)))
        return replace(self.graph, scenario=replace(scenario, crafts=tuple(crafts.values())), nodes=tuple(nodes))

    def graph_for(self, order: Order) -> Graph:
        if (graph := self._revised(order)) is None:
            graph = build_graph(self._reader.under({**order.changes, "seed": order.seed}, Rank.DRAW), scored=True)
        check_start(graph)
        return graph

    def _placed(self, graph: Graph) -> tuple[Program, Flight]:
        """Return a program that suits a graph, and its flight in that."""
        for program in self._programs:
            if (flight := program.flight(graph)) and program.suits(flight):
                return program, flight
        self._programs = [program := program_for(graph), *self._programs[:_MOST_PROGRAMS]]
        return program, program.first

    def _flown(self, program: Program, flights: Sequence[Flight]) -> list[Result]:
        """A block in Python may break one flight. The others of its machine then fly again, each by itself."""
        machine = Machine(program, flights, WIDTH, self._renewals)
        try:
            machine.advance()
        except BrokenRunError as error:
            if len(flights) == 1:
                return [Result(BROKEN, machine.tick / program.graph.tick_hz, reason=str(error))]
            again = (self._placed(each.graph) for each in flights)
            return [result for own, flight in again for result in self._flown(own, [flight])]
        return [result_of(machine, lane) for lane in range(len(flights))]

    def fly(self, orders: Sequence[Order]) -> list[Result]:
        results = [Result(REFUSED)] * len(orders)
        waiting: dict[Program, dict[int, Flight]] = {}
        self._renewals = {} if len({order.seed for order in orders}) < len(orders) else None

        def launch(program: Program) -> None:
            flights = waiting.pop(program)
            for index, result in zip(flights, self._flown(program, list(flights.values())), strict=True):
                results[index] = result

        for index, order in enumerate(orders):
            try:
                program, flight = self._placed(self.graph_for(order))
            except InputError as error:
                results[index] = Result(REFUSED, reason=str(error))
                continue
            waiting.setdefault(program, {})[index] = flight
            if len(waiting[program]) == WIDTH:
                launch(program)
        for program in list(waiting):
            launch(program)
        return results


def program_for(graph: Graph, written: Collection[str] = ()) -> Program:
    """Return a batch's program, which keeps the topics that judge a flight. Its host gives the `written` topics."""
    for node in graph.nodes:
        if not node.replayable:
            raise InputError(
                f"a batch cannot run {node.name}, which takes its data from outside the flight; "
                "fly this scenario with `flightgraph fly`"
            )
    crafts = graph.scenario.crafts
    endings = tuple(x for craft in crafts for each in CATALOG.of(craft.kind) for x in each.judged_topics(craft))
    return Program(graph, fed=written, logged=sampled_topics(graph, endings), strict=True)


def _decision_of(machine: Machine, lane: int) -> Decision:
    """Decide a lane that has ended, once."""
    graph = machine.lanes[lane].graph
    end_s = graph.stamp(machine.lanes[lane].last_tick or 0) / 1e9
    verdicts = {name: machine.sample(lane, graph.path(name, "verdict")) for name in graph.values}
    decision = of_flight(graph.scenario, {k: of_vehicle(graph.scenario, x, end_s) for k, x in verdicts.items()}, end_s)
    if not decision.passed or not machine.program.logs:
        return decision
    summary = judged(logged_run(machine, lane), {"passed": True})
    if summary["passed"]:
        return decision
    return decision._replace(outcome=MISSED_CRITERIA, passed=False, reason=summary["reason"])


def result_of(machine: Machine, lane: int) -> Result:
    graph = machine.lanes[lane].graph
    first, sim_time = graph.scenario.crafts[0], graph.stamp(machine.lanes[lane].last_tick or 0) / 1e9
    figures = CATALOG.kinds[first.kind].score.figures
    to_goal_m, rms = figures(lambda topic: machine.sample(lane, graph.path(first.name, topic)), sim_time)
    outcome, passed, reason, clearance_m, separation_m, _ = _decision_of(machine, lane)
    return Result(outcome, sim_time, clearance_m, to_goal_m, rms, passed, reason, separation_m)


@lru_cache(4)
def dispatcher_for(document: str) -> Dispatcher:
    """Return the dispatcher of a portable scenario in JSON, which a worker keeps for its next job."""
    return Dispatcher(Stored(*json.loads(document)))


def fly_orders(document: str, orders: Sequence[Order]) -> list[Result]:
    return dispatcher_for(document).fly(orders)
