"""A recording as CSV: one file a topic, with every number in the digits that read back to its bits."""

import csv
import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from flight_core.errors import BrokenRunError, InputError
from flight_core.table import leaf_names, leaves
from flightgraph import folder
from flightgraph.bags import cdr
from flightgraph.bags.codec import spell
from flightgraph.bags.messages import STATUSES
from flightgraph.bags.reader import decoded, read_bag
from flightgraph.graph import tick_at
from flightgraph.kinds import KINDS
from flightgraph.replay.source import Place, Recorded, find_bag, find_scenario
from flightgraph.run import codec_of
from flightgraph.scenario.load import Source, load_scenario
from flightgraph.wire import HEALTH_TOPIC

_EVENT_COLUMNS = ["name", "vehicle", "message", "values", "level"]
_PARTIAL = ".partial"


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first."""
    return f"'{text}" if text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(("=", "+", "-", "@")) else text


def _rows(value: Any) -> Iterable[Iterable[Any]]:
    if type(value) is not tuple:
        return [map(spell, value._fields, value) if isinstance(value, STATUSES) else leaves(value)]
    return [
        [*map(_inert, (event.name, event.vehicle, event.message, "; ".join(map("=".join, event.values)))), event.level]
        for event in value
    ]


def _graph_facts(place: Place, scenario: Source | None) -> tuple[int, list[str] | None]:
    """The tick rate, and for another recorder's bag the topics that are ours. A run's own blocks are not imported."""
    if scenario is None and (own := find_scenario(find_bag(place))):
        crafts = load_scenario(own).crafts
        rates = (craft.stated_or_default([KINDS[craft.kind].parameters["tick_hz"]]) for craft in crafts)
        return math.lcm(*(int(each["tick_hz"]) for each in rates)), None
    recorded = Recorded(place, scenario)
    topics = [name for name in recorded.graph.topics if name in recorded.topics and recorded.topics[name].count]
    recorded.require(topics)
    return recorded.graph.tick_hz, topics


@contextmanager
def _all_or_nothing(directory: Path) -> Iterator[None]:
    """Files get their own names once all are whole."""
    try:
        yield
        for path in list(directory.glob(f"*{_PARTIAL}")):
            path.rename(path.with_suffix(""))
    except OSError as error:
        raise BrokenRunError(f"cannot write to {directory}: {error.strerror}; choose another --out") from None
    finally:
        for path in list(directory.glob(f"*{_PARTIAL}")):
            path.unlink()


def export_csv(place: Place, out: Place | None = None, scenario: Source | None = None) -> Path:
    """Whatever the bag has of the graph's topics, even if it is cut short. Returns the new folder."""
    bag, (tick_hz, topics) = find_bag(place), _graph_facts(place, scenario)
    beside = Path(place) / "csv" if Path(place).is_dir() else Path(place).with_suffix(".csv.d")
    directory = folder.empty_folder(out or beside)
    codecs: dict[str, Any] = {HEALTH_TOPIC: None}
    writers = {}
    with _all_or_nothing(directory), ExitStack() as files:
        for name, message_type, _, data in read_bag(bag, topics):
            if name not in codecs:
                codecs[name] = decoded(bag, name, partial(codec_of, name, message_type), data)
            if codecs[name] is None:
                continue
            stamp, value = decoded(bag, name, cdr.stamp_of, data), decoded(bag, name, codecs[name].decode, data)
            if name not in writers:
                path = directory / f"{name.replace('/', '.')}.csv{_PARTIAL}"
                writers[name] = csv.writer(files.enter_context(path.open("x", newline="", encoding="utf-8")))
                writers[name].writerow(
                    ["tick", "time", *(_EVENT_COLUMNS if type(value) is tuple else leaf_names(value))]
                )
            for row in _rows(value):
                writers[name].writerow([tick_at(stamp, tick_hz), stamp / 1e9, *row])
        if not writers:
            raise InputError(f"{bag} is empty; record the flight again")
    return directory
