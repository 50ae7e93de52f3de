"""The standard ROS message that carries each navigation signal, as rows for `bags.messages`."""

from typing import Any

from flight_core.navigation import MagneticField, Place, Pressure

CARRIERS: dict[Any, tuple[Any, ...]] = {
    Place: ("sensor_msgs/msg/NavSatFix", Place._fields, {"status": {"service": 1}}),  # GPS.
    Pressure: ("sensor_msgs/msg/FluidPressure", ("fluid_pressure",)),
    MagneticField: ("sensor_msgs/msg/MagneticField", tuple(f"magnetic_field.{axis}" for axis in "xyz")),
}
