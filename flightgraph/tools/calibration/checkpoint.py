"""A calibration's folder, and the record of its generations that lets it resume."""

import fcntl
import hashlib
import json
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from flight_core.errors import InputError
from flightgraph import __version__
from flightgraph.base.folder import SUMMARY_FILE, Out
from flightgraph.graph.model import Graph
from flightgraph.graph.user_block import NEIGHBOURS
from flightgraph.runs.folder import create_run

CHECKPOINT_FILE = "generations.jsonl"
_PACKAGES = ("flight_core", "quad_plant", "drone_control", "drone_vff", "foil_control", "flightgraph")


def source_hash(graph: Graph) -> str:
    """Hash all the code that could decide a cost: ours, and the scenario's block files with their neighbours."""
    folders = [Path(each) for name in _PACKAGES for each in import_module(name).__path__]
    files = [file for each in folders for file in sorted(each.rglob("*.py"))]
    for plugin in (plugin for craft in graph.scenario.crafts for plugin in craft.plugins.values()):
        files += [Path(plugin.file), *sorted(NEIGHBOURS[plugin.file])]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


class Checkpoint:
    """The first line identifies the job, and each other holds a generation's costs."""

    def __init__(self, graph: Graph, job: Any, out: Out) -> None:
        identity = hashlib.sha256(json.dumps([__version__, graph.document, job]).encode()).hexdigest()
        given = Path(out).expanduser() if out else None
        resumes = given is not None and (given / CHECKPOINT_FILE).is_file() and not (given / SUMMARY_FILE).exists()
        self.directory = given if given and resumes else create_run(graph, out, "calibration")
        self._file = (self.directory / CHECKPOINT_FILE).open("ab+", buffering=0)
        self.recorded: dict[str, list[list[float]]] = {}
        try:
            self._read(identity)
        except InputError:
            self.close()
            raise

    def _read(self, identity: str) -> None:
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            raise InputError(
                f"another calibration is at work in {self.directory}; wait for it, or choose another --out"
            ) from None
        self._file.seek(0)
        lines = self._file.read().split(b"\n")[:-1]  # The last is empty, or was cut by a kill.
        if lines and lines[0] != json.dumps(identity).encode():
            raise InputError(
                f"{self.directory} holds another calibration, or the code has changed since; "
                "give the same arguments to resume it, or another --out"
            )
        whole = len(lines[0]) + 1 if lines else 0
        with suppress(ValueError):
            for line in lines[1:]:
                stage, costs = json.loads(line)
                self.recorded.setdefault(stage, []).append(costs)
                whole += len(line) + 1
        self._file.truncate(whole)
        if not lines:
            self._write(identity)

    def _write(self, entry: Any) -> None:
        self._file.write(json.dumps(entry).encode() + b"\n")

    def add(self, stage: str, costs: list[float]) -> None:
        self._write([stage, costs])
        self.recorded.setdefault(stage, []).append(costs)

    def close(self) -> None:
        self._file.close()
