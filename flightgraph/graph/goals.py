"""A goal from outside, as the gateway follows it from its acceptance to its result."""

import math
from itertools import accumulate, pairwise
from typing import NamedTuple

from flight_core.errors import InputError
from flight_core.piloting import FlightStatus
from flight_core.quaternion import yaw_of
from flight_core.requests import Goal
from flight_core.scalar import wrap_angle
from flight_core.scene import ARRIVAL_RADIUS_M, Box, Step
from flight_core.signals import WARNING, Event, Odometry
from flight_core.status import ACTION, MODE, OUTCOME, ModeStatus, Task, Verdict
from flight_core.vector import NO_VECTOR, Vec3, norm, sub, with_z
from flight_core.verdict import sentence
from flight_core.waypoints import LOWEST_GOAL_M, PASSING_RAD, Waypoint, steps_through, thinned
from flightgraph.graph.steering import check_places, in_the_world

ACCEPTED, EXECUTING, SUCCEEDED, CANCELED, ABORTED = "accepted", "executing", "succeeded", "canceled", "aborted"
_BLOCKED_S, _STILL_S = 1.0, 15.0
"""A goal is given up when the vehicle has had no way, or has neither moved nor turned, for this long."""
_SURELY_BEGUN_S = 1.0


class Situation(NamedTuple):
    """What the gateway reads of one vehicle."""

    state: Odometry
    verdict: Verdict
    task: Task
    mode: ModeStatus
    flight: FlightStatus


class Progress(NamedTuple):
    vehicle: str
    id: str
    status: str
    reason: str = ""
    distance_m: float = math.nan
    """What is left of the straight lines through its waypoints."""
    poses_left: int = 0
    seconds: float = 0.0

    @property
    def event(self) -> Event:
        values = (("id", self.id), ("status", self.status))
        return Event("goal", values, self.vehicle, self.reason, WARNING * (self.status == ABORTED))


class Pursuit(NamedTuple):
    """A goal that is being flown to."""

    progress: Progress
    steps: list[Step]
    beyond: list[tuple[float, int]]
    """By steps left: the distance after the present waypoint, and the poses that are not yet passed."""
    accepted_s: float
    had_failed: bool
    has_begun: bool = False
    free_s: float = math.nan
    """When it last had a way."""
    moved: tuple[float, Waypoint] = (math.nan, Waypoint(NO_VECTOR))
    """When and where it was last seen to move or turn."""


def waypoints_of(goal: Goal, sensed: Odometry, bounds: Box) -> list[Waypoint]:
    """Return a goal's poses in the world, or refuse it."""
    waypoints, height_m = [], min(max(sensed.position.z, LOWEST_GOAL_M), bounds.high.z)
    for given, in_body in goal.poses:
        keeps_height = math.isnan(given.position.z)
        pose = given._replace(position=with_z(given.position, 0.0)) if keeps_height else given
        pose = in_the_world(pose, sensed) if in_body else pose
        if math.isnan(height_m := height_m if keeps_height else pose.position.z):
            raise InputError("it keeps the present height, which is not known")
        waypoints.append(Waypoint(with_z(pose.position, height_m), yaw_of(pose.rotation)))
    check_places("waypoint" if len(waypoints) > 1 else "goal", [each.place for each in waypoints], bounds)
    return waypoints


def pursuit_of(goal: Goal, seen: Situation, bounds: Box, time_s: float) -> Pursuit:
    """Return the start of a goal, or refuse it."""
    waypoints = waypoints_of(goal, seen.state, bounds)
    kept = thinned(waypoints)
    steps = steps_through(seen.state.position, [waypoints[index] for index in kept])
    legs_m = (math.dist(a.target, b.target) for a, b in pairwise(reversed(steps)))
    poses_left = [len(waypoints) - 1 - index for index in reversed([-1, *kept[:-1]])]
    beyond = list(zip(accumulate(legs_m, initial=0.0), poses_left, strict=True))
    progress = Progress(goal.vehicle, goal.id, EXECUTING, poses_left=len(waypoints))
    return Pursuit(progress, steps, beyond, time_s, seen.verdict.outcome > OUTCOME.completed, free_s=time_s)


def _has_moved(before: Waypoint, place: Vec3, heading_rad: float) -> bool:
    turn_rad = abs(wrap_angle(heading_rad - before.heading_rad))
    return math.isnan(before.place.x) or norm(sub(place, before.place)) > ARRIVAL_RADIUS_M or turn_rad > PASSING_RAD


def pursued(pursuit: Pursuit, seen: Situation, members: tuple[str, ...], time_s: float) -> Pursuit:
    """Return the goal a tick later. Once it has a result, its status is no longer EXECUTING."""
    here, heading_rad, mode = seen.state.position, yaw_of(seen.state.orientation), seen.mode.mode
    progress, seconds = pursuit.progress, time_s - pursuit.accepted_s
    if seen.task.action == ACTION.goto:
        left = min(int(seen.task.steps_left), len(pursuit.steps) - 1)
        beyond_m, poses_left = pursuit.beyond[left]
        distance_m = norm(sub(pursuit.steps[-1 - left].target, here)) + beyond_m
        progress = progress._replace(distance_m=distance_m, poses_left=poses_left)
    has_begun = pursuit.has_begun or seen.task.action == ACTION.goto or seconds > _SURELY_BEGUN_S
    free_s = pursuit.free_s if mode == MODE.blocked else time_s
    moves = mode == MODE.pilot or _has_moved(pursuit.moved[1], here, heading_rad)
    moved = (time_s, Waypoint(here, heading_rad)) if moves else pursuit.moved

    reason = ""
    if seen.verdict.outcome > OUTCOME.completed and not pursuit.had_failed:
        reason = f"the vehicle {sentence(seen.verdict, members) or 'failed'}"
    elif has_begun and seen.task.action == ACTION.done:
        progress = progress._replace(status=SUCCEEDED, poses_left=0)
    elif has_begun and seen.task.action != ACTION.goto:
        reason = "the mission has another task"
    elif time_s > free_s + _BLOCKED_S:
        reason = "there is no way to it"
    elif time_s > moved[0] + _STILL_S:
        reason = f"the vehicle has not moved for {_STILL_S:g} s"
    progress = progress._replace(seconds=seconds, reason=reason, status=ABORTED if reason else progress.status)
    return pursuit._replace(progress=progress, has_begun=has_begun, free_s=free_s, moved=moved)
