"""Everything that a step names, as it is loaded: the key to its compiled code."""

import dis
from collections.abc import Iterator
from enum import Enum, EnumMeta
from functools import cache
from numbers import Number
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from flight_core import scalar, table

_PRIMITIVES = {
    value: f"{module.__name__}.{name}"
    for module in (scalar, table)
    for name, value in vars(module).items()
    if isinstance(value, FunctionType) and value.__module__ == module.__name__
}
"""Those that are not kernels have their compiled form in this package."""


@cache
def _read(code: CodeType) -> tuple[str, list[list[str]]]:
    """The code as text, and the dotted names that it loads from outside itself."""
    inner = [_read(each) for each in code.co_consts if isinstance(each, CodeType)]
    constants = [each for each in code.co_consts if not isinstance(each, CodeType)]
    names: list[list[str]] = []
    dotted: list[str] = []
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            names.append(dotted := [instruction.argval])
        elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            dotted.append(instruction.argval)
        elif instruction.opname != "EXTENDED_ARG":
            dotted = []
    text = repr((code.co_code, code.co_names, code.co_varnames, constants, [text for text, _ in inner]))
    return text, names + [name for _, own in inner for name in own]


def _named(function: Any) -> Iterator[tuple[str, Any]]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    enclosed = {name: cell.cell_contents for name, cell in cells}
    for name, *attributes in _read(function.__code__)[1]:
        value = enclosed.get(name, function.__globals__.get(name))
        while attributes and isinstance(value, ModuleType):
            name = attributes.pop(0)
            value = getattr(value, name, None)
        yield name, value
    yield "a default", (function.__defaults__, *(function.__kwdefaults__ or {}).values())


def reached(name: str, value: Any, kernels: dict[Any, int]) -> Iterator[str]:
    """Descriptions of a value and of all that it names. `kernels` gathers and numbers the kernels.

    Raises TypeError for what cannot be described in full, or could be read out of bounds.
    """
    if isinstance(value, FunctionType) and value in scalar.KERNELS:
        is_new = value not in kernels
        yield f"kernel {kernels.setdefault(value, len(kernels))}"
        if is_new:
            yield _read(value.__code__)[0]
            for each in _named(value):
                yield from reached(*each, kernels)
    elif isinstance(value, FunctionType) and value in _PRIMITIVES:
        yield _PRIMITIVES[value]
    elif isinstance(value, tuple):
        yield f"{len(value)} {getattr(value, '_fields', '')}"
        for part in value:
            yield from reached(name, part, kernels)
    elif isinstance(value, EnumMeta):
        yield repr(list(value.__members__))
        yield from reached(name, tuple(value.__members__.values()), kernels)
    elif isinstance(value, Enum):
        yield from reached(name, value.value, kernels)
    elif isinstance(value, type):
        yield f"{value.__name__}{getattr(value, '_fields', '')}"
        yield from reached(name, tuple(getattr(value, "_field_defaults", {}).values()), kernels)
    elif value is None or isinstance(value, Number | np.bool_ | str | BuiltinFunctionType | np.ufunc):
        yield f"{type(value).__name__} {getattr(value, '__module__', '')} {value!r}"
    elif callable(value):
        raise TypeError(f"its step calls {name}, which is not a kernel; mark that with @kernel alone")
    else:
        raise TypeError(f"its step reads the global {type(value).__name__} {name}; use numbers or a tuple of them")
