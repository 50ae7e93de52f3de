"""Imports a user's block, and holds it to the rules that ours are tested for."""

import importlib.util
import os
import reprlib
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, wraps
from numbers import Real
from pathlib import Path
from typing import Any

from flight_core.block import Block, Resized
from flight_core.errors import BrokenRunError, InputError
from flight_core.parameters import Parameter
from flight_core.signals import Event, Events, unset
from flightgraph.bags.codec import codec
from flightgraph.bags.messages import is_signal
from flightgraph.base.shipped import is_file

_MOST_DRAWS = 10_000
NEIGHBOURS: dict[str, list[Path]] = {}
"""By imported file, the modules and data files in or under its folder that it has used."""
MOST_COPIED_BYTES = 100_000_000
"""A run keeps no copy of a data file that is larger."""
_OPENING: ContextVar[str] = ContextVar("the user's file that is being imported or configured", default="")


def _note_opened(event: str, arguments: tuple[Any, ...]) -> None:
    """Note a data file that a user's code reads from its own folder. Installed packages there are not its own."""
    if event == "open" and (file := _OPENING.get()) and isinstance(arguments[0], str | Path):
        path = Path(os.path.abspath(arguments[0]))  # noqa: PTH100
        is_data = path.suffix not in (".py", ".pyc") and not {"site-packages", "__pycache__"} & {*path.parts}
        is_own = path.is_relative_to(Path(file).parent) and arguments[2] & os.O_ACCMODE == os.O_RDONLY
        if is_data and is_own and os.path.isfile(path) and path.stat().st_size <= MOST_COPIED_BYTES:  # noqa: PTH113
            NEIGHBOURS[file] += [path] * (path not in NEIGHBOURS[file])


_listen_to_opens = cache(lambda: sys.addaudithook(_note_opened))


def _noting_data(function: Callable[..., Any], file: str) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        _listen_to_opens()
        token = _OPENING.set(file)
        try:
            return function(*arguments)
        finally:
            _OPENING.reset(token)

    return call


def _describe(error: BaseException, file: str) -> str:
    """With the innermost line of the user's file, in place of a traceback."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    return f"{file}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}"


@contextmanager
def _beside(folder: Path) -> Iterator[list[Path]]:
    """Lets a file import the modules of its folder. They are forgotten after, as another folder may have the names."""
    known, used = set(sys.modules), list[Path]()
    sys.path.append(str(folder))
    importlib.invalidate_caches()
    try:
        yield used
    finally:
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - known:
            top, file = name.partition(".")[0], Path(getattr(sys.modules[name], "__file__", None) or "")
            if top not in known and (file == folder / f"{top}.py" or file.is_relative_to(folder / top)):
                del sys.modules[name]
                used.append(file)


def import_file(file: str) -> Any:
    spec = importlib.util.spec_from_file_location(f"flightgraph_plugin_{Path(file).stem}", file)
    if spec is None or spec.loader is None or not is_file(Path(file)):
        raise InputError(f"there is no Python file {file}; give its path from the scenario's folder")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        with _beside(Path(file).resolve().parent) as NEIGHBOURS[file]:
            _noting_data(spec.loader.exec_module, file)(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"it fails on import: {_describe(error, file)}") from None
    return module


def _check_declaration(block: Block) -> None:
    if not all(isinstance(side, type) and hasattr(side, "_fields") for side in (block.inputs, block.outputs)):
        raise InputError("a block's inputs and outputs must be NamedTuple classes; see docs/plugging-in.md")
    try:
        ports = {**block.input_ports, **block.output_ports}
    except NameError as error:
        raise InputError(f"a port's type cannot be found: {error}; import it") from None
    if not block.output_ports or len(ports) < len(block.input_ports) + len(block.output_ports):
        raise InputError("a block needs at least one output, and a different name for each port")
    for port in (*block.inputs._fields, *block.outputs._fields):
        if not is_signal(ports.get(port)) and (port in ports or port not in ("time_s", "noise")):
            raise InputError(f"port {port} has no signal type; see docs/plugging-in.md")
    if block.renew:
        raise InputError("a user's block cannot have `renew`; do that work in its step")
    if block.variances or block.plan:
        raise InputError("a user's block cannot have `variances` or `plan`; remove it")
    rates = block.rate if isinstance(block.rate, tuple) else (block.rate,)
    if not rates or not all(isinstance(rate, int | str) for rate in rates):
        raise InputError(f"a block's rate must be a whole number of Hz or a name such as 'rate_hz', not {block.rate!r}")
    parameters = block.parameters
    if not isinstance(parameters, tuple | list) or not all(isinstance(each, Parameter) for each in parameters):
        raise InputError("a block's parameters must be a tuple of Parameter; a tuple of one needs its comma")
    if not isinstance(block.noise, int) or not 0 <= block.noise <= _MOST_DRAWS:
        raise InputError(f"a block's noise must be a whole number of draws from 0 to {_MOST_DRAWS}")


def _is_like(value: Any, like: Any) -> bool:
    if isinstance(like, tuple):
        return type(value) is type(like) and all(map(_is_like, value, like))
    return isinstance(value, Real)


def _sender(port: str, signal: Any) -> Callable[[Any], Any]:
    """Gives a sample as a reader of its message would get it, so that all engines see the same bits."""
    coding, like, name = codec(signal), unset(signal), "tuple of Event" if signal == Events else signal.__name__

    def as_sent(value: Any) -> Any:
        if signal == Events:
            fits = type(value) is tuple and all(isinstance(each, Event) for each in value)
        else:
            fits = _is_like(value, like)
        if not fits:
            raise TypeError(f"output {port} must be a well-formed {name}, not {reprlib.repr(value)}")
        try:
            return coding.decode(coding.encode(0, value))
        except Exception as error:
            raise TypeError(f"output {port} does not fit {coding.message_type}: {value!r:.200}") from error

    return as_sent


def _guarded(function: Callable[..., Any], file: str, passing: tuple[type[Exception], ...] = ()) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except passing:
            raise
        except (Exception, SystemExit) as error:
            raise BrokenRunError(_describe(error, file)) from error

    return call


def import_block(file: str, resized: Resized = ()) -> Block:
    """Runs the user's file. Its `configure` may refuse parameter values by raising InputError."""
    block = getattr(import_file(file), "BLOCK", None)
    if not isinstance(block, Block):
        raise InputError(f"{file} must define BLOCK = Block(...)")
    _check_declaration(block)
    block = replace(block, resized=resized)
    senders = [_sender(port, signal) for port, signal in block.output_ports.items()]

    @wraps(block.step)  # The compiled engine looks for a kernel inside.
    def step(params: Any, state: Any, inputs: Any) -> Any:
        result = block.step(params, state, inputs)
        if type(result) is not tuple or len(result) < 2 or not isinstance(result[1], block.outputs):
            raise TypeError(f"step must return (state, {block.outputs.__name__}(...)), not {reprlib.repr(result)}")
        outputs = block.outputs(*(send(value) for send, value in zip(senders, result[1], strict=True)))
        return result[0], outputs, *result[2:]

    return replace(
        block,
        step=_guarded(step, file),
        configure=_guarded(_noting_data(block.configure, file), file, passing=(InputError,)),
        initial=_guarded(block.initial, file),
        on_event=_guarded(block.on_event, file),
    )
