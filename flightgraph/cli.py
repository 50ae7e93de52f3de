"""The `flightgraph` command: its subcommands, and errors as exit statuses."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from flight_core.errors import BrokenRunError, InputError
from flightgraph import __version__

_PACKAGES = ("", ".replay", ".batch", ".behaviors", ".datasheet", ".identification", ".foil", ".export", ".bridge")
"""Each has a module `commands`, which imports the rest only when a command runs, so that help is quick."""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="flightgraph",
        description="Fly simulated vehicles on a ROS 2 graph.",
        epilog="Exit status: 0 passed, 1 failed its criteria or differs, 2 bad input, 3 the run broke, "
        "130 interrupted with nothing to show.",
    )
    parser.add_argument("--version", action="version", version=f"flightgraph {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for package in _PACKAGES:
        import_module(f"flightgraph{package}.commands").add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        return int(args.run(args))
    except (InputError, BrokenRunError) as error:
        print(f"flightgraph: {error}", file=sys.stderr)
        return error.exit_status
    except ModuleNotFoundError as error:
        print(f"flightgraph: this needs the Python package {error.name}; see docs/install.md", file=sys.stderr)
        return InputError.exit_status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # As after `| head`.
        return 141
