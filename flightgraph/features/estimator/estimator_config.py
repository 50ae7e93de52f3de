"""The keys `sensors`, `estimator` and `tolerance`, and the parameters that follow from them."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from drone_control.estimation.tuning import samples_per_step
from flight_core import earth, imu
from flight_core.block import Setup
from flight_core.errors import InputError
from flight_core.limits import TOLERANCE
from flight_core.parameters import Values
from flight_core.scene import ARRIVAL_RADIUS_M, Scene
from flight_core.vector import horizontal, norm
from flightgraph.params.resolver import Rank, Resolution
from flightgraph.params.sources import Source
from flightgraph.scenario.declare import about, one_of, within
from quad_plant.sensors import barometer, gps, magnetometer, mocap, rangefinder

SENSORS = {module.BLOCK.name: module for module in (gps, barometer, magnetometer, rangefinder, mocap)}
USUAL = ("gps", "barometer", "magnetometer")
"""The sensors of an estimator or of PX4, unless `sensors` names others."""

_Sensor: Any = one_of(SENSORS)
_Estimator: Any = one_of(("ekf",))
SENSORS_TYPE = Annotated[
    list[Annotated[_Sensor, about(called="a sensor")]], about("Navigation sensors to simulate", most=len(SENSORS))
]
ESTIMATOR_TYPE = Annotated[_Estimator, about("The controllers fly on this estimator's `odom`, from the `sensors`")]
TOLERANCE_TYPE = Annotated[
    float, within(TOLERANCE.low, TOLERANCE.high, "m", "How far from its goal the vehicle may truly be when it arrives")
]

_SIGMAS = 3.0
_BIAS_SIGMAS = 4.0
_ALIGNED_RAD = 3e-4
"""The filter starts in the true attitude, as if it had been running."""
_LEAST = {"gyro": 5e-5, "accel": 1e-3, "gyro_walk": 1e-5, "accel_walk": 1e-4, "gyro_bias": 1e-4, "accel_bias": 5e-3}
"""What the filter assumes of an IMU that is perfect, since its own integration is not. The first two are densities."""
_LEAST_GPS, _LEAST_BARO_M, _LEAST_HEADING_RAD = 0.02, 0.02, 0.003
_NOISES = {
    "SIM_GPS_POS_NOISE": "gps",
    "SIM_GPS_VEL_NOISE": "gps",
    "SIM_BARO_NOISE": "barometer",
    "SIM_MAG_NOISE": "magnetometer",
    "SIM_RNG_NOISE": "rangefinder",
    "SIM_MOCAP_POS_NOISE": "mocap",
}


def sensors_of(extras: Mapping[str, Any]) -> tuple[str, ...]:
    named = extras.get("sensors", USUAL if "estimator" in extras else ())
    return tuple(name for name in SENSORS if name in named or (name in USUAL and "px4" in extras))


def distinct(names: list[str], folder: Path) -> list[str]:
    if len(set(names)) < len(names):
        raise InputError(f"{max(names, key=names.count)} is listed twice; a vehicle has one of each")
    return names


def tolerance_sources(metres: float, values: Values) -> list[Source]:
    return [Source(Rank.FEATURE, "`tolerance`", {TOLERANCE.name: metres})]


def stated_accuracy_m(sensors: tuple[str, ...], values: Values) -> float:
    """Return the σ, along one level axis, that the best sensor of position states."""
    of_each = {
        "gps": math.hypot(values["SIM_GPS_DRIFT"], values["SIM_GPS_POS_NOISE"]),
        "mocap": values["SIM_MOCAP_POS_NOISE"],
    }
    return float(min((sigma for name, sigma in of_each.items() if name in sensors), default=0.0))


def _matched_to_the_imu(values: Values) -> dict[str, float]:
    dt = 1.0 / values["imu_hz"]
    root_period = math.sqrt(samples_per_step(values, dt) * dt)
    gyro, _, _, accel, _, _ = (math.sqrt(each * dt) for each in imu.variances(Setup(values, dt, Scene()), {})["imu"])
    return {
        "EKF2_GYR_NOISE": max(gyro, _LEAST["gyro"]) / root_period,
        "EKF2_ACC_NOISE": max(accel, _LEAST["accel"]) / root_period,
        "EKF2_GYR_B_NOISE": max(values["IMU_GYRO_WALK"], _LEAST["gyro_walk"]) / root_period,
        "EKF2_ACC_B_NOISE": max(values["IMU_ACCEL_WALK"], _LEAST["accel_walk"]) / root_period,
        "EKF2_ANGERR_INIT": _ALIGNED_RAD,
        "EKF2_GBIAS_INIT": max(values["IMU_GYRO_BIAS"], _LEAST["gyro_bias"]),
        "EKF2_ABIAS_INIT": max(values["IMU_ACCEL_BIAS"], _LEAST["accel_bias"]),
        "EKF2_GYR_B_LIM": max(0.15, _BIAS_SIGMAS * values["IMU_GYRO_BIAS"]),
        "EKF2_ABL_LIM": max(0.4, _BIAS_SIGMAS * values["IMU_ACCEL_BIAS"]),
        "EST_IMU_DELAY": 1e3 * (values["IMU_FILTER_DELAY"] + values["IMU_LATENCY"]),
        "EST_ACCEL_RANGE": values["IMU_ACCEL_RANGE"],
        "EST_GYRO_RANGE": values["IMU_GYRO_RANGE"],
    }


def _matched_to_the_sensors(sensors: tuple[str, ...], values: Values) -> dict[str, float]:
    origin = earth.origin_of(values)
    air = earth.air_at(origin.altitude)
    level_field = norm(horizontal(earth.earth_field(origin))) if "magnetometer" in sensors else math.inf
    return {
        "EKF2_GPS_P_NOISE": max(values["SIM_GPS_POS_NOISE"], _LEAST_GPS),
        "EKF2_GPS_V_NOISE": max(values["SIM_GPS_VEL_NOISE"], _LEAST_GPS),
        "EKF2_GPS_DELAY": 1e3 * values["SIM_GPS_LATENCY"],
        "EST_GPS_WANDER": max(values["SIM_GPS_DRIFT"], 1e-3),
        "EST_GPS_WANDER_TIME": values["SIM_GPS_DRIFT_TIME"],
        "EKF2_BARO_NOISE": max(earth.pressure_height_m(air, air.pascal - values["SIM_BARO_NOISE"]), _LEAST_BARO_M),
        "EST_BARO_WANDER": values["SIM_BARO_WANDER"],
        "EST_BARO_WANDER_TIME": values["SIM_BARO_WANDER_TIME"],
        "EKF2_HEAD_NOISE": max(values["SIM_MAG_NOISE"] / level_field, _LEAST_HEADING_RAD),
        "EST_HEAD_ERROR_TIME": 0.0,
        "EKF2_HDG_GATE": 5.0,
        "EKF2_RNG_NOISE": values["SIM_RNG_NOISE"],
        "EKF2_RNG_SFE": 0.0,
        "EKF2_RNG_DELAY": 0.0,
        "EKF2_EVP_NOISE": values["SIM_MOCAP_POS_NOISE"],
        "EKF2_EVA_NOISE": values["SIM_MOCAP_ATT_NOISE"],
        "EST_DROP_REPEATS": float(all(values[name] > 0.0 for name, sensor in _NOISES.items() if sensor in sensors)),
    }


def derived(extras: Mapping[str, Any], resolution: Resolution) -> dict[str, Any]:
    """Return the sensors' rates and grades, a filter that matches them, and the tolerance that they allow."""
    if "px4" in extras and "sensors" not in extras:
        return {}
    sensors, imu_hz = sensors_of(extras), resolution.values["imu_hz"]
    found: dict[str, Any] = {} if "px4" in extras else {**gps.CONSUMER_GRADE, **barometer.OUTDOORS}
    for rate in (SENSORS[name].RATE for name in sensors):
        found[rate.name] = max(hz for hz in range(1, rate.default + 1) if imu_hz % hz == 0)
    if "estimator" in extras:
        values = resolution.values | found | resolution.assigned
        found |= _matched_to_the_imu(values) | _matched_to_the_sensors(sensors, values)
        found[TOLERANCE.name] = round(ARRIVAL_RADIUS_M + _SIGMAS * stated_accuracy_m(sensors, values), 2)
    return {name: resolution.declared[name].nearest(value) for name, value in found.items()}
