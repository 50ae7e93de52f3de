"""A referee's verdict: the outcome, and for a failure the reason with its time and figures.

Kernels hold an outcome and a reason as numbers. Topics spell them out, and `sentence` puts a reason into words.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from flight_core.scalar import NAN, kernel, where


class _Outcomes(NamedTuple):
    flying: float = 0.0
    arrived: float = 1.0
    completed: float = 2.0
    collided: float = 3.0
    crashed: float = 4.0
    out_of_bounds: float = 5.0
    timeout: float = 6.0
    unreachable: float = 7.0
    invalid_state: float = 8.0
    missed: float = 9.0
    ventilated: float = 10.0
    capsized: float = 11.0
    hull_borne: float = 12.0
    fell: float = 13.0
    out_of_control: float = 14.0
    off_station: float = 15.0
    not_following: float = 16.0
    killed: float = 17.0
    position_lost: float = 18.0


OUTCOME = _Outcomes()
FAR_M = 1e9
"""The gap to something that is not there."""


class Verdict(NamedTuple):
    """The two least gaps are unset until there is an outcome. The other fields are set only for a failure."""

    outcome: float
    min_clearance_m: float
    min_separation_m: float = NAN
    """The least gap to the other members of a fleet."""
    reason: float = NAN
    at_s: float = NAN
    figure_1: float = NAN
    figure_2: float = NAN


class Reason(NamedTuple):
    outcome: float
    number: float


class Finding(NamedTuple):
    """An outcome, and for a failure the rest of its Verdict."""

    outcome: float
    reason: float = NAN
    at_s: float = NAN
    figure_1: float = NAN
    figure_2: float = NAN


FLYING, ARRIVED, COMPLETED = Finding(OUTCOME.flying), Finding(OUTCOME.arrived), Finding(OUTCOME.completed)


@kernel
def found(reason: Reason, at_s: float, figure_1: float, figure_2: float) -> Finding:
    return Finding(reason.outcome, reason.number, at_s, figure_1, figure_2)


@kernel
def is_pass(finding: Finding) -> bool:
    return (finding.outcome == OUTCOME.arrived) | (finding.outcome == OUTCOME.completed)


@kernel
def is_failure(finding: Finding) -> bool:
    return finding.outcome > OUTCOME.completed


@kernel
def reported(gap_m: float, outcome: float, stopped: float) -> float:
    """A least gap as a Verdict gives it: unset while the flight goes on, so that its message does not change."""
    return where(((outcome != OUTCOME.flying) | (stopped > 0.0)) & (gap_m < FAR_M), gap_m, NAN)


@kernel
def verdict_of(finding: Finding, clearance_m: float, separation_m: float) -> Verdict:
    outcome, reason, at_s, figure_1, figure_2 = finding
    return Verdict(outcome, clearance_m, separation_m, reason, at_s, figure_1, figure_2)


@kernel
def finding_of(verdict: Verdict) -> Finding:
    return Finding(verdict.outcome, verdict.reason, verdict.at_s, verdict.figure_1, verdict.figure_2)


_SENTENCES: dict[str, str] = {}


def _reason(name: str, outcome: float, words: str) -> Reason:
    """Register a reason. In `words`, {0} and {1} are figures, {at} the time and {member} the fleet's member {1}."""
    _SENTENCES[name] = words
    return Reason(outcome, len(_SENTENCES) - 1.0)


def sentence(verdict: Verdict, members: Sequence[str]) -> str:
    """Say why the flight failed. Empty for a verdict without a reason, as from a user's referee or an old run."""
    if not math.isfinite(verdict.reason):
        return ""
    figures = verdict.figure_1, verdict.figure_2
    member = dict[float, str](enumerate(members)).get(verdict.figure_2, "")
    return [*_SENTENCES.values()][int(verdict.reason)].format(*figures, at=f"at {verdict.at_s:.2f} s", member=member)


INVALID = _reason("invalid", OUTCOME.invalid_state, "had no valid true state {at}")
HIT_OBSTACLE = _reason("hit_obstacle", OUTCOME.collided, "hit an obstacle at {0:.1f} m/s {at}")
HIT_VEHICLE = _reason("hit_vehicle", OUTCOME.collided, "hit {member} at {0:.1f} m/s {at}")
LEFT_BOUNDS = _reason("left_bounds", OUTCOME.out_of_bounds, "left the bounds at {0:.1f} m/s {at}")

HIT_GROUND = _reason("hit_ground", OUTCOME.crashed, "met the ground at {0:.1f} m/s {at}")
HIT_GROUND_TILTED = _reason("hit_ground_tilted", OUTCOME.crashed, "met the ground with {0:.0f}° of tilt {at}")
CAME_DOWN = _reason(
    "came_down", OUTCOME.crashed, "met the ground at {0:.1f} m/s {at}, when it should have stayed aloft"
)
BATTERY_CRASH = _reason(
    "battery_crash", OUTCOME.crashed, "met the ground at {0:.1f} m/s {at}, after its battery ran out at {1:.2f} s"
)
BATTERY_FALL = _reason(
    "battery_fall", OUTCOME.fell, "was out of control {at}, {0:.1f} m up, after its battery ran out at {1:.2f} s"
)
ROTORS_STOPPED = _reason(
    "rotors_stopped", OUTCOME.fell, "was out of control {at}, {0:.1f} m up with its rotors stopped, at {1:.1f} m/s"
)
SINKING = _reason("sinking", OUTCOME.fell, "was out of control {at}, sinking at {0:.1f} m/s with {1:.0f}° of tilt")
TUMBLING = _reason(
    "tumbling", OUTCOME.out_of_control, "was out of control {at}, turning at {0:.0f}°/s with {1:.0f}° of tilt"
)
KILLED = _reason("killed", OUTCOME.killed, "lay on the ground {at}, with its rotors stopped by `kill`")

