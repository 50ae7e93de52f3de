"""The console's commands. A line either does all that it says or, with an InputError, nothing."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from flight_core.errors import InputError, known
from flight_core.parameters import Parameter
from flight_core.piloting import WORDS
from flight_core.table import leaves
from ng_behaviors import lint
from ng_behaviors.arguments import changeable, nearest, read_number, whole, word
from ng_behaviors.rules import DEFAULTS, SLOTS, Table, parse_rule
from ng_behaviors.settings import Settings
from ng_behaviors.vocabulary import Vocabulary, description, signature

MOST_CHARACTERS = 1000
HELP = {
    "list conditions|actions [TEXT]": "what rules are made of; `show` is the same as `list`",
    "list behaviors": "the rules",
    "list parameters [TEXT]": "values, ranges and meanings",
    "behavior add CONDITION(...) ACTION(...)": "add a rule in the lowest free slot",
    "behavior delete INDEX": "delete a rule; so does `delete behavior INDEX`",
    "behavior clear|defaults": "delete all rules, or replace them with the default ones",
    "NN CONDITION(...) => ACTION(...)": "a line of a listing puts that rule in slot NN",
    "set NAME VALUE": "change a parameter",
    "do ACTION(...)": "in a flight, run an action once",
    "help [NAME]": "this, or the arguments of a condition or action",
    "save [--force] [FILE]": "write the rules and the changed parameters to a rules file",
    "quit": "leave; so does Ctrl-D",
}
COMMANDS = ("list", "show", "behavior", "add", "delete", "set", "do", "help", "save", "quit", "exit")
LISTS = ("conditions", "actions", "behaviors", "parameters")
EDITS = ("add", "delete", "clear", "defaults")
CLEAR, RESTORE = "behavior clear", "behavior defaults"

_INDEX = whole("the index", 0, SLOTS - 1)
_PROMPT = re.compile(r"[\s•\ufeff]*(#?)\s*")
LISTING_TITLE = "List of currently defined behaviors:"
_LISTING_FRAME = re.compile(
    rf"{LISTING_TITLE}|No Condition Action|\d+ behavior rules? defined\. \d+ behavior slots? free\."
)
_EDITS = (
    r"(behaviou?r \w+|(add|delete) behaviou?r) (\w+[.(].*|\d+)",
    r"behaviou?r (clear|defaults)",
    r"set [^ =]+[ =]+[-+.\d][-+.,\de ]*",
    r"set (?=\w*[._])[^ =]+[ =]+[^ =]+",
)
_OTHER_COMMANDS = (
    r"(list|show) (conditions|actions|behaviou?rs|parameters)( \S+)?",
    r"do \w+[.(].*",
    r"save( --force)?( \S*[./]\w\S*| .*\.rules\W?)?",
    r"help( \S+)?|quit|exit",
)
EDIT_SHAPE = re.compile("|".join(_EDITS), re.IGNORECASE)
_COMMAND_SHAPE = re.compile("|".join(_EDITS + _OTHER_COMMANDS), re.IGNORECASE)
"""The shapes that tell a command after `#` from prose that starts with the same word, such as "save the rules"."""
_NUMBERED = re.compile(r"(\d{1,9}) (.*)", re.ASCII)


def split_line(line: str) -> tuple[bool, str]:
    """Return whether a line starts with `#`, and the rest in single spaces, without a comment at its end."""
    if len(line) > MOST_CHARACTERS:
        raise InputError(f"the line has {len(line):,} characters; the limit is {MOST_CHARACTERS:,}")
    prompt = _PROMPT.match(line)
    assert prompt
    return bool(prompt[1]), " ".join(line[prompt.end() :].partition("#")[0].split())


def first_word(text: str) -> tuple[str, str]:
    """Return the first word in lower case and American spelling, and the rest."""
    first, _, rest = text.partition(" ")
    return first.casefold().replace("behaviour", "behavior"), rest


def typed_command(line: str) -> str:
    """Return the command in a typed line. A `#` before something shaped like a command is a copied prompt."""
    prompted, text = split_line(line)
    return "" if prompted and not _COMMAND_SHAPE.fullmatch(text) else text


def split_setting(text: str) -> tuple[str, Any]:
    """Return the name and the value in what follows `set`. The value is not checked against its parameter."""
    name, *texts = text.replace("=", " ").split() or [""]
    if not texts:
        raise InputError("expected a name and a value, such as: set RC.ch.pot0 5")
    words = next((words for key, words in WORDS.items() if key.casefold() == name.casefold()), None)
    values = [read_number(each) for each in texts]
    if words and values == [None]:
        return name, word(name, words, range(len(words))).read(texts[0], {})[0]
    if None in values:
        raise InputError(f"the value of {name[:80]} must be a number such as 5 or 0.25, not {' '.join(texts)[:40]!r}")
    return name, values[0] if len(values) == 1 else values


def spell(parameter: Parameter, value: Any) -> str:
    return WORDS[parameter.name][value] if parameter.name in WORDS else " ".join(map(repr, leaves(value)))


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return a header, a blank line and the rows, indented."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["    " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return [lines[0], "", *lines[1:]]


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _matching(names: Iterable[str], text: str, kind: str) -> list[str]:
    names = list(names)
    return [name for name in names if text.casefold() in name.casefold()] or [nearest(text, names, kind)]


class Interpreter:
    def __init__(self, vocabulary: Vocabulary, table: Table, settings: Settings) -> None:
        self.vocabulary, self.table, self.settings = vocabulary, table, settings
        self.do: Callable[[str], str] | None = None
        """Runs an action, if there is a flight."""

    def run(self, text: str) -> str:
        """Return the reply, with any warnings that the command has brought about."""
        before = self.warnings()
        reply = self.execute(text)
        return "\n".join([reply, *(f"Warning: {each}" for each in self.warnings() if each not in before)])

    def warnings(self) -> list[str]:
        return lint.warnings(self.table, self.settings)

    def execute(self, text: str) -> str:
        """Run one command, as `split_line` gives it, and return the reply."""
        if not text or _LISTING_FRAME.fullmatch(text):
            return ""
        if numbered := _NUMBERED.fullmatch(text):
            return self._add(numbered[2], _INDEX.read(numbered[1], {})[0])
        command, rest = first_word(text)
        if "(" in command or command in self.vocabulary.conditions:
            raise InputError(f"a rule needs a command; try: behavior add {text[:200]}")
        command = known(command, COMMANDS, "command")
        if command in ("add", "delete"):
            noun, rest = first_word(rest)
            known(noun, ["behavior"], f"word after {command}")
            command, rest = "behavior", f"{command} {rest}".strip()
        handlers = {
            "list": self._list,
            "show": self._list,
            "behavior": self._edit,
            "set": self._set,
            "help": self._help,
        }
        if command == "do" and self.do:
            return self.do(rest)
        if command not in handlers:
            raise InputError(f"`{command}` needs {'a flight; use --attach' if command == 'do' else 'a console'}")
        return handlers[command](rest)

    def _add(self, text: str, index: int | None = None) -> str:
        index = self.table.add(parse_rule(text, self.vocabulary, self.settings.declared), index)
        return f"Added behavior at index {index}"

    def _edit(self, text: str) -> str:
        edit, rest = first_word(text)
        edit = known(edit, EDITS, "word after behavior")
        if edit == "add":
            return self._add(rest)
        if edit == "delete":
            self.table.delete(index := _INDEX.read(rest, {})[0])
            return f"Deleted behavior at index {index}"
        if rest:
            raise InputError(f"`behavior {edit}` takes nothing more; `behavior delete INDEX` deletes one rule")
        rules = [parse_rule(rule, self.vocabulary, self.settings.declared) for rule in DEFAULTS if edit == "defaults"]
        self.table.fill(rules)
        return self._tally()

    def _set(self, text: str) -> str:
        name, value = split_setting(text)
        parameter = changeable(name, self.settings.declared)
        self.settings.change({parameter.name: value})
        kind = "choice" if parameter.name in WORDS and parameter.high > 1 else type(parameter.default).__name__
        kind = {"int": "integer", "Vec3": "vector"}.get(kind, kind)
        return f"Setting {kind} '{parameter.name}' to '{spell(parameter, self.settings[parameter.name])}'"

    def _tally(self) -> str:
        used = len(list(self.table))
        return f"{_counted(used, 'behavior rule')} defined. {_counted(SLOTS - used, 'behavior slot')} free."

    def _list(self, text: str) -> str:
        what, rest = first_word(text)
        what = known(what, LISTS, "list")
        if what == "behaviors":
            rows = [(f"{index:02}", str(rule.condition), "=>", str(rule.action)) for index, rule in self.table]
            listing = columns([("No", "Condition", "", "Action"), *rows])
            doubts = [f"Warning: {each}" for each in self.warnings()]
            return "\n".join([LISTING_TITLE, "", *listing, "", f"    {self._tally()}", *doubts])
        if what == "parameters":
            live = {name: each for name, each in self.settings.declared.items() if each.live}
            found = [self._parameter_row(live[name]) for name in _matching(live, rest, "parameter")]
            return "\n".join(columns([("Name", "Value", "Range", "Meaning"), *found]))
        entries = getattr(self.vocabulary, what)
        chosen = [entries[name] for name in sorted(_matching(entries, rest, what[:-1]))]
        header = (what[:-1].capitalize(), "Description")
        return "\n".join(columns([header, *((signature(each), description(each)) for each in chosen)]))

    def _parameter_row(self, each: Parameter) -> tuple[str, ...]:
        span = f"{each.low:g} to {each.high:g} {each.unit}"
        return each.name, spell(each, self.settings[each.name]), span, each.meaning

    def _help(self, text: str) -> str:
        if not text or first_word(text)[0] in COMMANDS:
            return "\n".join(columns([("Command", "Meaning"), *HELP.items()]))
        entries: dict[str, Any] = {**self.vocabulary.conditions, **self.vocabulary.actions}
        name = nearest(text.partition("(")[0], [*entries, *self.settings.declared], "name")
        if name not in entries:
            return "  ".join(self._parameter_row(self.settings.declared[name]))
        entry = entries[name]
        lead = "Fires once when" if name.startswith("when.") else "Fires on every tick while"
        said = f"{lead} {description(entry)}" if name in self.vocabulary.conditions else f"Will {description(entry)}"
        return "\n".join(
            [signature(entry), f"    {said}.", *(f"    {each.name}: {each.allowed}" for each in entry.arguments)]
        )
