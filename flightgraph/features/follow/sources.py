"""The kinds of lead that a scenario can name, and the keys that each takes."""

import ipaddress
import math
import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from drone_control.follow.leads import gpx, tlog, track
from drone_control.follow.leads.paths import PATHS, Shape
from flight_core.errors import InputError, known
from flightgraph.base import filetypes
from flightgraph.base.document import at, number, ros_name, whole
from flightgraph.scenario.declare import Keys, Text, about, checked_later, given, within

_UDP = re.compile(r"udp(?:in)?(?::(?://)?(?:([^:]*):)?(\d{1,9}))?", re.IGNORECASE)
_TYPES = (filetypes.GPX, filetypes.TLOG)
_MAVLINK_PORT = 14550
_LATEST_S = 1e9
_FORMS = "a .gpx or .tlog file, udp:PORT, ros:/TOPIC, a member of the fleet"


class Shipped(NamedTuple):
    name: str
    shape: Shape

    @property
    def entries(self) -> dict[str, Any]:
        return {"lead": self.name, **{key: getattr(self.shape, key) for key in PATHS[self.name].keys}}


class Recorded(NamedTuple):
    name: str
    track: track.Track
    left_out: tuple[tuple[str, int], ...] = ()
    """What its file had that the track does not, and how many of each."""

    @property
    def entries(self) -> dict[str, Any]:
        return {"lead": {"name": self.name, "track": track.pack(self.track)}}


class Member(NamedTuple):
    name: str

    @property
    def entries(self) -> dict[str, Any]:
        return {"lead": self.name}


class Udp(NamedTuple):
    host: str
    port: int
    origin: tuple[float, ...]
    """Latitude, longitude and height above sea level; empty for those of the first fix."""

    @property
    def entries(self) -> dict[str, Any]:
        return {"lead": f"udp:{self.host}:{self.port}", **({"origin": self.origin} if self.origin else {})}


class Topic(NamedTuple):
    name: str

    @property
    def entries(self) -> dict[str, Any]:
        return {"lead": f"ros:{self.name}"}


Source = Shipped | Recorded | Member | Udp | Topic
_OWN_KEYS = ("size", "speed", "spin", "from", "to", "origin")
"""The keys that only some kinds of lead take."""
_Side = Annotated[float, within(2.0, 1e4, "m", called="size")]
_Sides = Annotated[tuple[_Side, ...], about(most=2)]
_Origin = Annotated[list[Annotated[float, within(-1e4, 1e4, called="each")]], about(most=3)]


class SavedTrack(Keys):
    name: Annotated[Text, about("The name of the track's file")]
    track: Annotated[Any, checked_later("Its fixes, as a run packs them", type="string")]


class LeadKeys(Keys):
    lead: Annotated[Text | SavedTrack, about(f"What to follow: {_FORMS}, or one of {', '.join(PATHS)}")]
    size: Annotated[_Side | _Sides | None, about("A shipped lap's extent: one number, or east and north")] = None
    speed: Annotated[float, within(0.01, 60.0, "m/s", "The speed along a shipped path")] | None = None
    spin: Annotated[float, within(-360.0, 360.0, "deg/s", "A parked lead's rate of turn")] | None = None
    from_: Annotated[float, within(0.0, _LATEST_S, "s", "Where in a file's track to start")] | None = None
    to: Annotated[float, within(0.0, _LATEST_S, "s", "Where in a file's track to end")] | None = None
    origin: Annotated[_Origin | None, about("For UDP, the origin's latitude, longitude and height")] = None


def allow(keys: LeadKeys, allowed: Sequence[str], among: Sequence[str] = _OWN_KEYS) -> None:
    """Refuse any key of `among` that is given and not allowed."""
    lead = "that a run has saved" if isinstance(keys.lead, SavedTrack) else keys.lead
    for key in among:
        if key in given(keys) and key not in allowed:
            raise InputError(f"`{key}` does not apply to the lead {lead}; remove it")


def _shipped(name: str, keys: LeadKeys) -> Shipped:
    allow(keys, PATHS[name].keys)
    size, speed, spin = PATHS[name].defaults
    sides = size if keys.size is None else (keys.size, keys.size) if isinstance(keys.size, float) else keys.size
    if len(sides) != 2:
        raise InputError("size must be one number or two, such as [40, 20]")
    return Shipped(name, Shape((sides[0], sides[1]), keys.speed or speed, spin if keys.spin is None else keys.spin))


def _udp(host: str | None, port: str | None, keys: LeadKeys) -> Udp:
    allow(keys, ["origin"])
    try:
        address = ipaddress.IPv4Address("127.0.0.1" if host in (None, "", "localhost") else host)
    except ValueError:
        raise InputError(f"{host!r} is no IPv4 address; give one of this machine's, or just udp:PORT") from None
    origin = keys.origin or []
    if origin and not (len(origin) == 3 and track.is_fix(*origin[:2])):
        raise InputError("origin must be [latitude, longitude, height above sea level], in degrees and metres")
    return Udp(str(address), whole("the port", int(port or _MAVLINK_PORT), 1, 65535), tuple(origin))


def _recorded(path: Path, keys: LeadKeys, sysid: int) -> tuple[Recorded, int]:
    allow(keys, ["from", "to"])
    from_s = keys.from_ or 0.0
    to_s = math.inf if keys.to is None else number("to", keys.to, from_s, _LATEST_S, "s")
    is_log = path.suffix.lower() == ".tlog"
    most_bytes = tlog.MAX_BYTES if is_log else gpx.MAX_BYTES
    tally: Counter[str] = Counter()
    with at(path), filetypes.expecting(path, "a track", *_TYPES):
        try:
            if path.stat().st_size > most_bytes or not path.is_file():
                raise InputError(f"it must be a file of at most {most_bytes // 10**6:,} MB")
            if is_log:
                sysid, whole_track = tlog.read_tlog(path, sysid, tally)
            else:
                whole_track = gpx.read_gpx(path, tally, from_s, to_s)
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}; check the path") from None
        return Recorded(path.name, track.part(whole_track, from_s, to_s), tuple((+tally).items())), sysid


def read_source(keys: LeadKeys, folder: Path, members: Sequence[str], sysid: int) -> tuple[Source, int]:
    """Return the lead, and its own system id or else `sysid`, which also picks a log's sender."""
    if isinstance(keys.lead, SavedTrack):
        with at("lead"):
            recorded = Recorded(keys.lead.name, track.unpack(keys.lead.track))
        allow(keys, [])
        return recorded, sysid
    lead = keys.lead.strip()
    path = folder / os.path.expanduser(lead)  # noqa: PTH111 (Path's can raise)
    if lead.lower().endswith((".gpx", ".tlog")):
        return _recorded(path, keys, sysid)
    if udp := _UDP.fullmatch(lead):
        return _udp(udp[1], udp[2], keys), sysid
    if lead.lower().startswith("ros:"):
        allow(keys, [])
        return Topic("/" * lead[4:].startswith("/") + ros_name("the topic", lead[4:])), sysid
    if lead not in members and not lead.replace("-", "_").isidentifier():
        with at(path) if path.suffix else nullcontext(), filetypes.expecting(path, "a track", *_TYPES):
            raise InputError(f"lead must be {_FORMS}, or one of {', '.join(PATHS)}; not {lead[:80]!r}")
    if (name := known(lead, [*PATHS, *members], "lead")) in members:
        allow(keys, [])
        return Member(name), sysid
    return _shipped(name, keys), sysid
