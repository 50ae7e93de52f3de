"""Tables of rows, and reductions over them that give the bits of a plain loop.

A table is one NamedTuple whose leaves are arrays. In Python a kernel written for one row
therefore evaluates all rows in one call; in a trace, the reductions here are loops.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from flight_core.scalar import trace_of

Row = TypeVar("Row")
Context = TypeVar("Context")
Result = TypeVar("Result")
F = TypeVar("F", bound=Callable[..., Any])


def leaves(value: Any) -> list[Any]:
    """The scalars of a nested tuple, depth first."""
    if not isinstance(value, tuple):
        return [value]
    found = []
    for part in value:
        if isinstance(part, tuple):
            found += leaves(part)
        else:
            found.append(part)
    return found


def leaf_names(value: Any, prefix: str = "") -> list[str]:
    """Dotted names, in the order of `leaves`."""
    if not isinstance(value, tuple):
        return [prefix[:-1]]
    names = getattr(value, "_fields", range(len(value)))
    return [leaf for name, part in zip(names, value, strict=True) for leaf in leaf_names(part, f"{prefix}{name}.")]


def same_bits(a: Any, b: Any) -> bool:
    """Unlike ==, this tells -0.0 from 0.0, and finds NaN equal to NaN."""
    return [float(x).hex() for x in leaves(a)] == [float(x).hex() for x in leaves(b)]


def rebuild(like: Row, values: Iterator[Any]) -> Row:
    """The inverse of `leaves`."""
    if isinstance(like, tuple):
        return tuple.__new__(type(like), [rebuild(part, values) for part in like])
    leaf: Row = next(values)
    return leaf


def stack(rows: Sequence[Row]) -> Row:
    """The table of one or more rows."""
    if isinstance(rows[0], tuple):
        return tuple.__new__(type(rows[0]), map(stack, zip(*rows, strict=True)))
    return np.array(rows, dtype=float)  # type: ignore[return-value]


def _traceable(function: F) -> F:
    """Hand a call on a table of a trace to that trace's method of the same name."""
    position = function.__code__.co_varnames.index("table")

    @wraps(function)
    def call(*arguments: Any) -> Any:
        trace = trace_of(arguments[position])
        return getattr(trace, function.__name__)(*arguments) if trace else function(*arguments)

    return cast(F, call)


def _row(table: Any, index: int) -> Any:
    if isinstance(table, tuple):
        return tuple.__new__(type(table), [_row(column, index) for column in table])
    return table.item(index)


@_traceable
def row_at(table: Row, index: float) -> Row:
    row: Row = _row(table, int(index))
    return row


@_traceable
def map_over(term: Callable[[Row, Context], Result], table: Row, context: Context) -> Result:
    """The table of term(row, context). Compiled, a table has room for one such result at a time."""
    with np.errstate(all="ignore"):  # As on floats: kernels expect NaN and infinity to pass quietly.
        return term(table, context)


@_traceable
def sum_over(term: Callable[[Row, Context], Result], table: Row, context: Context) -> Result:
    """Σ term(row, context) of a flat tuple, in row order. `np.sum` adds pairwise, which rounds differently."""
    terms: Any = map_over(term, table, context)
    total: Result = tuple.__new__(type(terms), np.add.accumulate(terms, axis=1)[:, -1].tolist())
    return total


@_traceable
def least_over(term: Callable[[Row, Context], Result], table: Row, context: Context) -> Result:
    """The first term(row, context) with the least value. Of a tuple, the value is its first field."""
    results: Any = map_over(term, table, context)
    least: Result = row_at(results, (results[0] if isinstance(results, tuple) else results).argmin())
    return least
