"""Oversized input is refused with its limit, by the real command, within caps on memory and CPU time.

Run as a script, this file is the child process that has the caps. One child takes all cases, to share the imports.
"""

import gzip
import io
import json
import os
import resource
import shlex
import subprocess
import sys
import time
from contextlib import redirect_stderr

MOST_BYTES = 1_500_000_000
"""Of address space, most of which the libraries take."""
MOST_CPU_S = 5
"""For one case, with what it is the first to import."""

X500, SPHERE, FRAME = "vehicle: x500\n", "{center: [9, 9, 9], radius: 1}", "can0 011#02DB01\n"


def alias_bomb(first, width, levels):
    rows = [f"a{level + 1}: &a{level + 1} [{', '.join([f'*a{level}'] * width)}]" for level in range(levels)]
    return "\n".join([f"a0: &a0 {first}", *rows])


def write_files(folder):
    texts = {
        "listed.yaml": X500 + "obstacles:\n" + f"- {SPHERE}\n" * 10**6,
        "aliased.yaml": X500 + f"obstacles: [&o {SPHERE}" + ",*o" * 10**6 + "]",
        "one_too_many.yaml": X500 + f"obstacles: [&o {SPHERE}" + ",*o" * 5000 + "]",
        "bomb.yaml": alias_bomb("x", 10, 12),
        "text_bomb.yaml": alias_bomb("x" * 10**6, 300, 2),
        "endless.yaml": X500 + "wind: &w {mean: *w}",
        "deep.yaml": X500 + "goal:\n" + "- " * 10**6,
        "brackets.yaml": X500 + "goal: " + "[" * 10**6,
        "fleet.yaml": X500 + "fleet:\n" + "".join(f"  v{index}:\n" for index in range(10_000)),
        "years.log": f"(0.5) {FRAME}(99999999.5) {FRAME}",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    (folder / "zeros.log.gz").write_bytes(gzip.compress(bytes(10**7)) * 300)
    for ending in ("yaml", "rules", "param", "gpx", "tlog", "csv", "log", "blf"):
        with (folder / f"sparse.{ending}").open("wb") as file:
            file.truncate(30 * 10**9)
    for ending in ("gpx", "csv", "log", "asc", "trc"):
        (folder / f"zero.{ending}").symlink_to("/dev/zero")


FLY, REPLAY = "fly --engine direct", "foil replay --out out.log"
FILE, VALUES = "the limit is 4 MB", "the limits are 300,000 values, aliases expanded, and 20 levels"
LINE = "the limit is 10,000 characters"
LIMITS = {
    f"{FLY} listed.yaml": FILE,
    f"{FLY} aliased.yaml": VALUES,
    f"{FLY} one_too_many.yaml": "the limit is 5,000",
    f"{FLY} forest --set forest.count=1000000": "from 0 to 5000",
    f"{FLY} bomb.yaml": VALUES,
    f"{FLY} text_bomb.yaml": VALUES,
    f"{FLY} endless.yaml": VALUES,
    f"{FLY} deep.yaml": VALUES,
    f"{FLY} brackets.yaml": VALUES,
    f"{FLY} hover --set goal={'[' * 100}": VALUES,
    f"{FLY} fleet.yaml": "the limit of 16",
    f"{FLY} hover --set duration=1e30": "to 86400 s",
    f"{FLY} hover --set tick_hz=1e9": "to 48000 Hz",
    f"{FLY} hover --set physics_hz=1e9": "to 16000 Hz",
    f"{FLY} foil_calm --set sonar_hz=1e9": "to 25 Hz",
    f"{FLY} hover --speed 1e30": "to 1000000",
    "sweep hover --runs 1000000000000": "to 100000000",
    "sweep hover --runs 10 --jobs 1000000": "to 1024",
    f"{FLY} /dev/zero": FILE,
    f"{FLY} /dev/stdin": FILE,
    f"{FLY} hover --set vehicle=sparse.yaml": FILE,
    f"{FLY} hover --set vehicle=bomb.yaml": VALUES,
    f"{FLY} hover --set 'vehicle={{base: x500, gains: /dev/zero}}'": FILE,
    f"{FLY} hover --set rules=sparse.rules": FILE,
    "console --rules /dev/zero": FILE,
    f"{FLY} hover --set params_file=sparse.param": FILE,
    f"{FLY} hover --set params_file=bomb.yaml": VALUES,
    "params show /dev/stdin": FILE,
    "foil check /dev/zero": FILE,
    f"{FLY} follow --set follow.lead=sparse.gpx": "at most 100 MB",
    f"{FLY} follow --set follow.lead=zero.gpx": "at most 100 MB",
    f"{FLY} follow --set follow.lead=sparse.tlog": "at most 1,000 MB",
    "identify sparse.csv": "the limit is 2 GB",
    "identify zero.csv": "100,000 characters",
    f"{REPLAY} sparse.log": "the limit is 20 GB",
    f"{REPLAY} sparse.blf": "the limit is 20 GB",
    f"{REPLAY} years.log": "at most 24 hours",
    f"{REPLAY} zeros.log.gz": LINE,
    **{f"foil report zero.{ending}": LINE for ending in ("log", "asc", "csv", "trc")},
}


def test_oversized_input_is_refused_at_once_with_its_limit(tmp_path):
    write_files(tmp_path)
    before = set(tmp_path.iterdir())
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # Each thread reserves address space.
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        done = subprocess.run(
            [sys.executable, __file__],
            cwd=tmp_path,
            env=os.environ | one_thread,
            stdin=endless.stdout,
            capture_output=True,
            text=True,
        )
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0, f"at `{list(LIMITS)[len(answers)]}`: {done.stderr}"
    wrong = {
        command: (status, message)
        for (command, limit), (status, message) in zip(LIMITS.items(), answers, strict=True)
        if status != 2 or limit not in message or message.count("\n") != 1
    }
    assert not wrong, "\n".join(map(str, wrong.items()))
    assert set(tmp_path.iterdir()) == before


def answer_each():
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    from flightgraph.cli import main

    _, hard = resource.getrlimit(resource.RLIMIT_CPU)
    for command in LIMITS:
        resource.setrlimit(resource.RLIMIT_CPU, (round(time.process_time()) + MOST_CPU_S, hard))
        with redirect_stderr(io.StringIO()) as message:
            status = main(shlex.split(command))
        print(json.dumps([status, message.getvalue()]), flush=True)


if __name__ == "__main__":
    answer_each()
