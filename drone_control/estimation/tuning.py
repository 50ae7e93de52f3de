"""The filter's parameters, under EKF2's names and defaults where it has them, and what its kernels make of them."""

import math
from typing import NamedTuple

from flight_core.airframe import GRAVITY
from flight_core.navigation import GPS_VERTICAL
from flight_core.parameters import Parameter, Values, fixed
from flight_core.vector import Vec3


def _gate(name: str, default: float, what: str) -> Parameter:
    return fixed(name, default, "σ", 1.0, 1e3, f"Innovation gate of {what}")


def _delay(name: str, default: float, what: str) -> Parameter:
    return fixed(name, default, "ms", 0.0, 300.0, f"Age of {what} on arrival")


PARAMETERS = (
    fixed("EKF2_PREDICT_US", 10_000, "µs", 1000, 20_000, "Period of the filter, rounded to whole IMU samples"),
    fixed("EKF2_GYR_NOISE", 0.015, "rad/s", 1e-5, 100.0, "σ of the gyro's noise over one period"),
    fixed("EKF2_ACC_NOISE", 0.35, "m/s²", 1e-4, 1e3, "σ of the accelerometer's noise over one period"),
    fixed("EKF2_GYR_B_NOISE", 0.001, "rad/s²", 0.0, 100.0, "σ of the gyro bias's rate of change over one period"),
    fixed("EKF2_ACC_B_NOISE", 0.003, "m/s³", 0.0, 1e3, "σ of the accelerometer bias's rate of change over one period"),
    fixed("EKF2_ANGERR_INIT", 0.1, "rad", 0.0, 1.0, "σ of the attitude at the start"),
    fixed("EKF2_GBIAS_INIT", 0.1, "rad/s", 0.0, 1.0, "σ of the gyro's bias at the start"),
    fixed("EKF2_ABIAS_INIT", 0.2, "m/s²", 0.0, 10.0, "σ of the accelerometer's bias at the start"),
    fixed("EKF2_GYR_B_LIM", 0.15, "rad/s", 0.0, 10.0, "Largest gyro bias that is learned"),
    fixed("EKF2_ABL_LIM", 0.4, "m/s²", 0.0, 100.0, "Largest accelerometer bias that is learned"),
    fixed("EKF2_GPS_P_NOISE", 0.5, "m", 0.01, 100.0, "σ of the GPS position's white noise; 1.5 times that in height"),
    fixed("EKF2_GPS_V_NOISE", 0.3, "m/s", 0.01, 10.0, "σ of the GPS velocity's white noise"),
    _gate("EKF2_GPS_P_GATE", 5.0, "the GPS position"),
    _gate("EKF2_GPS_V_GATE", 5.0, "the GPS velocity"),
    _delay("EKF2_GPS_DELAY", 110.0, "a GPS sample"),
    fixed("EKF2_BARO_NOISE", 3.5, "m", 0.01, 1e3, "σ of the barometric height's white noise"),
    _gate("EKF2_BARO_GATE", 5.0, "the barometer"),
    _delay("EKF2_BARO_DELAY", 0.0, "a barometer's sample"),
    fixed(
        "EKF2_HGT_REF", 1, "", 0, 3, "1 takes GPS height as the truth and lets the barometer drift; else the reverse"
    ),
    fixed("EKF2_HEAD_NOISE", 0.3, "rad", 1e-3, 10.0, "σ of the compass heading's error"),
    _gate("EKF2_HDG_GATE", 2.6, "the compass heading"),
    _delay("EKF2_MAG_DELAY", 0.0, "a magnetometer's sample"),
    fixed("EKF2_MAG_CHK_STR", 0.2, "G", 0.0, 10.0, "Error of the field's strength that marks the compass as disturbed"),
    fixed("EKF2_MAG_CHK_INC", 20.0, "deg", 0.0, 180.0, "Error of the field's dip that marks the compass as disturbed"),
    fixed("EKF2_RNG_NOISE", 0.1, "m", 0.01, 10.0, "σ of the rangefinder's white noise"),
    fixed("EKF2_RNG_SFE", 0.05, "", 0.0, 1.0, "σ of the rangefinder's further noise, as a share of the range"),
    _gate("EKF2_RNG_GATE", 5.0, "the rangefinder"),
    _delay("EKF2_RNG_DELAY", 5.0, "a rangefinder's sample"),
    fixed("EKF2_EVP_NOISE", 0.1, "m", 1e-3, 10.0, "σ of the captured position's white noise"),
    fixed("EKF2_EVA_NOISE", 0.1, "rad", 1e-3, 10.0, "σ of the captured attitude's white noise"),
    _gate("EKF2_EVP_GATE", 5.0, "the captured position and attitude"),
    _delay("EKF2_EV_DELAY", 0.0, "a captured pose"),
    fixed("EKF2_GRAV_NOISE", 1.0, "g", 0.1, 10.0, "σ of the level force, where the tilt is taken from gravity"),
    fixed("EKF2_NOAID_TOUT", 5_000_000, "µs", 500_000, 600_000_000, "Dead reckoning after which the position is lost"),
    fixed(
        "EKF2_TAU_VEL", 0.25, "s", 0.01, 1.0, "Time constant with which the output takes up a correction of velocity"
    ),
    fixed(
        "EKF2_TAU_POS", 0.25, "s", 0.01, 1.0, "Time constant with which the output takes up a correction of position"
    ),
    fixed("EST_GPS_WANDER", 0.0, "m", 0.0, 100.0, "σ of the GPS wander that the filter allows for"),
    fixed("EST_GPS_WANDER_TIME", 60.0, "s", 0.01, 1e5, "Correlation time of the GPS wander that the filter allows for"),
    fixed("EST_BARO_WANDER", 0.0, "m", 0.0, 100.0, "σ of the barometer's wander that the filter allows for"),
    fixed("EST_BARO_WANDER_TIME", 120.0, "s", 0.01, 1e5, "Correlation time of the barometer's wander in the filter"),
    fixed("EST_HEAD_ERROR_TIME", 20.0, "s", 0.0, 1e3, "How long an error of the compass lasts; 0 is white noise"),
    fixed("EST_IMU_DELAY", 0.0, "ms", 0.0, 200.0, "Age of an IMU sample on arrival"),
    fixed("EST_RESET_SHARE", 0.3, "", 0.0, 0.9, "Metres of a reset that `odom` takes up for each metre flown"),
    GRAVITY,
)

