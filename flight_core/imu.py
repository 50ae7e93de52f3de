"""An IMU: y = quantise(clip(delay(low_pass(truth)) + bias + noise)), where the bias walks.

Noise densities are per √Hz, so a sample has σ = density / √dt. An invalid truth gives an invalid
sample and leaves the state as it was.
"""

import math
from typing import NamedTuple

from flight_core.airframe import GRAVITY
from flight_core.block import Block, Setup, Variances
from flight_core.filters import delayed, latency, low_pass, smoothing
from flight_core.parameters import Parameter, fixed
from flight_core.scalar import TINY, clip, kernel, maximum, nearest_integer, where
from flight_core.signals import Imu
from flight_core.vector import NO_VECTOR, ZERO, Vec3, add, add_scaled, all_finite, scale

PARAMETERS = (
    Parameter("IMU_GYRO_NOISE", 1.7e-4, "rad/s/√Hz", 0.0, 1.0, "Gyro noise density"),
    fixed("IMU_GYRO_BIAS", 1e-3, "rad/s", 0.0, 1.0, "σ of the gyro's bias at power-on (estimate)"),
    Parameter("IMU_GYRO_WALK", 2e-5, "rad/s/√s", 0.0, 1.0, "Random walk of the gyro's bias (estimate)"),
    Parameter("IMU_GYRO_RANGE", 34.9, "rad/s", 0.1, 1e3, "Gyro full scale"),
    Parameter("IMU_ACCEL_NOISE", 2e-3, "m/s²/√Hz", 0.0, 10.0, "Accelerometer noise density"),
    fixed("IMU_ACCEL_BIAS", 0.02, "m/s²", 0.0, 10.0, "σ of the accelerometer's bias at power-on (estimate)"),
    Parameter("IMU_ACCEL_WALK", 3e-4, "m/s²/√s", 0.0, 10.0, "Random walk of the accelerometer's bias (estimate)"),
    Parameter("IMU_ACCEL_RANGE", 156.9, "m/s²", 1.0, 1e4, "Accelerometer full scale"),
    Parameter("IMU_BITS", 16, "", 0, 32, "IMU resolution over the full scale; 0 turns quantisation off"),
    Parameter("IMU_FILTER_DELAY", 1e-3, "s", 0.0, 0.1, "Group delay of the IMU's own low-pass (estimate)"),
    fixed("IMU_LATENCY", 1e-3, "s", 0.0, 0.1, "Time from an IMU sample to its delivery (estimate)"),
)


class Sensor(NamedTuple):
    sigma: float
    first_bias: float
    walk: float
    full_scale: float
    quantum: float
    alpha: float
    latency_fraction: float


class SensorState(NamedTuple):
    started: float
    filtered: Vec3
    bias: Vec3
    line: tuple[Vec3, ...]


class Params(NamedTuple):
    gyro: Sensor
    accel: Sensor


class State(NamedTuple):
    gyro: SensorState
    accel: SensorState


class Inputs(NamedTuple):
    truth: Imu
    noise: tuple[float, ...]


class Outputs(NamedTuple):
    imu: Imu


@kernel
def _digitise(sensor: Sensor, x: float) -> float:
    x = clip(x, -sensor.full_scale, sensor.full_scale)
    return where(sensor.quantum > 0.0, sensor.quantum * nearest_integer(x / maximum(sensor.quantum, TINY)), x)


@kernel
def _sense(sensor: Sensor, state: SensorState, truth: Vec3, n: tuple[float, ...]) -> tuple[SensorState, Vec3]:
    started = state.started > 0.0
    filtered = low_pass(state.filtered, truth, sensor.alpha)
    line, late = delayed(state.line, filtered, sensor.latency_fraction)
    drift = Vec3(n[0], n[1], n[2])
    bias = where(started, add_scaled(state.bias, drift, sensor.walk), scale(drift, sensor.first_bias))
    raw = add_scaled(add(late, bias), Vec3(n[3], n[4], n[5]), sensor.sigma)
    reading = Vec3(_digitise(sensor, raw.x), _digitise(sensor, raw.y), _digitise(sensor, raw.z))
    valid = all_finite(filtered)  # Also false for a truth so large that it would overflow the filter for good.
    return where(valid, SensorState(1.0, filtered, bias, line), state), where(valid, reading, NO_VECTOR)


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    gyro, rates = _sense(params.gyro, state.gyro, inputs.truth.angular_velocity, inputs.noise[:6])
    accel, force = _sense(params.accel, state.accel, inputs.truth.linear_acceleration, inputs.noise[6:])
    return State(gyro, accel), Outputs(Imu(rates, force))


def configure(setup: Setup) -> Params:
    values, dt = setup.values, setup.dt

    def sensor(prefix: str) -> Sensor:
        full_scale = values[f"{prefix}_RANGE"]
        return Sensor(
            sigma=values[f"{prefix}_NOISE"] / math.sqrt(dt),
            first_bias=values[f"{prefix}_BIAS"],
            walk=values[f"{prefix}_WALK"] * math.sqrt(dt),
            full_scale=full_scale,
            quantum=2.0 * full_scale / 2 ** values["IMU_BITS"] if values["IMU_BITS"] else 0.0,
            alpha=smoothing(values["IMU_FILTER_DELAY"], dt),
            latency_fraction=latency(values["IMU_LATENCY"], dt).fraction,
        )

    return Params(sensor("IMU_GYRO"), sensor("IMU_ACCEL"))


def initial(setup: Setup) -> State:
    """Return the state of an IMU that has settled on a level vehicle at rest."""
    length = latency(setup.values["IMU_LATENCY"], setup.dt).length
    weight = Vec3(0.0, 0.0, setup.values["gravity"])
    return State(*(SensorState(0.0, rest, ZERO, (rest,) * length) for rest in (ZERO, weight)))


def variances(setup: Setup, inputs: Variances) -> Variances:
    """Return those of the white noise and the rounding. The bias is left to a filter, as on a datasheet."""
    return {"imu": tuple(each.sigma**2 + each.quantum**2 / 12.0 for each in configure(setup) for _ in "xyz")}


BLOCK = Block(
    "imu", "imu_hz", Inputs, Outputs, step, (*PARAMETERS, GRAVITY), configure, initial, noise=12, variances=variances
)
