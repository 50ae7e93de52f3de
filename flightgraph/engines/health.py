"""A node's entry on /diagnostics."""

from flight_core.signals import WARNING, Event
from flightgraph.engines.pacing import Pacer
from flightgraph.stage import Stage

FINISHED = "finished"


def health(stage: Stage, pacer: Pacer | None, stalled: bool = False) -> Event:
    """`tick` is the next one that it fires at, and `busy_s` the time spent in the block's step."""
    figures = {"tick": stage.tick, "busy_s": stage.busy_s, **(pacer.figures() if pacer else {})}
    message = FINISHED if stage.finished else "waiting" if stalled else "running"
    values = tuple((key, repr(value)) for key, value in figures.items())
    return Event(stage.node.name, values, stage.node.vehicle, message, WARNING if message == "waiting" else 0)
