"""What an autopilot's navigation sensors give. Each mirrors a standard ROS message."""

from typing import NamedTuple

from flight_core.quaternion import Quat
from flight_core.vector import Vec3

GPS_VERTICAL = 1.5
"""A GPS height's error over that of either level axis, as EKF2 takes it."""
LONGEST_RANGE_M = 25.0


class Place(NamedTuple):
    """WGS 84 degrees, and metres above sea level."""

    latitude: float
    longitude: float
    altitude: float


class Pressure(NamedTuple):
    pascal: float


class MagneticField(NamedTuple):
    """The magnetic field in tesla, along the body axes."""

    x: float
    y: float
    z: float


class Distance(NamedTuple):
    """A rangefinder's reading in m: infinite beyond LONGEST_RANGE_M (REP-117). Its message rounds it to a float32."""

    range: float


class Pose(NamedTuple):
    position: Vec3
    orientation: Quat
