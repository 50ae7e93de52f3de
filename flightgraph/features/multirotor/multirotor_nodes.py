"""The multirotor's blocks, and the topic on each port."""

from drone_control import allocation, attitude, mission, modes, rate, velocity
from drone_vff import field, route, safety
from flight_core import imu
from flight_core.scene import Wind
from flight_core.status import ACTION
from flightgraph.features.multirotor.referee import block as referee
from flightgraph.graph.wire import BODY, EVENTS, HEALTHY, ODOM, WORLD, Topics, Wire
from flightgraph.scenario.model import Craft
from quad_plant import effects, esc, payload, plant, state_source, wind

TOPICS: Topics = {
    EVENTS: (WORLD, "Parameter changes, commands, resets and the end, each at its tick"),
    "setpoint/pilot": (WORLD, "Steering from outside; no point when there is none"),
    "wind": (WORLD, "Air velocity, m/s"),
    "ground_truth/odom": (WORLD, "True state"),
    "ground_truth/imu": (BODY, "True body rates and specific force"),
    "ground_truth/rotors": (BODY, "True rotor speeds, rad/s"),
    "battery": (BODY, "Voltage and remaining share"),
    "imu": (BODY, "Gyro and accelerometer"),
    "odom": (ODOM, "Sensed state"),
    "mission/task": (WORLD, "The present step: keys `action` and `steps_left`"),
    "mission/goal": (WORLD, "Its target position"),
    "route/subgoal": (WORLD, "Where on the route to a goal or a landing spot to head for; no point without a route"),
    "setpoint/guidance": (WORLD, "The field's velocity, or the goal on arrival"),
    "setpoint/trajectory": (WORLD, "The scenario's trajectory, at any level"),
    "guidance/force": (WORLD, "The field's total force, N"),
    "mode": (WORLD, "Who flies: key `mode`"),
    "setpoint/selected": (WORLD, "The chosen source, with the position loop closed"),
    "setpoint/safe": (WORLD, "The same after the safety filter"),
    "setpoint/attitude": (WORLD, "Wanted attitude"),
    "setpoint/thrust": (BODY, "Wanted thrust, as a share of the most"),
    "setpoint/rates": (BODY, "Wanted body rates, rad/s"),
    "setpoint/wrench": (BODY, "Thrust and torque asked for, N and N m"),
    "allocation/unallocated": (BODY, "The part of them that the rotors cannot give"),
    "allocation/rotors": (BODY, "Commanded rotor speeds, rad/s"),
    "esc/rotors": (BODY, "The same as the motors get them"),
    "verdict": (WORLD, "The `outcome`, the least gaps, and for a failure its `reason`, time and figures"),
}


def is_routed(craft: Craft) -> bool:
    return craft.guidance == "route"


def is_bare_field(craft: Craft) -> bool:
    return craft.guidance == "field"


def _with_optional_terms(wire: Wire, craft: Craft) -> Wire:
    detailed = effects.any_on({each.name: craft.values[each.name] for each in effects.PARAMETERS})
    block = plant.DETAILED if detailed else plant.BLOCK
    return wire._replace(block=plant.ready_for_payload(block) if payload.MASS.name.lower() in craft.scripted else block)


def _obeying_kill(wire: Wire, craft: Craft) -> Wire:
    kills = any(step.action == ACTION.kill for step in craft.scene.mission)
    return wire._replace(block=esc.SUPERVISED, topics=wire.topics | SUPERVISED_ESC_TOPICS) if kills else wire


def _on_the_true_battery(wire: Wire, craft: Craft) -> Wire:
    spoilt = any(fault.target == "battery" for fault in craft.faults)
    return wire._replace(topics={**wire.topics, "battery": "battery" + HEALTHY * spoilt})


