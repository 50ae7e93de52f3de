"""The bridge between a real bus and the controller's process. It keeps the clock, and outlives the controller.

Each period it hands over the newest inputs and sends what comes back. Without a recent answer, it sends neutral.
"""

import math
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from flight_core.boat import CAUSE, FLIGHT_MODE, Interlock, Pin
from flight_core.scalar import NAN
from flight_core.signals import Event, unset
from flightgraph.bags.codec import spell
from flightgraph.foil import frames, wiring
from flightgraph.foil.bus import Bus
from flightgraph.foil.controller import Answer, Period
from flightgraph.graph import Graph
from foil_control import attitude

ANSWER_LASTS_S = 0.1
_WAITS_SHARE = 0.5
"""Of a period, for the answer. A later one is used in the next."""
_MOST_UNANSWERED = 50
"""Few enough that the pipe never fills."""


class Bridge:
    def __init__(
        self, graph: Graph, bus: Bus, controller: Connection, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._bus, self._controller, self._clock, self._dt = bus, controller, clock, graph.gateway.setup.dt
        self._receiver, self._sender = frames.Receiver(), frames.Sender(graph.values[""])
        self._blank = {topic: unset(graph.topics[topic].signal) for topic in wiring.ANSWERED}
        self._neutral = attitude.neutral(graph.values[""])
        self._answer = Answer(-math.inf, self._blank)
        self._origin, self._periods = clock(), 0
        self._unanswered: int | None = None
        """None until the controller is ready."""
        self._said = ""
        self.requests: list[Event] = []
        self.controller_gone = False
        self.stopping = False
        """Once set, the foils are neutral."""

    def wait_s(self) -> float:
        return self._origin + self._periods * self._dt - self._clock()

    def _collect(self, wait_s: float) -> None:
        try:
            while self._controller.poll(wait_s if self._unanswered else 0.0):
                answer = self._controller.recv()
                self._unanswered = 0 if self._unanswered is None else self._unanswered - 1
                self._answer = answer or self._answer
                wait_s *= 0.5
        except (EOFError, OSError):
            self.controller_gone = True

    def _hand_over(self, now: float, samples: dict[str, Any]) -> None:
        if self._unanswered is not None and self._unanswered < _MOST_UNANSWERED:
            requests, self.requests = self.requests, []
            with suppress(OSError):  # The next collection finds it gone.
                self._controller.send(Period(now, samples, requests))
            self._unanswered += 1

    def _in_control(self, now: float) -> bool:
        return not self.controller_gone and now - self._answer.sent_at <= ANSWER_LASTS_S

    def _say(self, interlock: Interlock) -> None:
        text = (
            "FBWA" if interlock.cause == CAUSE.none else f"neutral: {spell('cause', interlock.cause).replace('_', ' ')}"
        )
        if text != self._said:
            self._said = text
            with suppress(OSError):
                print(f"{self._clock() - self._origin:9.2f} s  {text}", file=sys.stderr, flush=True)

    def tick(self, sensed: dict[str, Any]) -> dict[str, Any]:
        """`sensed` has the samples of the IMU, attitude and enable. Returns those that it acted on."""
        now = self._clock()
        due = math.floor((now - self._origin) / self._dt + 1e-6) + 1
        for name, data in self._bus.received():
            self._receiver.put(name, data, now)
        enabled = sensed[wiring.ENABLE].level == 0.0 and not self.stopping
        if not self.controller_gone:
            self._collect(0.0)
            # A controller that was overridden is told that it is disabled, so that it comes back without a bump.
            overridden = self.stopping or not self._in_control(now)
            given = {**sensed, wiring.ENABLE: Pin(NAN)} if overridden else sensed
            for _ in range(min(due - self._periods, _MOST_UNANSWERED)):  # Missed periods too: it counts them for ages.
                ranges = zip((wiring.LEFT, wiring.RIGHT, wiring.HELM), self._receiver.take(now), strict=True)
                self._hand_over(now, {**given, **dict(ranges)})
            self._collect(_WAITS_SHARE * self._dt)
        self._periods = due

        in_control = self._in_control(now)
        samples = {**(self._answer.samples if in_control else self._blank), wiring.ATTITUDE: sensed[wiring.ATTITUDE]}
        if not (in_control and enabled):
            cause = CAUSE.disabled if in_control else CAUSE.no_controller
            source = samples[wiring.INTERLOCK].kalman_controls
            samples[wiring.INTERLOCK] = Interlock(FLIGHT_MODE.manual, cause, float(enabled), source)
            samples[wiring.SERVOS] = self._neutral
        self._bus.send(self._sender.frames(samples, (due - 1) * self._dt, time.time()))
        self._say(samples[wiring.INTERLOCK])
        return samples
