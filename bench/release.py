"""Times this checkout and release 0.3.0 in turn, through what users call, and prints each ratio beside its targets.

`make bench-release` installs the release first, and `ROWS="sweep replay"` picks rows. A figure is the median of
fresh processes. Those with an empty cache or at real time are from one run.
"""

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

CHECKOUT = Path(__file__).resolve().parents[1]
SWEEP = ["sweep", "forest", "--runs", "3000", "--jobs", "2"]
FAULT_AND_CRITERIA = [
    *("--set", "faults=[{target: imu, kind: off, at: 3, for: 0.05}]"),
    *("--set", "criteria={max_tilt_deg: {max: 60}}"),
]
LAPS = ["--set", "goal=null", "--set", f"goals={[[50, 0, 4], [0, 0, 4]] * 4}", "--set", "duration=60"]
WARM_PYTHON = """
import statistics, time, flightgraph
def factor():
    started = time.perf_counter()
    return flightgraph.fly("forest").sim_time / (time.perf_counter() - started)
print(statistics.median([factor() for _ in range(6)][1:]))
"""


def fleet(places: Sequence[tuple[int, int]]) -> list[str]:
    """Return the option for x500s that cross the forest side by side, each at its own y and z."""
    members = (f"v{i}: {{start: [0, {y}, {z}], goal: [50, {y}, {z}]}}" for i, (y, z) in enumerate(places))
    return ["--set", f"fleet={{{', '.join(members)}}}"]


RP1 = ["--set", "vehicle=rp1"]
FIVE = fleet([(y, 4) for y in range(-4, 5, 2)])
SIXTEEN = fleet([(y, z) for y in range(-10, 12, 3) for z in (2, 6)])


class RefusedError(Exception):
    pass


class Timing(NamedTuple):
    total_s: float
    flying_s: float
    """Until the bag held its first samples."""
    out: Path
    printed: str

    @property
    def summary(self) -> Any:
        return json.loads((self.out / "summary.json").read_text())


class Version:
    """A source tree, and the Python that has its dependencies."""

    def __init__(self, python: Path, source: Path, scratch: Path) -> None:
        self._python, self._source, self.scratch = str(python.absolute()), source.resolve(), scratch
        self._folders = (scratch / f"run{number}" for number in count())
        scratch.mkdir(exist_ok=True)
        # The ROS wheels note their own environment's libraries in these two.
        self._environment = {name: x for name, x in os.environ.items() if name != "_ROS_WHEELS_BOOTSTRAP_COMPLETE"}
        libraries = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
        self._environment["LD_LIBRARY_PATH"] = os.pathsep.join(x for x in libraries if not x.startswith(sys.prefix))
        self._environment["PYTHONPATH"] = _in_front(self._source, "PYTHONPATH")

    def python(self, *arguments: object, **variables: str) -> Timing:
        """Run Python, with a new folder in place of `{out}`. A flight that fails its criteria still has figures."""
        out, flying_s = next(self._folders), 0.0
        words = [self._python, *(str(each).replace("{out}", str(out)) for each in arguments)]
        with tempfile.TemporaryFile("w+") as log:
            started = time.perf_counter()
            with subprocess.Popen(
                words, env=self._environment | variables, cwd=self.scratch, stdout=log, stderr=log
            ) as process:
                while not flying_s and process.poll() is None and {"fly", "launch"} & {*words}:
                    if any(path.stat().st_size > 1000 for path in out.glob("bag/*.mcap")):
                        flying_s = time.perf_counter() - started
                    time.sleep(0.005)
            total_s = time.perf_counter() - started
            log.seek(0)
            printed = log.read()
        failed_its_criteria = process.returncode == 1 and (out / "summary.json").exists()
        if process.returncode and not failed_its_criteria:
            raise (RefusedError if process.returncode == 2 else SystemExit)(f"{shlex.join(words)} failed:\n{printed}")
        return Timing(total_s, flying_s, out, printed)

    def command(self, *arguments: object, **variables: str) -> Timing:
        out = ("--out", "{out}") if arguments[0] in ("fly", "sweep") else ()
        return self.python("-m", "flightgraph", *arguments, *out, **variables)

    def launch(self, ros2: str, *arguments: str) -> Timing:
        """Run `ros2 launch`. An editable install is not in ament's index, so this lays out a prefix as colcon would."""
        prefix = self.scratch / "prefix"
        if not prefix.exists():
            shutil.copytree(self._source / "launch", prefix / "share/flightgraph/launch")
            shutil.copytree(self._source / "libexec", prefix / "lib/flightgraph")
            shutil.copytree(self._source / "resource", prefix / "share/ament_index/resource_index/packages")
            (prefix / "bin").mkdir()
            (prefix / "bin/flightgraph").write_text(f'#!/bin/sh\nexec {shlex.quote(self._python)} -m flightgraph "$@"')
            (prefix / "bin/flightgraph").chmod(0o755)
        words = (ros2, "launch", "flightgraph", *arguments, "out:={out}")
        return self.python(*words, AMENT_PREFIX_PATH=_in_front(prefix, "AMENT_PREFIX_PATH"))


def _in_front(folder: Path, variable: str) -> str:
    return os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


class Line(NamedTuple):
    work: str
    release: str
    now: str
    ratio: str
    required: str
    aim: str = ""

    def __str__(self) -> str:
        return "{:58}{:>16}{:>16}{:>8}{:>12}{:>6}".format(*self)


