"""ArduPilot's 18 Follow parameters, with its units and north-east-down signs, and those that we add."""

from flight_core.errors import InputError
from flight_core.parameters import Parameter, Value, Values
from flight_core.vector import Vec3

_TERRAIN = 3


class _AltitudeType(Parameter):
    def check(self, value: object) -> Value:
        if value == _TERRAIN:
            raise InputError(
                f"{self.name} 3 (terrain) is not supported, as there is no terrain; "
                "use 0 (above sea level) or 1 (above home)"
            )
        return super().check(value)


ENABLE = Parameter("FOLL_ENABLE", 1, "", 0, 1, "0 turns Follow off in a scenario that has a lead")
SYSID = Parameter("FOLL_SYSID", 0, "", 0, 255, "The lead's MAVLink system id; 0 locks on the first that is heard")
OPTIONS = Parameter("FOLL_OPTIONS", 0, "", 0, 2**31 - 1, "Follow's option bits; bit 0 points the gimbal at the lead")
OFFSET_TYPE = Parameter("FOLL_OFS_TYPE", 0, "", 0, 1, "Axes of Follow's offset: 0 north-east, 1 the lead's heading")
OFFSETS = (
    Parameter("FOLL_OFS_X", 0.0, "m", -1e4, 1e4, "Offset north or ahead of the lead; 0, 0, 0 keeps the gap"),
    Parameter("FOLL_OFS_Y", 0.0, "m", -1e4, 1e4, "Offset east of the lead, or to its right"),
    Parameter("FOLL_OFS_Z", 0.0, "m", -1e4, 1e4, "Offset below the lead; negative is above it"),
)
FLOOR = Parameter("FOLL_ALT_MIN", 2.0, "m", 0.5, 1e4, "Least height above the ground while following")
KEEP_OUT = Parameter("FOLL_DIST_MIN", 2.0, "m", 0.0, 1e3, "Least distance kept from the lead; 0 is off")
PLACEMENT = (OFFSET_TYPE, *OFFSETS, FLOOR, KEEP_OUT)
"""The parameters that say where the offset point is."""

PARAMETERS = (
    ENABLE,
    SYSID,
    *PLACEMENT,
    Parameter("FOLL_DIST_MAX", 100.0, "m", 0.0, 1e6, "Distance from the lead at which Follow gives up; 0 is off"),
    Parameter(
        "FOLL_YAW_BEHAVE",
        1,
        "",
        0,
        4,
        "Follow's heading: 0 kept, 1 at the lead, 2 the lead's, 3 along the flight, 4 at the point being flown to",
    ),
    Parameter("FOLL_POS_P", 0.1, "1/s", 0.0, 10.0, "Velocity added per metre that the vehicle is off Follow's path"),
    _AltitudeType("FOLL_ALT_TYPE", 1, "", 0, 1, "Datum of the lead's height: 0 sea level, 1 its home"),
    Parameter("FOLL_ACCEL_NE", 0.0, "m/s²", 0.0, 100.0, "Follow's level acceleration limit; 0 is the vehicle's"),
    Parameter("FOLL_JERK_NE", 0.0, "m/s³", 0.0, 1e3, "Follow's level jerk limit; 0 is the vehicle's"),
    Parameter("FOLL_ACCEL_D", 0.0, "m/s²", 0.0, 100.0, "Follow's vertical acceleration limit; 0 is the vehicle's"),
    Parameter("FOLL_JERK_D", 0.0, "m/s³", 0.0, 1e3, "Follow's vertical jerk limit; 0 is the vehicle's"),
    Parameter("FOLL_ACCEL_H", 0.0, "deg/s²", 0.0, 1e4, "Follow's yaw acceleration limit; 0 is the vehicle's"),
    Parameter("FOLL_JERK_H", 0.0, "deg/s³", 0.0, 1e5, "Follow's yaw jerk limit; 0 is the vehicle's"),
    Parameter("FOLL_TIMEOUT", 3.0, "s", 0.1, 600.0, "Time without a fix after which the lead counts as lost"),
    Parameter("FOLL_LOST_ACTION", 0, "", 0, 2, "When the lead stays lost: 0 hover, 1 return to the start, 2 land"),
    Parameter("FOLL_LOST_DELAY", 5.0, "s", 0.0, 3600.0, "Time to wait for a lost lead before FOLL_LOST_ACTION"),
    Parameter("FOLL_LATENCY", 0.0, "s", 0.0, 5.0, "Delay of the lead's fixes, beyond what the link states"),
)

DOCUMENTED = {
    "FOLL_DIST_MAX": (0.0, 1000.0),
    **{each.name: (-100.0, 100.0) for each in OFFSETS},
    "FOLL_POS_P": (0.01, 1.0),
    "FOLL_OPTIONS": (0.0, 1.0),
    "FOLL_ACCEL_NE": (0.0, 5.0),
    "FOLL_JERK_NE": (0.0, 20.0),
    "FOLL_ACCEL_D": (0.0, 2.5),
    "FOLL_JERK_D": (0.0, 5.0),
    "FOLL_ACCEL_H": (0.0, 90.0),
    "FOLL_JERK_H": (0.0, 360.0),
}
"""ArduPilot's ranges, where ours are wider."""


def range_warnings(values: Values) -> list[str]:
    return [
        f"Warning: {name} {values[name]:g} is outside ArduPilot's range of {low:g} to {high:g}; it is used as given."
        for name, (low, high) in DOCUMENTED.items()
        if not low <= values.get(name, low) <= high
    ]


def offset_of(values: Values) -> Vec3:
    """East, north and up; or ahead, left and up."""
    x, y, down = (values[each.name] for each in OFFSETS)
    return Vec3(x, 0.0 - y, 0.0 - down) if values[OFFSET_TYPE.name] else Vec3(y, x, 0.0 - down)
