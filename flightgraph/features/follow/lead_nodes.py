"""Follow's blocks and topics, which a quadrotor with a `follow` key adds to its own."""

import math

import numpy as np

from drone_control.follow import gimbal, judge, node
from drone_control.follow.leads.course import gaps, lead_block
from drone_control.follow.leads.link import Link, Window, link_block
from drone_control.follow.leads.paths import PATHS, Shape
from flightgraph.features.follow.lead_config import KEY, Following
from flightgraph.features.follow.live import receiver_block
from flightgraph.features.follow.sources import Member, Recorded, Topic, Udp
from flightgraph.graph.wire import TRUTH, WORLD, Topics, Wire
from flightgraph.scenario.model import Craft

LEAD_TRUTH, FIX = f"lead/{TRUTH}", "lead/fix"
STATUS, ESTIMATE, PATH, ERROR = "follow/status", "follow/lead", "follow/path", "follow/error"
_OFFSET = "follow/offset"
_INSTANT_S = 1e-6

TOPICS: Topics = {
    LEAD_TRUTH: (WORLD, "True state of a lead on a track or a path"),
    FIX: (WORLD, "A report of the lead, as it arrives; all NaN between reports"),
    "setpoint/follow": (WORLD, "Follow's velocity, acceleration and heading; no point while it does not fly"),
    STATUS: (WORLD, "Keys `follow`, `lead`, `sysid`, `jumps` and `reboots`"),
    ESTIMATE: (WORLD, "Where the lead is thought to be now; NaN unless it is tracked"),
    _OFFSET: (WORLD, "The offset in use, given or captured: east, north, up, or in the lead's axes ahead, left, up"),
    PATH: (WORLD, "The path that the follower is commanded along"),
    ERROR: (WORLD, "From the true offset point to the true vehicle, m"),
    "gimbal/orientation": (WORLD, "The camera's attitude; it looks along its x axis"),
}


def _follows(craft: Craft) -> bool:
    return KEY in craft.extras


def _has_course(craft: Craft) -> bool:
    return _follows(craft) and craft.extras[KEY].course is not None


def _is_simulated(craft: Craft) -> bool:
    return _follows(craft) and craft.extras[KEY].link is not None


def lead_truth(following: Following) -> str:
    return f"/{following.source.name}/{TRUTH}" if isinstance(following.source, Member) else LEAD_TRUTH


def _silences(time_s: np.ndarray) -> list[Window]:
    """Return a track's gaps, and all that comes after its end."""
    broken = gaps(time_s)
    spans = zip(time_s[:-1][broken].tolist(), np.diff(time_s)[broken].tolist(), strict=True)
    return [Window(at + _INSTANT_S, lasting - _INSTANT_S) for at, lasting in (*spans, (float(time_s[-1]), math.inf))]


def _with_course(wire: Wire, craft: Craft) -> Wire:
    return wire._replace(block=lead_block(craft.extras[KEY].course))


def _with_link(wire: Wire, craft: Craft) -> Wire:
    following: Following = craft.extras[KEY]
    source, link = following.source, following.link
    if isinstance(source, Udp | Topic):
        return Wire(receiver_block(source, following.at, following.sysid), {"pace": TRUTH, "fix": FIX})
    assert link is not None
    if isinstance(source, Recorded) and following.log is None and following.course:
        link = link._replace(outages=(*link.outages, *_silences(following.course.time_s)))
    return Wire(link_block(link, following.sysid, following.log), {"truth": lead_truth(following), "fix": FIX})


def _with_lead(wire: Wire, craft: Craft) -> Wire:
    return wire._replace(topics={**wire.topics, "lead": lead_truth(craft.extras[KEY])})


_FOLLOW = {"state": "odom", "mode": "mode", "lead": ESTIMATE}

WIRES = (
    Wire(lead_block(PATHS["parked"].course(Shape())), {"truth": LEAD_TRUTH}, (), _has_course, _with_course),
    Wire(link_block(Link(), 1), {"truth": LEAD_TRUTH, "fix": FIX}, (), _follows, _with_link),
    Wire(
        node.BLOCK,
        {
            **_FOLLOW,
            "task": "mission/task",
            "fix": FIX,
            "setpoint": "setpoint/follow",
            "status": STATUS,
            "offset": _OFFSET,
            "path": PATH,
        },
        ("mode",),
        _follows,
    ),
    Wire(gimbal.BLOCK, {**_FOLLOW, "orientation": "gimbal/orientation"}, (), _follows),
    Wire(judge.BLOCK, {"truth": TRUTH, "offset": _OFFSET, "error": ERROR}, (), _is_simulated, _with_lead),
)
