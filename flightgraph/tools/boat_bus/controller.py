"""The process that runs the control blocks for `foil run`. It steps once for each period that the bridge sends it."""

import gc
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from flight_core.errors import BrokenRunError
from flight_core.signals import Event
from flightgraph.base.options import Options
from flightgraph.engines.recording import Recording
from flightgraph.features.boat import boat_nodes
from flightgraph.graph.model import Graph
from flightgraph.tools.boat_bus.block_subset import BlockSubset


class Period(NamedTuple):
    sent_at: float
    """When the period was due, on the monotonic clock."""
    samples: dict[str, Any]
    requests: list[Event]


class Answer(NamedTuple):
    sent_at: float
    """The `sent_at` of the period that it answers."""
    samples: dict[str, Any]


class _Recorder:
    """Records the controller's samples. A full disk ends the recording, and the boat flies on."""

    def __init__(self, graph: Graph, directory: Path) -> None:
        self._graph = graph
        self._encoders = {name: topic.codec.encode for name, topic in graph.topics.items()}
        self._recording: Recording | None = Recording(graph, directory, Options("direct"))

    def write(self, tick: int, samples: dict[str, Any]) -> None:
        stamp = self._graph.stamp(tick)
        try:
            if self._recording:
                messages = [(name, encode(stamp, samples[name])) for name, encode in self._encoders.items()]
                self._recording.write_tick(tick, messages)
        except BrokenRunError as error:
            print(f"flightgraph: {error}; control goes on without a bag", file=sys.stderr)
            self.close()

    def close(self) -> None:
        recording, self._recording = self._recording, None
        with suppress(BrokenRunError):
            if recording:
                recording.close()


def answer(blocks: BlockSubset, period: Period) -> Answer:
    assert blocks.gateway is not None
    blocks.samples.update(period.samples)
    blocks.gateway.instance.outside += period.requests
    blocks.fire(blocks.gateway.tick)
    return Answer(period.sent_at, {topic: blocks.samples[topic] for topic in boat_nodes.ANSWERED})


def _serve(graph: Graph, recorder: _Recorder, bridge: Connection) -> None:
    blocks = BlockSubset(graph, [node.name for node in graph.nodes if not node.sampled])
    assert blocks.gateway is not None
    gc.freeze()
    bridge.send(None)
    while not blocks.finished:
        tick = blocks.gateway.tick
        bridge.send(answer(blocks, bridge.recv()))
        recorder.write(tick, blocks.samples)


def main(graph: Graph, directory: Path, bridge: Connection, bridges_end: Connection) -> None:
    """Run the controller, which first sends None when ready. The bridge takes Ctrl-C, and ends the run in order."""
    bridges_end.close()
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    recorder = _Recorder(graph, directory)
    try:
        _serve(graph, recorder, bridge)
    except (EOFError, ConnectionError):
        sys.exit(3)
    except BrokenRunError as error:
        sys.exit(f"flightgraph: {error}")
    finally:
        bridge.close()
        recorder.close()
