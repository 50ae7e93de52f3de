import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from flightgraph.cli import main

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of outside reference data."""
    if not Path(os.environ.get("FLIGHTGRAPH_DATA", "/nonexistent")).is_dir():
        pytest.skip("FLIGHTGRAPH_DATA does not name the folder of reference data")
    return Path(os.environ["FLIGHTGRAPH_DATA"]).resolve()


@pytest.fixture
def live(tmp_path):
    """See live.py."""
    pytest.importorskip("rclpy", reason="ROS 2 is not installed")
    from helpers.live import Live

    graph = Live(tmp_path)
    yield graph
    graph.close()


@pytest.fixture
def page():
    """A page in Chromium, with WebGL."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    pytest.importorskip("playwright")
    from helpers.browser import new_page

    with new_page() as opened:
        yield opened


@pytest.fixture
def cli(capsys):
    """Gives the exit status and all that was printed."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def plain_python(monkeypatch):
    """Runs every block as Python, so that a test may patch what a kernel calls."""
    monkeypatch.setenv("FLIGHTGRAPH_PYTHON", "1")
