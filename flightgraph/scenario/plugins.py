"""The keys of a scenario that change the graph: `blocks` and `external`."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from flightgraph.base.document import at, items, mapping, ros_name, text


class Plugin(NamedTuple):
    """A user's block, not yet imported. `topics` maps its ports to topics."""

    file: str
    topics: dict[str, str]
    delayed: list[str]


def read_plugin(entry: object, folder: Path) -> Plugin:
    entries = mapping({"file": entry} if isinstance(entry, str) else entry, Plugin._fields, required=("file",))
    with at("topics"):
        topics = {port: ros_name(port, topic) for port, topic in mapping(entries.get("topics", {})).items()}
    delayed = items("delayed", entries.get("delayed", []), 100, lambda port: text("a port", port))
    return Plugin(os.path.realpath(folder / text("file", entries["file"])), topics, delayed)


def read_external(entry: Any, folder: Path) -> dict[str, list[str]]:
    """Block names, each with the command that starts its stand-in, or none if the user starts it."""
    if not isinstance(entry, dict):
        names = [entry] if isinstance(entry, str) else entry
        return {name: [] for name in items("external", names, 100, lambda name: text("a block", name))}

    def word(value: object) -> str:
        """A file beside the scenario is made absolute, so that the resolved scenario finds it too."""
        spelled = text("a word of the command", str(value) if isinstance(value, float) else value)
        return str((folder / spelled).resolve()) if os.path.isfile(folder / spelled) else spelled  # noqa: PTH113

    return {name: items(f"external: {name}", command or [], 100, word) for name, command in mapping(entry).items()}
