"""A recording as CSV: one file a topic, with every number in the digits that read back to its bits."""

import csv
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from flight_core.errors import BrokenRunError
from flight_core.table import leaves
from flightgraph import folder
from flightgraph.bags.codec import spell
from flightgraph.bags.messages import STATUSES
from flightgraph.bags.reader import read_bag
from flightgraph.graph import Topic
from flightgraph.replay.compare import field_names
from flightgraph.replay.source import Place, Recorded
from flightgraph.scenario.load import Source

_EVENT_COLUMNS = ["name", "vehicle", "message", "values", "level"]


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first."""
    return f"'{text}" if text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(("=", "+", "-", "@")) else text


def _rows(topic: Topic, fields: list[str], value: Any) -> Iterable[Iterable[Any]]:
    if not topic.carries_events:
        numbers = leaves(value)
        return [map(spell, fields, numbers) if topic.signal in STATUSES else numbers]
    return [
        [*map(_inert, (event.name, event.vehicle, event.message, "; ".join(map("=".join, event.values)))), event.level]
        for event in value
    ]


def export_csv(place: Place, out: Place | None = None, scenario: Source | None = None) -> Path:
    """Whatever the bag has of the graph's topics, even if it is cut short. Returns the new folder."""
    recorded = Recorded(place, scenario)
    graph = recorded.graph
    topics = {name: topic for name, topic in graph.topics.items() if name in recorded.topics}
    recorded.require([name for name in topics if recorded.topics[name].count])
    columns = {name: _EVENT_COLUMNS if topic.carries_events else field_names(topic) for name, topic in topics.items()}
    beside = Path(place) / "csv" if Path(place).is_dir() else Path(place).with_suffix(".csv.d")
    directory = folder.empty_folder(out or beside)
    try:
        with ExitStack() as files:
            writers = {}
            for name in topics:
                path = directory / f"{name.replace('/', '.')}.csv"
                writers[name] = csv.writer(files.enter_context(path.open("x", newline="", encoding="utf-8")))
                writers[name].writerow(["tick", "time", *columns[name]])
            for message in read_bag(recorded.bag, topics):
                name, (stamp, value) = message.topic, recorded.decode(message)
                for row in _rows(topics[name], columns[name], value):
                    writers[name].writerow([graph.tick_at(stamp), stamp / 1e9, *row])
    except OSError as error:
        raise BrokenRunError(f"cannot write to {directory}: {error.strerror}; choose another --out") from None
    return directory
