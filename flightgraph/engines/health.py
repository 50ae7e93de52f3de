"""A node's entry on /diagnostics."""

from flight_core.signals import WARNING, Event
from flightgraph.engines.block_runner import BlockRunner
from flightgraph.engines.pacing import Pacer

FINISHED = "finished"


def health(runner: BlockRunner, pacer: Pacer | None, stalled: bool = False) -> Event:
    """`tick` is the next one that it fires at, and `busy_s` the time spent in the block's step."""
    figures = {"tick": runner.tick, "busy_s": runner.busy_s, **(pacer.figures() if pacer else {})}
    message = FINISHED if runner.finished else "waiting" if stalled else "running"
    values = tuple((key, repr(value)) for key, value in figures.items())
    return Event(runner.node.name, values, runner.node.vehicle, message, WARNING if message == "waiting" else 0)
