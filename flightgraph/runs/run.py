"""A finished flight as arrays."""

import json
import math
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from flight_core.errors import InputError, known
from flight_core.signals import Event, Events, extends
from flight_core.table import same_bits, stack
from flightgraph.bags import cdr
from flightgraph.bags.codec import codec, frames_of
from flightgraph.bags.messages import DIAGNOSTICS, MIRRORS, STATUSES, STEPWISE
from flightgraph.bags.reader import Bag, open_bag
from flightgraph.base.folder import BAG, SUMMARY_FILE, scenario_of
from flightgraph.graph.wire import EVENTS, HEALTH_TOPIC, REQUESTS
from flightgraph.runs.bands import holds
from flightgraph.scenario.load import Reader
from flightgraph.scenario.model import Scenario
from flightgraph.scenario.schema import Schema

_SIGNAL_TYPES = {DIAGNOSTICS, *(mirror.message_type for mirror in MIRRORS.values())}


class Series(NamedTuple):
    """A topic's samples. `value` is the topic's signal with an array in place of each number."""

    time: np.ndarray
    value: Any


@dataclass(repr=False)
class Run:
    scenario: Scenario
    series: dict[str, Series]
    """The samples by topic, named in full without the leading slash. Event topics are in `events`."""
    events: list[tuple[float, Event]]
    health: dict[str, dict[str, float]]
    """Each node's last health figures."""
    sim_time: float
    complete: bool
    """Whether it reaches the announced last tick."""
    directory: Path | None = None
    summary: dict[str, Any] = field(default_factory=dict)
    lost: str = ""
    """What damage to its bag has cost before the end. Empty if nothing."""

    def __repr__(self) -> str:
        return (
            f"<Run of {self.scenario.name}: {self.sim_time:g} s, {len(self.series)} topics, {len(self.events)} events>"
        )

    def __getitem__(self, topic: str) -> Series:
        """Return a topic by its name, with or without the flight's namespace."""
        name = topic.strip("/")
        full = name if name in self.series else self.scenario.path(name)
        return self.series[known(full, self.series, "topic")]

    def find(self, vehicle: str, topic: str) -> Series | None:
        """Return a vehicle's topic by its name in the wiring table, or None if the run lacks it."""
        return self.series.get(self.scenario.path(vehicle, topic))

    @property
    def passed(self) -> bool:
        return bool(self._verdict()["passed"])

    @property
    def outcome(self) -> str:
        return str(self._verdict()["outcome"])

    def _verdict(self) -> dict[str, Any]:
        if not self.summary:
            raise InputError(f"{self.directory} has no {SUMMARY_FILE}; for a flight, `flightgraph report` makes it")
        return self.summary

    def holds(self, signal: str, **limits: Any) -> Any:
        """Return whether `TOPIC:FIELD` is in a `band` `by` a time, and stays. See `flightgraph.testing.holds`."""
        return holds(self, signal, **limits)


def health_figures(health: Events) -> dict[str, dict[str, float]]:
    return {event.name: {key: float(value) for key, value in event.values} for event in health}


class Collector:
    """Gathers samples into a Run. Given `most`, it thins each topic evenly, in flat memory.

    It keeps every event, every change of a status, and each topic's last sample.
    """

    def __init__(self, most: int | None = None) -> None:
        self._most = most or math.inf
        self._kept: dict[str, list[tuple[int, Any]]] = defaultdict(list)
        self._last: dict[str, tuple[int, Any]] = {}
        self._count: dict[str, int] = defaultdict(int)
        self._stride: dict[str, int] = defaultdict(lambda: 1)
        self._events: list[tuple[float, Event]] = []
        self._health: dict[str, dict[str, float]] = {}
        self._stamp = 0

    def add(self, topic: str, stamp: int, sample: Any) -> None:
        """Add a sample, which is a signal or the bytes of a numeric one."""
        self._stamp = stamp
        if type(sample) is tuple:
            if sample and not topic.endswith(REQUESTS):  # The gateway repeats those, at the tick that it gives them.
                self._events += [(stamp * 1e-9, event) for event in sample]
            return
        kept, last = self._kept[topic], self._last.get(topic)
        self._last[topic] = (stamp, sample)
        if isinstance(sample, STEPWISE):
            if last is None or (sample != last[1] and not same_bits(sample, last[1])):
                kept.append((stamp, sample))
            return
        if self._count[topic] % self._stride[topic] == 0:
            kept.append((stamp, sample))
            if len(kept) > self._most:
                del kept[1::2]
                self._stride[topic] *= 2
        self._count[topic] += 1

    def add_health(self, health: Events) -> None:
        self._health |= health_figures(health)

    def run(
        self, scenario: Scenario, codecs: dict[str, Any], closed: bool = True, directory: Path | None = None
    ) -> Run:
        """Return the Run. `codecs` decodes each topic that was added as bytes."""
        series = {}
        for topic, kept in self._kept.items():
            last = self._last[topic]
            stamps, samples = zip(*(kept if kept[-1][0] == last[0] else [*kept, last]), strict=True)
            table = codecs[topic].decode_table(samples) if topic in codecs else stack(samples)
            series[topic] = Series(np.array(stamps) / 1e9, table)
        complete = closed and any(event.name == "end" for _, event in self._events)
        return Run(scenario, series, self._events, self._health, self._stamp / 1e9, complete, directory)


