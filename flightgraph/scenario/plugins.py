"""The keys of a scenario that change the graph: `blocks` and `external`."""

import os
from pathlib import Path
from typing import Annotated, Any

from flightgraph.base.document import at, ros_name, text
from flightgraph.scenario.declare import Keys, Text, about, build_each, checked_later, read

BlockName = Annotated[Text, about(called="a block")]
BlockNames = Annotated[list[BlockName], about(most=100)]
_Command = Annotated[list[Annotated[Any, checked_later(type=["string", "number"])]], about(most=100)]
External = BlockNames | dict[str, _Command | None] | str


class Plugin(Keys):
    """A user's block, not yet imported."""

    file: Annotated[Text, about("The Python file that defines it")]
    topics: Annotated[dict[str, Text], about("The topic of each port")] = {}
    delayed: Annotated[
        list[Annotated[Text, about(called="a port")]], about("Input ports that read the tick before", most=100)
    ] = []


def located_plugin(entry: Plugin | str, folder: Path) -> Plugin:
    """Return a block with its file's full path, and its topics as ROS names."""
    plugin = read(Plugin, {"file": entry}) if isinstance(entry, str) else entry
    with at("topics"):
        topics = {port: ros_name(port, topic) for port, topic in plugin.topics.items()}
    return Plugin(os.path.realpath(folder / plugin.file), topics, plugin.delayed)


def external_commands(entry: External, folder: Path) -> dict[str, list[str]]:
    """Return each external block's command, which is empty if the user starts the node."""
    if not isinstance(entry, dict):
        return {name: [] for name in (read(BlockNames, [entry], "external") if isinstance(entry, str) else entry)}

    def word(value: object) -> str:
        """Make a file beside the scenario absolute, so that the resolved scenario finds it too."""
        spelled = text("a word of the command", str(value) if isinstance(value, float) else value)
        return str((folder / spelled).resolve()) if os.path.isfile(folder / spelled) else spelled  # noqa: PTH113

    return {name: build_each(f"external: {name}", command or [], word) for name, command in entry.items()}
