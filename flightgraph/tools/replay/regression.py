"""`replay` holds today's blocks to a recording, and `diff` holds one recording to another."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from operator import itemgetter
from typing import Any

import numpy as np

from flight_core.errors import BrokenRunError, InputError
from flightgraph.bags.codec import Codec
from flightgraph.bags.storage import REPLAYED
from flightgraph.base.folder import BAG
from flightgraph.engines.playback.feed import Feed, outputs_of, runnable
from flightgraph.engines.playback.outline import EITHER
from flightgraph.engines.playback.source import (
    FlawError,
    Place,
    Recorded,
    Sample,
    Stretch,
    by_tick,
    find_bag,
    find_scenario,
    require_trust,
    when,
)
from flightgraph.graph.build import build_graph
from flightgraph.graph.encoders import Encoders
from flightgraph.graph.model import NANOSECONDS, Graph
from flightgraph.runs.folder import create_run
from flightgraph.scenario.load import Source
from flightgraph.tools.replay.compare import Comparison, Tolerances


def _mismatch(first: Graph, second: Graph) -> str | None:
    """Why the two graphs' samples cannot be paired."""
    if first.tick_hz != second.tick_hz:
        return f"tick_hz is {first.tick_hz} in one and {second.tick_hz} in the other"
    if unshared := first.topics.keys() ^ second.topics.keys():
        return f"only one has /{min(unshared)}"
    for name, topic in first.topics.items():
        if (topic.period, topic.signal) != (second.topics[name].period, second.topics[name].signal):
            return f"/{name} has another rate or type"
    return None


@contextmanager
def _saving(graph: Graph, topics: Sequence[str], out: Place | None) -> Iterator[Callable[[str, int, bytes], None]]:
    if out is None:
        yield lambda topic, stamp, data: None
        return
    from flightgraph.bags.writer import BagWriter

    path = create_run(graph, out) / BAG
    try:
        with closing(BagWriter(path, {REPLAYED: "true"})) as bag:
            for name in topics:
                topic = graph.topics[name]
                bag.add_topic(name, topic.codec.message_type, graph.queue_depth(topic), topic.producer)
            yield bag.write
    except OSError as error:
        raise BrokenRunError(f"cannot write {path}: {error.strerror}; make room, or choose another --out") from None


def _note_unchecked(comparison: Comparison, *recordings: Recorded) -> None:
    for bag in (each.bag for each in recordings):
        if comparison.differences and not bag.checksummed:
            comparison.notes.append(f"{bag.path} has no checksums, so damage to it would show as a difference too")


def _encoded(graph: Graph, coding: Codec, tick: int, sample: Any) -> bytes:
    """Encode a row of numbers, or some events."""
    numbers = (*sample.tolist(),) if isinstance(sample, np.ndarray) else sample
    return coding.encode_numbers(divmod(graph.stamp(tick), NANOSECONDS), numbers)


def _with_outputs(
    graph: Graph, encoders: Encoders, stretch: Stretch, today: Mapping[str, Any]
) -> Iterator[tuple[int, str, bytes]]:
    """Yield a stretch's messages in order, with today's outputs in place of the recorded ones."""
    for tick, name, sample in by_tick(graph, stretch.first, {**stretch.messages, **today}):
        if name == graph.events.name:
            encoders.hear(graph.events.codec.decode(sample))
        yield tick, name, _encoded(graph, encoders[name], tick, sample) if name in today else sample


def _unlike_rows(before: Any, today: Any) -> list[int]:
    if not isinstance(today, np.ndarray):
        return [row for row, (a, b) in enumerate(zip(before, today, strict=True)) if a != b]
    unlike = (before.view(np.int64) != today.view(np.int64)) & ~(np.isnan(before) & np.isnan(today))
    return list(np.flatnonzero(unlike.any(axis=1)).tolist())


