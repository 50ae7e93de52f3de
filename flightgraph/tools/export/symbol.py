"""The scalar type on which a kernel records its arithmetic as a CasADi expression."""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import casadi

from flight_core.scalar import select
from flight_core.table import leaves, rebuild


def _expression(value: Any) -> Any:
    return value.sx if isinstance(value, Symbol | Condition) else casadi.SX(float(value))


def _arithmetic(operation: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return (
        lambda a, b: Symbol(operation(a.sx, _expression(b))),
        lambda a, b: Symbol(operation(_expression(b), a.sx)),
    )


def _comparison(operation: Callable[[Any, Any], Any]) -> Any:
    def compare(a: "Symbol", b: Any) -> Any:
        if isinstance(b, float) and math.isinf(b):  # Decided now, so that a flight without a ground has no branch.
            return operation(0.0, b)
        return Condition(operation(a.sx, _expression(b)))

    return compare


class Condition:
    def __init__(self, sx: Any) -> None:
        self.sx = sx

    def __and__(self, other: Any) -> Any:
        return (other and self) if isinstance(other, bool) else Condition(casadi.logic_and(self.sx, other.sx))

    def __or__(self, other: Any) -> Any:
        return (other or self) if isinstance(other, bool) else Condition(casadi.logic_or(self.sx, other.sx))

    def __xor__(self, other: bool) -> "Condition":
        return Condition(casadi.logic_not(self.sx)) if other else self

    __rand__, __ror__ = __and__, __or__

    def any(self, **_: Any) -> bool:
        """Tell `anywhere` that the condition may hold, so that a guarded branch is always traced."""
        return True

    def __bool__(self) -> bool:
        raise TypeError("a kernel cannot branch on data; use `where`")


class Symbol:
    def __init__(self, sx: Any) -> None:
        self.sx = sx

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)
    __lt__, __le__, __gt__, __ge__ = map(_comparison, (operator.lt, operator.le, operator.gt, operator.ge))
    __eq__, __ne__ = map(_comparison, (operator.eq, operator.ne))

    def __neg__(self) -> "Symbol":
        return Symbol(-self.sx)

    def __abs__(self) -> "Symbol":
        return Symbol(casadi.fabs(self.sx))

    def sqrt(self) -> "Symbol":
        return Symbol(casadi.sqrt(self.sx))


@select.register
def _select_symbols(condition: Condition, a: Any, b: Any) -> Any:
    if isinstance(a, tuple):
        return tuple.__new__(type(a), [_select_symbols(condition, x, y) for x, y in zip(a, b, strict=True)])
    return Symbol(casadi.if_else(condition.sx, _expression(a), _expression(b)))


def shaped(like: Any, vector: Any) -> Any:
    """A kernel's argument, of the same nested tuples as `like`, from a CasADi column."""
    return rebuild(like, map(Symbol, casadi.vertsplit(vector)))


def column(result: Any) -> Any:
    """The inverse of `shaped`."""
    return casadi.vertcat(*map(_expression, leaves(result)))


@contextmanager
def as_written() -> Iterator[None]:
    """CasADi would otherwise rewrite (a - b) + b as a, and so on, which changes the rounding."""
    before = casadi.GlobalOptions.getSimplificationOnTheFly()
    casadi.GlobalOptions.setSimplificationOnTheFly(False)
    try:
        yield
    finally:
        casadi.GlobalOptions.setSimplificationOnTheFly(before)
