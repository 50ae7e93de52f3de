"""Fits a vehicle to flights: the body on its residuals, then on its 250 ms predictions too, then the motors."""

import math
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.special import chdtrc

from flight_core import airframe
from flight_core.errors import InputError
from flight_core.parameters import Values
from flight_core.vector import Vec3
from quad_plant import detailed, effects
from quad_plant.analysis import unknowns
from quad_plant.analysis.fitting import rig
from quad_plant.analysis.fitting.motors import MotorReplay
from quad_plant.analysis.fitting.replay import Replay
from quad_plant.analysis.fitting.rig import DECLARED
from quad_plant.analysis.fitting.series import DT, low_pass, steps
from quad_plant.analysis.fitting.signs import TRIM_HZ, Signs, torque_signs
from quad_plant.analysis.fitting.track import Flights, Track
from quad_plant.analysis.solver import Flat, Problem, Solution, Unknown, flat, nested, solve

_ROLLOUT_WEIGHT = 2.0
_INDEPENDENT_HZ = 10.0
_EVERY = 4
"""After the low-pass, one row in this many says it all."""
_BLOCK_S = 2.0
_MOST_STARTS = 1200
_ROLLOUT_MS = 250
_SPIN_DOWN, _SKEW = "motor_spin_down_ratio", "flapping_saturation"
_BY_CHANCE = 0.05
_NEGLIGIBLE = 0.04
"""A term under this share of its prior's spread is dropped. Clean logs show even smaller ones, which mean nothing."""
_LEAST_NOISE = 1e-3
_TIP_SPEED_M_S = 90.0


class Fit(NamedTuple):
    solution: Solution
    signs: Signs
    dropped: list[str]
    """Optional terms that the logs do not tell from being off."""


def _model_and_rig(values: Flat) -> tuple[detailed.Detailed, rig.Rig]:
    whole = nested(values)
    return detailed.in_free_flight(whole), rig.rig(whole)


