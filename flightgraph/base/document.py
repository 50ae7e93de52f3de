"""Reads YAML within limits, and picks checked values out of it with errors that say where."""

import re
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import yaml

from flight_core.errors import InputError, known
from flight_core.parameters import Parameter
from flight_core.scene import WORLD_M
from flight_core.vector import ZERO, Vec3
from flightgraph.base import filetypes

T = TypeVar("T")

MAX_BYTES = 4_000_000
MAX_DEPTH = 20
MAX_NODES = 300_000
"""With aliases expanded. Long text counts as one for each 32 characters."""
MAX_TEXT = 1000
ONE_LINE = r"\A[^\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]*\Z"
"""Text without control characters. Unlike `str.isprintable` it allows no-break spaces and joiners, as in file names."""
_TOO_LARGE = f"too large: the limits are {MAX_NODES:,} values, aliases expanded, and {MAX_DEPTH} levels; shorten it"
_NO_BREAK = "\N{NO-BREAK SPACE}".encode()
_LAYOUT = re.compile(rb"(?m)^(?:[ -]|%b)*(?:[\w./]+(?: |%b)*:(?: |%b)*)?" % ((_NO_BREAK,) * 3))
"""A line up to its value. A no-break space there, as in text copied from a web page, is meant as a space."""


_READ: ContextVar[dict[str, bytes] | None] = ContextVar("files that are read", default=None)


class _Entries(dict[Any, Any]):
    """A mapping of a YAML file, which knows the line of each key."""

    lines: dict[str, int]


def lines_of(entries: object) -> Mapping[str, int]:
    """Return the line of each key of a mapping, if it comes straight from a file."""
    return getattr(entries, "lines", {})


class _Loader(yaml.CSafeLoader):
    """Refuses a repeated key, which YAML would silently drop, and reads 1e-3 as a number."""

    def __init__(self, stream: bytes | str) -> None:
        super().__init__(stream)
        self._checked: set[yaml.MappingNode] = set()

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Refuse a repeated key. Only the first call checks, as later ones also see the keys that `<<` merged."""
        if node not in self._checked:
            self._checked.add(node)
            seen = set()
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value.casefold() in seen:
                    raise InputError(f"line {key.start_mark.line + 1}: {key.value!r} is given twice; keep one")
                seen.add(key.value.casefold())
        super().flatten_mapping(node)

    def construct_entries(self, node: yaml.MappingNode) -> Iterator[_Entries]:
        yield (entries := _Entries())
        entries.update(self.construct_mapping(node))
        entries.lines = {key.value: key.start_mark.line + 1 for key, _ in node.value}


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Loader.add_constructor("tag:yaml.org,2002:map", _Loader.construct_entries)
_Dumper.add_multi_representer(dict, yaml.SafeDumper.represent_dict)
_Dumper.add_multi_representer(tuple, yaml.SafeDumper.represent_list)
_Dumper.add_multi_representer(np.generic, lambda dumper, value: dumper.represent_data(value.item()))  # type: ignore[type-abstract]

for _side in (_Loader, _Dumper):  # The dumper then quotes text that would be read back as a number.
    _side.add_implicit_resolver(
        "tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?$"), list("-+.0123456789")
    )
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
# YAML 1.1 reads `on`, `off`, `yes` and `no` as booleans, and 010 as eight.
_Loader.add_constructor(
    "tag:yaml.org,2002:bool", lambda _, node: {"true": True, "false": False}.get(node.value.lower(), node.value)
)
_Loader.add_constructor(
    "tag:yaml.org,2002:int",
    lambda _, node: int(node.value) if re.fullmatch(r"[-+]?\d[\d_]{0,40}", node.value) else node.value,
)


def _check_size(text: bytes | str) -> None:
    nodes = 0
    open_collections: list[tuple[str | None, int]] = []
    anchored: dict[str | None, int] = {}
    for event in yaml.parse(text, _Loader):
        if tag := getattr(event, "tag", None):
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise InputError(f"line {line}: YAML tags are not read; remove {tag[:80]}")
        nodes += anchored.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = 1 + len(event.value) // 32
            nodes += anchored[event.anchor] - 1
        elif isinstance(event, yaml.CollectionStartEvent):
            anchored[event.anchor] = MAX_NODES  # An alias inside its own anchor is endless.
            open_collections.append((event.anchor, nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_collections.pop()
            anchored[anchor] = nodes - before + 1
        if nodes > MAX_NODES or len(open_collections) > MAX_DEPTH:
            raise InputError(_TOO_LARGE)


def parse(text: bytes | str) -> Any:
    try:
        _check_size(text)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml looks ahead through brackets, and meets its own limit.
            raise InputError(_TOO_LARGE) from None
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(
            f"{line}not valid YAML: {error.problem}; check colons, brackets and spaces (no tabs or non-breaking ones)"
        ) from None
    except yaml.YAMLError:
        raise InputError("not readable as text; save it as UTF-8") from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"not valid YAML: {error}") from None


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}; check the path") from None
    filetypes.require_text(path, data)
    if len(data) > MAX_BYTES:
        raise InputError(f"too large: the limit is {MAX_BYTES // 10**6} MB; shorten it")
    if (files := _READ.get()) is not None:
        files[str(path)] = data
    return data


@contextmanager
def noting_files() -> Iterator[dict[str, bytes]]:
    """Collect what `read_bytes` reads, by path, so that a run can keep a copy even of a pipe."""
    files: dict[str, bytes] = {}
    token = _READ.set(files)
    try:
        yield files
    finally:
        _READ.reset(token)


def read(path: Path) -> Any:
    with filetypes.expecting(path, "a YAML file", filetypes.YAML):
        document = parse_file(read_bytes(path))
    if not isinstance(document, dict):
        filetypes.refuse_known(path, "a YAML file", filetypes.YAML)
    return document


def parse_file(data: bytes) -> Any:
    if (document := parse(_LAYOUT.sub(lambda found: found[0].replace(_NO_BREAK, b" "), data))) is None:
        raise InputError("the file is empty; give it lines of `key: value`")
    return document


def plain(value: Any, depth: int = 0) -> Any:
    """Return a Python value as a file would hold it, with lists for arrays and text for paths."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Path):
        return str(value)
    if depth < MAX_DEPTH and isinstance(value, Mapping):
        return {key: plain(each, depth + 1) for key, each in value.items()}
    if depth < MAX_DEPTH and isinstance(value, list | tuple):
        return [plain(each, depth + 1) for each in value]
    return value


