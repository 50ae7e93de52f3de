"""A run's `inputs/` folder: the sources of its values, and copies of the files that it was flown with."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from flightgraph.base import disk
from flightgraph.base.document import MAX_BYTES, MAX_DEPTH
from flightgraph.scenario.lock import describe_inputs, lock_of
from flightgraph.scenario.model import Scenario

INPUTS, SOURCES_FILE, _CODE = "inputs", "sources.json", "code"
_FORMAT = 1


class Stored(NamedTuple):
    """A scenario as a run's folder holds it, and as a batch sends it to its workers."""

    lock: dict[str, Any]
    inputs: dict[str, Any]

    def to_json(self) -> str:
        return json.dumps(self, default=float)


def stored(scenario: Scenario, keep_forest: bool = False) -> Stored:
    inputs = {"format": _FORMAT, "notes": scenario.notes, "code": scenario.code_files}
    return Stored(lock_of(scenario, keep_forest), inputs | {"members": describe_inputs(scenario)})


def _copies(scenario: Scenario, neighbours: Mapping[str, Sequence[Path]]) -> dict[Path, bytes]:
    copies = {Path(SOURCES_FILE): b""}
    for name, content in scenario.files.items():
        data, path = content if isinstance(content, bytes) else content.read_bytes(), Path(Path(name).name)
        while copies.get(path, data) != data or path.name in (_CODE, SOURCES_FILE):
            path = path.with_name(f"_{path.name}")
        copies[path] = data
    for index, file in enumerate(map(Path, scenario.code_files)):
        for each in (file, *neighbours[str(file)]):
            copies[Path(_CODE, str(index), each.relative_to(file.parent))] = each.read_bytes()
    return copies


def save(scenario: Scenario, inputs: Mapping[str, Any], neighbours: Mapping[str, Sequence[Path]], run: Path) -> None:
    """Write the folder. `neighbours` are, for each of the user's Python files, the files beside it that it used."""
    copies = _copies(scenario, neighbours) | {Path(SOURCES_FILE): json.dumps(inputs, default=float).encode()}
    paths = [run / INPUTS / path for path in copies]
    for path, data in zip(paths, copies.values(), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    disk.sync(*paths, *{run / INPUTS / folder for path in copies for folder in path.parents})


def files_of(run: Path, pattern: str = "**/*") -> list[Path]:
    return sorted(path for path in (run / INPUTS).glob(pattern) if disk.is_plain_file(path, run))


def read_inputs(run: Path) -> tuple[dict[str, Any], dict[str, Path]]:
    """Return a run's sources and its copies of data files. Runs of releases up to 0.3.0 have neither."""
    copies = {path.name: path for path in files_of(run, "*")}
    if SOURCES_FILE not in copies:
        return {}, {}
    with copies.pop(SOURCES_FILE).open("rb") as file:
        inputs = json.loads(file.read(16 * MAX_BYTES))
    if inputs["format"] != _FORMAT:
        raise ValueError("it is from a later release")
    return inputs, copies


def _is_unchanged(original: Path, run: Path, folder: str) -> bool:
    copies = [path for path in files_of(run, f"{folder}/**/*") if path.suffix != ".pyc"]
    pairs = [(copy, original.parent / copy.relative_to(run / INPUTS / folder)) for copy in copies]
    return all(there.is_file() and there.read_bytes() == copy.read_bytes() for copy, there in pairs)


def _with_paths(entry: Any, paths: Mapping[str, str], depth: int = 0) -> Any:
    if isinstance(entry, dict) and depth < MAX_DEPTH:
        entry.update({key: _with_paths(each, paths, depth + 1) for key, each in entry.items()})
    if isinstance(entry, list):
        return [_with_paths(each, paths, depth + 1) for each in entry]
    return paths.get(entry, entry) if isinstance(entry, str) else entry


def choose_code(entries: dict[str, Any], inputs: Mapping[str, Any], run: Path, todays: bool) -> dict[str, str]:
    """Point the lock at the run's copy of each Python file that has gone, or has changed unless `todays` is wanted.

    Returns, by the file that is then used, a remark on each that is no longer as it was flown.
    """
    paths, remarks = {}, {}
    for index, original in enumerate(map(Path, inputs.get("code", ()))):
        copy = (run / INPUTS / _CODE / str(index) / original.name).absolute()
        if not copy.is_file() or _is_unchanged(original, run, f"{_CODE}/{index}"):
            continue
        if todays and original.is_file():
            remarks[str(original)] = f"{original} has changed since the run. Today's is used; the run's is {copy}."
        else:
            paths[str(original)] = str(copy)
            remarks[str(copy.resolve())] = f"{original} has changed or gone since the run, so its copy {copy} is used."
    _with_paths(entries, paths)
    return remarks
