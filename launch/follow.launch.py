"""Follows a moving lead. `--show-args` lists the arguments."""

from flightgraph.engines.ros.launch_actions import flight_description


def generate_launch_description():
    return flight_description(default_scenario="follow")
