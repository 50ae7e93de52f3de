"""A recording as CSV: one file a topic, with every number in the digits that read back to its bits."""

import csv
import math
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from flight_core.errors import InputError
from flight_core.table import leaf_names, leaves
from flightgraph.bags import cdr
from flightgraph.bags.codec import spell
from flightgraph.bags.messages import STATUSES
from flightgraph.bags.reader import Bag, decoded
from flightgraph.base import disk, folder
from flightgraph.engines.playback.source import Place, Recorded, find_bag, find_scenario
from flightgraph.features.catalog import load_scenario
from flightgraph.graph.model import tick_at
from flightgraph.graph.wire import HEALTH_TOPIC
from flightgraph.runs.run import codec_of
from flightgraph.scenario.load import Source

_EVENT_COLUMNS = ["name", "vehicle", "message", "values", "level"]


def _inert(text: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run as a formula."""
    return f"'{text}" if text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(("=", "+", "-", "@")) else text


def _rows(value: Any) -> Iterable[Iterable[Any]]:
    if type(value) is not tuple:
        return [map(spell, value._fields, value) if isinstance(value, STATUSES) else leaves(value)]
    return [
        [*map(_inert, (event.name, event.vehicle, event.message, "; ".join(map("=".join, event.values)))), event.level]
        for event in value
    ]


def _opened(place: Place, scenario: Source | None) -> tuple[Bag, int, list[str] | None]:
    """Return the bag, the tick rate, and for another recorder's bag the topics that are ours."""
    if scenario is None and (own := find_scenario(find_bag(place))):
        crafts, bag = load_scenario(own).crafts, Bag(find_bag(place))
        bag.require_readable()
        bag.warn()
        return bag, math.lcm(*(craft.values["tick_hz"] for craft in crafts)), None
    recorded = Recorded(place, scenario, runnable=False, salvage=True)
    topics = [name for name in recorded.graph.topics if name in recorded.topics and recorded.topics[name].count]
    recorded.require(topics)
    return recorded.bag, recorded.graph.tick_hz, topics


def export_csv(place: Place, out: Place | None = None, scenario: Source | None = None) -> tuple[Path, Bag]:
    """Export every sound message of the graph's topics, even from a damaged bag. Returns the new folder and the bag."""
    bag, tick_hz, topics = _opened(place, scenario)
    beside = Path(place) / "csv" if Path(place).is_dir() else Path(place).with_suffix(".csv.d")
    directory = folder.empty_folder(out or beside)
    codecs: dict[str, Any] = {HEALTH_TOPIC: None}
    writers = {}
    with disk.writing(f"cannot write to {directory}", "choose another --out"), ExitStack() as files:
        scratch = files.enter_context(disk.staging(directory))
        for name, message_type, _, data in bag.messages(topics):
            if name not in codecs:
                codecs[name] = decoded(bag.path, name, partial(codec_of, name, message_type), data)
            if codecs[name] is None:
                continue
            stamp, value = (decoded(bag.path, name, read, data) for read in (cdr.stamp_of, codecs[name].decode))
            if name not in writers:
                path = scratch / f"{name.replace('/', '.')}.csv"
                writers[name] = csv.writer(files.enter_context(path.open("x", newline="", encoding="utf-8")))
                writers[name].writerow(
                    ["tick", "time", *(_EVENT_COLUMNS if type(value) is tuple else leaf_names(value))]
                )
            for row in _rows(value):
                writers[name].writerow([tick_at(stamp, tick_hz), stamp / 1e9, *row])
        if not writers:
            raise InputError(f"{bag.path} is empty; record the flight again")
    return directory, bag
