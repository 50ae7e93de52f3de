import pytest


@pytest.fixture(autouse=True)
def built_workspace():
    index = pytest.importorskip("ament_index_python")
    if "flightgraph" not in index.get_packages_with_prefixes():
        pytest.skip("flightgraph is not in a sourced workspace; build it with colcon")
