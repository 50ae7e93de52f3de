"""The keys of a scenario that change the graph: `blocks` and `external`."""

import importlib.util
import sys
from pathlib import Path
from typing import Any, NamedTuple

from flight_core.block import Block
from flight_core.errors import InputError
from flightgraph.scenario.document import at, items, mapping, ros_name, text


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
    return Plugin(str((folder / text("file", entries["file"])).resolve()), topics, delayed)


def import_block(plugin: Plugin) -> Block:
    """Runs the user's file."""
    spec = importlib.util.spec_from_file_location(f"flightgraph_plugin_{Path(plugin.file).stem}", plugin.file)
    if spec is None or spec.loader is None or not Path(plugin.file).is_file():
        raise InputError(f"there is no Python file {plugin.file}")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise InputError(f"{plugin.file} fails on import: {type(error).__name__}: {error}") from None
    block = getattr(module, "BLOCK", None)
    if not isinstance(block, Block):
        raise InputError(f"{plugin.file} must define BLOCK = Block(...)")
    return block


def read_external(entry: Any, folder: Path) -> dict[str, list[str]]:
    """Block names, each with the command that starts its stand-in, or none if the user starts it."""
    if not isinstance(entry, dict):
        names = [entry] if isinstance(entry, str) else entry
        return {name: [] for name in items("external", names, 100, lambda name: text("a block", name))}

    def word(value: object) -> str:
        """A file beside the scenario is made absolute, so that the resolved scenario finds it too."""
        spelled = text("a word of the command", str(value))
        return str((folder / spelled).resolve()) if (folder / spelled).is_file() else spelled

    return {name: items(f"external: {name}", command or [], 100, word) for name, command in mapping(entry).items()}
