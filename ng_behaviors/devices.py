"""The outputs that actions drive, and their tables of melodies, patterns, schemes and sequences."""

import math
from typing import NamedTuple

from flight_core.geodesy import Origin, to_geographic
from flight_core.outputs import Lights, Ports, Servos, Sound, TrackPoint
from flight_core.quaternion import is_rotation, unrotate
from flight_core.signals import Event, Odometry, is_valid, unset
from flight_core.vector import UP

RATE_HZ = 50
_STEP_TICKS = 5
"""A note, and a step of a pattern or sequence, lasts 100 ms."""
_FIX_TICKS = 10
SHUTTER_S = 0.5
SERVO_RAD, CORRECTION_RAD = 0.5 * math.pi, 0.25 * math.pi
FULL = 127
GROUPS = 4
"""The number of light groups. Each has three lights: the red, green and blue of one arm."""

_TONES_HZ = {"-": 0.0, "c": 523.0, "e": 659.0, "g": 784.0, "C": 1047.0, "E": 1319.0, "G": 1568.0}
MELODIES = (
    *("-", "C", "C-C", "C-C-C", "CCCCC", "ceg", "gec", "cegC"),
    *("Cgec", "c-G", "G-c", "gCgC", "cc-cc", "CEGEC", "GG-cc-----", "GCGCGCGC"),
)
"""The melodies, in which a letter is a note and a dash a rest."""
DOUBLE_BEEP = 2
_SILENCE = Sound(-1.0, 0.0)


class Pattern(NamedTuple):
    name: str
    steps: str
    repeats: bool = True


PATTERNS = (
    Pattern("off", "0"),
    Pattern("slow blink", "1111100000"),
    Pattern("fast blink", "10"),
    Pattern("double flash", "1010000000"),
    Pattern("one pulse", "110", repeats=False),
    Pattern("SOS", "101010001110111011100010101000000"),
)


class Scheme(NamedTuple):
    name: str
    duties: tuple[int, ...]


_DARK, _RED, _GREEN, _BLUE, _WHITE = (0, 0, 0), (FULL, 0, 0), (0, FULL, 0), (0, 0, FULL), (FULL,) * 3
SCHEMES = (
    Scheme("dark", _DARK * GROUPS),
    Scheme("white", _WHITE * GROUPS),
    Scheme("green on the right, red on the left", _GREEN + _RED + _RED + _GREEN),
    Scheme("white in front, red behind", _WHITE + _RED + _WHITE + _RED),
    Scheme("red", _RED * GROUPS),
    Scheme("green", _GREEN * GROUPS),
    Scheme("blue", _BLUE * GROUPS),
)
"""The groups are in the order of the rotors."""


class LightSequence(NamedTuple):
    name: str
    steps: tuple[tuple[int, ...], ...]


SEQUENCES = (
    LightSequence("none: the duties that were set", ()),
    LightSequence("blink", (_WHITE,) * 5 + (_DARK,) * 5),
    LightSequence("strobe", (_WHITE, _DARK, _WHITE) + (_DARK,) * 7),
    LightSequence("red, green, blue", (_RED,) * 3 + (_GREEN,) * 3 + (_BLUE,) * 3),
    LightSequence("breathe", tuple((round(FULL * (1 - abs(step - 10) / 10)),) * 3 for step in range(20))),
)


class Devices:
    def __init__(self) -> None:
        self.tick = 0
        self.servos = [0.0] * len(Servos._fields)
        self.servo_mode = 1
        self.nick_correction = self.roll_correction = 0.0
        self.duties = [0.0] * len(Lights._fields)
        self.sequences = [0] * GROUPS
        self.tracking = False
        self.photos: list[Event] = []
        """The photos taken since they were last published."""
        self._ports = [("0", True, 0)] * len(Ports._fields)
        self._melody, self._melody_tick = -1, 0
        self._shots, self._shutter_tick = 0, 0
        self._fix: TrackPoint = unset(TrackPoint)

    def _step_since(self, tick: int) -> int:
        return (self.tick - tick) // _STEP_TICKS

    def _is_playing(self) -> bool:
        return self._melody >= 0 and self._step_since(self._melody_tick) < len(MELODIES[self._melody])

    def play(self, melody: int) -> None:
        """Start a melody, unless it is already playing."""
        if melody != self._melody or not self._is_playing():
            self._melody, self._melody_tick = melody, self.tick

    def set_port(self, port: int, steps: str, repeats: bool = True) -> None:
        """Play a pattern on a port, unless it is already playing."""
        playing, _, since = self._ports[port]
        if steps != playing or not (repeats or self._step_since(since) < len(steps)):
            self._ports[port] = steps, repeats, self.tick

    def shoot(self, sensed: Odometry) -> None:
        if self.tick >= self._shutter_tick:
            self._shots, self._shutter_tick = self._shots + 1, self.tick + round(SHUTTER_S * RATE_HZ)
            place = ((axis, f"{value:.3f}") for axis, value in sensed.position._asdict().items())
            self.photos.append(Event("photo", (("number", str(self._shots)), *place)))

    def servo_angles(self, sensed: Odometry) -> Servos:
        """Return the servos' angles. Positive nick points the camera down, and positive roll lowers its right side."""
        angles, nick, roll = list(self.servos), self.nick_correction, self.roll_correction
        if self.servo_mode == 1 and is_rotation(sensed.orientation):
            up = unrotate(sensed.orientation, UP)
            nick, roll = nick + math.atan2(up.x, math.sqrt(up.y * up.y + up.z * up.z)), roll - math.atan2(up.y, up.z)
        if self.servo_mode:
            angles[1] = min(max(angles[1] + nick, -SERVO_RAD), SERVO_RAD)
            angles[2] = min(max(angles[2] + roll, -SERVO_RAD), SERVO_RAD)
        return Servos(*angles)

    def lights(self) -> Lights:
        duties = self.duties[:]
        for group, sequence in enumerate(self.sequences):
            if sequence:
                steps = SEQUENCES[sequence].steps
                duties[3 * group : 3 * group + 3] = steps[self._step_since(0) % len(steps)]
        return Lights._make(map(float, duties))

    def _level(self, steps: str, repeats: bool, since: int) -> str:
        step = self._step_since(since)
        return steps[step % len(steps) if repeats else min(step, len(steps) - 1)]

    def ports(self) -> Ports:
        return Ports._make([float(port[0] if len(port[0]) == 1 else self._level(*port)) for port in self._ports])

    def sound(self) -> Sound:
        if not self._is_playing():
            return _SILENCE
        return Sound(float(self._melody), _TONES_HZ[MELODIES[self._melody][self._step_since(self._melody_tick)]])

    def track_point(self, sensed: Odometry, origin: Origin) -> TrackPoint:
        """Return the GPS track's fix, which is new five times a second."""
        if not (self.tracking and is_valid(sensed)):
            self._fix = unset(TrackPoint)
        elif self.tick % _FIX_TICKS == 0 or math.isnan(self._fix.latitude):
            east, north, height = sensed.position
            latitude, longitude = to_geographic(origin, east, north)
            self._fix = TrackPoint(float(latitude), float(longitude), height)
        return self._fix
