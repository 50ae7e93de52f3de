"""The subcommand `bridge`. It imports what it needs when it runs."""

import argparse

from flightgraph.base.arguments import Commands, add_command, add_flight_options, overrides_from


def _bridge(args: argparse.Namespace) -> int:
    from flightgraph.base.options import Options
    from flightgraph.engines import finish, flight
    from flightgraph.features.catalog import CATALOG
    from flightgraph.features.px4.airframe import px4_parameters
    from flightgraph.features.px4.bridge_config import KEY
    from flightgraph.features.px4.bridge_nodes import SCENARIO
    from flightgraph.features.px4.link import listen
    from flightgraph.graph.build import checked_graph
    from flightgraph.scenario.load import Reader

    options = Options(args.engine, args.speed, foxglove=args.foxglove, progress=True).checked()
    named = {"vehicle": args.vehicle, "seed": args.seed, f"{KEY}.host": args.host, f"{KEY}.port": args.port}
    overrides = overrides_from(args.set) | {key: value for key, value in named.items() if value is not None}
    scenario_under = Reader(args.scenario or SCENARIO, CATALOG).under
    if not any(KEY in craft.extras for craft in scenario_under(overrides).crafts):
        overrides = {KEY: {}} | overrides
    graph = checked_graph(scenario_under(overrides))
    bridged = [craft for craft in graph.scenario.crafts if KEY in craft.extras]
    if args.params:
        for name, value in px4_parameters(graph.values[bridged[0].name]).items():
            print(f"param set {name} {value:.6g}")
        return 0
    for craft in bridged:  # So that a port in use is bad input in every engine, and leaves no folder.
        listen(craft.extras[KEY]).close()
    return finish.announce(flight.record(graph, args.out, options))


def add_commands(commands: Commands) -> None:
    bridge = add_command(commands, "bridge", _bridge, "be the simulator of PX4 SITL, and record the flight")
    bridge.add_argument("autopilot", choices=["px4"])
    bridge.add_argument("scenario", nargs="?", help="a YAML file (default: an x500 on the ground, until Ctrl-C)")
    bridge.add_argument("--vehicle", help="a shipped name or a vehicle file")
    bridge.add_argument("--host", metavar="ADDRESS", help="where to listen (default: 127.0.0.1, this machine alone)")
    bridge.add_argument("--port", type=int, metavar="N", help="4560 (default) plus PX4's instance")
    bridge.add_argument("--params", action="store_true", help="only print the PX4 parameters that fit the vehicle")
    add_flight_options(bridge, "ros or direct", speed=1.0)
