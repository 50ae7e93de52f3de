"""A scenario's `follow` key: the lead, the link that it is heard over, and where its follower starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from drone_control.follow.leads.course import Course, course_of
from drone_control.follow.leads.link import Link, Window, places_in_flight
from drone_control.follow.leads.paths import PATHS
from drone_control.follow.leads.track import Track, pack
from drone_control.follow.motion import along_x, at_rest
from drone_control.follow.parameters import SYSID
from drone_control.follow.placement import offset_point, placement
from flight_core.errors import InputError
from flight_core.vector import ZERO, Vec3, norm
from flightgraph.base.document import MAX_BYTES, at
from flightgraph.features.follow.sources import (
    LeadKeys,
    Member,
    Recorded,
    Shipped,
    Source,
    Topic,
    Udp,
    allow,
    read_source,
)
from flightgraph.scenario.declare import Keys, about, given, read, within
from flightgraph.scenario.model import Craft
from flightgraph.scenario.world import At, For, Point, lasting, read_place

KEY = "follow"
MAX_WINDOWS = 1000
_PATH_START = Vec3(0.0, 0.0, 4.0)
_BEHIND = Vec3(-5.0, 0.0, 2.0)
"""Where a follower starts, in the lead's axes, that has neither a start nor an offset."""
_USUAL = Link()


class OutageKeys(Keys):
    at: At
    for_: For = None


class JumpKeys(OutageKeys, kw_only=True):
    offset: Annotated[Point, about("How far the positions are off")]


class LinkKeys(Keys):
    rate: Annotated[float, within(0.0, 50.0, "Hz", "Fixes a second; 0 sends a log's own")] | None = None
    latency: Annotated[float, within(0.0, 5.0, "s", "The delay of each fix")] = _USUAL.latency
    stated: Annotated[bool, about("Whether the follower is told that latency")] = _USUAL.stated
    jitter: Annotated[float, within(0.0, 2.0, "s", "σ of a further delay")] = _USUAL.jitter
    loss: Annotated[float, within(0.0, 1.0, "", "The chance that a fix is lost")] = _USUAL.loss
    noise: Annotated[float, within(0.0, 100.0, "m", "σ of the position")] = _USUAL.noise
    velocity_noise: Annotated[float, within(0.0, 20.0, "m/s", "σ of the velocity")] = _USUAL.velocity_noise
    heading_noise: Annotated[float, within(0.0, 90.0, "deg", "σ of the heading")] = _USUAL.heading_noise
    altitude_bias: Annotated[float, within(-1e3, 1e3, "m", "The error of the altitude")] = _USUAL.altitude_bias
    velocity: Annotated[bool, about("Whether fixes carry a velocity")] = _USUAL.velocity
    heading: Annotated[bool | None, about("Whether fixes carry a heading; by default all but GPX do")] = None
    outages: Annotated[list[OutageKeys], about("Times when the link is silent", most=MAX_WINDOWS)] = []
    jumps: Annotated[list[JumpKeys], about("Times when positions are off", most=MAX_WINDOWS)] = []

    def build(self) -> Link:
        outages = tuple(Window(each.at, lasting(each.for_)) for each in self.outages)
        jumps = tuple(Window(each.at, lasting(each.for_), 0.0, Vec3(*each.offset)) for each in self.jumps)
        return Link(**given(self))._replace(outages=outages, jumps=jumps)


class FollowKeys(LeadKeys):
    at: Annotated[Point | None, about("Where the lead's own origin is in the world")] = None
    sysid: Annotated[int, within(1, 255, "", "The lead's MAVLink system id")] | None = None
    link: Annotated[LinkKeys | None, about("The simulated radio link that carries its fixes")] = None


TYPE = Annotated[FollowKeys | str, about("A lead to keep an offset from")]


@dataclass(frozen=True)
class Following:
    source: Source
    keys: FollowKeys
    """The entry for a run, with its defaults spelled out and a file's track in it."""
    at: Vec3
    """Where the lead's own origin is in the world."""
    sysid: int
    link: Link | None
    """None for a lead that is outside the simulation."""
    takes_any_sysid: bool = False
    """Whether it has none of its own, and sends with the one that FOLL_SYSID asks for."""

    @cached_property
    def course(self) -> Course | None:
        if isinstance(self.source, Shipped):
            return PATHS[self.source.name].course(self.source.shape).moved(self.at)
        return course_of(self.source.track).moved(self.at) if isinstance(self.source, Recorded) else None

    @cached_property
    def log(self) -> Track | None:
        """The fixes that the link sends as they came."""
        if not isinstance(self.source, Recorded) or self.link is None or self.link.rate:
            return None
        track, (x, y, z) = self.source.track, self.at
        return track._replace(x=track.x + x, y=track.y + y, z=track.z + z, above_home=track.above_home + z)


