"""Settings of a node's process that shorten its start, and the way of a message from one process to the next."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def quick_imports() -> Iterator[None]:
    """Import without the two costs that do no work. Enter it before NumPy is imported.

    OpenBLAS's idle threads would each spin for 0.1 s before they sleep. Their number stays, and so do the results.
    The collector would look through the modules again and again, though they stay to the end.
    """
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def wake_without_preempting() -> None:
    """Have this process, and the threads and processes that it starts, wait for a free core when woken.

    A DDS thread that a message wakes would otherwise displace its sender, which often holds a lock that it needs.
    This suits a flight that runs flat out. A paced one has idle cores, and must not wait behind other programs.
    """
    with suppress(AttributeError, OSError):
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
