"""Follow's signals: a report of the lead, and what the follower makes of it."""

from typing import NamedTuple

from flight_core.scalar import NAN


class _Phases(NamedTuple):
    off: float = 0.0
    waiting: float = 1.0
    following: float = 2.0
    lost: float = 3.0
    too_far: float = 4.0
    returning: float = 5.0
    landing: float = 6.0


class _Contacts(NamedTuple):
    unseen: float = 0.0
    tracked: float = 1.0
    lost: float = 2.0


PHASE = _Phases()
CONTACT = _Contacts()
NAMES = {"follow": PHASE._fields, "lead": CONTACT._fields}


class FollowStatus(NamedTuple):
    follow: float
    """A PHASE. The last three have ended Follow, and stand until it is started again."""
    lead: float
    """A CONTACT, whether or not Follow is on."""
    sysid: float
    """The system id of the lead that is locked on; 0 before there is one."""
    jumps: float
    """How many times the lead's position has jumped."""
    reboots: float
    """How many times its clock has started again."""


class Fix(NamedTuple):
    """One report of a lead, in the world frame. What its sender left out is unset; between reports, all of it is."""

    sysid: float = NAN
    stamp_s: float = NAN
    """When the fix was taken, by the sender's clock."""
    latency_s: float = NAN
    """The delay that the link is known to add."""
    x: float = NAN
    y: float = NAN
    z: float = NAN
    """The height that follows from the lead's altitude above sea level."""
    above_home: float = NAN
    vx: float = NAN
    vy: float = NAN
    vz: float = NAN
    ax: float = NAN
    ay: float = NAN
    az: float = NAN
    yaw: float = NAN
    yaw_rate: float = NAN


NO_FIX = Fix()
