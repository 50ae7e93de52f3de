"""The subcommand `export`. It imports what it needs when it runs."""

import argparse

from flightgraph.base.arguments import Commands, add_command, add_out


def _export(args: argparse.Namespace) -> int:
    from flightgraph.tools.export.files import export

    directory = export(args.vehicle, args.out, args.dt)
    for label, pattern in {"C:": "*.[ch]", "CasADi:": "*.casadi"}.items():
        print(f"{label:8}{', '.join(sorted(path.name for path in directory.glob(pattern)))}")
    print(f"in:     {directory}")
    return 0


def add_commands(commands: Commands) -> None:
    export = add_command(
        commands, "export", _export, "write a quadrotor's model and its Jacobians as CasADi functions and as C"
    )
    export.add_argument("vehicle", metavar="VEHICLE", help="a shipped name or a vehicle file")
    export.add_argument("--dt", type=float, metavar="S", help="an MPC's interval (default: the vehicle's own step)")
    add_out(export)
