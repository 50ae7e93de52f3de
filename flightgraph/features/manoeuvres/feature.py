"""The record of the keys `trajectory`, `jitter` and `criteria`, with the blocks that they add."""

from drone_control.trajectory import trajectory_block
from flight_core.scene import Step
from flight_core.status import ACTION
from flightgraph.features.manoeuvres import criteria, metrics
from flightgraph.features.manoeuvres.manoeuvre_config import CRITERIA, JITTER, TRAJECTORY, checked_bands, segments
from flightgraph.features.multirotor.feature import QUADROTOR, X500
from flightgraph.features.multirotor.referee.block import of_trajectory
from flightgraph.graph.feature import Feature
from flightgraph.graph.wire import BODY, Change, Wire
from flightgraph.scenario.model import Craft
from flightgraph.scenario.schema import Key
from flightgraph.scenario.world import MAX_DURATION_S
from quad_plant.scheduler import scheduler_block


def _tracks(craft: Craft) -> bool:
    return "trajectory" in craft.extras


def _jittery(craft: Craft) -> bool:
    return bool(craft.extras.get("jitter"))


_WIRES = (
    Wire(
        trajectory_block(),
        {"task": "mission/task", "setpoint": "setpoint/trajectory"},
        used=_tracks,
        fitted=lambda wire, craft: wire._replace(block=trajectory_block(craft.extras["trajectory"])),
    ),
    Change("referee", _tracks, block=lambda craft: of_trajectory(craft.extras["trajectory"])),
    Wire(
        scheduler_block(),
        {"command": "allocation/rotors", "late": "scheduler/rotors"},
        used=_jittery,
        fitted=lambda wire, craft: wire._replace(block=scheduler_block(craft.extras["jitter"])),
    ),
    Change("esc", _jittery, {"command": "scheduler/rotors"}),
)

MANOEUVRES = Feature(
    name="manoeuvres",
    kind=QUADROTOR,
    keys=(
        Key("trajectory", TRAJECTORY, segments, describe=None, mission=(Step(ACTION.track),)),
        Key("jitter", JITTER),
        Key("criteria", CRITERIA, checked_bands),
    ),
    wires=_WIRES,
    topics={"scheduler/rotors": (BODY, "Commanded rotor speeds after the scheduler's jitter")},
    example="attitude_steps",
    alone={**X500, "trajectory": [{"position": [0, 0, 2], "for": MAX_DURATION_S}], "jitter": 0.001},
    judge=criteria.judged,
    judged_topics=lambda craft: metrics.TOPICS if "criteria" in craft.extras else (),
    lines=criteria.lines,
    panels=f"{__package__}.panels",
)
