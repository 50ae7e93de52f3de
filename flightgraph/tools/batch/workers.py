"""Runs jobs in this process, in local processes or on a Dask cluster, and gives their results in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import closing, contextmanager
from typing import Any

from flight_core.errors import BrokenRunError, InputError
from flightgraph.base.document import whole
from flightgraph.tools.batch.pool import Pool

MAX_JOBS = 1024

Map = Callable[[Callable[..., Any], Iterable[tuple[Any, ...]]], Iterator[Any]]
"""Calls a function on each tuple of arguments. It reads only a few jobs ahead, so memory stays flat."""


class WorkerLostError(BrokenRunError):
    """The results given before it are sound."""


def _windowed(submit: Callable[..., Any], ahead: Callable[[], int], lost: tuple[type[BaseException], ...]) -> Map:
    def run(function: Callable[..., Any], jobs: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        pending: deque[Any] = deque()
        window = ahead()
        try:
            for arguments in jobs:
                pending.append(submit(function, *arguments))
                if len(pending) >= window:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except lost as error:
            raise WorkerLostError(f"a worker was lost ({str(error).rstrip('.')})") from None

    return run


@contextmanager
def _cluster(address: str) -> Iterator[Map]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask: run `pip install '.[dask]'` in the checkout") from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        yield _windowed(
            lambda function, *arguments: client.submit(function, *arguments, pure=False),
            lambda: 3 * max(sum(client.nthreads().values()), 1),
            (KilledWorker, CancelledError, OSError),
        )


def job_count(jobs: int | None) -> int:
    """Return the checked number of processes, by default one for each core."""
    return whole("--jobs", len(os.sched_getaffinity(0)) if jobs is None else jobs, 1, MAX_JOBS)


@contextmanager
def workers(jobs: int | None, scheduler: str | None) -> Iterator[Map]:
    """Start the workers. Local processes are forked, so what is compiled beforehand is theirs too.

    Threads would do for the flights, which release the GIL, but building worlds and routes holds it.
    """
    count = job_count(jobs)
    if scheduler:
        with _cluster(scheduler) as run:
            yield run
    elif count == 1:
        yield lambda function, calls: (function(*arguments) for arguments in calls)
    else:
        with closing(Pool(count)) as pool:
            yield _windowed(pool.submit, lambda: 3 * count, (BrokenExecutor,))
