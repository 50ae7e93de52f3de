"""The only module that imports `launch`. It turns a LaunchedFlight into actions."""

import sys
from functools import partial
from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from flightgraph.engines.ros.launching import ARGUMENTS, LaunchedFlight, unknown_arguments
from flightgraph.engines.ros.plan import Process


def _on_exit(flight: LaunchedFlight, process: Process, event: Any, context: Any) -> list[Any]:
    over, text = flight.ended(process, event.returncode)
    return [LogInfo(msg=text)] * bool(text) + [Shutdown(reason="the flight is over")] * (
        over and not context.is_shutdown
    )


def _start(context: Any, launched: Any) -> list[Any]:
    flight = launched(context.launch_configurations)
    shared = {"additional_env": flight.plan.environment, "output": "screen"}
    actions = [Node(package="rviz2", executable="rviz2", arguments=flight.rviz, **shared)] if flight.rviz else []
    for process in flight.processes:
        own = {**shared, "on_exit": partial(_on_exit, flight, process)}
        if process.executable:
            actions.append(
                Node(package="flightgraph", executable=process.executable, arguments=process.arguments, **own)
            )
        else:
            actions.append(ExecuteProcess(cmd=process.arguments, **own))
    return actions


def flight_description(default_scenario: str) -> Any:
    return description({"scenario": (default_scenario, "A shipped name or a YAML file"), **ARGUMENTS}, LaunchedFlight)


def description(arguments: dict[str, tuple[str, str]], launched: Any) -> Any:
    """`launched` is LaunchedFlight, or a class like it."""
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in arguments.items()
    ]
    warnings = [LogInfo(msg=text) for text in unknown_arguments(sys.argv, arguments)]
    return LaunchDescription([*declared, *warnings, OpaqueFunction(function=_start, args=[launched])])
