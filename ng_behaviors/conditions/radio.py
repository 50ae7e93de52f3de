"""Sticks, pots and the signal. While a radio is not heard, its sticks and pots are unknown."""

from typing import Any

from flight_core.errors import InputError
from flight_core.piloting import LANDED
from flight_core.radio import FIRST_POT, Sticks, is_heard
from ng_behaviors.arguments import POT, TICKS, Argument, Declared, number, whole, word
from ng_behaviors.vocabulary import KEEP, condition
from ng_behaviors.world import World

_ANY = (-2.0, 2.0)
_LOW, _CENTRE, _HIGH = (-2.0, -0.75), (-0.25, 0.25), (0.75, 2.0)
_ZONES = (_LOW, _CENTRE, _HIGH)
_CORNER_TICKS, _CENTRE_TICKS = 5, 20
"""A stick crosses the centre on its way from one corner to another, so there it must rest for longer."""
_SWITCH = 0.5
_THIRDS = ((-2.0, -1 / 3), (-1 / 3, 1 / 3), (1 / 3, 2.0))
_THIRDS_HYSTERESIS, _THIRDS_TICKS = 0.05, 3
_LEVEL_HYSTERESIS_PERCENT = 2.0

Zone = tuple[float, float]


def _read_code(text: str, declared: Declared) -> tuple[tuple[Zone, Zone], str]:
    code = text.casefold()
    if len(code) != 2 or code[0] not in "lcra" or code[1] not in "bcta":
        raise InputError(f"a stick's position is {_CODE_WORDS}, such as lb; not {text[:40]!r}")
    return ((*_ZONES, _ANY)["lcra".index(code[0])], (*_ZONES, _ANY)["bcta".index(code[1])]), code


_CODE_WORDS = "two letters: l, c, r or a (any) across, then t, c, b or a"
_CODES = [across + up for across in "lcra" for up in "tcba"]
_BOTH = tuple(Argument(side, _CODE_WORDS, _read_code, _CODES) for side in ("left", "right"))
_ONE = word("across", ("left", "center", "right"), _ZONES), word("up", ("bottom", "center", "top"), _ZONES)
_STICK = word("stick", ("left", "right"), (0, 2))
_EDGE = word("edge", ("top", "bottom", "left", "right"), ((_ANY, _HIGH), (_ANY, _LOW), (_LOW, _ANY), (_HIGH, _ANY)))
_ONE_IS_HIGH = word("position", ("0", "1"), (-1.0, 1.0))
_ONE_IS_LOW = word("position", ("0", "1"), (1.0, -1.0))
_PERCENT = number("percent", -100, 100, "%")


def _sticks(world: World, *arguments: Any) -> str:
    return "left stick ({:.0%}, {:.0%}), right stick ({:.0%}, {:.0%})".format(*world.sticks[:FIRST_POT])


def _pot(world: World, pot: int, *arguments: Any) -> str:
    return f"pot{pot} = {world.pot(pot):.0%}"


def _teachers_pot(world: World, pot: int, side: float) -> str:
    return f"pot{pot} = {world.teacher[FIRST_POT + pot]:.0%}"


def _inside(sticks: Sticks, first: int, across: Zone, up: Zone) -> bool | None:
    if not is_heard(sticks):
        return None
    return across[0] <= sticks[first] <= across[1] and up[0] <= sticks[first + 1] <= up[1]


def _rest(*zones: Any) -> int:
    centred = any(zone == _CENTRE or _CENTRE in zone for zone in zones if isinstance(zone, tuple))
    return _CENTRE_TICKS if centred else _CORNER_TICKS


def _gesture(name: str, arguments: tuple[Argument, ...], means: str) -> Any:
    """Declare a gesture's four conditions: at any time or landed, and debounced or with a delay of its own."""

    def mark(function: Any) -> Any:
        for prefix, gate in (("when.landed.rc", "landed"), ("when.rc", "")):
            shared: dict[str, Any] = {"gate": gate, "shows": _sticks}
            said = f"landed, and {means}" if gate else means
            condition(f"{prefix}.{name}.delay", *arguments, TICKS, means=said + " for {delay} × 20 ms", **shared)(
                function
            )
            condition(f"{prefix}.{name}", *arguments, means=said, debounce=_rest, **shared)(function)
        return function

    return mark


@_gesture("stick.left", _ONE, "the left stick rests at {across} {up}")
def left_stick(world: World, across: Zone, up: Zone) -> bool | None:
    return _inside(world.sticks, 0, across, up)


@_gesture("stick.right", _ONE, "the right stick rests at {across} {up}")
def right_stick(world: World, across: Zone, up: Zone) -> bool | None:
    return _inside(world.sticks, 2, across, up)


@_gesture("sticks.both", _BOTH, "the sticks rest at {left} and {right}")
def both_sticks(world: World, left: tuple[Zone, Zone], right: tuple[Zone, Zone]) -> bool | None:
    return _inside(world.sticks, 0, *left) and _inside(world.sticks, 2, *right)


