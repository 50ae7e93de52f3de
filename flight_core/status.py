"""Signals that name a state. Kernels hold the name as a number; topics spell it out."""

from typing import NamedTuple

from flight_core import boat, estimation, follow, piloting, verdict
from flight_core.verdict import OUTCOME as OUTCOME
from flight_core.verdict import Verdict as Verdict


class _Actions(NamedTuple):
    wait: float = 0.0
    takeoff: float = 1.0
    goto: float = 2.0
    hold: float = 3.0
    land: float = 4.0
    kill: float = 5.0
    done: float = 6.0
    follow: float = 7.0
    track: float = 8.0


class _Modes(NamedTuple):
    landed: float = 0.0
    takeoff: float = 1.0
    hold: float = 2.0
    goto: float = 3.0
    blocked: float = 4.0
    land: float = 5.0
    pilot: float = 6.0
    failsafe: float = 7.0
    killed: float = 8.0
    follow: float = 9.0
    track: float = 10.0


ACTION = _Actions()
MODE = _Modes()


class Task(NamedTuple):
    """The mission's present step."""

    action: float
    steps_left: float


class ModeStatus(NamedTuple):
    mode: float


class MotorFailure(NamedTuple):
    failed_rotor: float
    """Its index; unset while none has failed."""


NAMES: dict[str, tuple[str, ...]] = {
    "action": ACTION._fields,
    "mode": MODE._fields,
    **verdict.NAMES,
    **follow.NAMES,
    **boat.NAMES,
    **piloting.NAMES,
    **estimation.NAMES,
}
"""The spelling of each named field's numbers."""
