"""Prints the boat's figures in the manual: `python bench/foil.py ride [SEEDS [FIRST]]`, `rise [SEEDS [FIRST]]`,
`loop [DRAWS]` or `speed`.
"""

import random
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from flightgraph import fly
from flightgraph.features.catalog import load_graph
from flightgraph.tools.batch.orders import Dispatcher, Order, portable
from foil_control.analysis import linear

HEADINGS = {"head": 180, "beam": 90, "quartering": 60, "following": 0, "worst": 75}
SEAS = ((0.0, 1.5), (0.15, 1.5), (0.3, 2.2))
"""Wave height and period."""


def ride(seeds: str = "10", first: str = "1") -> None:
    numbers = range(int(first), int(first) + int(seeds))
    for height, period in SEAS:
        print(f"Hs {height:.2f} m")
        scenario = {"vehicle": "solar_boat", "sea": {"wave_height": height, "period": period, "direction_deg": 0}}
        batch = Dispatcher(portable(load_graph(scenario)))
        for name, direction in HEADINGS.items() if height else [("calm", 0)]:
            results = batch.fly([Order(seed, {"SIM_SEA_TURN": float(direction)}) for seed in numbers])
            heaves = 1e3 * np.array([each.rms.x for each in results if each.outcome == "completed"])
            failures = Counter(each.outcome for each in results if each.outcome != "completed")
            print(
                f"  {name:10} heave {heaves.mean():5.1f} mm, at most {heaves.max():5.1f}; "
                f"least clearance {min(each.min_clearance for each in results):6.3f} m; "
                + (", ".join(f"{count} {outcome}" for outcome, count in failures.items()) or "none failed")
            )


def rise(seeds: str = "10", first: str = "1") -> None:
    """When the height, averaged over the last 2 s, first passes 0.25 m."""
    for height, period in SEAS[:2]:
        for name, direction in HEADINGS.items() if height else [("calm", 0)]:
            sea, times = {"wave_height": height, "period": period, "direction_deg": direction}, []
            for seed in range(int(first), int(first) + int(seeds)):
                run = fly({"vehicle": "solar_boat", "sea": sea, "duration": 40}, seed=seed, engine="compiled")
                time_s, truth = run["ground_truth/odom"]
                up = np.convolve(truth.position.z, np.full(100, 0.01))[: len(time_s)] > 0.25
                times.append(time_s[up.argmax()] if up.any() else np.inf)
            late = sum(each > 30.0 for each in times)
            print(f"Hs {height:.2f} m, {name:10} median {np.median(times):4.1f} s; {late} later than 30 s")


def loop(draws: str = "1000") -> None:
    values = load_graph("foil_calm").values[""]
    print("damping:", ", ".join(f"{ratio:.2f} at {speed:g} m/s" for speed, ratio in linear.dampings(values).items()))
    random_ = np.random.default_rng(1)
    for name, draw in (
        ("uniform", lambda: random_.uniform(0.75, 1.25)),
        ("corners", lambda: random_.choice([0.75, 1.25])),
    ):
        loops = [linear.linearise(linear.scaled(values, draw), random_.uniform(7.0, 12.0)) for _ in range(int(draws))]
        ratios = [each.damping for each in loops if each]
        print(f"±25 %, {name}: {len(ratios)} can foil, {sum(r > 0 for r in ratios)} stable, least ζ {min(ratios):.2f}")


def _hour_of_frames(path: Path, foreign_hz: int) -> None:
    with path.open("w") as file:
        for tick in range(3600 * 40):
            rows = [f"{0x100 + each % 8:03X}#0011223344556677" for each in range(foreign_hz // 40)]
            if tick % 5 == 0:
                rows += [f"{side}#{struct.pack('<BH', 2, random.randint(420, 520)).hex()}" for side in ("011", "012")]
            if tick % 4 == 0:
                rows.append(f"201#{struct.pack('<ff', random.uniform(28, 30), 90.0).hex()}")
                rows.append(f"250#{struct.pack('<hhH', random.randint(-50, 50), random.randint(-50, 50), 9000).hex()}")
            file.writelines(f"({1.7e9 + tick / 40:.6f}) can0 {row}\n" for row in rows)


def _timed(label: str, *arguments: object) -> None:
    started = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "flightgraph", *map(str, arguments)], capture_output=True, text=True)
    print(f"{label}: {time.perf_counter() - started:.1f} s; {(done.stdout or done.stderr).splitlines()[0]}")


def speed() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for engine in ("ros", "direct"):
            _timed(engine, "fly", "foil_chop", "--engine", engine, "--out", folder / engine)
        _timed("sweep", "sweep", "foil_chop", "--runs", 2000, "--out", folder / "sweep")
        _timed("calibrate", "calibrate", "foil_chop", "--out", folder / "calibrate")
        for foreign_hz in (0, 200):
            _hour_of_frames(folder / "in.log", foreign_hz)
            label = f"an hour's log with {foreign_hz} foreign frames a second"
            _timed(label, "foil", "replay", folder / "in.log", "--out", folder / f"{foreign_hz}.log")


if __name__ == "__main__":
    {"ride": ride, "rise": rise, "loop": loop, "speed": speed}[sys.argv[1]](*sys.argv[2:])
