"""The frames that are inside the control loop, as kernels: every engine and the real bus run this one codec.

A payload is the frame's bytes as one little-endian number, which a double holds exactly. Where each
signal lies in it comes from the DBC.
"""

import math
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from flight_core.boat import Range
from flight_core.parameters import fixed
from flight_core.scalar import NAN, clip, is_finite, kernel, nearest_integer, single, where

DBC = Path(__file__).with_name("solar_boat.dbc")
REAR, LEFT, RIGHT, SPEED, STEERING, ATTITUDE, STATE = (
    "RearFoilCommand",
    "HeightLeft",
    "HeightRight",
    "Speed",
    "Steering",
    "Attitude",
    "State",
)
BITRATE = 1_000_000
"""The bit rate of the boat's bus, in bit/s."""
OPERATIONAL = 2.0
KM_H, FULL_STEERING = 3.6, 1000.0
INFINITY = math.inf

REAR_LITTLE = fixed("CAN_REAR_LITTLE", 0, "", 0, 1, "1 sends the rear foil's command little-endian")


@cache
def message(name: str) -> Any:
    """Return a frame's description from the DBC, as cantools gives it."""
    return _database().get_message_by_name(name)


@cache
def _database() -> Any:
    import cantools.database

    return cantools.database.load_string(DBC.read_text(encoding="ascii"), "dbc")


class Word(NamedTuple):
    """What each byte of a 16-bit signal is worth in the payload."""

    low: float
    high: float


class HeightLayout(NamedTuple):
    state: float
    range: Word


def _word(frame: str, name: str, swapped: bool = False) -> Word:
    signal = message(frame).get_signal_by_name(name)
    first = 256.0 ** (signal.start // 8)
    little = (signal.byte_order == "little_endian") != swapped
    return Word(first, 256.0 * first) if little else Word(256.0 * first, first)


@cache
def height_layout(frame: str) -> HeightLayout:
    return HeightLayout(_word(frame, "state").low, _word(frame, "range"))


def rear_layout(swapped: bool) -> Word:
    return _word(REAR, "pwm", swapped)


@kernel
def _quotient(whole: float, divisor: float) -> float:
    """Divide and round down. Exact for a divisor that is a power of two."""
    return nearest_integer((whole + 0.5) / divisor - 0.5)


@kernel
def _byte(payload: float, worth: float) -> float:
    return _quotient(payload, worth) - 256.0 * _quotient(payload, 256.0 * worth)


@kernel
def pack_word(word: Word, value: float) -> float:
    """Return a word's part of the payload, for the nearest value that 16 unsigned bits hold."""
    whole = nearest_integer(clip(value, 0.0, 65535.0))
    high = _quotient(whole, 256.0)
    return (whole - 256.0 * high) * word.low + high * word.high


@kernel
def unpack_word(word: Word, payload: float) -> float:
    return _byte(payload, word.low) + 256.0 * _byte(payload, word.high)


@kernel
def pack_height(layout: HeightLayout, reading: Range) -> float:
    """Return a height frame's payload. No echo is 0 mm. A sensor without a reading sends nothing, which is NaN."""
    millimetres = where(is_finite(reading.range), 1000.0 * reading.range, 0.0)
    payload = OPERATIONAL * layout.state + pack_word(layout.range, millimetres)
    return where(reading.range == reading.range, payload, NAN)


@kernel
def unpack_height(layout: HeightLayout, payload: float) -> Range:
    millimetres = unpack_word(layout.range, payload)
    metres = where(millimetres > 0.0, single(millimetres / 1000.0), INFINITY)
    return Range(where(_byte(payload, layout.state) == OPERATIONAL, metres, NAN))
