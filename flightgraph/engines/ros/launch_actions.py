"""Turns a LaunchedFlight into the actions of `launch`."""

from collections import defaultdict
from typing import Any

from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    ExecuteProcess,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
    TimerAction,
)
from launch.event_handlers import OnExecutionComplete
from launch.events import matches_action
from launch.events.process import ShutdownProcess
from launch_ros.actions import Node

from flight_core.errors import BrokenRunError, InputError

try:
    from flightgraph.engines.ros.engine import require_ros
    from flightgraph.engines.ros.launch_scope import ScopedDescription
    from flightgraph.engines.ros.launching import ARGUMENTS, LaunchedFlight, arguments_of, exit_with
    from flightgraph.engines.ros.plan import Process
except ModuleNotFoundError as error:  # `ros2` runs on the system's Python, even in an activated virtual environment.
    raise InputError(
        f"flightgraph needs the Python package {error.name}; put the workspace's packages on PYTHONPATH, "
        "as docs/install.md shows"
    ) from None

_LINGER_S = 10.0
"""How long our processes have to end by themselves after the first has."""
_awaited: defaultdict[Any, set[Any]] = defaultdict(set)
"""By launch: the flights that have to end before it shuts down."""


class _Processes:
    def __init__(self, flight: Any, context: Any) -> None:
        self._flight = flight
        self._running: dict[Any, Process] = {}
        self._deadline: Any = None
        if flight.shuts_down:
            _awaited[context].add(flight)

    def start(self) -> list[Any]:
        shared = {"additional_env": self._flight.plan.environment, "output": "screen"}
        for process in self._flight.processes:
            if process.executable:
                action = Node(
                    package="flightgraph", executable=process.executable, arguments=process.arguments, **shared
                )
            else:
                action = ExecuteProcess(cmd=process.arguments, **shared)
            self._running[action] = process
        # Unlike `on_exit`, this is also called for a process that could not be started.
        handler = OnExecutionComplete(target_action=lambda action: action in self._running, on_completion=self._ended)
        rviz = (
            [Node(package="rviz2", executable="rviz2", arguments=self._flight.rviz, **shared)]
            if self._flight.rviz
            else []
        )
        return [RegisterEventHandler(handler), *rviz, *self._running]

    def _stop(self, processes: Any) -> list[Any]:
        actions = [action for action, process in self._running.items() if process in processes]
        return [EmitEvent(event=ShutdownProcess(process_matcher=matches_action(action))) for action in actions]

    def _ended(self, event: Any, context: Any) -> list[Any]:
        to_stop, text = self._flight.ended(self._running.pop(event.action), event.action.return_code)
        actions = [LogInfo(msg=text)] * bool(text)
        if self._running:
            if self._flight.is_over and not self._deadline and not context.is_shutdown:
                self._deadline = TimerAction(period=_LINGER_S, actions=self._stop(self._flight.processes))
                actions.append(self._deadline)
            return actions + self._stop(to_stop)
        if self._deadline:
            self._deadline.cancel()
        _awaited[context].discard(self._flight)
        is_last = self._flight.shuts_down and not _awaited[context] and not context.is_shutdown
        return actions + [Shutdown(reason="the flight is over")] * is_last


def flight_description(default_scenario: str) -> Any:
    return description({"scenario": (default_scenario, "A shipped name or a YAML file"), **ARGUMENTS}, LaunchedFlight)


def description(arguments: dict[str, tuple[str, str]], launched: Any) -> Any:
    """`launched` is LaunchedFlight, or a class like it."""

    def start(context: Any) -> list[Any]:
        given, notes = arguments_of(arguments, context.launch_configurations, *scope.names(arguments))
        try:
            require_ros()
            flight = launched(given)
        except (InputError, BrokenRunError) as error:
            exit_with(error.exit_status)
            raise
        # The flight's names have it now. `Node` would apply it again, and move a fleet's members into one namespace.
        context.launch_configurations.pop("ros_namespace", None)
        return [*(LogInfo(msg=note) for note in notes), *_Processes(flight, context).start()]

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in arguments.items()
    ]
    scope = ScopedDescription([*declared, OpaqueFunction(function=start)])
    return scope
