"""Tables of rows, and reductions over them that give the bits of a plain loop.

A table is one NamedTuple whose leaves are arrays. A kernel written for one row therefore
evaluates all rows in one call, and the functions here reduce the result in row order.
"""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from flight_core.vector import Vec3

Row = TypeVar("Row")


def leaves(value: Any) -> list[Any]:
    """The scalars of a nested tuple, depth first."""
    return [leaf for part in value for leaf in leaves(part)] if isinstance(value, tuple) else [value]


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


def row_at(table: Row, index: float) -> Row:
    if isinstance(table, tuple):
        return tuple.__new__(type(table), [row_at(column, index) for column in table])
    leaf: Row = table.item(int(index))  # type: ignore[attr-defined]
    return leaf


def total(column: Vec3) -> Vec3:
    """The sum in row order. `np.sum` adds pairwise, which rounds differently."""
    return Vec3(*np.add.accumulate(column, axis=1)[:, -1].tolist())


def least(column: Any) -> tuple[float, int]:
    """The smallest value and its first row."""
    index = column.argmin()
    return column.item(index), index
