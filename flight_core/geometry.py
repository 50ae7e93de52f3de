"""Where a multirotor's rotors are: the standard frames, and the keys `frame`, `rotors` and `center_of_mass`."""

import math
import reprlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from flight_core.errors import InputError, known
from flight_core.parameters import Parameter, Values, fixed
from flight_core.rotors import FEWEST_ROTORS, MOST_ROTORS
from flight_core.signals import Rotors
from flight_core.vector import UP, ZERO, Vec3, norm, scale, sub

QUAD_X, LISTED = "quad_x", "listed"
FRAMES = {
    QUAD_X: "45a -135a -45c 135c",
    "quad_plus": "90a -90a 0c 180c",
    "hexa_x": "90c -90a -30c 150a 30a -150c",
    "hexa_plus": "0c 180a -120c 60a -60a 120c",
    "octo_x": "22.5c -157.5c 67.5a 157.5a -22.5a -112.5a -67.5c 112.5c",
    "octo_plus": "0c 180c 45a 135a -45a -135a -90c 90c",
    "deca_x": "18a 54c 90a 126c 162a -162c -126a -90c -54a -18c",
    "deca_plus": "0a 36c 72a 108c 144a 180c -144a -108c -72a -36c",
    "y6": "60c 60A 180c 180A -60c -60A",
    "x8": "45a -45c -135a 135c -45A 45C 135A -135C",
    "x8_plus": "0a -90c 180a 90c -90A 0C 90A 180C",
    "x12": "30a 30C 90c 90A 150a 150C -150c -150A -90a -90C -30c -30A",
    "x12_plus": "0a 0C 60c 60A 120a 120C 180c 180A -120a -120C -60c -60A",
    "quad_h": "45c -135c -45a 135a",
    "quad_plus_reversed": "90c -90c 0a 180a",
    "quad_betaflight": "135c 45a -135a -45c",
    "quad_betaflight_reversed": "135a 45c -135c -45a",
    "quad_dji": "45a -45c -135a 135c",
    "quad_clockwise": "45a 135c -135a -45c",
    "hexa_dji": "30a -30c -90a -150c 150a 90c",
    "hexa_clockwise": "30a 90c 150a -150c -90a -30c",
    "octo_dji": "22.5a -22.5c -67.5a -112.5c -157.5a 157.5c 112.5a 67.5c",
    "octo_clockwise": "22.5a 67.5c 112.5a 157.5c -157.5a -112.5c -67.5a -22.5c",
    "y6_a": "60A -60c -60A 180C 60c 180a",
    "y6_firefly": "180a 60a -60a 180C 60C -60C",
    "x8_h": "45c -45a -135c 135a -45C 45A 135C -135A",
    "x8_clockwise": "45a 45C 135c 135A -135a -135C -45c -45A",
    "x8_betaflight": "135c 45a -135a -45c 135A 45C -135C -45A",
    "x8_betaflight_reversed": "135a 45c -135c -45a 135C 45A -135A -45C",
}
"""Each rotor in the motor order of PX4 and ArduPilot: its bearing in degrees clockwise from the nose, and `a` for
anticlockwise from above or `c` for clockwise. A capital marks the lower rotor of a coaxial pair."""
SPINS = {"ccw": 1.0, "cw": -1.0}

_LOWER_THRUST, _PAIR_HEIGHT = 0.8, 0.1
"""A lower rotor's share of the upper one's thrust, and how many arms each is above or below the arm (estimates)."""
_MOST_CANT_DEG = 60.0
_SAME_WITHIN = 0.01
_NUMBERS = {
    each.name: each
    for each in (
        fixed("position", ZERO, "m", -10.0, 10.0, "Forward, left and up from the centre of mass"),
        fixed("axis", UP, "", -100.0, 100.0, "The direction of its thrust, of any length"),
        fixed("thrust_gain", 1.0, "", 0.1, 10.0, "Factor on its thrust at any speed"),
        fixed("torque_gain", 1.0, "", 0.0, 10.0, "Factor on the torque that turns it at any speed"),
    )
}


