import pytest

from flightgraph.build import load_graph
from flightgraph.ros.plan import BLOCK_EXECUTABLES
from flightgraph.surroundings import surroundings


@pytest.mark.parametrize("name", BLOCK_EXECUTABLES)
def test_every_node_has_a_graph_to_be_part_of_when_it_runs_alone(name):
    assert load_graph(surroundings(name)).node(name).block.name == name
