"""Compares two streams of samples field by field, and remembers where each topic first differed."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from flight_core.errors import InputError
from flight_core.signals import unset
from flight_core.status import NAMES
from flight_core.table import leaf_names, leaves
from flightgraph.bags.codec import spell
from flightgraph.base.document import number
from flightgraph.engines.playback.source import Sample, when
from flightgraph.graph.model import Graph, Topic

Tolerances = Mapping[str, float]
"""Absolute, by `TOPIC` or `TOPIC:FIELD` with shell wildcards. The last match applies."""


def field_names(topic: Topic) -> list[str]:
    return ["events"] if topic.carries_events else leaf_names(unset(topic.signal))


@dataclass
class Difference:
    """A topic's first difference, then how many of its samples differ and by how much at most."""

    tick: int
    node: str
    topic: str
    field: str
    values: tuple[str, str]
    samples: int = 0
    largest: float = 0.0
    """Infinite between a number and NaN, and between two names or lists of events."""
    largest_field: str = ""


def _distance(field: str, a: Any, b: Any) -> float | None:
    """None if they are the same bits, or both NaN."""
    if isinstance(a, tuple):
        return None if a == b else math.inf
    if a.hex() == b.hex():
        return None
    return math.inf if field in NAMES or math.isnan(a - b) else abs(a - b)


def _spelled(field: str, value: Any) -> str:
    if not isinstance(value, tuple):
        return spell(field, value)
    return repr([tuple(event) for event in value])


def _allowances(graph: Graph, topics: Collection[str], tolerances: Tolerances) -> dict[str, dict[str, float]]:
    allowed = {name: dict.fromkeys(field_names(graph.topics[name]), 0.0) for name in topics}
    for pattern, given in tolerances.items():
        amount = number(f"the tolerance of {pattern}", given, 0.0, 1e12)
        of_topic, _, of_field = pattern.lstrip("/").partition(":")
        matches = [
            (name, field)
            for name, topic in graph.topics.items()
            if fnmatchcase(name, of_topic) or fnmatchcase(name, graph.path(of_topic))
            for field in field_names(topic)
            if fnmatchcase(field, of_field or "*") or fnmatchcase(field, f"{of_field}.*")
        ]
        if not matches:
            raise InputError(f"the tolerance {pattern} matches no field; write it like 'ground_truth/odom:position.*'")
        for name, field in matches:
            allowed.get(name, {})[field] = amount
    return allowed


class Comparison:
    def __init__(self, graph: Graph, topics: Collection[str], tolerances: Tolerances, sides: tuple[str, str]) -> None:
        self._graph, self._sides = graph, sides
        self._allowed = _allowances(graph, topics, tolerances)
        self._exact = not any(any(fields.values()) for fields in self._allowed.values())
        self._last_tick = 0
        self.counts = dict.fromkeys(topics, 0)
        self.differences: dict[str, Difference] = {}
        """By topic, earliest first."""
        self.flaws: list[str] = []
        """Why the comparison is incomplete."""
        self.notes: list[str] = []

    def add_alike(self, name: str, count: int, last_tick: int) -> None:
        self.counts[name] += count
        self._last_tick = max(self._last_tick, last_tick)

    def add(self, tick: int, name: str, first: Sample, second: Sample) -> None:
        self.add_alike(name, 1, tick)
        if first.data == second.data:
            return
        topic = self._graph.topics[name]
        pair = [[each.value] if topic.carries_events else leaves(each.value) for each in (first, second)]
        beyond = [
            (distance, field, a, b)
            for (field, allowed), a, b in zip(self._allowed[name].items(), *pair, strict=True)
            if (distance := _distance(field, a, b)) is not None and (distance > allowed or not allowed)
        ]
        if not beyond:
            return
        if name not in self.differences:
            _, field, a, b = beyond[0]
            values = _spelled(field, a), _spelled(field, b)
            self.differences[name] = Difference(tick, topic.producer, name, field, values, largest_field=field)
        difference = self.differences[name]
        difference.samples += 1
        for distance, field, _, _ in beyond:
            if distance > difference.largest:
                difference.largest, difference.largest_field = distance, field

    @property
    def passed(self) -> bool:
        return not self.differences and not self.flaws and any(self.counts.values())

    def __str__(self) -> str:
        extent = f"{sum(self.counts.values()):,} samples up to {when(self._graph, self._last_tick)}"
        if self.differences:
            lines = [f"DIFFERS: {len(self.differences)} of {len(self.counts)} topics, in {extent}"]
        else:
            how = "bit for bit" if self._exact else "within the tolerances"
            agree = "1 topic agrees" if len(self.counts) == 1 else f"{len(self.counts)} topics agree"
            lines = [f"{'SAME' if self.passed else 'INCOMPLETE'}: {agree} {how}, in {extent}"]
        width = max(map(len, self._sides))
        for each in self.differences.values():
            largest = f"; largest difference {each.largest:.3g}, in {each.largest_field}"
            lines += [
                f"  {when(self._graph, each.tick)}: node {each.node}, topic {each.topic}, field {each.field}",
                *(f"    {side:{width}}  {value}" for side, value in zip(self._sides, each.values, strict=True)),
                f"    {each.samples:,} of {self.counts[each.topic]:,} samples differ{largest}",
            ]
        return "\n".join([*lines, *self.flaws, *self.notes])
