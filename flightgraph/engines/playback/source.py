"""A recording as whole ticks, in whatever order its topics were received. Time comes from stamps alone."""

import math
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, count, groupby, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import InputError
from flightgraph.bags import cdr
from flightgraph.bags.layout import has_storage
from flightgraph.bags.reader import Bag, decoded
from flightgraph.base import filetypes
from flightgraph.base.document import at
from flightgraph.base.folder import BAG, SCENARIO_FILE
from flightgraph.engines.block_runner import ends_flight
from flightgraph.engines.playback.outline import outline_graph
from flightgraph.features.catalog import CATALOG
from flightgraph.graph.build import checked_graph
from flightgraph.graph.model import NANOSECONDS, Graph, steps_between
from flightgraph.scenario.load import Reader, Source
from flightgraph.scenario.model import Scenario
from flightgraph.scenario.overrides import target_of

Place = str | os.PathLike[str]

_STRETCH_MESSAGES = 20_000
_MOST_WAITING = 200_000
"""Messages held back while a topic lags, before it counts as having stopped. This bounds the memory."""


class Sample(NamedTuple):
    """It is decoded only when asked, since most samples are just compared with equal bytes."""

    data: bytes
    decode: Callable[[bytes], Any]

    @property
    def value(self) -> Any:
        return self.decode(self.data)


class Stretch(NamedTuple):
    """By topic, the messages from a tick at which every node fires up to before another."""

    first: int
    end: int
    messages: dict[str, list[bytes]]


def by_tick(graph: Graph, first: int, messages: Mapping[str, Sequence[Any]]) -> list[tuple[int, str, Any]]:
    """Return a stretch's messages, each after its tick and topic."""
    timed = [
        (first + row * graph.topics[name].period, name, data)
        for name, own in messages.items()
        for row, data in enumerate(own)
    ]
    return sorted(timed, key=itemgetter(0))


class FlawError(Exception):
    """The recording cannot be followed any further, so it cannot pass."""


def find_bag(place: Place) -> Path:
    """From a run's folder, a bag's folder, or one .mcap or .db3 file."""
    path = Path(place).expanduser()
    bag = path / BAG if (path / BAG).is_dir() else path
    if not has_storage(bag):
        with at(place):
            filetypes.refuse_known(path, "a run or a ROS 2 bag", filetypes.MCAP, filetypes.SQLITE_BAG)
        raise InputError(f"there is no bag at {place}; give the folder that `fly` or `ros2 bag record` wrote")
    return bag


def find_scenario(bag: Path) -> Path | None:
    """That of the run which the bag belongs to."""
    folder = bag.resolve().parent if bag.is_file() else bag.resolve()
    beside = folder.parent / SCENARIO_FILE
    return beside if folder.name == BAG and beside.is_file() else None


def require_trust(scenario: Scenario, trust: bool) -> None:
    """Refuse a run whose graph would import Python files, unless the user trusts it."""
    if not trust and (files := scenario.code_files):
        raise InputError(
            f"{scenario.source} names Python code, which would run with your rights: {', '.join(map(repr, files))}; "
            "read it, and then give --trust (in a launch file, trust:=true). `diff`, `report` and `csv` need no code"
        )


