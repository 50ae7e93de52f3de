"""What an autopilot's navigation sensors give. Each mirrors a standard ROS message."""

from typing import NamedTuple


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
