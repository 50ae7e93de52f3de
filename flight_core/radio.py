"""A radio's channels, and the sticks and pots that `RC.ch.*` makes of them. NaN throughout means no signal."""

from typing import NamedTuple

from flight_core.parameters import Parameter, Values
from flight_core.scalar import NAN

CHANNELS = 16
POTS = 8
RECEIVERS = ("teacher", "student")
RC_STEP = 2.0 / 255.0
"""One 8-bit RC unit, on a stick that goes from -1 to 1."""


class Radio(NamedTuple):
    """Each channel from -1 to 1, in single precision."""

    ch1: float
    ch2: float
    ch3: float
    ch4: float
    ch5: float
    ch6: float
    ch7: float
    ch8: float
    ch9: float
    ch10: float
    ch11: float
    ch12: float
    ch13: float
    ch14: float
    ch15: float
    ch16: float


class Sticks(NamedTuple):
    """Mode 2: yaw and throttle are the left stick, roll and nick the right. 1 is right or top."""

    yaw: float
    throttle: float
    roll: float
    nick: float
    pot0: float
    pot1: float
    pot2: float
    pot3: float
    pot4: float
    pot5: float
    pot6: float
    pot7: float


class Link(NamedTuple):
    """Whose sticks fly, as an index of RECEIVERS."""

    receiver: float


NO_RADIO = Radio(*[NAN] * CHANNELS)
NO_STICKS = Sticks(*[NAN] * len(Sticks._fields))
FIRST_POT = Sticks._fields.index("pot0")

# ROS's joystick drivers count left as positive, so the two level axes are reversed.
_DEFAULT_CHANNELS = (-1, 2, -3, 4, 8, 7, 6, 5, 9, 10, 11, 12)
MAPPING = tuple(
    Parameter(f"RC.ch.{name}", channel, "", -CHANNELS, CHANNELS, f"Radio channel of {name}; negative reverses, 0 none")
    for name, channel in zip(Sticks._fields, _DEFAULT_CHANNELS, strict=True)
)


def channels_of(values: Values) -> tuple[int, ...]:
    return tuple(values[each.name] for each in MAPPING)


def is_heard(frame: Radio | Sticks) -> bool:
    return frame[0] == frame[0]


def sticks_of(radio: Radio, channels: tuple[int, ...]) -> Sticks:
    if not is_heard(radio):
        return NO_STICKS
    return Sticks(*[radio[n - 1] if n > 0 else 0.0 - radio[-n - 1] if n else 0.0 for n in channels])
