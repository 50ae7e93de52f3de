"""What an estimator publishes, and what the other blocks are told of its health."""

from typing import NamedTuple

from flight_core.quaternion import Quat
from flight_core.scalar import NAN
from flight_core.vector import Vec3

LOST_VARIANCE = 1e6
"""A position variance, in m², from which the position counts as lost."""


class Covariance(NamedTuple):
    """A 3 × 3 matrix, row by row."""

    xx: float
    xy: float
    xz: float
    yx: float
    yy: float
    yz: float
    zx: float
    zy: float
    zz: float

    @property
    def diagonal(self) -> Vec3:
        return Vec3(self.xx, self.yy, self.zz)


class Estimate(NamedTuple):
    """An Odometry with its covariances. A port that takes an Odometry takes this too."""

    position: Vec3
    orientation: Quat
    linear: Vec3
    angular: Vec3
    position_covariance: Covariance
    orientation_covariance: Covariance
    """Of small rotations about the world's axes."""
    linear_covariance: Covariance


class FilterStatus(NamedTuple):
    """Each sensor's last innovation in standard deviations, then the IMU's biases, and what resets have left."""

    gps_x: float
    gps_y: float
    gps_z: float
    gps_vx: float
    gps_vy: float
    gps_vz: float
    baro: float
    heading: float
    range: float
    mocap_x: float
    mocap_y: float
    mocap_z: float
    mocap_rx: float
    mocap_ry: float
    mocap_rz: float
    gyro_bias_x: float
    gyro_bias_y: float
    gyro_bias_z: float
    accel_bias_x: float
    accel_bias_y: float
    accel_bias_z: float
    offset_x: float
    """With the next two, `odom` less the filter's own position."""
    offset_y: float
    offset_z: float
    resets: float


class _Navigation(NamedTuple):
    good: float = 0.0
    waiting: float = 1.0
    """On the ground without a position."""
    lost: float = 2.0
    """The position was lost in flight. This stands until a command or a reset."""
    adrift: float = 3.0
    """It has been lost for so long that the level velocity is of no use either."""


NAVIGATION = _Navigation()


class Health(NamedTuple):
    navigation: float
    margin_m: float
    """What the estimate's uncertainty adds to the safety margin."""


NO_ESTIMATOR = Health(NAN, NAN)
NAMES = {"navigation": NAVIGATION._fields}
