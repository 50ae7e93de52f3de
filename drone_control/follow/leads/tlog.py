"""Reads one sender's fixes from a ground station's telemetry log, with their own stamps and times of arrival.

The log is a row of MAVLink frames, each after the time when it was heard, in big-endian microseconds.
"""

import mmap
import re
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from drone_control.follow.clock import UNSET_CLOCK, synchronised
from drone_control.follow.leads.clock_steps import without_steps
from drone_control.follow.leads.mavlink import MESSAGES, Decoder, Report, sea_level
from drone_control.follow.leads.track import Track, east_and_north
from flight_core.errors import InputError

MAX_BYTES = 1_000_000_000
MAX_MESSAGES = 2_000_000
_HEADER = re.compile(rb"\xfe(?=\x1c...\x21|\x5d...\x90)|\xfd(?=.[\0\1]....[\x21\x90]\0\0)", re.DOTALL)
"""Matches the header of message 33 or 144, in MAVLink 1 and 2."""
_STAMP_BYTES, _CHECKSUM_BYTES = 8, 2
_OUT_OF_STEP_S = 60.0
_ENVELOPE_FIXES = 151
"""The quickest of this many neighbours counts as undelayed. That follows the drift between two clocks."""


def _messages(data: mmap.mmap, tally: Counter[str]) -> Iterator[tuple[float, Any]]:
    """Only the frames that may be fixes are decoded, so the rest cost little, and damage costs no more than itself."""
    from pymavlink.dialects.v20 import common  # Slow to import.

    starts = [found.start() for found in islice(_HEADER.finditer(data, _STAMP_BYTES), MAX_MESSAGES + 1)]
    if len(starts) > MAX_MESSAGES:
        raise InputError(f"it has over {MAX_MESSAGES:,} position messages; split it")
    parser = common.MAVLink(None)
    for start in starts:
        marker, length, flags = data[start : start + 3]
        if marker == common.PROTOCOL_MARKER_V1:
            length += common.HEADER_LEN_V1
        else:
            length += common.HEADER_LEN_V2 + common.MAVLINK_SIGNATURE_BLOCK_LEN * (flags & common.MAVLINK_IFLAG_SIGNED)
        try:
            message = parser.decode(bytearray(data[start : start + length + _CHECKSUM_BYTES]))
        except common.MAVError:
            tally["damaged messages"] += 1
            continue
        yield int.from_bytes(data[start - _STAMP_BYTES : start], "big") * 1e-6, message


def _reports(path: Path, tally: Counter[str]) -> Iterator[tuple[float, Report]]:
    if not path.stat().st_size:
        return
    decoder = Decoder()
    with path.open("rb") as file:
        for heard_s, message in _messages(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), tally):
            if report := decoder.report(message, heard_s):
                yield heard_s, report
            else:
                tally["messages without a fix, or beside a FOLLOW_TARGET"] += 1


def _in_step(heard_s: np.ndarray) -> np.ndarray:
    """Mark the times that are near their neighbours'. The log's times have no checksum."""
    from scipy.ndimage import median_filter

    return np.asarray(np.abs(heard_s - median_filter(heard_s, 5, mode="mirror")) < _OUT_OF_STEP_S)


def _times_taken(arrival_s: np.ndarray, stamp_s: np.ndarray) -> np.ndarray:
    """Return when each fix was taken by the log's clock, or NaN for one that is repeated or overtaken."""
    from scipy.ndimage import minimum_filter1d, uniform_filter1d

    stamp_s = np.where(np.isnan(stamp_s), arrival_s, stamp_s)
    clock, boots = UNSET_CLOCK, np.full(len(stamp_s), -1.0)
    for row, (stamp, arrival) in enumerate(zip(stamp_s.tolist(), arrival_s.tolist(), strict=True)):
        clock, quickest_s = synchronised(clock, stamp, arrival)
        boots[row] = clock.reboots if quickest_s == quickest_s else -1.0
    taken_s, timely = np.full(len(stamp_s), np.nan), np.flatnonzero(boots >= 0.0)
    offset_s = arrival_s - stamp_s
    # A clock that is set forward, as when GPS time arrives, starts a new span as a reboot does.
    breaks = (np.diff(boots[timely]) > 0.0) | (np.diff(offset_s[timely]) < -5.0)
    for rows in np.split(timely, np.flatnonzero(breaks) + 1):
        least_s = minimum_filter1d(offset_s[rows] - offset_s[rows[0]], _ENVELOPE_FIXES)
        taken_s[rows] = stamp_s[rows] + offset_s[rows[0]] + uniform_filter1d(least_s, _ENVELOPE_FIXES)
    return taken_s


def read_tlog(path: Path, sysid: int, tally: Counter[str] | None = None) -> tuple[int, Track]:
    """Return a sender's id and track. `sysid` 0 takes the first that has a fix. `tally` counts what is left out."""
    numbers, senders, tally = array("d"), {}, Counter() if tally is None else tally
    for heard_s, report in _reports(path, tally):
        senders[report.sysid] = True
        if report.sysid == (sysid := sysid or report.sysid):
            numbers.extend((heard_s, *report[1:6], sea_level(report), *report.velocity, report.yaw))
        else:
            tally["fixes of other senders"] += 1
    if not senders:
        raise InputError(f"it has no {' or '.join(MESSAGES)} with a GPS fix; give a ground station's telemetry log")
    if not numbers:
        raise InputError(f"it has no fix from system {sysid}; set FOLL_SYSID to 0 or to one of {list(senders)}")
    table = np.reshape(numbers, (-1, 11))
    if (in_step := _in_step(table[:, 0])).mean() < 0.5:
        raise InputError("its messages lack the times when they were heard; give a ground station's telemetry log")
    arrival_s, stamp_s, latitude, longitude, above_sea, above_home, ground, *motion = table[in_step].T
    tally["fixes with a damaged time"] += int((~in_step).sum())
    arrival_s, tally["steps of the ground station's clock"] = without_steps(arrival_s - arrival_s[0], stamp_s)
    arrival_s = np.maximum.accumulate(arrival_s)
    z = above_sea - next(iter(ground[np.isfinite(ground)]), 0.0)
    taken_s = _times_taken(arrival_s, stamp_s)
    tally["repeated or overtaken fixes"] += int(np.isnan(taken_s).sum())
    return sysid, Track(
        taken_s - taken_s[0],
        *east_and_north(latitude, longitude),
        np.where(np.isnan(above_home), z, above_home),
        arrival_s - taken_s[0],
        stamp_s,
        z,
        *motion,
    )
