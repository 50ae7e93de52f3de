"""Gives ROS a folder for its log files if its own cannot be written to, since it would not start."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from flight_core.errors import BrokenRunError


def _is_writable(folder: Path) -> bool:
    try:
        folder = folder.expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"\n")
    except (OSError, RuntimeError):
        return False
    return True


def ensure_log_folder() -> None:
    """Set ROS_LOG_DIR to a temporary folder if need be, for this process and those that it starts."""
    given, home = os.environ.get("ROS_LOG_DIR"), os.environ.get("ROS_HOME")
    folder = Path(given or Path(home or "~/.ros") / "log")
    if (given or home or os.environ.get("HOME")) and _is_writable(folder):
        return
    try:
        os.environ["ROS_LOG_DIR"] = scratch = tempfile.mkdtemp(prefix="flightgraph-ros-log-")
    except OSError:
        raise BrokenRunError(f"ROS cannot log to {folder}; set ROS_LOG_DIR to a folder that you can write to") from None
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