def _weighted(track: Track, residual: Callable[[Flat], np.ndarray], start: Flat, free: dict[str, Unknown]) -> Problem:
    """Each column counts by its own noise."""
    rows = np.flatnonzero(track.flying)[::_EVERY]
    noise = np.maximum(np.sqrt(np.mean(residual(start)[rows] ** 2, axis=0)), _LEAST_NOISE)
    weight = math.sqrt(_INDEPENDENT_HZ * _EVERY * DT) / noise
    blocks = np.repeat(rows // steps(_BLOCK_S), len(noise))
    tied = [group for group in unknowns.GAINS if free.keys() & set(group)]
    return Problem(lambda values: (residual(values)[rows] * weight).ravel(), blocks, free, tied)


def _with_rollouts(problem: Problem, replay: Replay, start: Flat) -> Problem:
    """Adds the attitude errors of predictions, which weigh twice as much as the angular accelerations."""
    starts, ahead = replay.starts(_ROLLOUT_MS), steps(_ROLLOUT_MS / 1000.0)
    starts = starts[:: 1 + len(starts) // _MOST_STARTS]

    def turns(values: Flat) -> np.ndarray:
        end = next(x for rows, x in replay.from_speeds(*_model_and_rig(values), starts) if rows == ahead)
        return replay.errors(starts, ahead, end).turn_rad.ravel()

    observations = 3.0 * _INDEPENDENT_HZ * DT * replay.track.flying.sum()
    weight = math.sqrt(_ROLLOUT_WEIGHT * observations) / max(float(np.linalg.norm(turns(start))), _LEAST_NOISE)
    return problem._replace(
        residual=lambda values: np.append(problem.residual(values), weight * turns(values)),
        blocks=np.append(problem.blocks, np.repeat(starts // steps(_BLOCK_S), 3)),
    )


def _first_guess(flights: Flights, replay: Replay, given: Values) -> tuple[dict[str, Any], Signs]:
    track, flying = flights.track, flights.track.flying
    values: dict[str, Any] = {name: each.default for name, each in DECLARED.items()} | dict(given)
    mass, arm, lift = values["mass"], values["arm_length"], float(np.mean(track.accel[flying, 2]))
    values["motor_time_constant"] = given.get("motor_time_constant", unknowns.LAG.prior)
    if flights.commands_are_shares and track.commands.size:
        values["command_voltage"] = float(np.median(track.voltage[flying])) if track.voltage.size else 0.0
        if not track.rotor_speeds.size:  # Any scale of speed will do, so k_f sets it.
            k_f = given.get("thrust_coefficient", mass * lift / 4.0 / (_TIP_SPEED_M_S / (0.55 * arm)) ** 2)
            throttle = np.sqrt(np.mean(rig.rig(values).throttles(track)[flying] ** 2))
            values["command_curve"] = Vec3(0.0, math.sqrt(mass * lift / (4.0 * k_f)) / float(throttle), 0.0)
    speeds = rig.rig(values).speeds(track, values["motor_time_constant"])
    signs = torque_signs(speeds, replay.angular_acceleration, flights)
    k_f = mass * lift / float(np.mean(np.sum(speeds[flying] ** 2, axis=1)))
    guess: Any = airframe.estimates(values)["inertia"]
    levers = airframe.rotor_offset(values) * np.array(values[effects.TORQUE_GAINS[0]])
    x, y = (float(k_f * levers[i] / signs.gain[i]) if signs.correlation[i] > 0.3 else guess[i] for i in range(2))
    found = {"thrust_coefficient": k_f, "inertia": Vec3(x, y, 0.85 * (x + y)), "torque_coefficient": 0.12 * arm}
    return values | found | {"max_thrust": 1e5} | dict(given), signs


def _insignificant_terms(solution: Solution, groups: list[tuple[str, ...]], free: dict[str, Unknown]) -> list[str]:
    """Drops the least significant group, one at a time: of two that look alike, the other then stands out."""
    spread = np.array([free[name].spread for name in solution.names])
    offset = np.array([solution.values[name] - free[name].prior for name in solution.names]) / spread
    covariance, dropped = solution.covariance / np.outer(spread, spread), list[str]()
    # The last of a tied group follows from the others.
    left = {group: [solution.names.index(name) for name in group[:3]] for group in groups if free.keys() >= set(group)}
    for group in [group for group, rows in left.items() if np.abs(offset[rows]).max() < _NEGLIGIBLE]:
        dropped += group
        del left[group]

    def chance(rows: list[int]) -> float:
        return float(chdtrc(len(rows), offset[rows] @ np.linalg.solve(covariance[np.ix_(rows, rows)], offset[rows])))

    while left and chance(left[group := max(left, key=lambda each: chance(left[each]))]) > _BY_CHANCE:
        rows = left.pop(group)
        gain = np.linalg.solve(covariance[np.ix_(rows, rows)], covariance[rows]).T
        offset, covariance = offset - gain @ offset[rows], covariance - gain @ covariance[rows]
        dropped += group
    return dropped


def _pruned(
    track: Track, residual: Callable[[Flat], np.ndarray], start: Flat, free: dict[str, Unknown]
) -> tuple[Solution, list[str]]:
    """The fit without the optional terms that the logs do not show, and those."""
    start = start | ({_SKEW: free[_SKEW].prior} if _SKEW in free else {})
    solution, dropped = solve(_weighted(track, residual, start, free), start, 3), list[str]()
    solution = solve(_weighted(track, residual, solution.values, free), solution.values, 2)
    for _ in range(2):
        unseen = _insignificant_terms(solution, list(unknowns.OPTIONAL), free)
        start = solution.values | {name: free[name].prior for name in unseen}
        if _SKEW in free and not (start["flapping_roll"] or start["flapping_pitch"]):
            unseen, start = [*unseen, _SKEW], start | {_SKEW: 0.0}
        if unseen:
            dropped, free = dropped + unseen, {name: each for name, each in free.items() if name not in unseen}
            solution = solve(_weighted(track, residual, start, free), start, 2)
    return solution, dropped


def _motors(flights: Flights, start: Flat, held: Collection[str]) -> tuple[Solution, list[str]]:
    """Fit the motors' response to commands, by the error of short predictions of the measured speeds."""
    motors = MotorReplay(flights, _model_and_rig(start)[1])
    free = {"motor_time_constant": unknowns.LAG, "command_delay": unknowns.DELAY, _SPIN_DOWN: unknowns.SPIN_DOWN}
    if flights.commands_are_shares:
        top = float(flights.track.rotor_speeds[flights.track.flying].max())
        free |= {f"command_curve.{axis}": Unknown(top * (axis == "y"), top, -9.0 * top, 9.0 * top) for axis in "xyz"}
    free = {name: each for name, each in free.items() if name.partition(".")[0] not in held}

    def solved(values: Flat) -> Solution:
        for _ in range(2):
            first = motors.errors(*_model_and_rig(values))
            weight = math.sqrt(len(first)) / max(float(np.linalg.norm(first)), _LEAST_NOISE)
            blocks = np.repeat((motors.start_s // _BLOCK_S).astype(int), first.shape[1])
            solution = solve(Problem(partial(scaled, weight), blocks, free), values, 4)
            values = solution.values
        return solution

    def scaled(weight: float, values: Flat) -> np.ndarray:
        return np.ravel(weight * motors.errors(*_model_and_rig(values)))

    solution = solved(start | {name: each.prior for name, each in free.items()})
    if unseen := _insignificant_terms(solution, [(_SPIN_DOWN,)], free):
        del free[_SPIN_DOWN]
        solution = solved(solution.values | {_SPIN_DOWN: 1.0})
    return solution, unseen


def _joined(first: Solution, second: Solution) -> Solution:
    """Join the solutions of two fits in turn, taken as independent."""
    covariance = block_diag(first.covariance, second.covariance)
    return Solution(second.values, first.names + second.names, covariance, np.append(first.resolved, second.resolved))


def fit(flights: Flights, given: Values, held: Collection[str]) -> Fit:
    """`given` has at least mass and arm_length. The keys in `held` stay as given."""
    track, replay = flights.track, Replay(flights.track)
    guess, signs = _first_guess(flights, replay, given)
    free = unknowns.of_the_body(guess)
    if measured := bool(track.rotor_speeds.size):
        free |= {"rotor_delay": unknowns.DELAY, "rotor_smoothing": unknowns.SMOOTHING}
    else:
        free |= {"motor_time_constant": unknowns.LAG, "command_delay": unknowns.DELAY}
        del free["accel_bias.z"]  # It would stand in for the unknown shape of the command curve.
    fixed = {name for name in free if name.partition(".")[0] in held}
    fixed |= {name for group in unknowns.GAINS if fixed & set(group) for name in group}
    free = {name: each for name, each in free.items() if name not in fixed}

    def residual(values: Flat) -> np.ndarray:
        return replay.residual(*_model_and_rig(values))

    def quick_residual(values: Flat) -> np.ndarray:
        error = residual(values)
        error[:, 3:] -= low_pass(error[:, 3:], TRIM_HZ)
        return error

    if measured:
        body, dropped = _pruned(track, residual, flat(guess), free)
        if len(replay.starts(_ROLLOUT_MS)):
            problem = _weighted(track, residual, body.values, {name: free[name] for name in body.names})
            body = solve(_with_rollouts(problem, replay, body.values), body.values, 1)
    else:
        # Slow changes of command mostly answer changes in the motors that are not seen, and would make the inertia
        # look ten times too large. So it is fitted to the quick part, and then held while the steady torques are.
        optional = {_SKEW, *(name for group in unknowns.OPTIONAL for name in group)}
        body, _ = _pruned(track, quick_residual, flat(guess), {x: free[x] for x in free if x not in optional})
        steady, dropped = {name: free[name] for name in free if name in unknowns.STEADY}, []
        if steady:
            trims, dropped = _pruned(track, residual, body.values, steady)
            body = _joined(body, trims)
    if measured and track.commands.size:
        motors, unseen = _motors(flights, body.values, held)
        body, dropped = _joined(body, motors), dropped + unseen
    if not np.isfinite(body.covariance).all():
        raise InputError("the model cannot be fitted to these logs; check the units in their map")
    return Fit(body, signs, dropped)