_DELAYS = {"gps": "GPS", "baro": "BARO", "compass": "MAG", "range": "RNG", "mocap": "EV"}
_HEIGHT_WALKS = {"BARO": 0.13**2, "GPS": 1.0}
"""In m²/s: how fast the height that is not the reference may drift. The first is EKF2's, and the second an estimate."""
_TESLA_PER_GAUSS = 1e-4
_ATTITUDE_TAU_S = 0.2


class Drift(NamedTuple):
    """A sensor's slow error e: de/dt = -pull · e + noise of this density, in m²/s."""

    pull: float
    density: float


class Process(NamedTuple):
    """Noise densities, as variance per second."""

    gyro: float
    accel: float
    gyro_bias: float
    accel_bias: float
    drifts: tuple[Drift, ...]
    """Those of the GPS's three axes if there is one, and then that of the barometer if there is one."""


class Timing(NamedTuple):
    """How one sensor's samples reach the horizon."""

    steps: int
    """The filter's steps for which a sample waits."""
    surplus_s: float
    """How much older than the horizon a sample then still is."""


class Gates(NamedTuple):
    gps_position: float
    gps_velocity: float
    baro: float
    heading: float
    range: float
    mocap: float


class Compass(NamedTuple):
    field_world: Vec3
    variance: float
    lasting_s: float
    strength_error: float
    dip_error_rad: float


