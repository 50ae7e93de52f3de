"""How a block's nested tuples lie in memory: one slot for each number, with a lane for each flight."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from flight_core.signals import unset
from flight_core.table import leaves

TABLE_SLOTS = 4
"""Its address, its most rows in any lane, each lane's rows, and the address of room for one `map_over`."""
SCRATCH_COLUMNS = 8


class Table(NamedTuple):
    row: Any


class Group(NamedTuple):
    kind: Any
    parts: tuple[Any, ...]


Shape = Any
"""`float`; `int`, which must be the same in every lane; a Group of shapes; or a Table."""


def shape_of(value: Any, in_table: bool = False) -> Shape:
    """Raises TypeError for what no kernel can hold."""
    if isinstance(value, tuple):
        if not in_table and leaves(value) and all(isinstance(leaf, np.ndarray) for leaf in leaves(value)):
            return Table(shape_of(value, in_table=True))
        return Group(type(value), tuple(shape_of(part, in_table) for part in value))
    if in_table or isinstance(value, float):
        return float
    if type(value) is int:
        return int
    raise TypeError(f"it holds a {type(value).__name__}, where only numbers, tuples and tables can be compiled")


@cache
def signal_shape(signal: Any) -> Shape:
    return shape_of(unset(signal))


@cache
def slots(shape: Shape) -> tuple[Shape, ...]:
    """What each slot holds: `float`, `int`, a Table in its first slot, and None in its others."""
    if isinstance(shape, Group):
        return tuple(slot for part in shape.parts for slot in slots(part))
    return (shape, *[None] * (TABLE_SLOTS - 1)) if isinstance(shape, Table) else (shape,)


@cache
def flattener(shape: Shape) -> Callable[[Any], tuple[tuple[float, ...], tuple[Any, ...]]]:
    """From a value to its slots, with zeros for tables, and its tables. Raises ValueError on another shape.

    It is one generated unpacking, because walking the tuples would cost more than the flight.
    """
    numbers: list[str] = []
    tables: list[str] = []

    def pattern(part: Shape) -> str:
        if isinstance(part, Group):
            return f"({''.join(pattern(each) + ', ' for each in part.parts)})"
        name = f"v{len(numbers)}"
        numbers.extend(["0.0"] * TABLE_SLOTS if isinstance(part, Table) else [name])
        tables.extend([name] * isinstance(part, Table))
        return name

    scope: dict[str, Any] = {}
    target = pattern(shape)
    results = ", ".join(f"({''.join(name + ', ' for name in names)})" for names in (numbers, tables))
    exec(f"def flatten(value):\n {target} = value\n return {results}", scope)
    flatten: Callable[[Any], Any] = scope["flatten"]
    return flatten


@cache
def assembler(shape: Shape) -> Callable[[list[float], int], Any]:
    """From a list of slots and the index of the first to the value. A table comes back as None."""
    scope: dict[str, Any] = {"new": tuple.__new__}

    def expression(part: Shape, offset: int) -> str:
        if not isinstance(part, Group):
            return "None" if isinstance(part, Table) else f"slots[first + {offset}]"
        kind, inner = f"kind{len(scope)}", ""
        scope[kind] = part.kind
        for each in part.parts:
            inner += f"{expression(each, offset)}, "
            offset += len(slots(each))
        return f"new({kind}, ({inner}))"

    assemble: Callable[[list[float], int], Any] = eval(f"lambda slots, first: {expression(shape, 0)}", scope)
    return assemble
