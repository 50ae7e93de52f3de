"""The native loop over ticks: it calls each block's native step when that is due."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from flightgraph.engines.compiled.cache import cached

NODE = np.dtype([(name, np.int64) for name in ("step", "addresses", "period", "next_tick", "noise_at", "noise_bytes")])
"""`noise_at` is the index in the address list of its noise, which moves on by `noise_bytes` at each step."""
LANE = np.dtype([("last_tick", np.int64), ("ends_on_verdict", np.int64), ("ended_at", np.int64)])
PLACE = np.dtype([(name, np.int64) for name in ("tick", "node", "flying", "ending", "logged")])
"""Where the loop is. `flying` and `ending` have a bit for each lane."""


@intrinsic
def _call(typing: Any, function: Any, addresses: Any, flying: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word = ir.IntType(64)
        return builder.call(builder.inttoptr(values[0], ir.FunctionType(word, [word, word]).as_pointer()), values[1:])

    return types.int64(types.int64, types.int64, types.int64), emit


def _compiled(function: Any) -> Any:
    return cached(numba.njit(nogil=True, error_model="numpy")(function))


@_compiled
def run(
    places: Any,
    until: int,
    renewed: bool,
    nodes: Any,
    addresses: Any,
    lanes: Any,
    memory: Any,
    finals: Any,
    verdicts: Any,
    log: Any,
    tick_hz: int,
) -> int:
    """Fly up to the tick `until`, or until every lane has ended. Returns the lanes that wait to be renewed.

    The gateway is node 0, and is not stepped: at its ticks a lane ends by the gateway's rule, and
    its memory is then kept in `finals`. Slot 0 of the memory is the time. If `log` has rows, each
    tick's first slots of lane 0 go into one.
    """
    place, width = places[0], len(lanes)
    while place.flying and place.tick < until:
        tick = place.tick
        if place.node == 0:
            for lane in range(width):
                memory[0, lane] = tick / tick_hz
            if nodes[0].next_tick == tick:
                nodes[0].next_tick += nodes[0].period
                for lane in range(width):
                    decided = lanes[lane].ends_on_verdict != 0
                    for slot in verdicts:
                        decided &= memory[slot, lane] > 0.0
                    if decided or tick >= lanes[lane].last_tick:
                        place.ending |= place.flying & (1 << lane)

        next_tick = nodes[0].next_tick
        for index in range(1, len(nodes)):
            node = nodes[index]
            if node.next_tick == tick:
                waiting = _call(node.step, node.addresses, 0 if renewed else place.flying)
                if waiting:
                    place.node = index
                    return int(waiting)
                renewed = False
                node.next_tick += node.period
                addresses[node.noise_at] += node.noise_bytes
            next_tick = min(next_tick, node.next_tick)

        if len(log):
            for slot in range(log.shape[1]):
                log[place.logged, slot] = memory[slot, 0]
            place.logged += 1
        for lane in range(width if place.ending else 0):
            if place.ending & (1 << lane):
                lanes[lane].ended_at = tick
                for slot in range(len(memory)):
                    finals[lane, slot] = memory[slot, lane]
        place.flying &= ~place.ending
        place.tick, place.node, place.ending = next_tick, 0, 0
    return 0