def dump(document: Any) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)


@contextmanager
def at(place: object) -> Iterator[None]:
    """Prefix any input error with a file or key, unless that is empty."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None


def mapping(value: object, keys: Iterable[str] | None = None, required: Iterable[str] = ()) -> dict[str, Any]:
    """Return a mapping's entries, spelled as in `keys`. If `keys` are given, an empty entry counts as absent."""
    if not isinstance(value, dict):
        raise InputError(f"expected lines of `key: value`, not {reprlib.repr(value)}")
    if keys is None:
        return {str(key): entry for key, entry in value.items()}
    keys = list(keys)
    entries = {key if key in keys else known(key, keys, "key"): entry for key, entry in value.items()}
    entries = {key: entry for key, entry in entries.items() if entry is not None}
    for key in required:
        if key not in entries:
            raise InputError(f"`{key}` is missing; add it")
    return entries


def items(name: str, value: object, most: int, read_item: Callable[[Any], T]) -> list[T]:
    if not isinstance(value, list | tuple):
        raise InputError(f"{name} must be a list, not {reprlib.repr(value)}")
    if len(value) > most:
        raise InputError(f"{name} has {len(value):,} entries; the limit is {most:,}")
    results = []
    for index, item in enumerate(value):
        with at(f"{name}[{index}]"):
            results.append(read_item(item))
    return results


def number(name: str, value: object, low: float, high: float, unit: str = "") -> float:
    checked: float = Parameter(name, 0.0, unit, low, high, "").check(value)  # type: ignore[assignment]
    return checked


def whole(name: str, value: object, low: int, high: int) -> int:
    checked: int = Parameter(name, 0, "", low, high, "").check(value)  # type: ignore[assignment]
    return checked


def vector(name: str, value: object, limit: float = WORLD_M, unit: str = "m") -> Vec3:
    checked: Vec3 = Parameter(name, ZERO, unit, -limit, limit, "").check(value)  # type: ignore[assignment]
    return checked


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, not {reprlib.repr(value)}")
    return value


def text(name: str, value: object) -> str:
    if not isinstance(value, str | int) or len(str(value)) > MAX_TEXT or not re.match(ONE_LINE, str(value)):
        raise InputError(f"{name} must be one line of text, not {reprlib.repr(value)}")
    return str(value)


def ros_name(name: str, value: object) -> str:
    """Return a relative topic, node or namespace name, or refuse it."""
    spelled = text(name, value).strip("/")
    if not re.fullmatch(r"[A-Za-z]\w{0,60}(/[A-Za-z]\w{0,60}){0,3}", spelled, re.ASCII) or "__" in spelled:
        raise InputError(f"{name} must be a ROS name such as uav_1, not {spelled!r}")
    return spelled
