"""What the IMU's remaining bias does to the sensed attitude: the error of a complementary filter.

With b the IMU's reading less the truth, the tilt error δ and the heading error ψ follow

    dδ/dt = b_gyro + ((b_accel,y, -b_accel,x) / g - δ) / τ
    dψ/dt = (R b_gyro)_z - ψ / τ,   without the last term when the compass is off

Position and world velocity come from GPS, and stay as they were. An invalid sample changes neither error.
"""

import math
from typing import NamedTuple

from flight_core.airframe import GRAVITY
from flight_core.block import Block, Setup, Variances
from flight_core.parameters import Parameter
from flight_core.piloting import COMPASS
from flight_core.quaternion import from_small_rotation, from_yaw, multiply, rotate, unrotate
from flight_core.scalar import wrap_angle
from flight_core.signals import Imu, Odometry, is_valid, world_velocity
from flight_core.vector import ZERO, Vec3, add, add_scaled, all_finite, horizontal, limit_norm, sub

AIDING_TIME = Parameter("STATE_AIDING_TIME", 2.0, "s", 0.1, 60.0, "Time constant of attitude correction (estimate)")
PARAMETERS = (COMPASS, AIDING_TIME, GRAVITY)
_MOST_GYRO_ERROR_RAD_S, _MOST_ACCEL_ERROR_M_S2 = 1.0, 3.0
"""An estimator would reject more, such as the jolt of touching down."""


class Params(NamedTuple):
    compass: float
    pull_per_s: float
    gravity: float
    dt: float


class State(NamedTuple):
    tilt_rad: Vec3
    heading_rad: float


class Inputs(NamedTuple):
    unbiased: Odometry
    imu: Imu
    true_imu: Imu


class Outputs(NamedTuple):
    state: Odometry


def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    given, (gyro, accel) = inputs.unbiased, map(sub, inputs.imu, inputs.true_imu)
    if is_valid(given) and all_finite(add(gyro, accel)):
        gyro, accel = limit_norm(gyro, _MOST_GYRO_ERROR_RAD_S), limit_norm(accel, _MOST_ACCEL_ERROR_M_S2)
        settled = Vec3(accel.y / params.gravity, -accel.x / params.gravity, 0.0)
        tilting = add_scaled(horizontal(gyro), sub(settled, state.tilt_rad), params.pull_per_s)
        turning = rotate(given.orientation, gyro).z - params.compass * params.pull_per_s * state.heading_rad
        state = State(
            add_scaled(state.tilt_rad, tilting, params.dt), wrap_angle(state.heading_rad + turning * params.dt)
        )
    q = multiply(from_yaw(state.heading_rad), multiply(given.orientation, from_small_rotation(state.tilt_rad)))
    return state, Outputs(Odometry(given.position, q, unrotate(q, world_velocity(given)), given.angular))


def configure(setup: Setup) -> Params:
    values = setup.values
    return Params(float(values[COMPASS.name]), 1.0 / values[AIDING_TIME.name], values["gravity"], setup.dt)


def variances(setup: Setup, inputs: Variances) -> Variances:
    """Add the error at which an uncalibrated IMU's bias settles. Without the compass, the heading may be any."""
    if "unbiased" not in inputs:
        return {}
    values, given = setup.values, inputs["unbiased"]
    turn = (values["IMU_GYRO_BIAS"] * values[AIDING_TIME.name]) ** 2
    tilt = turn + (values["IMU_ACCEL_BIAS"] / values["gravity"]) ** 2
    heading = turn if values[COMPASS.name] else math.pi**2 / 3.0
    return {"state": (*given[:3], given[3] + tilt, given[4] + tilt, given[5] + heading, *given[6:])}


BLOCK = Block(
    "attitude_drift",
    "attitude_hz",
    Inputs,
    Outputs,
    step,
    PARAMETERS,
    configure,
    lambda setup: State(ZERO, 0.0),
    variances=variances,
)
