"""Decides when the plant may take its next step: paced, paused, and never far ahead of the recorder."""

import math

from flight_core.signals import Event
from flightgraph.bags import cdr
from flightgraph.engines.pacing import Pacer
from flightgraph.engines.ros import ports
from flightgraph.engines.ros.block_node import BlockNode
from flightgraph.engines.ros.outside import serve


class Timekeeper:
    def __init__(self, node: BlockNode, speed: float, paused: bool, clock_topic: str) -> None:
        self._node, self._graph, self._runner = node, node.graph, node.runner
        self._period = node.node.period
        self._pacer = node.pacer = Pacer(speed, node.node.setup.dt)
        self._paced = speed > 0.0
        self._recorded_tick = 0
        self._last_allowed: float = 0 if paused else math.inf
        self._stopping = False
        self._clock = ports.publisher(node.ros, ports.CLOCK, clock_topic, 10)

        node.gates.append(self._may_fire)
        path = self._graph.path
        ports.subscribe(
            node.host, node.ros, ports.CLOCK, node.local(path(ports.PROGRESS)), ports.kept(1), self._on_progress
        )
        for name, act in {"pause": self._pause, "resume": self._resume, "step": self._step, "stop": self._stop}.items():
            serve(node.ros, node.local(path(name)), act)
        node.host.alarm = self._alarm
        node.host.every(0.1, self._mind)
        node.host.every(0.02, node.pump)

    def _may_fire(self, tick: int) -> bool:
        time_s = tick / self._graph.tick_hz
        if tick > self._recorded_tick + self._graph.lead or tick > self._last_allowed:
            return False
        if self._paced and self._pacer.wait_s(time_s):
            return False
        if self._last_allowed < math.inf:
            self._pacer.restart()
        self._pacer.begin(time_s)
        self._clock.publish(ports.clock_message(self._graph.stamp(tick)))
        return True

    def _alarm(self) -> float:
        if not self._paced:
            return math.inf
        self._node.pump()
        # If the tick is due and its inputs are not there, their arrival will fire it.
        return self._pacer.wait_s(self._runner.tick / self._graph.tick_hz) or self._pacer.period_wall_s

    def _on_progress(self, data: bytes) -> None:
        self._recorded_tick = self._graph.tick_at(cdr.stamp_of(data))
        self._node.pump()

    def _mind(self) -> None:
        if self._node.host.interruption.since and not self._stopping:
            self._stop()
        if self._runner.tick > self._last_allowed:  # So that a viewer that joins during a pause learns the time.
            self._clock.publish(ports.started_clock_message(self._graph.stamp(self._runner.tick - self._period)))

    def _hold_at(self, tick: float) -> str:
        self._last_allowed = math.inf if self._stopping else tick
        return f"paused at {tick / self._graph.tick_hz:.6f} s"

    def _pause(self) -> str:
        return self._hold_at(min(self._last_allowed, max(self._runner.tick - self._period, 0)))

    def _step(self) -> str:
        """Each call allows one more sample, whether or not the last has been taken yet."""
        if self._last_allowed == math.inf:
            self._pause()
        reply = self._hold_at(self._last_allowed + self._period)
        self._node.host.guarded(self._node.pump)
        return reply

    def _resume(self) -> str:
        if self._last_allowed < math.inf:
            self._last_allowed = math.inf
            self._pacer.restart()
        return "running"

    def _stop(self) -> str:
        self._stopping, self._paced = True, False
        self._node.request(Event("stop"))
        self._resume()
        return "stopping"
