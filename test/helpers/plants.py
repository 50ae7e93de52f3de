"""The vehicles and flights that the plant's tests share."""

import numpy as np
import pytest

from flight_core.quaternion import Quat, normalised
from flight_core.signals import Rotors
from flight_core.vector import Vec3
from flightgraph.tools.plant import Plant
from quad_plant.analysis.scalars import SCALARS
from quad_plant.model import Motion
from quad_plant.rollout import hover_speed

PLAIN = Plant("reference").quad
"""1 kg, with no drag, no battery and no ground."""
FULL = Plant(
    {
        "base": "reference",
        "mass": 1.2,
        "inertia": [0.003, 0.0035, 0.005],
        "drag_linear": [0.1, 0.15, 0.2],
        "drag_quadratic": [0.02, 0.03, 0.04],
        "battery_sag": 0.3,
        "battery_capacity": 1500,
        "power_coefficient": 8e-9,
    }
).quad
"""Every term of the equations acts, and no two axes are alike."""


def random_motion(quad, random):
    def vector(most):
        return Vec3(*random.uniform(-most, most, 3).tolist())

    speeds = Rotors(*(hover_speed(quad) * random.uniform(0.9, 1.1, 4)).tolist())
    attitude = normalised(Quat(*random.standard_normal(4).tolist()))
    return Motion(vector(5.0), vector(3.0), attitude, vector(3.0), speeds, random.uniform(0.0, 1000.0))


def seeded(seed):
    return np.random.default_rng(seed)


def usable(name):
    if SCALARS[name].lacks:
        pytest.skip(f"{name} needs {SCALARS[name].lacks}")
    return SCALARS[name]


KNOWN_VEHICLE = {
    "mass": 0.8,
    "arm_length": 0.12,
    "max_thrust": 7.0,
    "inertia": [0.0028, 0.0036, 0.0055],
    "thrust_coefficient": 1.3e-6,
    "torque_coefficient": 0.02,
    "motor_time_constant": 0.035,
    "drag_linear": [0.25, 0.35, 0.5],
    "drag_quadratic": [0.03, 0.04, 0.05],
}
"""The keys of a vehicle file, for the tests of identification to find again."""
