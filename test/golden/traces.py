"""Short traces of eight shipped scenarios. `make golden` runs this file, which writes them afresh."""

from pathlib import Path

import numpy as np

from flight_core.table import leaf_names, leaves
from flightgraph import fly

FOLDER = Path(__file__).parent
ROWS = 21
FLIGHTS = {
    "hover_rp1_wind": ("hover", {"duration": 2, "vehicle": "rp1", "wind": {"mean": [4, 2, 0], "turbulence": 1.0}}),
    "course_rp1": ("course", {"duration": 3, "vehicle": "rp1"}),
    "forest": ("forest", {"duration": 5}),
    "takeoff_land": ("takeoff_land", {"mission": [{"takeoff": 1}, "land"]}),
    "corridor": ("corridor", {"duration": 5}),
    "narrow_gap": ("narrow_gap", {"duration": 5}),
    "u_trap": ("u_trap", {"duration": 5}),
    "wall": ("wall", {"duration": 5}),
}
"""They are short, so that differences in the last bit have no time to grow."""
TOLERANCES = {"time": 1e-6, "position": 1e-3, "orientation": 1e-3, "linear": 2e-3, "angular": 1e-2}
"""Absolute, in SI units."""


def trace(name, **changes):
    """The true state at evenly spaced samples, by column."""
    scenario, keys = FLIGHTS[name]
    time, state = fly(scenario, **{**keys, **changes})["ground_truth/odom"]
    rows = np.linspace(0, len(time) - 1, ROWS).astype(int)
    return {
        field: column[rows] for field, column in zip(["time", *leaf_names(state)], [time, *leaves(state)], strict=True)
    }


def departures(name, today):
    """A line for each value that is out of tolerance, earliest first."""
    golden = np.genfromtxt(FOLDER / f"{name}.csv", delimiter=",", names=True, deletechars="")
    return [
        f"{field} at {row['time']:g} s is {column[index]:.6f}, not {row[field]:.6f}"
        for index, row in enumerate(golden)
        for field, column in today.items()
        if not abs(column[index] - row[field]) <= TOLERANCES[field.partition(".")[0]]
    ]


if __name__ == "__main__":
    for name in FLIGHTS:
        columns = trace(name)
        table = np.column_stack(list(columns.values()))
        np.savetxt(FOLDER / f"{name}.csv", table, "%.6f", ",", header=",".join(columns), comments="")
