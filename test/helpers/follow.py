"""What Follow's tests share."""

import math
import socket
import struct

import numpy as np
from pymavlink.dialects.v20 import common

from flight_core.follow import Fix
from flight_core.geodesy import Origin, to_geographic
from flight_core.quaternion import yaw_of, z_axis
from flight_core.signals import world_velocity
from flightgraph import fly
from flightgraph.graph.wire import TRUTH
from flightgraph.report.view import View

HOME, HOME_HEIGHT_M = Origin(47.4, 8.5), 400.0


def follow(lead, duration, params=None, link=None, shape=None, **keys):
    """An x500 behind a lead. Parameters go without their FOLL_."""
    params = {name if name.startswith("MPC_") else f"FOLL_{name}": value for name, value in (params or {}).items()}
    entry = {"lead": lead, "link": link, **(shape or {})}
    engine = "direct" if keys.keys() & {"events", "blocks", "guidance"} else "compiled"
    return fly({"vehicle": "x500", "follow": entry, "duration": duration, "params": params, **keys}, engine=engine)


def between(run, topic, start=0.0, end=math.inf, of=lambda value: value):
    """A row for each sample."""
    time, value = run[topic]
    return np.array(of(value)).T[(time >= start) & (time <= end)]


def places(run, start=0.0, end=math.inf, topic=TRUTH):
    return between(run, topic, start, end, lambda truth: truth.position)


def speeds(run, start=0.0, end=math.inf):
    return np.linalg.norm(between(run, TRUTH, start, end, world_velocity), axis=1)


def headings(run, start=0.0, end=math.inf):
    return between(run, TRUTH, start, end, lambda truth: yaw_of(truth.orientation))


def tilts_deg(run, start=0.0):
    return np.degrees(np.arccos(between(run, TRUTH, start, of=lambda truth: z_axis(truth.orientation).z).clip(max=1)))


def rms(values):
    return np.sqrt(np.nanmean(np.square(values)))


def errors(run, start=0.0, end=math.inf):
    lengths = np.linalg.norm(between(run, "follow/error", start, end), axis=1)
    return lengths[np.isfinite(lengths)]


def strayed(rows):
    return np.linalg.norm(rows - rows[0], axis=1).max()


def story(run, topic="follow/status", field="follow"):
    """When each state was entered, as (name, time)."""
    changes = View(run, run.scenario.crafts[0]).changes(topic, field)
    return [(name, at) for row, (at, name) in enumerate(changes) if not row or changes[row - 1][1] != name]


def names(entries):
    return [name for name, _ in entries]


def fix(stamp_s, position, velocity=(math.nan,) * 3, yaw=math.nan, sysid=1.0):
    return Fix(sysid, stamp_s, 0.0, *position, position[2], *velocity, yaw=yaw)


def _degrees_e7(east, north):
    return [round(float(each) * 1e7) for each in to_geographic(HOME, east, north)]


def _packed(message, sysid, version):
    return message.pack(common.MAVLink(None, srcSystem=sysid), force_mavlink1=version == 1)


def global_position(ms, east, north, up=5.0, ned=(0, 0, 0), heading_deg=None, sysid=1, version=2, has_fix=True):
    message = common.MAVLink_global_position_int_message(
        ms,
        *(_degrees_e7(east, north) if has_fix else (0, 0)),
        round((HOME_HEIGHT_M + up) * 1e3),
        round(up * 1e3),
        *(round(100 * each) for each in ned),
        65535 if heading_deg is None else round(100 * heading_deg),
    )
    return _packed(message, sysid, version)


def follow_target(ms, east, north, up, has, ned=(0, 0, 0), acc=(0, 0, 0), q=(1, 0, 0, 0), rates=(0, 0, 0), sysid=1):
    place = (*_degrees_e7(east, north), HOME_HEIGHT_M + up)
    return _packed(common.MAVLink_follow_target_message(ms, has, *place, ned, acc, q, rates, (0, 0, 0), 0), sysid, 2)


def tlog(packets):
    """From (seconds, packet) pairs."""
    return b"".join(struct.pack(">Q", round((1.7e9 + at) * 1e6)) + packet for at, packet in packets)


def gpx(points):
    """From (seconds, east, north, up)."""
    rows = []
    for at, east, north, up in points:
        latitude, longitude = to_geographic(HOME, east, north)
        time = np.datetime64("2024-05-01T10:00:00") + np.timedelta64(at, "s")
        rows.append(
            f'<trkpt lat="{latitude:.9f}" lon="{longitude:.9f}"><ele>{HOME_HEIGHT_M + up}</ele>'
            f"<time>{time}Z</time></trkpt>\n"
        )
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">\n'
    return f"{head}<trk><trkseg>\n{''.join(rows)}</trkseg></trk></gpx>\n"


def free_port():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
