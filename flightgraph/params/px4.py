"""What a flight stack's values mean to our blocks, and ours to PX4."""

import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from drone_control import attitude, failure_detector, mission, modes, pilot, rate, reallocation, velocity
from flight_core import airframe, geometry
from flight_core.limits import TAKEOFF_HEIGHT
from flight_core.parameters import Parameter, Values
from flight_core.vector import Vec3
from flightgraph.base.document import at
from flightgraph.params.dump import OWN, Dump


def by_gain(factors: Vec3) -> dict[str, float]:
    """Return each axis's factor under the name of each parameter that is in shares of that axis's torque."""
    return {
        name: factor
        for axis, factor in zip(("ROLL", "PITCH", "YAW"), factors, strict=True)
        for name in (*(f"MC_{axis}RATE_{term}" for term in ("P", "I", "D", "FF")), f"MC_{axis[0]}R_INT_LIM")
    }


TORQUE_SCALE = by_gain(Vec3(math.sqrt(2.0), math.sqrt(2.0), 2.0))
"""Our value over PX4's in a quad X. Our torque of 1 is the most that it makes; that of PX4 is this much more."""

CONVERTED = "For the same torque, rate gains and integral limits fly at √2 (roll, pitch) or 2 (yaw) times the file's."
THRUST_SHARES = ("MPC_THR_HOVER", "MPC_THR_MIN", "MPC_THR_MAX", "MPC_THR_XY_MARG")
HOVER_TOLERANCE = 0.1
"""A file whose hover thrust is further than this share from the vehicle's was made for another airframe."""

_PX4_NAME = re.compile(r"(?!MPC_Y_VEL_|MC_YAW_MARGIN)(MC|MPC|MIS|CA|FD)_\w+|IMU_DGYRO_CUTOFF")
PX4_PARAMETERS = {
    each.name: each
    for module in (mission, modes, pilot, velocity, attitude, rate, reallocation, failure_detector)
    for each in module.BLOCK.parameters
    if _PX4_NAME.fullmatch(each.name)
} | {TAKEOFF_HEIGHT.name: TAKEOFF_HEIGHT}
"""Our parameters that PX4 has too."""
_INT32, _REAL32 = 6, 9
"""Of MAVLink's MAV_PARAM_TYPE."""
_VEHICLE_KEYS = {"name", *(each.name for each in airframe.AIRFRAME + airframe.RATES)}


def torque_scales(vehicle: Values) -> dict[str, float]:
    """Return what TORQUE_SCALE is for any rotors."""
    if geometry.is_quad_x(vehicle):
        return TORQUE_SCALE
    mixing = airframe.mixing_of(vehicle)
    return by_gain(Vec3(*(unit / most for unit, most in zip(mixing.torque_unit, mixing.max_torque, strict=True))))


def conversion_note(vehicle: Values) -> str:
    if geometry.is_quad_x(vehicle):
        return CONVERTED
    roll, pitch, yaw = (torque_scales(vehicle)[f"MC_{axis}RATE_P"] for axis in ("ROLL", "PITCH", "YAW"))
    return CONVERTED.replace("√2 (roll, pitch) or 2", f"{roll:.3g} (roll), {pitch:.3g} (pitch) or {yaw:.3g}")


def imported(dump: Dump, declared: Mapping[str, Parameter]) -> dict[str, Any]:
    """The values that we use, checked, at our torque scale for a quad X."""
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


def write_qgc(path: str | os.PathLike[str], values: Values, vehicle: Values | None = None) -> None:
    """A QGroundControl file at PX4's scale, without the vehicle's constants. Names that PX4 lacks go in comments.

    The scale is that for the rotors of `vehicle`, or else of `values`, or else of a quad X.
    """
    rows, own, scales = [], [], torque_scales(vehicle or values)
    for name, value in sorted(values.items()):
        if name in PX4_PARAMETERS:
            whole = isinstance(PX4_PARAMETERS[name].default, int)
            number = int(value) if whole else float(value) / scales.get(name, 1.0)
            rows.append(f"1\t1\t{name}\t{number}\t{_INT32 if whole else _REAL32}")
        elif name not in _VEHICLE_KEYS:
            own.append(f"{OWN} {name} {[float(each) for each in value] if isinstance(value, tuple | list) else value}")
    header = ["# Onboard parameters for Vehicle 1", "#", "# Stack: PX4 Pro", "# Vehicle: Multi-Rotor", "#"]
    lines = [*header, "# Vehicle-Id Component-Id Name Value Type", *rows, *own]
    Path(path).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
