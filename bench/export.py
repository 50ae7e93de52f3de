"""Prints the CPU times in docs/export.md and docs/px4.md. It needs PYTHONPATH=.:test."""

import tempfile
import time

from embedded.rig import DETAILED
from helpers import autopilot

from flightgraph.tools.export.files import export

FLIGHT_S = 20.0

for name, vehicle, dt in (("rp1", "rp1", None), ("rp1, 10 steps", "rp1", 0.1), ("every term, 10 steps", DETAILED, 0.1)):
    with tempfile.TemporaryDirectory() as scratch:
        started = time.process_time()
        size = sum(path.stat().st_size for path in export(vehicle, scratch, dt).glob("*.c"))
        print(f"export of {name}: {time.process_time() - started:.1f} s, {size / 1e6:.1f} MB of C")

started = time.thread_time()
autopilot.bridged(lambda client: client.follow(lambda t: [0.25] * 4), duration=FLIGHT_S, vehicle="x500")
print(f"bridge, direct engine, in memory: {(time.thread_time() - started) / FLIGHT_S:.3f} s for each second of flight")
