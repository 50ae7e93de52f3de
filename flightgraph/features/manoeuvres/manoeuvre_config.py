"""The scenario keys `trajectory`, `jitter` and `criteria`."""

import math
from pathlib import Path
from typing import Annotated, Any

from drone_control.trajectory import RAMP_S, Segment, figure_eight
from flight_core.errors import InputError
from flight_core.quaternion import from_angles, from_yaw, z_axis
from flight_core.signals import Setpoint, go_to, move_at
from flight_core.vector import NO_VECTOR, Vec3, with_z
from flightgraph.base.document import at
from flightgraph.scenario.declare import Keys, about, build_each, given, keyed, one_of, three_numbers, within
from flightgraph.scenario.world import MAX_DURATION_S, MAX_SPEED_M_S, MAX_STEPS, Point, Velocity, read_place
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

_Seconds = Annotated[float, within(0.002, MAX_DURATION_S, "s")]
_Angles: Any = three_numbers(360.0, "deg")
_Rates: Any = three_numbers(1800.0, "deg")
_Thrust: Any = Annotated[float, within(0.0, _FULL_THRUST, "weights")] | one_of(["full"])


class EightKeys(Keys):
    center: Annotated[Point, about("Where the two loops cross")]
    radius: Annotated[float, within(0.1, 1e4, "m", "How far it reaches from the centre")]
    speed: Annotated[float, within(0.01, MAX_SPEED_M_S, "m/s", "The top speed")]
    laps: Annotated[float, within(0.5, 1e4, "", "How many laps")] = 1.0

    def build(self, heading: Setpoint) -> Segment:
        center = heading._replace(position=read_place("center", self.center))
        if (segment := figure_eight(center, self.radius, self.speed, self.laps)).seconds < 2.0 * RAMP_S:
            raise InputError(f"it is too short to speed up and slow down in {RAMP_S:g} s each; raise radius or laps")
        return segment


class SegmentKeys(Keys):
    position: Annotated[Point | None, about("A setpoint for the position loop")] = None
    velocity: Annotated[Velocity | None, about("A setpoint for the velocity loop")] = None
    attitude_deg: Annotated[_Angles | None, about("Roll, pitch and yaw for the attitude loop")] = None
    rates_deg: Annotated[_Rates | None, about("Body rates per second for the rate loop")] = None
    figure8: Annotated[EightKeys | None, about("A figure of eight, with feed-forward")] = None
    hold: Annotated[_Seconds | None, about("Stays in place for this long")] = None
    for_: Annotated[_Seconds | None, about("How long the setpoint lasts")] = None
    heading_deg: Annotated[float, within(-360, 360, "", "The heading, anticlockwise from east")] | None = None
    thrust: Annotated[_Thrust | None, about("A thrust or `full`; by default it carries the weight")] = None

    def _acceleration(self, default: float) -> Vec3:
        thrust = default if self.thrust is None else self.thrust
        return with_z(NO_VECTOR, _FULL_THRUST if thrust == "full" else thrust)

    def build(self) -> Segment:
        entries = given(self)
        kinds = [kind for kind in _OPTIONS if kind in entries]
        if len(kinds) != 1:
            raise InputError(f"a segment has exactly one of: {', '.join(_OPTIONS)}")
        kind, value = kinds[0], entries[kinds[0]]
        for key in entries.keys() - {kind, *_OPTIONS[kind]}:
            raise InputError(f"`{kind}` takes no `{key}`; remove it")
        if kind == "hold":
            return Segment(value)
        heading = (
            Setpoint() if self.heading_deg is None else Setpoint(rotation=from_yaw(math.radians(self.heading_deg)))
        )
        if self.figure8:
            with at(kind):
                return self.figure8.build(heading)
        if self.for_ is None:
            raise InputError("`for` is missing; add it")
        if kind in ("position", "velocity"):
            setpoint = go_to(read_place(kind, value)) if kind == "position" else move_at(Vec3(*value))
            return Segment(self.for_, setpoint._replace(rotation=heading.rotation))
        radians = Vec3(*map(math.radians, value))
        if kind == "rates_deg":
            return Segment(self.for_, Setpoint(rates=radians, acceleration=self._acceleration(1.0)))
        attitude = from_angles(radians)
        acceleration = self._acceleration(1 / max(z_axis(attitude).z, 0.5))
        return Segment(self.for_, Setpoint(rotation=attitude, acceleration=acceleration))


_BAND: Any = Annotated[
    keyed({"min": "The least that passes", "max": "The most that passes"}, Annotated[float, within(-1e9, 1e9)]),
    about(wrong_shape="write it as {max: X}, {min: X} or {min: X, max: Y}"),
]
TRAJECTORY = Annotated[list[SegmentKeys], about("Scripted setpoints, in order", most=MAX_STEPS, called="segments")]
JITTER = Annotated[float, within(0.0, MOST_JITTER_S, "s", "The scheduler's longest delay", called="the longest delay")]
CRITERIA: Any = Annotated[keyed(METRICS, _BAND), about("Bounds on the flight's metrics")]


def segments(entries: list[SegmentKeys], folder: Path) -> tuple[Segment, ...]:
    return tuple(build_each("segments", entries, SegmentKeys.build))


def checked_bands(bands: dict[str, dict[str, float]], folder: Path) -> dict[str, dict[str, float]]:
    for name, band in bands.items():
        if not band or band.get("min", -math.inf) > band.get("max", math.inf):
            raise InputError(f"{name}: give `min`, `max` or both, with min no more than max")
    return bands
