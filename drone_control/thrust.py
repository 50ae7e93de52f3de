"""PX4's way from an acceleration to a thrust vector, and from that to an attitude.

Thrust is a share of the vehicle's most.
"""

from typing import NamedTuple

from flight_core.quaternion import Quat, from_axes
from flight_core.scalar import TINY, kernel, maximum, minimum, sqrt, where
from flight_core.trig import sin_cos
from flight_core.vector import UP, Vec3, cross, dot, horizontal, limit_norm, norm, scale, unit, with_z


class ThrustLimits(NamedTuple):
    hover: float
    least: float
    most: float
    xy_margin: float
    cos_tilt: float
    sin_tilt: float
    decouple: float
    gravity: float


@kernel
def limit_tilt(z_body: Vec3, cos_tilt: float, sin_tilt: float) -> Vec3:
    """Turn a unit vector towards the vertical until it is within the tilt."""
    lean = horizontal(z_body)
    towards = where(dot(lean, lean) > 1.2e-7, unit(lean), Vec3(1.0, 0.0, 0.0))
    return where(z_body.z < cos_tilt, with_z(scale(towards, sin_tilt), cos_tilt), z_body)


@kernel
def thrust_for(limits: ThrustLimits, acceleration: Vec3) -> Vec3:
    """The thrust within the tilt limit that gives the vertical acceleration."""
    support = where(limits.decouple > 0.0, limits.gravity, limits.gravity + acceleration.z)
    z_body = limit_tilt(unit(with_z(acceleration, support)), limits.cos_tilt, limits.sin_tilt)
    vertical = limits.hover * (acceleration.z / limits.gravity + 1.0)
    return scale(z_body, maximum(vertical / maximum(z_body.z, TINY), limits.least))


@kernel
def saturate(limits: ThrustLimits, thrust: Vec3) -> Vec3:
    """Vertical thrust goes first, but leaves a margin for the horizontal."""
    most_squared = limits.most * limits.most
    reserved = minimum(norm(horizontal(thrust)), limits.xy_margin)
    vertical = minimum(thrust.z, sqrt(maximum(most_squared - reserved * reserved, 0.0)))
    return with_z(limit_norm(horizontal(thrust), sqrt(maximum(most_squared - vertical * vertical, 0.0))), vertical)


@kernel
def attitude_for(thrust: Vec3, yaw_rad: float) -> Quat:
    """Body z along the thrust, with the nose in the vertical plane of the heading."""
    z = where(dot(thrust, thrust) < 1.2e-7, UP, unit(thrust))
    sine, cosine = sin_cos(yaw_rad)
    nose = scale(unit(cross(Vec3(-sine, cosine, 0.0), z)), where(z.z < 0.0, -1.0, 1.0))
    x = where(abs(z.z) < 1e-6, Vec3(0.0, 0.0, -1.0), nose)
    return from_axes(x, cross(z, x), z)
