"""Signals to and from serialised messages. Numbers are copied, never computed.

The rosbags library defines the bytes. A topic's messages differ only in their stamp and numbers,
so it serialises one with marker values, and each later one is a single `struct` call on that
layout. A message from another publisher that has a different layout goes through the library.
"""

import copy
import itertools
import math
import struct
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from operator import itemgetter
from typing import Any, Protocol

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from flight_core.signals import INACTIVE, Event, Events, Setpoint, unset
from flight_core.status import NAMES
from flight_core.table import leaves, rebuild
from flightgraph.bags import cdr
from flightgraph.bags.messages import DIAGNOSTICS, MIRRORS, Mirror, message_type


class Codec(Protocol):
    message_type: str

    def encode(self, stamp: int, signal: Any) -> bytes: ...

    def encode_numbers(self, seconds: tuple[int, int], numbers: tuple[float, ...]) -> bytes:
        """Encode a signal that is given as its leaves, with its stamp in seconds and nanoseconds."""

    def decode(self, data: bytes) -> Any: ...

    def decode_rows(self, messages: Sequence[bytes]) -> np.ndarray:
        """Decode many messages of a signal that has no events, into a row of its leaves for each."""


def _stamped(data: bytes, seconds: tuple[int, int]) -> bytes:
    return data[:4] + cdr.STAMP.pack(*seconds) + data[12:]


def _distinct_rows(coding: Codec, messages: Sequence[bytes], columns: int) -> np.ndarray:
    """Decode messages into rows, and those that differ only in their stamps just once."""
    numbers: dict[bytes, int] = {}
    rows = [numbers.setdefault(data[:4] + b"\0\0\0\0\0\0\0\0" + data[12:], len(numbers)) for data in messages]
    return np.array([leaves(coding.decode(data)) for data in numbers], float).reshape(-1, columns)[rows]


def _put(container: Any, path: list[str], value: Any) -> Any:
    if not path:
        return value
    if path[0].isdigit():
        index, entries = int(path[0]), container or []
        entries += [None] * (index + 1 - len(entries))
        entries[index] = _put(entries[index], path[1:], value)
        return entries
    fields = container or {}
    return {**fields, path[0]: _put(fields.get(path[0]), path[1:], value)}


def _assembler(signal: Any) -> Callable[[tuple[float, ...]], Any]:
    """Return a function that builds the signal from its leaves. The signal is flat or has one level of parts."""
    like, new = unset(signal), tuple.__new__
    if not isinstance(like[0], tuple):
        return partial(new, signal)
    ends = list(itertools.accumulate(map(len, like)))
    parts = [(type(part), slice(end - len(part), end)) for part, end in zip(like, ends, strict=True)]
    return lambda numbers: new(signal, [new(kind, numbers[span]) for kind, span in parts])


