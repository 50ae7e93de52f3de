"""Prints docs/behavior-reference.md from the conditions, actions and tables themselves. `make docs` runs it."""

from collections.abc import Iterable

from flightgraph.tools.manual.reference import table
from ng_behaviors import devices
from ng_behaviors.rules import DEFAULTS
from ng_behaviors.vocabulary import Action, Condition, description, shipped, signature


def _rows(entries: Iterable[Condition | Action]) -> list[list[str]]:
    return [
        [
            f"`{signature(entry)}`",
            description(entry).replace("[", "`").replace("]", "`"),
            "; ".join(f"`{each.name}`: {each.allowed}" for each in entry.arguments),
        ]
        for entry in sorted(entries, key=lambda entry: entry.name)
    ]


def _numbered(title: str, names: Iterable[str]) -> str:
    return table(("Number", title), ([str(index), name] for index, name in enumerate(names)))


def reference() -> str:
    vocabulary = shipped()
    sections = [
        "# Conditions and actions",
        "`make docs` writes this page from the code. [Behavior rules](behaviors.md) says how they are used.",
        "## Default rules",
        table(
            ("No", "Condition", "Action"),
            ([f"{i:02}", *(f"`{each}`" for each in rule.split())] for i, rule in enumerate(DEFAULTS)),
        ),
        f"## The {len(vocabulary.conditions)} conditions",
        "A `when.` condition fires once as it turns true. Any other fires on every tick while it is true.",
        table(("Condition", "True when", "Arguments"), _rows(vocabulary.conditions.values())),
        f"## The {len(vocabulary.actions)} actions",
        table(("Action", "Will", "Arguments"), _rows(vocabulary.actions.values())),
        "## Melodies",
        "Each letter is a note of 100 ms, from c (523 Hz) to G (1568 Hz), and a dash is a rest.",
        _numbered("Notes", (f"`{notes}`" for notes in devices.MELODIES)),
        "## Port patterns",
        _numbered("Pattern, in steps of 100 ms", (f"{each.name}: `{each.steps}`" for each in devices.PATTERNS)),
        "## Light schemes and sequences",
        "Group n is lights 3n to 3n + 2: the red, green and blue of the arm of rotor n. A sequence hides the duties "
        "that were set for its group.",
        _numbered("Scheme", (each.name for each in devices.SCHEMES)),
        _numbered("Sequence", (each.name for each in devices.SEQUENCES)),
    ]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
