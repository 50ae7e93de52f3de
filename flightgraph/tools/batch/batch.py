"""Many flights of one scenario that Python steps together, reads, writes to and resets one by one."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from flight_core.errors import InputError, known
from flight_core.requests import set_event
from flight_core.signals import unset
from flight_core.table import leaves, rebuild
from flightgraph.base.document import at, number, whole
from flightgraph.base.streams import say
from flightgraph.engines.compiled.logs import sampled_topics
from flightgraph.engines.compiled.machine import WIDTH, Lane, Machine
from flightgraph.engines.compiled.program import Flight
from flightgraph.features.catalog import load_graph
from flightgraph.scenario.load import MAX_SEED, Source
from flightgraph.tools.batch.orders import Dispatcher, Result, portable, program_for, result_of
from flightgraph.tools.batch.ranges import Vary, notes_on, order_for, read_ranges

MAX_LANES = 65_536
_LONGEST_STEP_S = 1e6


class Batch:
    """Each lane is a flight. Lane i starts with the seed `seed` + i, as run i of a sweep does."""

    def __init__(
        self,
        scenario: Source,
        lanes: int,
        *,
        seed: int | None = None,
        vary: Vary = None,
        params: Mapping[str, Any] | None = None,
        writes: str | Iterable[str] = (),
    ) -> None:
        """The readers of each topic in `writes` hear what `write` gives, in place of the topic's producer."""
        self.lanes = whole("lanes", lanes, 1, MAX_LANES)
        graph = load_graph(scenario, params, seed)
        self._dispatcher, self._ranges = Dispatcher(portable(graph)), read_ranges(vary, graph)
        say(*notes_on(self._ranges, self._dispatcher, graph))
        self._graph = self._dispatcher.graph
        self.topics = sampled_topics(self._graph)
        written = dict.fromkeys(map(self._topic, [writes] if isinstance(writes, str) else writes))
        self._program = program_for(self._graph, written)
        self.period_s = self._graph.cycle / graph.tick_hz
        """The time from one tick at which all blocks fire to the next."""
        self._tick, self._next_seed, self._results = 0, graph.seed, dict[int, Result]()
        flights = self._flights(self.lanes, None)
        self._machines = [Machine(self._program, flights[k : k + WIDTH], WIDTH) for k in range(0, self.lanes, WIDTH)]
        for machine in self._machines:
            machine.advance(1)

    def _topic(self, topic: str) -> str:
        name = topic.strip("/")
        return known(name if name in self.topics else self._graph.path(name), self.topics, "topic")

    def _flights(self, count: int, seeds: Sequence[int] | None) -> list[Flight]:
        flights = []
        for given in range(self._next_seed, self._next_seed + count) if seeds is None else seeds:
            seed = whole("a seed", given, 0, MAX_SEED)
            with at(f"seed {seed}"):
                flight = self._program.flight(self._dispatcher.graph_for(order_for(seed, self._ranges)))
                if flight is None:
                    raise InputError("its draw changes the wiring or a rate, which all lanes share; use `sweep`")
            flights.append(flight)
        self._next_seed += count * (seeds is None)
        return flights

    def _chosen(self, lanes: Any) -> list[int]:
        """Return the lanes that a mask, a number or a list of numbers names, or without any of them all."""
        try:
            chosen = np.arange(self.lanes)[slice(None) if lanes is None else np.ravel(lanes).tolist()].tolist()
        except IndexError:
            cure = f"give a mask of {self.lanes} bools, or whole numbers below {self.lanes}"
            raise InputError(f"these are no lanes of the batch; {cure}") from None
        if len(set(chosen)) < len(chosen):
            raise InputError("a lane is named twice; a mask must be of bools")
        return list(chosen)

    @property
    def _lanes(self) -> list[Lane]:
        return [lane for machine in self._machines for lane in machine.lanes.values()]

    @property
    def seeds(self) -> list[int]:
        return [lane.graph.seed for lane in self._lanes]

    @property
    def time(self) -> np.ndarray:
        """Each flight's own time in s, which stops when the flight ends."""
        ticks = [self._tick - lane.origin if lane.last_tick is None else lane.last_tick for lane in self._lanes]
        return np.asarray(np.divide(ticks, self._graph.tick_hz))

    @property
    def ended(self) -> np.ndarray:
        flying = np.array([machine.flying for machine in self._machines], np.uint8)
        return np.unpackbits(~flying, count=self.lanes, bitorder="little").view(bool)

    def result(self, lane: int) -> Result | None:
        """Return a lane's verdict and figures, or None while it flies."""
        machine = self._machines[(lane := whole("lane", lane, 0, self.lanes - 1)) // WIDTH]
        if lane not in self._results and not machine.flying >> lane % WIDTH & 1:
            self._results[lane] = result_of(machine, lane % WIDTH)
        return self._results.get(lane)

    def step(self, seconds: float | None = None) -> None:
        """Fly every lane that has not ended for this long, by default for `period_s`."""
        tick_hz = self._graph.tick_hz
        ticks = tick_hz * (self.period_s if seconds is None else number("seconds", seconds, 0.0, _LONGEST_STEP_S))
        if not math.isclose(ticks, round(ticks)):
            raise InputError(f"{seconds:g} s is no whole number of ticks; give a multiple of 1/{tick_hz} s")
        self._tick += round(ticks)
        for machine in self._machines:
            machine.advance(self._tick + 1)

    def read(self, topic: str) -> Any:
        """Return a topic's newest signal, with an array of the lanes in place of each number."""
        name = self._topic(topic)
        numbers = np.concatenate([machine.newest(name) for machine in self._machines], axis=1)
        return rebuild(unset(self._graph.topics[name].signal), iter(numbers[:, : self.lanes]))

    def write(self, topic: str, signal: Any) -> None:
        """Give a topic this signal until the next write. Each number is one for all lanes, or an array of them."""
        if (name := self._topic(topic)) not in self._program.feeds:
            raise InputError(f"{name} is not one of the batch's `writes`; name it there")
        like = unset(self._graph.topics[name].signal)
        if type(signal) is not type(like):
            raise InputError(f"{name} takes a {type(like).__name__}, not a {type(signal).__name__}")
        try:
            pairs = zip(leaves(like), leaves(signal), strict=True)
            numbers = np.array([np.broadcast_to(x, self.lanes) for _, x in pairs]).astype(float, casting="safe")
        except (TypeError, ValueError):
            raise InputError(f"each number of {name} must be a float, or an array of {self.lanes}") from None
        for index, machine in enumerate(self._machines):
            machine.hold(name, numbers[:, WIDTH * index : WIDTH * (index + 1)])

    def set(self, values: Mapping[str, Any], lanes: Any = None) -> None:
        """Change parameters in flight, at the gateway's next tick, as `ros2 param set` does."""
        places = [(self._machines[lane // WIDTH], lane % WIDTH) for lane in self._chosen(lanes)]
        changes = [set_event(machine.lanes[lane].graph.checked_change("", values)) for machine, lane in places]
        for (machine, lane), change in zip(places, changes, strict=True):
            machine.nodes[0].instances[lane].outside.append(change)

    def reset(self, lanes: Any = None, seeds: Sequence[int] | None = None) -> None:
        """Start a new flight in each of these lanes, with these seeds or else with the next unused ones."""
        chosen = self._chosen(lanes)
        if chosen and self._tick % self._graph.cycle:
            raise InputError(f"a lane can be reset only after steps that add up to a multiple of {self.period_s:g} s")
        if seeds is not None and len(seeds) != len(chosen):
            raise InputError(f"there are {len(seeds)} seeds for {len(chosen)} lanes; give one for each")
        by_machine: dict[int, dict[int, Flight]] = {}
        for lane, flight in zip(chosen, self._flights(len(chosen), seeds), strict=True):
            by_machine.setdefault(lane // WIDTH, {})[lane % WIDTH] = flight
            self._results.pop(lane, None)
        for index, flights in by_machine.items():
            self._machines[index].restart(flights, self._tick)
