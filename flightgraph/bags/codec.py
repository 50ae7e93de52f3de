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
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any, Protocol

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from flight_core.signals import INACTIVE, Event, Events, Setpoint, unset
from flight_core.status import NAMES
from flight_core.table import leaves, rebuild
from flightgraph.bags import cdr
from flightgraph.bags.messages import DIAGNOSTICS, MIRRORS, Mirror, message_type

_NO_ZERO_BYTE = 1.1
"""As a double and as a single."""


class Codec(Protocol):
    message_type: str

    def encode(self, stamp: int, signal: Any) -> bytes: ...

    def encode_numbers(self, seconds: tuple[int, int], numbers: tuple[float, ...]) -> bytes:
        """Encode a signal that is given as its leaves, with its stamp in seconds and nanoseconds."""

    def decode(self, data: bytes) -> Any: ...

    def decode_rows(self, messages: Sequence[bytes]) -> np.ndarray:
        """Decode many messages of a signal that has no events, into a row of its leaves for each."""


def frames_of(message: Any) -> tuple[str, str]:
    return message.header.frame_id, getattr(message, "child_frame_id", "")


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


def _with_covariances(fields: dict[str, Any], mirror: Mirror, matrix: Callable[[int], np.ndarray]) -> dict[str, Any]:
    for path, size in mirror.covariances.items():
        entries = matrix(size).ravel().tolist()
        fields = _put(fields, path.split("."), entries if size > 1 else entries[0])
    return {**fields, **mirror.with_covariances}


class _Numbers:
    """The codec of a signal of numbers. It writes its own variances, and reads a message with any."""

    def __init__(self, signal: Any, frame: str, body_frame: str, variances: tuple[float, ...]) -> None:
        self._signal, self._mirror = signal, (mirror := MIRRORS[signal])
        self.message_type = mirror.message_type
        self._assemble = _assembler(signal)
        self._unset = INACTIVE if signal is Setpoint else unset(signal)
        self._nested = isinstance(self._unset[0], tuple)

        markers = [1234.5678 * (index + 1) for index in range(len(mirror.paths))]
        fields = {**copy.deepcopy(mirror.constants), "header": cdr.header(0, frame)}
        if mirror.body_frame_field:
            fields[mirror.body_frame_field] = body_frame
        for path, marker in zip(mirror.paths, markers, strict=True):
            fields = _put(fields, path.split("."), marker)
        plain = filled = own = cdr.serialize(self.message_type, fields)
        if mirror.covariances:
            full = _with_covariances(fields, mirror, lambda size: np.full((size, size), _NO_ZERO_BYTE))
            filled = cdr.serialize(self.message_type, full)
        if variances:
            each = iter(variances)
            given = _with_covariances(fields, mirror, lambda size: np.diag([next(each) for _ in range(size)]))
            own = cdr.serialize(self.message_type, given)

        spots = [(4, "i"), (8, "I")]
        for marker in markers:
            code = "d" if struct.pack("<d", marker) in plain else "f"
            spots.append((plain.index(struct.pack(f"<{code}", marker)), code))
        self._learn_to_write(own, spots)
        self._learn_to_read(plain, filled, spots)

    def _learn_to_write(self, template: bytes, spots: list[tuple[int, str]]) -> None:
        """`spots` gives the place and code of the stamp's halves and each number. The constant runs' slots follow."""
        constants: list[bytes] = []
        layout, slots, end = "<", [], 0
        for slot, (offset, code) in sorted(enumerate([*spots, (len(template), "")]), key=itemgetter(1)):
            if offset > end:
                layout += f"{offset - end}s"
                slots.append(len(spots) + len(constants))
                constants.append(template[end:offset])
            layout += code
            slots += [slot] * bool(code)
            end = offset + struct.calcsize(f"<{code}")
        self._pack, self._constants, self._in_wire_order = (
            struct.Struct(layout).pack,
            tuple(constants),
            itemgetter(*slots),
        )

    def _learn_to_read(self, plain: bytes, filled: bytes, spots: list[tuple[int, str]]) -> None:
        """The two templates differ in every byte of the covariances."""
        self._size, self._template = len(plain), np.frombuffer(plain, np.uint8)
        self._constant_bits = np.uint8(255) * (self._template == np.frombuffer(filled, np.uint8))
        for offset, code in spots:
            self._constant_bits[offset : offset + struct.calcsize(code)] = 0
        runs = itertools.groupby(self._constant_bits.tolist())
        self._constants_of = struct.Struct("".join(f"{len([*run])}{'s' if kept else 'x'}" for kept, run in runs)).unpack
        self._usual_constants = self._constants_of(plain)

        offsets, codes = zip(*spots[2:], strict=True)
        names, formats = list(map(str, offsets)), [f"<{code}" for code in codes]
        self._layout = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": len(plain)})
        layout = "<"
        for offset, code in sorted(spots[2:]):
            layout += f"{offset - struct.calcsize(layout)}x{code}"
        self._unpack = struct.Struct(layout).unpack_from
        self._in_signal_order: Any = itemgetter(*map(sorted(offsets).index, offsets)) if offsets[1:] else tuple

    def encode(self, stamp: int, signal: Any) -> bytes:
        return self.encode_numbers(divmod(stamp, 1_000_000_000), sum(signal, ()) if self._nested else signal)

    def encode_numbers(self, seconds: tuple[int, int], numbers: tuple[float, ...]) -> bytes:
        return self._pack(*self._in_wire_order(seconds + numbers + self._constants))

    def decode(self, data: bytes) -> Any:
        if len(data) == self._size and self._constants_of(data) == self._usual_constants:
            return self._assemble(self._in_signal_order(self._unpack(data)))
        message = cdr.deserialize(self.message_type, data)
        return self._assemble(tuple(cdr.number_at(message, path) for path in self._mirror.paths))

    def is_own(self, data: bytes) -> bool:
        """Return whether `encode` could have made it. This tells signals of one message type apart."""
        return len(data) == self._size and self._constants_of(data) == self._usual_constants

    def decode_rows(self, messages: Sequence[bytes]) -> np.ndarray:
        """Messages in other frames, as in a bag of an earlier release, are as quick if all have the same."""
        if messages and not self.is_own(messages[0]):
            other: Any = codec(self._signal, *frames_of(cdr.deserialize(self.message_type, messages[0])))
            if other.is_own(messages[0]):
                return np.asarray(other.decode_rows(messages))
        usual = np.fromiter(map(len, messages), int, len(messages)) == self._size
        wire = np.frombuffer(b"".join(itertools.compress(messages, usual.tolist())), np.uint8).reshape(-1, self._size)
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

    def __init__(self, signal: Any, frame: str, body_frame: str, variances: tuple[float, ...]) -> None:
        super().__init__(signal, frame, body_frame, variances)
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