class Rotor(NamedTuple):
    position: Vec3
    spin: float
    """1 for anticlockwise about its axis, or -1."""
    axis: Vec3 = UP
    thrust_gain: float = 1.0
    torque_gain: float = 1.0


class Entry(dict[str, Any]):
    """One entry of `rotors`. It stays a mapping, so that a run's files hold it as a vehicle file does."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self.items()))


def _checked_entry(given: object) -> Entry:
    if not isinstance(given, Mapping):
        raise InputError(f"a rotor is a mapping such as {{position: [0.2, 0.2, 0], spin: cw}}, not {given!r:.80}")
    own = {known(key, [*_NUMBERS, "spin"], "key"): value for key, value in given.items() if value is not None}
    if missing := [key for key in ("position", "spin") if key not in own]:
        raise InputError(f"`{missing[0]}` is missing; each rotor needs `position`, and `spin` as cw or ccw")
    numbers: dict[str, Any] = {key: each.check(own.get(key, each.default)) for key, each in _NUMBERS.items()}
    if not numbers["axis"].z > max(math.cos(math.radians(_MOST_CANT_DEG)) * norm(numbers["axis"]), 1e-6):
        raise InputError(f"axis must be within {_MOST_CANT_DEG:g}° of [0, 0, 1], which is up, not {own['axis']}")
    changed = {key: value for key, value in numbers.items() if value != _NUMBERS[key].default}
    return Entry({"position": numbers["position"], "spin": known(own["spin"], SPINS, "spin")} | changed)


class _Frame(Parameter):
    def check(self, value: object) -> Any:
        return known(value, [*FRAMES, LISTED], self.name)

    @property
    def json_schema(self) -> dict[str, Any]:
        return {"enum": [*FRAMES, LISTED]}


class _Rotors(Parameter):
    def check(self, value: object) -> Any:
        if not isinstance(value, list | tuple):
            raise InputError(f"rotors must be a list of {{position: [x, y, z], spin: cw}}, not {reprlib.repr(value)}")
        if value and not self.low <= len(value) <= self.high:
            raise InputError(f"there are {len(value):,} rotors; a multirotor needs from {self.low} to {self.high}")
        entries = []
        for index, entry in enumerate(value):
            try:
                entries.append(_checked_entry(entry))
            except InputError as error:
                raise InputError(f"rotors[{index}]: {error}") from None
        return tuple(entries)

    @property
    def json_schema(self) -> dict[str, Any]:
        keys: dict[str, Any] = {"spin": {"description": "As seen from above", "enum": list(SPINS)}}
        for name, each in _NUMBERS.items():
            number = {"type": "number", "minimum": each.low, "maximum": each.high}
            three = {"type": "array", "items": number, "minItems": 3, "maxItems": 3}
            keys[name] = {"description": each.meaning, **(three if isinstance(each.default, Vec3) else number)}
        rotor = {"type": "object", "properties": keys, "required": ["position", "spin"], "additionalProperties": False}
        return {"type": "array", "items": rotor, "maxItems": self.high}


FRAME = _Frame("frame", QUAD_X, "", 0, 0, "A standard frame's name, or `listed` for those in `rotors`", live=False)
ROTORS = _Rotors("rotors", (), "", FEWEST_ROTORS, MOST_ROTORS, "Each rotor's place, spin and axis", live=False)
CENTER = fixed("center_of_mass", ZERO, "m", -10.0, 10.0, "From the middle of the frame, or the origin of `rotors`")
PARAMETERS = (FRAME, ROTORS, CENTER)


def is_quad_x(values: Values) -> bool:
    """Return whether it is the symmetric quad X, whose kernels have the geometry built in."""
    return bool(values.get(FRAME.name, QUAD_X) == QUAD_X and values.get(CENTER.name, ZERO) == ZERO)


def _words(frame: str) -> list[str]:
    if frame == LISTED:
        raise InputError(f"the frame is `{LISTED}`, but `rotors` is empty; list them, or name a frame such as hexa_x")
    return FRAMES[frame].split()


def rotor_count(values: Values) -> int:
    return len(values.get(ROTORS.name) or _words(values.get(FRAME.name, QUAD_X)))


def _of_frame(frame: str, arm_m: float) -> list[Rotor]:
    words, found = _words(frame), []
    height_m = _PAIR_HEIGHT * arm_m * any(word[-1].isupper() for word in words)
    for word in words:
        bearing, is_lower = math.radians(float(word[:-1])), word[-1].isupper()
        forward, left = (arm_m * (round(x, 15) + 0.0) for x in (math.cos(bearing), -math.sin(bearing)))
        place = Vec3(forward, left, -height_m if is_lower else height_m)
        found.append(Rotor(place, 1.0 if word[-1] in "aA" else -1.0, UP, _LOWER_THRUST if is_lower else 1.0))
    return found


def _of_entry(entry: Entry) -> Rotor:
    rotor = Rotor(**entry)._replace(spin=SPINS[entry["spin"]])
    return rotor._replace(axis=scale(rotor.axis, 1.0 / norm(rotor.axis)))


@lru_cache(64)
def _placed(frame: str, listed: tuple[Entry, ...], arm_m: float, center: Vec3) -> tuple[Rotor, ...]:
    found = map(_of_entry, listed) if listed else _of_frame(frame, arm_m)
    return tuple(each._replace(position=sub(each.position, center)) for each in found)


def rotors_of(values: Values) -> tuple[Rotor, ...]:
    """Return a vehicle's rotors, placed from its centre of mass, with axes of length 1."""
    frame, listed, center = (values.get(each.name, each.default) for each in PARAMETERS)
    return _placed(frame, listed, values["arm_length"], center)


