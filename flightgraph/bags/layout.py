"""Finds the files of a bag's folder. Its metadata.yaml is only a hint: a power cut can leave it empty or stale."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from flight_core.errors import InputError
from flightgraph.bags.storage import METADATA
from flightgraph.base.document import read

_STORAGE_NAME = re.compile(r"(?P<stem>.+?)(?:_(?P<part>\d{1,6}))?(?P<ending>\.(?:mcap|db3)(?:\.zstd)?)", re.IGNORECASE)


class BagMetadata(NamedTuple):
    """What metadata.yaml says."""

    files: list[str]
    counts: Counter[tuple[str, str]]
    """Messages by topic and type."""
    custom: dict[str, str]


def read_metadata(folder: Path) -> BagMetadata | None:
    """Return None if the file is missing or cannot be understood."""
    if not (folder / METADATA).is_file():
        return None
    try:
        entries, counts = read(folder / METADATA)["rosbag2_bagfile_information"], Counter[tuple[str, str]]()
        for entry in entries["topics_with_message_count"]:
            topic = entry["topic_metadata"]
            counts[topic["name"].removeprefix("/"), topic["type"]] += int(entry["message_count"])
        custom = {str(key): str(value) for key, value in (entries.get("custom_data") or {}).items()}
        return BagMetadata([Path(name).name for name in entries["relative_file_paths"]], counts, custom)
    except (InputError, KeyError, TypeError, ValueError, AttributeError, OverflowError):
        return None


def is_storage(path: Path) -> bool:
    return bool(_STORAGE_NAME.fullmatch(path.name)) and path.is_file()


def has_storage(path: Path) -> bool:
    """Return whether it is a bag's file, or a folder that has one."""
    return is_storage(path) or any(map(is_storage, path.glob("*.*")))


def _family_and_part(name: str) -> tuple[str, int]:
    """Return a file's recording and its part's number, as in NAME_0.mcap and NAME_1.mcap, compressed or not."""
    found = _STORAGE_NAME.fullmatch(name)
    if found is None:
        return name, -1
    return found["stem"] + found["ending"].lower().removesuffix(".zstd"), int(found["part"] or -1)


def storage_files(folder: Path, stated: BagMetadata | None) -> list[tuple[str, Path | None]]:
    """Return the recording's files in order, by name. A part of a split recording that is missing has no path."""
    families: dict[str, dict[int, Path]] = defaultdict(dict)
    # The plain file comes last and wins, since a compressed one beside it was not finished.
    for path in sorted(filter(is_storage, folder.glob("*.*")), reverse=True):
        family, part = _family_and_part(path.name)
        families[family][part] = path
    listed = {_family_and_part(name): name for name in (stated.files if stated else ())}
    chosen = (
        [family for family in dict.fromkeys(family for family, _ in listed) if family in families]
        or [family for family in families if family.rpartition(".")[0] == folder.resolve().name]
        or list(families)
    )
    if not chosen:
        raise InputError(f"{folder}: there is no bag here")
    if len(chosen) > 1 and not {family for family, _ in listed}.issuperset(chosen):
        raise InputError(f"{folder} holds several recordings, such as {chosen[0]} and {chosen[1]}; give one file")
    files: list[tuple[str, Path | None]] = []
    for family in chosen:
        present, (stem, _, ending) = families[family], family.rpartition(".")
        parts = {*present, *(part for each, part in listed if each == family and part >= 0)}
        numbers = sorted(part for part in parts if part >= 0)
        parts |= {part + 1 for part in numbers[:-1]}  # The first of each run of parts that are missing.
        files += [(f"{stem}_{part}.{ending}", present.get(part)) for part in sorted(parts)]
    return [(path.name if path else name, path) for name, path in files]
