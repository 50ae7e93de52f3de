"""Mutation testing of every kernel that the two steps and the invariants reach. A pytest plug-in: see stages.py.

The tests are collected once. For each mutant a forked child swaps one kernel's code and runs them
until one fails, starting with those that killed earlier mutants. Blocks run as plain Python, since a
trace is kept by its step function and would not see the swap.
"""

import ast
import copy
import inspect
import json
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

import pytest
from _pytest.runner import runtestprotocol

from flight_core import scalar, table, trace
from flight_core.rotors import STOPPED
from flight_core.vector import ZERO
from flightgraph.engines.compiled.kernel import PYTHON_VARIABLE
from flightgraph.tools.plant import Plant
from quad_plant import detailed, invariants, model
from quad_plant.rollout import hovering
from verification.survivors import EXPLAINED

_TIMEOUT_S = 300
_SWAPS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.USub: (ast.UAdd,),
}
_NEIGHBOURS = {"x": "y", "y": "z", "z": "x", "w": "x"}
_SIBLINGS = {"k1": "k2", "k2": "k3", "k3": "k2", "k4": "k3", "c1": "c2", "c2": "c1", "stays": "grounded"}
_SIBLINGS |= {"grounded": "stays", "ROLL_SIGN": "PITCH_SIGN", "PITCH_SIGN": "YAW_SIGN", "YAW_SIGN": "ROLL_SIGN"}
_SKIPPABLE = ("abs", "normalised", "clip_n", "maximum", "minimum", "clip", "conjugate", "sqrt")
"""Calls that a mutant replaces by their first argument."""


class Mutant(NamedTuple):
    function: Any
    name: str
    code: CodeType


def _variants(node: ast.AST) -> Iterator[ast.AST]:
    def changed(**fields: Any) -> ast.AST:
        twin = copy.copy(node)
        vars(twin).update(fields)
        return twin

    if isinstance(node, ast.BinOp | ast.UnaryOp):
        yield from (changed(op=other()) for other in _SWAPS.get(type(node.op), ()))
    elif isinstance(node, ast.Compare):
        yield from (changed(ops=[other()]) for other in _SWAPS.get(type(node.ops[0]), ()))
    elif isinstance(node, ast.Constant) and isinstance(node.value, float):
        yield changed(value=node.value + 1.0)
    elif isinstance(node, ast.Constant) and type(node.value) is int:
        yield changed(value=(node.value + 1) % 4)
    elif isinstance(node, ast.Attribute) and node.attr in _NEIGHBOURS:
        yield changed(attr=_NEIGHBOURS[node.attr])
    elif isinstance(node, ast.Name) and node.id in _SIBLINGS and isinstance(node.ctx, ast.Load):
        yield changed(id=_SIBLINGS[node.id])
    elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in _SKIPPABLE:
        yield node.args[0]


class _Replacing(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self._place, self._new = ast.dump(old, include_attributes=True), new
        self._kind = type(old)

    def visit(self, node: ast.AST) -> Any:
        found = type(node) is self._kind and ast.dump(node, include_attributes=True) == self._place
        return self._new if found else self.generic_visit(node)


def mutants_of(function: Any) -> Iterator[Mutant]:
    """Each is named by its change, and by a count if the kernel has several such."""
    tree, seen = ast.parse(inspect.getsource(function)), dict[str, int]()
    statements = next(node.body for node in tree.body if isinstance(node, ast.FunctionDef))
    place = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
    for node in (node for statement in statements for node in ast.walk(statement)):
        for variant in _variants(node):
            module = compile(_Replacing(node, variant).visit(copy.deepcopy(tree)), "mutant", "exec")
            name = f"{place}: {ast.unparse(node)} → {ast.unparse(variant)}"
            seen[name] = seen.get(name, 0) + 1
            code = next(each for each in module.co_consts if getattr(each, "co_name", "") == function.__name__)
            yield Mutant(function, name + f" #{seen[name]}" * (seen[name] > 1), code)


def _is_mutated(function: Any) -> bool:
    """The tracer's own code is not, nor are the primitives that hand over to it."""
    module = inspect.getmodule(function)
    if module in (scalar, table, trace):
        return hasattr(function, "is_kernel")
    return str(function.__module__).startswith(("flight_core.", "quad_plant."))


def kernels() -> list[Any]:
    """Return the functions that are called while tracing, which enters every branch. A nested one is its parent's."""
    found: dict[Any, None] = {}

    def note(frame: FrameType, event: str, argument: Any) -> None:
        function = frame.f_globals.get(frame.f_code.co_name)
        if event == "call" and getattr(function, "__code__", None) is frame.f_code:
            found[function] = None

    like = detailed.in_free_flight(Plant("rp1").values)
    quad, x, on_ground, command, wind, dt = trace.Trace().inputs((like, hovering(like), 0.0, STOPPED, ZERO, 0.0), None)
    before = sys.getprofile()
    sys.setprofile(note)
    try:
        for module in (model, detailed):
            module.step(quad, model.State(x, on_ground), command, wind, dt)
            module.derivative(quad, x, command, wind)
            module.air_force(quad, x, wind)
        invariants.violation(quad, x, invariants.EPSILON)
    finally:
        sys.setprofile(before)
    return list(filter(_is_mutated, found))


def first_failure(items: list[pytest.Item], mutant: Mutant | None) -> int | None:
    """The index of the first test that fails in a child with this mutant. A child that dies counts as that test's."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        status = 1
        try:
            signal.alarm(_TIMEOUT_S)
            if mutant:
                mutant.function.__code__ = mutant.code
            for item, following in zip(items, [*items[1:], None], strict=True):
                os.write(writing, b".")
                if any(report.failed for report in runtestprotocol(item, log=False, nextitem=following)):
                    break
            else:
                status = 0
        finally:
            os._exit(status)
    os.close(writing)
    with os.fdopen(reading, "rb") as progress:
        begun = len(progress.read())
    return begun - 1 if os.waitpid(child, 0)[1] else None


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--mutation-report", type=Path)


def pytest_runtestloop(session: pytest.Session) -> bool:
    os.environ[PYTHON_VARIABLE] = "1"
    items = list(session.items)
    if session.testsfailed or not items or first_failure(items, None) is not None:
        raise pytest.UsageError("the tests must pass before anything is mutated")
    killers: dict[str, str | None] = {}
    for mutant in (mutant for function in kernels() for mutant in mutants_of(function)):
        index = first_failure(items, mutant)
        killers[mutant.name] = None if index is None else items[index].nodeid
        items.insert(0, items.pop(index or 0))
    survivors = {name: EXPLAINED.get(name) for name, killer in killers.items() if killer is None}
    report = {
        "mutants": len(killers),
        "score": 1.0 - len(survivors) / len(killers),
        "unexplained": [name for name, reason in survivors.items() if reason is None],
        "survivors": survivors,
        "killed_by": {name: killer for name, killer in killers.items() if killer},
    }
    session.config.getoption("--mutation-report").write_text(json.dumps(report, indent=1, ensure_ascii=False), "utf-8")
    return True
