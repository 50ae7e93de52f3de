"""A scenario as checked data, with every parameter resolved."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from flight_core.faults import Fault
from flight_core.scene import Scene
from flightgraph.params.resolver import Assignment, Resolution, resolve
from flightgraph.params.sources import Source
from flightgraph.scenario.plugins import Plugin
from flightgraph.scenario.schema import Schema
from flightgraph.scenario.script import Cue


class _Watched(Mapping[str, Any]):
    def __init__(self, values: Mapping[str, Any], read: set[str]) -> None:
        self._values, self._read = values, read

    def __getitem__(self, name: str) -> Any:
        self._read.add(name)
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


@dataclass(frozen=True)
class Craft:
    """One vehicle of a scenario. Its name is empty unless it is in a fleet."""

    name: str
    model: str
    kind: str
    scene: Scene
    guidance: str
    plugins: dict[str, Plugin]
    external: dict[str, list[str]]
    sampled: list[str]
    faults: tuple[Fault, ...]
    extras: dict[str, Any]
    """What each feature's key has built."""
    entries: dict[str, Any]
    inherited: tuple[str, ...]
    """The keys that a member takes from the top level."""
    sources: tuple[Source, ...]
    given: tuple[Assignment, ...] = ()
    """What the sources assign, before anything is derived."""
    parameters: Resolution = field(default_factory=lambda: resolve((), {}))
    derived_keys: tuple[str, ...] = ()
    """The dotted keys that were not given, and follow from its parameters."""
    recorded_names: tuple[str, ...] = ()
    """In a replay, the parameters that the release which flew it had, in that release's order."""
    scripted: frozenset[str] = frozenset()
    """In lower case, the parameters that the scenario's events set."""
    consulted: set[str] = field(default_factory=set, compare=False)
    """The names that have been read from `values`."""

    def dotted(self, key: str) -> str:
        """Return the place in the scenario from which it has one of its keys."""
        is_own = self.name and key.partition(".")[0] not in self.inherited
        return f"fleet.{self.name}.{key}" if is_own else key

    @property
    def values(self) -> Mapping[str, Any]:
        """The resolved values. It notes which are read, so that a batch knows those that shape the graph."""
        return _Watched(self.parameters.values, self.consulted)


@dataclass(frozen=True)
class Scenario:
    schema: Schema
    source: str
    name: str
    seed: int
    namespace: str
    crafts: tuple[Craft, ...]
    script: tuple[Cue, ...]
    expect: str
    """The outcome that alone passes. If empty, `arrived` and `completed` do."""
    entries: dict[str, Any]
    is_stored: bool = False
    """Whether it is a run's scenario.yaml."""
    files: Mapping[str, bytes | Path] = field(default_factory=dict, compare=False)
    """The files that it was read from, or an earlier run's copies of them."""
    remarks: tuple[str, ...] = ()
    """What to tell the user about the files that it uses."""
    notes: tuple[str, ...] = ()
    """What became of the parameter values that were given, as the summary lists it."""

    @property
    def duration_s(self) -> float:
        return self.crafts[0].scene.duration_s

    @property
    def open_ended(self) -> bool:
        return self.crafts[0].scene.open_ended

    @property
    def code_files(self) -> list[str]:
        """The user's Python files that building its graph imports. Only a flight starts an `external` command."""
        blocks = [plugin.file for craft in self.crafts for plugin in craft.plugins.values()]
        extras = [(self.schema.extras[key], extra) for craft in self.crafts for key, extra in craft.extras.items()]
        return list(dict.fromkeys([*blocks, *(file for key, extra in extras for file in key.code(extra))]))

    def craft(self, name: str) -> Craft:
        return next(craft for craft in self.crafts if craft.name == name)

    def path(self, *parts: str) -> str:
        """Return a topic's or node's full name, without the leading slash."""
        return "/".join(part for part in (self.namespace, *parts) if part)
