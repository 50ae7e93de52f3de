"""MAVLink's HIL messages. North-east-down, forward-right-down and MAVLink's units exist only here."""

import math
from typing import Any, NamedTuple

from flight_core.earth import temperature_k
from flight_core.geodesy import Origin, to_geographic
from flight_core.navigation import MagneticField, Place, Pressure
from flight_core.quaternion import Quat, multiply
from flight_core.scalar import clip, finite_or
from flight_core.signals import Imu, Odometry, world_velocity
from flight_core.vector import Vec3

ACCELEROMETER, GYRO, MAGNETOMETER, BAROMETER = 0x7, 0x38, 0x1C0, 0x1A00
"""The bits of HIL_SENSOR's `fields_updated`."""
_ARMED, _LOCKSTEP = 128, 1
_FIX_3D, _SATELLITES, _UNKNOWN = 3, 12, 65535
_PX4_ACCELERATION_M_S2, _PX4_RATE_RAD_S = 156.9, 34.9
"""PX4 stores the IMU in 16 bits at these full scales, and would wrap what is beyond them."""

NED_FROM_ENU = Quat(0.0, math.sqrt(0.5), math.sqrt(0.5), 0.0)
FLU_FROM_FRD = Quat(0.0, 1.0, 0.0, 0.0)


class Controls(NamedTuple):
    time_us: int
    motors: tuple[float, ...]
    """All outputs' controls, from 0 to 1. PX4's motor 1 is our rotor 0, and so on."""
    armed: bool
    lockstep: bool


def _frd(flu: Vec3 | MagneticField, scale: float = 1.0, most: float = 1e30) -> list[float]:
    return [clip(scale * each, -most, most) for each in (flu.x, -flu.y, -flu.z)]


def _ned_cm_s(enu: Vec3) -> list[int]:
    return [round(clip(100.0 * each, -32767.0, 32767.0)) for each in (enu.y, enu.x, -enu.z)]


def _scaled(place: Place) -> list[int]:
    return [round(place.latitude * 1e7), round(place.longitude * 1e7), round(clip(place.altitude * 1e3, -2e9, 2e9))]


def is_known(*groups: tuple[float, ...]) -> bool:
    return math.isfinite(sum(map(sum, groups)))


def sensor(mav: Any, time_us: int, imu: Imu, field: MagneticField, pressure: Pressure, altitude_m: float) -> Any:
    """Encode a HIL_SENSOR. A group that is unset is not marked as updated."""
    groups = {ACCELEROMETER: imu.linear_acceleration, GYRO: imu.angular_velocity, MAGNETOMETER: field}
    updated = sum(bits for bits, group in groups.items() if is_known(group))
    updated += BAROMETER * is_known((pressure.pascal, altitude_m))
    numbers = (
        *_frd(imu.linear_acceleration, most=_PX4_ACCELERATION_M_S2),
        *_frd(imu.angular_velocity, most=_PX4_RATE_RAD_S),
        *_frd(field, 1e4),
        pressure.pascal / 100.0,
        0.0,
        altitude_m,
        temperature_k(altitude_m) - 273.15,
    )
    return mav.hil_sensor_encode(time_us, *(finite_or(each, 0.0) for each in numbers), updated)


def gps(mav: Any, time_us: int, fix: Place, velocity: Vec3, accuracy_m: float) -> Any:
    """Encode a HIL_GPS. PX4 reads `eph` and `epv` as centimetres, though MAVLink means dilutions of precision."""
    north, east, down = _ned_cm_s(velocity)
    course = round(100.0 * math.degrees(math.atan2(east, north))) % 36000 if north or east else _UNKNOWN
    accuracy, speed = round(100.0 * accuracy_m), round(math.hypot(north, east))
    return mav.hil_gps_encode(
        time_us, _FIX_3D, *_scaled(fix), accuracy, accuracy, speed, north, east, down, course, _SATELLITES
    )


def truth(mav: Any, time_us: int, state: Odometry, origin: Place) -> Any:
    """Encode a HIL_STATE_QUATERNION. PX4 logs it as `*_groundtruth`, and flies on none of it."""
    latitude, longitude = to_geographic(Origin(origin.latitude, origin.longitude), *state.position[:2])
    place = _scaled(Place(float(latitude), float(longitude), origin.altitude + state.position.z))
    attitude = multiply(multiply(NED_FROM_ENU, state.orientation), FLU_FROM_FRD)
    return mav.hil_state_quaternion_encode(
        time_us, attitude, *_frd(state.angular), *place, *_ned_cm_s(world_velocity(state)), 0, 0, 0, 0, 0
    )


def controls(message: Any) -> Controls:
    """Decode a HIL_ACTUATOR_CONTROLS. PX4 means a stopped motor by NaN."""
    armed = bool(message.mode & _ARMED)
    motors = tuple(clip(finite_or(each, 0.0), 0.0, 1.0) if armed else 0.0 for each in message.controls)
    return Controls(message.time_usec, motors, armed, bool(message.flags & _LOCKSTEP))
