"""Today's blocks on recorded inputs. Each reads the recording, never another's new output, so a change stays local."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from flight_core.errors import InputError
from flight_core.signals import Events
from flightgraph.bags.reader import decoded
from flightgraph.engines.compiled.machine import Machine
from flightgraph.engines.compiled.program import Program
from flightgraph.engines.playback.source import Recorded, Stretch
from flightgraph.graph.model import Graph, Node


def runnable(graph: Graph, names: Sequence[str] = ()) -> list[Node]:
    """The named nodes in firing order, or without names every one whose code we have."""
    ours = [node for node in graph.nodes if node is not graph.gateway and node.replayable]
    named = [graph.node(name) for name in names]
    for node in named:
        if node not in ours:
            why = "carries the inputs from outside" if node.external is None else "is external, with no code here"
            raise InputError(f"node {node.name} {why}, so its recorded topics are taken as given; choose another node")
    return [node for node in ours if node in named or not named]


def inputs_of(graph: Graph, nodes: Sequence[Node]) -> list[str]:
    return list(dict.fromkeys([graph.events.name, *(read.topic for node in nodes for read in node.reads.values())]))


def outputs_of(nodes: Sequence[Node]) -> list[str]:
    return [name for node in nodes for name in node.writes]


def _each(decode: Callable[[bytes], Events], messages: Sequence[bytes]) -> list[Events]:
    return list(map(decode, messages))


class Feed:
    def __init__(self, recorded: Recorded, nodes: Sequence[Node]) -> None:
        self._recorded, graph = recorded, recorded.graph
        self._inputs, self._outputs = inputs_of(graph, nodes), outputs_of(nodes)
        self.topics = list(dict.fromkeys(self._inputs + self._outputs))
        self.stretches = recorded.stretches(self.topics)
        logged = [name for name in self._outputs if not graph.topics[name].carries_events]
        self.machine = Machine(Program(graph, nodes, fed=self._inputs, logged=logged))
        self._commands: deque[tuple[int, Events]] = deque()

    def load(self, stretch: Stretch) -> dict[str, Any]:
        """Give the machine a stretch's inputs, and return each topic's samples: rows of numbers, or events."""
        recorded, samples = self._recorded, {}
        for name, messages in stretch.messages.items():
            topic = recorded.graph.topics[name]
            if not topic.carries_events:
                samples[name] = decoded(recorded.bag.path, name, topic.codec.decode_rows, messages)
                if name in self._inputs:
                    self.machine.feed(name, samples[name])
                continue
            samples[name] = decoded(recorded.bag.path, name, partial(_each, topic.codec.decode), messages)
            told = [(stretch.first + row * topic.period, events) for row, events in enumerate(samples[name]) if events]
            self._commands += told if topic is recorded.graph.events else ()
            for tick, events in told:
                self.machine.tell(0, tick, name, events)
        return samples

    def advance(self, until: int) -> None:
        """Run the ticks before this one, which the stretch that was loaded last must reach."""
        while self._commands and self._commands[0][0] < until:
            tick, events = self._commands.popleft()
            self.machine.advance(tick)
            self.machine.obey(0, events)
        self.machine.advance(until)

    def today(self, stretch: Stretch) -> dict[str, Any]:
        """Run a stretch that has been loaded, and return the nodes' outputs in the form that `load` gives."""
        self.advance(stretch.end)
        machine, topics = self.machine, self._recorded.graph.topics
        today: dict[str, Any] = {
            name: [()] * len(stretch.messages[name]) if topics[name].carries_events else machine.take_log(0, name)
            for name in self._outputs
        }
        for tick, name, events in machine.lanes[0].events:
            today[name][(tick - stretch.first) // topics[name].period] = events
        machine.lanes[0].events.clear()
        return today
