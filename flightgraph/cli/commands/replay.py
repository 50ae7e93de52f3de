"""The subcommands `replay`, `diff` and `csv`. Each imports what it needs when it runs."""

import argparse
from pathlib import Path
from typing import Any

from flight_core.errors import BrokenRunError, InputError
from flightgraph.base.arguments import Commands, add_command, add_set, add_trust, overrides_from, print_result
from flightgraph.base.imports import quick_imports


def _tolerances(given: list[str]) -> dict[str, float]:
    tolerances: dict[str, float] = {}
    for entry in given:
        pattern, _, amount = entry.rpartition("=")
        try:
            tolerances.pop(pattern or "*", None)  # So that a repeated pattern counts as the later one.
            tolerances[pattern or "*"] = float(amount)
        except ValueError:
            raise InputError(
                f"--tolerance {entry[:80]}: expected a number, or one like 'odom:position.*=1e-9'"
            ) from None
    return tolerances


def _shared(args: argparse.Namespace) -> dict[str, Any]:
    return {"nodes": args.node, "tolerances": _tolerances(args.tolerance), "scenario": args.scenario}


def _replay(args: argparse.Namespace) -> int:
    with quick_imports():
        from flightgraph.features.multirotor import repro
        from flightgraph.tools.replay import regression

    if args.directory.suffix == ".json" and not args.directory.is_dir():
        if args.node or args.set or args.tolerance or args.scenario or args.out:
            raise InputError(f"{args.directory} is one whole step and takes no options; edit a copy of it instead")
        return print_result(*repro.execute(args.directory))
    params = overrides_from(args.set)
    comparison = regression.replay(args.directory, params=params, out=args.out, trust=args.trust, **_shared(args))
    return print_result(comparison.passed, comparison)


def _diff(args: argparse.Namespace) -> int:
    with quick_imports():
        from flightgraph.tools.replay import regression

    comparison = regression.diff(*args.directories, **_shared(args))
    return print_result(comparison.passed, comparison)


def _csv(args: argparse.Namespace) -> int:
    with quick_imports():
        from flightgraph.tools.replay.export import export_csv

    directory, bag = export_csv(args.directory, args.out, args.scenario)
    print(directory)
    return BrokenRunError.exit_status if bag.lost else 0


def add_commands(commands: Commands) -> None:
    replay = add_command(
        commands, "replay", _replay, "feed a recording to today's nodes and compare their outputs with it"
    )
    replay.add_argument("directory", type=Path, metavar="DIR", help="a run, a bag, or a repro.json")
    add_set(replay)
    add_trust(replay)
    replay.add_argument("--out", type=Path, metavar="DIR", help="a new folder for what today's nodes commanded")

    diff = add_command(commands, "diff", _diff, "compare two recordings")
    diff.add_argument("directories", type=Path, nargs=2, metavar="DIR", help="a run or a bag")

    csv = add_command(commands, "csv", _csv, "export a recording, one file a topic")
    csv.add_argument("directory", type=Path, metavar="DIR", help="a run or a bag")
    csv.add_argument("--out", type=Path, metavar="DIR", help="a new folder for the files (default: DIR/csv)")

    for sub in (replay, diff):
        sub.add_argument("--node", action="append", default=[], metavar="NAME", help="only this node's topics")
        sub.add_argument(
            "--tolerance",
            action="append",
            default=[],
            metavar="[TOPIC[:FIELD]=]X",
            help="the largest difference allowed, with wildcards; the last match applies (default: the same bits)",
        )
    for sub in (replay, diff, csv):
        sub.add_argument("--scenario", metavar="FILE", help="what was flown, for a bag from `ros2 bag record`")
