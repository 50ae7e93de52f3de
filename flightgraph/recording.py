"""What goes into a flight's bag, in any engine."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from flight_core.errors import BrokenRunError
from flight_core.signals import Events
from flightgraph.bags.codec import codec
from flightgraph.bags.messages import DIAGNOSTICS
from flightgraph.bags.writer import BagWriter
from flightgraph.graph import Graph
from flightgraph.options import Options

HEALTH_TOPIC = "diagnostics"


class Recording:
    """Takes whole ticks, in order. A message's time in the bag is its simulated stamp."""

    def __init__(self, graph: Graph, directory: Path, options: Options) -> None:
        self._graph = graph
        self._path = directory / "bag"
        self._stamp = 0
        self._progress = tqdm(
            desc=graph.name,
            total=graph.duration_s,
            bar_format="{desc} {bar} {n:.1f} s of at most {total:g} s",
            leave=False,
            disable=None if options.progress else True,
        )
        with self._guarded():
            self.bag = BagWriter(self._path)
            for topic in graph.topics.values():
                self.bag.add_topic(topic.name, topic.codec.message_type, graph.queue_depth(topic))
            self.bag.add_topic(HEALTH_TOPIC, DIAGNOSTICS)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BrokenRunError(f"the recorder cannot write {self._path}: {error.strerror}") from None

    def write_tick(self, tick: int, messages: Sequence[tuple[str, bytes]]) -> None:
        stamp = self._graph.stamp(tick)
        with self._guarded():
            self.bag.flush_if_due(stamp)
            for topic, data in messages:
                self.bag.write(topic, stamp, data)
        self._progress.update((stamp - self._stamp) * 1e-9)
        self._stamp = stamp

    def idle(self) -> None:
        """For when no tick comes."""
        with self._guarded():
            self.bag.flush_if_due(self._stamp)

    def write_health(self, health: Events) -> None:
        with self._guarded():
            self.bag.write(HEALTH_TOPIC, self._stamp, codec(Events).encode(self._stamp, health))

    def close(self) -> None:
        self._progress.close()
        with self._guarded():
            self.bag.close()
