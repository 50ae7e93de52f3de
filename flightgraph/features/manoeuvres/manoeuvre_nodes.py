"""The blocks that `trajectory` and `jitter` add to a quadrotor."""

from drone_control.trajectory import trajectory_block
from flightgraph.features.multirotor.multirotor_nodes import esc_wire
from flightgraph.graph.wire import BODY, Topics, Wire
from flightgraph.scenario.model import Craft
from quad_plant.scheduler import scheduler_block

TOPICS: Topics = {"scheduler/rotors": (BODY, "Commanded rotor speeds after the scheduler's jitter")}


def _jittery(craft: Craft) -> bool:
    return bool(craft.extras.get("jitter"))


WIRES = (
    Wire(
        trajectory_block(),
        {"task": "mission/task", "setpoint": "setpoint/trajectory"},
        used=lambda craft: "trajectory" in craft.extras,
        fitted=lambda wire, craft: wire._replace(block=trajectory_block(craft.extras["trajectory"].segments)),
    ),
    Wire(
        scheduler_block(),
        {"command": "allocation/rotors", "late": "scheduler/rotors"},
        used=_jittery,
        fitted=lambda wire, craft: wire._replace(block=scheduler_block(craft.extras["jitter"])),
    ),
    esc_wire("scheduler/rotors", _jittery),
)
