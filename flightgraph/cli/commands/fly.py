"""The subcommands `fly`, `report` and `node`. Each imports what it needs when it runs."""

import argparse
from pathlib import Path

from flightgraph.base.arguments import Commands, add_command, add_flight_options, overrides_from
from flightgraph.base.imports import quick_imports


def _fly(args: argparse.Namespace) -> int:
    with quick_imports():
        from flightgraph.base.options import Options
        from flightgraph.engines import finish, flight
        from flightgraph.features.catalog import load_graph

    options = Options(args.engine, args.speed, args.processes, args.foxglove, args.paused, progress=True)
    graph = load_graph(args.scenario, overrides_from(args.set), args.seed)
    return finish.announce(flight.record(graph, args.out, options.checked()))


def _report(args: argparse.Namespace) -> int:
    with quick_imports():
        from flightgraph.engines import finish

    run = finish.report_again(args.directory)
    status = finish.announce(run)
    return status if run.lost else 0


def _node(args: argparse.Namespace) -> int:
    with quick_imports():
        from flightgraph.engines.ros.engine import require_ros

        require_ros()
        from flightgraph.engines.ros.executable import main

    return main(args.executable, args.arguments)


def add_commands(commands: Commands) -> None:
    fly = add_command(commands, "fly", _fly, "fly a scenario and record it")
    fly.add_argument("scenario", help="a shipped name or a YAML file")
    add_flight_options(fly, "ros, direct or compiled", speed=0.0)
    fly.add_argument("--processes", action="store_true", help="one process for each node")
    fly.add_argument("--paused", action="store_true", help="wait for the step or resume service")

    report = add_command(commands, "report", _report, "make a run's report and summary again from its bag")
    report.add_argument("directory", type=Path, metavar="DIR")

    node = add_command(commands, "node", _node, "run one node, as `ros2 run flightgraph EXECUTABLE` does")
    node.add_argument("executable")
    node.add_argument("arguments", nargs=argparse.REMAINDER)