_PLANT = {
    "command": "esc/rotors",
    "wind": "wind",
    "odometry": "ground_truth/odom",
    "imu": "ground_truth/imu",
    "rotors": "ground_truth/rotors",
    "battery": "battery",
}
_TRUTH = {"truth": "ground_truth/odom"}
_STATE = {"state": "odom"}
_MISSION = {"task": "mission/task", "goal": "mission/goal"}
_HEALTH = {"health": "estimator/health"}
_FLIGHT = {"flight": "pilot/status"}
SUPERVISED_ESC_TOPICS = {"task": "mission/task", **_FLIGHT}
LAND_DETECTOR_TOPICS = {"imu": "imu", "thrust": "setpoint/thrust", "safe": "setpoint/safe"}
_GUIDANCE = {**_STATE, **_MISSION, "setpoint": "setpoint/guidance", "force": "guidance/force"}
_VELOCITY = {**_STATE, "attitude": "setpoint/attitude", "thrust": "setpoint/thrust"}
_WRENCH = {"wrench": "setpoint/wrench", "unallocated": "allocation/unallocated"}
_JUDGED = {
    **_HEALTH,
    **_TRUTH,
    **_MISSION,
    "rotors": "ground_truth/rotors",
    "battery": "battery",
    "follow_error": "follow/error",
    "mode": "mode",
    "selected": "setpoint/selected",
    "trajectory": "setpoint/trajectory",
    "follow": "follow/status",
    "fix": "lead/fix",
    "flight": "pilot/status",
    "sticks": "rc/sticks",
    "override": "behaviors/override",
    "verdict": "verdict",
}

WIRES = (
    Wire(plant.DETAILED, _PLANT, delayed=("command", "wind"), fitted=_with_optional_terms),
    Wire(wind.BLOCK, {"wind": "wind"}, used=lambda craft: craft.scene.wind != Wind()),
    Wire(imu.BLOCK, {"truth": "ground_truth/imu", "imu": "imu"}),
    Wire(state_source.BLOCK, {**_TRUTH, **_STATE}),
    Wire(mission.BLOCK, {**_STATE, **_MISSION, "mode": "mode", "follow": "follow/status"}, delayed=("mode", "follow")),
    Wire(
        route.BLOCK,
        {**_STATE, **_MISSION, "mode": "mode", "selected": "setpoint/selected", "subgoal": "route/subgoal"},
        delayed=("mode", "selected"),
        used=is_routed,
    ),
    Wire(field.ROUTED, {**_GUIDANCE, "target": "route/subgoal"}, used=is_routed),
    Wire(field.BARE, {**_GUIDANCE, "target": "mission/goal"}, used=is_bare_field),
    Wire(
        modes.BLOCK,
        {
            **_STATE,
            **_MISSION,
            **_FLIGHT,
            **_HEALTH,
            **LAND_DETECTOR_TOPICS,
            "subgoal": "route/subgoal",
            "guidance": "setpoint/guidance",
            "follow": "setpoint/follow",
            "trajectory": "setpoint/trajectory",
            "pilot": "setpoint/pilot",
            "setpoint": "setpoint/selected",
            "status": "mode",
        },
        delayed=("thrust", "safe"),
    ),
    Wire(
        safety.BLOCK,
        {**_STATE, **_FLIGHT, **_HEALTH, "mode": "mode", "wanted": "setpoint/selected", "safe": "setpoint/safe"},
        used=is_routed,
    ),
    Wire(velocity.BLOCK, {**_VELOCITY, "setpoint": "setpoint/safe"}, used=is_routed),
    Wire(velocity.BLOCK, {**_VELOCITY, "setpoint": "setpoint/selected"}, used=is_bare_field),
    Wire(
        attitude.BLOCK,
        {**_STATE, "attitude": "setpoint/attitude", "setpoint": "setpoint/selected", "rates": "setpoint/rates"},
    ),
    Wire(
        rate.BLOCK,
        {**_WRENCH, "imu": "imu", "rates": "setpoint/rates", "thrust": "setpoint/thrust"},
        delayed=("unallocated",),
    ),
    Wire(allocation.BLOCK, {**_WRENCH, "command": "allocation/rotors"}),
    Wire(esc.BLOCK, {"command": "allocation/rotors", "output": "esc/rotors"}, fitted=_obeying_kill),
    Wire(referee.BLOCK, _JUDGED, fitted=_on_the_true_battery),
)
