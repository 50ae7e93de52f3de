"""A point in motion. A heading is one too, along x alone."""

from typing import NamedTuple

from flight_core.scalar import kernel
from flight_core.vector import ZERO, Vec3, add_scaled


class Motion(NamedTuple):
    position: Vec3
    velocity: Vec3
    acceleration: Vec3


STILL = Motion(ZERO, ZERO, ZERO)


@kernel
def along_x(value: float) -> Vec3:
    return Vec3(value, 0.0, 0.0)


@kernel
def at_rest(position: Vec3) -> Motion:
    return Motion(position, ZERO, ZERO)


@kernel
def combined(a: Motion, b: Motion, k: float) -> Motion:
    """a + k b."""
    return Motion(
        add_scaled(a.position, b.position, k),
        add_scaled(a.velocity, b.velocity, k),
        add_scaled(a.acceleration, b.acceleration, k),
    )


@kernel
def stepped(motion: Motion, acceleration: Vec3, dt: float) -> Motion:
    """Return the motion after one period at a new acceleration."""
    position = add_scaled(add_scaled(motion.position, motion.velocity, dt), acceleration, 0.5 * dt * dt)
    return Motion(position, add_scaled(motion.velocity, acceleration, dt), acceleration)
