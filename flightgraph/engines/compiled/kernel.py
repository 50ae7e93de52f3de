"""Traces a block's step for the shapes of its values, or finds out why only Python can run it."""

import hashlib
import inspect
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import flight_core
from flight_core.block import Block
from flight_core.errors import InputError
from flight_core.signals import Events, unset
from flight_core.table import leaves, rebuild, same_bits
from flight_core.trace import MOST_OPERATIONS, Symbol, Trace, UntraceableError
from flightgraph.bags.codec import codec
from flightgraph.engines.compiled.library import native_address
from flightgraph.engines.compiled.llvm_ir import Function, llvm_ir
from flightgraph.engines.compiled.shapes import (
    SCRATCH_COLUMNS,
    Fixed,
    Group,
    Shape,
    Table,
    assembler,
    packer,
    placed,
    shape_of,
    signal_shape,
    size,
)
from flightgraph.engines.instance import Instance

PYTHON_VARIABLE = "FLIGHTGRAPH_PYTHON"
"""If this is 1, every block runs as plain Python."""
OWN, OUTPUTS, FIRST_INPUT = range(3)
"""A native step gets a list of addresses in this order. Its own are its params, and then its state."""
_LIBRARIES = (str(Path(flight_core.__file__).parent), *(sysconfig.get_path(each) for each in ("stdlib", "purelib")))


class BadKernelError(InputError):
    """A step is marked as a kernel, but does what no kernel may."""


class Signature(NamedTuple):
    step: Any
    own: Group
    inputs: Group
    outputs: Shape
    may_ask: bool = False
    """Whether the step's third result asks for Python."""
    is_users: bool = False


def _symbols(trace: Trace, shape: Shape, source: int) -> Any:
    tables = [
        trace.table(assembler(part.row)([0.0] * size(part.row)), (source, slot))
        for part, slot in placed(shape)
        if isinstance(part, Table)
    ]
    return assembler(shape)(trace.inputs((0.0,) * size(shape), source), tables)


def _numbers(shape: Shape, given: Any, result: Any, slot: int) -> Iterator[tuple[int, Any]]:
    """Yield each number of a result, with its slot. `given` is the state from before the step."""
    if isinstance(shape, Group) and type(result) is shape.kind and len(result) == len(shape.parts):
        for index, part in enumerate(shape.parts):
            yield from _numbers(part, given and given[index], result[index], slot)
            slot += size(part)
    elif shape is float and isinstance(result, Symbol | float | int):
        yield slot, result
    elif isinstance(shape, Fixed) and shape != (type(result), None if isinstance(result, Symbol) else result):
        raise UntraceableError(f"its state starts with {shape.value!r} where it changes; start with a float, as in 0.0")
    elif not isinstance(shape, Fixed) and not (isinstance(shape, Table) and leaves(result) == leaves(given)):
        raise UntraceableError("it gives events, or a state or outputs of another shape than it starts with")


def _traced(signature: Signature) -> Function:
    if size(signature.own) + size(signature.inputs) > MOST_OPERATIONS:
        raise UntraceableError(f"it holds over {MOST_OPERATIONS:,} numbers")
    trace = Trace()
    params, state = _symbols(trace, signature.own, OWN)
    ports = [_symbols(trace, shape, source) for source, shape in enumerate(signature.inputs.parts, FIRST_INPUT)]
    results = signature.step(params, state, tuple.__new__(signature.inputs.kind, ports))
    if trace.refusal:
        raise trace.refusal
    if type(results) is not tuple or len(results) < 2:
        raise UntraceableError("it does not return a state and outputs")
    params_shape, state_shape = signature.own.parts
    stores = {(OWN, slot): trace.number(x) for slot, x in _numbers(state_shape, state, results[0], size(params_shape))}
    stores |= {(OUTPUTS, slot): trace.number(x) for slot, x in _numbers(signature.outputs, None, results[1], 0)}
    asks = trace.truth(results[2]) if signature.may_ask else None
    if any(each[0] == "keep" and each[1].columns > SCRATCH_COLUMNS for each in trace.operations):
        raise UntraceableError(f"its map_over gives over {SCRATCH_COLUMNS} numbers for a row")
    changed = {place: index for place, index in stores.items() if trace.operations[index] != ("input", *place)}
    return Function(trace.operations, frozenset(trace.truths), changed, asks)


