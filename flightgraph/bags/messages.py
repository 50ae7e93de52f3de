"""The standard ROS message that carries each signal, and where each of the signal's numbers goes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flight_core.boat import Foils, Heights, Helm, Interlock, Pin, Pulses, Range, Sensing, Water
from flight_core.estimation import Estimate, FilterStatus, Health
from flight_core.follow import Fix, FollowStatus
from flight_core.navigation import LONGEST_RANGE_M, Distance, MagneticField, Place, Pose, Pressure
from flight_core.outputs import Lights, Ports, Servos, Sound, TrackPoint, Variables
from flight_core.piloting import FlightStatus, Override
from flight_core.quaternion import Quat
from flight_core.radio import CHANNELS, Link, Radio, Sticks
from flight_core.rotors import MOST_ROTORS, ROTOR_TYPES
from flight_core.scalar import NAN
from flight_core.signals import Battery, Events, Imu, Odometry, Setpoint, Wrench
from flight_core.status import ModeStatus, MotorFailure, Task, Verdict
from flight_core.vector import Vec3

DIAGNOSTICS = "diagnostic_msgs/msg/DiagnosticArray"
TWIST, POSE = "geometry_msgs/msg/Twist", "geometry_msgs/msg/PoseStamped"
"""The message types of `cmd_vel` and `goal_pose`, which come from outside."""
_OF_RULES = (Sticks, Link, FlightStatus, Override, Variables, Lights, Ports, Sound)
STEPWISE = (Task, ModeStatus, Verdict, Sensing, Interlock, *_OF_RULES, FollowStatus, MotorFailure, Health)
"""Signals that hold their value between changes, so that a Run keeps only those."""
STATUSES = (*STEPWISE, Fix)
"""Signals that have no standard message, and go as one DiagnosticStatus."""
ROTOR_JOINTS = [f"rotor_{index}" for index in range(MOST_ROTORS)]
_FOIL_JOINTS = [f"{foil}_foil" for foil in Foils._fields]
_JOINT_STATE = "sensor_msgs/msg/JointState"


class Mirror(NamedTuple):
    message_type: str
    paths: tuple[str, ...]
    """The message's field for each of the signal's leaves, in their order."""
    constants: dict[str, Any] = {}
    body_frame_field: str = ""
    blank: dict[str, Any] | None = None
    """The message's fields for the unset signal, if it does not say that by NaN alone."""
    covariances: dict[str, int] = {}
    """Each field that holds a covariance, with the length of its diagonal. Variances are given in this order."""
    with_covariances: dict[str, Any] = {}
    """The fields that say that the covariances are known."""


def _xyz(*fields: str) -> tuple[str, ...]:
    return tuple(f"{field}.{axis}" for field in fields for axis in "xyz")


def _wxyz(field: str) -> tuple[str, ...]:
    return tuple(f"{field}.{axis}" for axis in "wxyz")


def _block(field: str, first: int) -> tuple[str, ...]:
    """Return the paths of three rows and columns of a 6 × 6 covariance."""
    return tuple(f"{field}.covariance.{6 * (first + i) + first + j}" for i in range(3) for j in range(3))


def _joints(field: str, names: Sequence[str]) -> Mirror:
    return Mirror(_JOINT_STATE, tuple(f"{field}.{index}" for index in range(len(names))), {"name": list(names)})


_POSE = _xyz("pose.pose.position") + _wxyz("pose.pose.orientation")
_ODOMETRY = _POSE + _xyz("twist.twist.linear", "twist.twist.angular")
_RATE_VARIANCE = 1e-4
"""What an Estimate states for each body rate, in rad²/s². It also tells its message from a plain Odometry's."""

