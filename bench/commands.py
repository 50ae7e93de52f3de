"""Times the commands that bench/release.py does not, each as a fresh process. Every figure is the median of 3."""

import statistics
import sys
import tempfile
from pathlib import Path

from release import CHECKOUT, Version

FLIGHTS = {
    "forest, ros": ["forest"],
    "forest, direct": ["forest", "--engine", "direct"],
    "forest, compiled": ["forest", "--engine", "compiled"],
    "forest of 1,200 small obstacles, ros": ["forest", "--set", "forest.count=1200", "--set", "forest.radius=0.1"],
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


def main(version):
    def timed(*arguments):
        runs = [version.command(*arguments) for _ in range(3)]
        return runs, statistics.median(run.total_s for run in runs)

    folders = {}
    print(f"{'fly':42}{'× real time':>12}{'flying after':>14}{'in all':>9}")
    for title, arguments in FLIGHTS.items():
        runs, total_s = timed("fly", *arguments)
        factor = statistics.median(run.summary["real_time_factor"] for run in runs)
        flying_s, folders[title] = statistics.median(run.flying_s for run in runs), runs[0].out
        print(f"{title:42}{factor:12.1f}{flying_s:12.2f} s{total_s:7.2f} s", flush=True)

    run = folders["forest, ros"]
    for title, arguments in {
        "--help": ["--help"],
        "report": ["report", run],
        "diff": ["diff", run, folders["forest, direct"]],
        "sweep of 100 forests": ["sweep", "forest", "--runs", 100],
    }.items():
        print(f"{title:68}{timed(*arguments)[1]:7.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Version(Path(sys.executable), CHECKOUT, Path(folder)))
