"""Compiles one block's step to a native function, and keeps it in Numba's disk cache.

Numba would only watch this file for changes. So each function's name carries a fingerprint of the
code and constants that the step reaches, as they are loaded: an edited kernel gets a new entry,
and only the blocks that use it are compiled again.
"""

import hashlib
import re
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import numba
from numba import types
from numba.core import event
from numba.core.ccallback import CFunc
from numba.extending import intrinsic, register_jitable

from flightgraph.engines.compiled.cache import cached
from flightgraph.engines.compiled.lanes import Mask, mask_bits
from flightgraph.engines.compiled.memory import INT64, OPTIONS, Cursor, numba_type, slot_count
from flightgraph.engines.compiled.reach import reached
from flightgraph.engines.compiled.shapes import Group, Shape

PARAMS, STATE, OUTPUTS, FIRST_INPUT = range(4)
"""A native step gets the address of a list of addresses, in this order."""


class Signature(NamedTuple):
    step: Any
    params: Shape
    state: Shape
    inputs: Group
    outputs: Shape


@cache
def _own_source() -> bytes:
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


@cache
def _register(function: Any) -> None:
    register_jitable(**OPTIONS)(function)


def _accessors(signature: Signature, width: int) -> dict[str, Any]:
    """The three intrinsics that `_entry` calls, for these shapes."""
    params, state, inputs, outputs = (numba_type(shape, width) for shape in signature[1:])

    def cursor(context: Any, builder: Any, addresses: Any, index: int) -> Cursor:
        pointer = builder.gep(builder.inttoptr(addresses, INT64.as_pointer()), [INT64(index)])
        return Cursor(context, builder, builder.load(pointer), width)

    @intrinsic
    def load(typing: Any, addresses: Any) -> Any:
        def emit(context: Any, builder: Any, own: Any, values: Any) -> Any:
            def read(index: int, kind: Any) -> Any:
                return cursor(context, builder, values[0], index).load(kind)

            ports = context.make_tuple(builder, inputs, [read(*each) for each in enumerate(inputs, FIRST_INPUT)])
            return context.make_tuple(builder, own.return_type, [read(PARAMS, params), read(STATE, state), ports])

        return types.Tuple([params, state, inputs])(types.int64), emit

    @intrinsic
    def store(typing: Any, addresses: Any, results: Any) -> Any:
        if (slot_count(results[0]), slot_count(results[1])) != (slot_count(state), slot_count(outputs)):
            raise TypeError("its step returns a state or outputs of another shape than declared")

        def emit(context: Any, builder: Any, own: Any, values: Any) -> Any:
            for index, place in enumerate((STATE, OUTPUTS)):
                cursor(context, builder, values[0], place).store(
                    results[index], builder.extract_value(values[1], index)
                )
            return INT64(0)

        return types.int64(types.int64, results), emit

    @intrinsic
    def lanes_to_renew(typing: Any, results: Any) -> Any:
        def emit(context: Any, builder: Any, own: Any, values: Any) -> Any:
            asks = isinstance(results[-1], Mask)
            return mask_bits(builder, builder.extract_value(values[0], 2)) if asks else INT64(0)

        return types.int64(results), emit

    return {"step": signature.step, "load": load, "store": store, "lanes_to_renew": lanes_to_renew}


step: Any = None
load: Any = None
store: Any = None
lanes_to_renew: Any = None


def _entry(addresses: int, flying: int) -> Any:
    """Steps every lane; or changes nothing, and returns those of the flying lanes whose state must be renewed."""
    params, state, inputs = load(addresses)
    results = step(params, state, inputs)
    waiting = lanes_to_renew(results) & flying
    return waiting if waiting else store(addresses, results)


class _Notice(event.Listener):
    said = False

    def on_start(self, _: Any) -> None:
        if not _Notice.said:
            _Notice.said = True
            print("Compiling the kernels. This happens once, and takes up to a minute.", file=sys.stderr, flush=True)

    def on_end(self, _: Any) -> None:
        pass


def _explained(error: Exception, kernels: Iterable[Any]) -> str:
    """Numba's account runs from the innermost call outwards, and `kernels` starts with the step."""
    text, files = str(error), [each.__code__.co_filename for each in kernels]
    found = (re.search(rf"{re.escape(file)} \((\d+)\)", text) for file in files)
    place = next((f"{file}, line {line[1]}: " for file, line in zip(files, found, strict=True) if line), "")
    if re.search(r">>> (bool|truth|not_)\((Mask|Lanes)", text):
        return f"{place}it branches on data; use `where` in place of `if`, and `&`, `|` and `negate` for logic"
    if calls := re.findall(r">>> (.{1,200})", text):
        return f"{place}there is no compiled form of {re.sub(r'Lanes[0-9]+', 'float', calls[-1])}"
    return place + next((line for line in text.splitlines() if line and not line.startswith("Failed in")), text)


@cache
def fingerprint(signature: Signature) -> tuple[str, tuple[Any, ...]]:
    """With the kernels that it covers, the step first."""
    kernels: dict[Any, int] = {}
    described = "\n".join([*reached("step", signature.step, kernels), repr(signature[1:]), numba.__version__])
    return hashlib.sha256(described.encode() + _own_source()).hexdigest()[:24], tuple(kernels)


@cache
def native_step(signature: Signature, width: int) -> Any:
    """A Numba `cfunc`. Raises TypeError if the step cannot be compiled."""
    key, kernels = fingerprint(signature)
    for function in kernels:
        _register(function)
    entry = FunctionType(_entry.__code__, {**globals(), **_accessors(signature, width)})
    entry.__qualname__ = f"step_{key}_{width}"
    native = cached(
        CFunc(entry, ((types.int64, types.int64), types.int64), {}, {"error_model": "numpy", "_nrt": False})
    )
    try:
        with (
            event.install_listener("numba:compile", _Notice()),
            event.install_listener("numba:run_pass", _Notice()),
        ):
            native.compile()
    except numba.NumbaError as error:
        raise TypeError(f"Numba cannot compile its step: {_explained(error, kernels)}") from None
    return native
