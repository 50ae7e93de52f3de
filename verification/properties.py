"""What holds for every valid input of the model. Each takes the bytes of one case or more, and asserts."""

import math
import struct
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from flight_core import airframe
from flight_core.errors import InputError
from flight_core.quaternion import z_axis
from flight_core.rotors import scale_n
from flight_core.scalar import maximum, sqrt
from flight_core.table import leaves, rebuild
from flight_core.vector import ZERO, Vec3
from quad_plant import model
from quad_plant.invariants import EPSILON, VIOLATIONS, violation
from verification.cases import CASE_BYTES, Case, case_from

PROPERTIES: dict[str, Callable[[bytes], None]] = {}
_HOVER = case_from(b"")


def _property(check: Callable[[bytes], None]) -> Callable[[bytes], None]:
    PROPERTIES[check.__name__] = check
    return check


@lru_cache(maxsize=1)
def _stepped(data: bytes) -> tuple[Case, model.State]:
    case = case_from(data)
    return case, model.step(*case)


def _require(holds: Any, data: bytes) -> None:
    """`holds` is a condition for each lane, or rows of such."""
    lanes = np.reshape(holds, (-1, max(len(data) // CASE_BYTES, 1))).all(axis=0)
    assert lanes.all(), case_from(data[CASE_BYTES * lanes.argmin() :][:CASE_BYTES])


def _same_bits(a: Any, b: Any) -> Any:
    ours, theirs = (np.array(leaves(each)).view(np.int64) for each in (a, b))
    return ours == theirs


@_property
def invariants_are_kept(data: bytes) -> None:
    case, after = _stepped(data)
    _require([violation(case.quad, state.motion, EPSILON) == 0.0 for state in (case.state, after)], data)


@_property
def the_step_is_pure(data: bytes) -> None:
    case, after = _stepped(data)
    model.step(case.quad, after, case.state.motion.rotor_speeds, ZERO, case.dt)
    _require(_same_bits(model.step(*case), after), data)


@_property
def energy_never_falls(data: bytes) -> None:
    case, after = _stepped(data)
    _require(after.motion.energy >= case.state.motion.energy, data)


@_property
def rotors_approach_without_overshoot(data: bytes) -> None:
    (quad, (x, _), command, _, dt), after = _stepped(data)
    before, now, target = np.array([x.rotor_speeds, after.motion.rotor_speeds, np.clip(command, 0.0, quad.max_speed)])
    between = (np.minimum(before, target) <= now) & (now <= np.maximum(before, target))
    # For dt ≤ τ, RK4 takes at least 5/8 of dt / τ off the error.
    most = abs(before - target) * (1.0 - 0.625 * dt / quad.tau) + 2.0 * EPSILON * quad.max_speed
    _require(between & (abs(now - target) <= most), data)


@_property
def too_little_thrust_stays_grounded(data: bytes) -> None:
    quad, (x, on_ground), command, wind, dt = case_from(data, grounded=True)
    lift, most = z_axis(x.q_world_body).z * sum(model.thrusts(quad, x)), quad.mass * quad.gravity * (1.0 - 1e-12)
    x = x._replace(rotor_speeds=scale_n(x.rotor_speeds, sqrt(most / maximum(lift, most))))
    after = model.step(quad, model.State(x, on_ground), command, wind, dt)
    aloft = model.step(quad._replace(ground_z=-1e3), model.State(x, 0.0), command, wind, dt).motion
    _require(_same_bits(after, ((*x[:4], *aloft[4:]), on_ground)), data)


@_property
def the_derivative_is_finite(data: bytes) -> None:
    quad, (x, _), command, wind, _ = case_from(data)
    _require(np.isfinite(leaves(model.derivative(quad, x, command, wind))), data)


def _probe(low: float, high: float, data: bytes) -> float:
    """An edge of a range or of the doubles, a number in the range, or any bit pattern."""
    edges = [low, high, math.nextafter(low, -math.inf), math.nextafter(high, math.inf)]
    edges += [-0.0, 5e-324, -5e-324, math.nan, math.inf, -math.inf, low + (high - low) * data[1] / 256]
    return edges[data[0] % 16] if data[0] % 16 < len(edges) else struct.unpack(">d", data[1:9])[0]


@_property
def validators_draw_the_line_exactly(data: bytes) -> None:
    for first in range(0, max(len(data) - CASE_BYTES, 0) + 1, CASE_BYTES):
        _probe_validators(data[first : first + CASE_BYTES].ljust(CASE_BYTES, b"\0"))


def _probe_validators(data: bytes) -> None:
    declared = airframe.PHYSICS[data[0] % len(airframe.PHYSICS)]
    value = _probe(declared.low, declared.high, data[1:])
    given = value
    if isinstance(declared.default, Vec3):
        given = declared.default._replace(**{"xyz"[data[10] % 3]: value})  # type: ignore[assignment]
    try:
        accepted = declared.check(given) == given
    except InputError:
        accepted = False
    assert accepted == (declared.low <= value <= declared.high), (declared.name, given)

    quad, (x, _), *_ = _HOVER
    ranges = {2: (quad.ground_z, 1e300), 17: (0.0, 1e300)} | dict.fromkeys(range(13, 17), (0.0, quad.max_speed))
    index = (0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15, 16, 17)[data[11] % 14]
    low, high = ranges.get(index, (-1e300, 1e300))
    numbers = leaves(x)
    numbers[index] = value = _probe(low, high, data[12:])
    sound = math.isfinite(value) and (value >= low or low == -1e300) and (value <= high or high == 1e300)
    found = VIOLATIONS[int(violation(quad, rebuild(x, iter(numbers)), EPSILON))]
    assert (found == "none") == sound, (index, value, found)
