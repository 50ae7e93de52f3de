"""The `sweep` and `calibrate` subcommands."""

import argparse
from typing import Any

from flightgraph.base.arguments import Commands, add_command, add_out, add_set, overrides_from, print_result


def _shared(args: argparse.Namespace) -> dict[str, Any]:
    names = ("seed", "out", "jobs", "scheduler")
    return {**{name: getattr(args, name) for name in names}, "params": overrides_from(args.set), "progress": True}


def _sweep(args: argparse.Namespace) -> int:
    from flightgraph.tools.batch.ranges import ends_from
    from flightgraph.tools.batch.sweep import closing_text, sweep

    summary = sweep(args.scenario, args.runs, vary=ends_from(args.vary), **_shared(args))
    return print_result(summary["passed"], closing_text(summary))


def _calibrate(args: argparse.Namespace) -> int:
    from flightgraph.tools.calibration.calibrate import calibrate, closing_text

    summary = calibrate(
        args.scenario, only=args.only, from_px4=args.from_px4, generations=args.generations, **_shared(args)
    )
    return print_result(summary["passed"], closing_text(summary))


def add_commands(commands: Commands) -> None:
    sweep = add_command(commands, "sweep", _sweep, "fly a scenario many times on the compiled engine")
    sweep.add_argument("--runs", type=int, required=True, metavar="N", help="how many flights")
    sweep.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="KEY=LOW:HIGH",
        help="draw a parameter or scenario key for each flight",
    )

    calibrate = add_command(commands, "calibrate", _calibrate, "find gains and field parameters by flying them")
    calibrate.add_argument(
        "--only", action="append", default=[], metavar="NAMES", help="names or patterns, such as 'MC_ROLL*,F_sat'"
    )
    calibrate.add_argument("--from-px4", action="store_true", help="start from PX4's defaults, not the present values")
    calibrate.add_argument(
        "--generations", type=int, metavar="N", help="of CMA-ES in each stage (default: by the number of parameters)"
    )

    for parser in (sweep, calibrate):
        parser.add_argument("scenario", help="a shipped name or a YAML file")
        parser.add_argument("--seed", type=int, metavar="N", help="the first seed; by default the scenario's")
        add_out(parser)
        add_set(parser)
        parser.add_argument("--jobs", type=int, metavar="N", help="processes (default: one for each core)")
        parser.add_argument("--scheduler", metavar="ADDRESS", help="fly on this Dask cluster instead")
