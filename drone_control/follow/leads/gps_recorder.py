"""Undoes two habits of GPS recorders: leaving out points that add little, and writing 0 for an unknown height."""

import numpy as np

from drone_control.follow.leads.course import gaps
from drone_control.follow.leads.track import MAX_FIXES, Track
from flight_core.errors import InputError

_FILLED_S = 2.5
"""Shorter than any gap."""
_LONGEST_SKIP_S = 30.0
_MOVING_M_S = 0.5
_LEAP_M, _CLIMB_M_S, _CLIMB_S = 5.0, 3.0, 5.0


def _is_habit(cases: np.ndarray, share: float) -> bool:
    return bool(cases.sum() >= 3 and share > 0.1)


def _skips(track: Track, ends_segment: np.ndarray) -> np.ndarray:
    """The intervals to fill. There are none at a fixed rate, where a long interval is a gap.

    The rate varies if many intervals are not the usual one, or if much of the way is covered in long ones.
    """
    intervals, long = np.diff(track.time_s), gaps(track.time_s)
    with np.errstate(invalid="ignore"):
        moving = np.hypot(np.diff(track.x), np.diff(track.y)) > _MOVING_M_S * intervals
    irregular = np.abs(intervals / np.median(intervals) - 1.0) > 0.25
    longest_s = max(_LONGEST_SKIP_S, 3.0 * float(np.quantile(intervals, 0.9, method="lower")))
    skipped = long & ~ends_segment & (intervals <= longest_s)
    if not _is_habit(irregular, irregular.mean()):
        skipped &= moving
        if not (skipped.any() and _is_habit(skipped, intervals[skipped].sum() / intervals[moving].sum())):
            return np.zeros_like(long)
    return np.asarray((intervals > _FILLED_S) & (skipped | ~long))


def filled(track: Track, ends_segment: np.ndarray, from_s: float, to_s: float) -> Track:
    """Return the track with the points that its recorder skipped in that span, so that only its gaps are silent."""
    from scipy.interpolate import PchipInterpolator

    time_s, places = track.time_s, np.array([track.x, track.y, track.above_home])
    if len(time_s) < 2:
        return track
    chosen = _skips(track, ends_segment) & (time_s[1:] > from_s) & (time_s[:-1] < to_s)
    if not chosen.any():
        return track
    starts_s, spans_s = time_s[:-1][chosen], np.diff(time_s)[chosen]
    if spans_s.sum() > _FILLED_S * MAX_FIXES:
        raise InputError(f"the track is too long; choose at most {_FILLED_S * MAX_FIXES:,.0f} s with `from` and `to`")
    added_s = [
        np.linspace(start_s, start_s + span_s, int(np.ceil(span_s / _FILLED_S)) + 1)[1:-1]
        for start_s, span_s in zip(starts_s, spans_s, strict=True)
    ]
    all_s = np.sort(np.concatenate([time_s, *added_s]))
    curve = PchipInterpolator(time_s, np.clip(places, -1e9, 1e9), axis=1)  # It never overshoots a corner.
    return Track(all_s, *curve(all_s), *np.full((7, len(all_s)), np.nan))


def unknown_heights(time_s: np.ndarray, height_m: np.ndarray) -> np.ndarray:
    """Mark the heights that are missing, and each run of zeros that the track leaps to or from."""
    unknown = ~np.isfinite(height_m)
    rows = np.flatnonzero(~unknown)
    time_s, height_m = time_s[rows], height_m[rows]
    zero, rises_m, intervals_s = height_m == 0.0, np.abs(np.diff(height_m)), np.diff(time_s)
    edges = zero[1:] != zero[:-1]
    rates_m_s = np.pad(np.where(edges, 0.0, rises_m / intervals_s), 1)
    nearby_m_s = np.maximum(rates_m_s[:-2], rates_m_s[2:])
    most_m = np.maximum(_LEAP_M, _CLIMB_M_S * np.minimum(intervals_s, _CLIMB_S) + 2.0 * nearby_m_s * intervals_s)
    leaps, runs = np.flatnonzero(edges & (rises_m > most_m)), np.append(0, np.cumsum(edges))[: len(rows)]
    unknown[rows] = zero & np.isin(runs, [runs[leaps], runs[leaps + 1]])
    return np.asarray(unknown)