class _Numbers:
    def __init__(self, signal: Any, frame: str, body_frame: str) -> None:
        self._mirror: Mirror = MIRRORS[signal]
        self.message_type = self._mirror.message_type
        self._assemble = _assembler(signal)
        self._unset = INACTIVE if signal is Setpoint else unset(signal)
        self._nested = isinstance(self._unset[0], tuple)

        markers = [1234.5678 * (index + 1) for index in range(len(self._mirror.paths))]
        fields = {**copy.deepcopy(self._mirror.constants), "header": cdr.header(0, frame)}
        if self._mirror.body_frame_field:
            fields[self._mirror.body_frame_field] = body_frame
        for path, marker in zip(self._mirror.paths, markers, strict=True):
            fields = _put(fields, path.split("."), marker)
        self._learn_layout(cdr.serialize(self.message_type, fields), markers)

    def _learn_layout(self, template: bytes, markers: list[float]) -> None:
        """Find each number's place in the bytes. Slots 0 and 1 are the stamp, then the numbers, then constant runs."""
        spots = [(4, "i", 0), (8, "I", 1)]
        for slot, marker in enumerate(markers, 2):
            code = "d" if struct.pack("<d", marker) in template else "f"
            spots.append((template.index(struct.pack(f"<{code}", marker)), code, slot))
        constants: list[bytes] = []
        layout, slots, end = "<", [], 0
        for offset, code, slot in [*sorted(spots), (len(template), "", -1)]:
            if offset > end:
                layout += f"{offset - end}s"
                slots.append(len(spots) + len(constants))
                constants.append(template[end:offset])
            layout += code
            slots += [slot] * bool(code)
            end = offset + struct.calcsize(f"<{code}")
        self._struct = struct.Struct(layout)
        self._constants = tuple(constants)
        offsets, codes, names = zip(*((at, f"<{code}", str(slot)) for at, code, slot in spots[2:]), strict=True)
        self._layout = np.dtype({"names": names, "formats": codes, "offsets": offsets, "itemsize": len(template)})
        self._template, self._constant_bits = np.frombuffer(template, np.uint8), np.full(len(template), 255, np.uint8)
        for offset, code, _ in spots:
            self._constant_bits[offset : offset + struct.calcsize(code)] = 0
        self._in_wire_order = itemgetter(*slots)
        first, *others = (slots.index(slot) for slot in range(2, len(spots)))
        self._numbers_of: Any = itemgetter(first, *others) if others else itemgetter(slice(first, first + 1))
        self._constants_of = itemgetter(*(slots.index(len(spots) + index) for index in range(len(constants))))

    def encode(self, stamp: int, signal: Any) -> bytes:
        return self.encode_numbers(divmod(stamp, 1_000_000_000), sum(signal, ()) if self._nested else signal)

    def encode_numbers(self, seconds: tuple[int, int], numbers: tuple[float, ...]) -> bytes:
        return self._struct.pack(*self._in_wire_order(seconds + numbers + self._constants))

    def decode(self, data: bytes) -> Any:
        if len(data) == self._struct.size:
            wire = self._struct.unpack(data)
            if self._constants_of(wire) == self._constants:
                return self._assemble(self._numbers_of(wire))
        message = cdr.deserialize(self.message_type, data)
        return self._assemble(tuple(cdr.number_at(message, path) for path in self._mirror.paths))

    def is_own(self, data: bytes) -> bool:
        """Return whether `encode` could have made it. This tells signals of one message type apart."""
        return len(data) == self._struct.size and self._constants_of(self._struct.unpack(data)) == self._constants

    def decode_rows(self, messages: Sequence[bytes]) -> np.ndarray:
        size = self._struct.size
        usual = np.fromiter(map(len, messages), int, len(messages)) == size
        wire = np.frombuffer(b"".join(itertools.compress(messages, usual.tolist())), np.uint8).reshape(-1, size)
        rows = np.empty((len(messages), len(self._mirror.paths)))
        rows[usual] = structured_to_unstructured(wire.view(self._layout)[:, 0], float)
        usual[usual] = ~((wire ^ self._template) & self._constant_bits).any(axis=1)
        rows[~usual] = _distinct_rows(
            self, list(itertools.compress(messages, (~usual).tolist())), len(self._mirror.paths)
        )
        return rows

    def decode_table(self, messages: Sequence[bytes]) -> Any:
        """Decode many messages into one signal with an array in place of each number."""
        return rebuild(self._unset, iter(self.decode_rows(messages).T.copy()))


class _MayBeBlank(_Numbers):
    """The codec of a signal with an empty form: an inactive setpoint has no point, and a lost radio no axes."""

    def __init__(self, signal: Any, frame: str, body_frame: str) -> None:
        super().__init__(signal, frame, body_frame)
        self._empty = cdr.serialize(
            self.message_type, {**self._mirror.constants, **(self._mirror.blank or {}), "header": cdr.header(0, frame)}
        )
        self._empty_body = self._empty[12:]

    def encode_numbers(self, seconds: tuple[int, int], numbers: tuple[float, ...]) -> bytes:
        if all(map(math.isnan, numbers)):
            return _stamped(self._empty, seconds)
        return super().encode_numbers(seconds, numbers)

    def decode(self, data: bytes) -> Any:
        return self._unset if data[12:] == self._empty_body else super().decode(data)

    def is_own(self, data: bytes) -> bool:
        return data[12:] == self._empty_body or super().is_own(data)


