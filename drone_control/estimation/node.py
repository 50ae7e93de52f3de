"""The filter as a block: it turns the sensors' messages into samples in the world's frame.

It starts aligned, in the place and attitude that the vehicle has. The barometer's first sample is its datum.
A sample that repeats the last one to the bit is a sensor that has stuck, and is left out.
"""

import operator
from functools import reduce
from typing import Any, NamedTuple

from drone_control.estimation import ekf, tuning
from drone_control.estimation.aiding import Capture, Field, Length, fix_with
from drone_control.estimation.inertial import Motion
from flight_core import airframe, earth
from flight_core.block import Block, Setup
from flight_core.estimation import Estimate, FilterStatus
from flight_core.geodesy import IN_KERNELS, Origin, to_local
from flight_core.navigation import Distance, MagneticField, Place, Pose, Pressure
from flight_core.parameters import fixed
from flight_core.quaternion import is_rotation, normalised
from flight_core.sampling import Clock, age_s, is_new
from flight_core.scalar import NAN, finite_or, is_finite, kernel, when, where
from flight_core.signals import Imu, unset
from flight_core.table import leaves
from flight_core.vector import NO_VECTOR, ZERO, Vec3

PARAMETERS = (
    *tuning.PARAMETERS,
    fixed("EST_ACCEL_RANGE", 156.9, "m/s²", 1.0, 1e4, "Reading at which the filter takes the accelerometer to clip"),
    fixed("EST_GYRO_RANGE", 34.9, "rad/s", 0.1, 1e3, "Reading above which the filter takes the gyro to be broken"),
    fixed("EST_DROP_REPEATS", 1, "", 0, 1, "1 leaves out a sensor's sample that repeats the last to the bit"),
    *earth.ORIGIN,
    *(each for each in airframe.AIRFRAME if each.name in ("mass", "drag_linear", "drag_quadratic")),
)
_PORTS = {"gps": "fix", "baro": "pressure", "compass": "field", "range": "distance", "mocap": "pose"}
_CLIPPING_SHARE, _BEYOND_SHARE = 0.98, 1.05
_ABSURD = 1e7
"""No number of a sound sample is this large."""
_FASTEST_M_S = 500.0
_PRESSURE_SHARES = (0.25, 1.5)


class Params(NamedTuple):
    tuning: tuning.Tuning
    clocks: tuple[Clock, ...]
    """In the order of the filter's Samples."""
    origin: Place
    air: earth.Air
    gps_sigmas: tuple[float, float]
    accel_range: float
    gyro_range: float
    drops_repeats: float


class State(NamedTuple):
    filter: ekf.State
    last: tuple[float, ...]
    """For each of the sensors' topics, the sum of its last sample's numbers."""
    datum_m: float


class Inputs(NamedTuple):
    time_s: float
    imu: Imu
    fix: Place
    velocity: Vec3
    pressure: Pressure
    field: MagneticField
    distance: Distance
    pose: Pose


class Outputs(NamedTuple):
    state: Estimate
    status: FilterStatus


def _below(value: Any, most: float) -> bool:
    below = True
    for each in leaves(value):
        below = below & (abs(each) < most)
    return below


def _samples(params: Params, inputs: Inputs, ages: list[float]) -> ekf.Samples:
    gps_s, baro_s, field_s, range_s, mocap_s = ages
    east, north = to_local(Origin(*params.origin[:2]), inputs.fix.latitude, inputs.fix.longitude, IN_KERNELS)
    position = Vec3(east, north, inputs.fix.altitude - params.origin.altitude)
    (pascal,), (low, high) = inputs.pressure, _PRESSURE_SHARES
    is_air = (pascal > low * params.air.pascal) & (pascal < high * params.air.pascal)
    pose = inputs.pose
    found = (
        fix_with(gps_s, position, ZERO, *params.gps_sigmas),
        Length(where(is_air, baro_s, NAN), earth.pressure_height_m(params.air, pascal)),
        Field(field_s, Vec3(*inputs.field)),
        Length(range_s, inputs.distance.range),
        Capture(where(is_rotation(pose.orientation), mocap_s, NAN), Pose(pose.position, normalised(pose.orientation))),
    )
    sound: list[Any] = [each._replace(age_s=where(_below(each, _ABSURD), each.age_s, NAN)) for each in found]
    return ekf.Samples(*sound)


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    messages = (inputs.fix, inputs.pressure, inputs.field, inputs.distance, inputs.pose, inputs.velocity)
    sums = tuple(reduce(operator.add, leaves(each)) for each in messages)  # Python's `sum` rounds otherwise.
    *changed, moves = ((x != last) | (params.drops_repeats == 0.0) for x, last in zip(sums, state.last, strict=True))
    ages, any_new = [NAN] * len(changed), False
    for k, (name, clock) in enumerate(zip(ekf.Samples._fields, params.clocks, strict=True)):
        if getattr(params.tuning, name):
            new = is_new(clock, inputs.time_s) & changed[k]
            ages[k], any_new = where(new, age_s(clock, inputs.time_s), NAN), any_new | new
    velocity = where(moves & _below(inputs.velocity, _FASTEST_M_S), inputs.velocity, NO_VECTOR)
    samples = when(any_new, lambda: _samples(params, inputs, ages), ekf.NO_SAMPLES)
    samples = samples._replace(gps=samples.gps._replace(velocity=velocity))

    above_m = where(is_finite(samples.baro.age_s), samples.baro.metres, NAN)
    datum_m = finite_or(state.datum_m, above_m - state.filter.output.motion.p_world.z)
    samples = samples._replace(baro=samples.baro._replace(metres=above_m - datum_m))
    rates, force = inputs.imu
    sound = _below(rates, _BEYOND_SHARE * params.gyro_range) & _below(force, _BEYOND_SHARE * params.accel_range)
    clipped = Vec3(*(where(sound & (abs(each) > _CLIPPING_SHARE * params.accel_range), 1.0, 0.0) for each in force))
    filtered, estimate, status = ekf.step(
        params.tuning, state.filter, where(sound, inputs.imu, unset(Imu)), clipped, samples
    )
    return State(filtered, sums, datum_m), Outputs(estimate, status)


def configure(setup: Setup) -> Params:
    values, origin = setup.values, earth.origin_of(setup.values)
    sensors = {name for name, port in _PORTS.items() if port in setup.clocks}
    field_world = earth.earth_field(origin) if "compass" in sensors else ZERO
    return Params(
        tuning.tuning_for(values, setup.dt, sensors, field_world, ZERO),
        tuple(map(setup.clock, _PORTS.values())),
        origin,
        earth.air_at(origin.altitude),
        (values["EKF2_GPS_P_NOISE"], values["EKF2_GPS_V_NOISE"]),
        values["EST_ACCEL_RANGE"],
        values["EST_GYRO_RANGE"],
        float(values["EST_DROP_REPEATS"]),
    )


def initial(setup: Setup) -> State:
    motion = Motion(airframe.initial_attitude(setup.values, setup.scene), ZERO, setup.scene.start)
    start = ekf.Start(motion, has_position=not setup.scene.starts_landed)
    return State(ekf.initial(configure(setup).tuning, setup.values, start), (NAN,) * (len(_PORTS) + 1), NAN)


BLOCK = Block("estimator", "imu_hz", Inputs, Outputs, step, PARAMETERS, configure, initial)
