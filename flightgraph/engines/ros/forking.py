"""Gives each node a process of its own, by forking one that has loaded what they all need.

Starting Python and loading the graph would otherwise be most of a flight's start, once for each node.
DDS has threads, which no fork survives, so it starts only in the children.
"""

import ctypes
import gc
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from flight_core.errors import BrokenRunError
from flightgraph.base.interruption import Interruption, end_with_parent
from flightgraph.engines.ros.plan import Process, leave_reason, problem_with

_POLL_S = 0.02
_PATIENCE_S = 1.5
"""How long a node has to end after SIGTERM. Whoever started this process allows it longer."""
_ARGUMENTS_IN_STAT = slice(45, 47)
"""The fields of /proc/self/stat, after the name, that give the addresses of the command line."""


def _show_as(name: str) -> None:
    """Name this process after its node in `ps`, `pgrep` and `top`, as setproctitle does."""
    with suppress(OSError, ValueError):
        Path("/proc/self/comm").write_bytes(name.rpartition("/")[2].encode())
        start, end = map(int, Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[_ARGUMENTS_IN_STAT])
        if len(title := f"flightgraph node {name}\0".encode()) < end - start:
            # If the last byte is not zero, Linux shows the text up to the first that is.
            ctypes.memmove(start, title.ljust(end - start), end - start)


def _skip_inherited_exit_handlers() -> None:
    """End this process before the C exit handlers from before the fork. Python's and later ones still run.

    LTTng starts threads as ROS loads it, and may crash at exit when it cancels those, which a fork has lost.
    """
    libc = ctypes.CDLL(None)
    libc.on_exit(libc["_exit"], None)


def _reaped(children: dict[int, Process]) -> list[tuple[Process, int]]:
    """Remove the children that have ended, and return each with its status. Those that were killed come first."""
    waits = [os.waitpid(pid, os.WNOHANG) for pid in children]
    ended = [(children.pop(pid), os.waitstatus_to_exitcode(status)) for pid, status in waits if pid]
    return sorted(ended, key=lambda each: each[1])


def _end(children: dict[int, Process]) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    for pid in children:
        os.kill(pid, signal.SIGTERM)
    while children and time.monotonic() < deadline:
        time.sleep(_POLL_S)
        _reaped(children)
    for pid in children:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _outlive(children: dict[int, Process], directory: Path, interruption: Interruption) -> int:
    """Wait for the recorder to end or a node to fail, pass Ctrl-C on, and return the exit status."""
    told = False
    while not interruption.urgent:
        ended = _reaped(children)
        for process, status in ended:
            if problem := problem_with(process, status, directory):
                if not leave_reason(directory, problem):
                    raise BrokenRunError(problem)
                return BrokenRunError.exit_status
        if any(process.records for process, _ in ended):
            return 0
        if interruption.since and not told:
            told = True
            for pid in children:
                os.kill(pid, signal.SIGINT)
        time.sleep(_POLL_S)
    return BrokenRunError.exit_status


def fork_each(processes: Sequence[Process], directory: Path, interruption: Interruption) -> Process | int:
    """In each child, return which process it is. In this one, return an exit status once all have ended."""
    sys.stdout.flush()
    gc.freeze()  # A collection would write to every object, and so copy the pages that the processes share.
    parent = os.getpid()
    children: dict[int, Process] = {}
    try:
        for process in processes:
            try:
                pid = os.fork()
            except OSError as error:
                raise BrokenRunError(f"node {process.name} did not start: {error.strerror}") from None
            if not pid:
                end_with_parent()
                _skip_inherited_exit_handlers()
                _show_as(process.name)
                return process if os.getppid() == parent else BrokenRunError.exit_status
            children[pid] = process
        return _outlive(children, directory, interruption)
    finally:
        if os.getpid() == parent:
            _end(children)
