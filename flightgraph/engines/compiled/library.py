"""Compiles LLVM text to a native function, and keeps the machine code on the disk.

An entry is named by a hash of the text and the processor, so an edited kernel gets a new one and no source is watched.
It ends in a hash of itself, since one flipped bit could change a flight. A cache that is damaged or cannot be written
costs a compilation, and nothing else.
"""

import hashlib
import os
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
from llvmlite import binding as llvm

from flightgraph.base import disk

CPU_VARIABLE = "FLIGHTGRAPH_CPU"
"""Names the processor to compile for in LLVM's words, such as `x86-64-v3`. By default it is this one."""
_CALLS_BY_TABLE = """
attributes #0 = { nonlazybind }
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"RtLibUseGOT", i32 1}"""
"""The linker reserves no room for call stubs, so a C function is declared with `#0`, and called through a table."""
_HASH_BYTES = hashlib.sha256().digest_size
_lock = threading.Lock()
_addresses: dict[str, int] = {}


def _processor() -> tuple[str, str]:
    named = os.environ.get(CPU_VARIABLE)
    return (named, "") if named else (llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())


@cache
def target_machine(processor: tuple[str, str] | None = None) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(*(processor or _processor()), opt=2, reloc="pic", codemodel="small")


@cache
def _linker() -> Any:
    """Return the linker, which owns its machine. llvmlite's memory manager keeps code within reach of its constants."""
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine.__wrapped__(), use_lmm=True)


def machine_code(text: str, processor: tuple[str, str] | None = None) -> bytes:
    """Return an object file. A trace has no repeated work for LLVM's optimiser to find, so that is left out."""
    return bytes(target_machine(processor).emit_object(llvm.parse_assembly(text + _CALLS_BY_TABLE)))


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "flightgraph"  # noqa: PTH111


def _sealed(name: str, code: bytes) -> bytes:
    return code + hashlib.sha256(name.encode() + code).digest()


@cache
def _say_that_it_cannot_be_kept() -> None:
    cure = "set XDG_CACHE_HOME to a folder that you can write to, and that has room"
    print(f"Warning: the compiled code cannot be kept, so each run compiles it again; {cure}", file=sys.stderr)


def _kept_or_compiled(name: str, text: str, processor: tuple[str, str]) -> bytes:
    path = cache_folder() / name
    with suppress(OSError):
        if (kept := path.read_bytes()) == _sealed(name, kept[:-_HASH_BYTES]):
            return kept[:-_HASH_BYTES]
    code = machine_code(text.replace("@entry", f"@{name}"), processor)
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with disk.staging(path.parent) as scratch:
            (scratch / name).write_bytes(_sealed(name, code))
    except OSError:
        _say_that_it_cannot_be_kept()
    return code


def native_address(text: str) -> int:
    """Return the address of the text's function `entry`, which stays valid for as long as the process runs."""
    processor = _processor()
    name = f"f{hashlib.sha256(repr((text, processor, llvmlite.__version__)).encode()).hexdigest()[:40]}"
    with _lock:
        if name not in _addresses:
            _linker().add_object_file(llvm.ObjectFileRef.from_data(_kept_or_compiled(name, text, processor)))
            _linker().finalize_object()
            _addresses[name] = _linker().get_function_address(name)
        return _addresses[name]
