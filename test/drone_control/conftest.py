import json

import pytest


@pytest.fixture(scope="session")
def px4_cases(data):
    """The numbers in PX4's own unit tests."""
    return json.loads((data / "px4" / "unit_tests.json").read_text())
