"""A scenario as checked data, and the document that states all of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from flight_core.faults import Fault
from flight_core.parameters import Parameter
from flight_core.scene import Scene
from flightgraph.params.dump import Dump
from flightgraph.scenario.extras import EXTRAS
from flightgraph.scenario.faults import describe_fault
from flightgraph.scenario.keys import MISSION_KEYS
from flightgraph.scenario.plugins import Plugin
from flightgraph.scenario.script import Cue
from flightgraph.scenario.vehicle import SHEETS, Gains

FORMAT = 1


@dataclass(frozen=True)
class Craft:
    """One vehicle of a scenario. Its name is empty unless it is in a fleet."""

    name: str
    model: str
    kind: str
    gains: Gains | None
    given: dict[str, dict[str, Any] | Dump]
    """Parameter values by where they were given; later places win."""
    scene: Scene
    guidance: str
    plugins: dict[str, Plugin]
    external: dict[str, list[str]]
    sampled: list[str]
    faults: tuple[Fault, ...]
    extras: dict[str, Any]
    """By key of EXTRAS."""
    entries: dict[str, Any]
    shared_file: str = ""
    """The place in `given` of a `params_file` that is not a member's own."""

    def stated(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of these parameters that are given, in any case, but not by a ground station's file. Unchecked.

        A run's folder states them all.
        """
        layers = (layer for layer in self.given.values() if isinstance(layer, dict))
        folded = {name.strip().casefold(): value for layer in layers for name, value in layer.items()}
        return {name: folded[name.casefold()] for name in names if name.casefold() in folded}

    def stated_or_default(self, parameters: Iterable[Parameter]) -> dict[str, Any]:
        defaults = {each.name: each.default for each in parameters}
        return defaults | self.stated(defaults)


@dataclass(frozen=True)
class Scenario:
    source: str
    name: str
    seed: int
    namespace: str
    crafts: tuple[Craft, ...]
    script: tuple[Cue, ...]
    expect: str
    """The outcome that alone passes. If empty, `arrived` and `completed` do."""
    entries: dict[str, Any]

    @property
    def duration_s(self) -> float:
        return self.crafts[0].scene.duration_s

    @property
    def open_ended(self) -> bool:
        return self.crafts[0].scene.open_ended

    def path(self, *parts: str) -> str:
        """A topic's or node's full name, without the leading slash."""
        return "/".join(part for part in (self.namespace, *parts) if part)

    def resolved(self, values: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        """A document that needs no other data file and no default, given each craft's parameter values."""

        def describe(craft: Craft) -> dict[str, Any]:
            own, constants = values[craft.name], SHEETS[craft.kind].constants
            return {
                "vehicle": {"name": craft.model, "kind": craft.kind}
                | {name: own[name] for name in constants if name in own},
                "start": craft.scene.start,
                **{key: entry for key, entry in craft.entries.items() if key in MISSION_KEYS},
                "guidance": craft.guidance,
                "blocks": {name: plugin._asdict() for name, plugin in craft.plugins.items()},
                "external": craft.external,
                "sampled": craft.sampled,
                "faults": [describe_fault(fault) for fault in craft.faults],
                **{key: EXTRAS[key].describe(extra) for key, extra in craft.extras.items()},
                "params": {name: value for name, value in own.items() if name not in constants},
            }

        first = self.crafts[0]
        return {
            "format": FORMAT,
            "name": self.name,
            "seed": self.seed,
            "duration": self.duration_s,
            **{
                key: self.entries[key]
                for key in ("namespace", "open_ended", "expect", "bounds", "wind", "events")
                if key in self.entries
            },
            **({"fleet": {craft.name: describe(craft) for craft in self.crafts}} if first.name else describe(first)),
            "obstacles": [sphere._asdict() for sphere in first.scene.obstacles],
        }
