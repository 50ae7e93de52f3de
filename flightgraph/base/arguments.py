"""What the subcommands share. It imports little, so that help is quick."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from flight_core.errors import InputError

Commands = Any
"""What argparse's `add_subparsers` returns."""


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], int] | None, meaning: str
) -> argparse.ArgumentParser:
    """Add a subcommand whose function `run` returns the exit status."""
    parser: argparse.ArgumentParser = commands.add_parser(name, help=meaning, description=meaning)
    parser.set_defaults(run=run)
    return parser


def add_set(parser: argparse.ArgumentParser, meaning: str = "a parameter or scenario key") -> None:
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=meaning)


def add_trust(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trust", action="store_true", help="import the Python files that the run's scenario names")


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="a new folder for the files (default: under runs/)")


def add_flight_options(parser: argparse.ArgumentParser, engines: str, speed: float) -> None:
    add_out(parser)
    parser.add_argument("--engine", default="ros", metavar="E", help=f"{engines} (default: ros)")
    parser.add_argument("--seed", type=int, metavar="N", help="replaces the scenario's")
    add_set(parser)
    meaning = f"1 is real time, and 0 is flat out (default: {speed:g})"
    parser.add_argument("--speed", type=float, default=speed, metavar="X", help=meaning)
    parser.add_argument("--foxglove", action="store_true", help="serve the flight at ws://127.0.0.1:8765")


def print_result(passed: bool, text: object) -> int:
    """Print a command's result, and return its exit status."""
    print(text)
    return 0 if passed else 1


def overrides_from(assignments: Sequence[str]) -> dict[str, Any]:
    """Parse each `--set KEY=VALUE`, where the value is YAML."""
    from flightgraph.base.document import at, parse

    overrides: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        with at(f"--set {assignment[:80]}"):
            if not equals or not value.strip():
                raise InputError("expected KEY=VALUE, such as MC_ROLL_P=6")
            overrides.pop(key.strip(), None)  # So that a repeated key counts as the later one.
            overrides[key.strip()] = parse(value)
    return overrides