def _compare(
    comparison: Comparison, recorded: Recorded, stretch: Stretch, before: Mapping[str, Any], today: Mapping[str, Any]
) -> None:
    """Only the samples whose numbers are unlike are compared as messages."""
    graph, unlike = recorded.graph, []
    for name, samples in today.items():
        ticks, rows = range(stretch.first, stretch.end, graph.topics[name].period), _unlike_rows(before[name], samples)
        comparison.add_alike(name, len(ticks) - len(rows), max(ticks, default=0))
        unlike += [(ticks[row], name, row) for row in rows]
    for tick, name, row in sorted(unlike, key=itemgetter(0)):
        coding = graph.topics[name].codec
        new = Sample(_encoded(graph, coding, tick, today[name][row]), coding.decode)
        comparison.add(tick, name, recorded.sample(name, stretch.messages[name][row]), new)


def replay(
    place: Place,
    *,
    nodes: Sequence[str] = (),
    params: Mapping[str, Any] | None = None,
    tolerances: Tolerances | None = None,
    scenario: Source | None = None,
    out: Place | None = None,
    trust: bool = False,
) -> Comparison:
    """`params` does what `--set` does. `out` is a new folder for today's outputs and the inputs that gave them.

    Without `trust`, a scenario that names Python files is refused.
    """
    recorded = Recorded(place, scenario, params, trust=trust)
    graph = recorded.graph
    if params and not scenario:
        require_trust(flown := recorded.reader.under(), trust)
        if why := _mismatch(build_graph(flown), graph):
            raise InputError(f"--set makes a graph unlike the recorded one: {why}; fly the changed scenario instead")
    chosen = runnable(graph, nodes)
    comparison = Comparison(graph, outputs_of(chosen), tolerances or {}, ("recorded", "today"))
    feed, encoders = Feed(recorded, chosen), Encoders(graph)
    given = [f"{node.name} (external)" for node in graph.nodes if not node.replayable and not nodes]
    comparison.notes.append(
        f"Taken as recorded: {'every other node' if nodes else ', '.join([graph.gateway.name, *given])}"
    )
    with _saving(graph, feed.topics, out) as save:
        try:
            for stretch in feed.stretches:
                before = feed.load(stretch)
                today = feed.today(stretch)
                _compare(comparison, recorded, stretch, before, today)
                if out is not None:
                    for tick, name, data in _with_outputs(graph, encoders, stretch, today):
                        save(name, graph.stamp(tick), data)
        except FlawError as flaw:
            comparison.flaws.append(str(flaw))
    _note_unchecked(comparison, recorded)
    if out is not None:
        comparison.notes.append(f"Today's outputs: {out}")
    return comparison


def diff(
    first: Place,
    second: Place,
    *,
    nodes: Sequence[str] = (),
    tolerances: Tolerances | None = None,
    scenario: Source | None = None,
) -> Comparison:
    """A bag with no scenario of its own takes `scenario`, or else the other's. No user's code is imported."""
    own = [find_scenario(find_bag(place)) for place in (first, second)]
    a = Recorded(first, own[0] or scenario or own[1], runnable=False)
    b = Recorded(second, own[1] or scenario or own[0], runnable=False)
    graph = a.graph
    if why := _mismatch(graph, b.graph):
        raise InputError(f"{first} and {second} are flights of unlike graphs: {why}; compare runs of one scenario")
    named = {graph.node(name).name for name in nodes}
    topics = outputs_of([node for node in graph.nodes if not named or named.intersection(node.name.split(EITHER))])
    comparison = Comparison(graph, topics, tolerances or {}, (str(first), str(second)))
    streams = a.ticks(topics), b.ticks(topics)
    try:
        while True:
            left, right = (next(stream, None) for stream in streams)
            if left is None or right is None:
                break
            for name, sample in left[1].items():
                if name in comparison.counts:
                    sample.decode(sample.data)  # Or a message that is damaged alike in both would pass.
                    comparison.add(left[0], name, sample, right[1][name])
        if longer := left or right:
            comparison.flaws.append(
                f"{second if left else first} ends before {when(graph, longer[0])}; the other goes on"
            )
    except FlawError as flaw:
        comparison.flaws.append(str(flaw))
    _note_unchecked(comparison, a, b)
    return comparison
