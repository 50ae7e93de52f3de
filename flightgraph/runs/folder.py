"""Starts a run's folder, with all that is needed to fly it again anywhere."""

from pathlib import Path

from flightgraph.base import folder
from flightgraph.graph.model import Graph
from flightgraph.graph.user_block import NEIGHBOURS
from flightgraph.scenario import inputs


def create_run(graph: Graph, out: folder.Out, batch: str = "") -> Path:
    """Write the lock and the inputs into a new folder. `batch` names a sweep or calibration, which draws forests."""
    stored = inputs.stored(graph.scenario, keep_forest=bool(batch))
    directory = folder.create(f"{graph.name}-{batch}" if batch else graph.name, stored.lock, out)
    with folder.making(out):
        inputs.save(graph.scenario, stored.inputs, NEIGHBOURS, directory)
    return directory
