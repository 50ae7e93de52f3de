"""What travels on topics. Each type mirrors a standard ROS message; NaN means unset or invalid.

Frames follow REP-103: world east-north-up, body forward-left-up, SI units.
"""

from functools import cache
from typing import Any, NamedTuple, get_type_hints

from flight_core.quaternion import NO_ROTATION, Quat, is_rotation, rotate
from flight_core.scalar import NAN, is_finite, kernel
from flight_core.vector import NO_VECTOR, ZERO, Vec3, add, all_finite


class Odometry(NamedTuple):
    """Pose in the world; both velocities in the body frame."""

    position: Vec3
    orientation: Quat
    linear: Vec3
    angular: Vec3


class Imu(NamedTuple):
    """An IMU's sample. At rest the acceleration reads +g along z (REP-145)."""

    angular_velocity: Vec3
    linear_acceleration: Vec3


class Wrench(NamedTuple):
    force: Vec3
    torque: Vec3


class Rotors(NamedTuple):
    """One value for each of four rotors, named as in PX4's quad X.

    On a vehicle with more, a port of this type carries the longer tuple that `flight_core.rotors.rotors` makes.
    """

    front_right: float
    rear_left: float
    front_left: float
    rear_right: float


class Battery(NamedTuple):
    voltage: float
    percentage: float


class Setpoint(NamedTuple):
    """What a source asks for. The fields that are set decide where it enters the cascade.

    - Velocity level: `position` or `velocity`, in the world. `acceleration` is fed forward,
      and `rotation` or `rates.z` sets the heading.
    - Attitude level: `rotation`, with thrust per mass along body z in `acceleration.z`.
    - Rate level: `rates` in the body frame, with the same thrust.
    - Nothing set: the source is inactive.
    """

    position: Vec3 = NO_VECTOR
    rotation: Quat = NO_ROTATION
    velocity: Vec3 = NO_VECTOR
    rates: Vec3 = NO_VECTOR
    acceleration: Vec3 = NO_VECTOR


INACTIVE = Setpoint()


class Event(NamedTuple):
    """Something that happened. An empty `vehicle` means all of them."""

    name: str
    values: tuple[tuple[str, str], ...] = ()
    vehicle: str = ""
    message: str = ""
    level: int = 0


Events = tuple[Event, ...]
WARNING = 1
"""An Event's level, as in DiagnosticStatus."""


@cache
def unset(signal_type: Any) -> Any:
    """The sample of this type that says nothing."""
    if signal_type == Events:
        return ()
    if signal_type is float:
        return NAN
    return signal_type(*map(unset, get_type_hints(signal_type).values()))


def extends(signal_type: Any, other: Any) -> bool:
    """Return whether a signal begins with all the fields of an Odometry, and `other` is that. Such a port takes it."""
    return other is Odometry and getattr(signal_type, "_fields", ())[: len(other._fields)] == other._fields


@kernel
def is_valid(state: Odometry) -> bool:
    return all_finite(add(add(state.position, state.linear), state.angular)) & is_rotation(state.orientation)


@kernel
def world_velocity(state: Odometry) -> Vec3:
    return rotate(state.orientation, state.linear)


@kernel
def at_velocity_level(setpoint: Setpoint) -> bool:
    return all_finite(setpoint.position) | all_finite(setpoint.velocity)


@kernel
def is_active(setpoint: Setpoint) -> bool:
    steers = is_rotation(setpoint.rotation) | all_finite(setpoint.rates)
    return at_velocity_level(setpoint) | (steers & is_finite(setpoint.acceleration.z))


@kernel
def go_to(position: Vec3) -> Setpoint:
    return Setpoint(position, NO_ROTATION, NO_VECTOR, NO_VECTOR, NO_VECTOR)


@kernel
def move_at(velocity: Vec3) -> Setpoint:
    return Setpoint(NO_VECTOR, NO_ROTATION, velocity, NO_VECTOR, NO_VECTOR)


@kernel
def idling(thrust: float) -> Setpoint:
    """No turning, at this thrust per mass. From a pilot, a negative thrust switches the motors off."""
    return Setpoint(NO_VECTOR, NO_ROTATION, NO_VECTOR, ZERO, Vec3(NAN, NAN, thrust))


@kernel
def with_velocity(setpoint: Setpoint, velocity: Vec3) -> Setpoint:
    return Setpoint(setpoint.position, setpoint.rotation, velocity, setpoint.rates, setpoint.acceleration)
