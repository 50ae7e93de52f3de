"""The foiling boat and its controller, linearised in straight, level flight on calm water.

The boat's part is the Jacobian of the model's own equations at its trim. The controller's is
continuous, with its sampling and filters as Padé delays. The pilot holds the speed and the heading.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import expm, solve_continuous_are
from transforms3d.euler import euler2quat

from flight_core.parameters import Values
from flight_core.quaternion import Quat
from flight_core.table import leaves, rebuild
from flight_core.vector import ZERO, Vec3, dot
from foil_control import attitude, height, helm, model, plant, sheet

SPEEDS_M_S = (7.0, 8.0, 9.0, 10.0, 11.0, 12.0)
LEAST_DAMPING = 0.5

_BODY = ("z", "pitch", "roll", "sway", "heave", "roll_rate", "pitch_rate", "yaw_rate")
"""The body's states. Pitch and its rate are positive with the bow up."""
_FOILS = ("left", "right", "rear")
_OWN = ("pitch_integral", "roll_integral", "height_integral", "kalman_h", "kalman_v", "kalman_b")
_DELAYS = ("range", "median", "attitude", "elevator", "aileron", "climb", "asked")
_NAMES = (
    *_BODY,
    *_FOILS,
    "rudder",
    "yaw",
    *_OWN,
    "pitch_lag",
    "roll_lag",
    *(f"{name}_{i}" for name in _DELAYS for i in (0, 1)),
)
_AXES = dict(zip(_NAMES, np.eye(len(_NAMES)), strict=True))
_PHYSICAL = tuple(each.name for each in sheet.CONSTANTS)
_NUDGE = 1e-6


class Trim(NamedTuple):
    pitch_rad: float
    front_rad: float
    rear_rad: float


