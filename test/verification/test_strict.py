"""That the strict run of `make evidence` is strict."""

import sys
import warnings

import pytest

from flightgraph.engines.compiled.program import Program
from flightgraph.features.catalog import load_graph

pytestmark = pytest.mark.skipif(not sys.flags.dev_mode, reason="only in the strict run")


def test_every_block_runs_as_python():
    assert {placed.kernel for placed in Program(load_graph("flip")).placed} == {None}


def test_a_warning_is_an_error():
    with pytest.raises(RuntimeWarning):
        warnings.warn("this must raise", RuntimeWarning, stacklevel=1)
