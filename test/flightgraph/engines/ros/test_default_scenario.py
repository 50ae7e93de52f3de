import pytest

from flightgraph.engines.ros.default_scenario import default_scenario
from flightgraph.engines.ros.plan import BLOCK_EXECUTABLES
from flightgraph.features.catalog import load_graph


@pytest.mark.parametrize("name", BLOCK_EXECUTABLES)
def test_every_node_has_a_graph_to_be_part_of_when_it_runs_alone(name):
    assert load_graph(default_scenario(name)).node(name).block.name == name
