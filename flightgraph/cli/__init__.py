"""The `flightgraph` command: its subcommands, and errors as exit statuses."""

import argparse
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from flight_core.errors import BrokenRunError, InputError
from flightgraph import __version__
from flightgraph.base.streams import TolerantStream, tolerant_streams
from flightgraph.cli import commands

_BROKEN_PIPE = 141
"""The status after `| head`, as if SIGPIPE had ended the command."""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="flightgraph",
        description="Fly simulated vehicles on a ROS 2 graph.",
        epilog="Exit status: 0 passed, 1 failed its criteria or differs, 2 bad input, 3 the run broke, "
        "130 interrupted with nothing to show.",
    )
    parser.add_argument("--version", action="version", version=f"flightgraph {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    names = (path.stem for path in Path(commands.__file__).parent.glob("[a-z]*.py"))  # pkgutil would load `inspect`.
    for name in sorted(names, key=lambda name: (name != "fly", name)):
        import_module(f"{commands.__name__}.{name}").add_commands(subparsers)
    return parser


def _complain(message: object, status: int) -> int:
    with suppress(BrokenPipeError):
        print(f"flightgraph: {message}", file=sys.stderr)
    return status


def _unforeseen(error: Exception) -> int:
    """Report an error that no command has dealt with. Python's own status for one, 1, means that a flight failed."""
    frames = traceback.extract_tb(error.__traceback__)
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        message = f"{place}{error.strerror or error}; check the path, its permissions, and that the disk has room"
    elif isinstance(error, MemoryError):
        message = "out of memory; give it less at once, or close other programs"
    elif frames[-1].name == "_compile_bytecode":
        message = "a file of Python's cached bytecode is damaged; delete the installation's __pycache__ folders"
    else:
        traceback.print_exception(error)
        message = "this is a fault in flightgraph; please report it with the lines above"
    return _complain(message, BrokenRunError.exit_status)


def _run(argv: Sequence[str] | None) -> int:
    try:
        args = _parser().parse_args(argv)
        return int(args.run(args))
    except (InputError, BrokenRunError) as error:
        return _complain(error, error.exit_status)
    except ModuleNotFoundError as error:
        return _complain(f"this needs the Python package {error.name}; see docs/install.md", InputError.exit_status)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return _BROKEN_PIPE
    except Exception as error:
        return _unforeseen(error)


def _with_output_written(status: int, output: TolerantStream) -> int:
    """Return the status, unless the command's result did not reach standard output."""
    output.settle()
    if output.error is None or status not in (0, 1):
        return status
    if isinstance(output.error, BrokenPipeError):
        return _BROKEN_PIPE
    cure = "make room there, or send it elsewhere"
    return _complain(f"cannot write to standard output: {output.error.strerror}; {cure}", BrokenRunError.exit_status)


def main(argv: Sequence[str] | None = None) -> int:
    with tolerant_streams() as output:
        try:
            return _with_output_written(_run(argv), output)
        except SystemExit as ending:  # From argparse, after help or a usage error.
            raise SystemExit(ending.code or _with_output_written(0, output)) from None
