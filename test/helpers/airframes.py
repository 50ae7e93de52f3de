"""Random multirotors, as a user's file or an identification might give them."""

import math

import numpy as np

from flight_core.signals import Rotors

GRAVITY = 9.80665


def random_vehicle(seed):
    """From 30 g to 10 kg. Each optional term is off, or up to somewhat more than on any identified vehicle."""
    random = np.random.default_rng(seed)

    def between(low, high):
        return math.exp(random.uniform(math.log(low), math.log(high)))

    mass = between(0.03, 10.0)
    arm, hover_speed = 0.15 * mass**0.35 * between(0.8, 1.3), 1100.0 * mass**-0.2
    moment, speeds, lift = mass * arm * arm * between(0.22, 0.45), 4.0 * hover_speed, mass * GRAVITY / 4.0
    torque_coefficient = arm * between(0.06, 0.17)
    vehicle = {
        "mass": mass,
        "arm_length": arm,
        "inertia": [moment, moment * between(0.8, 1.25), 1.7 * moment],
        "max_thrust": lift * between(1.6, 5.0),
        "thrust_coefficient": lift / hover_speed**2,
        "torque_coefficient": torque_coefficient,
        "motor_time_constant": between(0.015, 0.06),
    }
    flapping = between(3.0, 20.0) * 0.05**0.5 / max(arm, 0.05) ** 0.5 * moment / speeds
    terms = [
        {"flapping_roll": 0.8 * flapping, "flapping_pitch": flapping, "flapping_saturation": random.uniform(0.0, 0.3)},
        {f"rotor_drag_{axis}": between(0.1, 0.5) * mass / speeds for axis in "xy"},
        {"rotor_damping": [between(0.3, 3.0) * moment / speeds] * 3},
        {"motor_spin_down_ratio": between(1.0, 3.0)},
        {"rotor_inertia": between(0.03, 0.3) * 2.0 * lift * torque_coefficient / hover_speed},
        {"inflow_loss": between(0.005, 0.03) * lift / hover_speed, "edgewise_lift": between(3e-4, 3e-3) * lift},
        {"inertia_coupling": random.uniform(-0.1, 0.1, 3).tolist()},
        {f"thrust_gain_{rotor}": between(0.82, 1.18) for rotor in Rotors._fields},
        dict.fromkeys((f"torque_gain_{rotor}" for rotor in Rotors._fields), tuple(between(0.6, 1.6) for _ in "xyz")),
    ]
    for term in terms:
        vehicle |= term if random.random() < 0.6 else {}
    return vehicle


def rotor_list(count, arm=0.2, height=0.0):
    """A regular frame, whose neighbours spin opposite ways as far as they can."""
    bearings = [(index + 0.5) * math.tau / count for index in range(count)]
    return [
        {"position": [arm * math.cos(x), arm * math.sin(x), height], "spin": ("ccw", "cw")[index % 2]}
        for index, x in enumerate(bearings)
    ]


DEAD_CAT = [
    {"position": [0.13, -0.22, 0], "spin": "ccw"},
    {"position": [-0.19, 0.16, 0], "spin": "ccw"},
    {"position": [0.13, 0.22, 0], "spin": "cw"},
    {"position": [-0.19, -0.16, 0], "spin": "cw"},
]
CANTED = [
    {"position": [0.18, 0.1, 0.02], "spin": "ccw", "axis": [0.1, -0.15, 1]},
    {"position": [0.01, 0.21, 0.05], "spin": "cw", "axis": [-0.2, 0.02, 1], "thrust_gain": 0.9},
    {"position": [-0.16, 0.11, -0.01], "spin": "ccw", "axis": [0.1, 0.2, 1], "torque_gain": 0.8},
    {"position": [-0.17, -0.09, 0.03], "spin": "cw", "axis": [0.12, -0.16, 1]},
    {"position": [0.0, -0.2, 0.04], "spin": "ccw", "axis": [-0.18, 0.0, 1]},
    {"position": [0.19, -0.1, -0.02], "spin": "cw", "axis": [0.08, 0.17, 1]},
]
"""No two are alike, and each leans so as to help with yaw."""
