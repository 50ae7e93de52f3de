"""The two ways in which a run fails without flying badly."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the place and the cure."""

    exit_status = 2


class BrokenRunError(RuntimeError):
    """The machinery failed: a node died, a message went missing, the disk filled."""

    exit_status = 3


def known(name: object, names: Iterable[str], kind: str) -> str:
    """The one of `names` that `name` spells, in any case; otherwise an error with the nearest."""
    if isinstance(names, dict) and isinstance(name, str) and name in names:
        return name
    by_folded = {each.casefold(): each for each in names}
    typed = str(name).strip()[:80]
    if typed.casefold() in by_folded:
        return by_folded[typed.casefold()]
    nearest = difflib.get_close_matches(typed.casefold(), by_folded, n=1)
    if nearest:
        cure = f"did you mean '{by_folded[nearest[0]]}'?"
    elif len(by_folded) <= 40:
        cure = f"choose from: {', '.join(by_folded.values())}"
    else:
        cure = "see docs/reference.md"
    raise InputError(f"unknown {kind} {typed!r}; {cure}")
