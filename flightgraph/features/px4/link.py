"""The TCP server that PX4 connects to, and the lockstep over it.

PX4 boots on our clock and says nothing meanwhile, so until its first controls the samples go out in
real time. From then on each sample waits for its answer.
"""

import os
import select
import socket
import sys
import time
from collections.abc import Iterable
from typing import Any

from flight_core.errors import BrokenRunError, InputError
from flightgraph.base.interruption import interrupted
from flightgraph.features.px4 import hil
from flightgraph.features.px4.bridge_config import Bridge

_POLL_S = 0.05
_TRIES = 30
"""PX4 may skip an answer, and then waits for us. So the next sample goes out after this share of the timeout."""
_MOST_BYTES = 65_536


def listen(bridge: Bridge) -> socket.socket:
    try:
        return socket.create_server((bridge.host, bridge.port))
    except OSError as error:
        raise InputError(
            f"px4: cannot listen on {bridge.host}:{bridge.port}: {os.strerror(error.errno or 0)}; "
            "end the simulator that does, or choose another with --host and --port"
        ) from None


class Link:
    """The inlet of the `px4` block. It takes one connection: a PX4 that starts again needs a new flight."""

    def __init__(self, bridge: Bridge) -> None:
        from pymavlink.dialects.v20 import common  # Slow to import.

        self.mav = common.MAVLink(None, srcSystem=1, srcComponent=200)
        self.mav.robust_parsing = True
        self.latest: hil.Controls | None = None
        self.gone = False
        self._bridge = bridge
        self._socket = listen(bridge)
        self._connected = False
        self._silent_s = 0.0
        self._lag_us = 0
        """How far an answer's time is behind its sample's, for a PX4 that counts from its own start."""

    def take(self, tick: int) -> "Link":
        return self

    def close(self) -> None:
        self._socket.close()

    def broken(self, reason: str) -> BrokenRunError:
        """Hang up and return the error to raise, since no host closes the inlets of a run that breaks."""
        self.close()
        return BrokenRunError(reason)

    def _readable(self, seconds: float) -> bool:
        return bool(select.select([self._socket], [], [], max(min(seconds, _POLL_S), 0.0))[0])

    def _accept(self) -> None:
        print(f"Waiting for PX4 on tcp://{self._bridge.host}:{self._bridge.port}", file=sys.stderr, flush=True)
        while not self._readable(_POLL_S):
            if interrupted():
                raise self.broken("interrupted before PX4 connected")
        with self._socket as server:
            self._socket = server.accept()[0]
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.settimeout(self._bridge.timeout)
        self._connected = True

    def _send(self, messages: Iterable[Any]) -> None:
        data = b""
        for message in messages:
            data += message.pack(self.mav)
            self.mav.seq = (self.mav.seq + 1) % 256
        self._socket.sendall(data)

    def _receive(self) -> list[hil.Controls]:
        if not (data := self._socket.recv(_MOST_BYTES)):
            raise ConnectionResetError
        messages = self.mav.parse_buffer(data) or ()
        return [hil.controls(each) for each in messages if each.get_type() == "HIL_ACTUATOR_CONTROLS"]

    def _patience_s(self, due: bool) -> float:
        waits = due and self.latest is not None and self.latest.lockstep
        return self._bridge.timeout / _TRIES if waits else 1.0 / self._bridge.rate

    def _answer(self, time_us: int, due: bool) -> hil.Controls | None:
        """Wait for the newest controls. One that is late for an earlier sample does not end the wait."""
        answer, booting, started = None, self.latest is None, time.monotonic()
        while True:
            if self._readable(started + self._patience_s(due) - time.monotonic()):
                for answer in self._receive():
                    self.latest = answer
                if answer and time_us - answer.time_us <= self._lag_us:
                    break
            if time.monotonic() >= started + self._patience_s(due) or interrupted():
                break
        if answer and (booting or time_us - answer.time_us < self._lag_us):
            self._lag_us = max(time_us - answer.time_us, 0)
        self._silent_s = 0.0 if answer else self._silent_s + time.monotonic() - started
        return answer

    def exchange(self, time_us: int, messages: Iterable[Any], due: bool) -> hil.Controls | None:
        """Send one sample. `due` says that it holds the IMU, without which PX4 makes no controls."""
        if self._socket.fileno() < 0:  # A host closes its inlet before the last tick.
            return None
        if not self._connected:
            self._accept()
        try:
            self._send(messages)
            answer = self._answer(time_us, due)
        except OSError:
            self.gone = True
            self.close()
            if (self.latest is None or self.latest.armed) and not interrupted():
                when = "while it was armed" if self.latest else "before it sent any controls"
                raise self.broken(f"the connection to PX4 ended {when}; see its console") from None
            return None
        if self._silent_s >= self._bridge.timeout:
            raise self.broken(
                f"PX4 has sent no controls for {self._bridge.timeout:g} s; see its console, or raise px4.timeout"
            )
        return answer
