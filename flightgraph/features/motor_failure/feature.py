"""The record of the blocks with which a multirotor finds a failed motor, and does without it."""

from typing import Any

import numpy as np

from drone_control import failure_detector, reallocation, three_rotors
from flight_core.geometry import rotor_count
from flight_core.rotors import FEWEST_ROTORS
from flightgraph.features.multirotor.feature import QUADROTOR
from flightgraph.graph.feature import Feature, Summary
from flightgraph.graph.wire import BODY, Change, Wire
from flightgraph.scenario.model import Craft
from quad_plant import esc_telemetry

_TELEMETRY, _FAILURE = "esc/telemetry", "motor_failure"


def _has_spare(craft: Craft) -> bool:
    return rotor_count(craft.values) > FEWEST_ROTORS


def _may_spin(craft: Craft) -> bool:
    return not _has_spare(craft) and craft.values[reallocation.MODE.name] > 0


def _can_lose_one(craft: Craft) -> bool:
    return _has_spare(craft) or _may_spin(craft)


_WIRES = (
    Wire(esc_telemetry.BLOCK, {"truth": "ground_truth/rotors", "telemetry": _TELEMETRY}, used=_can_lose_one),
    Wire(
        failure_detector.BLOCK,
        {"command": "allocation/rotors", "telemetry": _TELEMETRY, "failure": _FAILURE},
        delayed=("command",),
        used=_can_lose_one,
    ),
    Change("allocation", _has_spare, {"failure": _FAILURE}, lambda craft: reallocation.BLOCK),
    Change(
        "allocation",
        _may_spin,
        {"failure": _FAILURE, "imu": "imu", "rates": "setpoint/rates"},
        lambda craft: three_rotors.BLOCK,
    ),
)


def _figures(run: Any, vehicle: str) -> Summary:
    if (found := run.find(vehicle, _FAILURE)) is None or not hasattr(found.value, "failed_rotor"):
        return {}
    if not (rows := np.flatnonzero(np.isfinite(found.value.failed_rotor))).size:
        return {}
    return {_FAILURE: {"rotor": int(found.value.failed_rotor[rows[0]]), "detected_at": float(found.time[rows[0]])}}


def _lines(summary: Summary) -> list[str]:
    failures = (
        (name, own[_FAILURE]) for name, own in summary.get("vehicles", {"": summary}).items() if _FAILURE in own
    )
    return [
        f"  {f'{name} rotor'.strip()} {each['rotor']} was found to have failed at {each['detected_at']:.2f} s"
        for name, each in failures
    ]


MOTOR_FAILURE = Feature(
    name="motor_failure",
    kind=QUADROTOR,
    wires=_WIRES,
    parameters=(reallocation.MODE,),
    topics={
        _TELEMETRY: (BODY, "Rotor speeds as the ESCs report them, rad/s"),
        _FAILURE: (BODY, "Key `failed_rotor`: its index, once one has been found to have failed"),
    },
    example="hexa_rotor_loss",
    alone={"vehicle": "hexa"},
    figures=_figures,
    lines=_lines,
)
