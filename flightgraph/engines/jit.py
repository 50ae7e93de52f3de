"""Lets Numba compile kernels, to the same bits as Python gives. Nothing else imports Numba.

After `enable()`, a function under `numba.njit` may call any kernel and any primitive of
`flight_core.scalar` and `flight_core.table`. There is no `fastmath`: it would change the bits.

As in Python, `where` hands a condition that is not a plain Boolean to `select`, one leaf at a
time. A new scalar type therefore overloads `select` and the elementary functions, and no more.
"""

from collections.abc import Callable
from functools import cache
from operator import setitem
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload, register_jitable

from flight_core import scalar, table
from flight_core.table import row_at

_OPTIONS = {"forceinline": True, "error_model": "numpy"}

_ELEMENTARY = {scalar.sqrt: np.sqrt, scalar.sin: np.sin, scalar.cos: np.cos, scalar.tanh: np.tanh}
"""Numba lowers these to the C library's functions, which Python's `math` calls too."""


def enable() -> None:
    """Register the kernels that have been imported so far. Calling it again adds only new ones."""
    _overload_primitives()
    for function in scalar.KERNELS:
        _register(function)


@cache
def _register(function: Callable[..., Any]) -> None:
    register_jitable(**_OPTIONS)(function)


@cache
def _overload_primitives() -> None:
    choosers: dict[Any, Callable[..., Any]] = {
        scalar.where: _where,
        scalar.select: _select,
        scalar.anywhere: _anywhere,
        scalar.atan2: _atan2,
        scalar.single: _single,
        scalar.nearest_integer: _nearest_integer,
        table.row_at: _row_at,
        table.map_over: lambda term, rows, context: _map_over,
        table.sum_over: lambda term, rows, context: _sum_over,
        table.least_over: lambda term, rows, context: _least_over,
        **{primitive: _elementary(function) for primitive, function in _ELEMENTARY.items()},
    }
    for primitive, chooser in choosers.items():
        # Not strict, or Numba would want the choosers' annotations on the implementations too.
        overload(primitive, jit_options=_OPTIONS, strict=False)(chooser)


# Each chooser below gets Numba's types of the arguments, and gives the implementation for them or None.


def _leaf_by_leaf(kind: Any, arguments: str, leaf: str) -> Any:
    """A function that builds a value shaped like `kind`. `{at}` in the leaf's expression becomes its subscripts.

    Numba cannot loop over a tuple of mixed types to build another, so the loop is written out.
    """
    names: dict[str, Any] = {"select": scalar.select, "full": np.full, "setitem": setitem}

    def expression(part: Any, at: str) -> str:
        if not isinstance(part, types.BaseTuple):
            return leaf.format(at=at)
        maker = ""
        if isinstance(part, types.BaseNamedTuple):
            maker = f"Tuple{len(names)}"
            names[maker] = part.instance_class
        return f"{maker}({''.join(expression(each, f'{at}[{index}]') + ', ' for index, each in enumerate(part))})"

    return eval(f"lambda {arguments}: {expression(kind, '')}", names)


def _is_plain(*kinds: Any) -> bool:
    return all(isinstance(kind, types.Boolean | types.Number | types.Array) for kind in kinds)


def _where(condition: Any, a: Any, b: Any) -> Any:
    if isinstance(condition, types.Boolean) and a == b:
        return lambda condition, a, b: a if condition else b
    return _leaf_by_leaf(a, "condition, a, b", "select(condition, a{at}, b{at})")


def _select(condition: Any, a: Any, b: Any) -> Any:
    if not _is_plain(condition, a, b):
        return None
    if any(isinstance(kind, types.Array) for kind in (condition, a, b)):
        return lambda condition, a, b: np.where(condition, a, b)
    return lambda condition, a, b: a if condition else b


def _anywhere(condition: Any) -> Any:
    if isinstance(condition, types.Array):
        return lambda condition: condition.any()
    return (lambda condition: condition) if _is_plain(condition) else None


def _elementary(function: Any) -> Callable[[Any], Any]:
    return lambda x: (lambda x: function(x)) if _is_plain(x) else None


def _atan2(y: Any, x: Any) -> Any:
    return (lambda y, x: np.arctan2(y, x)) if _is_plain(y, x) else None


def _single(x: Any) -> Any:
    return (lambda x: np.float64(np.float32(x))) if isinstance(x, types.Number) else None


def _nearest_integer(x: Any) -> Any:
    return (lambda x: np.rint(x) + 0.0) if _is_plain(x) else None


def _row_at(rows: Any, index: Any) -> Any:
    return _leaf_by_leaf(rows, "rows, index", "rows{at}[int(index)]")


def _compiled_only(chooser: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a chooser callable from compiled code, where it stands for the implementation that it gives."""
    overload(chooser, jit_options=_OPTIONS, strict=False)(chooser)
    return chooser


@_compiled_only
def _row_count(rows: Any) -> Any:
    return (lambda rows: _row_count(rows[0])) if isinstance(rows, types.BaseTuple) else (lambda rows: len(rows))


@_compiled_only
def _first_field(value: Any) -> Any:
    return (lambda value: value[0]) if isinstance(value, types.BaseTuple) else (lambda value: value)


@_compiled_only
def _plus(a: Any, b: Any) -> Any:
    return _leaf_by_leaf(a, "a, b", "a{at} + b{at}")


@_compiled_only
def _repeated(row: Any, count: Any) -> Any:
    return _leaf_by_leaf(row, "row, count", "full(count, row{at})")


@_compiled_only
def _store(rows: Any, index: Any, row: Any) -> Any:
    return _leaf_by_leaf(row, "rows, index, row", "setitem(rows{at}, index, row{at})")


def _map_over(term: Any, rows: Any, context: Any) -> Any:
    results = _repeated(term(row_at(rows, 0), context), _row_count(rows))
    for index in range(1, _row_count(rows)):
        _store(results, index, term(row_at(rows, index), context))
    return results


def _sum_over(term: Any, rows: Any, context: Any) -> Any:
    total = term(row_at(rows, 0), context)
    for index in range(1, _row_count(rows)):
        total = _plus(total, term(row_at(rows, index), context))
    return total


def _least_over(term: Any, rows: Any, context: Any) -> Any:
    """As for NumPy's `argmin`, the first NaN is the least."""
    least = term(row_at(rows, 0), context)
    for index in range(1, _row_count(rows)):
        result = term(row_at(rows, index), context)
        old, new = _first_field(least), _first_field(result)
        least = scalar.where((new < old) | ((new != new) & (old == old)), result, least)
    return least