def reach(values: Values) -> float:
    """Return the distance from the centre of mass to the furthest rotor."""
    return max(norm(each.position) for each in rotors_of(values))


def mean_arm(listed: Sequence[Entry]) -> float:
    return math.fsum(math.hypot(*each["position"][:2]) for each in listed) / len(listed)


def frame_like(listed: Sequence[Entry]) -> str | None:
    """Return the standard frame that these rotors form to within 1 %, in this order, if any."""
    arm_m = mean_arm(listed)

    def alike(a: Rotor, b: Rotor) -> bool:
        gaps = (math.dist(a.position, b.position) / arm_m, math.dist(a.axis, b.axis), math.dist(a[3:], b[3:]))
        return a.spin == b.spin and max(gaps) <= _SAME_WITHIN

    own, frames = [*map(_of_entry, listed)], ((name, _of_frame(name, arm_m)) for name in FRAMES)
    return next((name for name, its in frames if len(its) == len(own) and all(map(alike, own, its))), None)


def described(values: Values) -> str:
    frame, count = values.get(FRAME.name, QUAD_X), rotor_count(values)
    off_centre = "" if values.get(CENTER.name, ZERO) == ZERO else " about an offset centre of mass"
    return (f"{count} listed rotors" if frame == LISTED else f"{count} rotors as {frame}") + off_centre


def rotor_names(values: Values) -> list[str]:
    """Return a label for each rotor."""
    if values.get(FRAME.name, QUAD_X) == QUAD_X:
        return [name.replace("_", " ") for name in Rotors._fields]
    return [f"rotor {index}" for index in range(rotor_count(values))]


def disc_radius(values: Values) -> float:
    """Return a radius to draw the rotors with: that of an x500's for its arm, or less where they would overlap."""
    places, arm_m = [each.position[:2] for each in rotors_of(values)], values["arm_length"]
    gaps = (math.dist(a, b) for a in places for b in places)
    return float(min([0.52 * arm_m, *(0.48 * gap for gap in gaps if gap > 0.1 * arm_m)]))
