"""The standard ROS messages that carry the boat's signals, as the arguments of a Mirror."""

from typing import Any

from flight_core.boat import Foils, Heights, Helm, Pin, Pulses, Range, Water
from flight_core.scalar import NAN

_JOINTS = "sensor_msgs/msg/JointState"


def _joints(signal: Any, field: str, names: list[str]) -> tuple[Any, ...]:
    return _JOINTS, tuple(f"{field}.{index}" for index in range(len(signal._fields))), {"name": names}


_FOIL_JOINTS = [f"{foil}_foil" for foil in Foils._fields]
CARRIERS: dict[Any, tuple[Any, ...]] = {
    # Ultrasound. The beam's width is an estimate.
    Range: ("sensor_msgs/msg/Range", ("range",), {"field_of_view": 0.26, "min_range": 0.03, "max_range": 4.5}),
    Pin: ("sensor_msgs/msg/Joy", ("axes.0",)),
    Foils: _joints(Foils, "position", _FOIL_JOINTS),
    Pulses: _joints(Pulses, "effort", _FOIL_JOINTS),
    Water: _joints(Water, "position", list(Water._fields)),
    Helm: (
        _JOINTS,
        ("velocity.0", "position.1"),
        {"name": ["surge", "steering"], "position": [NAN, NAN], "velocity": [NAN, NAN]},
    ),
    Heights: (
        _JOINTS,
        ("position.0", "position.1", "position.2", "velocity.1"),
        {"name": ["corrected", "kalman", "roughness"], "velocity": [NAN] * 3},
    ),
}
