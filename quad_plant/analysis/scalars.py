"""The scalar types that the kernels are run on, and one that counts what is done with it."""

import math
import operator
import sys
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple, TypeVar

from flight_core.rotors import STOPPED, each
from flight_core.signals import Rotors
from flight_core.table import leaves, rebuild
from flight_core.vector import ZERO, Vec3
from quad_plant import model
from quad_plant.rollout import hovering, longest_step

T = TypeVar("T")


class Scalar(NamedTuple):
    package: str
    attribute: str
    epsilon: float
    """The gap from 1 to the next number."""

    @property
    def lacks(self) -> str:
        """Return what must be installed before a kernel can run in this type, if anything."""
        if self.package != "builtins" and find_spec(self.package) is None:
            return self.package
        one = self.convert(1.0)
        return "" if type(0.5 * one) is type(one) else "'numpy>=2'"  # NumPy 1 would silently widen it.

    def convert(self, value: T) -> T:
        """Each leaf, rounded to this type."""
        return converted(value, getattr(import_module(self.package), self.attribute))


SCALARS = {
    "float64": Scalar("builtins", "float", sys.float_info.epsilon),
    "float32": Scalar("numpy", "float32", 2.0**-23),
    "posit32": Scalar("softposit", "posit32", 2.0**-27),
    "posit16": Scalar("softposit", "posit16", 2.0**-12),
    "bfloat16": Scalar("ml_dtypes", "bfloat16", 2.0**-7),
}
"""The posits are ⟨32, 2⟩ and ⟨16, 1⟩."""


def converted(value: T, kind: Callable[[Any], Any]) -> T:
    return rebuild(value, map(kind, leaves(value)))


class Counted:
    """A double that adds each operation on it to a tally."""

    def __init__(self, value: float, tally: Counter[str]) -> None:
        self.value, self.tally = value, tally

    def __float__(self) -> float:
        return self.value


def _counting(kind: str, operation: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    def method(self: Counted, *others: Any) -> Any:
        self.tally[kind] += 1
        operands = [self.value, *map(float, others)]
        result = operation(*(reversed(operands) if reflected else operands))
        return result if isinstance(result, bool) else Counted(result, self.tally)

    return method


for _name, _kind in {"add": "add", "sub": "add", "mul": "multiply", "truediv": "divide"}.items():
    setattr(Counted, f"__{_name}__", _counting(_kind, getattr(operator, _name)))
    setattr(Counted, f"__r{_name}__", _counting(_kind, getattr(operator, _name), reflected=True))
for _name, _kind in {**dict.fromkeys(("lt", "le", "gt", "ge", "eq"), "compare"), "neg": "sign", "abs": "sign"}.items():
    setattr(Counted, f"__{_name}__", _counting(_kind, getattr(operator, _name)))
Counted.sqrt = _counting("square root", math.sqrt)  # type: ignore[attr-defined]


def operations(quad: model.Quadrotor, state: model.State, command: Rotors, wind: Vec3, dt: float) -> Counter[str]:
    """Count the operations of one step, by kind."""
    tally: Counter[str] = Counter()
    model.step(*converted((quad, state, command, wind, dt), lambda x: Counted(x, tally)))
    return tally


def operation_counts(quad: model.Quadrotor) -> dict[str, Counter[str]]:
    """Count the operations of a step, for each way that it can meet the ground."""
    quad, x = quad._replace(ground_z=0.0), hovering(quad)
    states = {
        "in the air": model.State(x._replace(p_world=Vec3(0.0, 0.0, 1.0)), 0.0),
        "lifting off": model.State(x._replace(rotor_speeds=each(quad.max_speed)), 1.0),
        "touching down": model.State(x._replace(v_world=Vec3(0.0, 0.0, -1.0)), 0.0),
        "at rest": model.State(x._replace(rotor_speeds=STOPPED), 1.0),
    }
    return {
        name: operations(quad, state, state.motion.rotor_speeds, ZERO, longest_step(quad))
        for name, state in states.items()
    }
