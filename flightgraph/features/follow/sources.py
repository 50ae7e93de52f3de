"""The kinds of lead that a scenario can name, and the keys that each takes."""

import ipaddress
import math
import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from drone_control.follow.leads import gpx, tlog, track
from drone_control.follow.leads.paths import PATHS, Shape
from flight_core.errors import InputError, known
from flightgraph.base import filetypes
from flightgraph.base.document import at, items, mapping, number, ros_name, text, whole

_UDP = re.compile(r"udp(?:in)?(?::(?://)?(?:([^:]*):)?(\d{1,9}))?", re.IGNORECASE)
_TYPES = (filetypes.GPX, filetypes.TLOG)
_MAVLINK_PORT = 14550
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
OWN_KEYS = ("size", "speed", "spin", "from", "to", "origin")
"""Those that only some kinds of lead take."""


def allow(entries: dict[str, Any], keys: Sequence[str], among: Sequence[str] = OWN_KEYS) -> None:
    for key in among:
        if key in entries and key not in keys:
            raise InputError(f"`{key}` does not apply to the lead {entries['lead']}; remove it")


def _shipped(name: str, entries: dict[str, Any]) -> Shipped:
    allow(entries, PATHS[name].keys)
    shape = PATHS[name].defaults
    size = entries.get("size", shape.size)
    size = size if isinstance(size, list | tuple) else [size, size]
    if len(size) != 2:
        raise InputError("size must be one number or two, such as [40, 20]")
    return Shipped(
        name,
        Shape(
            (number("size", size[0], 2.0, 1e4, "m"), number("size", size[1], 2.0, 1e4, "m")),
            number("speed", entries.get("speed", shape.speed), 0.01, 60.0, "m/s"),
            number("spin", entries.get("spin", shape.spin), -360.0, 360.0, "deg/s"),
        ),
    )


def _udp(host: str | None, port: str | None, entries: dict[str, Any]) -> Udp:
    allow(entries, ["origin"])
    try:
        address = ipaddress.IPv4Address("127.0.0.1" if host in (None, "", "localhost") else host)
    except ValueError:
        raise InputError(f"{host!r} is no IPv4 address; give one of this machine's, or just udp:PORT") from None
    origin = items("origin", entries.get("origin", []), 3, lambda each: number("each", each, -1e4, 1e4))
    if origin and not (len(origin) == 3 and track.is_fix(*origin[:2])):
        raise InputError("origin must be [latitude, longitude, height above sea level], in degrees and metres")
    return Udp(str(address), whole("the port", int(port or _MAVLINK_PORT), 1, 65535), tuple(origin))


def _recorded(path: Path, entries: dict[str, Any], sysid: int) -> tuple[Recorded, int]:
    allow(entries, ["from", "to"])
    from_s = number("from", entries.get("from", 0), 0.0, 1e9, "s")
    to_s = number("to", entries["to"], from_s, 1e9, "s") if "to" in entries else math.inf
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


def read_source(entries: dict[str, Any], folder: Path, members: Sequence[str], sysid: int) -> tuple[Source, int]:
    """`sysid` picks a log's sender. The one that is returned is the sender's, if the lead has one of its own."""
    if isinstance(entries["lead"], dict):
        with at("lead"):
            packed = mapping(entries["lead"], ("name", "track"), ("name", "track"))
            recorded = Recorded(text("name", packed["name"]), track.unpack(packed["track"]))
        allow({**entries, "lead": "that a run has saved"}, [])
        return recorded, sysid
    lead = text("lead", entries["lead"]).strip()
    path = folder / os.path.expanduser(lead)  # noqa: PTH111 (Path's can raise)
    if lead.lower().endswith((".gpx", ".tlog")):
        return _recorded(path, entries, sysid)
    if udp := _UDP.fullmatch(lead):
        return _udp(udp[1], udp[2], entries), sysid
    if lead.lower().startswith("ros:"):
        allow(entries, [])
        return Topic("/" * lead[4:].startswith("/") + ros_name("the topic", lead[4:])), sysid
    if lead not in members and not lead.replace("-", "_").isidentifier():
        with at(path) if path.suffix else nullcontext(), filetypes.expecting(path, "a track", *_TYPES):
            raise InputError(f"lead must be {_FORMS}, or one of {', '.join(PATHS)}; not {lead[:80]!r}")
    if (name := known(lead, [*PATHS, *members], "lead")) in members:
        allow(entries, [])
        return Member(name), sysid
    return _shipped(name, entries), sysid
