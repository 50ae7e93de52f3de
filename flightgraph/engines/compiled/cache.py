"""Numba's disk cache, made safe against a damaged or unwritable one: either costs a compilation, and nothing else.

Numba runs cached machine code unchecked, so one flipped bit could crash a flight or change its numbers. Here each file
ends in a hash of itself, which Numba's own unpickling ignores.
"""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache

_HASH_BYTES = hashlib.sha256().digest_size


def _is_sound(path: str) -> bool:
    with suppress(OSError):
        data = Path(path).read_bytes()
        return hashlib.sha256(data[:-_HASH_BYTES]).digest() == data[-_HASH_BYTES:]
    return False


@cache
def _say_that_it_cannot_be_kept() -> None:
    cure = "set NUMBA_CACHE_DIR to a folder that you can write to, and that has room"
    print(f"Warning: the compiled code cannot be kept, so each run compiles it again; {cure}", file=sys.stderr)


class _CheckedFiles(IndexDataCacheFile):
    @contextmanager
    def _open_for_write(self, filepath: str) -> Iterator[BytesIO]:
        yield (content := BytesIO())
        with super()._open_for_write(filepath) as file:
            file.write(content.getvalue() + hashlib.sha256(content.getvalue()).digest())

    def _load_index(self) -> Any:
        return super()._load_index() if _is_sound(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_sound(self._data_path(name)) else None


class _CheckedCache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(
            self.cache_path, self._impl.filename_base, self._impl.locator.get_source_stamp()
        )

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError:
            _say_that_it_cannot_be_kept()


def cached(compiler: Any) -> Any:
    """Give a Numba dispatcher or CFunc that has not yet compiled the cache, in place of `cache=True`."""
    try:
        compiler._cache = _CheckedCache(compiler.__wrapped__)
    except RuntimeError:  # None of Numba's folders can be written to.
        compiler._cache = NullCache()
        _say_that_it_cannot_be_kept()
    return compiler
