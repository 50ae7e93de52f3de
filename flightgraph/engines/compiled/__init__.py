"""The `compiled` engine: the blocks' own kernels under Numba, on several flights at once. Only it imports Numba."""

import importlib.util

from flight_core.errors import InputError

if importlib.util.find_spec("numba") is None:
    raise InputError("the compiled engine needs Numba: run `pip install numba`, or `apt install python3-numba`")
