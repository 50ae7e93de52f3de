"""What a flight stack's values mean to our blocks, and ours to PX4."""

import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from drone_control import allocation, attitude, mission, modes, pilot, rate, velocity
from flight_core import airframe
from flight_core.parameters import Parameter, Values
from flightgraph.base.document import at
from flightgraph.params.dump import OWN, Dump

TORQUE_SCALE = {
    name: scale
    for axis, scale in (("ROLL", math.sqrt(2.0)), ("PITCH", math.sqrt(2.0)), ("YAW", 2.0))
    for name in (*(f"MC_{axis}RATE_{term}" for term in ("P", "I", "D", "FF")), f"MC_{axis[0]}R_INT_LIM")
}
"""Our value over PX4's. Our torque of 1 is the most that the airframe makes; that of PX4's mixer is this much more."""

CONVERTED = "For the same torque, rate gains and integral limits fly at √2 (roll, pitch) or 2 (yaw) times the file's."
THRUST_SHARES = ("MPC_THR_HOVER", "MPC_THR_MIN", "MPC_THR_MAX", "MPC_THR_XY_MARG")
HOVER_TOLERANCE = 0.1
"""A file whose hover thrust is further than this share from the vehicle's was made for another airframe."""

_PX4_NAME = re.compile(r"(?!MPC_Y_VEL_|MC_YAW_MARGIN)(MC|MPC)_\w+|IMU_DGYRO_CUTOFF")
PX4_PARAMETERS = {
    each.name: each
    for module in (mission, modes, pilot, velocity, attitude, rate, allocation)
    for each in module.BLOCK.parameters
    if _PX4_NAME.fullmatch(each.name)
}
"""Our parameters that PX4 has too."""
_INT32, _REAL32 = 6, 9
"""Of MAVLink's MAV_PARAM_TYPE."""
_VEHICLE_KEYS = {"name", *(each.name for each in airframe.AIRFRAME + airframe.RATES)}


def imported(dump: Dump, declared: Mapping[str, Parameter]) -> dict[str, Any]:
    """The values that we use, checked, at our torque scale."""
    values = {}
    for name, row in dump.used(declared).items():
        parameter, scale = declared[name], TORQUE_SCALE.get(name)
        with at(f"line {row.line}"):
            if scale is None:
                values[name] = parameter.check(row.value)
            else:
                # PX4 allows an integral limit beyond the most torque, where it no longer limits anything.
                high = math.inf if name.endswith("_INT_LIM") else parameter.high / scale
                parameter._replace(high=high).check(row.value)
                values[name] = min(row.value * scale, parameter.high)
    return values


def write_qgc(path: str | os.PathLike[str], values: Values) -> None:
    """A QGroundControl file at PX4's scale, without the vehicle's constants. Names that PX4 lacks go in comments."""
    rows, own = [], []
    for name, value in sorted(values.items()):
        if name in PX4_PARAMETERS:
            whole = isinstance(PX4_PARAMETERS[name].default, int)
            number = int(value) if whole else float(value) / TORQUE_SCALE.get(name, 1.0)
            rows.append(f"1\t1\t{name}\t{number}\t{_INT32 if whole else _REAL32}")
        elif name not in _VEHICLE_KEYS:
            own.append(f"{OWN} {name} {[float(each) for each in value] if isinstance(value, tuple | list) else value}")
    header = ["# Onboard parameters for Vehicle 1", "#", "# Stack: PX4 Pro", "# Vehicle: Multi-Rotor", "#"]
    lines = [*header, "# Vehicle-Id Component-Id Name Value Type", *rows, *own]
    Path(path).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
