"""Plays a bag to viewers and live nodes. `--show-args` lists the arguments."""

from flightgraph.ros.launch_actions import description
from flightgraph.ros.playback import ARGUMENTS, LaunchedReplay


def generate_launch_description():
    return description(ARGUMENTS, LaunchedReplay)
