"""The primitives that kernels are written in.

A kernel is a plain function over scalars and tuples of scalars. It uses `+ - * /`, `abs`, comparisons, `&`, `|` and
the functions here and in `trig`, and `where`, `when` and `repeat` in place of a branch on data. So one source runs on
floats, NumPy arrays, narrow floats and the symbols of `flight_core.trace`. It may call any helper that does the same.
"""

import math
from collections.abc import Callable
from ctypes import c_float
from functools import partial, singledispatch
from typing import Any, TypeVar, cast

import numpy as np

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

NAN = math.nan
TINY = 1e-30
"""Floor for a divisor: `where` evaluates both arms, and Python raises on x / 0."""


def kernel(function: F) -> F:
    """Mark a block's step as a kernel, so that it is traced and run natively. Its helpers need no mark."""
    function.is_kernel = True  # type: ignore[attr-defined]
    return function


def where(condition: bool, a: T, b: T) -> T:
    """`a if condition else b`, for scalars or equally shaped tuples of them."""
    if condition is True:
        return a
    if condition is False:
        return b
    chosen: T = select(condition, a, b)
    return chosen


@singledispatch
def select(condition: Any, a: Any, b: Any) -> Any:
    """`where` for a condition that is not a `bool`. A new scalar type registers itself here."""
    return a if condition else b


@select.register
def _select_elements(condition: np.ndarray, a: Any, b: Any) -> Any:
    if isinstance(a, tuple):
        return tuple.__new__(type(a), [_select_elements(condition, x, y) for x, y in zip(a, b, strict=True)])
    return np.where(condition, a, b)


def anywhere(condition: bool) -> bool:
    """Return whether the condition holds in any lane: the guard of a branch that changes no bits."""
    return condition if type(condition) is bool else bool(np.any(condition))


def trace_of(value: Any) -> Any:
    """Return the trace that a symbol belongs to, or that of the first number in some tuples. None outside a trace."""
    while isinstance(value, tuple) and value:
        value = value[0]
    return getattr(value, "owner", None)


def when(condition: bool, work: Callable[[], T], otherwise: T) -> T:
    """Return `where(condition, work(), otherwise)`, but skip the work if no lane needs it."""
    if condition is False or condition is True:
        return work() if condition else otherwise
    chosen: T
    if trace := trace_of(condition):
        chosen = trace.when(condition, work, otherwise)
    else:
        chosen = select(condition, work(), otherwise) if anywhere(condition) else otherwise
    return chosen


def repeat(most: int, step: Callable[[T], T], value: T, going: Callable[[T], bool] | None = None) -> T:
    """Return the value after `most` steps, or once it is no longer `going`. Native code keeps this as a loop."""
    for done in range(most):
        if most - done > 1 and (trace := trace_of(value)):
            return cast(T, trace.repeat(most - done, step, value, going))
        if going and (goes := going(value)) is False:
            break
        value = when(goes, partial(step, value), value) if going else step(value)
    return value


def _elementary(name: str, for_float: Callable[[float], float], for_others: Any) -> Callable[[float], float]:
    """A double takes the C library's function, as native code does: NumPy's own may round differently."""

    def function(x: float) -> float:
        try:
            if isinstance(x, float):
                return for_float(x)
            return cast(float, trace.apply(name, x) if (trace := trace_of(x)) else for_others(x))
        except ValueError:  # Python raises outside the domain, where compiled code gives NaN.
            return NAN

    return function


sqrt = _elementary("sqrt", math.sqrt, np.sqrt)
tanh = _elementary("tanh", math.tanh, np.tanh)
erfc = _elementary("erfc", math.erfc, np.vectorize(math.erfc))
floor = _elementary("floor", lambda x: x if x - x != 0.0 or not x else float(math.floor(x)), np.floor)
single = _elementary("single", lambda x: c_float(x).value, lambda x: x.astype(np.float32).astype(x.dtype))
"""Rounds to the nearest float32, as a `float32` message field will."""
_rint = _elementary("rint", lambda x: float(np.rint(x)), np.rint)


def nearest_integer(x: float) -> float:
    """Round half to even. A zero result is positive."""
    if not isinstance(x, float) or not abs(x) < 2.0**51:
        return _rint(x) + 0.0
    # Adding 1.5 · 2⁵² pushes the fraction out of a double's mantissa, much faster than a call.
    return (x + 6755399441055744.0) - 6755399441055744.0


@kernel
def minimum(a: float, b: float) -> float:
    return where(b < a, b, a)


@kernel
def maximum(a: float, b: float) -> float:
    return where(b > a, b, a)


@kernel
def clip(x: float, low: float, high: float) -> float:
    """NaN passes through."""
    return where(x < low, low, where(x > high, high, x))


@kernel
def is_finite(x: float) -> bool:
    return x - x == 0.0


@kernel
def finite_or(x: float, fallback: float) -> float:
    return where(is_finite(x), x, fallback)


@kernel
def negate(condition: bool) -> bool:
    return condition ^ True


@kernel
def wrap_angle(angle_rad: float) -> float:
    """Return the same direction, in [-π, π]."""
    return angle_rad - math.tau * nearest_integer(angle_rad / math.tau)
