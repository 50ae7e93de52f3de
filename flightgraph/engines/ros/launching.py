"""What the launch files do, apart from talking to `launch`: so that it is tested where that is absent."""

import atexit
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Mapping, Set
from contextlib import suppress
from pathlib import Path
from typing import Any

from flight_core.errors import BrokenRunError, InputError, known
from flightgraph.base.arguments import overrides_from
from flightgraph.base.document import parse
from flightgraph.base.options import Options
from flightgraph.engines import finish
from flightgraph.engines.ros.plan import Plan, Process, problem_with
from flightgraph.features.catalog import load_graph
from flightgraph.graph.model import Graph
from flightgraph.runs.folder import create_run
from flightgraph.runs.summary import exit_status
from flightgraph.viewing.layouts import rviz_layout

ARGUMENTS = {
    "out": ("", "A new folder for the run; by default one under runs/"),
    "speed": ("1", "1 is real time, 0 is as fast as it goes"),
    "composed": ("true", "All nodes in one process; false gives each its own"),
    "namespace": ("", "Of all nodes and topics, within a pushed namespace"),
    "rviz": ("false", "Open rviz2"),
    "foxglove": ("false", "Serve the flight at ws://127.0.0.1:8765"),
    "paused": ("false", "Wait for the step or resume service"),
    "seed": ("", "Replaces the scenario's"),
    "params_file": ("", "Replaces the scenario's; a ROS parameter file will do"),
    "set": ("", "KEY=VALUE pairs with spaces between them, as for `fly --set`"),
    "shutdown": ("true", "End the launch when the flight ends; false leaves the rest of it running"),
}
"""Each one's default and meaning. Every launch file also has `scenario`."""
READ_LATER = ("emulate_tty", "sigterm_timeout", "sigkill_timeout")
"""Settings that `launch` reads when a process starts or ends, which is after the include."""
_SETTINGS = ("ros_namespace", "launch-prefix", "launch-prefix-filter", *READ_LATER)
_BRACKETED = re.compile(r"""(?<!\S)[\w.]+=[\[{].*?[\]}](?=\s+["']?[\w.]+=|\s*$)""")
"""A pair whose quotes are YAML's own."""
_failures: list[int] = []


def words_of(line: str) -> list[str]:
    """KEY=VALUE pairs. A value may have spaces, as in `goal=[5, 0, 3]`."""
    try:
        words = shlex.split(_BRACKETED.sub(lambda pair: shlex.quote(pair[0]), line))
    except ValueError as error:
        raise InputError(f"set: {error}") from None
    pairs: list[str] = []
    for word in words:
        pairs.append(word if "=" in word or not pairs else f"{pairs.pop()} {word}")
    return pairs


def arguments_of(
    declared: Mapping[str, tuple[str, str]], table: Mapping[str, Any], given: Set[str], handed_down: Set[str]
) -> tuple[dict[str, str], list[str]]:
    """Return a launch file's arguments, and a note on each value that has no effect.

    `table` has the arguments of every file in the launch. Only the names `given` or `handed_down` are for this one.
    """
    defaults = {name: default for name, (default, _) in declared.items()}
    own = defaults | {name: table[name] for name in (*given, *handed_down, *_SETTINGS) if name in table}
    notes = [
        f"Warning: {name}:= has no effect; this launch file takes {', '.join(declared)}"
        for name in sorted(given - {*declared, *_SETTINGS})
    ]
    return own, notes + [
        f"{name}:={table[name]} belongs to another launch file; to use it here, pass it to flightgraph's include"
        for name in declared
        if table.get(name, own[name]) != own[name]
    ]


def is_true(given: Mapping[str, str], name: str) -> bool:
    return known(given[name], ("true", "false", "1", "0"), f"value of {name}") in ("true", "1")


def wants_rviz(given: Mapping[str, str]) -> bool:
    if is_true(given, "rviz") and not shutil.which("rviz2"):
        raise InputError("rviz:=true needs rviz2; install it, or use foxglove:=true")
    return is_true(given, "rviz")


def rviz_arguments(graph: Graph, plan: Plan) -> list[str]:
    """For rviz2, on simulated time. The layout's topics are relative, so they follow the namespace."""
    with tempfile.NamedTemporaryFile("w", prefix="flightgraph-", suffix=".rviz", delete=False) as layout:
        atexit.register(Path(layout.name).unlink, missing_ok=True)
        layout.write(rviz_layout(graph))
    remappings = ["-r", f"__ns:=/{graph.namespace}", "-r", f"/clock:={plan.clock_topic}"]
    return ["-d", layout.name, "--ros-args", *remappings, "-p", "use_sim_time:=true"]


def _leave(status: int) -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)


def exit_with(status: int) -> None:
    """`ros2 launch` has no way to be told its exit status, so this replaces it once launch has shut down.

    Of several flights, the first that fails gives it.
    """
    if status and not _failures and Path(sys.argv[0]).name == "ros2":
        _failures.append(status)
        atexit.register(_leave, status)


class LaunchedFlight:
    """Checks the arguments, makes the run's folder, and concludes the run at the end."""

    def __init__(self, given: Mapping[str, str]) -> None:
        overrides = overrides_from(words_of(given["set"]))
        overrides |= {key: given[key] for key in ("namespace", "params_file") if given[key]}
        overrides |= {"seed": parse(given["seed"])} if given["seed"] else {}
        own = str(overrides.get("namespace", ""))
        if (pushed := given.get("ros_namespace", "").strip("/")) and not own.startswith("/"):
            overrides["namespace"] = f"{pushed}/{own}".rstrip("/")
        self.shuts_down = is_true(given, "shutdown")
        flags = {name: is_true(given, name) for name in ("composed", "foxglove", "paused")}
        options = Options("ros", parse(given["speed"]), not flags["composed"], flags["foxglove"], flags["paused"])
        rviz = wants_rviz(given)
        graph = load_graph(given["scenario"], overrides)
        self.plan = Plan(graph, options.checked())
        self.directory = create_run(graph, given["out"])
        self.processes = self.plan.processes(self.directory, may_fork=not given.get("launch-prefix"))
        self.rviz = rviz_arguments(graph, self.plan) if rviz else None
        self._problem: str | None = None
        self._running, self.is_over = list(self.processes), False

    def ended(self, process: Process, status: int | None) -> tuple[list[Process], str]:
        """Return the processes to stop now, and what to tell the user. One that never started has no status.

        After a whole flight ours end by themselves. Signalling one just then could reap it, and launch would report
        that it died with exit code 255. Concluding a long flight takes time, so that waits until all have gone.
        """
        self._running.remove(process)
        to_stop = []
        if not self.is_over:
            self._problem = problem_with(process, status, self.directory)
            self.is_over = process.records or self._problem is not None
            to_stop = [each for each in self._running if self._problem or (process.records and not each.executable)]
        if self._running:
            return to_stop, ""
        self.plan.release()
        try:
            run = finish.conclude(self.directory, self._problem)
        except BrokenRunError as error:
            exit_with(BrokenRunError.exit_status)
            return [], str(error)
        exit_with(exit_status(run.summary))
        return [], finish.closing_text(run)
