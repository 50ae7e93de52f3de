"""The step at which the plant broke an invariant, as a file of hex floats that re-executes it alone."""

import json
from collections.abc import Iterable
from pathlib import Path
from types import UnionType
from typing import Any, NamedTuple, get_args, get_type_hints

from flight_core.errors import InputError
from flight_core.rotors import ROTOR_TYPES
from flight_core.signals import Rotors
from flight_core.table import leaf_names, leaves, rebuild, same_bits
from flight_core.vector import Vec3
from flightgraph.base import disk
from flightgraph.base.document import at, mapping, read, text, whole
from quad_plant import model, payload, plant
from quad_plant.detailed import Detailed
from quad_plant.invariants import EPSILON, VIOLATIONS, violation
from quad_plant.payload import Payload

REPRO_FILE = "repro.json"


class Step(NamedTuple):
    """The arguments of `payload.step`."""

    parameters: model.Quadrotor
    state: model.State
    command: Rotors
    wind: Vec3
    dt: float
    payload: Payload | tuple[()] = ()

    def taken(self) -> model.State:
        return payload.step(*self)


class Repro(NamedTuple):
    node: str
    tick: int
    violation: str
    step: Step
    result: model.State

    def __str__(self) -> str:
        return f"{self.node} broke an invariant at tick {self.tick}: {self.violation}"


def find(steps: Iterable[tuple[int, Any]]) -> Repro | None:
    """Return the first violation in a replay of the plants. A plant keeps the state and inputs of the failed step."""
    for tick, each in steps:
        if each.node.block.step is plant.step and (state := each.state).violation:
            step = Step(each.params.quad, state.body, state.command, state.wind, each.params.dt, each.params.payload)
            return Repro(each.node.name, tick, VIOLATIONS[int(state.violation)], step, step.taken())
    return None


def trace_violation(directory: Path, steps: Iterable[tuple[int, Any]]) -> str | None:
    if not (path := directory / REPRO_FILE).exists():
        if (found := find(steps)) is None:
            return None
        disk.replace_text(path, to_json(found))
    return str(load(path))


def _to_hex(value: Any) -> Any:
    if isinstance(value, tuple):
        return {name: _to_hex(part) for name, part in value._asdict().items() if part != ()}  # type: ignore[attr-defined]
    return float(value).hex()


def to_json(repro: Repro) -> str:
    head = {"node": repro.node, "tick": repro.tick, "violation": repro.violation}
    return json.dumps({**head, **_to_hex(repro.step), "result": _to_hex(repro.result)}, indent=2) + "\n"


def _from_hex(like: Any, document: Any, prefix: str = "") -> Any:
    numbers = []
    for name in leaf_names(like, prefix):
        try:
            entry = document
            for key in name.split("."):
                entry = entry[key]
            numbers.append(float.fromhex(entry))
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InputError(f'{name} must be a hex float in quotes, such as "0x1.8p+1"') from None
    return rebuild(like, iter(numbers))


def _blank(kind: Any, entry: Any, rotor_type: Any) -> Any:
    """Return a value of the type, with those of its optional parts that the entry has."""
    if isinstance(kind, UnionType):
        return () if entry is None else _blank(get_args(kind)[0], entry, rotor_type)
    if kind is float:
        return 0.0
    parts = entry if isinstance(entry, dict) else {}
    kind = rotor_type if kind is Rotors else Detailed if kind is model.Quadrotor and "effects" in parts else kind
    return kind(*(_blank(each, parts.get(name), rotor_type) for name, each in get_type_hints(kind).items()))


def load(path: Path) -> Repro:
    with at(path):
        document = mapping(read(path), ("node", "tick", "violation", *Step._fields, "result"), Repro._fields[:3])
        like = _blank(Step, document, ROTOR_TYPES.get(len(mapping(document.get("command", {}))), Rotors))
        return Repro(
            text("node", document["node"]),
            whole("tick", document["tick"], 0, 2**63),
            text("violation", document["violation"]),
            _from_hex(like, document),
            _from_hex(like.state, document, "result."),
        )


def execute(path: Path) -> tuple[bool, str]:
    """Take the step again. Return whether today's model keeps the invariants in it, and the step as a table."""
    repro = load(path)
    try:
        result = repro.step.taken()
    except (ArithmeticError, ValueError) as error:
        raise InputError(f"{path}: the step cannot be taken: {error}; check its parameters") from None
    code = int(violation(repro.step.parameters, result.motion, EPSILON))
    bits = "the same bits as" if same_bits(result, repro.result) else "other bits than"
    rows = zip(leaf_names(result), leaves(repro.step.state), leaves(result), strict=True)
    return code == 0, "\n".join(
        [
            f"VIOLATED: {VIOLATIONS[code]}" if code else "VALID: the step now keeps every invariant",
            f"Recorded: {repro}. Today's step gives {bits} that one.",
            f"  {'':32}{'before':>25}{'after':>25}",
            *(f"  {name:32}{before!r:>25}{after!r:>25}" for name, before, after in rows),
        ]
    )
