"""The subcommands `datasheet` and `demo`. Each imports what it needs when it runs."""

import argparse

from flightgraph.base.arguments import Commands, add_command, add_out, print_result


def _datasheet(args: argparse.Namespace) -> int:
    from flightgraph.tools.datasheet.sheet import closing_text, datasheet

    summary = datasheet(args.vehicle, args.out)
    return print_result(summary["passed"], closing_text(summary))


def _demo(args: argparse.Namespace) -> int:
    from flightgraph.tools.datasheet.demos import write_demos

    return print_result(*write_demos(args.names, args.out))


def add_commands(commands: Commands) -> None:
    sheet = add_command(
        commands, "datasheet", _datasheet, "measure a quadrotor's model: its response, limits, accuracy and cost"
    )
    sheet.add_argument("vehicle", metavar="VEHICLE", help="a shipped name or a vehicle file")
    demo = add_command(commands, "demo", _demo, "write playable reports of three checks of the model")
    demo.add_argument("names", nargs="*", metavar="NAME", help="contact, convergence or mirror (default: all)")
    for sub in (sheet, demo):
        add_out(sub)
