"""What one step costs on this machine, in Python and compiled."""

import re
import time
from typing import Any, NamedTuple

import numpy as np

from flight_core.vector import ZERO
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
    """The plant block as the compiled engine runs it: the step, the check of the invariants, and the outputs."""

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


def _footprint(compiled: Any) -> tuple[int, int]:
    """Stack and code bytes. Numba keeps no IR for what it loaded from its cache, so this compiles afresh."""
    import numba
    from llvmlite import binding as llvm

    fresh = numba.cfunc("int64(int64, int64)", error_model="numpy", _nrt=False)(compiled.__wrapped__)
    machine = llvm.Target.from_default_triple().create_target_machine(
        llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), opt=3
    )
    module = llvm.parse_assembly(fresh.inspect_llvm())
    for function in module.functions:
        if not function.is_declaration and function.name != fresh.native_name:
            function.linkage = "internal"
    assembly = machine.emit_assembly(module)
    frames = re.findall(r"subq\s+\$(\d+), %rsp|sub\s+sp, sp, #(\d+)", assembly)
    sections = llvm.ObjectFileRef.from_data(machine.emit_object(llvm.parse_assembly(str(module)))).sections()
    return max((int(x86 or arm) for x86, arm in frames), default=0), sum(s.size() for s in sections if s.is_text())


def native(vehicle: Any) -> list[Native]:
    """Time the compiled plant for one flight, and for a full set of lanes."""
    from flightgraph.engines.compiled.lane_group import WIDTH, LaneGroup
    from flightgraph.engines.compiled.library import native_step
    from flightgraph.engines.compiled.program import Program

    scenario = load_scenario({"vehicle": vehicle, "start": [0, 0, 2], "duration": _NATIVE_FLIGHT_S}, _NATIVE_RATES)
    graph = build_graph(scenario, multirotor_nodes.WIRES[:1])
    program = Program(graph)
    filling = program.fill(graph)
    assert filling is not None
    placed = next(place for node, place in zip(program.nodes, program.placed, strict=True) if node.block is plant.BLOCK)
    results = []
    for lanes in (1, WIDTH):
        times = []
        for _ in range(3):
            group = LaneGroup(program, [filling] * lanes, lanes)
            started = time.process_time_ns()
            group.fly()
            times.append(time.process_time_ns() - started)
        steps = lanes * _NATIVE_FLIGHT_S * _NATIVE_RATES["physics_hz"]
        results.append(Native(lanes, min(times) / steps, *_footprint(native_step(placed.signature, lanes))))
    return results
