"""A scenario's `follow` key: the lead, the link that it is heard over, and where its follower starts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from drone_control.follow.leads.course import Course, course_of
from drone_control.follow.leads.link import Link, Window, places_in_flight
from drone_control.follow.leads.paths import PATHS
from drone_control.follow.leads.track import Track, pack
from drone_control.follow.motion import along_x, at_rest
from drone_control.follow.parameters import SYSID
from drone_control.follow.placement import offset_point, placement
from flight_core.errors import InputError
from flight_core.vector import ZERO, Vec3, norm
from flightgraph.base.document import MAX_BYTES, at, flag, items, mapping, number, vector, whole
from flightgraph.features.follow.sources import (
    OWN_KEYS,
    Member,
    Recorded,
    Shipped,
    Source,
    Topic,
    Udp,
    allow,
    read_source,
)
from flightgraph.scenario import world
from flightgraph.scenario.model import Craft

KEY = "follow"
MAX_WINDOWS = 1000
_PATH_START = Vec3(0.0, 0.0, 4.0)
_BEHIND = Vec3(-5.0, 0.0, 2.0)
"""Where a follower starts, in the lead's axes, that has neither a start nor an offset."""
_LINK_NUMBERS = {
    "rate": (0.0, 50.0, "Hz"),
    "latency": (0.0, 5.0, "s"),
    "jitter": (0.0, 2.0, "s"),
    "loss": (0.0, 1.0, ""),
    "noise": (0.0, 100.0, "m"),
    "velocity_noise": (0.0, 20.0, "m/s"),
    "heading_noise": (0.0, 90.0, "deg"),
    "altitude_bias": (-1e3, 1e3, "m"),
}


@dataclass(frozen=True)
class Following:
    source: Source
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


def _window(entry: object, jumps: bool) -> Window:
    entries = mapping(entry, ("at", "for", *["offset"] * jumps), ("at", *["offset"] * jumps))
    start_s = world.seconds("at", entries["at"])
    lasting_s = world.seconds("for", entries["for"]) if "for" in entries else math.inf
    return Window(start_s, lasting_s, float(not jumps), vector("offset", entries["offset"]) if jumps else ZERO)


def _describe_window(window: Window) -> dict[str, Any]:
    lasting = {"for": window.lasting_s} if math.isfinite(window.lasting_s) else {}
    return {"at": window.start_s, **lasting, **({} if window.silent else {"offset": window.offset})}


def _read_link(entry: object, source: Source) -> Link:
    entries, track = mapping(entry, Link._fields), source.track if isinstance(source, Recorded) else None
    was_sent = track is not None and track.was_sent
    given: dict[str, Any] = {"rate": 0.0} if was_sent else {"heading": track is None}
    for key, value in entries.items():
        if key in _LINK_NUMBERS:
            given[key] = number(key, value, *_LINK_NUMBERS[key])
        elif key in ("outages", "jumps"):
            given[key] = tuple(items(key, value, MAX_WINDOWS, lambda each, key=key: _window(each, key == "jumps")))  # type: ignore[misc]
        else:
            given[key] = flag(key, value)
    link = Link(**given)
    if not link.rate and not was_sent:
        raise InputError("only a .tlog has fixes of its own to send at a rate of 0; give a rate such as 5")
    places_in_flight(link, None if link.rate else track)
    return link


def _following(entries: dict[str, Any], folder: Path, members: Sequence[str], wanted_sysid: int) -> Following:
    sysid = whole("sysid", entries["sysid"], 1, 255) if "sysid" in entries else wanted_sysid
    source, sysid = read_source(entries, folder, members, sysid)
    simulated = not isinstance(source, Udp | Topic)
    keys = ["link"] * simulated + ["at"] * (not isinstance(source, Member)) + ["sysid"] * (not isinstance(source, Udp))
    allow(entries, keys, ("link", "at", "sysid"))
    origin = vector("at", entries.get("at", _PATH_START if isinstance(source, Shipped) else ZERO))
    with at("link"):
        link = _read_link(entries.get("link", {}), source) if simulated else None
    was_sent = isinstance(source, Udp) or (isinstance(source, Recorded) and source.track.was_sent)
    return Following(source, origin, sysid or 1, link, "sysid" not in entries and not was_sent)


def _start(following: Following, values: Mapping[str, Any], fleet: Mapping[str, Craft]) -> Vec3:
    """The offset point of the lead where it starts. One whose heading is not known yet faces east."""
    pose = [*following.at, 0.0] if following.course is None else following.course.poses[0].tolist()
    if isinstance(following.source, Member):
        pose = [*fleet[following.source.name].scene.start, 0.0]
    place = placement(values)
    if norm(place.offset) == 0.0:
        place = place._replace(offset=_BEHIND, turns=1.0)
    return offset_point(place, place.offset, at_rest(Vec3(*pose[:3])), at_rest(along_x(pose[3]))).position


def read(entry: Any, folder: Path) -> tuple[dict[str, Any], Path]:
    """Read the keys only. The rest needs the fleet and the parameters, and is done by `settle`."""
    keys = ("lead", "link", "at", "sysid", *OWN_KEYS)
    return mapping({"lead": entry} if isinstance(entry, str) else entry, keys, ["lead"]), folder


def _settled(craft: Craft, fleet: dict[str, Craft], followers: tuple[str, ...]) -> Craft:
    """A lead that follows another is settled first, since its start may depend on that."""
    if KEY not in craft.extras or isinstance(craft.extras[KEY], Following):
        return craft
    with at(f"fleet: {craft.name}: {KEY}" if craft.name else KEY):
        entries, folder = craft.extras[KEY]
        following = _following(entries, folder, [name for name in fleet if name], craft.values[SYSID.name])
        extras = {**craft.extras, KEY: following}
        if isinstance(following.source, Member):
            lead = following.source.name
            if lead in (*followers, craft.name):
                raise InputError(f"{lead} would follow itself; give `follow` to its followers alone")
            fleet[lead] = _settled(fleet[lead], fleet, (*followers, craft.name))
        start = craft.scene.start
        if derives_start := "start" not in craft.entries:
            start = world.read_place(
                "its offset point", list(_start(following, craft.values, fleet)), craft.scene.bounds
            )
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


def describe(following: Following) -> dict[str, Any]:
    entries = following.source.entries
    if not isinstance(following.source, Member):
        entries["at"] = following.at
    if not isinstance(following.source, Udp):
        entries["sysid"] = following.sysid
    if link := following.link:
        windows = {key: [*map(_describe_window, getattr(link, key))] for key in ("outages", "jumps")}
        entries["link"] = link._asdict() | windows
    return entries
