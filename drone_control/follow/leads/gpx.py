"""Reads the timed track points of a GPX 1.0 or 1.1 file. Its tracks and segments are joined in the order of time."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from drone_control.follow.leads.gps_recorder import filled, unknown_heights
from drone_control.follow.leads.track import Track, east_and_north, is_fix
from flight_core.errors import InputError

MAX_BYTES = 100_000_000
_TIME = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(\.\d+)?(?:Z|([-+]\d\d):?(\d\d)?)?", re.IGNORECASE)
_MAX_DEPTH, _MAX_FIELDS = 50, 100


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2].lower()


def _seconds(text: str) -> float:
    """A time without a zone is in UTC, as the format says."""
    if not (parts := _TIME.fullmatch(text)):
        raise ValueError
    moment = datetime.fromisoformat(parts[1] + (f"{parts[3]}:{parts[4] or '00'}" if parts[3] else ""))
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() + float(parts[2] or 0.0)


def _points(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each point's segment, attributes and children. What has been read is let go, so the memory stays flat."""
    parents: list[ElementTree.Element] = []
    segment = 0
    with path.open("rb") as file:
        head = file.read(256)
        file.seek(len(head) - len(head.lstrip()))  # Some exporters put blanks first, which XML forbids.
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if event == "start":
                parents.append(element)
                if len(parents) > _MAX_DEPTH:
                    raise InputError(f"it is nested over {_MAX_DEPTH} deep; export it again as GPX")
                continue
            parents.pop()
            segment += _name(element) == "trkseg"
            if _name(element) == "trkpt":
                yield segment, {**element.attrib, **{_name(child): (child.text or "").strip() for child in element}}
            if parents and _name(parents[-1]) != "trkpt":
                parents[-1].remove(element)
            elif parents and len(parents[-1]) > _MAX_FIELDS:
                raise InputError(f"a track point has over {_MAX_FIELDS} elements; export it again as GPX")


def _row(number: int, point: dict[str, str]) -> list[float]:
    row = []
    for key, example in (("time", "2024-05-01T10:16:22Z"), ("lat", "50.5711"), ("lon", "-2.4564"), ("ele", "5.3")):
        text = point.get(key, "")
        try:
            row.append(_seconds(text) if key == "time" else float(text or ("nan" if key == "ele" else "")))
        except ValueError:
            raise InputError(f"track point {number}: {key} must be written as {example}, not {text[:40]!r}") from None
    return row


def read_gpx(path: Path, tally: Counter[str] | None = None, from_s: float = 0.0, to_s: float = math.inf) -> Track:
    """Heights are above the first fix. `tally` counts what is left out. Only the span that is given will be flown."""
    rows, count, tally = [], 0, Counter() if tally is None else tally
    try:
        for count, (segment, point) in enumerate(_points(path), 1):
            if not point.get("time"):
                tally["points without a time"] += 1
            elif point.get("fix") != "none" and is_fix(*(row := _row(count, point))[1:3]):
                rows.append([*row, segment])
            else:
                tally["points without a fix"] += 1
    except InputError:
        raise
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"not valid XML: {error}; export it again as GPX") from None
    if not rows:
        raise InputError(
            f"none of its {count:,} track points has a time and a fix; give a recorded track, not a planned route"
        )
    table = np.array(rows)
    time_s, latitude, longitude, height, segments = table[np.unique(table[:, 0], return_index=True)[1]].T
    known = ~unknown_heights(time_s, height)
    tally["points that repeat a time"] += len(rows) - len(time_s)
    tally["heights that are missing, or 0 for unknown"] += int((~known).sum())
    height = np.interp(time_s, time_s[known], height[known]) if known.any() else np.zeros_like(time_s)
    unsent = np.full((7, len(time_s)), math.nan)
    track = Track(time_s - time_s[0], *east_and_north(latitude, longitude), height - height[0], *unsent)
    return filled(track, np.diff(segments) != 0.0, from_s, to_s)