@lru_cache(4096)
def _text(text: str, end: bool = False) -> bytes:
    """Serialise a string that starts at a multiple of 4 bytes, with the padding to the next unless it is an `end`."""
    data = text.encode() + b"\0"
    return len(data).to_bytes(4, "little") + data + bytes(0 if end else -len(data) % 4)


class _Diagnostics:
    """The codec of events, each one DiagnosticStatus. Most messages differ only in their stamp, so both ways cache."""

    message_type = DIAGNOSTICS

    def __init__(self, signal: Any, frame: str, body_frame: str) -> None:
        self._signal, self._head = signal, cdr.HEAD + bytes(8) + _text(frame)
        self._encoded = lru_cache(64)(self._serialize)
        self._decoded = lru_cache(64)(self._deserialize)

    def to_events(self, signal: Any) -> Events:
        return tuple(signal)

    def from_events(self, events: Events) -> Any:
        return events

    def _serialize(self, signal: Any) -> bytes:
        """Serialise by hand, since the library takes 40 µs for a status, and a fleet's health has hundreds."""
        events = self.to_events(signal)
        data = bytearray(self._head + len(events).to_bytes(4, "little"))
        for event in events:
            data.append(event.level)
            data += bytes(-len(data) % 4) + _text(event.name) + _text(event.message) + _text(event.vehicle)
            data += len(event.values).to_bytes(4, "little")
            if words := [word for pair in event.values for word in pair]:
                data += b"".join(map(_text, words[:-1])) + _text(words[-1], True)
        return bytes(data + bytes(-len(data) % 4))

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


@lru_cache(4096)
def codec(signal: Any, frame: str = "map", body_frame: str = "base_link", variances: tuple[float, ...] = ()) -> Codec:
    """`variances` are the diagonals of the message's covariances. Without them those are zero, which means unknown."""
    if message_type(signal) == DIAGNOSTICS:
        return (_Diagnostics if signal == Events else _Status)(signal, frame, body_frame)
    return (_MayBeBlank if MIRRORS[signal].blank else _Numbers)(signal, frame, body_frame, variances)