def signal_of(topic: str, message_type: str, data: bytes) -> tuple[Any, str, str] | None:
    """Return a message's signal and its two frames, or None if it carries no signal.

    They come from the message alone, so that reading a run imports none of its user's blocks.
    """
    if message_type not in _SIGNAL_TYPES:
        return None
    message = cdr.deserialize(message_type, data)
    frames = frames_of(message)
    if message_type == DIAGNOSTICS:
        name = message.status[0].name if message.status and not topic.endswith(EVENTS) else ""
        return next((status for status in STATUSES if status.__name__ == name), Events), *frames
    alike = [signal for signal, each in MIRRORS.items() if each.message_type == message_type]
    # Codecs take time to make, so those with this message's joints come first.
    alike.sort(key=lambda signal: MIRRORS[signal].constants.get("name") != getattr(message, "name", None))
    wider = [signal for signal in alike if extends(signal, alike[0])]  # Its messages would pass for the plain one's.
    own = (signal for signal in (*wider[::-1], *alike) if codec(signal, *frames).is_own(data))  # type: ignore[attr-defined]
    return next(own, alike[0]), *frames


def codec_of(topic: str, message_type: str, data: bytes) -> Any:
    """Return None if the message carries no signal."""
    found = signal_of(topic, message_type, data)
    return found and codec(*found)


def _stored_summary(directory: Path) -> dict[str, Any]:
    """Return an empty one if the file is missing, or a power cut has spoilt it."""
    with suppress(OSError, ValueError, RecursionError):
        if (path := directory / SUMMARY_FILE).is_file() and isinstance(found := json.loads(path.read_bytes()), dict):
            return found
    return {}


def _collect(scenario: Scenario, bag: Bag, most_samples: int | None, only: tuple[str, ...]) -> Run:
    collector = Collector(most_samples)
    codecs: dict[str, Any] = {}
    health: deque[bytes] = deque(maxlen=3)  # Between them they have every node's last report.
    wanted = {topic for topic in bag.topics if topic.endswith(only) or topic == HEALTH_TOPIC}
    for topic, message_type, _, data in bag.messages(wanted):
        if topic == HEALTH_TOPIC:
            health.append(data)
            continue
        if topic not in codecs:
            codecs[topic] = codec_of(topic, message_type, data)
        if codecs[topic] is not None:
            collector.add(
                topic, cdr.stamp_of(data), codecs[topic].decode(data) if message_type == DIAGNOSTICS else data
            )
    for data in health:
        collector.add_health(codec(Events).decode(data))
    numeric = {topic: each for topic, each in codecs.items() if each and each.message_type != DIAGNOSTICS}
    return collector.run(scenario, numeric, bag.is_whole, bag.path.parent)


def run_of(bag: Bag, schema: Schema, most_samples: int | None = None, only: tuple[str, ...] = ("",)) -> Run:
    """Read the run whose folder holds this bag, however little is left of it."""
    directory = bag.path.parent
    scenario = Reader(scenario_of(directory), schema).under()
    try:
        run = _collect(scenario, bag, most_samples, only)
    except (InputError, OSError, MemoryError):
        raise
    except Exception as error:  # Bytes that have no checksum can fail anywhere in the deserialiser.
        raise InputError(f"{bag.path}: a message is damaged: {str(error)[:200]}; use another copy") from None
    run.summary, run.lost = _stored_summary(directory), bag.lost
    return run


def read_run(directory: Path, schema: Schema, most_samples: int | None = None, only: tuple[str, ...] = ("",)) -> Run:
    scenario_of(directory)
    return run_of(open_bag(directory / BAG), schema, most_samples, only)
