"""How a block's nested tuples lie in memory: one slot for each float, with a lane for each flight."""

import math
import struct
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from flight_core.signals import unset
from flight_core.table import leaves
from flight_core.trace import UntraceableError

ROWS, LENGTH, OWN_LENGTH, SCRATCH = range(TABLE_SLOTS := 4)
"""A table's slots: its address, its most rows in any lane, each lane's rows, and the address of one `map_over`."""
SCRATCH_COLUMNS = 8


class Table(NamedTuple):
    row: Any


class Group(NamedTuple):
    kind: Any
    parts: tuple[Any, ...]


class Fixed(NamedTuple):
    """A value that is no float. It is built into the code, so it must be the same in every lane and at every step."""

    kind: Any
    value: Any


Shape = Any
"""`float`, a Fixed, a Group of shapes, or a Table."""
Packed = tuple[bytes, tuple[Any, ...]]
"""A value's slots as doubles, with zeros for those of its tables, and its tables."""


def shape_of(value: Any, in_table: bool = False) -> Shape:
    if isinstance(value, tuple):
        if not in_table and value and isinstance(value[0], np.ndarray | tuple) and _is_table(value):
            return Table(shape_of(value, in_table=True))
        return Group(type(value), tuple([shape_of(part, in_table) for part in value]))
    if in_table or isinstance(value, float):
        return float
    if isinstance(value, int | str | None):
        return Fixed(type(value), value)
    raise UntraceableError(f"its params or state hold a {type(value).__name__}; keep to numbers and tuples of them")


def _is_table(value: Any) -> bool:
    return {type(leaf) for leaf in leaves(value)} == {np.ndarray}


@cache
def signal_shape(signal: Any) -> Shape:
    return shape_of(unset(signal))


def placed(shape: Shape, first: int = 0) -> Iterator[tuple[Shape, int]]:
    """Yield each float, Fixed and Table of a shape, with its slot."""
    if not isinstance(shape, Group):
        yield shape, first
        return
    for part in shape.parts:
        yield from placed(part, first)
        first += size(part)


@cache
def size(shape: Shape) -> int:
    """Return how many slots a shape takes."""
    if isinstance(shape, Group):
        return sum(map(size, shape.parts))
    return TABLE_SLOTS if isinstance(shape, Table) else int(shape is float)


@cache
def packer(shape: Shape) -> Callable[[Any], Packed | None]:
    """Return a function that packs a value, or gives None if it has another shape.

    It is one generated unpacking, because walking the tuples would cost more than the flight.
    """
    numbers: list[str] = []
    tables: list[str] = []
    fixed: dict[str, Any] = {}

    def pattern(part: Shape) -> str:
        if isinstance(part, Group):
            return f"({''.join(pattern(each) + ', ' for each in part.parts)})"
        name = f"v{len(numbers) + len(fixed)}"
        if isinstance(part, Fixed):
            fixed[name] = part.value
        numbers.extend([name] if part is float else ["0.0"] * size(part))
        tables.extend([name] * isinstance(part, Table))
        return name

    target = pattern(shape)
    slots, others, constants = ("".join(f"{name}, " for name in names) for names in (numbers, tables, fixed))
    scope = {"pack": struct.Struct(f"{len(numbers)}d").pack, "fixed": (*fixed.values(),), "error": struct.error}
    exec(
        f"def packed(value):\n try:\n  {target} = value\n"
        f"  return (pack({slots}), ({others})) if ({constants}) == fixed else None\n"
        " except (TypeError, ValueError, error):\n  return None",
        scope,
    )
    packed: Any = scope["packed"]
    return packed  # type: ignore[no-any-return]


@cache
def assembler(shape: Shape) -> Callable[..., Any]:
    """Return a function that builds the value from a sequence of its slots, and one of its tables if it has any."""
    scope: dict[str, Any] = {"new": tuple.__new__}
    tables = 0

    def expression(part: Shape, slot: int) -> str:
        nonlocal tables
        if part is float:
            return f"slots[{slot}]"
        if isinstance(part, Table):
            return f"tables[{(tables := tables + 1) - 1}]"
        name, inner = f"name{len(scope)}", ""
        scope[name] = part.value if isinstance(part, Fixed) else part.kind
        for each in getattr(part, "parts", ()):
            inner += f"{expression(each, slot)}, "
            slot += size(each)
        return name if isinstance(part, Fixed) else f"new({name}, ({inner}))"

    assemble: Callable[..., Any] = eval(f"lambda slots, tables=(): {expression(shape, 0)}", scope)
    return assemble


def aligned(*shape: int) -> np.ndarray:
    """Return an array of zeros in which no slot straddles two cache lines."""
    spare = np.zeros(math.prod(shape) + 8)
    start = -address_of(spare) % 64 // 8
    return spare[start : start + len(spare) - 8].reshape(shape)


def address_of(array: np.ndarray) -> int:
    return int(array.ctypes.data)
