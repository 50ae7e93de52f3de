"""Makes files outlast a power cut, and tells a failing disk from a wrong path."""

import errno
import os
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


def replace_text(path: Path, text: str) -> None:
    """Write a file so that a full disk or a power cut leaves either all of it, or the one that was there."""
    scratch = path.with_name(f"{path.name}.tmp")
    scratch.unlink(missing_ok=True)
    try:
        with scratch.open("x", encoding="utf-8") as file:
            file.write(text)
        sync(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
    sync(path.parent)


def is_plain_file(path: Path, folder: Path) -> bool:
    """Return whether no link leads to this file from a folder above it. In someone's run, one could lead anywhere."""
    return path.is_file() and path.resolve() == folder.resolve() / path.relative_to(folder)
