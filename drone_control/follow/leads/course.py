"""A lead's true motion, as cubic pieces in time, and the block that plays it."""

import math
from sys import maxsize
from typing import NamedTuple

import numpy as np

from drone_control.follow.leads.track import Track
from flight_core.block import Block, Setup
from flight_core.quaternion import from_yaw, unrotate
from flight_core.scalar import kernel, minimum, repeat, where
from flight_core.signals import Odometry
from flight_core.table import row_at
from flight_core.vector import Vec3

_COURSE_M_S = 1.0
"""A track without headings faces along its course, which it keeps while it is slower than this."""
_SHORTEST_GAP_S, _GAP_INTERVALS = 3.0, 3.0


class Cubic(NamedTuple):
    constant: float
    linear: float
    square: float
    cube: float


class Piece(NamedTuple):
    start_s: float
    end_s: float
    x: Cubic
    y: Cubic
    z: Cubic
    yaw: Cubic


class Course(NamedTuple):
    """Knots, between which the lead moves on Hermite cubics. It stays at the last unless it loops."""

    time_s: np.ndarray
    poses: np.ndarray
    """A row of x, y, z and unwrapped yaw for each knot."""
    leaving: np.ndarray
    """Their rates at the start of each piece."""
    arriving: np.ndarray
    loops: bool = False
    run_up_s: float = 0.0
    """The time over which the lead gathers its pace from rest."""

    def moved(self, by: Vec3) -> "Course":
        return self._replace(poses=self.poses + [*by, 0.0])


def gaps(time_s: np.ndarray) -> np.ndarray:
    """Return whether each interval is a break in the recording, and not just its pace."""
    intervals = np.diff(time_s)
    return np.asarray(intervals > max(_SHORTEST_GAP_S, _GAP_INTERVALS * float(np.median(intervals))))


def _held(values: np.ndarray) -> np.ndarray:
    """Each NaN takes the last number before it, or else the first."""
    rows = np.flatnonzero(np.isfinite(values))
    if not len(rows):
        return np.zeros_like(values)
    return np.asarray(values[rows[np.maximum(np.searchsorted(rows, np.arange(len(values)), "right") - 1, 0)]])


def _rates(time_s: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rates at both ends of each piece, from a parabola through each knot. A gap is crossed straight."""
    intervals, broken = np.diff(time_s)[:, None], gaps(time_s)[:, None]
    chords = np.diff(values, axis=0) / intervals
    weights = np.where(broken, 1e-9, 1.0) / intervals
    before, after = ((1, 0), (0, 0)), ((0, 1), (0, 0))
    weighted = weights * chords
    knots = (np.pad(weighted, before) + np.pad(weighted, after)) / (np.pad(weights, before) + np.pad(weights, after))
    return np.where(broken, chords, knots[:-1]), np.where(broken, chords, knots[1:])


def course_of(track: Track) -> Course:
    track = track.rows(np.isfinite(track.time_s))
    places = np.column_stack([track.x, track.y, track.above_home])
    leaving, arriving = _rates(track.time_s, places)
    east, north, _ = np.vstack([leaving, arriving[-1]]).T
    along = np.where(np.hypot(east, north) > _COURSE_M_S, np.arctan2(north, east), np.nan)
    poses = np.column_stack([places, np.unwrap(_held(np.where(np.isnan(track.yaw), along, track.yaw)))])
    return Course(track.time_s, poses, *_rates(track.time_s, poses))


class Params(NamedTuple):
    pieces: Piece
    lap_s: float
    pace_step: float
    dt: float


class State(NamedTuple):
    time_s: float
    """Along the course."""
    pace: float
    row: float


class Inputs(NamedTuple):
    time_s: float


class Outputs(NamedTuple):
    truth: Odometry


@kernel
def _value(cubic: Cubic, t: float) -> float:
    return cubic.constant + t * (cubic.linear + t * (cubic.square + t * cubic.cube))


@kernel
def _rate(cubic: Cubic, t: float, pace: float) -> float:
    return pace * (cubic.linear + t * (2.0 * cubic.square + 3.0 * t * cubic.cube))


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    lapped = state.time_s >= params.lap_s
    time_s, row = where(lapped, state.time_s - params.lap_s, state.time_s), where(lapped, 0.0, state.row)
    row = repeat(maxsize, lambda row: row + 1.0, row, lambda row: time_s >= row_at(params.pieces.end_s, row))
    piece = row_at(params.pieces, row)
    t, pace = time_s - piece.start_s, state.pace
    rotation = from_yaw(_value(piece.yaw, t))
    truth = Odometry(
        Vec3(_value(piece.x, t), _value(piece.y, t), _value(piece.z, t)),
        rotation,
        unrotate(rotation, Vec3(_rate(piece.x, t, pace), _rate(piece.y, t, pace), _rate(piece.z, t, pace))),
        Vec3(0.0, 0.0, _rate(piece.yaw, t, pace)),
    )
    quicker = minimum(pace + params.pace_step, 1.0)
    return State(time_s + 0.5 * (pace + quicker) * params.dt, quicker, row), Outputs(truth)


def _pieces(course: Course, until_s: float) -> Piece:
    """Return the cubic pieces that start by `until_s`, and one that rests for ever."""
    count = min(int(np.searchsorted(course.time_s, until_s, "right")), len(course.time_s) - 1)
    time_s, poses = course.time_s[: count + 1], course.poses[: count + 1]
    leaving, arriving, span = course.leaving[:count], course.arriving[:count], np.diff(time_s)[:, None]
    chord = np.diff(poses, axis=0) / span
    terms = leaving, (3.0 * chord - 2.0 * leaving - arriving) / span, (leaving + arriving - 2.0 * chord) / (span * span)
    columns = np.array([poses, *(np.pad(term, ((0, 1), (0, 0))) for term in terms)]).transpose(2, 0, 1)
    return Piece(time_s, np.append(time_s[1:], math.inf), *(Cubic(*axis) for axis in columns))  # type: ignore[arg-type]


def lead_block(course: Course) -> Block:
    def configure(setup: Setup) -> Params:
        lap_s = float(course.time_s[-1]) if course.loops else math.inf
        pace_step = setup.dt / max(course.run_up_s, setup.dt)
        return Params(_pieces(course, setup.scene.duration_s + 1.0), lap_s, pace_step, setup.dt)

    first = State(0.0, 0.0 if course.run_up_s else 1.0, 0.0)
    return Block("lead", "position_hz", Inputs, Outputs, step, (), configure, lambda setup: first)
