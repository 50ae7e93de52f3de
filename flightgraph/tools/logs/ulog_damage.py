"""Counts what pyulog leaves out of a damaged or short ULog. It keeps no count, and misses some damage altogether."""

import struct

_FIRST_MESSAGE_AT = 16
_HEADER = struct.Struct("<HB")
"""A message's size and its type, which is a capital letter."""
_TYPES, _DATA = range(ord("A"), ord("Z") + 1), ord("D")
_SYNC = b"\x08\x00S\x2f\x73\x13\x20\x25\x0c\xbb\x12"


def left_out(data: bytes, rows: int) -> list[str]:
    """Name the bytes that are in no whole message, and the data messages beyond the `rows` that pyulog gave."""
    at, unread, messages, last_sync = _FIRST_MESSAGE_AT, 0, 0, data.rfind(_SYNC)
    while at + _HEADER.size <= len(data):
        size, kind = _HEADER.unpack_from(data, at)
        end = at + _HEADER.size + size
        if size and kind in _TYPES and end <= len(data):
            messages += kind == _DATA
        else:
            end = data.find(_SYNC, at + 1) if at < last_sync else at + 1
            unread += end - at
        at = end
    counts = {"bytes": unread + len(data) - at, "whole messages": messages - rows}
    return [f"{count:,} {unit}" for unit, count in counts.items() if count > 0]