@condition(
    "when.landed.rc.stick.edge",
    _STICK,
    _EDGE,
    means="landed, and the {stick} stick rests anywhere on its {edge} edge",
    gate="landed",
    debounce=_rest,
    shows=_sticks,
)
def stick_at_edge(world: World, stick: int, edge: tuple[Zone, Zone]) -> bool | None:
    return _inside(world.sticks, stick, *edge)


@condition(
    "when.rc.stick.edge.and.pot",
    _STICK,
    _EDGE,
    POT,
    means="the {stick} stick rests on its {edge} edge with pot {pot} high",
    debounce=_rest,
    shows=_sticks,
)
def stick_at_edge_and_pot(world: World, stick: int, edge: tuple[Zone, Zone], pot: int) -> bool | None:
    return _inside(world.sticks, stick, *edge) and world.pot(pot) > _SWITCH


@condition("when.rc.throttle.changed", means="the throttle has moved by over 1 %", momentary=True, shows=_sticks)
def throttle_changed(world: World) -> bool:
    return Sticks._fields.index("throttle") in world.moved


@condition("when.rc.pot.changed", POT, means="pot {pot} has moved by over 1 %", momentary=True, shows=_pot)
def pot_changed(world: World, pot: int) -> bool:
    return FIRST_POT + pot in world.moved


def beyond(excess: float, hysteresis: float) -> bool | str | None:
    """Return true once the excess is positive, and until it is below minus the hysteresis. NaN is unknown."""
    return True if excess > 0.0 else KEEP if excess >= -hysteresis else False if excess == excess else None


def _past_the_end(end: int) -> Any:
    return lambda pot, percent: f"it can never fire, as a pot stops at {end} %" if percent == end else None


@condition(
    "when.rc.pot.lt", POT, _PERCENT, means="pot {pot} is below {percent} %", shows=_pot, doubt=_past_the_end(-100)
)
def pot_below(world: World, pot: int, percent: float) -> bool | str | None:
    return beyond(percent - 100.0 * world.pot(pot), min(_LEVEL_HYSTERESIS_PERCENT, 0.5 * (100 - percent)))


@condition(
    "when.rc.pot.gt", POT, _PERCENT, means="pot {pot} is above {percent} %", shows=_pot, doubt=_past_the_end(100)
)
def pot_above(world: World, pot: int, percent: float) -> bool | str | None:
    return beyond(100.0 * world.pot(pot) - percent, min(_LEVEL_HYSTERESIS_PERCENT, 0.5 * (100 + percent)))


_HIGH_WAY = "switch {pot} is at {position}, where 1 is high and 0 is low"
_LOW_WAY = "switch {pot} is at {position}, where 1 is LOW and 0 is HIGH"


@condition("when.rc.pot.binary", POT, _ONE_IS_HIGH, means=_HIGH_WAY, shows=_pot)
@condition(
    "when.flying.rc.pot.binary", POT, _ONE_IS_HIGH, means=f"not landed, and {_HIGH_WAY}", gate="flying", shows=_pot
)
@condition("while.rc.pot.binary", POT, _ONE_IS_LOW, means=_LOW_WAY, shows=_pot)
@condition(
    "while.flying.rc.pot.binary", POT, _ONE_IS_LOW, means=f"not landed, and {_LOW_WAY}", gate="flying", shows=_pot
)
def switch(world: World, pot: int, side: float) -> bool | str | None:
    return beyond(side * world.pot(pot) - _SWITCH, 2.0 * _SWITCH)


@condition("when.rc.pri.pot.binary", POT, _ONE_IS_LOW, means=f"the teacher's {_LOW_WAY}", shows=_teachers_pot)
def teachers_switch(world: World, pot: int, side: float) -> bool | str | None:
    return beyond(side * world.teacher[FIRST_POT + pot] - _SWITCH, 2.0 * _SWITCH)


@condition(
    "when.rc.pot.tristate",
    POT,
    whole("state", 0, 2),
    means="three-way switch {pot} is at {state}, where 0 is low, 1 the middle and 2 high",
    debounce=lambda pot, state: _THIRDS_TICKS,
    shows=_pot,
)
def three_way_switch(world: World, pot: int, state: int) -> bool | str | None:
    (low, high), value = _THIRDS[state], world.pot(pot)
    return beyond(min(value - low, high - value) - _THIRDS_HYSTERESIS, 2.0 * _THIRDS_HYSTERESIS)


_LOST = "the signal has been lost for {delay} × 20 ms"


@condition("when.rc.signal.lost", TICKS, means=_LOST)
@condition("while.rc.signal.lost", TICKS, means=_LOST)
@condition("while.flying.rc.signal.lost", TICKS, means=f"not landed, and {_LOST}", gate="flying")
def signal_lost(world: World) -> bool:
    """Return whether the signal is lost. A radio that was never switched on is not lost."""
    return world.radio_was_heard and not is_heard(world.sticks)


@condition("when.flying.rc.signal.lost", TICKS, means=f"{_LOST} while not landed")
def signal_lost_in_flight(world: World) -> bool:
    """Return whether it is lost in flight. Unlike a gate, this also turns true if the motors start during a loss."""
    return signal_lost(world) and world.flight.flight_state != LANDED
