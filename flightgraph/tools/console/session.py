"""The console: lines from a terminal or a pipe, for rules that are here or in a running flight."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from flight_core.errors import InputError
from flightgraph.base.streams import say
from flightgraph.features.catalog import load_scenario
from flightgraph.features.rules import files
from flightgraph.features.rules.rule_config import KEY
from flightgraph.features.rules.validation import interpreter_for
from flightgraph.graph.build import build_graph
from flightgraph.params.resolver import Rank
from ng_behaviors.arguments import Declared
from ng_behaviors.completion import completions
from ng_behaviors.configs import config_text
from ng_behaviors.language import first_word, split_line, typed_command
from ng_behaviors.vocabulary import Vocabulary

PROMPT = "# "
_HISTORY_LINES = 1000
_BAD_INPUT = 2
_LONGEST_READ = 1_000_000
_FORCE = re.compile(r"\s--force(?!\S)")


class Session(Protocol):
    vocabulary: Vocabulary
    declared: Declared
    file: Path | None
    """What `save` alone writes."""

    def run(self, text: str) -> str: ...

    def export(self) -> str: ...


class LocalSession:
    def __init__(self, name: str | None, vehicle: str, plugins: Sequence[str]) -> None:
        path = files.find(name or "default", Path())
        scenario = load_scenario({"vehicle": vehicle, KEY: {"file": str(path), "plugins": list(plugins)}})
        (craft,) = build_graph(scenario).scenario.crafts
        self._interpreter, warnings = interpreter_for(craft)
        say(*(f"Warning: {path}: {warning}" for warning in warnings))
        self.vocabulary, self.declared = self._interpreter.vocabulary, self._interpreter.settings.declared
        self.file = None if path in files.shipped_rules().values() else path
        self._given = [each.name for each in craft.given if each.rank == Rank.RULES]

    def run(self, text: str) -> str:
        return self._interpreter.run(text)

    def export(self) -> str:
        settings = self._interpreter.settings
        return config_text(self._interpreter.table, settings, dict.fromkeys([*self._given, *settings.unsent]))


def _save(session: Session, line: str) -> str:
    """Run `save`. The comments of a file that it replaces are kept, at the top. The name keeps its spaces as typed."""
    arguments = re.split("save", line, maxsplit=1, flags=re.IGNORECASE)[1].partition(" #")[0]
    arguments, forced = _FORCE.subn("", arguments)
    name = arguments.strip()
    path = Path(os.path.expanduser(name.strip("\"'"))) if name else session.file  # noqa: PTH111
    if path is None:
        raise InputError("there is no file yet; name one: save FILE")
    if not name.isprintable():
        raise InputError(f"{name[:200]!r} cannot be a file's name")
    if name.startswith("-"):
        raise InputError(f"unknown option {name[:200]!r}; write: save [--force] [FILE]")
    try:
        comments = []
        if path.exists():
            if not path.is_file():
                raise InputError(f"{path} is not a plain file; choose another name")
            if not (forced or (session.file and path.resolve() == session.file.resolve())):
                raise InputError(f"{path} exists; choose another name, or replace it with: save --force {name}")
            comments = [f"{each}\n" for each in files.read_lines(path) if "#" in each]
        kept = [each if split_line(each)[0] else each[each.index("#") :] for each in comments]
        files.write_atomically(path, "".join(kept) + session.export())
    except OSError as error:
        raise InputError(f"cannot write {name[:200] or path}: {error.strerror}") from None
    session.file = path
    return f"Saved {path}"


def _history_file() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "flightgraph" / "history"


def _typed_lines(session: Session) -> Iterator[str]:
    """Yield the lines typed at a terminal. Ctrl-C drops the line, and Ctrl-D ends."""
    import readline

    def complete(word: str, index: int) -> str | None:
        found = completions(
            readline.get_line_buffer()[: readline.get_begidx()], word, session.vocabulary, session.declared
        )
        return found[index] if index < len(found) else None

    readline.set_completer_delims(" (),")
    readline.set_completer(complete)
    readline.parse_and_bind("bind ^I rl_complete" if "libedit" in (readline.__doc__ or "") else "tab: complete")
    readline.set_history_length(_HISTORY_LINES)
    with suppress(OSError):
        readline.read_history_file(_history_file())
    print("Type `help` for the commands. Tab completes.")
    while True:
        try:
            line = input(PROMPT)
        except KeyboardInterrupt:
            print()
            continue
        except EOFError:
            print()
            return
        with suppress(OSError):
            _history_file().parent.mkdir(parents=True, exist_ok=True)
            readline.write_history_file(_history_file())
        yield line


def _piped_lines() -> Iterator[str]:
    sys.stdin.reconfigure(newline=None)  # type: ignore[union-attr]
    while line := sys.stdin.readline(_LONGEST_READ):
        if len(line) == _LONGEST_READ:
            raise InputError(f"the input has a line of {_LONGEST_READ:,} characters or more; give it console commands")
        yield line.rstrip("\n")


def converse(session: Session) -> int:
    """Run the console, and return its status. From a pipe it goes on after a bad line, and then gives status 2."""
    at_terminal, failed = sys.stdin.isatty(), False
    for stream in (sys.stdin, sys.stdout):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    saved = session.export() if isinstance(session, LocalSession) else None
    for number, line in enumerate(_typed_lines(session) if at_terminal else _piped_lines(), 1):
        try:
            text = typed_command(line)
            command = first_word(text)[0]
            if command in ("quit", "exit"):
                break
            if command == "save":
                print(_save(session, line))
                saved = None if saved is None else session.export()
            elif text and (reply := session.run(text)):
                print(reply, flush=True)
        except InputError as error:
            failed = True
            print(error if at_terminal else f"line {number}: {error}", file=sys.stderr)
    if at_terminal and saved is not None and saved != session.export():
        print("The changes were not saved.")
    return _BAD_INPUT if failed and not at_terminal else 0
