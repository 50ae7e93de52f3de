"""Shortens the start of a command."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def calm_collector() -> None:
    """Have the collector pass over all that is loaded now, and run seldom enough that most objects die without it."""
    gc.freeze()
    gc.set_threshold(20_000)


@contextmanager
def quick_imports() -> Iterator[None]:
    """Import without the two costs that do no work. A program that has imported NumPy already is left as it is.

    OpenBLAS's idle threads would each spin for 0.1 s before they sleep. Their number stays, and so do the results.
    The collector would look through the modules again and again, though they stay to the end. Afterwards it runs
    less often, for the sake of those that load later.
    """
    if "numpy" in sys.modules:
        yield
        return
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    gc.disable()
    try:
        yield
    finally:
        calm_collector()
        gc.enable()
