"""Ctrl-C and termination as flags, so that a flight ends between ticks and closes its bag."""

import ctypes
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

_PR_SET_PDEATHSIG = 1
_prctl = getattr(ctypes.CDLL(None), "prctl", lambda *arguments: 0)


def end_with_parent() -> None:
    """Ask Linux to send this process SIGTERM when its parent ends, even by `kill -9`."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


@dataclass
class Interruption:
    since: float | None = None
    """When the first signal came, on the monotonic clock."""
    urgent: bool = False
    """Whether SIGTERM came, in which case the graph is not left to drain."""
    raises: bool = False
    """While it is set, the next signal also raises KeyboardInterrupt, which ends a long wait."""

    def note(self, number: int, frame: Any) -> None:
        self.since = self.since or time.monotonic()
        self.urgent |= number == signal.SIGTERM
        if self.raises:
            self.raises = False
            raise KeyboardInterrupt


@contextmanager
def interruptible() -> Iterator[Interruption]:
    """Catch signals into an Interruption. Repeated ones do no harm: `ros2 launch` can send two."""
    interruption = Interruption()
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if in_main_thread else ()
    before = {
        number: signal.signal(number, interruption.note)
        for number in numbers
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP
    }
    try:
        yield interruption
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def deferring() -> Iterator[None]:
    """Hold a signal back until the block ends. In a hook of `fork`, Python would drop its KeyboardInterrupt."""
    with interruptible() as held:
        yield
    if held.since:
        signal.raise_signal(signal.SIGTERM if held.urgent else signal.SIGINT)


def interrupted() -> bool:
    """Return whether the present `interruptible` has had a signal. An inlet that holds up its engine asks this."""
    interruption = getattr(signal.getsignal(signal.SIGINT), "__self__", None)
    return isinstance(interruption, Interruption) and interruption.since is not None
