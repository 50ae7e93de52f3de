"""Times each command and Python entry point on a usual input and on ten times that, each as a fresh process.

`python bench/growth.py [WORD]` keeps the rows whose title has the word. Time includes starting Python, and memory is
the peak of the largest process. Compiled code is in the cache first.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HOVER = "{'vehicle': 'x500', 'start': [0, 0, 2], 'duration': %d}"


def command(*arguments):
    return ["-m", "flightgraph", *map(str, arguments)]


def python(code):
    return ["-c", f"import flightgraph as fg\n{code}"]


def written(name, lines):
    Path(name).write_text("\n".join(lines) + "\n")
    return name


def hover(engine, seconds):
    return command("fly", "hover", "--engine", engine, "--set", f"duration={seconds}", "--out", f"{engine}{seconds}")


def forest(count, *arguments):
    return command(*arguments, "forest", "--set", f"forest.count={count}", "--set", "forest.radius=0.1")


def track(seconds):
    points = (
        f'<trkpt lat="{47 + 3e-4 * math.sin(at / 10):.7f}" lon="8"><ele>0</ele>'
        f"<time>2020-01-01T{at // 3600:02}:{at // 60 % 60:02}:{at % 60:02}Z</time></trkpt>"
        for at in range(seconds)
    )
    lines = ['<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>', *points, "</trkseg></trk></gpx>"]
    return written(f"{seconds}.gpx", lines)


def frames(seconds):
    ticks = range(8 * seconds)
    return written(f"{seconds}.log", (f"({1e9 + k / 8:.6f}) can0 {id}#02DB01" for k in ticks for id in ("011", "012")))


def console(count):
    edit = ["behavior add when.height.gt(10) actor.camera.shoot()", "behavior delete 11"]
    return command("console", "--rules", written(f"{count}.rules", ["behavior defaults", *edit * (count // 2)]))


def direct(scenario, *settings):
    return command("fly", scenario, "--engine", "direct", *(word for each in settings for word in ("--set", each)))


def strip(length_m):
    forest = f"forest={{count: {length_m // 2}, region: [[5, -12, 0], [{length_m - 5}, 12, 9]]}}"
    bounds = f"bounds=[[-5, -12, 0], [{length_m + 5}, 12, 9]]"
    return direct("forest", f"goal=[{length_m}, 0, 4]", forest, bounds, "duration=1")


def datasheet(per_s):
    return command("datasheet", written(f"{per_s}.yaml", ["base: rp1", f"motor_time_constant: {1 / per_s}"]))


def bridge(seconds):
    root = Path(__file__).resolve().parents[1]
    paths = [str(root), str(root / "test")]
    flight = f"bridged(lambda px4: px4.follow(lambda t: [0.25] * 4), vehicle='x500', duration={seconds})"
    return python(f"import sys\nsys.path[:0] = {paths}\nfrom helpers.autopilot import bridged\n{flight}")


ROWS = [
    *(
        (f"`fly hover` on `{engine}`", "s", 12, lambda n, e=engine: hover(e, n))
        for engine in ("ros", "direct", "compiled")
    ),
    ("`fly forest`", "obstacles", 120, lambda n: forest(n, "fly")),
    ("`fly` for 1 s, `direct`, with an obstacle to 2 m", "m of route", 900, strip),
    ("`fly hover` with rules, `direct`", "s", 12, lambda n: direct("hover", "rules=default", f"duration={n}")),
    ("`fly follow`, x500, `direct`", "s", 12, lambda n: direct("follow", "vehicle=x500", f"duration={n}")),
    (
        "The same for 5 s of a GPX",
        "points",
        3600,
        lambda n: direct("follow", "vehicle=x500", "duration=5", f"follow={track(n)}"),
    ),
    ("`fly foil_chop` on `ros`", "s", 12, lambda n: command("fly", "foil_chop", "--set", f"duration={n}")),
    ("`report`", "s", 12, lambda n: command("report", f"ros{n}")),
    ("`replay`", "s", 12, lambda n: command("replay", f"ros{n}")),
    ("`diff`", "s", 12, lambda n: command("diff", f"ros{n}", f"direct{n}")),
    ("`csv`", "s", 12, lambda n: command("csv", f"ros{n}", "--out", f"csv{n}")),
    ("`sweep forest`", "runs", 200, lambda n: command("sweep", "forest", "--runs", n)),
    ("`sweep forest`, 200 runs", "obstacles", 120, lambda n: forest(n, "sweep", "--runs", 200)),
    ("`sweep foil_chop`", "runs", 40, lambda n: command("sweep", "foil_chop", "--runs", n)),
    ("`sweep figure8_3`, with criteria", "runs", 16, lambda n: command("sweep", "figure8_3", "--runs", n)),
    (
        "`calibrate forest`, roll gains",
        "generation",
        1,
        lambda n: command("calibrate", "forest", "--only", "MC_ROLL*", "--generations", n),
    ),
    ("`console`", "lines", 400, console),
    (
        "`params show`",
        "lines",
        1000,
        lambda n: command("params", "show", written(f"{n}.param", (f"P_{k} {k}" for k in range(n)))),
    ),
    ("`foil replay`", "s", 360, lambda n: command("foil", "replay", frames(n), "--out", f"sent{n}.log")),
    ("`foil report`", "s", 360, lambda n: command("foil", "report", f"sent{n}.log")),
    ("Python `fly`", "s", 12, lambda n: python(f"fg.fly({HOVER % n})")),
    ("Python `fly`, `compiled`", "s", 12, lambda n: python(f"fg.fly({HOVER % n}, engine='compiled')")),
    ("Python `sweep` of `forest`", "runs", 200, lambda n: python(f"fg.sweep('forest', {n})")),
    (
        "Python `calibrate`, roll gains",
        "generation",
        1,
        lambda n: python(f"fg.calibrate('forest', only='MC_ROLL*', generations={n})"),
    ),
    ("Python `load`", "s", 12, lambda n: python(f"fg.load('ros{n}')")),
    (
        "Python `linearize`",
        "calls",
        100,
        lambda n: python(f"p = fg.Plant('rp1')\nfor _ in range({n}): fg.linearize(p)"),
    ),
    (
        "Python `casadi_model`",
        "calls",
        10,
        lambda n: python(f"for _ in range({n}): fg.casadi_model('rp1')"),
    ),
    ("`identify`", "s", 12, lambda n: command("identify", f"ros{n}")),
    ("`validate`", "s", 12, lambda n: command("validate", "x500", f"ros{n}")),
    ("`compare`", "s", 12, lambda n: command("compare", f"ros{n}", f"direct{n}")),
    ("`datasheet`", "rad/s of motor bandwidth", 50, datasheet),
    ("`export rp1`", "ms of `--dt`", 10, lambda n: command("export", "rp1", "--dt", n / 1000)),
    ("The PX4 bridge with a scripted client, `direct`", "s", 12, bridge),
]


def measured(arguments):
    started = time.perf_counter()
    quiet = dict.fromkeys(("stdin", "stdout"), subprocess.DEVNULL)
    with tempfile.TemporaryFile("w+") as errors:
        _, status, usage = os.wait4(subprocess.Popen([sys.executable, *arguments], stderr=errors, **quiet).pid, 0)
        errors.seek(0)
        if "Traceback" in (said := errors.read()) or os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"{arguments} broke: {said}")
    return f"{time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main(word=""):
    for scenario in ("hover", "forest", "foil_chop"):
        measured(command("sweep", scenario, "--runs", 1))
    measured(hover("compiled", 1))
    print("| What | Usual input | Usual | Ten times that |\n|---|---|---|---|")
    for title, unit, usual, arguments in ROWS:
        if word in title:
            figures = [measured(arguments(size)) for size in (usual, 10 * usual)]
            print(f"| {title} | {usual:,} {unit} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(*sys.argv[1:])
