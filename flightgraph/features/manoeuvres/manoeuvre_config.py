"""The scenario keys `trajectory`, `jitter` and `criteria`."""

import math
from pathlib import Path
from typing import Any, NamedTuple

from drone_control.trajectory import RAMP_S, Segment, figure_eight
from flight_core.errors import InputError, known
from flight_core.quaternion import from_angles, from_yaw, z_axis
from flight_core.signals import Setpoint, go_to, move_at
from flight_core.vector import NO_VECTOR, Vec3, with_z
from flightgraph.base.document import at, items, mapping, number, vector
from flightgraph.scenario.world import MAX_DURATION_S, MAX_SPEED_M_S, MAX_STEPS, read_place
from quad_plant.scheduler import MOST_JITTER_S

_FULL_THRUST = 1e3
"""In weights: more than any vehicle has."""
_OPTIONS = {
    "position": ("for", "heading_deg"),
    "velocity": ("for", "heading_deg"),
    "attitude_deg": ("for", "thrust"),
    "rates_deg": ("for", "thrust"),
    "figure8": ("heading_deg",),
    "hold": (),
}
"""The kinds of segment, and what else each takes."""

STEPPED = {"roll": "deg", "pitch": "deg", "yaw": "deg", "height": "m"}
PLANT_METRICS = {
    "invalid_samples": "Samples of the true state after the plant broke an invariant",
    "energy_reversals": "Times that the battery gained charge",
    "clamp_chatter": "Times that a rotor's true speed left its clamp and was back within 0.1 s",
    "contact_chatter": "Times that the vehicle left the ground and was back within 0.1 s",
}
"""A flight with `criteria` fails unless all are 0."""
METRICS = PLANT_METRICS | {
    "tracking_rmse_m": "RMS distance from the position setpoint, while holding or tracking",
    "tracking_max_m": "The largest such distance",
    "final_error_m": "The last such distance",
    "saturated_share": "Share of the time under power in which a rotor's command was at a limit",
    "max_speed_m_s": "Top speed",
    "max_tilt_deg": "Largest tilt",
    "max_yaw_rate_deg_s": "Fastest turn about the body's z axis",
    "rolled_deg": "The integral of the roll rate",
    "height_lost_m": "How far it sank below its start",
    "battery_used": "Share of the battery's capacity",
    "rotor_speed_ratio": "Mean rotor speed in the last second over that in the first",
    "lift_offs": "Times that it left the ground",
    "touch_downs": "Times that it met the ground",
    "touch_down_m_s": "Top speed at a touch-down",
    **{
        f"{axis}_{name}": f"{meaning}, in the worst {axis} step"
        for axis in STEPPED
        for name, meaning in {
            "rise_s": "Time from 10 % to 90 %",
            "settling_s": "Time to stay within 5 %",
            "overshoot_percent": "Overshoot",
        }.items()
    },
}


class Trajectory(NamedTuple):
    segments: tuple[Segment, ...]
    entry: Any


def _seconds(name: str, value: object) -> float:
    return number(name, value, 0.002, MAX_DURATION_S, "s")


def _radians(name: str, value: object, most_deg: float) -> Vec3:
    return Vec3(*map(math.radians, vector(name, value, most_deg, "deg")))


def _thrust(entries: dict[str, Any], default: float) -> Vec3:
    given = entries.get("thrust", default)
    if isinstance(given, str):
        known(given, ["full"], "thrust")
        return with_z(NO_VECTOR, _FULL_THRUST)
    return with_z(NO_VECTOR, number("thrust", given, 0.0, _FULL_THRUST, "weights"))


def _read_eight(entry: object, heading: Setpoint) -> Segment:
    entries = mapping(entry, ("center", "radius", "speed", "laps"), required=("center", "radius", "speed"))
    segment = figure_eight(
        heading._replace(position=read_place("center", entries["center"])),
        number("radius", entries["radius"], 0.1, 1e4, "m"),
        number("speed", entries["speed"], 0.01, MAX_SPEED_M_S, "m/s"),
        number("laps", entries.get("laps", 1), 0.5, 1e4),
    )
    if segment.seconds < 2.0 * RAMP_S:
        raise InputError(f"it is too short to speed up and slow down in {RAMP_S:g} s each; raise radius or laps")
    return segment


def _read_segment(entry: object) -> Segment:
    entries = mapping(entry, (*_OPTIONS, "for", "heading_deg", "thrust"))
    kinds = [kind for kind in _OPTIONS if kind in entries]
    if len(kinds) != 1:
        raise InputError(f"a segment has exactly one of: {', '.join(_OPTIONS)}")
    kind, value = kinds[0], entries[kinds[0]]
    for key in entries.keys() - {kind, *_OPTIONS[kind]}:
        raise InputError(f"`{kind}` takes no `{key}`; remove it")
    if kind == "hold":
        return Segment(_seconds("hold", value))
    heading = Setpoint()
    if "heading_deg" in entries:
        heading = Setpoint(rotation=from_yaw(math.radians(number("heading_deg", entries["heading_deg"], -360, 360))))
    if kind == "figure8":
        with at("figure8"):
            return _read_eight(value, heading)
    seconds = _seconds("for", mapping(entries, entries, required=["for"])["for"])
    if kind == "position":
        return Segment(seconds, go_to(read_place(kind, value))._replace(rotation=heading.rotation))
    if kind == "velocity":
        return Segment(seconds, move_at(vector(kind, value, MAX_SPEED_M_S, "m/s"))._replace(rotation=heading.rotation))
    if kind == "rates_deg":
        return Segment(seconds, Setpoint(rates=_radians(kind, value, 1800.0), acceleration=_thrust(entries, 1.0)))
    attitude = from_angles(_radians(kind, value, 360.0))
    return Segment(
        seconds, Setpoint(rotation=attitude, acceleration=_thrust(entries, 1 / max(z_axis(attitude).z, 0.5)))
    )


def read_trajectory(entry: object, folder: Path) -> Trajectory:
    return Trajectory(tuple(items("segments", entry, MAX_STEPS, _read_segment)), entry)


def read_jitter(entry: object, folder: Path) -> float:
    return number("the longest delay", entry, 0.0, MOST_JITTER_S, "s")


def _read_band(entry: object) -> dict[str, float]:
    if not isinstance(entry, dict):
        raise InputError("write it as {max: X}, {min: X} or {min: X, max: Y}")
    band = {key: number(key, value, -1e9, 1e9) for key, value in mapping(entry, ("min", "max")).items()}
    if not band or band.get("min", -math.inf) > band.get("max", math.inf):
        raise InputError("give `min`, `max` or both, with min no more than max")
    return band


def read_criteria(entry: object, folder: Path) -> dict[str, dict[str, float]]:
    bands = {}
    for name, band in mapping(entry, METRICS).items():
        with at(name):
            bands[name] = _read_band(band)
    return bands
