"""Whether a multirotor is at its trajectory's setpoint, and whether it keeps up with its lead."""

from typing import NamedTuple

from flight_core import verdict
from flight_core.follow import PHASE
from flight_core.quaternion import is_rotation, z_axis
from flight_core.scalar import NAN, is_finite, kernel, maximum, negate, when, where
from flight_core.signals import at_velocity_level, is_active, world_velocity
from flight_core.status import ACTION, MODE
from flight_core.vector import NO_VECTOR, ZERO, Vec3, all_finite, norm, set_or, sub
from flight_core.verdict import FLYING, Finding, found
from flightgraph.features.multirotor.referee.control import degrees_between
from flightgraph.features.multirotor.referee.inputs import Inputs
from flightgraph.features.multirotor.referee.station import AT_THE_END_M

_LAG_S = 0.2
"""A moving position setpoint may be missed by as far as it goes in this time, on top of AT_THE_END_M."""
_SLIP_M_S, _SLIP_SHARE = 1.0, 0.5
_TILT_ERROR_DEG = 20.0
_NEAR_M, _NEAR_S = 3.0, 0.5
"""A follower is at its offset point within this distance, plus as far as it flies in this time."""
_ASTRAY_S, _FAR_FACTOR = 5.0, 5.0
"""A follower may be further off for this long, unless it is this many times as far and not closing in."""
_CLOSING_M_S = 0.5


class Tracking(NamedTuple):
    position: Vec3
    """The trajectory's last setpoint, if that was a position. It stays in force after the trajectory's end."""
    miss: Finding
    played_s: float


class Following(NamedTuple):
    waited_s: float
    """The time spent waiting for a lead that has never been heard."""
    heard: float
    been_near: float
    astray_s: float
    lost_s: float
    miss: Finding
    """The failure as of the lead's last report, since a follower cannot follow what it does not hear."""
    error_m: float
    joining: float
    """Whether it was then on its first way to the lead. That is a miss only if the job runs to its end."""


NOT_TRACKING = Tracking(NO_VECTOR, FLYING, 0.0)
NOT_FOLLOWING = Following(0.0, 0.0, 0.0, 0.0, 0.0, FLYING, NAN, 0.0)


@kernel
def _setpoint_miss(position: Vec3, inputs: Inputs, slack_m: float) -> Finding:
    """Return how the vehicle misses its trajectory's setpoint. Body rates leave nothing to judge but control."""
    asked, truth, now_s = inputs.trajectory, inputs.truth, inputs.time_s
    speed_m_s = norm(set_or(asked.velocity, ZERO))
    off_m, most_m = norm(sub(truth.position, position)), AT_THE_END_M + slack_m + _LAG_S * speed_m_s
    slip_m_s, most_m_s = norm(sub(world_velocity(truth), asked.velocity)), maximum(_SLIP_M_S, _SLIP_SHARE * speed_m_s)
    tilt_deg = degrees_between(z_axis(truth.orientation), z_axis(asked.rotation))

    leans = is_rotation(asked.rotation) & negate(at_velocity_level(asked))
    miss = where(
        leans & (tilt_deg > _TILT_ERROR_DEG), found(verdict.OFF_ATTITUDE, now_s, tilt_deg, _TILT_ERROR_DEG), FLYING
    )
    slips = (slip_m_s > most_m_s) & negate(all_finite(position))
    miss = where(slips, found(verdict.OFF_VELOCITY, now_s, slip_m_s, most_m_s), miss)
    return where(off_m > most_m, found(verdict.OFF_POSITION, now_s, off_m, most_m), miss)


@kernel
def tracked(tracking: Tracking, inputs: Inputs, dt: float, slack_m: float) -> Tracking:
    """Update the judgement of a trajectory. A pilot who takes over ends the job."""

    def on_track() -> Tracking:
        playing = is_active(inputs.trajectory)
        position = where(playing, inputs.trajectory.position, tracking.position)
        miss = where(playing | all_finite(position), _setpoint_miss(position, inputs, slack_m), tracking.miss)
        position, miss = where(inputs.mode.mode == MODE.pilot, (NO_VECTOR, FLYING), (position, miss))
        return Tracking(position, miss, tracking.played_s + dt)

    return when(inputs.task.action == ACTION.track, on_track, Tracking(NO_VECTOR, FLYING, tracking.played_s))


@kernel
def cut_off(tracking: Tracking, inputs: Inputs, last_segment_s: float) -> Finding:
    """Return the failure of a flight that ends before its trajectory's last segment has begun."""
    early = (inputs.task.action == ACTION.track) & (tracking.played_s < last_segment_s)
    cut = found(verdict.TRAJECTORY_CUT, inputs.time_s, last_segment_s - tracking.played_s, 0.0)
    return where(early & (inputs.mode.mode != MODE.pilot), cut, FLYING)


@kernel
def _followed(last: Following, inputs: Inputs, dt: float) -> Following:
    phase, mode, now_s = inputs.follow.follow, inputs.mode.mode, inputs.time_s
    heard = (last.heard > 0.0) | (mode == MODE.follow) | (phase >= PHASE.following)
    waited_s = where(heard, 0.0, last.waited_s + dt)
    lost = phase >= PHASE.lost

    # A live lead has no true state, so the error is unset, and the follower is neither near nor off.
    error_m, most_m = norm(inputs.follow_error), _NEAR_M + _NEAR_S * norm(inputs.truth.linear)
    near, off = error_m <= most_m, (error_m > most_m) & negate(lost)
    astray_s = where(near, 0.0, where(off, last.astray_s + dt, last.astray_s))
    been_near = (last.been_near > 0.0) | near
    closing = error_m < last.error_m - _CLOSING_M_S * dt
    outrun = (error_m > _FAR_FACTOR * most_m) & negate(closing)
    left_behind = off & ((astray_s > _ASTRAY_S) | outrun | negate(been_near))
    joining = negate(been_near) & (closing | (maximum(astray_s, waited_s) <= _ASTRAY_S))

    miss = where(left_behind, found(verdict.LEFT_BEHIND, now_s, error_m, astray_s), FLYING)
    reported = near | (is_finite(inputs.fix.x) & negate(lost)) | (last.heard == 0.0)
    joining = where(reported, joining, last.joining > 0.0) & (phase != PHASE.too_far)
    miss = where(reported, miss, where(lost & joining, FLYING, last.miss))
    miss = where(phase == PHASE.too_far, found(verdict.GAVE_UP, now_s, NAN, NAN), miss)
    miss = where(heard, miss, found(verdict.NEVER_HEARD, now_s, waited_s, 0.0))
    lost_s = where(phase == PHASE.lost, last.lost_s + dt, 0.0)
    return Following(
        waited_s,
        where(heard, 1.0, 0.0),
        where(been_near, 1.0, 0.0),
        astray_s,
        lost_s,
        miss,
        error_m,
        where(joining, 1.0, 0.0),
    )


@kernel
def followed(following: Following, inputs: Inputs, commanded: bool, dt: float) -> Following:
    """Update the judgement of a follower. A miss stands while it does something else, until it follows again."""
    phase = inputs.follow.follow
    asked = (inputs.task.action == ACTION.follow) & (phase != PHASE.off) & (inputs.mode.mode != MODE.pilot)
    following = when(asked, lambda: _followed(following, inputs, dt), following)
    called_off = negate(asked) & (commanded | (inputs.task.action == ACTION.follow))
    return where(called_off & (following.joining > 0.0), NOT_FOLLOWING, following)
