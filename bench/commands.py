"""Times the commands that users run, each as a fresh process. Every figure is the median of 3."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FLEET = (
    "fleet={" + ", ".join(f"v{i}: {{start: [0, {2 * i - 4}, 4], goal: [50, {2 * i - 4}, 4]}}" for i in range(5)) + "}"
)
FLIGHTS = {
    "forest, ros": ["forest"],
    "forest, ros, a process for each node": ["forest", "--processes"],
    "forest, direct": ["forest", "--engine", "direct"],
    "forest, compiled": ["forest", "--engine", "compiled"],
    "forest of 1,200 small obstacles, ros": ["forest", "--set", "forest.count=1200", "--set", "forest.radius=0.1"],
    "forest, five x500s, ros": ["forest", "--set", FLEET],
    "forest, rp1, ros": ["forest", "--set", "vehicle=rp1"],
    "forest, rp1 with a 2 kHz loop, direct": [
        "forest",
        "--engine",
        "direct",
        "--set",
        "vehicle=rp1",
        "--set",
        "rate_hz=2000",
    ],
}


def timed(*arguments):
    """Seconds in all, and until a bag had its first samples, if the command records one."""
    started, first_s = time.perf_counter(), None
    process = subprocess.Popen([sys.executable, "-m", "flightgraph", *map(str, arguments)], stdout=subprocess.DEVNULL)
    while arguments[0] == "fly" and first_s is None and process.poll() is None:
        if any(path.stat().st_size > 1000 for path in Path(arguments[-1]).glob("bag/*.mcap")):
            first_s = time.perf_counter() - started
        time.sleep(0.005)
    if process.wait():
        sys.exit(f"{arguments} failed")
    return time.perf_counter() - started, first_s


def main(scratch):
    def runs(name, *arguments):
        folders = [scratch / f"{name}{repeat}" for repeat in range(3)]
        times = [timed(*arguments, "--out", folder) for folder in folders]
        return times, [json.loads((folder / "summary.json").read_text()) for folder in folders]

    print(f"{'fly':42}{'× real time':>12}{'flying after':>14}{'in all':>9}")
    for title, arguments in FLIGHTS.items():
        times, summaries = runs(title, "fly", *arguments)
        factor = statistics.median(each["real_time_factor"] for each in summaries)
        total_s, first_s = map(statistics.median, zip(*times, strict=True))
        print(f"{title:42}{factor:12.1f}{first_s:12.2f} s{total_s:7.2f} s", flush=True)

    run = scratch / "forest, ros0"
    for arguments in (["--help"], ["report", run], ["replay", run], ["diff", run, scratch / "forest, direct0"]):
        print(f"{arguments[0]:68}{statistics.median(timed(*arguments)[0] for _ in range(3)):7.2f} s")
    for count in (100, 5000):
        times, summaries = runs(f"sweep{count}-", "sweep", "forest", "--runs", count)
        speed = statistics.median(each["flights_per_second"] for each in summaries)
        title = f"sweep of {count} forests: {speed:.0f} flights/s"
        print(f"{title:68}{statistics.median(total_s for total_s, _ in times):7.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
