"""A pool of forked processes, each with a pipe of its own.

It has no thread and no lock. ProcessPoolExecutor has both, and its shutdown could hang after Ctrl-C.
"""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from flightgraph.base.imports import calm_collector
from flightgraph.base.interruption import deferring, end_with_parent


def _work(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    end_with_parent()
    calm_collector()
    while True:
        function, arguments = pipe.recv()
        try:
            pipe.send((function(*arguments), None))
        except (Exception, SystemExit) as error:
            pipe.send((None, error))


@dataclass
class Job:
    pool: "Pool"
    call: tuple[Callable[..., Any], tuple[Any, ...]]
    reply: tuple[Any, BaseException | None] | None = None

    def result(self) -> Any:
        """Wait for what the call returns or raises. Raises BrokenExecutor if a worker has ended."""
        self.pool.exchange(0.0)
        while self.reply is None:
            self.pool.exchange(None)
        if self.reply[1] is not None:
            raise self.reply[1]
        return self.reply[0]


class Pool:
    """Its workers are forked at the first job, and have one job at a time."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._processes: list[Any] = []
        self._idle: list[Connection] = []
        self._busy: dict[Any, Job] = {}
        self._waiting: deque[Job] = deque()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Job:
        while len(self._processes) < self._count:
            with deferring():
                ours, theirs = multiprocessing.Pipe()
                (process := multiprocessing.get_context("fork").Process(target=_work, args=(theirs,))).start()
                theirs.close()
                self._processes.append(process)
                self._idle.append(ours)
        self._waiting.append(job := Job(self, (function, arguments)))
        self.exchange(0.0)
        return job

    def exchange(self, timeout_s: float | None) -> None:
        """Take the replies that come within this time, and hand out jobs. A signal never cuts a message short."""
        ready: list[Any] = wait(list(self._busy), timeout_s)
        with deferring():
            try:
                for pipe in ready:
                    self._busy[pipe].reply = pipe.recv()
                    del self._busy[pipe]
                    self._idle.append(pipe)
                while self._idle and self._waiting:
                    self._idle[-1].send(self._waiting[0].call)
                    self._busy[self._idle.pop()] = self._waiting.popleft()
                return
            except (EOFError, OSError):
                pass
        raise BrokenExecutor("its process ended abruptly")

    def close(self) -> None:
        """End the workers at once. A job that is still running may take minutes, and nobody waits for its result."""
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.join()
        for pipe in (*self._idle, *self._busy):
            pipe.close()
