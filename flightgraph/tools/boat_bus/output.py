"""A result file that appears whole or not at all, and replaces nothing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flight_core.errors import BrokenRunError, InputError
from flightgraph.base.disk import write_error


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Gives a path of the same name to write to."""
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and a result is never overwritten; choose another with --out")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(dir=path.parent, prefix=".flightgraph-")
    except OSError as error:
        raise write_error(error, f"cannot write {path}: {error.strerror}; choose another with --out") from None
    with scratch as folder:
        try:
            yield Path(folder) / path.name
            (Path(folder) / path.name).rename(path)
        except OSError as error:
            raise BrokenRunError(f"cannot write {path}: {error.strerror}") from None
