"""The Follow node: velocity = the path's + FOLL_POS_P (the path's position - the vehicle's).

The path starts from the vehicle's own state whenever another source has been flying. A vehicle
that is held back, as by the safety filter, drags the path's position along on a short leash, so
that the path then leads it back within the limits. The lead is tracked even while Follow is off.
"""

from typing import NamedTuple

from drone_control import position
from drone_control.follow import estimator, parameters
from drone_control.follow.estimator import NO_LEAD, Lead, is_tracked, present, track
from drone_control.follow.keep_out import UNWARY, Wariness, over_the_lead, watched
from drone_control.follow.motion import STILL, Motion, along_x
from drone_control.follow.path import Envelope, chased, eased, envelope, turned, wanted_heading
from drone_control.follow.placement import Placement, captured, offset_point, placement
from drone_control.velocity import YAW_RATE_MAX
from flight_core import airframe
from flight_core.block import Block, Setup
from flight_core.follow import CONTACT, PHASE, Fix, FollowStatus
from flight_core.limits import ATTITUDE_GAINS, THRUST_MAX, TILT_MAX
from flight_core.quaternion import NO_ROTATION, from_yaw, unrotate, yaw_of
from flight_core.scalar import kernel, where
from flight_core.signals import INACTIVE, Odometry, Setpoint, is_valid, world_velocity
from flight_core.status import ACTION, MODE, ModeStatus, Task
from flight_core.vector import NO_VECTOR, ZERO, Vec3, add, add_scaled, all_finite, limit_norm, norm, sub

_LEASH_M = 0.25
_RETURN, _LAND = 1.0, 2.0
_NOWHERE = Odometry(NO_VECTOR, NO_ROTATION, NO_VECTOR, NO_VECTOR)


class Params(NamedTuple):
    enabled: float
    lead: estimator.Params
    place: Placement
    most: Envelope
    position_gain: float
    yaw_behaviour: float
    farthest_m: float
    lost_action: float
    lost_delay_s: float
    dt: float


class State(NamedTuple):
    lead: Lead
    phase: float
    contact: float
    lost_s: float
    lead_height_m: float
    """When it was last tracked."""
    kept_offset: Vec3
    """The separation on entry, once the lead has been seen."""
    kept_as: Vec3
    path: Motion
    heading: Motion
    action: float
    overload: float
    wariness: Wariness


class Inputs(NamedTuple):
    time_s: float
    state: Odometry
    task: Task
    mode: ModeStatus
    fix: Fix


class Outputs(NamedTuple):
    setpoint: Setpoint
    status: FollowStatus
    lead: Odometry
    offset: Vec3
    path: Setpoint


