"""Hamilton quaternions (w, x, y, z). `q_world_body` turns body vectors into world vectors."""

from typing import NamedTuple

from flight_core.scalar import NAN, TINY, kernel, maximum, sqrt, where
from flight_core.trig import atan2, sin_cos
from flight_core.vector import Vec3


class Quat(NamedTuple):
    w: float
    x: float
    y: float
    z: float


LEVEL = Quat(1.0, 0.0, 0.0, 0.0)
NO_ROTATION = Quat(NAN, NAN, NAN, NAN)


@kernel
def multiply(a: Quat, b: Quat) -> Quat:
    aw, ax, ay, az = a
    bw, bx, by, bz = b
    return Quat(
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    )


@kernel
def add_scaled_quat(a: Quat, b: Quat, k: float) -> Quat:
    return Quat(a.w + b.w * k, a.x + b.x * k, a.y + b.y * k, a.z + b.z * k)


@kernel
def conjugate(q: Quat) -> Quat:
    return Quat(q.w, -q.x, -q.y, -q.z)


@kernel
def squared_norm(q: Quat) -> float:
    return q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z


@kernel
def normalised(q: Quat) -> Quat:
    k = 1.0 / maximum(sqrt(squared_norm(q)), TINY)
    return Quat(q.w * k, q.x * k, q.y * k, q.z * k)


@kernel
def is_rotation(q: Quat) -> bool:
    """Return whether q is finite, and near enough to unit length to be meant as one."""
    return abs(squared_norm(q) - 1.0) < 0.1


@kernel
def rotate(q: Quat, v: Vec3) -> Vec3:
    """v + w t + u × t with t = 2 u × v, where q = (w, u)."""
    w, x, y, z = q
    vx, vy, vz = v
    tx, ty, tz = 2.0 * (y * vz - z * vy), 2.0 * (z * vx - x * vz), 2.0 * (x * vy - y * vx)
    return Vec3(vx + w * tx + (y * tz - z * ty), vy + w * ty + (z * tx - x * tz), vz + w * tz + (x * ty - y * tx))


@kernel
def unrotate(q: Quat, v: Vec3) -> Vec3:
    return rotate(conjugate(q), v)


@kernel
def z_axis(q: Quat) -> Vec3:
    """The rotated z axis."""
    w, x, y, z = q
    return Vec3(2.0 * (x * z + w * y), 2.0 * (y * z - w * x), w * w - x * x - y * y + z * z)


@kernel
def from_yaw(yaw_rad: float) -> Quat:
    sine, cosine = sin_cos(0.5 * yaw_rad)
    return Quat(cosine, 0.0, 0.0, sine)


@kernel
def from_angles(angles_rad: Vec3) -> Quat:
    """Return the rotation for (roll, pitch, yaw): by yaw, pitch and roll in turn, about the body's own axes."""
    roll, pitch, yaw = from_yaw(angles_rad.x), from_yaw(angles_rad.y), from_yaw(angles_rad.z)
    return multiply(multiply(yaw, Quat(pitch.w, 0.0, pitch.z, 0.0)), Quat(roll.w, roll.z, 0.0, 0.0))


@kernel
def yaw_of(q: Quat) -> float:
    """The heading of the rotated x axis, anticlockwise from world x."""
    return atan2(2.0 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)


@kernel
def from_small_rotation(angle_rad: Vec3) -> Quat:
    return normalised(Quat(1.0, 0.5 * angle_rad.x, 0.5 * angle_rad.y, 0.5 * angle_rad.z))


@kernel
def to_small_rotation(q: Quat) -> Vec3:
    """Return the rotation vector, the short way round. Its length is 2 sin(θ/2)."""
    k = where(q.w < 0.0, -2.0, 2.0)
    return Vec3(k * q.x, k * q.y, k * q.z)


@kernel
def from_axes(x: Vec3, y: Vec3, z: Vec3) -> Quat:
    """The rotation with these columns. Each candidate is 4 q_i q; one with a large q_i is taken."""
    by_w = Quat(1.0 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x)
    by_x = Quat(by_w.x, 1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z)
    by_y = Quat(by_w.y, by_x.y, 1.0 - x.x + y.y - z.z, y.z + z.y)
    by_z = Quat(by_w.z, by_x.z, by_y.z, 1.0 - x.x - y.y + z.z)
    return normalised(where(by_w.w >= 0.9, by_w, where(by_x.x >= 0.9, by_x, where(by_y.y >= 0.9, by_y, by_z))))
