"""A scenario's `faults`, and their way back into the resolved scenario."""

import math
from typing import Annotated, Any

from msgspec import defstruct

from flight_core.errors import InputError
from flight_core.faults import KINDS, TARGETS, VECTORS, Fault
from flight_core.signals import unset
from flightgraph.scenario.declare import Keys, about, checked_later, given, one_of
from flightgraph.scenario.world import At, For, lasting

_Target: Any = one_of(TARGETS)
_Kind: Any = one_of(KINDS)
_OPTIONS = {option.name: option for kind in KINDS.values() for option in kind.options}


class _CommonKeys(Keys):
    target: Annotated[_Target, about("The sensor or rotor that fails")]
    kind: Annotated[_Kind, about("How it fails")]
    at: At = 0.0
    for_: For = None

    def build(self) -> Fault:
        options = {name: value for name, value in given(self).items() if name in _OPTIONS}
        declared = {option.name: option for option in KINDS[self.kind].options}
        if self.kind == "wrong":
            signal, fields, usual = TARGETS[self.target]
            options = options or dict(usual)
            if not fields or (isinstance(getattr(unset(signal), fields[0]), float) and signal not in VECTORS):
                declared["offset"] = declared["offset"]._replace(default=0.0)
            if self.target in ("attitude", "gps"):
                del declared["scale"]
        for name in options:
            if name not in declared:
                takes = ", ".join(["at", "for", *declared])
                raise InputError(f"a {self.kind} {self.target} has no `{name}`; it takes {takes}")
        values = {name: option.check(options.get(name, option.default)) for name, option in declared.items()}
        return Fault(self.target, self.kind, self.at, lasting(self.for_), values)


_OPTION_FIELDS: list[Any] = [
    (name, Annotated[Any, checked_later(x.meaning, type=["number", "array"], minimum=x.low, maximum=x.high)], None)
    for name, x in _OPTIONS.items()
]
FaultKeys: Any = defstruct("FaultKeys", _OPTION_FIELDS, bases=(_CommonKeys,))


def keys_of(fault: Fault) -> Any:
    duration_s = fault.duration_s if fault.duration_s < math.inf else None
    return FaultKeys(fault.target, fault.kind, fault.start_s, duration_s, **fault.options)
