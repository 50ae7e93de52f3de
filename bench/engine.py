"""The compiled engine beside Crazyflow, in turn on one core. Usage: engine.py [PEER_PYTHON]

Both integrate at 500 Hz. In the closed loop both fly a position step of (1, 1, 1) m on the true
state, with the outer loops at 100 Hz and the inner ones at 500 Hz. For physics alone our plant
publishes at 50 Hz. Each figure is the best of 7.
"""

import functools
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numba
from flightgraph.engines.compiled.lane_group import WIDTH, LaneGroup
from flightgraph.engines.compiled.lanes import INT32, Lanes, spread
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from drone_control import allocation, attitude, modes, rate, velocity
from flight_core.block import Block
from flight_core.scalar import kernel, select
from flight_core.signals import Setpoint, go_to
from flight_core.table import leaves, rebuild
from flight_core.vector import ZERO, Vec3, norm, sub
from flightgraph.engines.compiled.program import Program
from flightgraph.features.catalog import load_scenario
from flightgraph.features.multirotor.multirotor_nodes import WIRES
from flightgraph.graph.build import build_graph
from flightgraph.graph.wire import Wire
from quad_plant import model, plant

HZ, BATCH, REPEATS = 500, 512, 7
TARGET = Vec3(1.0, 1.0, 3.0)
TRUTH = {
    "odom": "ground_truth/odom",
    "imu": "ground_truth/imu",
    "esc/rotors": "allocation/rotors",
    "setpoint/safe": "setpoint/selected",
    "setpoint/pilot": "step",
}
CORES = sorted(os.sched_getaffinity(0))


class Nothing(NamedTuple):
    pass


class Step(NamedTuple):
    step: Setpoint


@kernel
def hold_target(target, state, inputs):
    return state, Step(go_to(target))


def graph_of(work, seconds):
    blocks = (
        [plant.BLOCK]
        if work == "physics"
        else [each.BLOCK for each in (plant, modes, velocity, attitude, rate, allocation)]
    )
    wires = [next(wire for wire in WIRES if wire.block.name == block.name) for block in blocks]
    table = [
        wire._replace(topics={port: TRUTH.get(topic, topic) for port, topic in wire.topics.items()}) for wire in wires
    ]
    if work != "physics":
        table.insert(
            0, Wire(Block("target", 1, Nothing, Step, hold_target, configure=lambda setup: TARGET), {"step": "step"})
        )
    inner_hz = 50 if work == "physics" else HZ
    rates = {
        "tick_hz": HZ,
        "physics_hz": HZ,
        "rate_hz": inner_hz,
        "attitude_hz": inner_hz,
        "position_hz": min(inner_hz, 100),
    }
    return build_graph(
        load_scenario({"vehicle": "rp1", "start": [0, 0, 2], "duration": seconds, "params": rates}), table
    )


