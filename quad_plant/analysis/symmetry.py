"""Changes of a flight that the physics cannot tell from the original."""

import numpy as np

from flight_core.quaternion import Quat
from flight_core.signals import Rotors
from flight_core.table import leaves
from flight_core.vector import Vec3
from quad_plant.model import Motion

SYMMETRY_EPSILONS = 512
"""The two flights may add their terms in other orders, so they need only agree to this many roundings."""


def mirrored_rotors(speeds: Rotors) -> Rotors:
    """Swap the rotors left for right, which also reverses each one's spin."""
    return Rotors(speeds.front_left, speeds.rear_right, speeds.front_right, speeds.rear_left)


def mirrored(x: Motion) -> Motion:
    """Reflect a state through the plane y = 0."""
    p, v, q, w, speeds, energy = x
    return Motion(
        Vec3(p.x, -p.y, p.z),
        Vec3(v.x, -v.y, v.z),
        Quat(q.w, -q.x, q.y, -q.z),
        Vec3(-w.x, w.y, -w.z),
        mirrored_rotors(speeds),
        energy,
    )


def relative_errors(flight: list[Motion], expected: list[Motion]) -> np.ndarray:
    """Return each step's largest difference of a component, relative to that component's largest size."""
    ours, theirs = (np.array([leaves(x) for x in each]) for each in (flight, expected))
    return np.asarray((np.abs(ours - theirs) / np.maximum(np.abs(theirs).max(axis=0), 1e-300)).max(axis=1))


def random_commands(around: float, random: np.random.Generator, holds: int, steps_each: int) -> list[Rotors]:
    """Return random commands that are piecewise constant, within 8 % of a speed."""
    levels = (around * random.uniform(0.92, 1.08, (holds, 4))).tolist()
    return [Rotors(*level) for level in levels for _ in range(steps_each)]