class Loop(NamedTuple):
    """The closed loop ẋ = a x + b target. The first state is the height."""

    a: np.ndarray
    b: np.ndarray

    @property
    def poles(self) -> np.ndarray:
        """Return the poles, without those at 0, which an integrator leaves when its gain is off."""
        poles = np.linalg.eigvals(self.a)
        return np.asarray(poles[abs(poles) > 1e-7])

    @property
    def damping(self) -> float:
        """Return the least ratio of any mode; negative if one grows."""
        poles = self.poles
        return float(np.min(-poles.real / abs(poles)))

    def step_response(self, seconds: float, points: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the times and the height after a unit step of its target."""
        size = len(self.b)
        advance = expm(np.block([[self.a, self.b[:, None]], [np.zeros((1, size + 1))]]) * seconds / points)
        states = [np.eye(size + 1)[-1]]
        with np.errstate(all="ignore"):
            for _ in range(points):
                states.append(advance @ states[-1])
        return np.linspace(0.0, seconds, points + 1), np.array(states)[:, 0]


def _rates(boat: model.Boat, speed_m_s: float, x: Any) -> np.ndarray:
    """Return the derivatives of _BODY, given _BODY, _FOILS and the rudder, with the hull clear."""
    z, pitch, roll, sway, heave, roll_rate, pitch_rate, yaw_rate, left, right, rear, rudder = x
    q = Quat(*euler2quat(roll, -pitch, 0.0).tolist())
    motion = model.Motion(Vec3(0.0, 0.0, z), q, Vec3(speed_m_s, sway, heave), Vec3(roll_rate, -pitch_rate, yaw_rate))
    left, right, rear = (model.Flow(0.0, ZERO, angle, 0.0, 0.0) for angle in (left, right, rear))
    rate, _ = model.derivative(
        boat, motion, model.Conditions(left, right, rear._replace(rudder_rad=rudder), Vec3(-1e3, -1e3, -1e3), speed_m_s)
    )
    (_, v, w), (p, minus_q, r) = rate.v_body, rate.w_body
    return np.array([rate.p_world.z, pitch_rate, roll_rate - yaw_rate * math.tan(pitch), v, w, p, -minus_q, r])


def _jacobian(function: Any, at: np.ndarray) -> np.ndarray:
    here = function(at.tolist())
    return np.column_stack([(function(x.tolist()) - here) / _NUDGE for x in at + _NUDGE * np.eye(len(at))])


def _level(speed_m_s: float, height_m: float, trim: Trim) -> list[float]:
    x = {"z": height_m, "pitch": trim.pitch_rad, "heave": -speed_m_s * math.tan(trim.pitch_rad)}
    x |= {"left": trim.front_rad, "right": trim.front_rad, "rear": trim.rear_rad}
    return [x.get(name, 0.0) for name in (*_BODY, *_FOILS, "rudder")]


@lru_cache(64)
def _boat(constants: tuple[Any, ...]) -> model.Boat:
    return model.boat_of(dict(zip(_PHYSICAL, constants, strict=True)))


def _incidence(values: Values, foil: str, number: int) -> tuple[float, float]:
    """Return a foil's incidence at neutral, and per share of the travel towards bow up."""
    actuator, output = plant.actuator(values, foil, 1.0), attitude.output(values, number)
    neutral, up, down = (plant.angle_for(actuator, output.trim_us + us) for us in (0.0, output.up_us, output.down_us))
    return neutral, 0.5 * (up - down)


def _scale(values: Values, speed_m_s: float) -> float:
    return height.speed_scale(values[height.TRIM_SPEED.name], speed_m_s, 1.0)


def trim(values: Values, speed_m_s: float) -> Trim | None:
    """Return where the integrators settle. None if a foil would run out of travel, stall or ventilate."""
    boat = _boat(tuple(values[name] for name in _PHYSICAL))
    (front, per_front), (rear, per_rear) = _incidence(values, "left", 1), _incidence(values, "rear", 3)
    slower = _scale(values, speed_m_s) ** 2 - 1.0

    def trim_at(x: Any) -> Trim:
        pitch_rad, elevator = x
        ahead = values["FOIL_FRONT_TRIM"] + values["FOIL_FRONT_SCHED"] * slower + values["MIXING_GAIN"] * elevator
        behind = values["FOIL_REAR_GAIN"] * elevator - values["FOIL_REAR_TRIM"] - values["FOIL_REAR_SCHED"] * slower
        return Trim(pitch_rad, front + per_front * ahead, rear + per_rear * min(max(behind, -1.0), 1.0))

    def unbalanced(x: Any) -> np.ndarray:
        return _rates(boat, speed_m_s, _level(speed_m_s, values["FOIL_HGT_TARGET"], trim_at(x)))[[4, 6]]

    x = np.zeros(2)
    for _ in range(4):
        x = (x - np.linalg.lstsq(_jacobian(unbalanced, x), unbalanced(x.tolist()), rcond=None)[0]).clip(
            [-0.5, -9], [0.5, 9]
        )
    found = trim_at(x.tolist())
    up = Vec3(math.sin(found.pitch_rad), 0.0, math.cos(found.pitch_rad))
    depth_m = min(-values["FOIL_HGT_TARGET"] - dot(up, wing.place) for wing in (boat.left, boat.rear))
    within = abs(found.front_rad - front) <= abs(per_front) and depth_m > values["ventilation_depth"]
    attack_rad = found.pitch_rad + max(found.front_rad, found.rear_rad) - boat.zero_lift_rad
    return found if within and attack_rad < boat.stall_rad and abs(unbalanced(x.tolist())).max() < 1e-3 else None


@lru_cache(64)
def _kalman_gains(accel: float, bias: float, range_m: float, delay_s: float, sonar_hz: float) -> np.ndarray:
    """Return the height filter's steady-state gains, with both sensors."""
    sees, noise = (1.0, -delay_s, 0.0), range_m**2 / (2.0 * sonar_hz)
    a = np.array([[0.0, 1.0, 0.0], [0.0, 0.0, -1.0], [0.0, 0.0, 0.0]])
    covariance = solve_continuous_are(a.T, np.array([sees]).T, np.diag([0.0, accel**2, bias**2]), [[noise]])
    return np.asarray(covariance @ sees / noise)


class _Rows(dict[str, np.ndarray]):
    """Each state's derivative. A signal is a row of weights on the states, and last on the target."""

    def delayed(self, name: str, signal: np.ndarray, seconds: float) -> np.ndarray:
        """Delay a signal by the second-order Padé approximant, whose own damping is 0.87."""
        first, second, seconds = _axis(f"{name}_0"), _axis(f"{name}_1"), max(seconds, 1e-3)
        self[f"{name}_0"] = second / seconds
        self[f"{name}_1"] = (12.0 * (signal - first) - 6.0 * second) / seconds
        return np.asarray(signal - second)


def _axis(name: str) -> np.ndarray:
    return np.append(_AXES[name], 0.0)


def _surface(values: Values, rows: _Rows, axis: str, prefix: str, wanted: np.ndarray, scale: float) -> np.ndarray:
    gains = attitude.gains_of(values, prefix)
    rate = gains.per_tconst * (wanted - _axis(axis))
    error = scale**2 * (rate - _axis(f"{axis}_rate"))
    rows[f"{axis}_integral"] = gains.i * error
    rows[f"{axis}_lag"] = slope = math.tau * attitude.D_FILTER_HZ * (error - _axis(f"{axis}_lag"))
    return np.asarray(scale * gains.ff * rate + gains.p * error + gains.d * slope + _axis(f"{axis}_integral"))


def linearise(values: Values, speed_m_s: float) -> Loop | None:
    """Return the closed loop at this speed, or None if the boat cannot foil at it."""
    if (level := trim(values, speed_m_s)) is None:
        return None
    boat, at = _boat(tuple(values[name] for name in _PHYSICAL)), _level(speed_m_s, values["FOIL_HGT_TARGET"], level)
    jacobian = _jacobian(lambda x: _rates(boat, speed_m_s, x), np.array(at))
    rows = _Rows(zip(_BODY, np.pad(jacobian, ((0, 0), (0, len(_NAMES) + 1 - len(at)))), strict=True))
    period_s, ping_s, scale = 1.0 / values[sheet.LOOP], 1.0 / values["sonar_hz"], _scale(values, speed_m_s)

    rows["yaw"] = _axis("yaw_rate")
    steered = (values["front_arm"] + values["rear_arm"]) * helm.HEADING_GAIN * _axis("yaw") / speed_m_s
    rows["rudder"] = (steered - _axis("rudder")) / helm.HAND_S

    # The ping's true age, and the attitude that the estimator pairs with it.
    bow = rows.delayed("range", _axis("z") + values["sonar_place"].x * _axis("pitch"), values["SONAR_DELAY"] + period_s)
    arm_m = 0.5 * (values["RNGFND1_POS_X"] + values["RNGFND2_POS_X"])
    measured = bow - arm_m * rows.delayed("attitude", _axis("pitch"), values["FOIL_RNG_DELAY"])
    corrected = rows.delayed("median", measured, 1.5 * ping_s)  # The median lags a ping, and the hold half of one.
    surprise = measured - _axis("kalman_h") + values["FOIL_RNG_DELAY"] * _axis("kalman_v")
    tuning = ("FOIL_KF_ACCEL", "FOIL_KF_BIAS", "FOIL_KF_RANGE", "FOIL_RNG_DELAY", "sonar_hz")
    to_h, to_v, to_b = _kalman_gains(*(values[name] for name in tuning))
    rows["kalman_h"] = _axis("kalman_v") + to_h * surprise
    accel = sum(rows["z"][index] * rows[name] for index, name in enumerate(_BODY))
    rows["kalman_v"] = accel - _axis("kalman_b") + to_v * surprise
    rows["kalman_b"] = to_b * surprise

    error = np.append(np.zeros(len(_NAMES)), 1.0) - (_axis("kalman_h") if values["FOIL_HGT_SOURCE"] else corrected)
    kp, ki, kd = (math.radians(values[f"FOIL_HGT_{term}"]) for term in "PID")
    rows["height_integral"] = ki * error
    pitch = scale * (kp * error - kd * _axis("kalman_v")) + _axis("height_integral")
    late_s = 0.5 * period_s + values["IMU_FILTER_DELAY"] + values["IMU_LATENCY"]
    elevator = rows.delayed("elevator", _surface(values, rows, "pitch", "PTCH", pitch, scale), late_s)
    aileron = rows.delayed("aileron", _surface(values, rows, "roll", "RLL", 0.0 * pitch, scale), late_s)
    rising = rows.delayed("climb", scale * (_axis("kalman_v") + values["FOIL_DAMP_LEAD"] * accel), late_s)
    asked = rows.delayed("asked", values[height.TRIM_SPEED.name] * pitch, late_s)
    front = values["MIXING_GAIN"] * elevator + values["FOIL_FRONT_DAMP"] * (asked - rising)
    roll = values["MIXING_GAIN"] * aileron
    shares = (front + roll, front - roll, values["FOIL_REAR_GAIN"] * elevator + values["FOIL_REAR_DAMP"] * rising)
    for number, (foil, share) in enumerate(zip(_FOILS, shares, strict=True), 1):
        rows[foil] = (_incidence(values, foil, number)[1] * share - _axis(foil)) / values["servo_time_constant"]
    system = np.array([rows[name] for name in _NAMES])
    return Loop(system[:, :-1], system[:, -1])


def speeds(values: Values) -> list[float]:
    """Return the speeds at which a boat's damping is judged: 7 to 12 m/s for a trim speed of 8."""
    return [speed * values[height.TRIM_SPEED.name] / 8.0 for speed in SPEEDS_M_S]


def dampings(values: Values) -> dict[float, float]:
    """Return the least damping ratio at each of `speeds` at which the boat can foil."""
    loops = {speed: linearise(values, speed) for speed in speeds(values)}
    return {speed: loop.damping for speed, loop in loops.items() if loop}


def scaled(values: Values, factor: Callable[[], float]) -> dict[str, Any]:
    """Return the boat with each of its constants, and its sensors' delay, multiplied by a factor of its own.

    The controller is not told. Gravity and the water are known, and so are the servos' ends and the sensors' place.
    """
    known = ("gravity", "water_density", "sonar_place")
    names = [
        name for name in (*_PHYSICAL, "SONAR_DELAY") if name not in known and not name.endswith(("_pulses", "_angles"))
    ]
    return {**values, **{name: rebuild(values[name], (x * factor() for x in leaves(values[name]))) for name in names}}
