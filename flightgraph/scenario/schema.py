"""What a scenario may hold: its own keys, those that features add, and the kinds of vehicle."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from flight_core.parameters import Parameter, Values
from flight_core.scene import Scene, Step
from flightgraph.params.dump import Dump
from flightgraph.params.resolver import Assignment, Declared, Resolution
from flightgraph.params.sources import Source
from flightgraph.scenario.declare import names_of, written
from flightgraph.scenario.keys import CraftKeys, SharedKeys

MISSION_KEYS = ("goal", "goals", "mission")


@dataclass(frozen=True)
class Key:
    """A scenario key that a feature adds. What it builds is in `Craft.extras`."""

    name: str
    type: Any
    """Its declaration, made with `scenario.declare`."""
    build: Callable[[Any, Path], Any] = lambda value, folder: value
    """Takes the value of that type and the folder that its paths are relative to, and checks what the type cannot."""
    describe: Callable[[Any], Any] | None = written
    """Gives the entry that builds the same, and needs no other data file. With None a run keeps the entry as given."""
    mission: tuple[Step, ...] = ()
    """What a vehicle with this key does if the scenario gives it no mission."""
    sources: Callable[[Any, Values], Iterable[Source]] = lambda extra, values: ()
    """Gives the parameter values that it sets. It sees what the other sources resolve to."""
    derive: Callable[[Mapping[str, Any], Resolution], Values] | None = None
    """Gives values for parameters that nothing sets, from all of the vehicle's extras and its other values."""
    parameters: Collection[Parameter] = ()
    """A ground station's file is read for these only if the vehicle has the key."""
    settle: Callable[[list[Any]], list[Any]] = lambda crafts: crafts
    """Gives the crafts again, with what follows from their resolved values. The forest is drawn afterwards."""
    code: Callable[[Any], Iterable[str]] = lambda extra: ()
    """Gives the user's Python files that it imports."""
    without_code: Callable[[Any], Any] = lambda extra: extra
    short_for: str = ""
    """The part of it that a plain name stands for."""
    files: tuple[str, ...] = ()
    """Its parts that name files. `--set` looks for those in the working folder."""
    folders: Mapping[str, str] = field(default_factory=dict)
    """Its parts that name a folder, each with the part in which a run keeps that folder's content."""


@dataclass(frozen=True, kw_only=True)
class VehicleFormat:
    """The file of one kind of vehicle, and how its parameters get their values."""

    name: str
    constants: Mapping[str, Parameter]
    required: tuple[str, ...] = ()
    gains: Collection[str] = ()
    """The parameters that a calibration tunes, which belong to the vehicle."""
    from_dump: Callable[[Source, Declared], list[Assignment]]
    """Gives what a ground station's file assigns."""
    other_rows: Callable[[Dump], Collection[str]] = lambda dump: ()
    """Gives the rows that `from_dump` reads although they name no parameter of ours."""
    implied: Callable[[Values], Values] = lambda given: {}
    """Gives what a source that writes these values also sets."""
    upgraded: Callable[[list[Assignment]], list[Assignment]] = lambda assignments: assignments
    """Gives one source's assignments the meaning that they had in the release that wrote them."""
    gains_misfit: Callable[[Values, Values, Declared], str] = lambda made_for, vehicle, declared: ""
    """Says why gains that were made for the first constants do not suit a vehicle file with the second."""
    derive: Callable[[Sequence[Assignment], Declared, Scene], Sequence[Assignment]] = lambda given, *_: given
    """Adds the assignments that follow from the vehicle's physics, and marks those that cannot count."""


class Schema:
    def __init__(
        self, formats: Sequence[VehicleFormat], extras: Iterable[tuple[str, Key]], parameters: Mapping[str, Declared]
    ) -> None:
        """The first format is the default kind. Each extra key comes with the kind of vehicle that takes it."""
        self.formats = {each.name: each for each in formats}
        self.extras = {key.name: key for _, key in extras}
        self.kind_of_key = {key.name: kind for kind, key in extras}
        self.parameters = parameters
        """By kind, the parameters of all shipped blocks."""
        self.craft_keys = (*names_of(CraftKeys), *self.extras)
        """The keys that may differ between the members of a fleet."""
        self.keys = (*names_of(SharedKeys)[:2], *self.craft_keys, *names_of(SharedKeys)[2:])

    @cached_property
    def _folded(self) -> dict[str, set[str]]:
        return {kind: {name.casefold() for name in declared} for kind, declared in self.parameters.items()}

    def foreign_names(self, kind: str, fleet: Iterable[str]) -> set[str]:
        """Return, in lower case, the parameters that only the other kinds of vehicle in a fleet have."""
        return {name for other in {*fleet} - {kind} for name in self._folded[other] - self._folded[kind]}


def has_own(member: Mapping[str, Any], key: str) -> bool:
    """Return whether a member of a fleet, with these keys, does without the top-level value of this one."""
    return any(each in member for each in (MISSION_KEYS if key in MISSION_KEYS else (key,)))
