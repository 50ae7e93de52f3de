"""ROS messages from nested dicts, through the rosbags library."""

import math
import struct
from functools import cache
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

HEAD = b"\0\1\0\0"
"""Names the encoding: little-endian CDR."""
STAMP = struct.Struct("<iI")
"""Seconds and nanoseconds. In a message that starts with a header they follow the 4 bytes that name the encoding."""


@cache
def typestore() -> Typestore:
    return get_typestore(Stores.ROS2_JAZZY)


def _field(description: Any, given: Any) -> Any:
    kind, detail = description
    if kind == Nodetype.NAME:
        return _message(detail, given or {})
    if kind == Nodetype.BASE:
        return given if given is not None else "" if detail[0] == "string" else 0
    element, length = detail
    values = given if given is not None else [None] * (length if kind == Nodetype.ARRAY else 0)
    values = [_field(element, value) for value in values]
    return (
        np.array(values, dtype=element[1][0]) if element[0] == Nodetype.BASE and element[1][0] != "string" else values
    )


def _message(message_type: str, fields: dict[str, Any]) -> Any:
    store = typestore()
    described = dict(store.fielddefs[message_type][1])
    if not fields.keys() <= described.keys():
        raise KeyError(f"{message_type} has no field {(fields.keys() - described.keys()).pop()}")
    return store.types[message_type](
        **{name: _field(description, fields.get(name)) for name, description in described.items()}
    )


def serialize(message_type: str, fields: dict[str, Any]) -> bytes:
    """Return a message's bytes, padded to 4 as DDS would. Fields that are left out are zero or empty."""
    data = bytes(typestore().serialize_cdr(_message(message_type, fields), message_type, little_endian=True))
    return data + bytes(-len(data) % 4)


def deserialize(message_type: str, data: bytes) -> Any:
    return typestore().deserialize_cdr(data, message_type)


def number_at(message: Any, path: str) -> float:
    """Return the number at a dotted path, or NaN if a list is too short to have it."""
    for part in path.split("."):
        if part.isdigit() and int(part) >= len(message):
            return math.nan
        message = message[int(part)] if part.isdigit() else getattr(message, part)
    return float(message)


def header(stamp: int, frame: str) -> dict[str, Any]:
    seconds, nanoseconds = divmod(stamp, 10**9)
    return {"stamp": {"sec": seconds, "nanosec": nanoseconds}, "frame_id": frame}


def stamp_of(data: bytes) -> int:
    """Return the stamp in ns of a message that starts with a header."""
    seconds, nanoseconds = STAMP.unpack_from(data, 4) if data[1] else struct.unpack_from(">iI", data, 4)
    return int(seconds * 10**9 + nanoseconds)


def packed_stamp(stamp: int) -> bytes:
    return STAMP.pack(*divmod(stamp, 10**9))


def restamp(data: bytes, stamp: int) -> bytes:
    return data[:4] + packed_stamp(stamp) + data[12:]
