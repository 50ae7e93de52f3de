"""Compiles an exported model with driver.c, and feeds it what the plant got in a flight."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
from golden.traces import FLIGHTS

from flight_core.table import leaves, rebuild
from flightgraph.engines.one_flight import OneFlight
from flightgraph.features.catalog import load_graph
from flightgraph.tools.export.c_source import identifier
from flightgraph.tools.export.files import c_files
from quad_plant import effects

HERE = Path(__file__).parent
CALLS_EVERY = 100
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wdouble-promotion", "-Wshadow", "-Werror"]
SANITIZED = ["cc", "-std=c99", "-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
SCALARS = ("double", "float")
DETAILED = {
    **{"name": "every term", "base": "x500", "battery_sag": 0.05, "power_coefficient": 1e-7},
    # Each is a little off its default, and by its own amount, so that none can stand in for another.
    **{
        each.name: rebuild(
            each.default, (value + 1e-7 * (3 * row + at + 1) for at, value in enumerate(leaves(each.default)))
        )
        for row, each in enumerate(effects.PARAMETERS)
    },
    **{"ground_effect_radius": 0.12, "motor_spin_down_ratio": 1.5},
}
HOP = {"vehicle": DETAILED, "mission": [{"takeoff": 0.5}, "land"], "wind": {"mean": [2, 1, 0], "turbulence": 0.5}}


class Flight(NamedTuple):
    vehicle: str
    dt: float
    substeps: int
    states: np.ndarray
    """A row of x and on_ground for the start, and for each sample after it."""
    inputs: np.ndarray
    """A row of u and wind for each sample after the start."""


def recorded(scenario, **keys):
    graph = load_graph(scenario, keys)
    machine = OneFlight(graph).machine
    lanes, states = machine.nodes[graph.nodes.index(graph.timekeeper)], []
    while machine.flying:
        machine.advance((tick := machine.tick) + 1)
        if tick % graph.timekeeper.period == 0:
            states.append(lanes.current(0).state)
    plant = lanes.current(0)
    return Flight(
        graph.scenario.crafts[0].model,
        plant.params.dt,
        plant.params.substeps,
        np.array([leaves(state.body) for state in states]),
        np.array([(*state.command, *state.wind) for state in states[1:]]),
    )


def golden_flights():
    return {name: recorded(scenario, **keys) for name, (scenario, keys) in FLIGHTS.items()}


def run(command, folder):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert result.returncode == 0, f"{command[0]}: exit status {result.returncode}\n{result.stderr[:4000]}"
    return result.stdout


def build(model, folder, scalar, compiler, driver_flags=()):
    """Leaves `driver` and the model's object files in a new folder. `compiler` is the command, with its flags."""
    folder.mkdir(parents=True)
    name, files = identifier(model.plant.name), c_files(model)
    for file, text in files.items():
        (folder / file).write_text(text)
    compiler = [*compiler, *[f"-D{name.upper()}_FLOAT"] * (scalar == "float")]
    run([*compiler, *WARNINGS, "-c", *(file for file in files if file.endswith(".c"))], folder)
    defined = [f"-DNAME={name}", f'-DHEADER="{name}.h"', f"-DCALLS_EVERY={CALLS_EVERY}", "-I."]
    objects = sorted(path.name for path in folder.glob("*.o"))
    run([*compiler, *defined, *driver_flags, str(HERE / "driver.c"), *objects, "-lm", "-o", "driver"], folder)
    return folder


def flown(folder, flight, command=("./driver",)):
    """The states after each sample, the other functions' outputs at every CALLS_EVERY-th, and what was printed."""
    np.concatenate([[flight.dt, flight.substeps], flight.states[0], flight.inputs.ravel()]).tofile(
        folder / "flight.bin"
    )
    printed = run(command, folder)
    states = np.fromfile(folder / "states.bin").reshape(-1, flight.states.shape[1])
    return states, np.fromfile(folder / "calls.bin").reshape(len(states[::CALLS_EVERY]), -1), printed


def first_difference(found, expected):
    """None if they have the same bits."""
    if found.shape != expected.shape:
        return f"{found.shape} values, not {expected.shape}"
    for row, column in np.argwhere(found.view(np.uint64) != expected.view(np.uint64))[:1]:
        return f"row {row}, column {column}: {found[row, column]!r}, not {expected[row, column]!r}"
    return None
