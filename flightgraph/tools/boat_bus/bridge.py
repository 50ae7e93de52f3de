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
from flightgraph.features.boat import boat_nodes, frames
from flightgraph.features.boat.contact import Contact
from flightgraph.graph.model import Graph
from flightgraph.tools.boat_bus.bus import Bus
from flightgraph.tools.boat_bus.controller import Answer, Period
from foil_control import attitude

ANSWER_LASTS_S = 0.1
_WAITS_SHARE = 0.5
"""The share of a period that the bridge waits for the answer. A later one is used in the next."""
_MOST_UNANSWERED = 50
"""The most periods that may await an answer: few enough that the pipe never fills."""
_MOST_OWED_S = 6.0
"""The longest stall that is made up for. It exceeds any FOIL_RNG_STALE, so a longer one leaves the ranges stale."""
STALE = "FOIL_RNG_STALE"


class Bridge:
    def __init__(
        self, graph: Graph, bus: Bus, controller: Connection, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._bus, self._controller, self._clock, self._dt = bus, controller, clock, graph.gateway.setup.dt
        self._receiver, self._sender = frames.Receiver(), frames.Sender(graph.values[""])
        self._blank = {topic: unset(graph.topics[topic].signal) for topic in boat_nodes.ANSWERED}
        self._neutral = attitude.neutral(graph.values[""])
        self._answer = Answer(-math.inf, self._blank)
        self._origin, self._periods = clock(), 0
        self._unanswered: int | None = None
        """The periods that await an answer, or None until the controller is ready."""
        self._owed = 0
        """Periods that the controller has yet to be given. It counts periods to tell the age of a range."""
        self._said = ""
        self.contact = Contact(graph.values[""][STALE])
        self.requests: list[Event] = []
        self.controller_gone = False
        self.stopping = False
        """Whether the run is ending, with the foils in neutral."""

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

    def _hand_over(self, now: float, periods: int, sensed: dict[str, Any]) -> None:
        """Send the controller each period, missed ones too, with its own time and the ranges that had come by then."""
        if self._unanswered is None:
            self._receiver.take(now)
            return
        self._owed = min(self._owed + periods, math.ceil(_MOST_OWED_S / self._dt))
        while self._owed and self._unanswered < _MOST_UNANSWERED:
            self._owed -= 1
            due_at = now - self._owed * self._dt
            ranges = zip((boat_nodes.LEFT, boat_nodes.RIGHT, boat_nodes.HELM), self._receiver.take(due_at), strict=True)
            requests, self.requests = self.requests, []
            with suppress(OSError):  # The next collection finds it gone.
                self._controller.send(Period(due_at, {**sensed, **dict(ranges)}, requests))
            self._unanswered += 1

    def _listen(self, now: float) -> None:
        for name, data, arrived_at in self._bus.received(self._clock):
            self._receiver.put(name, data, min(arrived_at, now))
            if self._receiver.has_reading(name):
                self.contact.heard(arrived_at)
        if self.stopping:
            self.contact.close(now)

    def _in_control(self, now: float) -> bool:
        return not self.controller_gone and now - self._answer.sent_at <= ANSWER_LASTS_S

    def _say(self, interlock: Interlock, periods: int) -> None:
        cause = None if interlock.cause == CAUSE.none else spell("cause", interlock.cause)
        self.contact.seconds[cause or "fbwa"] += periods * self._dt
        text = f"neutral: {cause.replace('_', ' ')}" if cause else "FBWA"
        if text != self._said:
            self._said = text
            with suppress(OSError):
                print(f"{self._clock() - self._origin:9.2f} s  {text}", file=sys.stderr, flush=True)

    def tick(self, sensed: dict[str, Any]) -> dict[str, Any]:
        """Run one period on the `sensed` IMU, attitude and enable, and return the samples that it acted on."""
        now = self._clock()
        due = math.floor((now - self._origin) / self._dt + 1e-6) + 1
        periods, self._periods = due - self._periods, due
        self._listen(now)
        enabled = sensed[boat_nodes.ENABLE].level == 0.0 and not self.stopping
        if not self.controller_gone:
            self._collect(0.0)
            # A controller that was overridden is told that it is disabled, so that it comes back without a bump.
            overridden = self.stopping or not self._in_control(now)
            self._hand_over(now, periods, {**sensed, boat_nodes.ENABLE: Pin(NAN)} if overridden else sensed)
            self._collect(_WAITS_SHARE * self._dt)

        in_control = self._in_control(now)
        samples = {
            **(self._answer.samples if in_control else self._blank),
            boat_nodes.ATTITUDE: sensed[boat_nodes.ATTITUDE],
        }
        if not (in_control and enabled):
            cause = CAUSE.disabled if in_control else CAUSE.no_controller
            source = samples[boat_nodes.INTERLOCK].kalman_controls
            samples[boat_nodes.INTERLOCK] = Interlock(FLIGHT_MODE.manual, cause, float(enabled), source)
            samples[boat_nodes.SERVOS] = self._neutral
        self.contact.commanded(now, self._bus.send(self._sender.frames(samples, (due - 1) * self._dt, time.time())))
        self._say(samples[boat_nodes.INTERLOCK], periods)
        return samples