class Recorded:
    """A bag, and the graph that flew it."""

    def __init__(
        self,
        place: Place,
        scenario: Source | None = None,
        overrides: Mapping[str, Any] | None = None,
        *,
        trust: bool = False,
        runnable: bool = True,
        salvage: bool = False,
        quiet: bool = False,
    ) -> None:
        """A scenario that names Python files is refused without `trust`, unless the nodes need not be `runnable`.

        A damaged bag is refused without `salvage`.
        """
        self.bag = Bag(find_bag(place))
        self.bag.require_readable()
        if not salvage:
            self.bag.require_undamaged()
        self.bag.warn()
        self.topics = self.bag.topics
        source = scenario or find_scenario(self.bag.path)
        if source is None:
            raise InputError(
                f"{place} has no {SCENARIO_FILE}; if it is a recording of a flightgraph flight, "
                f"give that run's {SCENARIO_FILE} with --scenario"
            )
        self.reader = Reader(source, CATALOG, recorded=True)
        flown = self.reader.under(overrides)
        if any(target_of(dotted, CATALOG).key == "events" for dotted in overrides or {}):
            raise InputError("--set events: they are taken as recorded; leave it out, or fly the changed scenario")
        if runnable or not flown.code_files:
            require_trust(flown, trust)
            self.graph: Graph = checked_graph(flown, recorded=True, quiet=quiet or not runnable)
        else:
            self.graph = outline_graph(flown, self.bag)

    def require(self, names: Collection[str]) -> None:
        """That the bag has these topics, with the graph's types."""
        present = [name for name, topic in self.topics.items() if topic.count]
        if not present:
            raise InputError(f"{self.bag.path} is empty; record the flight again")
        events = self.graph.events.name
        if events not in present and (events in names or not names):
            raise InputError(
                f"{self.bag.path} lacks /{events}, which every node of a flight reads, and has {_listed(present)}; "
                "if it is a flightgraph flight, check the scenario's namespace, or record that topic too"
            )
        if missing := [name for name in names if name not in present]:
            raise InputError(
                f"{self.bag.path} lacks {_listed(missing)}; "
                "record those too, or choose with --node a node that needs none"
            )
        for name in names:
            found, wanted = self.topics[name].message_type, self.graph.topics[name].codec.message_type
            if found != wanted:
                raise InputError(f"{self.bag.path}: /{name} is {found}, not {wanted}; it is from another graph")

    def stretches(self, names: Collection[str]) -> Iterator[Stretch]:
        """Yield the messages of these topics and of the gateway's events. Raises FlawError where they break off."""
        wanted = {self.graph.events.name, *names}
        self.require(list(dict.fromkeys((self.graph.events.name, *names))))
        return self._stretches({name: [] for node in self.graph.nodes for name in node.writes if name in wanted})

    def sample(self, name: str, data: bytes) -> Sample:
        return Sample(data, partial(decoded, self.bag.path, name, self.graph.topics[name].codec.decode))

    def ticks(self, names: Collection[str]) -> Iterator[tuple[int, dict[str, Sample]]]:
        """Yield the same as `stretches`, tick by tick."""
        return (
            (tick, {name: self.sample(name, data) for _, name, data in messages})
            for stretch in self.stretches(names)
            for tick, messages in groupby(by_tick(self.graph, stretch.first, stretch.messages), itemgetter(0))
        )

    def _flaw(self, name: str, ticks: range, messages: list[bytes]) -> tuple[int, Exception] | None:
        """Return the first of these ticks that a topic lacks a message for, and what is wrong there."""
        due: Any = np.arange(ticks.start, ticks.stop, ticks.step)
        stamps = np.column_stack(np.divmod(self.graph.stamp(due), NANOSECONDS)).astype("<i4")
        if b"".join([data[4:12] for data in messages[: len(ticks)]]) == stamps.tobytes():
            return None
        for tick, data in zip_longest(ticks, messages[: len(ticks)]):
            if data is None:
                return tick, FlawError(f"{self.bag.path} is cut short: /{name} stops before {when(self.graph, tick)}")
            if (stamp := decoded(self.bag.path, name, cdr.stamp_of, data)) != self.graph.stamp(tick):
                return tick, self._out_of_step(name, tick, stamp)
        return None

    def _stretches(self, queues: dict[str, list[bytes]]) -> Iterator[Stretch]:
        graph, batches, events = self.graph, self.bag.by_topic(queues), self.graph.events
        periods = {name: graph.topics[name].period for name in queues}
        span = graph.cycle * math.ceil(_STRETCH_MESSAGES / sum(graph.cycle // each for each in periods.values()))
        for first in count(0, span):
            while any(len(queues[name]) < span // period for name, period in periods.items()):
                more = next(batches, {}) if _waiting(queues, span, periods) < _MOST_WAITING else {}
                for topic, messages in more.items():
                    queues[topic] += messages
                if not more:
                    break
            found = (self._flaw(name, range(first, first + span, periods[name]), queues[name]) for name in queues)
            end, flaw = min(filter(None, found), key=itemgetter(0), default=(first + span, None))
            told = zip(range(first, end, events.period), queues[events.name], strict=False)
            last = next((tick for tick, data in told if ends_flight(self.sample(events.name, data).value)), None)
            end = end if last is None else last + 1
            counts = {name: steps_between(first, end, period) for name, period in periods.items()}
            if end > first:
                yield Stretch(first, end, {name: queues[name][: counts[name]] for name in queues})
            queues = {name: queues[name][counts[name] :] for name in queues}
            if last is not None:
                return self._check_end(last, chain(filter(queues.get, queues), chain.from_iterable(batches)))
            if flaw:
                raise flaw

    def _check_end(self, last_tick: int, topics_left: Iterator[str]) -> None:
        if (extra := next(topics_left, None)) is not None:
            raise FlawError(
                f"{self.bag.path}: /{extra} has a sample too many after the flight's end, {when(self.graph, last_tick)}"
            )
        if self.bag.lost:
            raise FlawError(f"{self.bag.path} has lost messages")
        if self.bag.cut:
            raise FlawError(f"{self.bag.path} is cut short")

    def _out_of_step(self, name: str, tick: int, stamp: int) -> Exception:
        if tick == 0 and not self.bag.lost:
            return InputError(
                f"{self.bag.path}: /{name} starts at {stamp / 1e9:.6f} s, but blocks have state, so the recording must "
                "start at tick 0; fly with --paused, and call the resume service once the recorder has subscribed"
            )
        flaw = "has a gap" if stamp > self.graph.stamp(tick) else "repeats a sample, or has another rate"
        return FlawError(
            f"{self.bag.path}: /{name} {flaw}: {when(self.graph, tick)} was due, but {stamp / 1e9:.6f} s came next"
        )


def _waiting(queues: Mapping[str, Sequence[bytes]], span: int, periods: Mapping[str, int]) -> int:
    """Return how many messages lie beyond the next stretch."""
    return sum(max(len(queues[name]) - span // period, 0) for name, period in periods.items())


def when(graph: Graph, tick: int) -> str:
    return f"tick {tick} ({tick / graph.tick_hz:.6f} s)"


def _listed(topics: list[str], most: int = 8) -> str:
    return ", ".join(f"/{name}" for name in topics[:most]) + f" and {len(topics) - most} more" * (len(topics) > most)
