"""The processes of a flight. `flightgraph fly` and the launch files both start what this lists."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from flightgraph.base.options import Options
from flightgraph.engines.ros.network import Claim, confinement
from flightgraph.features.catalog import CATALOG
from flightgraph.graph.model import Graph, Node

PROBLEM_FILE = "error.txt"
BLOCK_EXECUTABLES = ("gateway", *dict.fromkeys(wire.block.name for wires in CATALOG.wires.values() for wire in wires))
EXECUTABLES = (*BLOCK_EXECUTABLES, "recorder", "viewer", "player", "graph")
_FORKING = "the process that started the nodes"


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
        domain = {"ROS_DOMAIN_ID": str(self._claim.domain)}
        self.environment = {
            **confinement({**os.environ, **domain}),
            **domain,
            # So that `python3` in a user's command is the one that has rclpy.
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]),
        }
        self.clock_topic = "/clock" if self._claim.has_clock else f"/{graph.namespace or 'flight'}/clock"
        if not self._claim.has_clock:
            print(f"Another flight publishes /clock, so this one's clock is {self.clock_topic}", file=sys.stderr)

    def _command_of(self, node: Node) -> list[str]:
        """Return an external node's command, with its namespace and clock, unless it names a namespace itself."""
        command = node.external or []
        rules = [f"__ns:=/{node.namespace}"] * bool(node.namespace)
        rules += [f"/clock:={self.clock_topic}"] * bool(node.namespace and not self._claim.has_clock)
        if not rules or any("__ns:=" in word for word in command):
            return command
        return [*command, "--ros-args", *(word for rule in rules for word in ("-r", rule))]

    def processes(self, directory: Path, may_fork: bool = True) -> list[Process]:
        """Return what to start. For a process for each node, that is one which forks them, where it can."""
        graph, options = self._graph, self._options
        shared = ["--run", str(directory.resolve()), "--speed", repr(options.speed), "--clock", self.clock_topic]
        shared += ["--parent", str(os.getpid())]
        shared += [f"--{flag}" for flag in ("paused", "foxglove", "progress") if getattr(options, flag)]
        users = [Process(node.name, None, self._command_of(node)) for node in graph.nodes if node.external]
        if not options.processes:
            return [Process("graph", "graph", shared, records=True), *users]
        # A user's file may start threads when it is imported, and a forked process would lack them.
        if may_fork and not graph.scenario.code_files:
            return [Process(_FORKING, "graph", [*shared, "--processes"], records=True), *users]
        return users + node_processes(graph, shared)


def node_processes(graph: Graph, shared: Sequence[str] = ()) -> list[Process]:
    ours = [(node.name, node.block.name) for node in graph.nodes if node.external is None]
    ours += [(graph.path(name), name) for name in ("recorder", "viewer")]
    return [
        Process(name, kind if kind in EXECUTABLES else "graph", [*shared, "--node", name], kind == "recorder")
        for name, kind in ours
    ]


def leave_reason(directory: Path, reason: object) -> bool:
    """For whoever started us. The first reason stands: later ones are usually its consequences."""
    try:
        with (directory / PROBLEM_FILE).open("x", encoding="utf-8") as file:
            file.write(f"{reason}\n")
    except OSError as failure:
        return isinstance(failure, FileExistsError)
    return True


def problem_with(process: Process, status: int | None, directory: Path) -> str | None:
    """What broke the run, given that this process ended before the recorder, or is the recorder."""
    if status is None:
        return f"node {process.name} did not start"
    if status == 0 and process.executable:
        return None
    with suppress(OSError):
        if reported := (directory / PROBLEM_FILE).read_text(encoding="utf-8").strip():
            return reported
    who = {"graph": "the process of the composed graph", _FORKING: _FORKING}.get(process.name, f"node {process.name}")
    return f"{who} died: " + (
        f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"exit status {status}"
    )
