"""The vehicles and flights that the plant's tests share."""

from unittest.mock import patch

import numpy as np
import pytest

from flight_core.quaternion import Quat, normalised
from flight_core.rotors import rotors
from flight_core.vector import ZERO, Vec3
from flightgraph.tools.plant import Plant
from quad_plant.analysis.scalars import SCALARS
from quad_plant.model import Motion, State, layout_of
from quad_plant.rollout import attitude_error, hover_speed, rollout

PLAIN = Plant("reference").quad
"""1 kg, with no drag, no battery and no ground."""
EVERY_TERM = {
    "base": "reference",
    "mass": 1.2,
    "inertia": [0.003, 0.0035, 0.005],
    "drag_linear": [0.1, 0.15, 0.2],
    "drag_quadratic": [0.02, 0.03, 0.04],
    "battery_sag": 0.3,
    "battery_capacity": 1500,
    "power_coefficient": 8e-9,
}
FULL = Plant(EVERY_TERM).quad
"""Every term of the equations acts, and no two axes are alike."""


def random_motion(quad, random):
    def vector(most):
        return Vec3(*random.uniform(-most, most, 3).tolist())

    speeds = rotors((hover_speed(quad) * random.uniform(0.9, 1.1, len(layout_of(quad).gain))).tolist())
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


@patch("numpy.linalg.inv", np.linalg.pinv)  # It inverts its mixer, which rotor speeds bypass, as if that were square.
def rotorpy_vehicle(quad, hub_drag=(0.0, 0.0), directions=(-1, -1, 1, 1), places=None):
    """Its `rotor_directions` are the signs of the torques, and its k_m is per squared speed."""
    vehicles = pytest.importorskip("rotorpy.vehicles.multirotor", reason="RotorPy is not installed")
    arm = quad.rotor_offset
    if places is None:
        places = [(arm, -arm, 0.0), (-arm, arm, 0.0), (arm, arm, 0.0), (-arm, -arm, 0.0)]
    vehicle = vehicles.Multirotor(
        {
            "mass": quad.mass,
            **dict(zip(("Ixx", "Iyy", "Izz", "Ixy", "Ixz", "Iyz"), (*quad.inertia, 0, 0, 0), strict=True)),
            **dict(zip(("c_Dx", "c_Dy", "c_Dz"), quad.drag_quadratic, strict=True)),
            "num_rotors": len(places),
            "rotor_pos": {f"r{index}": np.array(place) for index, place in enumerate(places)},
            "rotor_directions": np.array(directions),
            "rotor_speed_min": 0.0,
            "rotor_speed_max": quad.max_speed,
            "k_eta": quad.k_f,
            "k_m": quad.k_m * quad.k_f,
            "k_d": hub_drag[0],
            "k_z": hub_drag[1],
            "tau_m": quad.tau,
        },
        integrator_kwargs={"method": "DOP853", "rtol": 1e-12, "atol": 1e-12},
    )
    vehicle.g, vehicle.weight = quad.gravity, np.array([0.0, 0.0, -quad.mass * quad.gravity])
    return vehicle


def rotorpy_state(x, wind=ZERO):
    parts = {"x": x.p_world, "v": x.v_world, "w": x.w_body, "wind": wind, "rotor_speeds": x.rotor_speeds}
    return {key: np.array(part) for key, part in parts.items()} | {"q": np.roll(x.q_world_body, -1)}


def _packed(state):
    return np.concatenate([state[key] for key in ("x", "v", "q", "w", "wind", "rotor_speeds")])


def gap_from_rotorpy(quad, x, commands, wind=ZERO, every=20, **mapping):
    """The worst in m and in rad. Ours takes steps of 1 ms; RotorPy chooses its own between comparisons."""
    vehicle, theirs, worst = rotorpy_vehicle(quad, **mapping), rotorpy_state(x, wind), np.zeros(2)
    ours = rollout(quad, State(x, 0.0), commands, 1e-3, wind)
    for command, (motion, _) in zip(commands[::every], ours[every::every], strict=True):
        # Its dynamics take any number of rotors, but its own packing has room for four.
        with patch.object(type(vehicle), "_pack_state", staticmethod(_packed)):
            theirs = vehicle.step(theirs, {"cmd_motor_speeds": np.array(command)}, every * 1e-3)
        turn = attitude_error(motion.q_world_body, Quat(*np.roll(theirs["q"], 1)))
        worst = np.maximum(worst, (np.linalg.norm(theirs["x"] - motion.p_world), turn))
    return worst
