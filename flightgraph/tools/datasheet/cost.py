"""What one step costs on this machine, in Python and compiled."""

import re
import time
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding as llvm

from flight_core.vector import ZERO
from flightgraph.engines.compiled.library import machine_code, target_machine
from flightgraph.engines.compiled.llvm_ir import llvm_ir
from flightgraph.engines.compiled.machine import WIDTH, Machine
from flightgraph.engines.compiled.program import Program
from flightgraph.features.catalog import load_scenario
from flightgraph.features.multirotor import multirotor_nodes
from flightgraph.graph.build import build_graph
from quad_plant import model, plant
from quad_plant.analysis.numerics import tumbling
from quad_plant.analysis.scalars import Scalar
from quad_plant.model import Quadrotor, State
from quad_plant.rollout import longest_step

_TIMED_S = 0.3
_NATIVE_RATES = {"tick_hz": 16_000, "physics_hz": 16_000} | dict.fromkeys(
    ("imu_hz", "esc_hz", "rate_hz", "attitude_hz", "position_hz"), 50
)
"""Many steps to a sample, so that the time is the steps'."""
_NATIVE_FLIGHT_S = 20


class Latency(NamedTuple):
    """The times of single steps by the wall clock, in ns."""

    steps: int
    mean: float
    p999: float
    most: float


class Native(NamedTuple):
    """The plant block as native code: the step, the check of the invariants, and the outputs."""

    lanes: int
    step_ns: float
    """CPU time, for each vehicle."""
    stack_bytes: int
    code_bytes: int


def latency(quad: Quadrotor, scalar: Scalar) -> Latency:
    x = tumbling(quad)
    arguments = scalar.convert((quad._replace(ground_z=-1e3), State(x, 0.0), x.rotor_speeds, ZERO, longest_step(quad)))
    stamps = [time.perf_counter_ns()]
    with np.errstate(all="ignore"):
        while stamps[-1] - stamps[0] < _TIMED_S * 1e9:
            model.step(*arguments)
            stamps.append(time.perf_counter_ns())
    taken = np.diff(stamps)
    return Latency(len(taken), float(taken.mean()), float(np.quantile(taken, 0.999)), float(taken.max()))


def _footprint(text: str) -> tuple[int, int]:
    """Return the stack and code bytes of a function in LLVM text. The stack is read from x86-64 or AArch64 assembly."""
    assembly = target_machine().emit_assembly(llvm.parse_assembly(text))
    reserved = re.findall(r"subq\s+\$(\d+), %rsp|sub\s+(?:sp|x9), sp, #(\d+)(, lsl #12)?", assembly)
    red_zone = max(map(int, re.findall(r"-(\d+)\(%rsp\)", assembly)), default=0)
    stack = red_zone + sum(int(x86 or arm) << 12 * bool(shifted) for x86, arm, shifted in reserved)
    sections = llvm.ObjectFileRef.from_data(machine_code(text)).sections()
    return stack, sum(each.size() for each in sections if each.is_text())


def native(vehicle: Any) -> list[Native]:
    """Time the compiled plant for one flight, and for a full set of lanes. There is none if all runs as Python."""
    scenario = load_scenario({"vehicle": vehicle, "start": [0, 0, 2], "duration": _NATIVE_FLIGHT_S}, _NATIVE_RATES)
    graph = build_graph(scenario, multirotor_nodes.WIRES[:1])
    program = Program(graph)
    kernel = next(placed.kernel for placed in program.placed if placed.node.block.step is plant.step)
    if kernel is None:
        return []
    results = []
    for lanes in (1, WIDTH):
        times = []
        for _ in range(3):
            machine = Machine(program, [flight for _ in range(lanes) if (flight := program.flight(graph))], lanes)
            started = time.process_time_ns()
            machine.advance()
            times.append(time.process_time_ns() - started)
        steps = lanes * _NATIVE_FLIGHT_S * _NATIVE_RATES["physics_hz"]
        results.append(Native(lanes, min(times) / steps, *_footprint(llvm_ir(kernel.function, lanes))))
    return results