OFF_STATION = _reason("off_station", OUTCOME.off_station, "was {0:.1f} m off station {at}, where {1:g} m is allowed")
GROUNDED = _reason("grounded", OUTCOME.off_station, "lay on the ground {at}, with its station {0:.1f} m up")
OFF_POSITION = _reason(
    "off_position", OUTCOME.missed, "was {0:.1f} m from its trajectory's setpoint {at}, where {1:g} m is allowed"
)
OFF_VELOCITY = _reason(
    "off_velocity", OUTCOME.missed, "was {0:.1f} m/s from its trajectory's setpoint {at}, where {1:.2g} m/s is allowed"
)
OFF_ATTITUDE = _reason(
    "off_attitude", OUTCOME.missed, "was tilted {0:.0f}° from its trajectory's setpoint {at}, where {1:g}° is allowed"
)
MISSED_GOAL = _reason("missed_goal", OUTCOME.missed, "was {0:.2f} m from its goal {at}, where {1:g} m is allowed")
MISSED_HEIGHT = _reason(
    "missed_height", OUTCOME.missed, "was at a height of {0:.2f} m {at}, after a take-off to {1:g} m"
)
MISSED_GROUND = _reason("missed_ground", OUTCOME.missed, "was still {0:.2f} m up {at}, after its landing")
LANDED_SHORT = _reason(
    "landed_short", OUTCOME.missed, "stood on the ground {at} with its motors off, {0:.1f} m from its goal"
)
NOT_LIFTED = _reason("not_lifted", OUTCOME.missed, "lay on the ground {at}, after {0:.1f} s of being asked to climb")
NEVER_HEARD = _reason("never_heard", OUTCOME.not_following, "had not heard its lead {at}, after {0:.1f} s of waiting")
LEFT_BEHIND = _reason(
    "left_behind", OUTCOME.not_following, "was {0:.1f} m from its offset point {at}, and had been off it for {1:.1f} s"
)
GAVE_UP = _reason("gave_up", OUTCOME.not_following, "gave up following {at}, as its lead was beyond FOLL_DIST_MAX")

NO_WAY = _reason("no_way", OUTCOME.unreachable, "had no way {1:.2f} m wide to its goal, {0:.1f} m off, {at}")
NO_WAY_UP_OR_DOWN = _reason(
    "no_way_up_or_down", OUTCOME.unreachable, "had no way from a height of {0:.1f} m to one of {1:g} m {at}"
)
TRAJECTORY_CUT = _reason(
    "trajectory_cut", OUTCOME.timeout, "ran out of time {at}, {0:.1f} s before its trajectory's last segment"
)
STUCK = _reason("stuck", OUTCOME.timeout, "had been stopped for {0:.1f} s {at}, although the way was open")
SHORT_OF_GOAL = _reason(
    "short_of_goal", OUTCOME.timeout, "ran out of time {at}, {0:.1f} m from its goal and moving at {1:.1f} m/s"
)
STILL_LANDING = _reason(
    "still_landing", OUTCOME.timeout, "ran out of time {at}, {0:.1f} m up, in a landing that a rule had begun"
)
UNFINISHED = _reason(
    "unfinished", OUTCOME.timeout, "ran out of time {at}, {0:.1f} m up, with {1:.0f} of its mission's steps to do"
)

VENTILATED = _reason("ventilated", OUTCOME.ventilated, "ventilated a foil {at}, {0:.2f} m deep at {1:.1f} m/s")
CAPSIZED = _reason("capsized", OUTCOME.capsized, "was tilted {0:.0f}° {at}, at {1:.1f} m/s")
STAYED_ON_HULL = _reason(
    "stayed_on_hull",
    OUTCOME.hull_borne,
    "was still on its hull {at}, at {1:.1f} m/s, {0:.1f} s after it was asked to foil",
)
BACK_ON_HULL = _reason(
    "back_on_hull", OUTCOME.hull_borne, "was on its hull {at}, at {1:.1f} m/s, {0:.1f} s after it came off its foils"
)
FOILS_NEUTRAL = _reason(
    "foils_neutral",
    OUTCOME.hull_borne,
    "was on its hull {at}, at {1:.1f} m/s, with its foils enabled but in neutral for {0:.1f} s",
)

POSITION_LOST = _reason("position_lost", OUTCOME.position_lost, "had no position estimate, and was {0:.1f} m up {at}")

NAMES = {"outcome": OUTCOME._fields, "reason": tuple(_SENTENCES)}
