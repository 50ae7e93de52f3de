"""The subcommand `estimate`."""

import argparse

from flightgraph.base.arguments import Commands, add_command, add_out, add_set, overrides_from


def _estimate(args: argparse.Namespace) -> int:
    from flightgraph.tools.estimation.estimate import closing_text, estimate

    print(closing_text(estimate(args.log, args.out, args.start, overrides_from(args.set))))
    return 0


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "estimate", _estimate, "run our estimator over a PX4 log, beside PX4's own")
    parser.add_argument("log", metavar="LOG", help="a ULog")
    meaning = "where to start, in seconds of the log (default: once PX4's estimate has settled)"
    parser.add_argument("--from", dest="start", type=float, metavar="S", help=meaning)
    add_set(parser, "a parameter of the filter, in place of the log's")
    add_out(parser)
