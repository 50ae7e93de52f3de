"""Tests of the variables. They are true on every tick that they hold."""

import operator
from collections.abc import Callable
from typing import Any

from ng_behaviors.arguments import BIT, INT32, INTEGER, VARIABLE, Argument, whole
from ng_behaviors.vocabulary import condition
from ng_behaviors.world import World

_MASK = whole("mask", 0, 2 * INT32 - 1)


def _value(world: World, var: int, operand: int) -> str:
    return f"var{var} = {world.variables[var]}"


def _empty_mask(verdict: str) -> Any:
    return lambda var, mask: None if mask else f"{verdict}, as the mask has no bits"


def _full_mask(verdict: str) -> Any:
    return lambda var, mask: f"{verdict}, as OR keeps the mask's bits; var.bit.op.and tests them" if mask else None


_NEVER, _ALWAYS = "it can never fire", "it is always true"
_AND, _OR = "variable {var} AND {mask}", "variable {var} OR {mask}"


def _test(name: str, operand: Argument, means: str, test: Callable[[int, int], object], doubt: Any = None) -> Any:
    """Declare the condition `var.NAME`, which is true while `test(variable, operand)` is."""

    @condition(f"var.{name}", VARIABLE, operand, means=means, shows=_value, doubt=doubt)
    def holds(world: World, var: int, value: int) -> bool:
        return bool(test(world.variables[var], value))

    return holds


equal = _test("equal", INTEGER, "variable {var} is {value}", operator.eq)
not_equal = _test("not.equal", INTEGER, "variable {var} is not {value}", operator.ne)
greater = _test("gt", INTEGER, "variable {var} is above {value}", operator.gt)
less = _test("lt", INTEGER, "variable {var} is below {value}", operator.lt)
bit_true = _test("bit.true", BIT, "bit {bit} of variable {var} is 1", lambda x, bit: x >> bit & 1)
bit_false = _test("bit.false", BIT, "bit {bit} of variable {var} is 0", lambda x, bit: not x >> bit & 1)
and_true = _test("bit.op.and.true", _MASK, f"{_AND} is not 0", operator.and_, _empty_mask(_NEVER))
and_false = _test("bit.op.and.false", _MASK, f"{_AND} is 0", lambda x, mask: not x & mask, _empty_mask(_ALWAYS))
or_true = _test("bit.op.or.true", _MASK, f"{_OR} is not 0", operator.or_, _full_mask(_ALWAYS))
or_false = _test("bit.op.or.false", _MASK, f"{_OR} is 0", lambda x, mask: not x | mask, _full_mask(_NEVER))


@condition("var.equal.clear", VARIABLE, INTEGER, means="variable {var} is {value}; it is then set to 0")
def equal_and_clear(world: World, var: int, value: int) -> bool:
    if found := world.variables[var] == value:
        world.variables[var] = 0
    return found
