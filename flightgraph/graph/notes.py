"""Says what became of the parameter values that were given: those that lost, were left out, or reach no block."""

from collections.abc import Iterable, Iterator, Sequence

from flightgraph.graph.model import Graph
from flightgraph.params.resolver import Assignment, Rank
from flightgraph.scenario.lock import REPLACED
from flightgraph.scenario.model import Craft
from flightgraph.scenario.parameters import read_from_dumps

_MOST_PLACES, _NAMES = 4, "NAMES"


def _listed(words: Iterable[object], most: int | None = None) -> str:
    unique = list(dict.fromkeys(map(str, words)))
    return ", ".join(unique[:most]) + f" and {len(unique) - (most or 0)} more" * (unique[:most] != unique)


def _note(sentence: str, assignments: Sequence[Assignment]) -> str:
    """Put their names in the sentence, and add where they come from. Shipped gains and the like are not all named."""
    names = _listed((each.name for each in assignments), 3 if all(x.origin.routine for x in assignments) else None)
    places = [assignments[0].origin] if len(assignments) == 1 else (each.origin.place for each in assignments)
    return f"{sentence.replace(_NAMES, names, 1)} Source: {_listed(places, _MOST_PLACES)}."


def _of_dumps(graph: Graph, craft: Craft) -> Iterator[str]:
    """Say what is taken from each ground station's file. A run's copy of one was accounted for when it was flown."""
    for source in craft.sources:
        if source.dump and not source.routine:
            own = [each for each in craft.parameters.history if each.origin.place == source.place]
            named = [each for each in own if each.name.upper() in source.dump.rows]
            used, others = [each.name for each in named if not each.dropped], []
            if any(not each.dropped for each in own if each not in named):
                others = list(graph.catalog.formats[craft.kind].other_rows(source.dump))
            ignored = source.dump.count_ignored(read_from_dumps(craft, graph.catalog, craft.parameters.declared))
            used += others
            yield f"{source.place}: {len(used)} used, {ignored + len(named) - len(used)} ignored."
            yield from [f"Used: {', '.join(used)}."] * bool(used) + source.dump.unread()


def _of_unused(graph: Graph, craft: Craft) -> Iterator[str]:
    resolution, idle_shared, idle_own = craft.parameters, graph.idle_parameters(), graph.idle_parameters(craft.name)
    dropped: dict[str, list[Assignment]] = {}
    lost: dict[str, list[Assignment]] = {}
    idle = []
    for each in (each for each in resolution.history if each.rank >= Rank.GAINS and each.rank != Rank.FEATURE):
        winner, routine = resolution.winners.get(each.name), each.origin.routine
        is_idle = each.name in (idle_own if each.member else idle_shared)
        if each.dropped:
            # Choosing another vehicle is meant to replace all that its file says.
            if not (routine and is_idle) and not (each.dropped == REPLACED and each.rank == Rank.VEHICLE):
                dropped.setdefault(each.dropped, []).append(each)
        elif winner is each:
            idle += [each] * (is_idle and not routine and each.value != resolution.declared[each.name].default)
        elif winner and winner.value != each.value and not routine and not each.rank == winner.rank == Rank.VEHICLE:
            lost.setdefault(winner.origin.place, []).append(each)
    yield from (_note(f"Ignored {_NAMES}: {reason}.", own) for reason, own in dropped.items())
    yield from (_note(f"Overrode {_NAMES} with {place}.", own) for place, own in lost.items())
    if idle:
        yield _note(f"Warning: no block of this flight has {_NAMES}, so setting it changes nothing.", idle)


def parameter_notes(graph: Graph) -> tuple[str, ...]:
    """Return each note once, however many members it holds for."""
    notes = []
    for craft in graph.scenario.crafts:
        notes += [*_of_dumps(graph, craft), *_of_unused(graph, craft)]
        notes += [note for feature in graph.catalog.of(craft.kind) for note in feature.notes(graph, craft)]
    return tuple(dict.fromkeys(notes))