class _Diagnostics:
    """The codec of events, each one DiagnosticStatus. Most messages differ only in their stamp, so both ways cache."""

    message_type = DIAGNOSTICS

    def __init__(self, signal: Any, frame: str, body_frame: str) -> None:
        self._signal, self._frame = signal, frame
        self._encoded = lru_cache(64)(self._serialize)
        self._decoded = lru_cache(64)(self._deserialize)

    def to_events(self, signal: Any) -> Events:
        return tuple(signal)

    def from_events(self, events: Events) -> Any:
        return events

    def _serialize(self, signal: Any) -> bytes:
        statuses = [
            {
                "level": event.level,
                "name": event.name,
                "message": event.message,
                "hardware_id": event.vehicle,
                "values": [{"key": key, "value": value} for key, value in event.values],
            }
            for event in self.to_events(signal)
        ]
        return cdr.serialize(DIAGNOSTICS, {"header": cdr.header(0, self._frame), "status": statuses})

    def _deserialize(self, encoding: bytes, body: bytes) -> Any:
        statuses = cdr.deserialize(DIAGNOSTICS, encoding + bytes(8) + body).status
        return self.from_events(
            tuple(
                Event(s.name, tuple((v.key, v.value) for v in s.values), s.hardware_id, s.message, s.level)
                for s in statuses
            )
        )

    def encode(self, stamp: int, signal: Any) -> bytes:
        return self.encode_numbers(divmod(stamp, 1_000_000_000), signal)

    def encode_numbers(self, seconds: tuple[int, int], numbers: Any) -> bytes:
        return _stamped(self._encoded(numbers), seconds)

    def decode(self, data: bytes) -> Any:
        return self._decoded(data[:4], data[12:])

    def decode_rows(self, messages: Sequence[bytes]) -> np.ndarray:
        return _distinct_rows(self, messages, len(unset(self._signal)))


def spell(field: str, number: float) -> str:
    """Return a status field's value in the words that its topic uses."""
    return NAMES[field][int(number)] if field in NAMES and math.isfinite(number) else repr(float(number))


class _Status(_Diagnostics):
    """The codec of a status: one DiagnosticStatus with a key for each field, whose message repeats the first."""

    def __init__(self, signal: Any, frame: str, body_frame: str) -> None:
        super().__init__(signal, frame, body_frame)
        self._bits = struct.Struct(f"{len(signal._fields)}d")

    def encode_numbers(self, seconds: tuple[int, int], numbers: Any) -> bytes:
        """Encode a status, cached by its bits, since as numbers -0.0 equals 0.0, and NaN nothing."""
        return _stamped(self._encoded(self._bits.pack(*numbers)), seconds)

    def to_events(self, signal: Any) -> Events:
        numbers = zip(self._signal._fields, self._bits.unpack(signal), strict=True)
        values = tuple((field, spell(field, number)) for field, number in numbers)
        return (Event(self._signal.__name__, values, message=values[0][1]),)

    def from_events(self, events: Events) -> Any:
        given = dict(events[0].values) if events else {}
        words = {field: given.get(field, "nan") for field in self._signal._fields}
        numbers = (NAMES[field].index(word) if word in NAMES.get(field, ()) else word for field, word in words.items())
        return self._signal(*map(float, numbers))


@cache
def codec(signal: Any, frame: str = "map", body_frame: str = "base_link") -> Codec:
    if message_type(signal) == DIAGNOSTICS:
        return (_Diagnostics if signal == Events else _Status)(signal, frame, body_frame)
    return (_MayBeBlank if MIRRORS[signal].blank else _Numbers)(signal, frame, body_frame)
