"""The subcommand `layout`."""

import argparse

from flightgraph.base.arguments import Commands, add_command, add_set, overrides_from


def _layout(args: argparse.Namespace) -> int:
    from flightgraph.engines.playback.outline import without_code
    from flightgraph.features.catalog import load_scenario
    from flightgraph.graph.build import build_graph
    from flightgraph.viewing.layouts import foxglove_layout, rviz_layout

    graph = build_graph(without_code(load_scenario(args.scenario, overrides_from(args.set))))
    print((rviz_layout if args.rviz else foxglove_layout)(graph), end="")
    return 0


def add_commands(commands: Commands) -> None:
    layout = add_command(commands, "layout", _layout, "print a Foxglove or rviz layout for a scenario's vehicles")
    layout.add_argument("scenario", help="a shipped name or a YAML file, such as a run's scenario.yaml")
    layout.add_argument("--rviz", action="store_true", help="for rviz instead of Foxglove")
    add_set(layout)
