"""Stands in for a block whose outputs come from hardware, or from a node that keeps its own time.

At each of the block's ticks it passes on the newest message from outside, or the unset sample if
that is too old. Nothing waits for the outside, and what was used is recorded, so the run replays.
"""

from typing import Any, NamedTuple

from flight_core.block import Block
from flight_core.errors import InputError
from flight_core.signals import Events, Odometry
from flightgraph.graph.wire import Wire

RAW = "/raw"
"""The outside publishes each of the block's topics with this suffix."""


class _FromOutside(NamedTuple):
    outside: Any
    """One sample for each output, which the node's host supplies."""


class _WithPlant(NamedTuple):
    outside: Any
    pace: Odometry
    """Read only so that it samples no earlier than the plant steps."""


def sampler_for(wire: Wire) -> Wire:
    block = wire.block
    if Events in block.output_ports.values():
        raise InputError(f"{block.name} publishes events, which cannot be sampled; mark it as external instead")

    def step(params: Any, state: Any, inputs: Any) -> tuple[Any, Any]:
        return state, block.outputs(*inputs.outside)

    inputs = _FromOutside if block.name == "plant" else _WithPlant
    topics = {"pace": "ground_truth/odom", **{port: wire.topics[port] for port in block.output_ports}}
    return Wire(Block(block.name, block.rate, inputs, block.outputs, step, resized=block.resized), topics)
