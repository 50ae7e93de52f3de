"""The `direct` and `compiled` engines: one flight on a machine, with no ROS. Only `compiled` refuses a bad kernel."""

import math
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from flight_core.signals import Event, Events
from flightgraph.base.interruption import Interruption
from flightgraph.base.options import Options
from flightgraph.engines.compiled.logs import logged_run, sampled_topics
from flightgraph.engines.health import health
from flightgraph.engines.one_flight import OneFlight
from flightgraph.engines.pacing import Pacer
from flightgraph.graph.model import Graph
from flightgraph.runs.run import Run, health_figures


class DirectEngine:
    def __init__(self, graph: Graph, options: Options, in_memory: bool = False) -> None:
        self._graph, self._options = graph, options
        self._flight = OneFlight(graph, options.engine == "compiled", sampled_topics(graph) if in_memory else ())
        self._pacer = Pacer(graph.pace(options.speed), graph.timekeeper.setup.dt)

    def _due_ticks(self, interruption: Interruption) -> Iterator[int]:
        """Yield the machine's next tick once it is time to fly that, up to the end of the flight."""
        graph, machine = self._graph, self._flight.machine
        while machine.flying:
            tick = machine.tick
            if interruption.since and tick % graph.gateway.period == 0:
                self._flight.runners[graph.gateway].instance.outside.append(Event("stop"))
            if tick % graph.timekeeper.period == 0:
                while (wait_s := self._pacer.wait_s(tick / graph.tick_hz)) and not interruption.since:
                    time.sleep(min(wait_s, 0.1))
                self._pacer.begin(tick / graph.tick_hz)
            yield tick

    def _health(self) -> Events:
        runners, timekeeper = self._flight.runners, self._graph.timekeeper
        return tuple(health(runner, self._pacer if node is timekeeper else None) for node, runner in runners.items())

    def fly_into(self, directory: Path, interruption: Interruption) -> None:
        from flightgraph.engines.recording import Recording  # A flight in memory starts sooner without it.

        with closing(Recording(self._graph, directory, self._options)) as recording:
            recording.health = self._health
            for runner in self._flight.runners.values():
                recording.take_plans_of(runner.instance)
            if self._options.foxglove:
                recording.serve()
            for tick in self._due_ticks(interruption):
                recording.write_tick(tick, self._flight.next_messages())
            recording.write_health(self._health())

    def fly_in_memory(self) -> Run:
        """Return every sample, with no summary."""
        machine, paced = self._flight.machine, self._graph.pace(self._options.speed)
        for tick in self._due_ticks(Interruption()):
            machine.advance(tick + 1 if paced else math.inf)
        if not paced:
            self._pacer.begin(0.0)  # Which ends the measurement of the wall time.
        run = logged_run(machine)
        run.health = health_figures(self._health())
        return run
