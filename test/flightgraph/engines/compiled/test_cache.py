"""A damaged or unwritable compile cache costs a compilation, and changes no result."""

import errno
import random
import subprocess
import sys

import numba
import pytest
from helpers.damage import flip
from numba.core.caching import CacheImpl, IndexDataCacheFile

from flightgraph.engines.compiled import cache


def scaled(x):
    return 1234.5 * x


def call():
    """Return the result in a fresh dispatcher, and whether its code came from the cache."""
    function = cache.cached(numba.njit(scaled))
    return function(2.0), bool(function.stats.cache_hits)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    cache._say_that_it_cannot_be_kept.cache_clear()
    yield
    monkeypatch.undo()
    numba.config.reload_config()


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_entry_is_compiled_again_and_replaced(tmp_path, ending):
    assert [call(), call()] == [(2469.0, False), (2469.0, True)]
    [path], draw = tmp_path.rglob(f"*.{ending}"), random.Random(1)
    edits = [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: bytes(len(data))]
    for edit in edits + [lambda data: flip(data, draw.randrange(len(data)))] * 5:
        path.write_bytes(edit(path.read_bytes()))
        assert [call(), call()] == [(2469.0, False), (2469.0, True)]


def test_with_nowhere_to_cache_it_runs_and_names_the_cure(monkeypatch, capsys):
    """Numba's own list of places is emptied, since no folder is closed to root."""
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    assert call() == call() == (2469.0, False)
    assert capsys.readouterr().err.count("set NUMBA_CACHE_DIR") == 1


def test_with_a_full_cache_it_runs_and_names_the_cure(monkeypatch, capsys):
    def full(files, path):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", full)
    assert call() == (2469.0, False) and "set NUMBA_CACHE_DIR" in capsys.readouterr().err


@pytest.mark.long
def test_a_compiled_flight_gives_the_same_bits_from_a_damaged_cache(tmp_path):
    def flightgraph(*arguments):
        done = subprocess.run([sys.executable, "-m", "flightgraph", *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stderr

    flight, draw = ["fly", "hover", "--engine", "compiled", "--out"], random.Random(1)
    assert "Compiling" in flightgraph(*flight, tmp_path / "first")
    assert "Compiling" not in flightgraph(*flight, tmp_path / "cached")
    for path in sorted(tmp_path.rglob("*.nb?")):
        path.write_bytes(flip(data := path.read_bytes(), draw.randrange(len(data))))
    assert "Compiling" in flightgraph(*flight, tmp_path / "second")
    flightgraph("diff", tmp_path / "first", tmp_path / "second")
