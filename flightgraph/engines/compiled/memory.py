"""Loads and stores of nested tuples of lanes, and the table primitives on top of them."""

from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, overload, type_callable

from flight_core import table
from flight_core.scalar import where
from flightgraph.engines.compiled import shapes
from flightgraph.engines.compiled.lanes import DOUBLE, INT32, Lanes, spread

OPTIONS = {"forceinline": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
INT64 = ir.IntType(64)


class Rows(NamedTuple):
    """A table in compiled code. A lane with fewer rows than `length` repeats its last."""

    address: int
    length: int
    own_length: float
    scratch: int
    like: Any
    """Carries the type of a row."""


def numba_type(shape: shapes.Shape, width: int) -> Any:
    if isinstance(shape, shapes.Table):
        return types.BaseTuple.from_types(
            [types.int64, types.int64, Lanes(width), types.int64, numba_type(shape.row, width)], Rows
        )
    if isinstance(shape, shapes.Group):
        return types.BaseTuple.from_types(
            [numba_type(part, width) for part in shape.parts], shape.kind if shape.kind is not tuple else None
        )
    return Lanes(width) if shape is float else types.int64


def _is_table(kind: Any) -> bool:
    return getattr(kind, "instance_class", None) is Rows


def slot_count(kind: Any) -> int:
    if _is_table(kind):
        return shapes.TABLE_SLOTS
    return sum(map(slot_count, kind)) if isinstance(kind, types.BaseTuple) else 1


class Cursor:
    """Emits the accesses to successive slots from an address."""

    def __init__(self, context: Any, builder: Any, address: Any, width: int) -> None:
        self._context, self._builder, self._lanes = context, builder, Lanes(width)
        self._first, self._slot = builder.inttoptr(address, DOUBLE.as_pointer()), 0

    def _next(self) -> Any:
        self._slot += 1
        return self._builder.gep(self._first, [INT64((self._slot - 1) * self._lanes.width)])

    def _vector(self) -> Any:
        return self._builder.bitcast(self._next(), self._lanes.vector.as_pointer())

    def load(self, kind: Any, offsets: list[Any] | None = None) -> Any:
        """With offsets, lane i is read that many doubles further on."""
        builder = self._builder
        if _is_table(kind):
            like = self._context.get_value_type(kind[-1])(ir.Undefined)
            return self._context.make_tuple(builder, kind, [*(self.load(part) for part in kind.types[:-1]), like])
        if isinstance(kind, types.BaseTuple):
            return self._context.make_tuple(builder, kind, [self.load(part, offsets) for part in kind])
        if kind == types.int64:
            return builder.fptosi(builder.load(self._next()), INT64)
        if offsets is None:
            return builder.load(self._vector(), align=8)
        slot, gathered = self._next(), kind.vector(ir.Undefined)
        for lane, offset in enumerate(offsets):
            gathered = builder.insert_element(gathered, builder.load(builder.gep(slot, [offset])), INT32(lane))
        return gathered

    def store(self, kind: Any, value: Any) -> None:
        """A kernel cannot change a table, so those are skipped."""
        if _is_table(kind):
            self._slot += shapes.TABLE_SLOTS
        elif isinstance(kind, types.BaseTuple):
            for index, part in enumerate(kind):
                self.store(part, self._builder.extract_value(value, index))
        else:
            self._builder.store(spread(self._context, self._builder, value, kind, self._lanes), self._vector(), align=8)


def _row_cursor(context: Any, builder: Any, kind: Any, rows: Any, index: Any) -> Cursor:
    width = kind[2].width
    offset = builder.mul(index, INT64(8 * width * slot_count(kind[-1])))
    return Cursor(context, builder, builder.add(builder.extract_value(rows, 0), offset), width)


@intrinsic
def _row(typing: Any, rows: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _row_cursor(context, builder, rows, *values).load(rows[-1])

    return rows[-1](rows, types.int64), emit


@intrinsic
def _set_row(typing: Any, rows: Any, index: Any, row: Any) -> Any:
    if slot_count(row) > shapes.SCRATCH_COLUMNS:
        raise TypeError(f"map_over gives at most {shapes.SCRATCH_COLUMNS} numbers for a row")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _row_cursor(context, builder, rows, *values[:2]).store(row, values[2])
        return context.get_dummy_value()

    return types.none(rows, types.int64, row), emit


@intrinsic
def _plus(typing: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums = [builder.fadd(*(builder.extract_value(value, index) for value in values)) for index in range(len(a))]
        return context.make_tuple(builder, a, sums)

    return a(a, a), emit


@type_callable(table.row_at)
def _type_row_at(_: Any) -> Any:
    return lambda rows, index: rows[-1] if _is_table(rows) and isinstance(index, Lanes) else None


@lower_builtin(table.row_at, types.Any, Lanes)
def _lower_row_at(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """The index is clamped, NaN included, because a flight that has ended computes on in its lane."""
    kind, lanes = signature.args
    rows, index = values
    last = spread(context, builder, builder.sub(builder.extract_value(rows, 1), INT64(1)), types.int64, lanes)
    index = builder.select(builder.fcmp_ordered(">", index, lanes.vector(None)), index, lanes.vector(None))
    index = builder.select(builder.fcmp_ordered("<", index, last), index, last)
    stride = INT64(lanes.width * slot_count(kind[-1]))
    offsets = [
        builder.add(
            builder.mul(builder.fptosi(builder.extract_element(index, INT32(lane)), INT64), stride), INT64(lane)
        )
        for lane in range(lanes.width)
    ]
    return _row_cursor(context, builder, kind, rows, INT64(0)).load(kind[-1], offsets)


def _first_field(value: Any) -> Any:
    raise NotImplementedError("only for compiled code")


@overload(_first_field, jit_options=OPTIONS, strict=False)
def _first_field_of(value: Any) -> Any:
    return (lambda value: value[0]) if isinstance(value, types.BaseTuple) else (lambda value: value)


def _map_over(term: Any, rows: Any, context: Any) -> Any:
    results = Rows(rows.scratch, rows.length, rows.own_length, rows.scratch, term(rows.like, context))
    for index in range(rows.length):
        _set_row(results, index, term(_row(rows, index), context))
    return results


def _sum_over(term: Any, rows: Any, context: Any) -> Any:
    total = term(_row(rows, 0), context)
    for index in range(1, rows.length):
        total = where(rows.own_length > index, _plus(total, term(_row(rows, index), context)), total)
    return total


def _least_over(term: Any, rows: Any, context: Any) -> Any:
    """As for NumPy's `argmin`, the first NaN is the least."""
    least = term(_row(rows, 0), context)
    for index in range(1, rows.length):
        result = term(_row(rows, index), context)
        old, new = _first_field(least), _first_field(result)
        least = where((new >= old) | (old != old), least, result)
    return least


overload(table.map_over, jit_options=OPTIONS, strict=False)(lambda term, rows, context: _map_over)
overload(table.sum_over, jit_options=OPTIONS, strict=False)(lambda term, rows, context: _sum_over)
overload(table.least_over, jit_options=OPTIONS, strict=False)(lambda term, rows, context: _least_over)
