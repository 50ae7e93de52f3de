"""The lockstep rules on one port."""

import itertools
import math

from hypothesis import given
from hypothesis import strategies as st

from flight_core.signals import Event, Events
from flight_core.table import same_bits
from flight_core.vector import Vec3
from flightgraph.engines.block_runner import inbox_for
from flightgraph.graph.model import Topic


def topic(signal, period):
    return Topic("topic", signal, period, "producer", "map", "base_link")


@given(st.integers(1, 7), st.integers(1, 7), st.booleans(), st.lists(st.booleans(), max_size=80))
def test_a_reader_gets_the_newest_sample_due_whatever_the_order_of_arrival(period, reader_period, delayed, moves):
    inbox, stamps, tick = inbox_for(topic(Vec3, period), delayed), itertools.count(0, period), 0
    sent = -math.inf
    for arrives in moves:
        due = (tick - delayed) // period * period
        assert inbox.has(tick) == (due <= sent or due < 0)
        if arrives:
            sent = next(stamps)
            inbox.put(Vec3(sent, 0.0, 0.0))
        elif inbox.has(tick):
            assert same_bits(inbox.take(tick).x, due if due >= 0 else math.nan)
            tick += reader_period


def test_events_come_once_each_and_in_order():
    inbox = inbox_for(topic(Events, 2), delayed=False)
    for names in ("ab", "", "c", "d"):
        inbox.put(tuple(map(Event, names)))
    assert ["".join(event.name for event in inbox.take(tick)) for tick in (0, 1, 5, 6)] == ["ab", "", "c", "d"]
