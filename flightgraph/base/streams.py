"""Keeps a full disk under standard output or standard error from ending a command, which may be flying a boat."""

import os
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from io import BytesIO, TextIOWrapper
from typing import Any, TextIO, cast


class TolerantStream:
    """A text stream that notes a failed write in `error`, and goes on. Only a broken pipe is raised."""

    def __init__(self, stream: TextIO | None) -> None:
        """Wrap a stream, which Python gives as None if it was closed at the start."""
        self._stream = stream or TextIOWrapper(BytesIO())
        self.error: OSError | None = None
        if isinstance(stream, TextIOWrapper) and stream.errors == "strict":  # Its encoding may lack "°" or "×".
            stream.reconfigure(errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _noting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.error = self.error or error
            if isinstance(error, BrokenPipeError):
                raise

    def write(self, text: str) -> int:
        with self._noting():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._noting():
            self._stream.flush()

    def settle(self) -> None:
        """Flush, and drop what cannot be written. Python would try it again at exit, and end with status 120."""
        with suppress(BrokenPipeError):
            self.flush()
        if self.error:
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())


def excuse_lost_output() -> None:
    """Keep a failed write to standard output from changing this process's status."""
    if isinstance(sys.stdout, TolerantStream):
        sys.stdout.settle()
        sys.stdout.error = None


@contextmanager
def tolerant_streams() -> Iterator[TolerantStream]:
    """Replace both streams, and give the new standard output."""
    output, errors = TolerantStream(sys.stdout), TolerantStream(sys.stderr)
    with redirect_stdout(cast(TextIO, output)), redirect_stderr(cast(TextIO, errors)):
        try:
            yield output
        finally:
            output.settle()
            errors.settle()


def say(*paragraphs: str) -> None:
    """Print notes for the user on standard error, wrapped between words."""
    for each in paragraphs:
        text = textwrap.fill(each, 120, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
        print(text, file=sys.stderr)
