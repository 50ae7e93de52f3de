"""What tests of landings share: judgements of the true state, and worlds that are hard to land in."""

import math

import numpy as np

from flight_core.signals import world_velocity
from flight_core.status import MODE
from flightgraph.features.catalog import load_graph
from flightgraph.graph.build import build_graph
from helpers.flights import ROOT, fault, numbers

CASES = ROOT / "test/drone_control/cases"
VEHICLES = ("x500", "rp1", "crazyflie", "cinerat", "blackbird")


def height_off_by(metres, at=0):
    return [fault("position", "wrong", at=at, offset=[0, 0, metres])]


def sphere(x, y, z, radius):
    return {"center": [x, y, z], "radius": radius}


def ring(count, distance, z, radius):
    """Spheres round the z axis."""
    bearings = [math.tau * index / count for index in range(count)]
    return [sphere(distance * math.cos(each), distance * math.sin(each), z, radius) for each in bearings]


def shipped_wind(scenario, vehicle):
    """The crazyflie gets half of it."""
    wind, share = load_graph(scenario).scenario.crafts[0].scene.wind, 0.5 if vehicle == "crazyflie" else 1.0
    gusts = [
        {"at": start_s, "for": end_s - start_s, "velocity": [share * each for each in velocity]}
        for start_s, end_s, velocity in wind.gusts
    ]
    return {"mean": [share * each for each in wind.mean], "turbulence": share * wind.turbulence, "gusts": gusts}


def path_of(run):
    return np.transpose(run["ground_truth/odom"].value.position)


def assert_clear(run):
    """Of every obstacle, and inside the bounds."""
    graph, path = build_graph(run.scenario), path_of(run)
    scene = graph.scenario.crafts[0].scene
    for center, radius, _ in scene.obstacles:
        assert np.linalg.norm(path - center, axis=1).min() > radius + graph.values[""]["radius"]
    assert ((scene.bounds.low <= path) & (path <= scene.bounds.high)).all()


def assert_lands(run, fastest_m_s=1.3):
    """Softly and clear of everything. The rotors turn for as long as it is in the air, and then stop."""
    time_s, truth = run["ground_truth/odom"]
    z, rotors = truth.position.z, numbers(run, "ground_truth/rotors").max(axis=1)
    touch_downs = np.flatnonzero((z[1:] == 0.0) & (z[:-1] > 0.0))
    assert z[-1] == 0.0 and len(touch_downs), f"it ends at {z[-1]:.2f} m: {run.outcome}"
    assert np.linalg.norm(world_velocity(truth), axis=0)[touch_downs].max() < fastest_m_s
    assert rotors[z > 0.0].min() > 0.1 * rotors.max()
    assert rotors[-1] < 0.05 * rotors.max()
    assert MODE.blocked not in run["mode"].value.mode
    assert run.passed, run.outcome
    assert_clear(run)
    return time_s[touch_downs[-1]]
