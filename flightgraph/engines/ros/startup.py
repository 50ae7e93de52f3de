"""A setting of a node's process that shortens the way of a message from one process to the next."""

import os
from contextlib import suppress


def wake_without_preempting() -> None:
    """Have this process, and the threads and processes that it starts, wait for a free core when woken.

    A DDS thread that a message wakes would otherwise displace its sender, which often holds a lock that it needs.
    This suits a flight that runs flat out. A paced one has idle cores, and must not wait behind other programs.
    """
    with suppress(AttributeError, OSError):
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
