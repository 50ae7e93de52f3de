"""The rotors that a PX4 or ArduPilot parameter file describes."""

from typing import Any, NamedTuple

from flight_core.geometry import FRAME, QUAD_X, ROTORS, Entry
from flight_core.parameters import Parameter, fixed
from flight_core.rotors import MOST_ROTORS
from flight_core.vector import ZERO, Vec3
from flightgraph.base.document import at
from flightgraph.params.dump import Dump, Row

_OF_A_ROTOR = {"PX": 0.0, "PY": 0.0, "PZ": 0.0, "AX": 0.0, "AY": 0.0, "AZ": -1.0, "CT": 6.5, "KM": 0.05}
"""The endings of a rotor's parameters in PX4, with their defaults."""
_ONLY_ROTORS = (0, 7, 9)
"""The values of CA_AIRFRAME for which the rotors may be all that there is: multirotor, 6-DOF and custom."""
_BY_AUTOSTART: dict[int, str | int] = {5: "quad_plus", 6: "hexa_x", 7: "hexa_plus", 8: "octo_x", 9: "octo_plus"}
_BY_AUTOSTART |= {11: "y6", 12: "x8", 24: 12}
"""By the thousands of SYS_AUTOSTART, a frame or a number of rotors. Before 1.14, PX4 has no CA_ROTOR parameters."""
_BY_MAV_TYPE = {13: 6, 14: 8, 29: 12, 35: 10}
_ARDUPILOT: dict[int, tuple[str | int, dict[int, str]]] = {
    1: (
        4,
        {0: "quad_plus", 1: QUAD_X, 3: "quad_h", 6: "quad_plus_reversed", 12: "quad_betaflight", 13: "quad_dji"}
        | {14: "quad_clockwise", 18: "quad_betaflight_reversed"},
    ),
    2: (6, {0: "hexa_plus", 1: "hexa_x", 13: "hexa_dji", 14: "hexa_clockwise"}),
    3: (8, {0: "octo_plus", 1: "octo_x", 13: "octo_dji", 14: "octo_clockwise"}),
    4: (8, {0: "x8_plus", 1: "x8", 3: "x8_h", 12: "x8_betaflight", 14: "x8_clockwise", 18: "x8_betaflight_reversed"}),
    5: ("y6_a", {10: "y6", 11: "y6_firefly"}),
    12: (12, {0: "x12_plus", 1: "x12"}),
    14: (10, {0: "deca_plus", 1: "deca_x", 14: "deca_x"}),
}
"""By FRAME_CLASS: the frame or the number of rotors of any other type, and each FRAME_TYPE's frame."""


class Described(NamedTuple):
    name: str
    """`frame` or `rotors`."""
    value: Any
    """Rotors are unchecked, and may be of any size. If only their number is known, all are at the origin."""
    rows: dict[str, Row]
    """Those that say so."""
    dropped: str = ""


class _Reader:
    """Gives checked values, and keeps the rows that they came from."""

    def __init__(self, dump: Dump) -> None:
        self._dump, self.rows = dump, dict[str, Row]()

    def _read(self, parameter: Parameter) -> Any:
        if (row := self._dump.used({parameter.name: parameter}).get(parameter.name)) is None:
            return parameter.default
        self.rows[parameter.name] = row
        with at(f"line {row.line}"):
            return parameter.check(row.value)

    def whole(self, name: str, default: int = 0, most: int = 10**8) -> int:
        return int(self._read(fixed(name, default, "", 0, most, "")))

    def of_rotor(self, index: int, ending: str) -> float:
        return float(self._read(fixed(f"CA_ROTOR{index}_{ending}", _OF_A_ROTOR[ending], "", -1e4, 1e4, "")))

    def described(self, what: str | int | tuple[Entry, ...], dropped: str = "") -> Described:
        if isinstance(what, int):
            what = (Entry(position=ZERO, spin="ccw"),) * what
        return Described(FRAME.name if isinstance(what, str) else ROTORS.name, what, self.rows, dropped)

    def other_vehicle(self, name: str) -> Described:
        reason = f"{name} {self.rows[name].value:g} is no multirotor of 4 to 12 rotors, so the vehicle keeps its own"
        return self.described(QUAD_X, reason)


def _over_the_largest(values: list[float]) -> list[float]:
    return [round(each / (max(values) or 1.0), 9) for each in values]


def _px4_rotors(read: _Reader, count: int) -> tuple[Entry, ...]:
    """PX4 normalises its mixer, so CT and KM only say how the rotors compare. Its axes are forward, right and down."""
    own = [{ending: read.of_rotor(index, ending) for ending in _OF_A_ROTOR} for index in range(count)]
    thrusts = _over_the_largest([each["CT"] for each in own])
    torques = _over_the_largest([abs(each["CT"] * each["KM"]) for each in own])
    return tuple(
        Entry(
            position=Vec3(each["PX"], 0.0 - each["PY"], 0.0 - each["PZ"]),
            spin="cw" if each["KM"] < 0.0 else "ccw",
            axis=Vec3(each["AX"], 0.0 - each["AY"], 0.0 - each["AZ"]),
            thrust_gain=thrust,
            torque_gain=torque,
        )
        for each, thrust, torque in zip(own, thrusts, torques, strict=True)
    )


def _px4_count(dump: Dump, read: _Reader) -> int:
    """Without CA_ROTOR_COUNT, the last rotor is the last that has a place."""
    if "CA_ROTOR_COUNT" in dump.rows:
        return read.whole("CA_ROTOR_COUNT", most=MOST_ROTORS)
    placed = [index for index in range(MOST_ROTORS) if any(read.of_rotor(index, x) for x in ("PX", "PY"))]
    return max(placed, default=-1) + 1


def described_by(dump: Dump) -> Described | None:
    """Return what a file says of its vehicle's rotors, if anything."""
    read = _Reader(dump)
    if frame_class := read.whole("FRAME_CLASS"):
        if frame_class not in _ARDUPILOT:
            return read.other_vehicle("FRAME_CLASS")
        otherwise, frames = _ARDUPILOT[frame_class]
        return read.described(frames.get(read.whole("FRAME_TYPE", 1), otherwise))
    if read.whole("CA_AIRFRAME") not in _ONLY_ROTORS:
        return read.other_vehicle("CA_AIRFRAME")
    if count := _px4_count(dump, read):
        return read.described(_px4_rotors(read, count))
    found = _BY_AUTOSTART.get(read.whole("SYS_AUTOSTART") // 1000) or _BY_MAV_TYPE.get(read.whole("MAV_TYPE"))
    return read.described(found) if found else None


def rows_read(dump: Dump) -> dict[str, Row]:
    found = described_by(dump)
    return found.rows if found else {}
