"""The scalar types that the kernels are run on, and the count of a step's operations."""

import sys
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple, TypeVar

from flight_core.table import leaves, rebuild
from flight_core.trace import Trace
from flight_core.vector import ZERO
from quad_plant import model
from quad_plant.rollout import hovering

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
KINDS = {"add": "add", "sub": "add", "mul": "multiply", "div": "divide", "sqrt": "square root"}
KINDS |= dict.fromkeys(("lt", "le", "eq", "ne"), "compare") | dict.fromkeys(("neg", "abs"), "sign")
"""What each arithmetic operation of a trace counts as."""


def converted(value: T, kind: Callable[[Any], Any]) -> T:
    return rebuild(value, map(kind, leaves(value)))


def traced_step(quad: model.Quadrotor) -> tuple[Trace, model.State]:
    """Return the trace of a step and its result. Every number of its arguments is an input, the vehicle's too."""
    trace, x = Trace(), hovering(quad)
    return trace, model.step(*trace.inputs((quad, model.State(x, 0.0), x.rotor_speeds, ZERO, 0.0), None))


def operation_counts(quad: model.Quadrotor) -> dict[str, Counter[str]]:
    """Count the arithmetic of a step's trace by kind, for each way that it can meet the ground."""
    always, on_contact, depth = Counter[str](), Counter[str](), 0
    for name, *_ in traced_step(quad)[0].operations:
        depth += (name == "if") - (name == "endif")
        if name in KINDS:
            (on_contact if depth else always)[KINDS[name]] += 1
    grounded = always + on_contact
    return {"in the air": always, "lifting off": always, "touching down": grounded, "at rest": grounded}