MIRRORS: dict[Any, Mirror] = {
    Vec3: Mirror("geometry_msgs/msg/Vector3Stamped", _xyz("vector")),
    Quat: Mirror("geometry_msgs/msg/QuaternionStamped", _wxyz("quaternion")),
    Wrench: Mirror("geometry_msgs/msg/WrenchStamped", _xyz("wrench.force", "wrench.torque")),
    Odometry: Mirror(
        "nav_msgs/msg/Odometry",
        _ODOMETRY,
        body_frame_field="child_frame_id",
        covariances={"pose.covariance": 6, "twist.covariance": 6},
    ),
    Estimate: Mirror(
        "nav_msgs/msg/Odometry",
        _ODOMETRY + _block("pose", 0) + _block("pose", 3) + _block("twist", 0),
        {
            "pose": {"covariance": [0.0] * 36},
            "twist": {"covariance": [_RATE_VARIANCE * (index in (21, 28, 35)) for index in range(36)]},
        },
        body_frame_field="child_frame_id",
    ),
    FilterStatus: _joints("position", FilterStatus._fields),
    Pose: Mirror("geometry_msgs/msg/PoseWithCovarianceStamped", _POSE, covariances={"pose.covariance": 6}),
    Imu: Mirror(
        "sensor_msgs/msg/Imu",
        _xyz("angular_velocity", "linear_acceleration"),
        {"orientation": {"w": 1.0}, "orientation_covariance": [-1.0] + [0.0] * 8},  # -1: it gives no orientation.
        covariances={"angular_velocity_covariance": 3, "linear_acceleration_covariance": 3},
    ),
    **{signal: _joints("velocity", ROTOR_JOINTS[:count]) for count, signal in ROTOR_TYPES.items()},
    Battery: Mirror(
        "sensor_msgs/msg/BatteryState",
        ("voltage", "percentage"),
        {
            **dict.fromkeys(("temperature", "current", "charge", "capacity", "design_capacity"), NAN),
            "power_supply_status": 2,  # Discharging.
            "present": True,
        },
    ),
    Setpoint: Mirror(
        "trajectory_msgs/msg/MultiDOFJointTrajectory",
        _xyz("points.0.transforms.0.translation")
        + _wxyz("points.0.transforms.0.rotation")
        + _xyz("points.0.velocities.0.linear", "points.0.velocities.0.angular", "points.0.accelerations.0.linear"),
        {"joint_names": ["base_link"], "points": [{"accelerations": [{"angular": dict.fromkeys("xyz", NAN)}]}]},
        blank={"points": []},
    ),
    Radio: Mirror("sensor_msgs/msg/Joy", tuple(f"axes.{index}" for index in range(CHANNELS)), blank={"axes": []}),
    Servos: _joints("position", Servos._fields),
    TrackPoint: Mirror(
        "sensor_msgs/msg/NavSatFix",
        TrackPoint._fields,
        {"status": {"service": 1}},  # GPS.
        blank={"status": {"status": -1, "service": 1}, **dict.fromkeys(TrackPoint._fields, NAN)},  # No fix.
    ),
    # Ultrasound. The beam's width is an estimate.
    Range: Mirror(
        "sensor_msgs/msg/Range",
        ("range",),
        {"field_of_view": 0.26, "min_range": 0.03, "max_range": 4.5},
        covariances={"variance": 1},
    ),
    Distance: Mirror(
        "sensor_msgs/msg/Range",
        ("range",),
        {"radiation_type": 1, "field_of_view": 0.03, "max_range": LONGEST_RANGE_M},  # Infrared.
        covariances={"variance": 1},
    ),
    Pin: Mirror("sensor_msgs/msg/Joy", ("axes.0",)),
    Foils: _joints("position", _FOIL_JOINTS),
    Pulses: _joints("effort", _FOIL_JOINTS),
    Water: _joints("position", Water._fields),
    Helm: Mirror(
        _JOINT_STATE,
        ("velocity.0", "position.1"),
        {"name": ["surge", "steering"], "position": [NAN, NAN], "velocity": [NAN, NAN]},
    ),
    Heights: Mirror(
        _JOINT_STATE,
        ("position.0", "position.1", "position.2", "velocity.1"),
        {"name": ["corrected", "kalman", "roughness"], "velocity": [NAN] * 3},
    ),
    Place: Mirror(
        "sensor_msgs/msg/NavSatFix",
        Place._fields,
        {"status": {"service": 1}},  # GPS.
        covariances={"position_covariance": 3},
        with_covariances={"position_covariance_type": 2},  # The diagonal is known.
    ),
    Pressure: Mirror("sensor_msgs/msg/FluidPressure", ("fluid_pressure",), covariances={"variance": 1}),
    MagneticField: Mirror(
        "sensor_msgs/msg/MagneticField", _xyz("magnetic_field"), covariances={"magnetic_field_covariance": 3}
    ),
}


def is_signal(kind: Any) -> bool:
    return kind in MIRRORS or kind in STATUSES or kind == Events


def message_type(signal: Any) -> str:
    return MIRRORS[signal].message_type if signal in MIRRORS else DIAGNOSTICS
