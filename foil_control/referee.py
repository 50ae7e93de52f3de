"""Judges a boat's run on the true state and on what its pilot asks for. The first outcome stands until a reset.

Its clearance is how much deeper the shallowest foil stayed than the depth at which it ventilates.
"""

import math
from functools import partial
from typing import NamedTuple

from flight_core import verdict
from flight_core.block import Block, Setup
from flight_core.boat import Foils, Helm, Pin, Water
from flight_core.body import Body
from flight_core.quaternion import z_axis
from flight_core.scalar import NAN, kernel, minimum, sqrt, where
from flight_core.scene import EVERYWHERE, Box, Sphere, obstacle_table
from flight_core.signals import Event, Odometry, is_valid
from flight_core.trig import atan2
from flight_core.vector import Vec3, norm
from flight_core.verdict import COMPLETED, FAR_M, FLYING, OUTCOME, Finding, Verdict, found, is_failure
from foil_control import hull, ride, sheet
from foil_control.plant import VENTILATION_SPEED_M_S
from foil_control.waves import Sea

CAPSIZED_DEG = 30.0
_DEG_PER_RAD = math.degrees(1.0)


class Params(NamedTuple):
    obstacles: Sphere
    hull: Body
    ride: ride.Params
    bounds: Box
    ventilation_m: float
    last_s: float
    open_ended: float


class State(NamedTuple):
    finding: Finding
    clearance_m: float
    axis: hull.Axis
    ride: ride.Ride
    stopped: float


class Inputs(NamedTuple):
    time_s: float
    truth: Odometry
    water: Water
    foils: Foils
    helm: Helm
    switch: Pin
    """The enable switch as the pilot set it, whatever a fault makes of its line."""


class Outputs(NamedTuple):
    verdict: Verdict


@kernel
def _accident(params: Params, inputs: Inputs, margin_m: float, gap_m: float) -> Finding:
    truth, at_s, (low, high) = inputs.truth, inputs.time_s, params.bounds
    here, speed_m_s, mast = truth.position, norm(truth.linear), z_axis(truth.orientation)
    tilt_deg = _DEG_PER_RAD * atan2(sqrt(mast.x * mast.x + mast.y * mast.y), mast.z)
    inside = (here.x >= low.x) & (here.x <= high.x) & (here.y >= low.y) & (here.y <= high.y)

    harm = where(inside, FLYING, found(verdict.LEFT_BOUNDS, at_s, speed_m_s, NAN))
    harm = where(margin_m < 0.0, found(verdict.VENTILATED, at_s, inputs.water.foil_depth, speed_m_s), harm)
    harm = where(tilt_deg > CAPSIZED_DEG, found(verdict.CAPSIZED, at_s, tilt_deg, speed_m_s), harm)
    harm = where(gap_m <= 0.0, found(verdict.HIT_OBSTACLE, at_s, speed_m_s, NAN), harm)
    return where(is_valid(truth), harm, found(verdict.INVALID, at_s, NAN, NAN))


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    truth, water = inputs.truth, inputs.water
    margin_m = where(truth.linear.x > VENTILATION_SPEED_M_S, water.foil_depth - params.ventilation_m, FAR_M)
    axis = hull.axis_at(params.hull, truth.position, truth.orientation)
    harm = _accident(params, inputs, margin_m, hull.swept_gap(params.hull, params.obstacles, state.axis, axis))

    ending = (inputs.time_s > params.last_s) | (params.open_ended * state.stopped > 0.0)
    ridden = ride.watched(params.ride, state.ride, inputs.switch, inputs.helm, water, inputs.foils)
    miss = ride.failure(params.ride, ridden, inputs.time_s, norm(truth.linear), ending)

    finding = where(is_failure(harm), harm, where(is_failure(miss), miss, where(ending, COMPLETED, FLYING)))
    finding = where(state.finding.outcome == OUTCOME.flying, finding, state.finding)
    clearance_m = minimum(state.clearance_m, margin_m)
    reported_m = verdict.reported(clearance_m, finding.outcome, state.stopped)
    return State(finding, clearance_m, axis, ridden, state.stopped), Outputs(
        verdict.verdict_of(finding, reported_m, NAN)
    )


def configure(sea: Sea, setup: Setup) -> Params:
    scene, values = setup.scene, setup.values
    open_water = Box(Vec3(-FAR_M, -FAR_M, 0.0), Vec3(FAR_M, FAR_M, 0.0))
    return Params(
        obstacle_table(scene.obstacles),
        hull.hull_of(values),
        ride.configure(sea, values, setup.dt),
        open_water if scene.bounds == EVERYWHERE else scene.bounds,
        values["ventilation_depth"],
        scene.last_tick_after(setup.dt),
        float(scene.open_ended),
    )


def _initial(setup: Setup) -> State:
    return State(FLYING, FAR_M, hull.axis_at_start(setup.scene, setup.values), ride.AFLOAT, 0.0)


def _on_event(state: State, event: Event) -> State:
    return state._replace(stopped=1.0) if event.name == "stop" else state


def block(sea: Sea) -> Block:
    return Block(
        "referee",
        sheet.LOOP,
        Inputs,
        Outputs,
        step,
        ride.PARAMETERS,
        partial(configure, sea),
        _initial,
        on_event=_on_event,
    )


class _NoInputs(NamedTuple):
    time_s: float


ABSENT = Block("referee", sheet.LOOP, _NoInputs, Outputs, lambda *_: ((), Outputs(Verdict(OUTCOME.flying, NAN))))
"""A referee that never judges, since on real water nothing knows the truth."""
