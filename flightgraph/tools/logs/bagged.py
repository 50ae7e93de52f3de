"""Named columns of numbers from a bag. A column is `TOPIC:FIELD.FIELD`, and `TOPIC:` is that topic's stamps in ns."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

import numpy as np

from flight_core.errors import InputError
from flight_core.signals import unset
from flightgraph.bags import cdr
from flightgraph.bags.codec import codec, frames_of
from flightgraph.bags.messages import MIRRORS
from flightgraph.bags.reader import Bag
from flightgraph.bags.storage import Message

MAX_MESSAGES = 30_000_000
"""The most messages on the topics that are read: two hours of rp1's."""


def topic_of(column: str) -> str:
    return column.partition(":")[0].strip("/")


def _matching(bag: Bag, column: str) -> list[str]:
    """Return the topics with messages that a column could be on: by its whole name, or else under any namespace."""
    name, topics = topic_of(column), [topic for topic, contents in bag.topics.items() if contents.count]
    found = [name] if name in topics else sorted((x for x in topics if x.endswith(f"/{name}")), key=len)
    return [x for x in found if x.count("/") == found[0].count("/")]


def has(bag: Bag, column: str) -> bool:
    return bool(_matching(bag, column))


def _decoder(first: Message, fields: set[str]) -> tuple[list[str], Callable[[Message], Iterable[float]]]:
    """Return some fields, and a function that reads them from a message. Our own signals take their quicker codec."""
    like = cdr.deserialize(first.message_type, first.data)
    alike = (
        signal for signal, x in MIRRORS.items() if x.message_type == first.message_type and fields <= {"", *x.paths}
    )
    if signal := next(alike, None):
        decode = codec(signal, *frames_of(like)).decode
        if isinstance(unset(signal)[0], tuple):
            return ["", *MIRRORS[signal].paths], lambda x: sum(decode(x.data), (cdr.stamp_of(x.data),))
        return ["", *MIRRORS[signal].paths], lambda x: (cdr.stamp_of(x.data), *decode(x.data))
    names, stamped = sorted(fields - {""}), hasattr(like, "header")

    def numbers(x: Message) -> list[float]:
        message = cdr.deserialize(x.message_type, x.data)
        return [cdr.stamp_of(x.data) if stamped else x.log_time, *(cdr.number_at(message, name) for name in names)]

    return ["", *names], numbers


def columns(bag: Bag, wanted: Collection[str]) -> dict[str, np.ndarray]:
    if bag.lost:
        raise InputError(f"it has lost messages: {bag.lost}; use another copy, or a whole part of `flightgraph csv`")
    bag.warn()
    if bag.is_replayed:
        raise InputError("it is a replay, whose loop was open, and so no flight; fly its scenario.yaml")
    fields = defaultdict[str, dict[str, str]](dict)
    for column in wanted:
        topic, *others = _matching(bag, column)
        if others:
            raise InputError(f"both {topic} and {others[0]} could be {column}; name the whole topic in a map")
        fields[topic][column] = column.partition(":")[2]
    if sum(bag.topics[topic].count for topic in fields) > MAX_MESSAGES:
        raise InputError(f"too large: the limit is {MAX_MESSAGES:,} messages on the map's topics; split it")
    decoders, numbers = {}, {topic: array("d") for topic in fields}
    for message in bag.messages(fields):
        topic = message.topic
        try:
            if topic not in decoders:
                decoders[topic] = _decoder(message, set(fields[topic].values()))
            numbers[topic].extend(decoders[topic][1](message))
        except Exception as error:  # The library raises its own, and many of Python's.
            raise InputError(f"not a readable message on {topic}: {str(error)[:200]}; check the map's fields") from None
    found = dict.fromkeys(wanted, np.empty(0))
    for topic, (names, _) in decoders.items():
        table = np.frombuffer(numbers[topic]).reshape(-1, len(names))
        found |= {column: table[:, names.index(field)] for column, field in fields[topic].items()}
    return found
