"""Warnings about rules that can never fire, that do nothing, or that fight each other."""

from collections.abc import Iterator
from itertools import combinations
from types import SimpleNamespace

from flight_core.outputs import Variables
from flight_core.piloting import FLYING, LANDED, SPINUP
from flight_core.radio import FIRST_POT, MAPPING
from ng_behaviors.arguments import POT, VARIABLE
from ng_behaviors.conditions import flight, radio, variables
from ng_behaviors.rules import Call, Rule, Table
from ng_behaviors.settings import Settings
from ng_behaviors.vocabulary import shipped

_STATES = {"": {LANDED, SPINUP, FLYING}, "landed": {LANDED}, "flying": {SPINUP, FLYING}}


def _given(call: Call, kind: object) -> list[int]:
    return [value for argument, value in zip(call.entry.arguments, call.values, strict=True) if argument is kind]


def _states(rule: Rule) -> set[float]:
    """Return the flight states in which it can fire."""
    entry = rule.condition.entry
    return {float(rule.operands[0])} if entry.function is flight.entering else _STATES[entry.gate]


def _waits_in_vain(rule: Rule, table: Table) -> bool:
    """Return whether a rule waits for a variable that no rule writes. A user's action might write any."""
    function = rule.condition.entry.function
    if function.__module__ != variables.__name__ or any(
        other.action.entry.name not in shipped().actions for _, other in table
    ):
        return False
    if any(rule.operands[0] in _given(other.action, VARIABLE) for _, other in table):
        return False
    return not function(SimpleNamespace(variables=[0] * len(Variables._fields)), *rule.operands)


def _doubts(rule: Rule, table: Table, settings: Settings) -> Iterator[str | None]:
    condition, action = rule
    if condition.entry.doubt and (doubt := condition.entry.doubt(*rule.operands)):
        yield doubt
    elif _waits_in_vain(rule, table):
        yield f"it can never fire, as no rule writes variable {rule.operands[0]}"
    if action.entry.doubt:
        yield action.entry.doubt(settings.declared, *action.values)
    for pot in dict.fromkeys(_given(condition, POT) + _given(action, POT)):
        if not settings[MAPPING[FIRST_POT + pot].name]:
            yield f"pot {pot} can never move, as RC.ch.pot{pot} is 0"
    if action.entry.needs_motors and _states(rule) == {LANDED}:
        yield f"it does nothing, as it fires only when landed and {action.entry.name} needs the motors"
    if action.entry.name == "ctrl.calibrate" and LANDED not in _states(rule):
        yield "it does nothing, as it fires only while the motors run and calibration needs them off"


def _fire_together(first: Rule, second: Rule) -> bool:
    functions = {rule.condition.entry.function for rule in (first, second)}
    same = len(functions) == 1 or functions in (
        {radio.switch, radio.teachers_switch},
        {radio.signal_lost, radio.signal_lost_in_flight},
    )
    staged = first.delay_ticks != second.delay_ticks and (
        first.condition.entry.on_edge and second.condition.entry.on_edge
    )
    return same and first.operands == second.operands and not staged and bool(_states(first) & _states(second))


def _clash(first: Rule, second: Rule) -> str | None:
    if not _fire_together(first, second):
        return None
    if str(first.action) == str(second.action):
        return f"fire together, so {first.action} runs twice"
    one, other = (rule.action.said(rule.action.entry.sets) for rule in (first, second))
    return f"fight: they fire together, and both set {one}; the later one wins" if one and one == other else None


def warnings(table: Table, settings: Settings) -> list[str]:
    found = [f"rule {index:02}: {doubt}" for index, rule in table for doubt in _doubts(rule, table, settings) if doubt]
    for (i, first), (j, second) in combinations(table, 2):
        if clash := _clash(first, second):
            found.append(f"rules {i:02} and {j:02} {clash}")
    arms = [rule for _, rule in table if str(rule.action) == "actor.motors(on)" and ".rc." in rule.condition.entry.name]
    if arms and not any(".signal.lost" in rule.condition.entry.name for _, rule in table):
        found.append("the radio starts the motors, but no rule acts if its signal is lost")
    return found