def _link_for(source: Source, keys: LinkKeys) -> LinkKeys:
    """Return the link's keys with the defaults that depend on the lead."""
    track = source.track if isinstance(source, Recorded) else None
    was_sent = track is not None and track.was_sent
    defaults: dict[str, Any] = {"rate": 0.0 if was_sent else _USUAL.rate, "heading": was_sent or track is None}
    keys = LinkKeys(**defaults | given(keys))
    if not keys.rate and not was_sent:
        raise InputError("only a .tlog has fixes of its own to send at a rate of 0; give a rate such as 5")
    places_in_flight(keys.build(), None if keys.rate else track)
    return keys


def _following(keys: FollowKeys, folder: Path, members: Sequence[str], wanted_sysid: int) -> Following:
    source, sysid = read_source(keys, folder, members, keys.sysid or wanted_sysid)
    simulated = not isinstance(source, Udp | Topic)
    taken = ["link"] * simulated + ["at"] * (not isinstance(source, Member)) + ["sysid"] * (not isinstance(source, Udp))
    allow(keys, taken, ("link", "at", "sysid"))
    origin = Vec3(*keys.at or (_PATH_START if isinstance(source, Shipped) else ZERO))
    with at("link"):
        link = _link_for(source, keys.link or LinkKeys()) if simulated else None
    found: dict[str, Any] = {"link": link, "at": origin, "sysid": sysid or 1}
    settled = FollowKeys(**source.entries, **{key: found[key] for key in taken})
    was_sent = isinstance(source, Udp) or (isinstance(source, Recorded) and source.track.was_sent)
    return Following(source, settled, origin, sysid or 1, link.build() if link else None, not (keys.sysid or was_sent))


def _start(following: Following, values: Mapping[str, Any], fleet: Mapping[str, Craft]) -> Vec3:
    """Return the follower's offset point at the lead's start. A lead whose heading is not known yet faces east."""
    pose = [*following.at, 0.0] if following.course is None else following.course.poses[0].tolist()
    if isinstance(following.source, Member):
        pose = [*fleet[following.source.name].scene.start, 0.0]
    place = placement(values)
    if norm(place.offset) == 0.0:
        place = place._replace(offset=_BEHIND, turns=1.0)
    return offset_point(place, place.offset, at_rest(Vec3(*pose[:3])), at_rest(along_x(pose[3]))).position


def build(entry: FollowKeys | str, folder: Path) -> tuple[FollowKeys, Path]:
    """Keep the keys and their folder for `settle`, which knows the fleet and the parameters."""
    return read(FollowKeys, {"lead": entry}) if isinstance(entry, str) else entry, folder


def _settled(craft: Craft, fleet: dict[str, Craft], followers: tuple[str, ...]) -> Craft:
    """Return a follower with its lead and start. A lead that follows another is settled first, for its start."""
    if KEY not in craft.extras or isinstance(craft.extras[KEY], Following):
        return craft
    with at(f"fleet: {craft.name}: {KEY}" if craft.name else KEY):
        keys, folder = craft.extras[KEY]
        following = _following(keys, folder, [name for name in fleet if name], craft.values[SYSID.name])
        extras = {**craft.extras, KEY: following}
        if isinstance(following.source, Member):
            lead = following.source.name
            if lead in (*followers, craft.name):
                raise InputError(f"{lead} would follow itself; give `follow` to its followers alone")
            fleet[lead] = _settled(fleet[lead], fleet, (*followers, craft.name))
        start = craft.scene.start
        if derives_start := "start" not in craft.entries:
            start = read_place("its offset point", list(_start(following, craft.values, fleet)), craft.scene.bounds)
    derived = ("start",) * derives_start + (f"{KEY}.sysid",) * following.takes_any_sysid
    return replace(craft, extras=extras, derived_keys=derived, scene=craft.scene._replace(start=start))


def settle(crafts: Sequence[Craft]) -> list[Craft]:
    fleet = {craft.name: craft for craft in crafts}
    for name in fleet:
        fleet[name] = _settled(fleet[name], fleet, ())
    sources = [craft.extras[KEY].source for craft in fleet.values() if KEY in craft.extras]
    tracks = [source for source in sources if isinstance(source, Recorded)]
    if sum(len(each.track.x) for each in tracks) > 20_000 and (
        sum(len(pack(each.track)) for each in tracks) > 0.8 * MAX_BYTES
    ):
        raise InputError(f"{KEY}: the tracks would not fit in the run's scenario; choose less with `from` and `to`")
    return list(fleet.values())
