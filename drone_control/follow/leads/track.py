"""A recorded lead, in local metres, and the text in which a resolved scenario carries it."""

import base64
import binascii
import zlib
from typing import NamedTuple

import numpy as np

from flight_core.errors import InputError
from flight_core.geodesy import Origin, to_local
from flight_core.scene import WORLD_M

MAX_FIXES = 100_000
"""The most fixes in the part of a track that is flown. A file may have more."""
_STEPS_PER_UNIT = 1000.0
_UNSET = -(2**60)


class Track(NamedTuple):
    """A column for each field, and a row for each fix in the order of arrival. NaN is what a fix lacks."""

    time_s: np.ndarray
    """When it was taken. Unset if it is repeated or overtaken, and so no part of the true path."""
    x: np.ndarray
    y: np.ndarray
    above_home: np.ndarray
    arrival_s: np.ndarray
    """Unset throughout if the file does not say how its fixes were sent; so are the columns below."""
    stamp_s: np.ndarray
    z: np.ndarray
    vx: np.ndarray
    vy: np.ndarray
    vz: np.ndarray
    yaw: np.ndarray

    @property
    def was_sent(self) -> bool:
        return bool(np.isfinite(self.arrival_s).all())

    @property
    def length_s(self) -> float:
        return float(np.nanmax(self.time_s))

    def rows(self, chosen: np.ndarray) -> "Track":
        return Track(*(column[chosen] for column in self))


def is_fix(latitude_deg: float, longitude_deg: float) -> bool:
    """A receiver without a fix reports zeros."""
    return abs(latitude_deg) <= 90.0 and abs(longitude_deg) <= 180.0 and (latitude_deg, longitude_deg) != (0.0, 0.0)


def east_and_north(latitude_deg: np.ndarray, longitude_deg: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each fix's metres east and north of the first. One on the far side of the Earth is infinitely far."""
    east, north = to_local(Origin(latitude_deg[0], longitude_deg[0]), latitude_deg, longitude_deg)
    return np.nan_to_num(east, nan=np.inf), np.nan_to_num(north, nan=np.inf)


def _checked(track: Track) -> Track:
    path = track.rows(np.isfinite(track.time_s))
    if len(path.time_s) < 2 or path.time_s[0] != 0.0 or (np.diff(path.time_s) <= 0.0).any():
        raise InputError("a track needs at least two fixes at different times")
    if not (near := np.abs([path.x, path.y, path.above_home]).max(axis=0) <= WORLD_M).all():
        raise InputError(
            f"the fix {path.time_s[near.argmin()]:.0f} s in is over {WORLD_M / 1e3:g} km from the first; "
            "choose a part without it with `from` and `to`"
        )
    return track


def _steps(track: Track) -> np.ndarray:
    table = np.clip(np.array(track), -1e14, 1e14)
    return np.where(np.isnan(table), _UNSET, np.rint(np.nan_to_num(table) * _STEPS_PER_UNIT).astype("<i8"))


def _from_steps(steps: np.ndarray) -> Track:
    return Track(*np.where(steps == _UNSET, np.nan, steps / _STEPS_PER_UNIT))


def part(track: Track, from_s: float, to_s: float) -> Track:
    """The fixes of that span, timed and placed from the first of them, and rounded as `pack` will."""
    inside = np.flatnonzero((track.time_s >= from_s) & (track.time_s <= to_s))
    if len(inside) < 2:
        raise InputError(
            f"the track lasts {track.length_s:.0f} s and has {len(inside)} fixes to fly, where it needs 2; "
            "check the file, `from` and `to`"
        )
    track = track.rows(np.arange(inside[0], inside[-1] + 1))
    if len(track.x) > MAX_FIXES:
        raise InputError(f"the track has {len(track.x):,} fixes; choose at most {MAX_FIXES:,} with `from` and `to`")
    start_s = track.time_s[0]
    with np.errstate(invalid="ignore"):
        track = track._replace(
            time_s=track.time_s - start_s,
            arrival_s=track.arrival_s - start_s,
            x=track.x - track.x[0],
            y=track.y - track.y[0],
            above_home=track.above_home - (0.0 if track.was_sent else track.above_home[0]),
        )
    track = _from_steps(_steps(track))
    latest_s = np.fmax.accumulate(track.time_s)
    return _checked(track._replace(time_s=np.where(np.diff(latest_s, prepend=-1.0) > 0.0, track.time_s, np.nan)))


def pack(track: Track) -> str:
    """Each column's differences in thousandths, as 64-bit integers a byte plane at a time, deflated, in Base64."""
    differences = np.diff(_steps(track), prepend=0).astype("<i8")
    folded = (differences << 1) ^ (differences >> 63)  # Small numbers of either sign get empty high bytes.
    planes = folded.reshape(-1, 1).view(np.uint8).T
    return base64.b64encode(zlib.compress(planes.tobytes())).decode()


def unpack(text: object) -> Track:
    try:
        inflater = zlib.decompressobj()
        data = inflater.decompress(base64.b64decode(str(text), validate=True), 8 * len(Track._fields) * MAX_FIXES + 1)
        planes = np.frombuffer(data if inflater.eof else b"?", np.uint8).reshape(8, -1)
        folded = np.ascontiguousarray(planes.T).view("<u8").reshape(len(Track._fields), -1)
    except (binascii.Error, zlib.error, ValueError):
        raise InputError("`track` is damaged; name the track's file as `lead` instead") from None
    return _checked(_from_steps(np.cumsum((folded >> 1).astype("<i8") ^ -(folded & 1).astype("<i8"), axis=1)))
