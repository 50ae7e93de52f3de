"""What a set of measurements was made with."""

import hashlib
import inspect
import platform
import subprocess
from datetime import datetime, timezone
from importlib import metadata
from pathlib import Path

from flight_core import geometry, quaternion, rotors, scalar, vector
from flightgraph import __version__
from quad_plant import detailed, effects, invariants, model

_ROOT = Path(__file__).resolve().parents[3]


def commit() -> str:
    if not (_ROOT / ".git").exists():
        return "not a checkout"
    try:
        asked = ["git", "-C", str(_ROOT), "describe", "--always", "--dirty", "--abbrev=12"]
        return subprocess.run(asked, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


def _version(package: str) -> str:
    return next((each.version for each in metadata.distributions(name=package)), "not installed")


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())


def stamp() -> dict[str, str]:
    sources = "".join(
        map(inspect.getsource, (model, detailed, effects, invariants, scalar, vector, quaternion, rotors, geometry))
    )
    return {
        "version": __version__,
        "commit": commit(),
        "model_sha256": hashlib.sha256(sources.encode()).hexdigest()[:16],
        "date": datetime.now(timezone.utc).strftime("%Y-%m-%d %H:%M UTC"),
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        **{package: _version(package) for package in ("numpy", "llvmlite", "ml_dtypes", "softposit")},
        "processor": _processor(),
    }
