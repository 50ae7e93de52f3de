"""What replay.launch.py does, apart from talking to `launch`, and the checks that it shares with the player."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from flight_core.errors import BrokenRunError, InputError
from flightgraph.base.arguments import overrides_from
from flightgraph.base.document import parse
from flightgraph.base.options import Options
from flightgraph.engines.playback.feed import inputs_of, outputs_of, runnable
from flightgraph.engines.playback.source import FlawError, Recorded
from flightgraph.engines.ros import launching
from flightgraph.engines.ros.plan import Plan, Process
from flightgraph.graph.model import Node

ARGUMENTS = {
    "bag": ("", "A run's folder, or a bag"),
    "nodes": ("", "Names with spaces between them: today's nodes to run live instead of playing their topics"),
    "scenario": ("", "What was flown, for a bag from `ros2 bag record`"),
    "paused": ("false", "Wait for the resume service"),
    "trust": ("false", "Import the Python files that the run's scenario names"),
    **{name: launching.ARGUMENTS[name] for name in ("speed", "rviz", "foxglove", "set", "shutdown")},
}


def prepare(
    bag: str, scenario: str | None, assignments: Sequence[str], names: Sequence[str], trust: bool
) -> tuple[Recorded, list[Node]]:
    """The recording, and the live nodes, whose other inputs it must have from tick 0."""
    if assignments and not names and not scenario:
        raise InputError("a recorded topic does not change with a parameter; name the nodes to run live")
    recorded = Recorded(bag, scenario, overrides_from(assignments), trust=trust)
    graph = recorded.graph
    live = runnable(graph, names) if names else []
    recorded.require([name for name in graph.topics if name in recorded.topics and recorded.topics[name].count])
    if live and recorded.bag.lost:
        raise InputError(f"{recorded.bag.path} has lost messages, which live nodes need; play it without them")
    if live:
        with suppress(FlawError):
            next(recorded.ticks([name for name in inputs_of(graph, live) if name not in outputs_of(live)]))
    return recorded, live


class LaunchedReplay:
    """Checks the arguments, and lists the one process: the player, which hosts the live nodes."""

    def __init__(self, given: Mapping[str, str]) -> None:
        if not given["bag"]:
            raise InputError("say what to play with bag:=DIR")
        flags = {name: launching.is_true(given, name) for name in ("foxglove", "paused", "trust")}
        rviz, self.shuts_down = launching.wants_rviz(given), launching.is_true(given, "shutdown")
        options = Options(speed=parse(given["speed"]), foxglove=flags["foxglove"]).checked()
        names, assignments = given["nodes"].replace(",", " ").split(), launching.words_of(given["set"])
        graph = prepare(given["bag"], given["scenario"], assignments, names, flags["trust"])[0].graph
        if given.get("ros_namespace", "").strip("/") not in ("", graph.namespace):
            print(f"Warning: the pushed namespace has no effect; the bag plays in /{graph.namespace}", file=sys.stderr)
        self.plan = Plan(graph, options)
        arguments = [given["bag"], f"--speed={options.speed!r}", f"--clock={self.plan.clock_topic}"]
        arguments += [f"--scenario={given['scenario']}"] * bool(given["scenario"])
        arguments += [f"--node={name}" for name in names] + [f"--set={each}" for each in assignments]
        arguments += [f"--{flag}" for flag, is_set in flags.items() if is_set]
        self.processes = [Process("player", "player", arguments, records=True)]
        self.rviz = launching.rviz_arguments(graph, self.plan) if rviz else None

    def ended(self, process: Process, status: int | None) -> tuple[list[Process], str]:
        """As for a flight. No other process is left to stop, and the player has said all."""
        self.plan.release()
        launching.exit_with(status if status in (0, InputError.exit_status) else BrokenRunError.exit_status)
        return [], ""