@kernel
def _phase(params: Params, state: State, action: float, tracked: bool, distance_m: float) -> float:
    asked = action == ACTION.follow
    last = where(asked & (state.action != ACTION.follow), PHASE.off, state.phase)
    phase = where((last == PHASE.following) | (last == PHASE.lost), PHASE.lost, PHASE.waiting)
    given_up = (last == PHASE.lost) & (state.lost_s >= params.lost_delay_s)
    phase = where(given_up & (params.lost_action == _RETURN), PHASE.returning, phase)
    phase = where(given_up & (params.lost_action == _LAND), PHASE.landing, phase)
    too_far = (params.farthest_m > 0.0) & (distance_m > params.farthest_m)
    phase = where(tracked, where(too_far, PHASE.too_far, PHASE.following), phase)
    return where(last >= PHASE.too_far, last, where(asked & (params.enabled > 0.0), phase, PHASE.off))


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    sensed, now_s, place, dt = inputs.state, inputs.time_s, params.place, params.dt
    here, estimate = sensed.position, track(params.lead, state.lead, inputs.fix, now_s)
    tracked = is_tracked(params.lead, estimate, now_s)
    lead, lead_heading = present(estimate, now_s)
    phase = _phase(params, state, inputs.task.action, tracked, norm(sub(lead.position, here)))
    chasing = phase == PHASE.following
    active = (chasing | (phase == PHASE.lost)) & is_valid(sensed)
    in_command = active & (inputs.mode.mode == MODE.follow) & all_finite(state.path.position)

    # The separation is taken again when its axes change, or when the lead first shows a heading.
    as_now = Vec3(place.turns, place.turns * estimate.has_heading, norm(place.offset))
    keeps = in_command & all_finite(state.kept_offset) & (norm(sub(as_now, state.kept_as)) == 0.0)
    kept = where(keeps, state.kept_offset, captured(place, here, lead.position, lead_heading.position.x))
    kept = where(keeps | chasing, kept, NO_VECTOR)
    offset = where(norm(place.offset) > 0.0, place.offset, kept)
    target, overload = eased(params.most, offset_point(place, offset, lead, lead_heading), lead, state.overload, dt)

    leashed = add(here, limit_norm(sub(state.path.position, here), _LEASH_M))
    path = Motion(leashed, state.path.velocity, state.path.acceleration)
    path = where(in_command, path, Motion(here, world_velocity(sensed), ZERO))
    heading = where(in_command, state.heading, Motion(along_x(yaw_of(sensed.orientation)), ZERO, ZERO))
    lead_height_m = where(tracked, lead.position.z, state.lead_height_m)
    wariness = where(
        chasing & active,
        watched(params.most.level, params.most.vertical, place.keep_out_m, state.wariness, path, lead, dt),
        state.wariness,
    )
    rise_m = where(chasing, wariness.rise_m, place.keep_out_m)
    kept_clear = over_the_lead(place, rise_m, path.position.z, lead_height_m)
    ahead = chased(params.most, kept_clear, path, target, lead, world_velocity(sensed), chasing, dt)
    wanted = wanted_heading(params.yaw_behaviour, path, target, lead, lead_heading)

    rotation, turning = from_yaw(heading.position.x), Vec3(0.0, 0.0, heading.velocity.x)
    velocity = add_scaled(path.velocity, sub(path.position, here), params.position_gain)
    lead_rotation = from_yaw(lead_heading.position.x)
    seen = Odometry(
        lead.position, lead_rotation, unrotate(lead_rotation, lead.velocity), Vec3(0.0, 0.0, lead_heading.velocity.x)
    )
    contact = where((state.contact == CONTACT.unseen) | (estimate.sysid == 0.0), CONTACT.unseen, CONTACT.lost)
    contact = where(tracked, CONTACT.tracked, contact)
    outputs = Outputs(
        where(active, Setpoint(NO_VECTOR, rotation, velocity, NO_VECTOR, ahead.acceleration), INACTIVE),
        FollowStatus(phase, contact, estimate.sysid, estimate.jumps, estimate.clock.reboots),
        where(tracked, seen, _NOWHERE),
        where(active, offset, NO_VECTOR),
        where(active, Setpoint(path.position, rotation, path.velocity, turning, ahead.acceleration), INACTIVE),
    )
    return State(
        estimate,
        phase,
        contact,
        where(phase == PHASE.lost, state.lost_s + dt, 0.0),
        lead_height_m,
        kept,
        as_now,
        where(active, ahead, Motion(NO_VECTOR, ZERO, ZERO)),
        turned(params.most, heading, wanted, chasing, dt),
        inputs.task.action,
        where(chasing, overload, 0.0),
        wariness,
    ), outputs


def configure(setup: Setup) -> Params:
    values = setup.values
    return Params(
        float(values["FOLL_ENABLE"]),
        estimator.Params(
            float(values["FOLL_SYSID"]),
            float(values["FOLL_ALT_TYPE"]),
            values["FOLL_LATENCY"],
            values["FOLL_TIMEOUT"],
            setup.dt,
        ),
        placement(values),
        envelope(values),
        values["FOLL_POS_P"],
        float(values["FOLL_YAW_BEHAVE"]),
        values["FOLL_DIST_MAX"],
        float(values["FOLL_LOST_ACTION"]),
        values["FOLL_LOST_DELAY"],
        setup.dt,
    )


def initial(setup: Setup) -> State:
    return State(NO_LEAD, PHASE.off, CONTACT.unseen, 0.0, 0.0, NO_VECTOR, ZERO, STILL, STILL, ACTION.wait, 0.0, UNWARY)


_VEHICLE = (*position.SPEED_LIMITS, YAW_RATE_MAX, *ATTITUDE_GAINS, THRUST_MAX, TILT_MAX, *airframe.AIRFRAME)
BLOCK = Block("follow", "position_hz", Inputs, Outputs, step, (*parameters.PARAMETERS, *_VEHICLE), configure, initial)
