"""The rows of a feature's wiring table: blocks that it inserts, and changes to those of other features."""

from collections.abc import Callable
from typing import NamedTuple

from flight_core.block import Block
from flightgraph.scenario.model import Craft

WORLD, ODOM, BODY = "map", "odom", "base_link"
"""The frames of REP-105. Each vehicle has its own `odom`, in which it senses its state."""
EVENTS = "gateway/events"
TRUTH = "ground_truth/odom"
HEALTH_TOPIC = "diagnostics"
HEALTHY = "/healthy"
"""A topic that has a fault is first published with this suffix."""
SCORE = "batch score"
"""The block and topic that only batches have. It is no ROS name, so nothing of a user's can have it."""
REQUESTS = "/requests"
"""The gateway takes a block's events on a topic with this ending as requests for that block's vehicle."""

Topics = dict[str, tuple[str, str]]
"""Each topic's frame and meaning."""


class Wire(NamedTuple):
    block: Block
    topics: dict[str, str]
    """By port. An input whose topic has no producer reads the unset sample. A leading slash leaves the vehicle."""
    delayed: tuple[str, ...] = ()
    """Inputs that close a loop, and so read the newest sample before this tick."""
    used: Callable[[Craft], bool] = lambda craft: True
    fitted: Callable[["Wire", Craft], "Wire"] = lambda wire, craft: wire
    """Gives this row for one vehicle, where its block or topics depend on what the scenario says."""
    informed: Callable[["Wire", Craft], "Wire"] = lambda wire, craft: wire
    """Like `fitted`, but called last, for a block that needs the parameters of all the vehicle's other blocks."""
    optional: tuple[str, ...] = ()
    """Inputs that read the unset sample if their topic carries another signal."""


class Change(NamedTuple):
    """A feature's change to a wire that it does not own. Two that change the same port, or the block, are refused."""

    node: str
    used: Callable[[Craft], bool]
    topics: dict[str, str] = {}
    block: Callable[[Craft], Block] | None = None


class Removal(NamedTuple):
    """Takes out the wires of the features before this one, except the `kept` ones, or else `only` some."""

    used: Callable[[Craft], bool]
    kept: tuple[str, ...] = ()
    only: tuple[str, ...] = ()

    def takes(self, node: str) -> bool:
        return node in self.only if self.only else node not in self.kept
