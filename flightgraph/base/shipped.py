"""Finds the files that ship in config/, in a checkout or in any install prefix."""

import os
from functools import cache
from pathlib import Path

from flight_core.errors import InputError, known


@cache
def config_directory() -> Path:
    package = Path(__file__).resolve().parents[1]
    places = [package.parent, *(prefix / "share" / "flightgraph" for prefix in package.parents)]
    return next(place / "config" for place in places if (place / "config" / "vehicles").is_dir())


def names(kind: str) -> list[str]:
    """Return the names of the shipped files of a kind: `scenario`, `vehicle` or `log`."""
    return sorted(path.stem for path in (config_directory() / f"{kind}s").glob("*.yaml"))


def is_file(path: Path) -> bool:
    """Return whether it is a file or a pipe. Path.is_file would raise for a name too long or a closed folder."""
    return os.path.exists(path) and not os.path.isdir(path)  # noqa: PTH110, PTH112


def find(kind: str, name: str, folder: Path) -> Path:
    """Return a file relative to the folder, or else a shipped one by name."""
    path = folder / os.path.expanduser(name)  # noqa: PTH111 (Path's raises for an unknown user)
    if is_file(path):
        return path
    if name and os.path.isdir(path) and name not in names(kind):  # noqa: PTH112
        raise InputError(f"{path} is a folder; name a {kind} file in it")
    if name not in names(kind) and is_file(Path(f"{path}.yaml")):
        raise InputError(f"there is no {kind} file {path}; did you mean {name}.yaml?")
    if path.suffix or "/" in name:
        raise InputError(f"there is no {kind} file {path}; check the path, or name one of: {', '.join(names(kind))}")
    return config_directory() / f"{kind}s" / f"{known(name, names(kind), kind)}.yaml"


def is_shipped(path: Path) -> bool:
    return path.is_relative_to(config_directory())
