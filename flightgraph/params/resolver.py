"""Decides each parameter's value. Sources only emit assignments, and no other code knows which of them wins."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from flight_core.errors import InputError, known
from flight_core.parameters import Parameter

Declared = Mapping[str, Parameter]


class Rank(IntEnum):
    """The kinds of source. A later one wins."""

    DEFAULT = 0
    DERIVED = 1
    GAINS = 2
    VEHICLE = 3
    FEATURE = 4
    """What a scenario key implies, such as the loop rates under `px4`."""
    FILE = 5
    RULES = 6
    SCENARIO = 7
    RUN = 8
    """What a stored run was given on its command line, and the values that only its lock has."""
    COMMAND_LINE_FILE = 9
    COMMAND_LINE = 10
    DRAW = 11


class Origin(NamedTuple):
    place: str
    """A file, or else a key or an option."""
    line: int = 0
    routine: bool = False
    """Whether it is normal for the value to be overridden or unused, as those of a shipped vehicle are."""
    is_dump: bool = False
    """Whether the place is a ground station's file, which may have been saved from another airframe."""

    def __str__(self) -> str:
        return f"{self.place}, line {self.line}" if self.line else self.place


class Assignment(NamedTuple):
    name: str
    value: Any
    rank: Rank
    origin: Origin
    member: str = ""
    """The member of a fleet that it is for. Empty if it is shared."""
    dropped: str = ""
    """Why it does not count, whatever its rank."""


class Resolution(NamedTuple):
    declared: Declared
    values: dict[str, Any]
    """The value of every declared parameter."""
    winners: dict[str, Assignment]
    """By name, for each parameter that does not have its default."""
    history: list[Assignment]
    """Every assignment, with the weakest first."""

    @property
    def assigned(self) -> dict[str, Any]:
        return {name: each.value for name, each in self.winners.items()}

    def rank_of(self, name: str) -> Rank:
        return self.winners[name].rank if name in self.winners else Rank.DEFAULT


def precedence(rank: Rank, member: str) -> tuple[Rank, bool]:
    """Return the key to sort by. Within a rank a member's own value beats a shared one, and then the later wins."""
    return rank, bool(member)


def resolve(assignments: Iterable[Assignment], declared: Declared) -> Resolution:
    """Resolve the assignments of one vehicle."""
    history = sorted(assignments, key=lambda each: precedence(each.rank, each.member))
    winners = {each.name: each for each in history if not each.dropped}
    values = {name: winners[name].value if name in winners else each.default for name, each in declared.items()}
    return Resolution(declared, values, winners, history)


def declarations(parameters: Iterable[Parameter]) -> dict[str, Parameter]:
    declared: dict[str, Parameter] = {}
    for parameter in parameters:
        if declared.setdefault(parameter.name, parameter) != parameter:
            raise InputError(f"two blocks declare {parameter.name} differently; rename one, or import the declaration")
    return declared


def checked(given: Mapping[str, Any], declared: Declared, also_known: Iterable[str] = ()) -> dict[str, Any]:
    """Return the values in their types, under their declared names. `also_known` may be suggested for a typo."""
    names = [name if name in declared else known(name, [*declared, *also_known], "parameter") for name in given]
    return {name: declared[name].check(value) for name, value in zip(names, given.values(), strict=True)}
