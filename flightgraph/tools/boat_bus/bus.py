"""A python-can bus that never makes its user wait, and that an error does not end."""

import logging
import math
import select
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple

import can

from flight_core.errors import InputError, known
from flightgraph.features.boat.can_log import CHANNEL
from flightgraph.features.boat.frames import FrameClassifier
from foil_control.codec import BITRATE, message

LATE_S = 0.1
"""A frame that may have waited longer than this is counted, and not used."""
_MOST_READING_S = 0.01
"""The longest that one call reads, so that a flood of frames cannot hold up those that we send."""
_SEND_WAITS_S = 0.005
_MOST_AT_ONCE = 2000
"""The most frames read in one call. A saturated 1 Mbit/s bus carries about 400 frames in 20 ms."""
_MOST_UNWRITTEN = 500_000


class Address(NamedTuple):
    interface: str
    channel: str
    bitrate: int = BITRATE


class Arrival(NamedTuple):
    name: str
    data: bytes
    at: float
    """The arrival on the reader's clock. Where the interface does not say, the earliest that it can have come."""


def _descriptor_of(bus: can.BusABC) -> int | None:
    """Return the file that the interface reads from, if it has one."""
    with suppress(NotImplementedError, can.CanError):
        if (descriptor := bus.fileno()) >= 0:
            return descriptor
    return None


class Bus:
    def __init__(self, address: Address, sends: Iterable[str]) -> None:
        """Open the bus for sending only the frames in `sends`. python-can's own configuration files are not read."""
        interface = known(address.interface, sorted(can.VALID_INTERFACES), "interface")
        if not address.channel.strip():
            raise InputError("--channel is empty; name one, such as can0")
        if address.bitrate <= 0:
            raise InputError(f"--bitrate must be above 0; the boat's is {BITRATE}")
        channel = int(address.channel) if address.channel.isdecimal() else address.channel
        logging.getLogger("can").setLevel(logging.ERROR)
        try:
            self._bus = can.Bus(channel, interface, ignore_config=True, bitrate=address.bitrate)
        except Exception as error:  # Each interface's driver fails in its own way.
            raise InputError(f"cannot open {interface} channel {address.channel!r}: {error}") from None
        self._sends = {message(name).frame_id: name for name in sends}
        self._descriptor = _descriptor_of(self._bus)
        self._emptied_at = -math.inf
        self._unacknowledged = 0
        self.classifier = FrameClassifier()
        self.sent: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
        self.tap: Callable[[can.Message], None] = lambda frame: None

    def _note(self, action: str, error: Exception) -> None:
        if not self.errors[action]:
            with suppress(OSError):
                print(f"flightgraph: cannot {action}: {error}; it keeps trying", file=sys.stderr)
        self.errors[action] += 1

    def _drained(self, clock: Callable[[], float]) -> Iterator[tuple[can.Message, float]]:
        """Yield the frames that wait, each with when it arrived.

        No frame does not mean that none waits: a serial adapter gives None for each acknowledgement of ours.
        So the bus is empty when its file has nothing to read, or without a file, after more Nones than we sent frames.
        """
        earliest, until = self._emptied_at, clock() + _MOST_READING_S
        spare_nones, self._unacknowledged = self._unacknowledged, 0
        for _ in range(_MOST_AT_ONCE):
            asked_at, asked_on = clock(), time.time()
            if asked_at > until:
                return
            try:
                frame = self._bus.recv(0.0)
            except Exception as error:  # A serial adapter's driver raises ValueError, among others, on line noise.
                self._note("receive", error)
                if self._descriptor is None or not isinstance(error, ValueError | IndexError):
                    self._forget_partial_frame()
                    return
                frame = None
            if frame is None:
                spare_nones -= 1
            else:
                # A stamp counts only if it can be an arrival. Others are the time of reading, or an adapter's own.
                stamped_at = asked_at - (asked_on - frame.timestamp)
                yield frame, stamped_at if earliest <= stamped_at <= asked_at else earliest
            checked_at = clock()
            if spare_nones < 0 if self._descriptor is None else not select.select([self._descriptor], [], [], 0.0)[0]:
                self._emptied_at = checked_at
                return

    def _forget_partial_frame(self) -> None:
        """Flush the slcan driver, which keeps a byte that is no text and would fail on it with every later frame."""
        if flush := getattr(self._bus, "flush", None):
            with suppress(can.CanError, OSError):
                flush()

    def received(self, clock: Callable[[], float] = time.monotonic) -> Iterator[Arrival]:
        """Yield the boat's frames that have arrived lately. Some interfaces echo our own, which are left out."""
        for frame, arrived_at in self._drained(clock):
            if frame.arbitration_id in self._sends and not (
                frame.is_extended_id or frame.is_remote_frame or frame.is_error_frame
            ):
                continue
            age_s = clock() - arrived_at
            frame.timestamp = time.time() - (age_s if math.isfinite(age_s) else 0.0)  # The clock of sent frames.
            self.tap(frame)
            if name := self.classifier.name_of(frame, late=age_s > LATE_S):
                yield Arrival(name, bytes(frame.data), arrived_at)

    def send(self, frames: Iterable[can.Message]) -> bool:
        """Send the frames, and return whether the interface took them all."""
        failures = self.errors["send"]
        for frame in frames:
            name = self._sends[frame.arbitration_id]
            self._unacknowledged += 1
            try:
                self._bus.send(frame, _SEND_WAITS_S)
            except Exception as error:
                self._note("send", error)
            else:
                self.sent[name] += 1
                self.tap(frame)
        return self.errors["send"] == failures

    def close(self) -> None:
        with suppress(can.CanError, OSError):  # An adapter that was unplugged cannot be told to close.
            self._bus.shutdown()

    def counts(self) -> dict[str, Any]:
        read, ignored = self.classifier.known, self.classifier.ignored
        counters = {"read": read, "ignored": ignored, "sent": self.sent, "errors": self.errors}
        return {key: dict(sorted(counter.items())) for key, counter in counters.items()}

    def __str__(self) -> str:
        failures = (f"failed to {action} {count:,} times" for action, count in self.errors.items())
        return "; ".join([str(self.classifier), *failures])


@contextmanager
def logging_to(path: Path) -> Iterator[Callable[[can.Message], None]]:
    """Write a candump log from a thread, so that a slow or full disk costs only the log."""
    queue: SimpleQueue[can.Message | None] = SimpleQueue()

    def write() -> None:
        try:
            with path.open("x", encoding="ascii", buffering=1) as file:
                log = can.CanutilsLogWriter(file, CHANNEL)
                while (frame := queue.get()) is not None:
                    frame.channel = None
                    log.on_message_received(frame)
        except OSError as error:
            print(f"flightgraph: cannot write {path}: {error.strerror}; control goes on without it", file=sys.stderr)

    thread = Thread(target=write, daemon=True)
    thread.start()
    try:
        yield lambda frame: queue.put(frame) if thread.is_alive() and queue.qsize() < _MOST_UNWRITTEN else None
    finally:
        queue.put(None)
        thread.join()
