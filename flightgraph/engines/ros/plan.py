"""The processes of a flight. `flightgraph fly` and the launch files both start what this lists."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from flightgraph.base.options import Options
from flightgraph.engines.ros.network import Claim, confinement
from flightgraph.features.catalog import CATALOG
from flightgraph.graph.model import Graph

PROBLEM_FILE = "error.txt"
BLOCK_EXECUTABLES = ("gateway", *dict.fromkeys(wire.block.name for wires in CATALOG.wires.values() for wire in wires))
EXECUTABLES = (*BLOCK_EXECUTABLES, "recorder", "viewer", "player", "graph")


class Process(NamedTuple):
    name: str
    executable: str | None
    """One of ours. Without it the arguments are a user's whole command."""
    arguments: list[str]
    records: bool = False
    """The flight is over when this one ends."""


class Plan:
    """Holds the flight's ROS domain until `release`."""

    def __init__(self, graph: Graph, options: Options) -> None:
        self._graph, self._options = graph, options
        self._claim = Claim(sorted({node.namespace for node in graph.nodes}))
        self.release = self._claim.release
        self.environment = {
            **confinement(os.environ),
            "ROS_DOMAIN_ID": str(self._claim.domain),
            # So that `python3` in a user's command is the one that has rclpy.
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]),
        }
        self.clock_topic = "/clock" if self._claim.has_clock else f"/{graph.path('clock')}"

    def processes(self, directory: Path) -> list[Process]:
        graph, options = self._graph, self._options
        shared = ["--run", str(directory.resolve()), "--speed", repr(options.speed), "--clock", self.clock_topic]
        shared += ["--parent", str(os.getpid())]
        shared += [f"--{flag}" for flag in ("paused", "foxglove", "progress") if getattr(options, flag)]
        users = [Process(node.name, None, node.external) for node in graph.nodes if node.external]
        if not options.processes:
            return [Process("graph", "graph", shared, records=True), *users]

        ours = [(node.name, node.block.name) for node in graph.nodes if node.external is None]
        ours += [(graph.path(name), name) for name in ("recorder", "viewer")]
        return users + [
            Process(name, kind if kind in EXECUTABLES else "graph", [*shared, "--node", name], kind == "recorder")
            for name, kind in ours
        ]


def problem_with(process: Process, status: int, directory: Path) -> str | None:
    """What broke the run, given that this process ended before the recorder, or is the recorder."""
    if status == 0 and process.executable:
        return None
    with suppress(OSError):
        if reported := (directory / PROBLEM_FILE).read_text(encoding="utf-8").strip():
            return reported
    who = "the process of the composed graph" if process.name == "graph" else f"node {process.name}"
    return f"{who} died: " + (
        f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"exit status {status}"
    )