class Bench(NamedTuple):
    release: Version
    now: Version
    repeats: int

    def in_turn(self, measure: Callable[[Version], Any]) -> tuple[list[Any], list[Any]]:
        """Alternate, so that a slow spell of the machine meets both."""
        pairs = [(measure(self.release), measure(self.now)) for _ in range(self.repeats)]
        return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def rates(work: str, figures: Sequence[list[float]], *targets: str, shown: str = "{:.1f}× real") -> Line:
    before, now = map(statistics.median, figures)
    return Line(work, shown.format(before), shown.format(now), f"{now / before:.2f}×", *targets)


def times(work: str, figures: Sequence[list[float]], *targets: str) -> Line:
    before, now = map(statistics.median, figures)
    return Line(work, f"{before:.2f} s", f"{now:.2f} s", f"{before / now:.2f}×", *targets)


def flight(work: str, options: list[str], bench: Bench) -> Iterator[Line]:
    factors = bench.in_turn(lambda each: each.command("fly", "forest", *options).summary["real_time_factor"])
    yield rates(work, factors, "3×", "5×")


def processes(bench: Bench) -> Iterator[Line]:
    if ros2 := shutil.which("ros2"):
        work = "ros2 launch, a process for each node"
        runs = bench.in_turn(lambda each: each.launch(ros2, "vff.launch.py", "composed:=false", "speed:=0"))
    else:
        work = "fly forest --processes (no ros2 on the PATH)"
        runs = bench.in_turn(lambda each: each.command("fly", "forest", "--processes"))
    yield rates(work, [[run.summary["real_time_factor"] for run in own] for own in runs], "1.5×", "2×")
    yield times("  flying after", [[run.flying_s for run in own] for own in runs], "2×")


def warm_python(bench: Bench) -> Iterator[Line]:
    factors = bench.in_turn(lambda each: float(each.python("-c", WARM_PYTHON).printed.split()[-1]))
    yield rates('Python fly("forest"), in a warm process', factors, "10×", "30×")


def replay(bench: Bench) -> Iterator[Line]:
    flown = {each: each.command("fly", "forest", "--engine", "direct", *LAPS).out for each in bench[:2]}
    seconds = bench.in_turn(lambda each: each.command("replay", flown[each]).total_s)
    yield times("replay of 60 s in the forest", seconds, "3×", "10×")


def sweep(bench: Bench) -> Iterator[Line]:
    def speeds(version: Version) -> tuple[float, float]:
        plain = version.command(*SWEEP).summary["flights_per_second"]
        try:
            return plain, version.command(*SWEEP, *FAULT_AND_CRITERIA).summary["flights_per_second"]
        except RefusedError:
            return plain, 0.0

    plain, faulty = zip(*(zip(*own, strict=True) for own in bench.in_turn(speeds)), strict=True)
    yield rates("sweep forest, two cores", plain, "2×", "3×", shown="{:.0f} flights/s")
    medians = [statistics.median(own) for own in faulty]
    slower = f"{statistics.median(plain[1]) / medians[1]:.2f}×" if medians[1] else ""
    shown = (f"{each:.0f} flights/s" if each else "refused" for each in medians)
    yield Line("  with a fault and criteria: time over the plain sweep's", *shown, slower, "under 1.5×")


def empty_cache(bench: Bench) -> Iterator[Line]:
    def seconds(engine: str, version: Version) -> float:
        with tempfile.TemporaryDirectory() as empty:
            caches = {"XDG_CACHE_HOME": empty, "NUMBA_CACHE_DIR": empty}
            return version.command("fly", "forest", "--engine", engine, **caches).total_s

    for engine in ("compiled", "ros"):
        figures = bench._replace(repeats=1).in_turn(partial(seconds, engine))
        yield times(f"fly forest on {engine} with an empty cache, in all", figures, "3 s", "2 s")


def overruns(bench: Bench) -> Iterator[Line]:
    def share(options: list[str], version: Version) -> str:
        pacing = version.command("fly", "forest", "--speed", 1, "--set", "duration=10", *options).summary["pacing"]
        return f"{pacing['overruns'] / pacing['paced_ticks']:.1%} of {pacing['paced_ticks']}"

    for name, options in {"sixteen x500s": SIXTEEN, "one rp1": RP1}.items():
        shares = (share(options, each) for each in bench[:2])
        yield Line(f"Ticks overrun in real time on ros, {name}", *shares, "", "under 1%")


ROWS = {
    "ros": partial(flight, "fly forest on ros, recording", []),
    "rp1": partial(flight, "fly forest on ros, rp1", RP1),
    "five": partial(flight, "fly forest on ros, five x500s", FIVE),
    "launch": processes,
    "python": warm_python,
    "replay": replay,
    "sweep": sweep,
    "cache": empty_cache,
    "overruns": overruns,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; by default all")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--release",
        type=Path,
        default=CHECKOUT / ".venv/release",
        help="its virtual environment, with its tree in source/",
    )
    args = parser.parse_args()
    if unknown := [name for name in args.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; the rows are {', '.join(ROWS)}")
    if not (args.release / "source").is_dir():
        parser.error(f"{args.release} holds no release; `make bench-release` installs it")
    with tempfile.TemporaryDirectory() as folder:
        release = Version(args.release / "bin/python", args.release / "source", Path(folder, "release"))
        now = Version(Path(sys.executable), CHECKOUT, Path(folder, "now"))
        for version in (release, now):  # Fills the caches of bytecode and of compiled kernels.
            version.command("fly", "forest", "--set", "duration=0.1")
        print(Line("Work", "0.3.0", "This code", "Ratio", "Required", "Aim"))
        for name in args.rows or ROWS:
            for line in ROWS[name](Bench(release, now, max(args.repeats, 1))):
                print(line, flush=True)


if __name__ == "__main__":
    main()
