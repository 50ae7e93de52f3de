"""A block that listens to the outside in a way of its own, such as a socket.

Its host opens the inlet, and gives what that takes as `inputs.outside`. Like a sampled block it
never waits, and a replay takes its outputs as recorded. A flight that has one is paced.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from flight_core.block import Block, Setup

Subscribe = Callable[[str, str, Callable[[bytes], None]], Any]
"""Takes a message type, a topic, and what to call with each serialised message. Only ROS hosts have one."""


class Inlet(Protocol):
    def take(self, tick: int) -> Any: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Listener(Block):
    open: Callable[[Setup, Subscribe | None], Inlet] = field(kw_only=True)
    paced: bool = field(default=True, kw_only=True)
    """False if the sender keeps our clock, so that the flight may go flat out."""
