"""The topics of a recorded flight that had a user's code in it, found without importing that code.

The shipped blocks' topics come from the scenario, and the others from the bag. The result has the names, rates and
signals that a comparison needs. Its nodes cannot be run.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from flightgraph.bags import cdr
from flightgraph.bags.reader import Bag, decoded
from flightgraph.bags.storage import Message
from flightgraph.graph.build import build_graph
from flightgraph.graph.model import NANOSECONDS, Graph, Topic
from flightgraph.graph.wire import HEALTH_TOPIC
from flightgraph.runs.run import signal_of
from flightgraph.scenario.model import Scenario

EITHER = " or "
"""Joins the names of the blocks that may have published a topic, where the bag does not say which did."""
_SEARCHED_S = 10
"""How much of a bag is searched for each topic's first two samples. The slowest block has one a second."""


def without_code(scenario: Scenario) -> Scenario:
    """Return the scenario as it would be with only the shipped blocks."""
    crafts = []
    for craft in scenario.crafts:
        extras = {key: scenario.schema.extras[key].without_code(extra) for key, extra in craft.extras.items()}
        crafts.append(replace(craft, extras=extras, plugins={}, external={}, sampled=[]))
    return replace(scenario, crafts=tuple(crafts), script=())


def _first_samples(bag: Bag) -> dict[str, list[Message]]:
    """Return each topic's first two messages, with the topics in the order in which they first came."""
    samples: dict[str, list[Message]] = {}
    end = None
    for message in bag.messages():
        end = end or message.log_time + _SEARCHED_S * NANOSECONDS
        if message.log_time > end:
            break
        if len(first := samples.setdefault(message.topic, [])) < 2:
            first.append(message)
    return samples


def _replaced_topics(shipped: Graph, scenario: Scenario) -> Iterator[tuple[str, bool]]:
    """Yield each topic of a replaced block, and whether the replacement gives that port another topic."""
    plugins = {
        scenario.path(craft.name, name): each for craft in scenario.crafts for name, each in craft.plugins.items()
    }
    for node in shipped.nodes:
        if node.name in plugins:
            for port, topic in zip(node.block.output_ports, node.writes, strict=True):
                yield topic, port in plugins[node.name].topics


def outline_graph(scenario: Scenario, bag: Bag) -> Graph:
    shipped = build_graph(without_code(scenario))
    users = [scenario.path(craft.name, name) for craft in scenario.crafts for name in craft.plugins]
    if not users:
        return shipped
    replaced, topics = dict(_replaced_topics(shipped, scenario)), {}
    for name, messages in _first_samples(bag).items():
        known, node = shipped.topics.get(name), bag.topics[name].node
        found = decoded(bag.path, name, partial(signal_of, name, messages[0].message_type), messages[0].data)
        if found is None or name == HEALTH_TOPIC:
            continue
        first, *second = (decoded(bag.path, name, cdr.stamp_of, each.data) for each in messages)
        if first and not known and not node:  # Another recorder took it from a node outside the flight.
            continue
        period = math.gcd(shipped.tick_at(second[0] - first) if second else 0, shipped.tick_hz)
        producer = node or (known.producer if known and not replaced.get(name) else EITHER.join(users))
        if known and not second and name not in replaced:
            period = known.period
        topics[name] = Topic(name, found[0], period, producer, *found[1:])
        if known and known.codec.message_type == messages[0].message_type:
            topics[name] = known._replace(period=period, producer=producer)
    topics |= {name: topic for name, topic in shipped.topics.items() if name not in topics and name not in replaced}

    writes: dict[tuple[str, int], list[str]] = {(shipped.gateway.name, shipped.gateway.period): [shipped.events.name]}
    for name, topic in topics.items():
        if name != shipped.events.name:
            writes.setdefault((topic.producer, topic.period), []).append(name)
    for name in set(users) - {producer for producer, _ in writes}:  # So that --node knows it.
        writes[name, shipped.tick_hz] = []
    nodes = (
        replace(shipped.gateway, name=name, period=each, writes=tuple(own)) for (name, each), own in writes.items()
    )
    return replace(shipped, scenario=scenario, nodes=tuple(nodes), topics=topics)
