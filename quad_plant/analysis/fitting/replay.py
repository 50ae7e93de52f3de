"""Runs the plant's own kernels over a log, on arrays with a lane for each sample or each start."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from flight_core.quaternion import Quat, conjugate, multiply, unrotate
from flight_core.rotors import STOPPED
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3, with_z
from quad_plant import detailed, model
from quad_plant.analysis.fitting.rig import Rig
from quad_plant.analysis.fitting.series import DT, later, low_pass, slope, steps, widened
from quad_plant.analysis.fitting.track import Track
from quad_plant.kernels import kernels_of
from quad_plant.model import Motion, Quadrotor

HORIZONS_MS = (50, 100, 250, 500)
START_EVERY_S = 0.05
START_RATES_HZ = 25.0
"""The gyro passes this low-pass before it starts a prediction."""


class Errors(NamedTuple):
    """One for each start."""

    position_m: np.ndarray
    velocity_m_s: np.ndarray
    turn_rad: np.ndarray
    """The rotation from the true attitude to the predicted one, as a vector."""


def _rate(given: tuple[Quadrotor, Rotors, Rotors], x: Motion) -> Motion:
    """The derivative at these rotor speeds and accelerations, which no motor lag touches."""
    quad, speeds, spin_up = given
    x = x._replace(rotor_speeds=speeds)
    if isinstance(quad, detailed.Detailed):
        return detailed.driven(quad, x, spin_up, ZERO)._replace(rotor_speeds=STOPPED, energy=0.0)
    return model.derivative(quad, x, speeds, ZERO)._replace(rotor_speeds=STOPPED, energy=0.0)


def _lanes(kind: Any, rows: np.ndarray) -> Any:
    return kind(*np.ascontiguousarray(rows.T))


class Replay:
    """Predicts a track with the plant's model, in still air, with a full battery, and with no ground."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self.rates, self._spin = low_pass(track.gyro, START_RATES_HZ), slope(track.gyro)
        self.angular_acceleration = low_pass(self._spin)
        self._state = self._motion(slice(None), track.gyro)
        # The accelerometer reads (α × + ω × ω ×) r more than the centre of mass would.
        w, axes = track.gyro, np.eye(3)
        self._per_lever = np.stack([np.cross(self._spin, r) + np.cross(w, np.cross(w, r)) for r in axes], axis=-1)

    def _motion(self, rows: Any, rates: np.ndarray) -> Motion:
        p, v, w = (_lanes(Vec3, each[rows]) for each in (self.track.position, self.track.velocity, rates))
        return Motion(p, v, _lanes(Quat, self.track.attitude[rows]), w, STOPPED, 0.0)

    def measured(self, rig: Rig) -> np.ndarray:
        """Specific force, then angular acceleration, after the low-pass."""
        return np.hstack([low_pass(later(self.track.accel, rig.accel_delay)), self.angular_acceleration])

    def residual(self, quad: Quadrotor, rig: Rig) -> np.ndarray:
        """The model's less the measured."""
        speeds, x = rig.speeds(self.track, quad.tau), self._state
        rate = _rate((quad, _lanes(Rotors, speeds), _lanes(Rotors, slope(speeds))), x)
        force = np.column_stack(unrotate(x.q_world_body, with_z(rate.v_world, rate.v_world.z + quad.gravity)))
        force += self._per_lever @ rig.imu_position + rig.accel_bias - later(self.track.accel, rig.accel_delay)
        return low_pass(np.hstack([force, np.column_stack(rate.w_body) - self._spin]))

    def starts(self, horizon_ms: int) -> np.ndarray:
        """The rows from which it flies on for that long."""
        half = steps(horizon_ms / 2000.0)
        middles = np.flatnonzero(~widened(~self.track.flying, half * DT))
        return np.asarray((middles - half)[(middles - half) % steps(START_EVERY_S) == 0])

    def errors(self, starts: np.ndarray, ahead: int, x: Motion) -> Errors:
        track, ends = self.track, np.minimum(starts + ahead, len(self.track.flying) - 1)
        change = multiply(conjugate(_lanes(Quat, track.turned[starts])), _lanes(Quat, track.turned[ends]))
        w, *axis = multiply(conjugate(multiply(_lanes(Quat, track.attitude[starts]), change)), x.q_world_body)
        sine = np.maximum(np.linalg.norm(axis, axis=0), 1e-300)
        return Errors(
            np.column_stack(x.p_world) - track.position[ends],
            np.column_stack(x.v_world) - track.velocity[ends],
            np.column_stack(axis) * (np.copysign(2.0, w) * np.arctan2(sine, np.abs(w)) / sine)[:, None],
        )

    def from_speeds(self, quad: Quadrotor, rig: Rig, starts: np.ndarray) -> Iterator[tuple[int, Motion]]:
        """Yield the rows ahead and the state predicted there. Each RK4 stage takes the log's rotor speeds."""
        speeds = rig.speeds(self.track, quad.tau)
        spin_up, x, last = slope(speeds), self._motion(starts, self.rates), len(speeds) - 1

        def stage(ahead: int) -> tuple[Quadrotor, Rotors, Rotors]:
            rows = np.minimum(starts + ahead, last)
            return quad, _lanes(Rotors, speeds[rows]), _lanes(Rotors, spin_up[rows])

        for ahead in range(2, steps(HORIZONS_MS[-1] / 1000.0) + 1, 2):
            x = detailed.runge_kutta(_rate, (stage(ahead - 2), stage(ahead - 1), stage(ahead)), x, 2.0 * DT)
            yield ahead, x

    def from_commands(self, quad: Quadrotor, rig: Rig, starts: np.ndarray) -> Iterator[tuple[int, Motion]]:
        """Command replay: the plant's `step`, motors and all."""
        asked, pieces = later(rig.asked(self.track), 0.5 * DT), int(np.ceil(DT / quad.tau))
        speeds = _lanes(Rotors, rig.speeds(self.track, quad.tau)[starts])
        state = model.State(self._motion(starts, self.rates)._replace(rotor_speeds=speeds), 0.0)
        for ahead in range(steps(HORIZONS_MS[-1] / 1000.0)):
            command = _lanes(Rotors, asked[np.minimum(starts + ahead, len(asked) - 1)])
            for _ in range(pieces):
                state = kernels_of(quad).step(quad, state, command, ZERO, DT / pieces)
            yield ahead + 1, state.motion

    def coasting(self, starts: np.ndarray) -> Iterator[tuple[int, Motion]]:
        """The baseline: constant velocity and body rates."""
        x, w = self._motion(starts, self.rates), self.rates[starts]
        for ahead in (steps(ms / 1000.0) for ms in HORIZONS_MS):
            half = 0.5 * ahead * DT * np.linalg.norm(w, axis=1)
            turn = Quat(np.cos(half), *(0.5 * ahead * DT * np.sinc(half / np.pi) * w.T))
            p = _lanes(Vec3, self.track.position[starts] + ahead * DT * self.track.velocity[starts])
            yield ahead, x._replace(p_world=p, q_world_body=multiply(x.q_world_body, turn))
