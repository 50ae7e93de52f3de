"""The runs that make the evidence. Each writes into its own folder of the bundle, and gives a Result."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from flightgraph.engines.compiled.kernel import PYTHON_VARIABLE
from verification.evidence import Result, Tests, read_junit
from verification.requirements import REQUIREMENTS

ROOT = Path(__file__).resolve().parents[1]
MATRIX = ROOT / ".venv" / "matrix"
VEHICLES = ("rp1", "x500", "cinerat")
_COVERING = (
    "test/quad_plant",
    *(f"test/verification/test_{name}.py" for name in ("jacobians", "order", "sensor_drift")),
)
_KILLING = (
    *(f"test/quad_plant/test_{name}.py" for name in ("model", "invariants", "plant", "effects")),
    *(f"test/flight_core/test_{name}.py" for name in ("scalar", "vector", "quaternion")),
    "test/verification/test_hexarotor.py",
    "--deselect=test/quad_plant/test_effects.py::test_the_compiled_engine",  # It needs native code.
)
_OF_OUR_ROS = re.compile(r"_ROS_|ROS_(DISTRO|VERSION|PYTHON)|AMENT_|COLCON_|RMW_|LD_LIBRARY_PATH|PYTHONPATH")
_TESTING = ("hypothesis", "transforms3d", "psutil")
_UBUNTU_24_04 = ("pytest==7.4.4", "numpy==1.26.4", "scipy==1.11.4", "PyYAML==6.0.1", "plotly==5.15.0")
_SHOWN = re.compile(r"(numpy|scipy|llvmlite|pyyaml|ros[-_](jazzy[-_])?rclpy)==(.*)", re.IGNORECASE)


class Job(NamedTuple):
    name: str
    folder: Path
    fuzz_seconds: int

    def run(self, *command: object, environment: dict[str, str] | None = None) -> bool:
        with (self.folder / "log.txt").open("ab") as log:
            words = list(map(str, command))
            return subprocess.run(words, cwd=ROOT, env=environment, stdout=log, stderr=log).returncode == 0

    def numbers(self, name: str) -> Any:
        return json.loads((self.folder / name).read_bytes()) if (self.folder / name).is_file() else {}

    def pytest(self, *options: str, python: Sequence[object] = (sys.executable,), **run: Any) -> Result:
        """The tests that the requirements name for this stage."""
        marks, junit = "long" if self.name == "long" else "not long", self.folder / "junit.xml"
        files = sorted(
            {
                str(path)
                for each in wanted(self.name)
                for path in ROOT.glob(f"test/{each.file}")
                if path.match("test_*.py")
            }
        )
        choice = ["-p", "verification.choice", "--stage", self.name, "-m", marks]
        self.run(*python, "-m", "pytest", "-q", "-rP", f"--junitxml={junit}", *choice, *options, *files, **run)
        return Result(read_junit(junit))


def wanted(stage: str) -> list[Tests]:
    evidence = (each for requirement in REQUIREMENTS for each in requirement.evidence)
    return [each for each in evidence if isinstance(each, Tests) and each.stage == stage]


def _strict(job: Job) -> Result:
    """Native code checks nothing, so every block runs as Python, which checks each index and each division."""
    return job.pytest("-W", "error", environment={**os.environ, PYTHON_VARIABLE: "1", "PYTHONDEVMODE": "1"})


@dataclass(frozen=True)
class Elsewhere:
    """A stage in a virtual environment of its own, which is kept until its packages or our requirements change."""

    version: str
    packages: tuple[str, ...]

    @property
    def environment(self) -> dict[str, str]:
        """Without this process's ROS. PYENV_VERSION lets pyenv's shim find that Python, and means nothing to others."""
        kept = {key: value for key, value in os.environ.items() if not _OF_OUR_ROS.match(key)}
        return kept | {"PYENV_VERSION": self.version}

    def install(self, job: Job, home: Path) -> str:
        """What went wrong, if anything."""
        python, record, maker = home / "bin/python", home / "installed", shutil.which(f"python{self.version}")
        asked = repr(self) + "".join((ROOT / name).read_text("utf-8") for name in ("setup.py", "requirements.txt"))
        if record.is_file() and record.read_text(encoding="utf-8") == asked:
            return ""
        if not (maker and job.run(maker, "-m", "venv", home, environment=self.environment)):
            return f"there is no working python{self.version} on the PATH"
        if not job.run(python, "-m", "pip", "install", "-qe.", *_TESTING, *self.packages, environment=self.environment):
            return "its packages could not be installed; see its log"
        record.write_text(asked, "utf-8")
        return ""

    def __call__(self, job: Job) -> Result:
        if problem := self.install(job, MATRIX / job.name):
            return Result(problem=problem)
        python = MATRIX / job.name / "bin/python"
        own, listed = (
            subprocess.check_output([python, *words.split()], env=self.environment, text=True)
            for words in ("-V", "-m pip list --format=freeze --disable-pip-version-check")
        )
        versions = {found[1]: found[3] for line in listed.splitlines() if (found := _SHOWN.fullmatch(line))}
        result = job.pytest(python=[python], environment=self.environment)
        return result._replace(numbers={"Python": own.split()[1], **versions})


def _coverage(job: Job) -> Result:
    coverage, data = (sys.executable, "-m", "coverage"), f"--data-file={job.folder / 'coverage.data'}"
    if job.run(*coverage, "run", data, "--branch", "--source=quad_plant", "-m", "pytest", "-q", *_COVERING):
        job.run(*coverage, "json", data, "-o", job.folder / "coverage.json")
        job.run(*coverage, "html", data, "-d", job.folder / "html")
    return Result(numbers=job.numbers("coverage.json"))


def _mutation(job: Job) -> Result:
    report = f"--mutation-report={job.folder / 'mutation.json'}"
    job.run(sys.executable, "-m", "pytest", "-q", "--tb=no", "-p", "verification.mutation", report, *_KILLING)
    return Result(numbers=job.numbers("mutation.json"))


def _fuzz(job: Job) -> Result:
    job.run(sys.executable, "-m", "verification.fuzz", job.folder, job.fuzz_seconds)
    return Result(numbers=job.numbers("fuzz.json"))


def _datasheet(job: Job) -> Result:
    for vehicle in VEHICLES:
        job.run(sys.executable, "-m", "flightgraph", "datasheet", vehicle, "--out", job.folder / vehicle)
    job.run(sys.executable, "-m", "flightgraph", "demo", "--out", job.folder / "demos")
    return Result(numbers={vehicle: job.numbers(f"{vehicle}/summary.json") for vehicle in VEHICLES})


STAGES: dict[str, Callable[[Job], Result]] = {
    "tests": Job.pytest,
    "datasheet": _datasheet,
    "coverage": _coverage,
    "strict": _strict,
    "oldest": Elsewhere("3.10", ("pytest<8.4", "ros-rclpy[fastrtps]==9.1.2", "ros-common-interfaces==5.5.1")),
    "jazzy": Elsewhere(
        "3.12", (*_UBUNTU_24_04, "ros-jazzy-rclpy[fastrtps]==7.1.6", "ros-jazzy-common-interfaces==5.3.6")
    ),
    "fuzz": _fuzz,
    "mutation": _mutation,
    "long": Job.pytest,
}
