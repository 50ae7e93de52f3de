"""Says when a multirotor's gains may not suit it, and when a parameter file changes its rotors."""

from collections.abc import Iterator

from drone_control.analysis.loops import margins
from flight_core import geometry
from flightgraph.features.multirotor.derivation import GAINS, moved_from_file, rotors_in_file
from flightgraph.graph.model import Graph
from flightgraph.params import px4
from flightgraph.scenario.model import Craft


def notes(graph: Graph, craft: Craft) -> Iterator[str]:
    declared, values, winners, _ = craft.parameters
    moved = moved_from_file(craft.given, values, declared)
    if moved and not graph.idle_parameters(craft.name) >= GAINS - {"MPC_XY_P", "MPC_Z_P"}:
        yield (
            f"{craft.name or craft.model} has moved over 5 % from its vehicle file, and keeps that file's gains: "
            f"{moved}. For gains that suit it, make the change in a vehicle file."
        )
    if dumped := {name for name, each in winners.items() if each.origin.is_dump and not each.origin.routine}:
        flown, own = geometry.described(values), rotors_in_file(craft.given, declared)
        if geometry.FRAME.name in dumped and (flown != own or values[geometry.ROTORS.name]):
            yield (
                f"{winners[geometry.FRAME.name].origin.place} gives {craft.name or craft.model} {flown}, on arms of "
                f"{values['arm_length']:.3g} m, in place of its {own}. Its mass and each rotor's thrust stay."
            )
        yield from [px4.conversion_note(values)] * bool(dumped & px4.TORQUE_SCALE.keys())
        if unstable := [name for name, margin in margins(values).items() if margin.gain_db < 0.0]:
            loops = ", ".join(unstable)
            yield f"Warning: these loops are unstable on this vehicle: {loops}. Run `flightgraph calibrate`."
