"""Viewer messages are serialised once, with blanks, because the library takes a millisecond for each."""

import re
import struct
from collections.abc import Collection, Sequence
from typing import Any

from flightgraph.bags import cdr

# The bytes of each blank are in no frame's name and no colour.
NUMBER = 1.2345678912345678e300
INTEGER = -0x01020305
STAMP = 0x3AFEFDFC * (10**9 + 1)
POINT = dict.fromkeys("xyz", NUMBER)
PACKED_POINT = struct.Struct("<3d")

_CODES = {
    struct.pack("<d", NUMBER): "d",
    struct.pack("<i", INTEGER): "i",
    cdr.packed_stamp(STAMP): "8s",
}
_BLANK = re.compile(b"(" + b"|".join(map(re.escape, _CODES)) + b")")


class Template:
    """A message of one size, whose blanks are NUMBER, INTEGER and STAMP."""

    def __init__(self, message_type: str, fields: dict[str, Any]) -> None:
        self._parts: list[Any] = _BLANK.split(cdr.serialize(message_type, fields))
        self._pack = struct.Struct("<" + "".join(_CODES.get(part, f"{len(part)}s") for part in self._parts)).pack

    def fill(self, values: Sequence[Any]) -> bytes:
        """Return the message with these values, in the order of its definition. A stamp is packed."""
        self._parts[1::2] = values
        return self._pack(*self._parts)


class PointLists:
    """A message whose blanks are lists, each given as `[POINT]`. Any number of points keeps CDR's alignment."""

    def __init__(self, message_type: str, fields: dict[str, Any]) -> None:
        *heads, self._tail = cdr.serialize(message_type, fields).split(PACKED_POINT.pack(*POINT.values()))
        # Each ends with the list's length, 1, and perhaps padding.
        self._heads = [(head[: head.rindex(1)], len(head) - head.rindex(1)) for head in heads]

    def fill(self, lists: Sequence[Collection[bytes]]) -> bytes:
        """Return the message with these packed points, at least one in each list."""
        parts: list[bytes] = []
        for (head, width), points in zip(self._heads, lists, strict=True):
            parts += (head, len(points).to_bytes(width, "little"), *points)
        return b"".join([*parts, self._tail])
