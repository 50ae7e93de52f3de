"""Assertions for a user's tests. They need no particular test runner. See docs/replay.md."""

from typing import Any

from flightgraph.engines.playback.source import Place
from flightgraph.runs.bands import holds
from flightgraph.tools.replay.regression import diff, replay

__all__ = ["assert_replays", "assert_same", "holds"]


def assert_replays(place: Place, **options: Any) -> None:
    """That today's nodes give the recorded outputs. Options: `nodes`, `params`, `tolerances`, `scenario`, `out`.

    A test's runs are its author's own, so it imports the Python files that they name, unless given `trust=False`.
    """
    __tracebackhide__ = True
    if not (comparison := replay(place, **{"trust": True, **options})).passed:
        raise AssertionError(str(comparison))


def assert_same(first: Place, second: Place, **options: Any) -> None:
    """That two recordings agree. Options: `nodes`, `tolerances`, `scenario`."""
    __tracebackhide__ = True
    if not (comparison := diff(first, second, **options)).passed:
        raise AssertionError(str(comparison))
