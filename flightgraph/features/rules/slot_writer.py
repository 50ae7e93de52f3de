"""Writes the config slots that a flight stores. It taps the flight's recording, which a replay does not have."""

from functools import cached_property
from pathlib import Path

from flight_core.errors import BrokenRunError
from flight_core.signals import Events
from flightgraph.bags.codec import codec
from flightgraph.features.rules import files
from flightgraph.features.rules.rule_config import KEY
from flightgraph.features.rules.rule_nodes import SLOTS
from flightgraph.graph.model import Graph
from flightgraph.scenario.load import load_scenario


def names_a_folder(graph: Graph) -> bool:
    return any(KEY in craft.extras and craft.extras[KEY].folder for craft in graph.scenario.crafts)


class SlotWriter:
    def __init__(self, graph: Graph, scenario_file: Path) -> None:
        """`scenario_file` is the run's own, which names the user's folder only if the run is not a repeat."""
        self._scenario_file = scenario_file
        self.vehicles = {
            graph.path(each.name, SLOTS): each.name for each in graph.scenario.crafts if KEY in each.extras
        }
        """By topic."""

    @cached_property
    def _folders(self) -> dict[str, Path]:
        own = self._scenario_file.parent / "slots"
        crafts = [craft for craft in load_scenario(self._scenario_file).crafts if KEY in craft.extras]
        return {craft.name: Path(craft.extras[KEY].folder or own / craft.name) for craft in crafts}

    def tap(self, topic: str, message_type: str, stamp: int, data: bytes) -> None:
        for event in codec(Events).decode(data) if topic in self.vehicles else ():
            given, folder = dict(event.values), self._folders[self.vehicles[topic]]
            try:
                folder.mkdir(parents=True, exist_ok=True)
                files.write_atomically(files.slot_file(folder, int(given["slot"])), given["text"])
            except OSError as error:
                raise BrokenRunError(f"cannot store slot {given['slot']} in {folder}: {error.strerror}") from None
