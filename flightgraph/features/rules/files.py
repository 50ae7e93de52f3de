"""Rules files and config slots on disk."""

import os
from pathlib import Path

from flight_core.errors import InputError
from flightgraph.base import disk, shipped
from flightgraph.base.document import at, read_bytes
from ng_behaviors.world import CONFIG_SLOTS

SUFFIX = ".rules"


def shipped_rules() -> dict[str, Path]:
    return {path.stem: path for path in sorted((shipped.config_directory() / "rules").glob(f"*{SUFFIX}"))}


def find(name: str, folder: Path) -> Path:
    """Return a file relative to the folder, or else a shipped one by name."""
    path, ours = folder / os.path.expanduser(name), shipped_rules()  # noqa: PTH111 (Path's raises for an unknown user)
    if shipped.is_file(path):
        return path
    if name.casefold() not in ours:
        raise InputError(f"there is no rules file {path}; check the path, or name one of: {', '.join(ours)}")
    return ours[name.casefold()]


def read_lines(path: Path) -> list[str]:
    with at(path):
        if b"\0" in (data := read_bytes(path)):
            raise InputError("not readable as text; save it as UTF-8")
        return data.decode("utf-8-sig", errors="replace").splitlines()


def write_atomically(path: Path, text: str) -> None:
    """Replace a rules file's text whole or not at all. The file may be the user's link, which is followed."""
    disk.replace_text(Path(os.path.realpath(path)), text)


def slot_file(folder: Path, slot: int) -> Path:
    return folder / f"slot{slot}{SUFFIX}"


def read_slots(folder: Path) -> dict[int, str]:
    """Return the text of each config slot in a folder, which need not exist yet."""
    if any(map(shipped.is_file, (folder, *folder.parents))):
        raise InputError(f"{folder} is not a folder; name one for the config slots")
    paths = {slot: slot_file(folder, slot) for slot in range(CONFIG_SLOTS)}
    return {
        slot: "".join(f"{line}\n" for line in read_lines(path)) for slot, path in paths.items() if shipped.is_file(path)
    }
