"""Today's blocks on recorded inputs. Each reads the recording, never another's new output, so a change stays local."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from flight_core.errors import InputError
from flightgraph.engines.block_runner import BlockRunner, Inbox, inbox_for
from flightgraph.engines.playback.source import Recorded, Sample
from flightgraph.graph.model import Graph, Node, Topic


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


class Feed:
    def __init__(self, recorded: Recorded, nodes: Sequence[Node]) -> None:
        self._inboxes: dict[str, list[Inbox]] = defaultdict(list)
        self.runners = [BlockRunner(recorded.graph, node, self._connect) for node in nodes]
        self.topics = list(dict.fromkeys(inputs_of(recorded.graph, nodes) + outputs_of(nodes)))
        self._ticks = recorded.ticks(self.topics)

    def _connect(self, topic: Topic, delayed: bool) -> Inbox:
        self._inboxes[topic.name].append(inbox_for(topic, delayed))
        return self._inboxes[topic.name][-1]

    def __iter__(self) -> Iterator[tuple[int, dict[str, Sample], dict[str, Any]]]:
        """Each tick, with the recorded samples and today's signals by topic."""
        for tick, samples in self._ticks:
            for name in samples.keys() & self._inboxes.keys():
                value = samples[name].value
                for inbox in self._inboxes[name]:
                    inbox.put(value)
            today: dict[str, Any] = {}
            for runner in self.runners:
                if runner.tick == tick and runner.ready():
                    today.update(zip(runner.node.writes, runner.fire(), strict=True))
            yield tick, samples, today
