"""The subcommands `params show` and `params explain`."""

import argparse
from pathlib import Path

from flightgraph.base.arguments import Commands, add_command, add_set, overrides_from


def _show(args: argparse.Namespace) -> int:
    from flightgraph.tools.parameters import show

    show(args.file)
    return 0


def _explain(args: argparse.Namespace) -> int:
    from flightgraph.tools.parameters import explain

    print(explain(args.scenario, args.name, overrides_from(args.set)))
    return 0


def add_commands(commands: Commands) -> None:
    params = add_command(commands, "params", None, "read a parameter file, or say where a value comes from")
    actions = params.add_subparsers(required=True, metavar="ACTION")
    show = add_command(actions, "show", _show, "list what we use of a PX4, ArduPilot or YAML parameter file")
    show.add_argument("file", type=Path, metavar="FILE")
    explain = add_command(actions, "explain", _explain, "print a parameter's value, and every source that set it")
    explain.add_argument("scenario", help="a shipped name, a YAML file or a run's folder")
    explain.add_argument("name", help="a parameter, or fleet.MEMBER.NAME")
    add_set(explain)
