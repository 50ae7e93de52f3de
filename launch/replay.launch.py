"""Plays a bag to viewers and live nodes. `--show-args` lists the arguments."""

from flightgraph.engines.ros.launch_actions import description
from flightgraph.engines.ros.playback import ARGUMENTS, LaunchedReplay


def generate_launch_description():
    return description(ARGUMENTS, LaunchedReplay)