class Kernel:
    """A step, traced. Raises UntraceableError if only Python can run it, and whatever the step raises."""

    def __init__(self, signature: Signature) -> None:
        self.signature, self.function = signature, _traced(signature)
        if signature.is_users and _traced(signature) != self.function:
            raise UntraceableError("it does not compute the same each time; take noise from the input `noise`")
        self.pack, self.assemble = packer(signature.own), assembler(signature.own)
        self.size = size(signature.own)
        self.table_slots = [slot for part, slot in placed(signature.own) if isinstance(part, Table)]
        self.address: Callable[[int], int] = cache(lambda width: native_address(llvm_ir(self.function, width)))
        """Gives the address of the native step for so many lanes."""

    @property
    def fingerprint(self) -> str:
        """A hash that changes with what the step computes."""
        return hashlib.sha256(llvm_ir(self.function, 1).encode()).hexdigest()[:24]


def _line_of(error: BaseException, step: Any) -> str:
    """Return the innermost line that is the kernel's own, and not a library's."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [x for x in frames if x.filename == step.__code__.co_filename or not x.filename.startswith(_LIBRARIES)]
    return "".join(f"{x.filename}, line {x.lineno}: " for x in own[-1:] if x.filename != __file__)


@lru_cache(1024)
def _attempt(signature: Signature) -> Kernel | Exception:
    try:
        return Kernel(signature)
    except UntraceableError as error:
        return UntraceableError(f"{_line_of(error, signature.step)}{error}")
    except (Exception, SystemExit) as error:  # A user's step may raise anything.
        said = str(error) if isinstance(error, TypeError) else f"{type(error).__name__}: {error}"
        return BadKernelError(f"{_line_of(error, signature.step)}{said}")


def traced(signature: Signature) -> Kernel:
    """Return the kernel, which is traced once in a process. Raises UntraceableError or BadKernelError."""
    if isinstance(found := _attempt(signature), Exception):
        raise type(found)(*found.args)
    return found


@cache
def _is_rounded(signal: Any) -> bool:
    """Return whether a signal's message changes some numbers, as a float32 field or a named value does."""
    sample, coding = rebuild(unset(signal), iter(lambda: 0.1, None)), codec(signal)
    return not same_bits(coding.decode(coding.encode(0, sample)), sample)


def _check_users(block: Block, own: Group) -> None:
    """Our own blocks are tested for the same bits with these. Nothing shows that a user's would keep them."""
    if any(isinstance(part, Table) for part, _ in placed(own)):
        raise UntraceableError("it holds a table; use a tuple of floats")
    for port, signal in block.output_ports.items():
        if signal != Events and _is_rounded(signal):
            raise UntraceableError(f"its output {port} is a {signal.__name__}, whose message rounds its numbers")


def input_shapes(block: Block) -> Sequence[Shape]:
    given = {"time_s": float, "noise": Group(tuple, (float,) * block.noise), "outside": Group(tuple, ())}
    return [given.get(port) or signal_shape(block.input_ports[port]) for port in block.inputs._fields]


def output_shape(block: Block) -> Shape:
    return Group(block.outputs, tuple(map(signal_shape, block.output_ports.values())))


def _signature(instance: Instance, step: Any) -> Signature:
    block, own = instance.node.block, shape_of((instance.params, instance.state))
    if Events in block.input_ports.values():
        raise UntraceableError("it reads events")
    if is_users := hasattr(block.step, "__wrapped__"):
        _check_users(block, own)
    inputs = Group(block.inputs, tuple(input_shapes(block)))
    return Signature(step, own, inputs, output_shape(block), bool(block.renew or block.usual_step), is_users)


@cache
def _say_once(text: str) -> None:
    print(text, file=sys.stderr)


def kernel_step(block: Block) -> Any:
    """Return the function to trace, or None if the block is to run as Python."""
    step = inspect.unwrap(block.usual_step or block.step)
    return step if getattr(step, "is_kernel", False) and os.environ.get(PYTHON_VARIABLE) != "1" else None


def kernel_of(instance: Instance, strict: bool = False) -> Kernel | None:
    """Return a node's kernel, or None if it runs as Python, as a bad kernel does unless `strict` refuses that."""
    node = instance.node
    if (step := kernel_step(node.block)) is None or not node.replayable:
        return None
    try:
        return traced(_signature(instance, step))
    except UntraceableError as error:
        if not node.block.usual_step:
            _say_once(f"Note: {node.block.name} runs as plain Python, which is slower, because {error}")
    except BadKernelError as error:
        if strict:
            raise InputError(
                f"the compiled engine cannot run {node.name}: {error}. Without @kernel it runs as plain Python"
            ) from None
        _say_once(f"Warning: {node.block.name} is no valid kernel, so it runs as plain Python: {error}")
    return None
