"""Judges a boat's run on the true state. The first outcome stands until a reset.

Its clearance is how much deeper the shallowest foil stayed than the depth at which it ventilates.
"""

from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.boat import Interlock, Water
from flight_core.quaternion import z_axis
from flight_core.scalar import NAN, kernel, maximum, minimum, where
from flight_core.scene import EVERYWHERE, Box
from flight_core.signals import Event, Odometry, is_valid
from flight_core.status import OUTCOME, Verdict
from flight_core.vector import Vec3
from foil_control import sheet
from foil_control.height import TRIM_SPEED
from foil_control.interlock import is_engaged
from foil_control.plant import VENTILATION_SPEED_M_S

UPRIGHT_COS = 0.866
HULL_BORNE_S = 10.0
"""Engaged and near its scaling speed, a boat fails if it stays on its hull, well under its target, for this long."""
_WELL_UNDER_M = 0.06
_NEAR_SCALING = 0.9
_FAR_M = 1e9


class Params(NamedTuple):
    bounds: Box
    ventilation_m: float
    foiling_m_s: float
    last_s: float
    dt: float


class State(NamedTuple):
    outcome: float
    clearance_m: float
    low_s: float
    stopped: float


class Inputs(NamedTuple):
    time_s: float
    truth: Odometry
    water: Water
    interlock: Interlock
    target: Vec3


class Outputs(NamedTuple):
    verdict: Verdict


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    truth, water, (low, high) = inputs.truth, inputs.water, params.bounds
    here, speed_m_s = truth.position, truth.linear.x
    margin_m = where(speed_m_s > VENTILATION_SPEED_M_S, water.foil_depth - params.ventilation_m, _FAR_M)
    clearance_m = minimum(state.clearance_m, margin_m)
    should_fly = is_engaged(inputs.interlock) & (speed_m_s > params.foiling_m_s)
    low_s = where(
        should_fly
        & (water.hull_depth > 0.0)
        & (maximum(here.z, here.z - water.surface) < inputs.target.z - _WELL_UNDER_M),
        state.low_s + params.dt,
        0.0,
    )
    inside = (here.x >= low.x) & (here.x <= high.x) & (here.y >= low.y) & (here.y <= high.y)

    outcome = where(inputs.time_s > params.last_s, OUTCOME.completed, OUTCOME.flying)
    outcome = where(low_s > HULL_BORNE_S, OUTCOME.hull_borne, outcome)
    outcome = where(inside, outcome, OUTCOME.out_of_bounds)
    outcome = where(clearance_m < 0.0, OUTCOME.ventilated, outcome)
    outcome = where(z_axis(truth.orientation).z < UPRIGHT_COS, OUTCOME.capsized, outcome)
    outcome = where(is_valid(truth), outcome, OUTCOME.invalid_state)
    outcome = where(state.outcome == OUTCOME.flying, outcome, state.outcome)
    reported_m = where(((outcome != OUTCOME.flying) | (state.stopped > 0.0)) & (clearance_m < _FAR_M), clearance_m, NAN)
    return State(outcome, clearance_m, low_s, state.stopped), Outputs(
        Verdict(outcome, reported_m, NAN, NAN, NAN, NAN, NAN)
    )


def configure(setup: Setup) -> Params:
    scene, values = setup.scene, setup.values
    open_water = Box(Vec3(-_FAR_M, -_FAR_M, 0.0), Vec3(_FAR_M, _FAR_M, 0.0))
    return Params(
        open_water if scene.bounds == EVERYWHERE else scene.bounds,
        values["ventilation_depth"],
        _NEAR_SCALING * values["FOIL_TRIM_SPEED"],
        scene.last_tick_after(setup.dt),
        setup.dt,
    )


def _on_event(state: State, event: Event) -> State:
    return state._replace(stopped=1.0) if event.name == "stop" else state


BLOCK = Block(
    "referee",
    sheet.LOOP,
    Inputs,
    Outputs,
    step,
    (sheet.VENTILATION_DEPTH, TRIM_SPEED),
    configure,
    lambda setup: State(OUTCOME.flying, _FAR_M, 0.0, 0.0),
    on_event=_on_event,
)


class _NoInputs(NamedTuple):
    time_s: float


ABSENT = Block("referee", sheet.LOOP, _NoInputs, Outputs, lambda *_: ((), Outputs(Verdict(OUTCOME.flying, NAN))))
"""On real water nothing knows the truth."""
