"""How a simulated boat rode, for summary.json and the terminal."""

from typing import Any

import numpy as np

from flightgraph.features.boat.boat_nodes import WATER
from flightgraph.graph.wire import TRUTH
from flightgraph.runs.run import Run
from foil_control import helm


def figures(run: Run, vehicle: str) -> dict[str, Any]:
    """Return the ride's figures; none for another kind of vehicle, or a run that ended before it had settled."""
    truth, water = (run.find(vehicle, topic) for topic in (TRUTH, WATER))
    if truth is None or water is None:
        return {}
    from_s = helm.settled_at(run.scenario.craft(vehicle).values)
    z = np.asarray(truth.value.position.z)[truth.time >= from_s]
    if len(z) < 2 or not np.isfinite(z).all():
        return {}
    wet = np.asarray(water.value.hull_depth)[water.time >= from_s] > 0.0
    ride = {"from": from_s, "mean_height": z.mean(), "heave_rms": z.std(), "hull_wet_share": wet.mean()}
    return {"ride": {name: float(value) for name, value in ride.items()}}


def lines(summary: dict[str, Any]) -> list[str]:
    rides = {
        name: each["ride"] for name, each in {"": summary, **summary.get("vehicles", {})}.items() if "ride" in each
    }
    return [
        f"  {name + ': ' if name else ''}from {ride['from']:.0f} s: height {ride['mean_height']:.3f} m, "
        f"heave {1e3 * ride['heave_rms']:.1f} mm rms, hull wet {ride['hull_wet_share']:.1%} of the time"
        for name, ride in rides.items()
    ]
