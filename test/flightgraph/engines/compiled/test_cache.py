"""A damaged or unwritable compile cache costs a compilation, and changes no result."""

import ctypes
import errno
import random

import pytest
from helpers.damage import flip

from flightgraph.engines.compiled import library

SCALED = "define double @entry(double %x) {\n%y = fmul double %x, 1234.5\nret double %y\n}"


@pytest.fixture
def call(tmp_path, monkeypatch):
    """Gives the function's result as a new process would get it, and whether it had to be compiled."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    library._say_that_it_cannot_be_kept.cache_clear()
    compile_it, compiled, linkers = library.machine_code, [], []
    monkeypatch.setattr(library, "machine_code", lambda *given: compiled.append(given) or compile_it(*given))
    new_linker = library._linker.__wrapped__
    monkeypatch.setattr(library, "_linker", lambda: linkers[-1])

    def run():
        compiled.clear()
        linkers.append(new_linker())
        monkeypatch.setattr(library, "_addresses", {})
        return ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(library.native_address(SCALED))(2.0), bool(compiled)

    return run


def test_a_damaged_entry_is_compiled_again_and_replaced(call, tmp_path):
    assert [call(), call()] == [(2469.0, True), (2469.0, False)]
    [path], draw = (tmp_path / "flightgraph").iterdir(), random.Random(1)
    edits = [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: bytes(len(data))]
    for edit in edits + [lambda data: flip(data, draw.randrange(len(data)))] * 5:
        path.write_bytes(edit(path.read_bytes()))
        assert [call(), call()] == [(2469.0, True), (2469.0, False)]


def test_code_for_another_processor_is_not_taken(call, monkeypatch):
    call()
    monkeypatch.setenv("FLIGHTGRAPH_CPU", "generic")
    assert call() == (2469.0, True)


def test_with_nowhere_to_cache_it_runs_and_names_the_cure(call, tmp_path, capsys):
    (tmp_path / "flightgraph").write_text("a file where the folder should be")
    assert call() == call() == (2469.0, True)
    assert capsys.readouterr().err.count("set XDG_CACHE_HOME") == 1


def test_with_a_full_cache_it_runs_and_names_the_cure(call, monkeypatch, capsys):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", full)
    assert call() == (2469.0, True) and "set XDG_CACHE_HOME" in capsys.readouterr().err
