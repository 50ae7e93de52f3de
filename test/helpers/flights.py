"""What tests of whole flights share."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from flight_core.table import leaves
from flightgraph.features.catalog import load_graph
from flightgraph.graph.wire import SCORE

ROOT = Path(__file__).resolve().parents[2]
needs_ros = pytest.mark.skipif(find_spec("rclpy") is None, reason="ROS 2 is not installed")
ENGINES = ["direct", pytest.param("ros", marks=needs_ros)]


def brief_duration(name):
    """How much of a shipped scenario the engines are compared on: less of those with loops at 1 kHz or a filter."""
    graph = load_graph(name)
    return min(graph.duration_s, 16 if graph.tick_hz < 2000 and "estimator/status" not in graph.topics else 1.1)


def fault(target, kind, at=0, lasting=None, **options):
    return {"target": target, "kind": kind, "at": at, "for": lasting, **options}


def numbers(run, topic):
    """A row for each sample."""
    return np.column_stack(leaves(run[topic].value))


def differing_topics(a, b):
    """Of those that both runs have. Status topics are compared where they change."""

    def bits(run, topic):
        table = np.column_stack([run[topic].time, numbers(run, topic)])
        return np.where(np.isnan(table), np.nan, table).tobytes()

    return [topic for topic in a.series if topic in b.series and bits(a, topic) != bits(b, topic)]


def assert_same_flight(a, b):
    assert a.series.keys() == b.series.keys()
    assert differing_topics(a, b) == []
    assert (a.events, a.outcome) == (b.events, b.outcome)


def assert_valid_plant(run):
    for topic in ("esc/rotors", "ground_truth/odom", "ground_truth/imu", "ground_truth/rotors"):
        assert np.isfinite(numbers(run, topic)).all(), topic
    assert run.outcome not in ("invalid_state", "broken")


def built(graph):
    """All that decides how a graph flies, so that two can be compared. A batch's own block is left out."""
    nodes = [node for node in graph.nodes if node.block.name != SCORE]
    return [
        (node.name, node.block.step.__qualname__, node.period, node.reads, node.writes, repr(node.setup))
        for node in nodes
    ]


def in_python(fly, *arguments, **keys):
    """Call a function with every block as plain Python."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FLIGHTGRAPH_PYTHON", "1")
        return fly(*arguments, **keys)
