"""The subcommands `identify`, `validate` and `compare`. Each imports what it needs when it runs."""

import argparse

from flightgraph.base.arguments import Commands, add_command, add_out, add_set, overrides_from, print_result


def _identify(args: argparse.Namespace) -> int:
    from threadpoolctl import threadpool_limits

    from flightgraph.tools.identification.identify import closing_text, identify

    with threadpool_limits(1):  # The matrices are too small for threads to pay.
        print(closing_text(identify(args.logs, args.out, args.map, overrides_from(args.set))))
    return 0


def _validate(args: argparse.Namespace) -> int:
    from flightgraph.tools.identification.validate import closing_text, validate

    summary = validate(args.vehicle, args.logs, args.out, args.map)
    return print_result(summary["passed"], closing_text(summary))


def _compare(args: argparse.Namespace) -> int:
    from flightgraph.tools.identification.compare import closing_text, compare

    summary = compare(args.reference, args.other, args.out, (args.map, args.other_map))
    return print_result(summary["passed"], closing_text(summary))


def add_commands(commands: Commands) -> None:
    identify = add_command(commands, "identify", _identify, "fit a vehicle file to flight logs")
    validate = add_command(commands, "validate", _validate, "measure how well a vehicle predicts flight logs")
    compare = add_command(commands, "compare", _compare, "compare the closed-loop metrics of two logs")
    validate.add_argument("vehicle", metavar="VEHICLE", help="a shipped name or a vehicle file")
    for sub in (identify, validate):
        sub.add_argument("logs", nargs="+", metavar="LOG", help="a CSV file, a ULog, a bag or a run's folder")
    add_set(identify, "a known constant, such as mass or arm_length")
    compare.add_argument("reference", metavar="LOG", help="the real flight, which tolerances are relative to")
    compare.add_argument("other", metavar="OTHER", help="the log to hold against it")
    for sub in (identify, validate, compare):
        sub.add_argument(
            "--map", metavar="MAP", help="LOG's column map, shipped or a file (default: the one that fits)"
        )
        add_out(sub)
    compare.add_argument("--other-map", metavar="MAP", help="the same for OTHER")
