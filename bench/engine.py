"""The compiled engine beside Crazyflow, in turn on one core. Usage: engine.py [PEER_PYTHON]

Both integrate at 500 Hz. In the closed loop both fly a position step of (1, 1, 1) m on the true
state, with the outer loops at 100 Hz and the inner ones at 500 Hz. For physics alone our plant
publishes at 50 Hz. Each figure is the best of 7.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from drone_control import allocation, attitude, modes, rate, velocity
from flight_core.block import Block
from flight_core.scalar import kernel
from flight_core.signals import Setpoint, go_to
from flight_core.trace import Trace
from flight_core.vector import ZERO, Vec3, norm, sub
from flightgraph.engines.compiled.library import native_address
from flightgraph.engines.compiled.machine import WIDTH, Machine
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
        groups = [
            Machine(program, [program.flight(graph) for _ in range(width)], width) for _ in range(flights // width)
        ]
        with ThreadPoolExecutor(threads) as pool:
            started = time.perf_counter()
            list(pool.map(Machine.advance, groups))
            times.append(time.perf_counter() - started)
    end = groups[-1].sample(width - 1, "ground_truth/odom").position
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


def flops_per_step():
    setup = graph_of("physics", 1).node("plant").setup
    state = plant.initial(setup)
    arguments = (plant.configure(setup).quad, state.body, state.command, ZERO, 0.002)
    model.step(*(trace := Trace()).inputs(arguments, 0))
    return sum(name in ("add", "sub", "mul", "div", "sqrt") for name, *_ in trace.operations)


def peak_flops():
    """Eight chains of vector multiplies and eight of adds. Fused ones are left out: they would change the bits."""
    real, chains, count = f"<{WIDTH} x double>", range(16), 20_000_000
    lines = [f"define void @entry({real}* %numbers) {{", "entry:", f"%one = load {real}, {real}* %numbers, align 8"]
    lines += [f"%start{k} = load volatile {real}, {real}* %numbers, align 8" for k in chains]
    lines += ["br label %loop", "loop:", "%turn = phi i64 [0, %entry], [%next, %loop]"]
    lines += [f"%x{k} = phi {real} [%start{k}, %entry], [%y{k}, %loop]" for k in chains]
    lines += [f"%y{k} = {'fmul' if k % 2 else 'fadd'} {real} %x{k}, %one" for k in chains]
    lines += ["%next = add i64 %turn, 1", f"%more = icmp slt i64 %next, {count}"]
    lines += ["br i1 %more, label %loop, label %end", "end:"]
    lines += [f"store volatile {real} %y{k}, {real}* %numbers, align 8" for k in chains]
    spin = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(native_address("\n".join([*lines, "ret void", "}"])))
    seconds = timeit.repeat(lambda: spin((ctypes.c_double * WIDTH)(*[1.0] * WIDTH)), number=1, repeat=REPEATS)
    return count * len(chains) * WIDTH / min(seconds)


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
