"""The blocks and topics that the key `rules` adds to a quadrotor."""

from dataclasses import replace
from typing import Any

from drone_control import imu_calibration, motor_lead, pilot, receiver
from flight_core import imu, transmitters
from flight_core.errors import InputError
from flight_core.signals import Events
from flightgraph.base.document import at
from flightgraph.features.multirotor import multirotor_nodes
from flightgraph.features.multirotor.checks import check_can_fly
from flightgraph.features.rules.rule_config import KEY
from flightgraph.graph.user_block import import_file
from flightgraph.graph.wire import BODY, ODOM, WORLD, Change, Topics, Wire
from flightgraph.scenario.model import Craft
from ng_behaviors import node
from ng_behaviors.engine import Firmware
from ng_behaviors.vocabulary import Vocabulary, shipped
from quad_plant import attitude_drift, esc, plant, state_source, wind

REPLIES, SLOTS = "behaviors/replies", "behaviors/slots"

TOPICS: Topics = {
    transmitters.TOPICS[0]: (WORLD, "The teacher's radio, 16 channels; no axes without a signal"),
    transmitters.TOPICS[1]: (WORLD, "The student's radio"),
    "rc/sticks": (WORLD, "The sticks that fly: keys `yaw`, `throttle`, `roll`, `nick` and `pot0` to `pot7`"),
    "rc/teacher": (WORLD, "The teacher's, whoever flies"),
    "rc/link": (WORLD, "Whose they are: key `receiver`"),
    "setpoint/radio": (WORLD, "What the sticks and holds ask for; no point while the mission flies"),
    "pilot/status": (WORLD, "Keys `flight_state`, `control` and `at_target`"),
    "pilot/events": (WORLD, "Events `landed` and `refused`"),
    "imu/calibrated": (BODY, "The IMU less its measured bias"),
    "imu/calibration": (WORLD, "Events `calibrated` and `refused`"),
    "odom/unbiased": (ODOM, "The sensed state before the IMU's bias tilts and turns it"),
    "allocation/plain_rotors": (BODY, "Commanded rotor speeds before PT1 compensation, rad/s"),
    "behaviors/events": (WORLD, "Events `fired`, `released` and `refused`"),
    "behaviors/requests": (WORLD, "What actions ask the gateway for"),
    REPLIES: (WORLD, "The `reply` to each console line"),
    SLOTS: (WORLD, "Event `stored`, with a config slot's number and text"),
    "behaviors/override": (WORLD, "What rules do to the sticks: keys `throttle`, `wobble`, `wink_nick`, `wink_roll`"),
    "behaviors/variables": (WORLD, "Keys `var0` to `var15`"),
    "servos": (BODY, "Six servo angles, rad"),
    "lights": (WORLD, "Duty cycles from 0 to 127: keys `light0` to `light15`"),
    "ports": (WORLD, "Levels: keys `port0` to `port3`"),
    "sound": (WORLD, "Keys `melody` and `tone_hz`"),
    "camera/photos": (WORLD, "Event `photo`, with its number and place"),
    "gps/track": (BODY, "The position while the track is on; otherwise no fix"),
}

_SIMULATED = {each.name for module in (plant, wind, imu, state_source, esc) for each in module.BLOCK.parameters} | {
    attitude_drift.AIDING_TIME.name
}
"""The parameters that describe the world, which a config slot leaves out."""


def vocabulary_with(plugins: tuple[str, ...]) -> Vocabulary:
    """Return the shipped conditions and actions with those in the user's files, which it imports."""
    vocabulary = shipped()
    for file in plugins:
        with at(file):
            before, vocabulary = vocabulary, vocabulary.extended(import_file(file))
            if vocabulary == before:
                raise InputError("it has no function with @condition or @action; see docs/behaviors.md")
    return vocabulary


def firmware_of(craft: Craft) -> Firmware:
    """Return the rule engine's start. A slot lists the live parameters; in a replay, those of the recorded release."""
    rules, declared = craft.extras[KEY], craft.parameters.declared
    stored = tuple(
        x for x in craft.recorded_names or declared if x in declared and declared[x].live and x not in _SIMULATED
    )
    return Firmware(declared, rules.lines, vocabulary_with(rules.plugins), check_can_fly, stored, rules.stored)


def _has_rules(craft: Craft) -> bool:
    return KEY in craft.extras


def _signed(wire: Wire, craft: Craft) -> Wire:
    """Make a block's events name their vehicle, if that is in a fleet."""
    block = wire.block
    ports = [port for port, signal in block.output_ports.items() if signal == Events]

    def step(params: Any, state: Any, inputs: Any) -> tuple[Any, Any]:
        state, outputs = block.step(params, state, inputs)
        signed = {port: tuple(each._replace(vehicle=craft.name) for each in getattr(outputs, port)) for port in ports}
        return state, outputs._replace(**signed)

    return wire._replace(block=replace(block, step=step)) if craft.name else wire


def _with_rules(wire: Wire, craft: Craft) -> Wire:
    with at(KEY):
        return _signed(wire._replace(block=node.block_for(firmware_of(craft))), craft)


_SHARED = {"state": "odom", "sticks": "rc/sticks", "flight": "pilot/status", "task": "mission/task", "mode": "mode"}
_RECEIVED = {"sticks": "rc/sticks", "teacher": "rc/teacher", "link": "rc/link"}
_CALIBRATION = {"raw": "imu", "flight": "pilot/status", "imu": "imu/calibrated", "events": "imu/calibration"}
_DRIFT = {"unbiased": "odom/unbiased", "imu": "imu/calibrated", "true_imu": "ground_truth/imu", "state": "odom"}
_RECEIVER = {"primary": transmitters.TOPICS[0], "secondary": transmitters.TOPICS[1], **_RECEIVED}
_PILOT = {
    **_SHARED,
    **multirotor_nodes.LAND_DETECTOR_TOPICS,
    "override": "behaviors/override",
    "steering": "setpoint/pilot",
    "setpoint": "setpoint/radio",
    "events": "pilot/events",
}
_ENGINE = {
    **_SHARED,
    **_RECEIVED,
    "battery": "battery",
    "goal": "mission/goal",
    "follow": "follow/status",
    **{port: f"behaviors/{port}" for port in ("events", "requests", "replies", "slots", "override", "variables")},
    **{port: port for port in ("servos", "lights", "ports", "sound")},
    "photos": "camera/photos",
    "track": "gps/track",
}

WIRES = (
    Change("state_source", _has_rules, {"state": "odom/unbiased"}),
    Change("modes", _has_rules, {"pilot": "setpoint/radio"}),
    Change("rate_controller", _has_rules, {"imu": "imu/calibrated"}),
    Change("allocation", _has_rules, {"command": "allocation/plain_rotors"}),
    Change("esc", _has_rules, multirotor_nodes.SUPERVISED_ESC_TOPICS, lambda craft: esc.SUPERVISED),
    Wire(imu_calibration.BLOCK, _CALIBRATION, ("flight",), _has_rules, _signed),
    Wire(attitude_drift.BLOCK, _DRIFT, (), _has_rules),
    Wire(receiver.BLOCK, _RECEIVER, (), _has_rules),
    Wire(pilot.BLOCK, _PILOT, ("override", "mode", "thrust", "safe"), _has_rules, _signed),
    Wire(motor_lead.BLOCK, {"wanted": "allocation/plain_rotors", "command": "allocation/rotors"}, (), _has_rules),
    Wire(node.BLOCK, _ENGINE, (), _has_rules, informed=_with_rules),
)
