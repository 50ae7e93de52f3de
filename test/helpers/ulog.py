"""Writes a ULog, as PX4's specification lays it out."""

import struct

import numpy as np


def ulog_bytes(topics, parameters=()):
    """`topics` gives each one's fields, its times in seconds, and its rows, whose bytes must be those of the fields."""

    def message(kind, body):
        return struct.pack("<HB", len(body), ord(kind)) + body

    out = [b"ULog\x01\x12\x35\x01" + struct.pack("<Q", 10**6), message("F", b"esc_report:float esc_rpm;")]
    out += [message("F", f"{name}:uint64_t timestamp;{fields}".encode()) for name, (fields, *_) in topics.items()]
    for name, value in dict(parameters).items():
        out.append(message("P", bytes([len(key := f"float {name}".encode())]) + key + struct.pack("<f", value)))
    out += [message("A", struct.pack("<BH", 0, index) + name.encode()) for index, name in enumerate(topics)]
    for index, (_, times, rows) in enumerate(topics.values()):
        for time, row in zip(times, np.asarray(rows), strict=True):
            out.append(message("D", struct.pack("<HQ", index, round(1e6 * time) + 10**6) + row.tobytes()))
    return b"".join(out)
