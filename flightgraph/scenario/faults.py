"""A scenario's `faults`, and their way back into the resolved scenario."""

import math
from typing import Any

from flight_core.errors import InputError, known
from flight_core.faults import KINDS, TARGETS, Fault
from flight_core.signals import unset
from flightgraph.base.document import mapping
from flightgraph.scenario.world import seconds

MAX_FAULTS = 100
_COMMON = ("target", "kind", "at", "for")
_OPTIONS = tuple(dict.fromkeys(option.name for kind in KINDS.values() for option in kind.options))


def _read_options(target: str, kind: str, given: dict[str, Any]) -> dict[str, Any]:
    declared = {option.name: option for option in KINDS[kind].options}
    if kind == "wrong":
        signal, fields, usual = TARGETS[target]
        given = given or dict(usual)
        if isinstance(getattr(unset(signal), fields[0]), float):
            declared["offset"] = declared["offset"]._replace(default=0.0)
        if target == "attitude":
            del declared["scale"]
    for name in given:
        if name not in declared:
            raise InputError(f"a {kind} {target} has no `{name}`; it takes {', '.join(['at', 'for', *declared])}")
    return {name: option.check(given.get(name, option.default)) for name, option in declared.items()}


def read_fault(entry: object) -> Fault:
    entries = mapping(entry, (*_COMMON, *_OPTIONS), required=("target", "kind"))
    target, kind = known(entries["target"], TARGETS, "target"), known(entries["kind"], KINDS, "kind")
    return Fault(
        target,
        kind,
        seconds("at", entries.get("at", 0)),
        seconds("for", entries["for"]) if "for" in entries else math.inf,
        _read_options(target, kind, {key: value for key, value in entries.items() if key not in _COMMON}),
    )


def describe_fault(fault: Fault) -> dict[str, Any]:
    """The inverse of `read_fault`, with every default spelled out."""
    lasting = {"for": fault.duration_s} if fault.duration_s < math.inf else {}
    return {"target": fault.target, "kind": fault.kind, "at": fault.start_s, **lasting, **fault.options}
