"""A recording as whole ticks, in whatever order its topics were received. Time comes from stamps alone."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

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
from flightgraph.graph.model import Graph
from flightgraph.scenario.load import Reader, Source
from flightgraph.scenario.model import Scenario
from flightgraph.scenario.overrides import target_of

Place = str | os.PathLike[str]

_MOST_WAITING = 200_000
"""Messages held back while a topic lags, before it counts as having stopped. This bounds the memory."""


class Sample(NamedTuple):
    """It is decoded only when asked, since most samples are just compared with equal bytes."""

    data: bytes
    decode: Callable[[bytes], Any]

    @property
    def value(self) -> Any:
        return self.decode(self.data)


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

    def ticks(self, names: Collection[str]) -> Iterator[tuple[int, dict[str, Sample]]]:
        """Every tick's samples of these topics and of the gateway's events. Raises FlawError where they break off."""
        queues: dict[str, deque[tuple[int, Sample]]] = {name: deque() for name in (self.graph.events.name, *names)}
        self.require(queues)
        return self._ticks(queues)

    def _ticks(self, queues: dict[str, deque[tuple[int, Sample]]]) -> Iterator[tuple[int, dict[str, Sample]]]:
        graph, messages, waiting = self.graph, self.bag.messages(queues), 0
        decoders = {name: partial(decoded, self.bag.path, name, graph.topics[name].codec.decode) for name in queues}
        for tick, nodes in graph.schedule():
            samples, due = {}, graph.stamp(tick)
            for name in (name for node in nodes for name in node.writes if name in queues):
                while not queues[name]:
                    message = next(messages, None)
                    if message is None or waiting > _MOST_WAITING:
                        raise FlawError(f"{self.bag.path} is cut short: /{name} stops before {when(graph, tick)}")
                    topic, _, _, data = message
                    queues[topic].append(
                        (decoded(self.bag.path, topic, cdr.stamp_of, data), Sample(data, decoders[topic]))
                    )
                    waiting += 1
                stamp, samples[name] = queues[name].popleft()
                waiting -= 1
                if stamp != due:
                    raise self._out_of_step(name, tick, stamp)
            yield tick, samples
            if graph.events.name in samples and ends_flight(samples[graph.events.name].value):
                break
        extra = [name for name, queue in queues.items() if queue] or [
            each.topic for each in [next(messages, None)] if each
        ]
        if extra:
            raise FlawError(
                f"{self.bag.path}: /{extra[0]} has a sample too many after the flight's end, {when(graph, tick)}"
            )
        if self.bag.lost:
            raise FlawError(f"{self.bag.path} has lost messages")
        if self.bag.cut:
            raise FlawError(f"{self.bag.path} is cut short")

    def _out_of_step(self, name: str, tick: int, stamp: int) -> Exception:
        if tick == 0 and not self.bag.lost:
            return InputError(
                f"{self.bag.path}: /{name} starts at {stamp / 1e9:.6f} s, but blocks have state, so the recording must "
                "start at tick 0; fly with --paused, start recording, then call the resume service"
            )
        flaw = "has a gap" if stamp > self.graph.stamp(tick) else "repeats a sample, or has another rate"
        return FlawError(
            f"{self.bag.path}: /{name} {flaw}: {when(self.graph, tick)} was due, but {stamp / 1e9:.6f} s came next"
        )


def when(graph: Graph, tick: int) -> str:
    return f"tick {tick} ({tick / graph.tick_hz:.6f} s)"


def _listed(topics: list[str], most: int = 8) -> str:
    return ", ".join(f"/{name}" for name in topics[:most]) + f" and {len(topics) - most} more" * (len(topics) > most)
