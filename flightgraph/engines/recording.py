"""What goes into a flight's bag, in any engine."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from flight_core.errors import BrokenRunError
from flight_core.signals import Events
from flightgraph.bags.codec import codec
from flightgraph.bags.messages import DIAGNOSTICS
from flightgraph.bags.writer import BagWriter
from flightgraph.base.folder import BAG
from flightgraph.base.options import Options
from flightgraph.graph.model import NANOSECONDS, Graph
from flightgraph.graph.wire import HEALTH_TOPIC
from flightgraph.viewing.picture import FRAME_HZ, Picture
from flightgraph.viewing.samples import Samples

if TYPE_CHECKING:
    from flightgraph.viewing.server import FoxgloveServer

_FRAME = NANOSECONDS // FRAME_HZ
_CURE = "make room, or choose another --out"


class Recording:
    """Takes whole ticks, in order. A message's time in the bag is its simulated stamp."""

    def __init__(self, graph: Graph, directory: Path, options: Options, accepted: Mapping[str, str] = {}) -> None:
        """`accepted` gives the type of each topic that a Foxglove client may publish."""
        self._graph = graph
        self._path = directory / BAG
        self._stamp = 0
        self.samples = Samples(graph)
        self._picture = picture = Picture(graph, self.samples)
        self._frame_due = 0
        self.server: FoxgloveServer | None = None
        if options.foxglove:
            from flightgraph.viewing import server

            types = {name: topic.codec.message_type for name, topic in graph.topics.items()}
            types |= {HEALTH_TOPIC: DIAGNOSTICS, **picture.types}
            self.server = server.FoxgloveServer(types, picture.types, accepted)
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
                self.bag.add_topic(topic.name, topic.codec.message_type, graph.queue_depth(topic), topic.producer)
            self.bag.add_topic(HEALTH_TOPIC, DIAGNOSTICS)
            for name, message_type in picture.types.items():
                self.bag.add_topic(name, message_type, 1)
            if self.server:
                self.bag.taps.append(self.server.send)
            self.bag.taps += filter(None, (feature.tap(graph, directory) for feature in graph.catalog.features))

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BrokenRunError(f"the recorder cannot write {self._path}: {error.strerror}; {_CURE}") from None

    def _view(self, stamp: int, messages: Sequence[tuple[str, bytes]]) -> Sequence[tuple[str, bytes]]:
        """The viewer messages of this tick. They depend only on the samples, so every engine gives the same."""
        self.samples.take(messages)
        if stamp < self._frame_due and not self.samples.ended:
            return ()
        latched = () if self._frame_due else self._picture.latched.items()
        self._frame_due = stamp - stamp % _FRAME + _FRAME
        return [*latched, *self._picture.frame(whole=self.samples.ended)]

    def write_tick(self, tick: int, messages: Sequence[tuple[str, bytes]]) -> None:
        stamp = self._graph.stamp(tick)
        with self._guarded():
            self.bag.flush_if_due(stamp)
            for topic, data in (*messages, *self._view(stamp, messages)):
                self.bag.write(topic, stamp, data)
        if self.server:
            self.server.keep_up(stamp)
        self._progress.update((stamp - self._stamp) * 1e-9)
        self._stamp = stamp

    def idle(self) -> None:
        """For when no tick comes."""
        with self._guarded():
            self.bag.flush_if_due(self._stamp)
        if self.server:
            self.server.keep_up(self._stamp)

    def write_health(self, health: Events) -> None:
        with self._guarded():
            self.bag.write(HEALTH_TOPIC, self._stamp, codec(Events).encode(self._stamp, health))

    def close(self) -> None:
        self._progress.close()
        try:
            with self._guarded():
                self.bag.close()
        finally:
            if self.server:
                self.server.close()
