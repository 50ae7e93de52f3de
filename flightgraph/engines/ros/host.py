"""One process's ROS context and executor, shared by however many nodes it hosts."""

import math
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.experimental import EventsExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from flight_core.errors import InputError
from flightgraph.base.interruption import Interruption
from flightgraph.engines.ros.network import confinement, unmatch_own_endpoints

_POLL_S = 0.02
_GRACE_S = 1.5
"""After Ctrl-C, how long the nodes keep going so that the graph can drain."""


@dataclass
class _Chore:
    period_s: float
    run: Callable[[], None]
    due: float = 0.0


class _Node(Node):
    def __init__(self, name: str) -> None:
        self.dormant: set[Any] = set()
        """The subscriptions that the executor is not to serve."""
        namespace, _, base = name.rpartition("/")
        super().__init__(base, namespace=f"/{namespace}", automatically_declare_parameters_from_overrides=True)

    @property
    def subscriptions(self) -> Iterator[Any]:
        return (each for each in super().subscriptions if each not in self.dormant)


class Host:
    def __init__(self, ros_arguments: list[str], interruption: Interruption) -> None:
        os.environ.update(confinement(os.environ))
        try:
            rclpy.init(args=["flightgraph", *ros_arguments], signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise InputError(
                f"ROS does not accept {' '.join(ros_arguments)!r}: {str(error).split(', at ')[0]}"
            ) from None
        self.interruption = interruption
        self._nodes: list[Any] = []
        self._chores: list[_Chore] = []
        self._done = Future()
        self._error: Exception | None = None
        self.receivers: dict[str, list[Callable[[bytes], None]]] | None = None
        """By topic, the subscribers in this process, if DDS does not connect them to the publishers in it."""
        self.alarm: Callable[[], float] = lambda: math.inf
        """Called whenever the executor rests, and between chores. It returns the seconds until the next call."""

    def hand_over_in_memory(self) -> None:
        """Call this before making a node. Its nodes then hear from each other only what `ports.sender` sends."""
        if unmatch_own_endpoints():
            self.receivers = defaultdict(list)

    def create_node(self, name: str) -> Any:
        """Its parameter overrides are declared as they were given."""
        self._nodes.append(_Node(name))
        return self._nodes[-1]

    def every(self, period_s: float, chore: Callable[[], None]) -> None:
        """On the wall clock, whatever `use_sim_time` says."""
        self._chores.append(_Chore(period_s, chore))

    def soon(self, work: Callable[[], None]) -> None:
        """Have the executor do this after whatever waits for it now."""
        self._executor.create_task(self.guarded, work)

    def guarded(self, work: Callable[[], None]) -> None:
        try:
            if not self._done.done():
                work()
        except Exception as error:
            self.fail(error)

    def finish(self) -> None:
        if not self._done.done():
            self._done.set_result(None)

    def fail(self, error: Exception) -> None:
        """Callbacks hand their errors here, because the executor would print them and carry on."""
        self._error = self._error or error
        self.finish()

    def _next_alarm(self) -> float:
        """Call the alarm from a callback, and return the time at which it wants the next call."""
        waits_s: list[float] = []
        self.guarded(lambda: waits_s.append(self.alarm()))
        return time.monotonic() + min(waits_s, default=math.inf)

    def _poll(self) -> None:
        now, interruption = time.monotonic(), self.interruption
        alarm_at = self._next_alarm()
        for chore in self._chores:
            if now >= chore.due:
                chore.due = now + 0.9 * chore.period_s
                self.guarded(chore.run)
                if time.monotonic() >= alarm_at:
                    alarm_at = self._next_alarm()
        if interruption.since and (interruption.urgent or now > interruption.since + _GRACE_S):
            self.finish()

    def spin(self, patient: bool = True) -> None:
        """Until `finish`, an error or a signal. If `patient`, Ctrl-C leaves time to drain."""
        executor = self._executor = EventsExecutor()
        # A busy executor ignores its timeout, so the chores need a timer.
        self._nodes[0].create_timer(_POLL_S, self._poll, clock=Clock(clock_type=ClockType.STEADY_TIME))
        for node in self._nodes:
            executor.add_node(node)
        while not self._done.done() and (patient or not self.interruption.since):
            # Without a timeout this executor can stall, and ignores signals.
            executor.spin_until_future_complete(self._done, timeout_sec=min(max(self.alarm(), 1e-6), 0.1))
        executor.shutdown()
        if self._error:
            raise self._error

    def close(self) -> None:
        for node in self._nodes:
            node.destroy_node()
        rclpy.shutdown()


def executor_of(node: Any) -> Any:
    """Return an executor of one node, for a caller that spins it itself."""
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    return executor
