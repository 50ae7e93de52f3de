"""Simulated flight, one ROS 2 node for each block. See docs/python.md."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

_EXPORTS = {
    "fly": "flightgraph.flight",
    "sweep": "flightgraph.batch.sweep",
    "calibrate": "flightgraph.calibration.calibrate",
    "linearize": "flightgraph.plant",
    "Plant": "flightgraph.plant",
    "casadi_model": "flightgraph.export.functions",
    "load": "flightgraph.run",
    "Run": "flightgraph.run",
    "InputError": "flight_core.errors",
    "BrokenRunError": "flight_core.errors",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command line starts quickly."""
    if name not in _EXPORTS:
        raise AttributeError(f"module 'flightgraph' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)
