"""A Numba scalar type that is an LLVM vector of doubles, one lane for each flight.

Every operation is the IEEE one on each lane, with no fused or reordered arithmetic, so a lane has
the bits that Python gives. A plain number in a kernel is broadcast.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

from flight_core import scalar

DOUBLE, INT32 = ir.DoubleType(), ir.IntType(32)


class _Vector(types.Type):
    element: Any
    plain: Any
    """The Numba types that broadcast to it."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"{type(self).__name__}{width}")

    @property
    def vector(self) -> Any:
        return ir.VectorType(self.element, self.width)

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, self.plain) else None


class Lanes(_Vector):
    element, plain = DOUBLE, types.Number


class Mask(_Vector):
    element, plain = ir.IntType(1), types.Boolean


@register_model(Lanes)
@register_model(Mask)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, kind.vector)


def spread(context: Any, builder: Any, value: Any, kind: Any, to: _Vector) -> Any:
    """A value of any scalar type as a vector."""
    if kind == to:
        return value
    value = context.cast(builder, value, kind, types.float64 if isinstance(to, Lanes) else types.boolean)
    first = builder.insert_element(to.vector(ir.Undefined), value, INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT32, to.width)(None))


@lower_cast(types.Number, Lanes)
@lower_cast(types.Boolean, Mask)
def _cast(context: Any, builder: Any, kind: Any, to: _Vector, value: Any) -> Any:
    return spread(context, builder, value, kind, to)


def _define(function: Any, arity: int, operand: type[_Vector], result: type[_Vector], emit: Callable[..., Any]) -> None:
    """For when at least one argument is a vector, and the others broadcast to it."""

    def typer(*kinds: Any) -> Any:
        vectors = [kind for kind in kinds if isinstance(kind, operand)]
        fits = vectors and all(isinstance(kind, (operand, operand.plain)) for kind in kinds)
        return result(vectors[0].width) if fits else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        to = operand(signature.return_type.width)
        return emit(
            builder, *(spread(context, builder, *each, to) for each in zip(values, signature.args, strict=True))
        )

    type_callable(function)(lambda _: (lambda a: typer(a)) if arity == 1 else (lambda a, b: typer(a, b)))
    for kinds in (
        [(operand,)] if arity == 1 else [(operand, operand), (operand, operand.plain), (operand.plain, operand)]
    ):
        lower_builtin(function, *kinds)(lower)


def _llvm(name: str) -> Callable[[Any, Any], Any]:
    def emit(builder: Any, x: Any) -> Any:
        signature = ir.FunctionType(x.type, [x.type])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{x.type.count}f64"), [x]
        )

    return emit


def _tanh(builder: Any, x: Any) -> Any:
    """Lane by lane through the C library, as Python's is."""
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(DOUBLE, [DOUBLE]), "tanh")
    for lane in map(INT32, range(x.type.count)):
        x = builder.insert_element(x, builder.call(function, [builder.extract_element(x, lane)]), lane)
    return x


def _comparison(symbol: str) -> Callable[..., Any]:
    """As in Python, only != holds for NaN."""
    return lambda builder, a, b: (builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered)(symbol, a, b)


for _name, _emit in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _prefix in ("", "i"):
        _define(getattr(operator, _prefix + _name), 2, Lanes, Lanes, getattr(ir.IRBuilder, _emit))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define(getattr(operator, _name), 2, Lanes, Mask, _comparison(_symbol))
for _name in ("and_", "or_", "xor"):
    _define(getattr(operator, _name), 2, Mask, Mask, getattr(ir.IRBuilder, _name))

_UNARY: dict[Any, Callable[[Any, Any], Any]] = {
    operator.neg: ir.IRBuilder.fneg,
    abs: _llvm("fabs"),
    scalar.sqrt: _llvm("sqrt"),
    scalar.tanh: _tanh,
    scalar.nearest_integer: lambda builder, x: builder.fadd(_llvm("rint")(builder, x), x.type(None)),
    scalar.single: lambda builder, x: builder.fpext(
        builder.fptrunc(x, ir.VectorType(ir.FloatType(), x.type.count)), x.type
    ),
}
for _function, _unary in _UNARY.items():
    _define(_function, 1, Lanes, Lanes, _unary)


def tuple_type(parts: list[Any], like: Any) -> Any:
    return types.BaseTuple.from_types(parts, getattr(like, "instance_class", None))


def _chosen_type(a: Any, b: Any, width: int) -> Any:
    if isinstance(a, types.BaseTuple):
        return tuple_type([_chosen_type(x, y, width) for x, y in zip(a, b, strict=True)], a)
    return (Mask if isinstance(a, Mask | types.Boolean) else Lanes)(width)


def _width(*kinds: Any) -> int:
    """Of the first vector among these, at any depth, or 0."""
    widths = (_width(*kind) if isinstance(kind, types.BaseTuple) else getattr(kind, "width", 0) for kind in kinds)
    return next(filter(None, widths), 0)


@type_callable(scalar.where)
def _type_where(_: Any) -> Any:
    def typer(condition, a, b):  # type: ignore[no-untyped-def]
        width = _width(condition, a, b)
        return _chosen_type(a, b, width) if width else types.unliteral(a)

    return typer


@lower_builtin(scalar.where, types.Any, types.Any, types.Any)
def _lower_where(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    def choose(kind: Any, *arms: tuple[Any, Any]) -> Any:
        if not isinstance(kind, types.BaseTuple):
            return builder.select(values[0], *(context.cast(builder, value, own, kind) for value, own in arms))
        parts = [
            choose(part, *((builder.extract_value(value, i), own[i]) for value, own in arms))
            for i, part in enumerate(kind)
        ]
        return context.make_tuple(builder, kind, parts)

    return choose(signature.return_type, *zip(values[1:], signature.args[1:], strict=True))


def mask_bits(builder: Any, mask: Any) -> Any:
    """Bit i is lane i."""
    return builder.zext(builder.bitcast(mask, ir.IntType(mask.type.count)), ir.IntType(64))


@type_callable(scalar.anywhere)
def _type_anywhere(_: Any) -> Any:
    return lambda condition: types.boolean


@lower_builtin(scalar.anywhere, Mask)
def _lower_anywhere(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.icmp_unsigned("!=", mask_bits(builder, values[0]), ir.IntType(64)(0))
