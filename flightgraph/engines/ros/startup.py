"""Shortens the start of a node's process. With a process for each node, a flight waits for all of them."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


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
