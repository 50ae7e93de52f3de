"""Writes the config slots that a flight stores. It taps the flight's recording, which a replay does not have."""

from functools import cache
from pathlib import Path

from flight_core.signals import Events
from flightgraph.bags.codec import codec
from flightgraph.base import disk
from flightgraph.base.folder import SCENARIO_FILE
from flightgraph.features.rules import files
from flightgraph.features.rules.rule_config import KEY
from flightgraph.features.rules.rule_nodes import SLOTS
from flightgraph.graph.feature import Tap
from flightgraph.graph.model import Graph
from flightgraph.scenario.load import Reader


def slot_writer(graph: Graph, directory: Path) -> Tap | None:
    """Return the tap that writes the slots of the run in this folder."""
    vehicles = {graph.path(each.name, SLOTS): each.name for each in graph.scenario.crafts if KEY in each.extras}

    @cache
    def folder_of(vehicle: str) -> Path:
        """Return the slots' folder. The run's scenario names the user's own only if the run is not a repeat."""
        craft = Reader(directory / SCENARIO_FILE, graph.catalog).under().craft(vehicle)
        return Path(craft.extras[KEY].folder or directory / "slots" / vehicle)

    def tap(topic: str, message_type: str, stamp: int, data: bytes) -> None:
        for event in codec(Events).decode(data) if topic in vehicles else ():
            given, folder = dict(event.values), folder_of(vehicles[topic])
            with disk.writing(f"cannot store slot {given['slot']} in {folder}"):
                folder.mkdir(parents=True, exist_ok=True)
                files.write_atomically(files.slot_file(folder, int(given["slot"])), given["text"])

    return tap if vehicles else None
