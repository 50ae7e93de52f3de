"""What Tab offers at the console."""

from collections.abc import Iterable

from flight_core.piloting import WORDS
from ng_behaviors.arguments import PARAMETER, Declared
from ng_behaviors.language import COMMANDS, EDITS, LISTS
from ng_behaviors.vocabulary import Action, Condition, Vocabulary


def _opened(entries: Iterable[Condition | Action]) -> list[str]:
    return [f"{each.name}(" if each.arguments else f"{each.name}() " for each in entries]


def _spaced(words: Iterable[str]) -> list[str]:
    return [f"{word} " for word in words]


def _candidates(before: str, vocabulary: Vocabulary, declared: Declared) -> Iterable[str]:
    live = [name for name, each in declared.items() if each.live]
    entries: dict[str, Condition | Action] = {**vocabulary.conditions, **vocabulary.actions}
    if before.count("(") > before.count(")"):
        call, _, listed = before.rpartition("(")
        entry = entries.get("".join(call.casefold().replace(")", " ").split()[-1:]))
        waiting = entry.arguments[listed.count(",") :] if entry else ()
        words = () if not waiting else live if waiting[0] is PARAMETER else waiting[0].words
        return [word + ("," if waiting[1:] else ") ") for word in words]
    match before.casefold().lstrip("# ").split():
        case []:
            return _spaced(COMMANDS)
        case ["list" | "show"]:
            return _spaced(LISTS)
        case ["behavior"]:
            return _spaced(EDITS)
        case ["add" | "delete"]:
            return ["behavior "]
        case ["behavior", "add"] | ["add", "behavior"]:
            return _opened(vocabulary.conditions.values())
        case ["do"] | ["behavior", "add", *_] | ["add", "behavior", *_] if before.count("(") <= 1:
            return _opened(vocabulary.actions.values())
        case ["set"] | ["list" | "show", "parameters"]:
            return _spaced(live)
        case ["set", name]:
            return next((words for key, words in WORDS.items() if key.casefold() == name), ())
        case ["help"]:
            return [*entries, *live]
    return ()


def completions(before: str, word: str, vocabulary: Vocabulary, declared: Declared) -> list[str]:
    """Return the completions for the word under the cursor, given the line before it."""
    return sorted(
        each for each in _candidates(before, vocabulary, declared) if each.casefold().startswith(word.casefold())
    )
