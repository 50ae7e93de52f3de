"""What goes into a flight's bag, in any engine."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from flight_core.errors import BrokenRunError
from flight_core.signals import Events
from flightgraph.bags import cdr
from flightgraph.bags.codec import codec
from flightgraph.bags.messages import DIAGNOSTICS
from flightgraph.bags.storage import DEFAULT_DEPTH
from flightgraph.bags.writer import BagWriter
from flightgraph.base.folder import BAG
from flightgraph.base.options import Options
from flightgraph.engines.instance import Instance
from flightgraph.graph.model import NANOSECONDS, Graph
from flightgraph.graph.wire import HEALTH_TOPIC
from flightgraph.viewing.paths import PATH, plan_message, plan_topic
from flightgraph.viewing.picture import FRAME_HZ, Picture
from flightgraph.viewing.samples import Samples

if TYPE_CHECKING:
    from flightgraph.viewing.server import Controls, FoxgloveServer

_FRAME = NANOSECONDS // FRAME_HZ
_CURE = "make room, or choose another --out"


class Recording:
    """Takes whole ticks, in order. A message's time in the bag is its simulated stamp."""

    def __init__(self, graph: Graph, directory: Path, options: Options) -> None:
        self._graph = graph
        self._path = directory / BAG
        self._stamp = self._shown_stamp = 0
        self.samples = Samples(graph)
        self.picture = picture = Picture(graph, self.samples)
        self._frame_due = self._health_due = 0
        self.health: Callable[[], Events] = tuple
        """Gives each node's health, at the first tick and then once in each simulated second."""
        self.plans: list[tuple[str, bytes]] = []
        """Plans by topic. Each is written with the tick of its stamp, or at once if that has passed."""
        self._viewed = {HEALTH_TOPIC: DIAGNOSTICS, **picture.types, **dict.fromkeys(picture.plans, PATH)}
        self._server: FoxgloveServer | None = None
        self._progress = tqdm(
            desc=graph.name,
            total=graph.duration_s,
            bar_format="{desc} {bar} {n:.1f} s of at most {total:g} s",
            leave=False,
            disable=None if options.progress else True,
        )
        with self._guarded():
            self.bag = BagWriter(self._path, paced=graph.pace(options.speed) > 0.0)
            for topic in graph.topics.values():
                self.bag.add_topic(topic.name, topic.codec.message_type, graph.queue_depth(topic), topic.producer)
            for name, message_type in self._viewed.items():
                self.bag.add_topic(name, message_type, DEFAULT_DEPTH if name == HEALTH_TOPIC else 1)
            self.bag.taps += filter(None, (feature.tap(graph, directory) for feature in graph.catalog.features))

    def serve(self, controls: "Controls | None" = None) -> "FoxgloveServer":
        """Also send all that is recorded to Foxglove."""
        from flightgraph.viewing import server

        types = {name: topic.codec.message_type for name, topic in self._graph.topics.items()}
        self._server = server.FoxgloveServer(types | self._viewed, controls)
        self.bag.taps.append(self._server.send)
        return self._server

    def take_plans_of(self, instance: Instance) -> None:
        def keep(tick: int, points: Any) -> None:
            self.plans.append((str(plan_topic(instance.node)), plan_message(self._graph.stamp(tick), points)))

        instance.plan_listeners.append(keep)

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
        latched = () if self._frame_due else self.picture.latched.items()
        self._frame_due = stamp - stamp % _FRAME + _FRAME
        self._progress.update((stamp - self._shown_stamp) * 1e-9)
        self._shown_stamp = stamp
        return [*latched, *self.picture.frame(whole=self.samples.ended)]

    def _due_plans(self) -> list[tuple[str, bytes]]:
        due = [plan for plan in self.plans if cdr.stamp_of(plan[1]) <= self._stamp]
        self.plans[:] = [plan for plan in self.plans if plan not in due]
        return due

    def write_tick(self, tick: int, messages: Sequence[tuple[str, bytes]]) -> None:
        stamp = self._stamp = self._graph.stamp(tick)
        with self._guarded():
            self.bag.flush_if_due(stamp)
            self.bag.write_all(stamp, (*messages, *self._view(stamp, messages), *(self.plans and self._due_plans())))
        if stamp >= self._health_due:
            self._health_due += NANOSECONDS
            if health := self.health():
                self.write_health(health)
        if self._server:
            self._server.stamp = stamp

    def idle(self) -> None:
        """For when no tick comes."""
        with self._guarded():
            if due := self._due_plans():
                self.bag.write_all(self._stamp, due)
            self.bag.flush_if_due(self._stamp)

    def write_health(self, health: Events) -> None:
        with self._guarded():
            self.bag.write(HEALTH_TOPIC, self._stamp, codec(Events).encode(self._stamp, health))

    def close(self) -> None:
        self._progress.close()
        try:
            with self._guarded():
                self.bag.close()
        finally:
            if self._server:
                self._server.close()
