"""A simulated radio link: it sends fixes of the true lead, or those of a log, and spoils them.

A fix is late by the latency and by the size of a normal draw of the jitter, up to 3 σ, so fixes
can overtake each other. It is delivered at the first tick from then on, the newest if two are due.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from drone_control.follow.leads.track import Track
from flight_core.block import Block, Setup
from flight_core.errors import InputError
from flight_core.follow import NO_FIX, Fix
from flight_core.quaternion import yaw_of
from flight_core.scalar import NAN, kernel, minimum, when, where
from flight_core.signals import Odometry, is_valid, world_velocity
from flight_core.table import row_at, stack, sum_over
from flight_core.vector import NO_VECTOR, ZERO, Vec3, add, add_scaled

MAX_IN_FLIGHT = 64
_JITTER_SIGMAS = 3.0
_EARLY_S = 1e-9


class Window(NamedTuple):
    """While it is open, the link is silent, or its positions are off by an offset."""

    start_s: float
    lasting_s: float
    silent: float = 1.0
    offset: Vec3 = ZERO


class Link(NamedTuple):
    rate: float = 5.0
    """0 sends a log's own fixes, as they came."""
    latency: float = 0.0
    stated: bool = True
    jitter: float = 0.0
    loss: float = 0.0
    noise: float = 0.0
    velocity_noise: float = 0.0
    heading_noise: float = 0.0
    altitude_bias: float = 0.0
    velocity: bool = True
    heading: bool = True
    outages: tuple[Window, ...] = ()
    jumps: tuple[Window, ...] = ()


class Timed(NamedTuple):
    time_s: float
    fix: Fix


class _Time(NamedTuple):
    time_s: float


class Params(NamedTuple):
    link: Link
    """All in floats, and without its windows."""
    windows: Window
    log_times: _Time
    """A table apart, so that asking when the next fix is due does not fetch it."""
    log: Fix
    sysid: float
    lost_below: float
    dt: float


class State(NamedTuple):
    ticks: float
    sent: float
    in_flight: tuple[Timed, ...]
    """The newest first, each with when it is due."""


class Inputs(NamedTuple):
    noise: tuple[float, ...]
    truth: Odometry


class Outputs(NamedTuple):
    fix: Fix


class _Effect(NamedTuple):
    silent: float
    x: float
    y: float
    z: float


@kernel
def _effect(window: Window, time_s: float) -> _Effect:
    share = where((time_s >= window.start_s) & (time_s < window.start_s + window.lasting_s), 1.0, 0.0)
    return _Effect(share * window.silent, share * window.offset.x, share * window.offset.y, share * window.offset.z)


@kernel
def _sampled(truth: Odometry, time_s: float) -> Fix:
    (x, y, z), (vx, vy, vz) = truth.position, world_velocity(truth)
    return Fix(1.0, time_s, NAN, x, y, z, z, vx, vy, vz, NAN, NAN, NAN, yaw_of(truth.orientation), NAN)


@kernel
def _with_link_errors(params: Params, fix: Fix, time_s: float, draws: tuple[float, ...]) -> Timed:
    link, effect = params.link, sum_over(_effect, params.windows, time_s + _EARLY_S)
    x, y, z = add_scaled(Vec3(effect.x, effect.y, effect.z), Vec3(draws[0], draws[1], draws[2]), link.noise)
    slip = add_scaled(ZERO, Vec3(draws[3], draws[4], draws[5]), link.velocity_noise)
    vx, vy, vz = where(link.velocity > 0.0, add(Vec3(fix.vx, fix.vy, fix.vz), slip), NO_VECTOR)
    yaw = where(link.heading > 0.0, fix.yaw + draws[6] * link.heading_noise * (math.pi / 180.0), NAN)
    spoiled = Fix(
        params.sysid,
        fix.stamp_s,
        link.stated * link.latency,
        fix.x + x,
        fix.y + y,
        fix.z + z + link.altitude_bias,
        fix.above_home + z,
        vx,
        vy,
        vz,
        NAN,
        NAN,
        NAN,
        yaw,
        NAN,
    )
    due_s = time_s + link.latency + link.jitter * minimum(abs(draws[7]), _JITTER_SIGMAS)
    return Timed(where((effect.silent > 0.0) | (draws[8] < params.lost_below), NAN, due_s), spoiled)


@kernel
def _is_due(sent: Timed, time_s: float, dt: float) -> bool:
    return (sent.time_s <= time_s + _EARLY_S) & (sent.time_s > time_s + _EARLY_S - dt)


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    time_s, rate = state.ticks * params.dt, params.link.rate
    row = where(rate > 0.0, 0.0, state.sent)
    next_s = where(rate > 0.0, state.sent / where(rate > 0.0, rate, 1.0), row_at(params.log_times, row).time_s)
    sends = time_s + _EARLY_S >= next_s

    def with_the_next() -> tuple[Timed, ...]:
        fix = where(is_valid(inputs.truth), _sampled(inputs.truth, time_s), NO_FIX)
        fix = where(rate > 0.0, fix, row_at(params.log, row))
        return (_with_link_errors(params, fix, time_s, inputs.noise), *state.in_flight[:-1])

    in_flight = when(sends, with_the_next, state.in_flight)
    arrived = in_flight[0]
    for each in in_flight:
        arrived = where(_is_due(arrived, time_s, params.dt), arrived, each)
    delivered = where(_is_due(arrived, time_s, params.dt), arrived.fix, NO_FIX)
    return State(state.ticks + 1.0, where(sends, state.sent + 1.0, state.sent), in_flight), Outputs(delivered)


def _log(track: Track | None, until_s: float) -> tuple[_Time, Fix]:
    """The fixes that came by then, and one that never does."""
    rows = np.full((1, 1 + len(Fix._fields)), NAN)
    if track is not None:
        track = track.rows(track.arrival_s <= until_s)
        given = {"time_s": track.arrival_s, **{name: getattr(track, name) for name in Track._fields[1:]}}
        unset = np.full(len(track.x), NAN)
        rows = np.vstack([np.column_stack([given.get(name, unset) for name in ("time_s", *Fix._fields)]), rows])
    return _Time(rows[:, 0]), Fix(*rows[:, 1:].T)  # type: ignore[arg-type]


def places_in_flight(link: Link, track: Track | None) -> int:
    longest_s = link.latency + _JITTER_SIGMAS * link.jitter
    if track is None or not longest_s:
        count = math.ceil(longest_s * link.rate)
    else:
        count = int((np.searchsorted(track.arrival_s, track.arrival_s + longest_s) - np.arange(len(track.x))).max())
    if count + 3 > MAX_IN_FLIGHT:
        raise InputError(f"over {MAX_IN_FLIGHT - 3} fixes would be on their way at once; lower rate, latency or jitter")
    return count + 3


def link_block(link: Link, sysid: int, track: Track | None = None) -> Block:
    """`track` is the log that a rate of 0 sends."""
    numbers = Link(*map(float, link[:-2]))  # type: ignore[arg-type]
    windows = stack([*link.outages, *link.jumps] or [Window(0.0, 0.0)])
    lost_below = NormalDist().inv_cdf(link.loss) if 0.0 < link.loss < 1.0 else (link.loss - 0.5) * math.inf
    first = State(0.0, 0.0, (Timed(NAN, NO_FIX),) * places_in_flight(link, track))

    def configure(setup: Setup) -> Params:
        return Params(numbers, windows, *_log(track, setup.scene.duration_s + 1.0), float(sysid), lost_below, setup.dt)

    return Block("lead_link", "position_hz", Inputs, Outputs, step, (), configure, lambda setup: first, noise=9)
