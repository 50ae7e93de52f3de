"""Finds the files that ship in config/, in a checkout or in any install prefix."""

from functools import cache
from pathlib import Path

from flight_core.errors import InputError, known


@cache
def config_directory() -> Path:
    package = Path(__file__).resolve().parent
    places = [package.parent, *(prefix / "share" / "flightgraph" for prefix in package.parents)]
    return next(place / "config" for place in places if (place / "config" / "vehicles").is_dir())


def names(kind: str) -> list[str]:
    """Of the shipped files of a kind: `scenario` or `vehicle`."""
    return sorted(path.stem for path in (config_directory() / f"{kind}s").glob("*.yaml"))


def find(kind: str, name: str, folder: Path) -> Path:
    """A file relative to the folder, or else a shipped one by name."""
    path = folder / Path(name).expanduser()
    if path.is_file():
        return path
    if path.suffix or "/" in name:
        raise InputError(f"there is no {kind} file {path}")
    return config_directory() / f"{kind}s" / f"{known(name, names(kind), kind)}.yaml"
