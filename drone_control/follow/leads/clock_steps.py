"""Takes the steps of a ground station's clock, as when it is set over the network, out of a log's times.

A step shifts the least delay between the sender's stamps and the log's times for good, where a slow link does so for
a while. The sender's own clock shifts it too, by a reboot or by being set, but then its stamps are what jumps.
"""

import numpy as np

_LEAST_STEP_S = 0.25
_JITTERS = 8.0
"""A step is also this many times the median change of delay from fix to fix."""
_HOUR_S = 3600.0
_WINDOW_S = 20.0
"""A longer delay than this would pass for a step."""
_USUAL_S = 3.0
"""Stamps that are this far apart, or three times their median, have not jumped."""


def _is_a_step(heard_s: float, stamped_s: float, stamp_s: float, usual_s: float) -> bool:
    """Return whether the log's clock stepped in an interval of these two lengths, which ends at that stamp."""
    if stamped_s <= usual_s:
        return stamped_s >= 0.0
    if heard_s > stamped_s:  # A gap, in which the sender may have rebooted if its new uptime fits into it.
        return stamp_s > heard_s or heard_s > stamped_s + _HOUR_S
    return stamped_s < _HOUR_S and not 0.0 <= heard_s <= usual_s  # Without a gap, it was the sender that was set.


def without_steps(arrival_s: np.ndarray, stamp_s: np.ndarray) -> tuple[np.ndarray, int]:
    """The times of arrival as a steady clock would have had them, and how many steps there were."""
    heard_s, stamped_s = np.diff(arrival_s), np.diff(stamp_s)
    if not (heard_s > 0.0).any():
        return arrival_s, 0
    median_s = float(np.median(heard_s[heard_s > 0.0]))
    usual_s, window = max(_USUAL_S, 3.0 * median_s), int(np.clip(_WINDOW_S / median_s, 5, 1000))
    backwards = heard_s < -_LEAST_STEP_S
    # Where the stamps say nothing, only a step back shows.
    unknown = np.isnan(stamped_s) | (backwards & ((stamped_s < 0.0) | (stamped_s >= _HOUR_S)))
    stamped_s = np.where(unknown, np.where(backwards, median_s, heard_s), stamped_s)
    slips_s = heard_s - stamped_s
    least_s = max(_LEAST_STEP_S, _JITTERS * float(np.median(np.abs(slips_s))))
    delay_s = np.append(0.0, np.cumsum(slips_s))
    drops = np.append(np.flatnonzero(backwards | ((stamped_s > usual_s) & (slips_s < -usual_s))) + 1, len(delay_s))
    steps_s, start = np.zeros(len(delay_s)), 0
    for row in (np.flatnonzero(np.abs(slips_s) > least_s) + 1).tolist():
        before_s = delay_s[max(start, row - window) : row].min()
        after_s = delay_s[row : min(row + window, drops[np.searchsorted(drops, row, "right")])].min()
        shift_s, slip_s = after_s - before_s, slips_s[row - 1]
        is_late_end = slip_s > 0.0 and row + 3 > len(delay_s)
        # The shift must be made here: the fix before a step, or after it, may itself be late.
        if abs(shift_s) > least_s and slip_s / shift_s > 0.5 and not is_late_end:
            start = row
            if _is_a_step(heard_s[row - 1], stamped_s[row - 1], stamp_s[row], usual_s):
                steps_s[row] = shift_s
    return arrival_s - np.cumsum(steps_s), int(np.count_nonzero(steps_s))