def ours(work, flights, threads=1):
    """Vehicle-steps a second. Setting up is not timed, as it is not for the peer."""
    width, seconds = (WIDTH, 4) if flights > 1 else (1, 100)
    graph = graph_of(work, seconds)
    program, times = Program(graph), []
    for _ in range(REPEATS):
        groups = [LaneGroup(program, [program.fill(graph)] * width, width) for _ in range(flights // width)]
        with ThreadPoolExecutor(threads) as pool:
            started = time.perf_counter()
            list(pool.map(LaneGroup.fly, groups))
            times.append(time.perf_counter() - started)
    end = groups[-1].last_sample(width - 1, "ground_truth/odom").position
    assert norm(sub(end, graph.scenario.crafts[0].scene.start if work == "physics" else TARGET)) < 0.1, end
    return flights * seconds * HZ / min(times)


def peer(python, work, flights, integrator):
    script = Path(__file__).with_name("crazyflow_peer.py")
    command = [Path(python).absolute(), script.absolute(), work, str(flights), integrator]
    with tempfile.TemporaryDirectory() as scratch:  # MuJoCo leaves a log where it runs.
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return float(done.stdout.split()[-1])


class Counted:
    """A number that counts the arithmetic done with it."""

    counts = Counter()

    def sqrt(self):
        return self.count("sqrt")

    def count(self, kind):
        self.counts[kind] += 1
        return self


for kind, names in {
    "add": "add radd sub rsub",
    "multiply": "mul rmul",
    "divide": "truediv rtruediv",
    "other": "lt le gt ge and or neg abs",
}.items():
    for name in names.split():
        setattr(Counted, f"__{name}__", lambda self, *other, kind=kind: self.count(kind))
select.register(Counted, lambda condition, a, b: rebuild(a, iter([condition] * len(leaves(a)))))


def flops_per_step():
    setup = graph_of("physics", 1).node("plant").setup
    state = plant.initial(setup)
    arguments = (plant.configure(setup).quad, state.body, state.command, ZERO, 0.002)
    model.step(*rebuild(arguments, iter(Counted, None)))
    return Counted.counts.total() - Counted.counts["other"]


@intrinsic
def spin(typing, count, start):
    """Eight chains of vector multiplies and eight of adds. Fused ones are left out: they would change the bits."""

    def emit(context, builder, signature, values):
        one = spread(context, builder, values[1], types.float64, Lanes(WIDTH))
        chains = [
            cgutils.alloca_once_value(builder, builder.fadd(one, one.type([float(n)] * WIDTH))) for n in range(16)
        ]
        with cgutils.for_range(builder, values[0]):
            for index, chain in enumerate(chains):
                builder.store((builder.fmul if index % 2 else builder.fadd)(builder.load(chain), one), chain)
        total = functools.reduce(builder.fadd, map(builder.load, chains))
        return functools.reduce(builder.fadd, (builder.extract_element(total, INT32(lane)) for lane in range(WIDTH)))

    return types.float64(types.int64, types.float64), emit


def peak_flops():
    run, count = numba.njit(lambda count, start: spin(count, start)), 20_000_000
    return count * 16 * WIDTH / min(timeit.repeat(lambda: run(count, 1.0), number=1, repeat=REPEATS))


def main():
    info = Path("/proc/cpuinfo").read_text()
    name, family = (
        next(line for line in info.splitlines() if line.startswith(key)).split(": ")[1]
        for key in ("model name", "cpu family")
    )
    print(f"{name}, family {family}, {'with' if 'avx512f' in info else 'without'} AVX-512")
    print("Millions of vehicle-steps a second, and our ratio to each peer:")
    os.sched_setaffinity(0, CORES[:1])
    print(f"{'':26}{'ours':>7}{'Euler f32':>18}{'RK4 f64':>18}")
    speeds = {}
    for title, work, flights in [
        ("Physics, batch", "physics", BATCH),
        ("Closed loop, batch", "closed_loop", BATCH),
        ("Closed loop, one vehicle", "closed_loop", 1),
    ]:
        speeds[title] = speed = ours(work, flights)
        peers = (
            [peer(sys.argv[1], work, flights, integrator) for integrator in ("euler", "rk4")] if sys.argv[1:] else []
        )
        print(
            f"{title:26}{speed / 1e6:7.1f}" + "".join(f"{each / 1e6:9.2f} ({speed / each:5.1f}×)" for each in peers),
            flush=True,
        )

    flops, peak = flops_per_step(), peak_flops()
    reached = flops * speeds["Physics, batch"]
    print(f"The plant step has {flops} operations: {reached / 1e9:.0f} GFLOP/s,", end=" ")
    print(f"{reached / peak:.0%} of the core's measured peak without FMA")
    if len(CORES) > 1:
        os.sched_setaffinity(0, CORES[:2])
        gain = ours("closed_loop", BATCH, threads=2) / speeds["Closed loop, batch"]
        print(f"A second core: {gain:.2f}× on the closed-loop batch")


if __name__ == "__main__":
    main()