class Tuning(NamedTuple):
    dt: float
    samples: float
    """IMU samples in a step of the filter."""
    gravity: float
    process: Process
    gyro_limit: float
    accel_limit: float
    gates: Gates
    antenna: Vec3
    """From the IMU, in the body frame."""
    baro_variance: float
    compass: Compass
    range_variance: float
    range_share: float
    mocap_position_variance: float
    mocap_attitude_variance: float
    gravity_variance: float
    unaided_s: float
    kept: Vec3
    """The share of the output's lag in attitude, velocity and position that is left after an IMU sample."""
    reset_share: float
    imu_delay_s: float
    horizon: int
    """In steps of the filter."""
    gps: Timing | None
    baro: Timing | None
    magnetometer: Timing | None
    range: Timing | None
    mocap: Timing | None


def samples_per_step(values: Values, dt: float) -> int:
    return max(math.floor(1e-6 * values["EKF2_PREDICT_US"] / dt + 0.5 + 1e-9), 1)


def _drifts(values: Values, has_gps: bool, has_baro: bool) -> tuple[Drift, ...]:
    def drift(sensor: str, factor: float = 1.0, is_free: bool = False) -> Drift:
        sigma, time_s = factor * values[f"EST_{sensor}_WANDER"], max(values[f"EST_{sensor}_WANDER_TIME"], 0.5)
        walks = is_free and has_gps and has_baro and not (values["EST_GPS_WANDER"] or values["EST_BARO_WANDER"])
        return Drift(0.0, _HEIGHT_WALKS[sensor]) if walks else Drift(1.0 / time_s, 2.0 * sigma * sigma / time_s)

    by_gps = values["EKF2_HGT_REF"] == 1
    gps = (drift("GPS"), drift("GPS"), drift("GPS", GPS_VERTICAL, not by_gps))
    return gps * has_gps + (drift("BARO", 1.0, by_gps),) * has_baro


def tuning_for(values: Values, dt: float, sensors: set[str], field_world: Vec3, antenna: Vec3) -> Tuning:
    """`sensors` are among gps, baro, compass, range and mocap. `dt` is the IMU's period."""
    samples = samples_per_step(values, dt)
    period_s, imu_delay_s = samples * dt, 1e-3 * values["EST_IMU_DELAY"]
    late_s = {name: 1e-3 * values[f"EKF2_{_DELAYS[name]}_DELAY"] - imu_delay_s for name in sensors}
    behind = {name: max(round(each / period_s), 0) for name, each in late_s.items()}
    horizon = max(behind.values(), default=0)
    timings = {name: Timing(horizon - behind[name], late_s[name] - behind[name] * period_s) for name in sensors}
    gyro, accel, gyro_bias, accel_bias = (
        values[f"EKF2_{name}_NOISE"] ** 2 * period_s for name in ("GYR", "ACC", "GYR_B", "ACC_B")
    )
    taus = (_ATTITUDE_TAU_S, values["EKF2_TAU_VEL"], values["EKF2_TAU_POS"])
    return Tuning(
        dt,
        float(samples),
        values["gravity"],
        Process(gyro, accel, gyro_bias, accel_bias, _drifts(values, "gps" in sensors, "baro" in sensors)),
        values["EKF2_GYR_B_LIM"],
        values["EKF2_ABL_LIM"],
        Gates(*(values[f"EKF2_{name}_GATE"] for name in ("GPS_P", "GPS_V", "BARO", "HDG", "RNG", "EVP"))),
        antenna,
        values["EKF2_BARO_NOISE"] ** 2,
        Compass(
            field_world,
            values["EKF2_HEAD_NOISE"] ** 2,
            values["EST_HEAD_ERROR_TIME"],
            _TESLA_PER_GAUSS * values["EKF2_MAG_CHK_STR"],
            math.radians(values["EKF2_MAG_CHK_INC"]),
        ),
        values["EKF2_RNG_NOISE"] ** 2,
        values["EKF2_RNG_SFE"],
        values["EKF2_EVP_NOISE"] ** 2,
        values["EKF2_EVA_NOISE"] ** 2,
        values["EKF2_GRAV_NOISE"] ** 2,
        1e-6 * values["EKF2_NOAID_TOUT"],
        Vec3(*(math.exp(-dt / tau) for tau in taus)),
        values["EST_RESET_SHARE"],
        imu_delay_s,
        horizon,
        *map(timings.get, _DELAYS),
    )
