"""Turns a kernel's trace into CasADi expressions."""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import casadi

from flight_core.table import leaves
from flight_core.trace import Trace, UntraceableError

_COMPARISONS = {name: getattr(operator, name) for name in ("lt", "le", "eq", "ne")}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **_COMPARISONS,
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg")},
    **{"div": operator.truediv, "abs": casadi.fabs, "sqrt": casadi.sqrt, "select": casadi.if_else},
    **{"and": casadi.logic_and, "or": casadi.logic_or, "xor": operator.ne},
}


def _expression(name: str, operands: list[Any]) -> Any:
    """A comparison with infinity is decided now, as a bool, so that a flight without a ground has no branch."""
    match name, *operands:
        case _, *sides if name in _COMPARISONS and any(type(x) is float and math.isinf(x) for x in sides):
            return _COMPARISONS[name](*(x if type(x) is float else 0.0 for x in sides))
        case "select", bool(holds), a, b:
            return a if holds else b
        case ("and" | "or", bool(known), other) | ("and" | "or", other, bool(known)):
            return other if known == (name == "and") else known
        case "xor", _, True:
            return not operands[0] if type(operands[0]) is bool else casadi.logic_not(operands[0])
    return _OPERATIONS[name](*(x if type(x) is casadi.SX else casadi.SX(x) for x in operands))


def column_of(kernel: Callable[..., Any], *arguments: tuple[Any, Any]) -> Any:
    """Return a kernel's results as one column. Each argument is an example of its tuples, and a column to fill them."""
    trace, columns = Trace(), [casadi.vertsplit(column) for _, column in arguments]
    results = kernel(*(trace.inputs(like, source) for source, (like, _) in enumerate(arguments)))
    wanted = [trace.number(x) for x in leaves(results)]
    values: list[Any] = []
    for operation in trace.operations:
        match operation:
            case "input", source, slot:
                value = columns[source][slot]
            case "constant", text:
                value = float.fromhex(text)
            case "truth", holds:
                value = holds
            case "if", *_:  # The work of a `when` is always done. Its results are already chosen by the condition.
                value = None
            case "endif", start, *inside:
                value = values[start] = [values[index] for index in inside]
            case "merged", start, position:
                value = values[start][position]
            case name, *operands:
                if name not in _OPERATIONS:
                    raise UntraceableError(f"the export has no form for the operation `{name}`")
                value = _expression(name, [values[index] for index in operands])
        values.append(value)
    return casadi.vertcat(*(casadi.SX(values[index]) for index in wanted))


@contextmanager
def as_written() -> Iterator[None]:
    """CasADi would otherwise rewrite (a - b) + b as a, and so on, which changes the rounding."""
    before = casadi.GlobalOptions.getSimplificationOnTheFly()
    casadi.GlobalOptions.setSimplificationOnTheFly(False)
    try:
        yield
    finally:
        casadi.GlobalOptions.setSimplificationOnTheFly(before)
