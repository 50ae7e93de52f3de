"""The subcommand `console`. It imports what it needs when it runs."""

import argparse

from flight_core.errors import InputError
from flightgraph.base.arguments import Commands, add_command


def _console(args: argparse.Namespace) -> int:
    from flightgraph.tools.console import session as console

    if args.attach is None:
        if args.member:
            raise InputError("--member names a vehicle of a running fleet; add --attach")
        return console.converse(console.LocalSession(args.rules, args.vehicle or "x500", args.plugin))
    if args.rules or args.vehicle or args.plugin:
        raise InputError("a running flight has its own rules and vehicle; drop --rules, --vehicle and --plugin")
    from flightgraph.engines.ros.engine import require_ros

    require_ros()
    from flightgraph.tools.console.attached import attached

    with attached(args.attach, args.member) as session:
        return console.converse(session)


def add_commands(commands: Commands) -> None:
    console = add_command(commands, "console", _console, "list and edit behavior rules, from a terminal or a pipe")
    console.add_argument("--rules", metavar="FILE", help="start from this file or shipped name (default: NG's eleven)")
    console.add_argument("--vehicle", metavar="V", help="whose parameters to work with (default: x500)")
    console.add_argument("--plugin", action="append", default=[], metavar="FILE", help="your conditions and actions")
    console.add_argument("--attach", nargs="?", const="", metavar="NAMESPACE", help="talk to the running flight")
    console.add_argument("--member", default="", metavar="NAME", help="which vehicle of its fleet")
