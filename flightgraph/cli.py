"""The `flightgraph` command. Each subcommand imports what it needs when it runs, so that help is quick."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flight_core.errors import BrokenRunError, InputError
from flightgraph import __version__
from flightgraph.batch import commands as batch_commands
from flightgraph.behaviors import commands as behavior_commands
from flightgraph.bridge import commands as bridge_commands
from flightgraph.datasheet import commands as datasheet_commands
from flightgraph.export import commands as export_commands
from flightgraph.foil import commands as foil_commands
from flightgraph.identification import commands as identification_commands
from flightgraph.replay.commands import add_commands

BAD_INPUT, BROKEN = 2, 3


def overrides_from(assignments: Sequence[str]) -> dict[str, Any]:
    """From KEY=VALUE, where the value is YAML."""
    from flightgraph.scenario.document import at, parse

    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        with at(f"--set {assignment[:80]}"):
            if not equals or not value.strip():
                raise InputError("expected KEY=VALUE, such as MC_ROLL_P=6")
            overrides[key.strip()] = parse(value)
    return overrides


def _fly(args: argparse.Namespace) -> int:
    from flightgraph import flight, folder, summary
    from flightgraph.build import load_graph
    from flightgraph.options import Options

    options = Options(args.engine, args.speed, args.processes, args.foxglove, args.paused, progress=True)
    seed = {} if args.seed is None else {"seed": args.seed}
    run = flight.record(load_graph(args.scenario, overrides_from(args.set) | seed), args.out, options.checked())
    print(folder.closing_text(run))
    return summary.exit_status(run.summary)


def _report(args: argparse.Namespace) -> int:
    from flightgraph import folder

    print(folder.closing_text(folder.report_again(args.directory)))
    return 0


def _show_params(args: argparse.Namespace) -> int:
    from flightgraph.build import SHIPPED_PARAMETERS
    from flightgraph.params.notes import show

    show(args.file, SHIPPED_PARAMETERS)
    return 0


def _node(args: argparse.Namespace) -> int:
    from flightgraph.ros.engine import require_ros

    require_ros()
    from flightgraph.ros.executable import main

    return main(args.executable, args.arguments)


def _add_set(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a parameter or scenario key")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="flightgraph",
        description="Fly simulated vehicles on a ROS 2 graph.",
        epilog="Exit status: 0 passed, 1 failed its criteria or differs, 2 bad input, 3 the run broke, "
        "130 interrupted with nothing to show.",
    )
    parser.add_argument("--version", action="version", version=f"flightgraph {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Any, meaning: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=meaning, description=meaning)
        sub.set_defaults(run=run)
        return sub

    fly = command("fly", _fly, "fly a scenario and record it")
    fly.add_argument("scenario", help="a shipped name or a YAML file")
    fly.add_argument("--out", type=Path, metavar="DIR", help="a new folder for the run (default: under runs/)")
    fly.add_argument("--engine", default="ros", metavar="E", help="ros (default), direct or compiled")
    fly.add_argument("--seed", type=int, metavar="N", help="replaces the scenario's")
    _add_set(fly)
    fly.add_argument("--speed", type=float, default=0.0, metavar="X", help="1 is real time; 0 (default) is flat out")
    fly.add_argument("--processes", action="store_true", help="one process for each node")
    fly.add_argument("--paused", action="store_true", help="wait for the step or resume service")
    fly.add_argument("--foxglove", action="store_true", help="serve the flight at ws://127.0.0.1:8765")

    add_commands(command, _add_set)
    batch_commands.add_commands(command, _add_set)
    behavior_commands.add_commands(command)
    datasheet_commands.add_commands(command)
    identification_commands.add_commands(command)
    foil_commands.add_commands(command, _add_set)
    export_commands.add_commands(command)
    bridge_commands.add_commands(command, _add_set)

    report = command("report", _report, "make a run's report and summary again from its bag")
    report.add_argument("directory", type=Path, metavar="DIR")

    params = command("params", _show_params, "list what we use of a PX4, ArduPilot or YAML parameter file")
    params.add_argument("action", choices=["show"], help="print NAME VALUE, as in the file")
    params.add_argument("file", type=Path, metavar="FILE")

    node = command("node", _node, "run one node, as `ros2 run flightgraph EXECUTABLE` does")
    node.add_argument("executable")
    node.add_argument("arguments", nargs=argparse.REMAINDER)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        return int(args.run(args))
    except (InputError, BrokenRunError) as error:
        print(f"flightgraph: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else BROKEN
    except ModuleNotFoundError as error:
        print(f"flightgraph: this needs the Python package {error.name}; see docs/install.md", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # As after `| head`.
        return 141
