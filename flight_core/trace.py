"""A kernel that is run on symbols leaves a trace: a list of operations, from which every fast form is made.

An operation is its name and its arguments, and is referred to by its index. No algebra is done on it, so whatever
follows the trace in IEEE arithmetic gets the bits that Python gets.

| Operation | Arguments |
|---|---|
| `constant`, `truth` | A float in hex; a bool |
| `input` | Where the value comes from, in the caller's terms |
| `add`, `sub`, `mul`, `div`, `neg`, `abs`, `sqrt`, `rint`, `floor`, `single`, `tanh`, `erfc` | Operands |
| `lt`, `le`, `eq`, `ne`; `and`, `or`, `xor`; `select` | Operands |
| `if` … `endif`, `merged` | Work that may be skipped: its condition and the results without it; then each result |
| `loop`, `carried`, `while` … `next` | A count or a table, and the first values; each value; an exit; the next values |
| `cell`, `lookup`, `rows`, `keep` | A column at a loop's row or at an index; a table's length; a store to scratch |
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Any, NamedTuple, NoReturn, TypeVar

import numpy as np

from flight_core.scalar import select
from flight_core.table import leaves, rebuild

T = TypeVar("T")
Operation = tuple[Any, ...]
MOST_OPERATIONS = 60_000
"""Code beyond this takes seconds to compile."""


class UntraceableError(Exception):
    """The function is sound, but only Python can run it."""


def _operator(name: str, reflected: bool = False, gives_truth: bool = False) -> Any:
    def apply(a: "Symbol", b: Any) -> Any:
        if not isinstance(b, _NUMBERS):
            return NotImplemented
        x, y = a.owner.number(a), a.owner.number(b)
        return a.owner.value((name, y, x) if reflected else (name, x, y), gives_truth)

    return apply


class Symbol:
    """A number whose value is not known yet."""

    __slots__ = ("index", "owner")
    __array_ufunc__ = None
    """NumPy's scalars then defer to it, and NumPy's functions, which may round differently, refuse it."""

    def __init__(self, trace: "Trace", index: int) -> None:
        self.owner, self.index = trace, index

    __add__, __sub__, __mul__, __truediv__ = map(_operator, ("add", "sub", "mul", "div"))
    __radd__, __rsub__, __rmul__, __rtruediv__ = (_operator(name, True) for name in ("add", "sub", "mul", "div"))
    __lt__, __le__, __eq__, __ne__ = (_operator(name, False, True) for name in ("lt", "le", "eq", "ne"))
    __gt__, __ge__ = (_operator(name, True, True) for name in ("lt", "le"))

    def __neg__(self) -> Any:
        return self.owner.apply("neg", self)

    def __abs__(self) -> Any:
        return self.owner.apply("abs", self)

    def __pos__(self) -> "Symbol":
        return self

    def __bool__(self) -> bool:
        self.owner.refuse("it branches on data; use `where` in place of `if`, and `&`, `|` and `negate` for logic")

    def __float__(self) -> float:
        self.owner.refuse("it needs the value of a number; use the functions of flight_core in place of `math`")

    def __pow__(self, other: Any) -> Any:
        self.owner.refuse("it uses `**`, which has no compiled form with the same bits; multiply instead")

    __rpow__ = __pow__


_NUMBERS = (Symbol, float, Real, np.bool_)


def _logic(name: str, decided: dict[bool, bool | None]) -> Any:
    """`decided` gives the result for a plain bool, or None where that is the condition itself."""

    def apply(a: "Condition", b: Any) -> Any:
        if not isinstance(b, Condition) and bool(b) in decided:
            return a if decided[bool(b)] is None else decided[bool(b)]
        return a.owner.value((name, a.index, a.owner.truth(b)), True)

    return apply


class Condition(Symbol):
    """A bool whose value is not known yet. In arithmetic it is 0 or 1, as in Python."""

    __slots__ = ()
    __and__ = __rand__ = _logic("and", {True: None, False: False})
    __or__ = __ror__ = _logic("or", {True: True, False: None})
    __xor__ = __rxor__ = _logic("xor", {False: None})

    def any(self, **_: Any) -> bool:
        raise UntraceableError("it calls `anywhere`; use `when` or `repeat` of flight_core.scalar")


class Column(NamedTuple):
    """Where a column of a table is."""

    table: Any
    is_scratch: bool
    position: int
    columns: int


class Cells:
    """What a table has in place of an array, in a trace."""

    def __init__(self, trace: "Trace", column: Column) -> None:
        self.owner, self.column = trace, column


def _is_truth(value: Any) -> bool:
    return isinstance(value, Condition | bool | np.bool_)


def _nesting(value: Any) -> Any:
    return [_nesting(part) for part in value] if isinstance(value, tuple) else None


_OTHER_SHAPE = "a `where`, `when` or `repeat` joins two shapes; tuples and NILs must be in the same places"


class Trace:
    def __init__(self) -> None:
        self.operations: list[Operation] = []
        self.truths: set[int] = set()
        """The operations that give a bool."""
        self._known: dict[Operation, Symbol] = {}
        self._mapped: set[Any] = set()
        self.refusal: TypeError | None = None
        """Stands even if the function catches it, since the function then takes a way that Python would not."""

    def refuse(self, reason: str) -> NoReturn:
        self.refusal = TypeError(reason)
        raise self.refusal

    def append(self, operation: Operation, gives_truth: bool = False) -> Symbol:
        if (index := len(self.operations)) > MOST_OPERATIONS:
            raise UntraceableError(f"it has over {MOST_OPERATIONS:,} operations")
        self.operations.append(operation)
        if gives_truth:
            self.truths.add(index)
        return (Condition if gives_truth else Symbol)(self, index)

    def value(self, operation: Operation, gives_truth: bool = False) -> Any:
        """Return the result of an operation, which is recorded unless it has been before."""
        if (known := self._known.get(operation)) is None:
            known = self._known[operation] = self.append(operation, gives_truth)
        return known

    def apply(self, name: str, x: Any) -> Any:
        return self.value((name, self.number(x)))

    def number(self, x: Any) -> int:
        """Return the index of a symbol or a constant, as a float."""
        if type(x) is Condition:
            x = self.value(("select", x.index, self.number(1.0), self.number(0.0)))
        elif type(x) is not Symbol:
            x = self.value(("constant", float(x).hex()))
        return x.index  # type: ignore[no-any-return]

    def truth(self, x: Any) -> int:
        if type(x) is Symbol:
            x = x != 0.0
        return x.index if type(x) is Condition else int(self.value(("truth", bool(x)), True).index)

    def inputs(self, like: T, source: Any) -> T:
        """Return tuples like these, with a new input for each number."""
        return rebuild(like, (self.value(("input", source, slot)) for slot in range(len(leaves(like)))))

    def table(self, row: T, table: Any, is_scratch: bool = False) -> T:
        count = len(leaves(row))
        return rebuild(row, (Cells(self, Column(table, is_scratch, position, count)) for position in range(count)))

    def select(self, condition: Any, a: Any, b: Any) -> Any:
        if isinstance(a, tuple) != isinstance(b, tuple):
            raise TypeError(_OTHER_SHAPE)
        if isinstance(a, tuple):
            return tuple.__new__(type(a), [self.select(condition, x, y) for x, y in zip(a, b, strict=True)])
        if a is b:
            return a
        index = self.truth if (gives_truth := _is_truth(a) and _is_truth(b)) else self.number
        return self.value(("select", self.truth(condition), index(a), index(b)), gives_truth)

    def _indices(self, values: Sequence[Any], like: Sequence[Any]) -> list[int]:
        return [self.truth(x) if _is_truth(kind) else self.number(x) for x, kind in zip(values, like, strict=True)]

    @contextmanager
    def _scope(self) -> Iterator[None]:
        """Forget what is computed inside, since that may be skipped."""
        outside, self._known = self._known, dict(self._known)
        yield
        self._known = outside

    def when(self, condition: Any, work: Callable[[], T], otherwise: T) -> T:
        before = leaves(otherwise)
        start = self.append(("if", self.truth(condition), *self._indices(before, before))).index
        with self._scope():
            inside = self._indices(leaves(self.select(condition, work(), otherwise)), before)
        self.append(("endif", start, *inside))
        return rebuild(otherwise, (self.append(("merged", start, k), _is_truth(x)) for k, x in enumerate(before)))

    def _loop(self, extent: Any, body: Callable[[Symbol, T], T], value: T, going: Callable[[T], Any] | None) -> T:
        """`extent` is a count, or a table. The body is given the number of its turn."""
        first = leaves(value)
        turn = self.append(("loop", extent, *self._indices(first, first)))
        value = rebuild(value, (self.append(("carried", turn.index, k), _is_truth(x)) for k, x in enumerate(first)))
        with self._scope():
            if going:
                self.append(("while", turn.index, self.truth(goes := going(value))))
            result = self.select(goes, body(turn, value), value) if going else body(turn, value)
            if _nesting(result) != _nesting(value):
                raise TypeError(_OTHER_SHAPE)
            self.append(("next", turn.index, *self._indices(leaves(result), first)))
        return value

    def repeat(self, most: int, step: Callable[[T], T], value: T, going: Callable[[T], Any] | None) -> T:
        return self._loop(most, lambda turn, value: step(value), value, going)

    def _over(self, table: Any, body: Callable[[Symbol, Any, T], T], value: T) -> T:
        def on_row(turn: Symbol, value: T) -> T:
            cells = (self.value(("cell", each.column, turn.index)) for each in leaves(table))
            return body(turn, rebuild(table, cells), value)

        return self._loop(leaves(table)[0].column, on_row, value, None)

    def _result_like(self, term: Callable[[Any, Any], T], table: Any, context: Any, number: float) -> T:
        """Return this number in the shape of the term's result, which a dry run finds."""
        count = len(self.operations)
        with self._scope():
            like = term(self.inputs(table, None), context)
        self.truths -= set(range(count, len(self.operations)))
        del self.operations[count:]
        return rebuild(like, iter(lambda: number, None))

    def row_at(self, table: T, index: Any) -> T:
        return rebuild(table, (self.value(("lookup", each.column, self.number(index))) for each in leaves(table)))

    def map_over(self, term: Callable[[Any, Any], T], table: Any, context: Any) -> T:
        if (own := leaves(table)[0].column.table) in self._mapped:
            raise UntraceableError("it maps one table twice")
        self._mapped.add(own)
        results = self.table(self._result_like(term, table, context, 0.0), own, is_scratch=True)

        def keep(turn: Symbol, row: Any, nothing: tuple[()]) -> tuple[()]:
            for cells, x in zip(leaves(results), leaves(term(row, context)), strict=True):
                self.append(("keep", cells.column, turn.index, self.number(x)))
            return nothing

        self._over(table, keep, ())
        return results

    def sum_over(self, term: Callable[[Any, Any], T], table: Any, context: Any) -> T:
        """A lane with fewer rows than another repeats its last, which must not count again. -0.0 + x is x."""
        rows = self.value(("rows", leaves(table)[0].column))

        def add(turn: Symbol, row: Any, total: T) -> Any:
            sums = (a + b for a, b in zip(leaves(total), leaves(term(row, context)), strict=True))
            return self.select(turn < rows, rebuild(total, sums), total)

        return self._over(table, add, self._result_like(term, table, context, -0.0))

    def least_over(self, term: Callable[[Any, Any], T], table: Any, context: Any) -> T:
        """As for NumPy's `argmin`, the first NaN is the least."""

        def lesser(turn: Symbol, row: Any, least: T) -> Any:
            old, new = leaves(least)[0], leaves(result := term(row, context))[0]
            return self.select(((old <= new) | (old != old)) & (turn > 0.0), least, result)

        return self._over(table, lesser, self._result_like(term, table, context, 0.0))


@select.register
def _select_symbols(condition: Symbol, a: Any, b: Any) -> Any:
    return condition.owner.select(condition, a, b)
