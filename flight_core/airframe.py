"""A multirotor's physical constants and loop rates: the keys of a vehicle file.

The ranges hold invariant I1: everything finite, and positive where the model divides by it.
"""

import math

from flight_core import geometry, mixing
from flight_core.parameters import Values, fixed
from flight_core.quaternion import Quat, normalised
from flight_core.rotors import rotors
from flight_core.scene import Scene
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3, horizontal, limit_norm, unit, with_z

STANDARD_GRAVITY = 9.80665
GRAVITY = fixed("gravity", STANDARD_GRAVITY, "m/s²", 0.1, 30.0, "Acceleration of free fall")
RADIUS = fixed("radius", 0.2, "m", 5e-3, 20.0, "Radius of the vehicle's bounding sphere")
ARM_LENGTH = fixed("arm_length", 0.11, "m", 5e-3, 10.0, "Distance from the centre to each rotor")

PHYSICS = (
    fixed("mass", 1.0, "kg", 1e-3, 1e3, "Take-off mass"),
    fixed("inertia", Vec3(0.003, 0.003, 0.005), "kg m²", 1e-9, 1e4, "Moments of inertia about body x, y and z"),
    ARM_LENGTH,
    RADIUS,
    fixed("max_thrust", 12.0, "N", 1e-3, 1e5, "Full thrust of one rotor"),
    fixed("thrust_coefficient", 8.9e-7, "N s²", 1e-12, 10.0, "Thrust of a rotor per squared rotor speed"),
    fixed("torque_coefficient", 0.016, "m", 1e-5, 1.0, "Yaw torque of a rotor per its thrust"),
    fixed("motor_time_constant", 0.02, "s", 1e-3, 1.0, "First-order lag of rotor speed"),
    fixed("drag_linear", ZERO, "N s/m", 0.0, 1e3, "Drag per airspeed along each body axis"),
    fixed("drag_quadratic", ZERO, "N s²/m²", 0.0, 1e3, "Drag per squared airspeed along each body axis"),
    GRAVITY,
    fixed("battery_capacity", 1e5, "J", 1.0, 1e10, "Energy of a full battery"),
    fixed("battery_sag", 0.0, "", 0.0, 0.99, "Share of thrust lost when the battery is empty"),
    fixed("battery_voltage", 16.8, "V", 0.1, 1e3, "Voltage of a full battery"),
    fixed("power_coefficient", 0.0, "W s³", 0.0, 1.0, "Power that a rotor draws per cubed rotor speed"),
)
AIRFRAME = PHYSICS + geometry.PARAMETERS

REQUIRED = ("mass", "arm_length", "max_thrust")

RATES = (
    fixed("tick_hz", 1000, "Hz", 50, 48_000, "Rate of the scenario's tick; every other rate divides it"),
    fixed("physics_hz", 500, "Hz", 100, 16_000, "Rate of the plant's RK4 steps"),
    fixed("imu_hz", 250, "Hz", 50, 8000, "Rate of the IMU's samples; by default rate_hz"),
    fixed("esc_hz", 250, "Hz", 50, 8000, "Rate of the ESCs' updates; by default rate_hz"),
    fixed("rate_hz", 250, "Hz", 50, 8000, "Rate of the body-rate loop and the allocation"),
    fixed("attitude_hz", 250, "Hz", 25, 2000, "Rate of the attitude loop and the sensed state"),
    fixed("position_hz", 50, "Hz", 25, 500, "Rate of the velocity loop, guidance, modes, wind and gateway"),
)


def estimates(given: Values) -> dict[str, object]:
    """Estimate the constants that a datasheet leaves out. The ratios are those of the x500."""
    mass, arm = given["mass"], given["arm_length"]
    moment = mass * arm * arm
    loop_hz = given.get("rate_hz", 250)
    return {
        "inertia": Vec3(0.27 * moment, 0.27 * moment, 0.49 * moment),
        "radius": 1.81 * arm if geometry.is_quad_x(given) else geometry.reach(given) + 0.81 * arm,
        "drag_linear": Vec3(*[0.12 * mass] * 3),
        "drag_quadratic": Vec3(*[0.66 * arm * arm] * 3),
        "imu_hz": loop_hz,
        "esc_hz": loop_hz,
    }


def rotor_offset(values: Values) -> float:
    """In a quad X, each rotor's distance from the body x axis, and from the y axis."""
    return float(values["arm_length"]) / math.sqrt(2.0)


def max_rotor_speed(values: Values) -> float:
    return math.sqrt(values["max_thrust"] / values["thrust_coefficient"])


def mixing_of(values: Values) -> mixing.Mixing:
    """Refuses rotors that cannot hover."""
    if geometry.is_quad_x(values):
        return mixing.of_quad_x(rotor_offset(values), values["max_thrust"], values["torque_coefficient"])
    return mixing.of_rotors(geometry.rotors_of(values), values["max_thrust"], values["torque_coefficient"])


def _hover_ratios(values: Values) -> Rotors:
    """Return each rotor's share of its most thrust in a hover, over the mean of those shares."""
    return (mixing.QUAD_X if geometry.is_quad_x(values) else mixing_of(values).mixer).thrust


def full_thrust(values: Values) -> float:
    """Return the thrust for a command of 1. On a balanced frame, that is all rotors at their most."""
    return float(4.0 * values["max_thrust"]) if geometry.is_quad_x(values) else mixing_of(values).thrust_unit


def hover_share(values: Values) -> float:
    """Weight as a share of the full thrust."""
    return float(values["mass"] * values["gravity"] / full_thrust(values))


def hover_outputs(values: Values) -> Rotors:
    """Return each rotor's thrust in a hover, as a share of its most."""
    share = hover_share(values)
    return rotors(share * ratio for ratio in _hover_ratios(values))


def level_thrust(values: Values) -> float:
    """Return the most thrust that comes with no torque."""
    return full_thrust(values) / max(_hover_ratios(values))


def hover_rotor_speed(values: Values) -> float:
    return max_rotor_speed(values) * math.sqrt(hover_share(values))


def initial_rotor_speeds(values: Values, scene: Scene) -> Rotors:
    fastest = 0.0 if scene.starts_landed else max_rotor_speed(values)
    return rotors(fastest * math.sqrt(output) for output in hover_outputs(values))


def trim(values: Values, scene: Scene) -> Vec3:
    """The level acceleration with which a vehicle that starts in the air leans into the mean wind."""
    if scene.starts_landed:
        return ZERO
    drags = zip(values["drag_linear"], values["drag_quadratic"], horizontal(scene.wind.mean), strict=True)
    return limit_norm(
        Vec3(*(0.0 - (c1 + c2 * abs(w)) * w / values["mass"] for c1, c2, w in drags)), 0.5 * values["gravity"]
    )


def initial_attitude(values: Values, scene: Scene) -> Quat:
    up = unit(with_z(trim(values, scene), values["gravity"]))
    return normalised(Quat(1.0 + up.z, 0.0 - up.y, up.x, 0.0))


def max_torque(values: Values) -> Vec3:
    """Return the torque about each axis, with the rotors that help at full thrust and the others stopped."""
    return mixing_of(values).max_torque
