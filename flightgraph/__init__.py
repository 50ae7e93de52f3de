"""Simulated flight, one ROS 2 node for each block. See docs/python.md."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

_EXPORTS = {
    "fly": "flightgraph.engines.flight",
    "sweep": "flightgraph.tools.batch.sweep",
    "Batch": "flightgraph.tools.batch.batch",
    "calibrate": "flightgraph.tools.calibration.calibrate",
    "linearize": "flightgraph.tools.plant",
    "Plant": "flightgraph.tools.plant",
    "casadi_model": "flightgraph.tools.export.functions",
    "load": "flightgraph.features.catalog",
    "Run": "flightgraph.runs.run",
    "InputError": "flight_core.errors",
    "BrokenRunError": "flight_core.errors",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command line starts quickly."""
    if name not in _EXPORTS:
        raise AttributeError(f"module 'flightgraph' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)
