"""A row of a vehicle's wiring table."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from flight_core.block import Block
from flight_core.parameters import Parameter
from flightgraph.scenario.model import Craft

WORLD, BODY = "map", "base_link"
EVENTS = "gateway/events"
TRUTH = "ground_truth/odom"
HEALTH_TOPIC = "diagnostics"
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
    """This row for one vehicle, where its block or topics depend on what the scenario says."""
    informed: Callable[["Wire", Craft, Mapping[str, Parameter]], "Wire"] = lambda wire, craft, declared: wire
    """The same, for a block that needs to know all the parameters of the vehicle's other blocks."""
    borrowed: tuple[Parameter, ...] = ()
    """Parameters that it reads from a later row. Lists have them at that row, so a config slot keeps its order."""
