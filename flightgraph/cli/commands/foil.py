"""The `foil` subcommands. Each imports what it needs when it runs."""

import argparse
from pathlib import Path
from typing import Any

from flightgraph.base.arguments import Commands, add_command, add_out, add_set, overrides_from, print_result


def _overrides(args: argparse.Namespace) -> dict[str, Any]:
    given = {"params_file": args.params and str(args.params), "duration": getattr(args, "duration", None)}
    return {key: value for key, value in given.items() if value is not None} | overrides_from(args.set)


def _bus_and_ros(args: argparse.Namespace) -> tuple[Any, list[str]]:
    from flightgraph.engines.ros.engine import require_ros
    from flightgraph.tools.boat_bus.bus import Address
    from foil_control.codec import BITRATE

    require_ros()
    address = Address(args.interface, args.channel, BITRATE if args.bitrate is None else args.bitrate)
    return address, ["--ros-args", *args.ros_args] * bool(args.ros_args)


def _run(args: argparse.Namespace) -> int:
    from flightgraph.engines import finish
    from flightgraph.tools.boat_bus.block_subset import real_boat

    graph, (address, ros_arguments) = real_boat(_overrides(args)), _bus_and_ros(args)
    from flightgraph.tools.boat_bus import ros_nodes

    run, counts = ros_nodes.run(graph, address, args.out, ros_arguments)
    print(counts)
    return finish.announce(run)


def _boat(args: argparse.Namespace) -> int:
    from flightgraph.features.catalog import load_graph
    from flightgraph.runs.summary import exit_status, verdict_text
    from flightgraph.tools.boat_bus.block_subset import require_lone_boat

    graph, (address, ros_arguments) = require_lone_boat(load_graph(args.scenario, _overrides(args))), _bus_and_ros(args)
    from flightgraph.tools.boat_bus import ros_nodes

    summary, counts = ros_nodes.run_boat(graph, address, ros_arguments)
    print(counts, verdict_text(summary, graph.catalog), sep="\n")
    return exit_status(summary)


def _replay(args: argparse.Namespace) -> int:
    from flightgraph.tools.boat_bus.replay import replay_log

    print(replay_log(args.log, args.out, _overrides(args), args.enable))
    return 0


def _report(args: argparse.Namespace) -> int:
    from flightgraph.tools.boat_bus.report import report_log

    print(report_log(args.log, args.out))
    return 0


def _check(args: argparse.Namespace) -> int:
    from flightgraph.features.boat.autopilot_table import check

    return print_result(*check(args.file))


def _files(args: argparse.Namespace) -> int:
    from flightgraph.features.boat.autopilot_table import table_path
    from foil_control.codec import DBC

    print(DBC, table_path(), sep="\n")
    return 0


def add_commands(commands: Commands) -> None:
    foil = add_command(commands, "foil", None, "run the hydrofoil's controller on a CAN bus or a log")
    actions = foil.add_subparsers(required=True, metavar="ACTION")

    run = add_command(actions, "run", _run, "control a boat on a bus, with `imu` and `foil/enable` from ROS topics")
    add_out(run)
    boat = add_command(actions, "boat", _boat, "be the boat on a bus, in real time, in place of the hardware")
    boat.add_argument("scenario", nargs="?", default="foil_calm", help="a shipped name or a file (default: foil_calm)")

    replay = add_command(actions, "replay", _replay, "write the frames that the controller would have sent for a log")
    replay.add_argument("--out", type=Path, required=True, metavar="OUT", help="a new log; its ending gives the format")
    replay.add_argument("--enable", action="store_true", help="take the boat as enabled, whatever the log says")
    report = add_command(actions, "report", _report, "compare the two height estimates in a log")
    report.add_argument("--out", type=Path, metavar="FILE", help="a new page (default: IN.html)")
    for sub in (replay, report):
        sub.add_argument("log", type=Path, metavar="IN", help="any log that python-can reads, or a run's folder")

    for sub in (run, boat, replay):
        sub.add_argument("--params", type=Path, metavar="FILE", help="gains in YAML, or a ground station's file")
        add_set(sub)
    for sub in (run, boat):
        sub.add_argument("--interface", required=True, metavar="NAME", help="python-can's, such as socketcan")
        sub.add_argument("--channel", required=True, metavar="NAME", help="such as can0")
        sub.add_argument(
            "--bitrate", type=int, metavar="BIT/S", help="for interfaces that set it (default: the boat's, 1000000)"
        )
        sub.add_argument("--duration", type=float, metavar="S", help="end after this long")
        sub.add_argument(
            "--ros-args", nargs=argparse.REMAINDER, default=[], help="last: remappings, as -r imu:=/my_imu"
        )

    check = add_command(actions, "check", _check, "check a parameter dump against the boat's table of settings")
    check.add_argument("file", type=Path, metavar="FILE")
    add_command(actions, "files", _files, "print the paths of the DBC and of the table of settings")
