"""Keeps a launch file's arguments apart from those of the files around it.

`launch` has one table of arguments for all files. An include writes to it before the included file runs, and
tells that file nothing. So which arguments were meant for it, and what they replaced, is read from the call stack.
"""

import inspect
import traceback
from collections.abc import Collection, Iterator
from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions

from flightgraph.engines.ros.launching import READ_LATER


def _given_to(include: Any, context: Any) -> set[str]:
    names = (normalize_to_list_of_substitutions(name) for name, _ in include.launch_arguments)
    return {perform_substitutions(context, name) for name in names}


def _declared_by_others(entity: Any) -> Iterator[str]:
    if isinstance(entity, DeclareLaunchArgument):
        yield entity.name
    elif not isinstance(entity, ScopedDescription):
        conditional = (each for _, group in entity.describe_conditional_sub_entities() for each in group)
        for each in (*entity.describe_sub_entities(), *conditional):
            yield from _declared_by_others(each)


class ScopedDescription(LaunchDescription):
    """It leaves the table of arguments as it was before the include."""

    def __init__(self, entities: list[Any]) -> None:
        super().__init__([*entities, OpaqueFunction(function=self._restore)])
        self._includes: list[tuple[Any, set[str]]] = []
        """The include of this file, then those around it, each with the names that it was given."""
        self._before: dict[str, Any] = {}

    def get_launch_arguments_with_include_launch_description_actions(self, *args: Any, **keywords: Any) -> Any:
        """An include calls this just before it sets its arguments."""
        frames = (frame.f_locals for frame, _ in traceback.walk_stack(inspect.currentframe()))
        visits = [
            each for each in frames if isinstance(each.get("entity"), IncludeLaunchDescription) and "context" in each
        ]
        self._includes = [(each["entity"], _given_to(each["entity"], each["context"])) for each in visits]
        self._before = dict(visits[0]["context"].launch_configurations) if visits else {}
        return super().get_launch_arguments_with_include_launch_description_actions(*args, **keywords)

    def names(self, declared: Collection[str]) -> tuple[set[str], set[str]]:
        """Return the names given to this file, and those given to a file around it in which nothing else has them."""
        if not self._includes:  # It is part of another description, whose arguments are its own.
            return set(), set(declared)
        (_, own), *around = self._includes
        return own, {name for include, names in around for name in names.difference(_declared_by_others(include))}

    def _restore(self, context: Any) -> None:
        table = context.launch_configurations
        if self._includes:
            kept = {name: table[name] for name in READ_LATER if name in table}
            table.clear()
            table.update(self._before | kept)
