"""Rules files, and the config slots, which hold the text of one each."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from flight_core.errors import InputError
from flight_core.signals import Event
from ng_behaviors.arguments import changeable
from ng_behaviors.language import (
    CLEAR,
    EDIT_SHAPE,
    LISTING_TITLE,
    RESTORE,
    Interpreter,
    first_word,
    spell,
    split_line,
    split_setting,
)
from ng_behaviors.rules import Table, TableError
from ng_behaviors.settings import Settings
from ng_behaviors.vocabulary import Vocabulary
from ng_behaviors.world import RefusedError

MOST_LINES = 5000


class Config(NamedTuple):
    table: Table
    values: dict[str, Any]
    notes: list[str]


def read_config(lines: Sequence[str], vocabulary: Vocabulary, like: Settings) -> Config:
    """Read a rules file. Its lines edit the default rules, a listing is the whole table, and `#` starts a comment."""
    if len(lines) > MOST_LINES:
        raise InputError(f"there are {len(lines):,} lines; the limit is {MOST_LINES:,}")
    interpreter = Interpreter(vocabulary, Table(), Settings(like.declared, like.in_effect))
    interpreter.execute(RESTORE)
    values, notes, cleared = {}, [], False
    for number, line in enumerate(lines, 1):
        try:
            commented, text = split_line(line)
            command, rest = first_word(text)
            if commented:
                if EDIT_SHAPE.fullmatch(text):
                    notes.append(f"line {number} is a comment; remove its # to make it count")
            elif command == "set":
                name, value = split_setting(rest)
                parameter = changeable(name, like.declared)
                values[parameter.name] = parameter.check(value)
            elif not text.startswith("Warning:"):
                interpreter.execute(CLEAR if text == LISTING_TITLE else text)
                cleared |= not any(interpreter.table.slots)
        except InputError as error:
            hint = f". The file starts from the default rules; to do without, put `{CLEAR}` first"
            raise InputError(
                f"line {number}: {error}{hint * (isinstance(error, TableError) and not cleared)}"
            ) from None
    return Config(interpreter.table, values, notes)


def config_text(table: Table, settings: Settings, names: Iterable[str]) -> str:
    """Return a rules file with these parameters."""
    values = (f"set {name} {spell(settings.declared[name], settings[name])}" for name in names)
    return "".join(f"{line}\n" for line in (*values, CLEAR, *(f"{index:02} {rule}" for index, rule in table)))


class Configs:
    """The config slots. They touch no disk: a store is announced in `stored`, for the flight's recorder to write."""

    def __init__(self, interpreter: Interpreter, names: Sequence[str], texts: Mapping[int, str]) -> None:
        """Start from the slots' `texts`. `names` are the parameters that a slot holds."""
        self._interpreter, self._names = interpreter, names
        self._read: dict[str, Config] = {}
        self._announced: dict[int, str] = {}
        self.texts = dict(texts)
        self.last_loaded: int | None = None
        self.stored: list[Event] = []

    def store(self, slot: int) -> None:
        self.texts[slot] = text = config_text(self._interpreter.table, self._interpreter.settings, self._names)
        if self._announced.get(slot) != text:
            self._announced[slot] = text
            self.stored.append(Event("stored", (("slot", str(slot)), ("text", text))))

    def load(self, slot: int) -> None:
        if slot not in self.texts:
            raise RefusedError(f"slot {slot} is empty")
        text, interpreter = self.texts[slot], self._interpreter
        if text not in self._read:
            self._read = {text: read_config(text.splitlines(), interpreter.vocabulary, interpreter.settings)}
        interpreter.settings.change(self._read[text].values)
        interpreter.table.slots, self.last_loaded = self._read[text].table.slots, slot
