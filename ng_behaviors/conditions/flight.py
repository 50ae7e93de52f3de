"""Flight states, the battery, height, time, and how the guidance is getting on."""

from typing import Any

from flight_core.follow import CONTACT
from flight_core.piloting import COMING_HOME, FLIGHT_STATES, FLYING, LANDING
from flight_core.status import ACTION, MODE
from flight_core.vector import norm, sub
from ng_behaviors.arguments import TICKS, number, word
from ng_behaviors.conditions.radio import beyond
from ng_behaviors.vocabulary import condition
from ng_behaviors.world import DT, World

_STATE = word("state", FLIGHT_STATES, range(len(FLIGHT_STATES)), numbered=True)
_HEIGHT = number("height", 0, 10_000, "m")
_GAP = number("gap", 0, 1000, "m")
_HYSTERESIS_M = 0.2
_BATTERY_HYSTERESIS = 0.01
_GOAL_M = 0.75
"""The reach of a goal. It exceeds the arrival radius, so that a rule can act before arrival ends the flight."""


def _height(world: World, *arguments: Any) -> str:
    return f"height = {world.state.position.z:.2f} m"


def _place(world: World, *arguments: Any) -> str:
    return "position = ({:.2f}, {:.2f}, {:.2f}) m".format(*world.state.position)


def _gap(world: World, gap: float) -> str:
    return f"clearance = {world.clearance_m():.2f} m"


def _volts(world: World) -> str:
    return f"{world.volts:.2f} V against {world.least_volts():.2f} V"


@condition("when.ctrl.entering.fs", _STATE, means="the flight state becomes {state}", momentary=True)
def entering(world: World, state: int) -> bool:
    return world.flight.flight_state == state != world.last_flight_state


@condition("when.ctrl.leaving.fs", _STATE, means="the flight state stops being {state}", momentary=True)
def leaving(world: World, state: int) -> bool:
    return world.last_flight_state == state != world.flight.flight_state


@condition("while.battery.low", means="the battery's filtered voltage is below bat.minimum", shows=_volts)
@condition("when.battery.low", means="the battery's filtered voltage is below bat.minimum", shows=_volts)
def battery_low(world: World) -> bool | str | None:
    least = world.least_volts()
    return beyond(least - world.volts, _BATTERY_HYSTERESIS * least)


@condition("when.time", number("time", 0, 86_400, "s"), means="{time} s have passed since the start", momentary=True)
def at_time(world: World, time: float) -> bool:
    return world.tick == round(time / DT)


@condition("when.height.gt", _HEIGHT, means="the height is above {height} m", shows=_height)
@condition("while.height.gt", _HEIGHT, means="the height is above {height} m", shows=_height)
def above(world: World, height: float) -> bool | str | None:
    return beyond(world.state.position.z - height, min(_HYSTERESIS_M, 0.5 * height))


@condition("when.height.lt", _HEIGHT, means="the height is below {height} m", shows=_height)
@condition("while.height.lt", _HEIGHT, means="the height is below {height} m", shows=_height)
def below(world: World, height: float) -> bool | str | None:
    return beyond(height - world.state.position.z, _HYSTERESIS_M)


@condition("when.nav.goal.reached", means=f"the mission's present goal is within {_GOAL_M} m", shows=_place)
def goal_reached(world: World) -> bool | str | None:
    if world.task.action != ACTION.goto or world.goal != world.last_goal:
        return False
    return beyond(_GOAL_M - norm(sub(world.state.position, world.goal)), _HYSTERESIS_M)


@condition(
    "when.nav.target.reached",
    means="coming home or position hold has been within 0.5 m of its place for 1 s",
    debounce=lambda: round(1.0 / DT),
    shows=_place,
)
def target_reached(world: World) -> bool:
    return world.flight.at_target > 0.0


@condition(
    "when.nav.home.reached",
    means="coming home has been within 0.5 m of home for 1 s",
    debounce=lambda: round(1.0 / DT),
    shows=_place,
)
def home_reached(world: World) -> bool:
    return target_reached(world) and world.flight.control in (COMING_HOME, LANDING)


@condition(
    "when.nav.stuck",
    number("time", 0.5, 3600, "s"),
    means="the mission has had no way to go, or has not moved 0.5 m, for {time} s",
    shows=_place,
)
def stuck(world: World, time: float) -> bool:
    trying = world.flight.flight_state == FLYING and world.mode.mode in (MODE.goto, MODE.blocked)
    return trying and world.stalled_s >= time


@condition("when.lead.lost", TICKS, means="Follow has counted its lead as lost for {delay} × 20 ms", shows=_place)
@condition("while.lead.lost", TICKS, means="Follow has counted its lead as lost for {delay} × 20 ms", shows=_place)
def lead_lost(world: World) -> bool:
    return world.follow.lead == CONTACT.lost


@condition("when.lead.found", means="Follow has a lead to track, for the first time or again")
def lead_found(world: World) -> bool:
    return world.follow.lead == CONTACT.tracked


@condition("when.obstacle.near", _GAP, means="an obstacle is within {gap} m of the bounding sphere", shows=_gap)
@condition("while.obstacle.near", _GAP, means="an obstacle is within {gap} m of the bounding sphere", shows=_gap)
def obstacle_near(world: World, gap: float) -> bool | str | None:
    return beyond(gap - world.clearance_m(), _HYSTERESIS_M)
