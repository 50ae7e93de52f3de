"""When a fix was taken, from its sender's stamp.

The offset between the two clocks is the least (arrival - stamp) of the last 10 to 20 s: the fix
that came quickest says most. A fix whose stamp is no later than the last one's is repeated or
overtaken, and is dropped. So is one that comes seconds late, unless a second follows it with a
later stamp and nothing timely between them: then the sender has rebooted.
"""

from typing import NamedTuple

from flight_core.scalar import NAN, is_finite, kernel, minimum, negate, where

_WINDOW_S = 10.0
_STALE_S = 3.0
_SLIP_S = 1.0
"""Two stale fixes come from one clock if their delays differ by less than this."""


class Clock(NamedTuple):
    stamp_s: float
    """The stamp of the last fix that was taken."""
    offset_s: float
    window_offset_s: float
    window_start_s: float
    stray_stamp_s: float
    """The stamp of the last fix, if that was stale."""
    stray_offset_s: float
    reboots: float


UNSET_CLOCK = Clock(NAN, NAN, NAN, NAN, NAN, NAN, 0.0)


@kernel
def synchronised(clock: Clock, stamp_s: float, now_s: float) -> tuple[Clock, float]:
    """Return the updated clock, and when the fix would have come with the least delay, or NaN to drop it."""
    offset_s = now_s - stamp_s
    stale = offset_s - clock.offset_s > _STALE_S
    rebooted = stale & (stamp_s > clock.stray_stamp_s) & (abs(offset_s - clock.stray_offset_s) < _SLIP_S)
    afresh = rebooted | negate(is_finite(clock.offset_s))
    timely = (stamp_s > clock.stamp_s) & negate(stale)

    least_s, turns = minimum(clock.window_offset_s, offset_s), now_s - clock.window_start_s >= _WINDOW_S
    taken = Clock(
        stamp_s,
        where(turns, least_s, minimum(clock.offset_s, offset_s)),
        where(turns, offset_s, least_s),
        where(turns, now_s, clock.window_start_s),
        NAN,
        NAN,
        clock.reboots,
    )
    fresh = Clock(stamp_s, offset_s, offset_s, now_s, NAN, NAN, clock.reboots + where(rebooted, 1.0, 0.0))
    stray = Clock(clock[0], clock[1], clock[2], clock[3], stamp_s, offset_s, clock.reboots)
    clock = where(afresh, fresh, where(timely, taken, where(stale, stray, clock)))
    return clock, where(afresh | timely, stamp_s + clock.offset_s, NAN)
