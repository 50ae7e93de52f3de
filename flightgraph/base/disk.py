"""Writes files whole or not at all, makes them outlast a power cut, and tells a failing disk from a wrong path."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from flight_core.errors import BrokenRunError, InputError

_CANNOT_SYNC = (errno.EINVAL, errno.ENOTSUP)
_UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM, errno.EIO)


def sync_descriptor(descriptor: int) -> None:
    """Wait until the open file is on the disk. A file system that cannot do that is no error."""
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise


def sync(*paths: Path) -> None:
    """Wait until these files, or the names in these folders, are on the disk."""
    for path in paths:
        try:
            descriptor = os.open(path, os.O_RDONLY)
        except PermissionError:  # A folder that may be written to but not listed.
            continue
        try:
            sync_descriptor(descriptor)
        finally:
            os.close(descriptor)


def write_error(error: OSError, message: str) -> BrokenRunError | InputError:
    """Return the error for a failed write. A full or read-only disk breaks the run, and a wrong path is bad input."""
    return (BrokenRunError if error.errno in _UNWRITABLE else InputError)(message)


@contextmanager
def writing(failure: str, cure: str = "") -> Iterator[None]:
    """Turn an OSError into a BrokenRunError that says `failure`, the system's reason, and `cure`."""
    try:
        yield
    except OSError as error:
        raise BrokenRunError(f"{failure}: {error.strerror}{cure and '; '}{cure}") from None


def replace_text(path: Path, text: str) -> None:
    """Write a file so that a kill, a full disk or a power cut leaves all of it, or the old one. A link is replaced."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    scratch.unlink(missing_ok=True)
    try:
        with scratch.open("x", encoding="utf-8") as file:
            if is_plain_file(path, path.parent):
                scratch.chmod(path.stat().st_mode)
            file.write(text)
            file.flush()
            sync_descriptor(file.fileno())
        scratch.replace(path)
    finally:
        with suppress(OSError):
            scratch.unlink()
    sync(path.parent)


@contextmanager
def staging(directory: Path) -> Iterator[Path]:
    """Yield a temporary folder whose files move into `directory` once all are written, and are deleted on an error."""
    with tempfile.TemporaryDirectory(dir=directory, prefix=".flightgraph-") as scratch:
        yield Path(scratch)
        for path in list(Path(scratch).iterdir()):
            path.rename(directory / path.name)


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path for a result that appears whole or not at all, and replaces nothing."""
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and a result is never overwritten; choose another with --out")
    with writing(f"cannot write {path}"), ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            scratch = stack.enter_context(staging(path.parent))
        except OSError as error:
            raise write_error(error, f"cannot write {path}: {error.strerror}; choose another with --out") from None
        yield scratch / path.name


def is_plain_file(path: Path, folder: Path) -> bool:
    """Return whether no link leads to this file from a folder above it. In someone's run, one could lead anywhere."""
    return path.is_file() and path.resolve() == folder.resolve() / path.relative_to(folder)
