"""A node's entry on /diagnostics."""

from typing import Protocol

from flight_core.signals import WARNING, Event
from flightgraph.engines.instance import Instance
from flightgraph.engines.pacing import Pacer

RUNNING, WAITING, FINISHED = "running", "waiting", "finished"


class Runner(Protocol):
    """What runs a node, by itself or as part of a machine."""

    @property
    def instance(self) -> Instance: ...

    @property
    def tick(self) -> int:
        """The next one that it fires at."""

    @property
    def busy_s(self) -> float:
        """The time spent in the block's step."""

    @property
    def finished(self) -> bool: ...


def health(runner: Runner, pacer: Pacer | None, stalled: bool = False) -> Event:
    figures = {"tick": runner.tick, "busy_s": runner.busy_s, **(pacer.figures() if pacer else {})}
    message = FINISHED if runner.finished else WAITING if stalled else RUNNING
    values, node = tuple((key, repr(value)) for key, value in figures.items()), runner.instance.node
    return Event(node.name, values, node.vehicle, message, WARNING if message == WAITING else 0)
