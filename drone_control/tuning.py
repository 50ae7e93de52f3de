"""Gains and limits from a vehicle's physics, for whatever its file does not set.

Each loop's bandwidth is a fixed share of the one inside it. The innermost is set by the motor
lag and the delays, and the attitude loop is slowed further if torque is scarce.

Flapping and unequal rotors tilt a vehicle against its attitude loop. Where that tilt would be
large, or the wind would push the vehicle far, the rate loop is stiffened: its D term feeds back
the angular acceleration, which makes the motors act as if they were quicker, and every loop
outside it speeds up to match.
"""

import math
from typing import NamedTuple

from flight_core import airframe
from flight_core.limits import USUAL_TOP_SPEED_M_S
from flight_core.parameters import Values
from flight_core.response import Response
from flight_core.scene import Wind
from flight_core.vector import horizontal, norm

_BREEZE_M_S = 3.0
_MOST_UPSET_RAD = 0.06
"""How far a breeze and the vehicle's own imbalance may tilt it before the integrator acts (estimate)."""
_MOST_SWAY_S = 0.2
"""How many metres it may give way when that breeze changes by 1 m/s. That is twice what the x500 does."""
_MOST_INTEGRAL_SHARE = 0.2
"""The highest corner of the rate loop's integral, as a share of its bandwidth."""
_LEAST_SPEED_M_S = 1.5
_EXCESS_WIND_SHARE = 0.3
"""A wind in which a vehicle cannot stay level lowers its top speed by this share of the excess (measured)."""
_STIFFENING_STEP = 1.02
_MOST_STIFFENING = 3.0
"""Motors are quickened by overdriving them, and have no room for more (estimate)."""


class _Loops(NamedTuple):
    """The loops that move a vehicle sideways. The rate gains are for an authority of 1 rad/s²."""

    p: float
    integral_time: float
    """Over the rate loop's own time constant."""
    d: float
    bandwidth: float
    derivative_cutoff_hz: float
    attitude: float
    velocity: float

    @property
    def velocity_integral(self) -> float:
        return self.velocity * self.velocity / 6.0

    @property
    def position(self) -> float:
        return self.velocity / 2.8


def _delay_s(values: Values) -> float:
    sampling_s = 0.5 / min(values["rate_hz"], values["imu_hz"], values["esc_hz"])
    return float(sampling_s + values["IMU_FILTER_DELAY"] + values["IMU_LATENCY"] + values["ESC_LATENCY"])


def _spare(response: Response) -> float:
    """The torque command that leaves the thrust as it is."""
    return 2.0 * min(response.idlest, 1.0 - response.busiest)


def _loops(values: Values, response: Response, stiffening: float) -> _Loops:
    """A D gain of `stiffening` - 1 divides the motors' lag and their gain by `stiffening`."""
    motor_s = response.motor_lag_s / stiffening
    lag_s = motor_s + _delay_s(values)
    bandwidth = 0.5 / lag_s
    usual_cutoff_hz = min(max(values["rate_hz"] / 12.0, 20.0), 100.0)
    torque_limit = 1.6 * math.sqrt(_spare(response) * min(response.authority[:2]))
    attitude = min(bandwidth / 3.1, torque_limit, 0.3 * values["attitude_hz"], 12.0)
    return _Loops(
        p=bandwidth * stiffening,
        integral_time=max(20.0 / (stiffening * stiffening), 1.0 / _MOST_INTEGRAL_SHARE),
        d=0.3 * motor_s / lag_s * stiffening + (stiffening - 1.0),
        bandwidth=bandwidth,
        derivative_cutoff_hz=max(min(usual_cutoff_hz * stiffening, 0.25 * values["rate_hz"]), usual_cutoff_hz),
        attitude=attitude,
        velocity=min(attitude / 2.4, 4.0),
    )


def _sway_s(loops: _Loops, response: Response, gravity: float, airspeed: float) -> float:
    """Drag pushes the vehicle, and so does the tilt that flapping gives it. The loops push back like a spring."""
    stiffness = loops.p * (loops.attitude + loops.bandwidth / loops.integral_time)
    push = response.drag_linear + 2.0 * response.drag_quadratic * airspeed + gravity * response.flapping / stiffness
    return push / (loops.velocity * loops.position + loops.velocity_integral)


def _stiff_enough(values: Values, response: Response) -> _Loops:
    """The softest loops that hold the vehicle in a breeze, or else the stiffest that its delays allow."""
    imbalance = max(response.balance.x * response.authority.x, response.balance.y * response.authority.y)
    upset = _BREEZE_M_S * response.flapping + imbalance
    stiffening, loops = 1.0, _loops(values, response, 1.0)
    while (
        upset > _MOST_UPSET_RAD * loops.p * loops.attitude
        or _sway_s(loops, response, values["gravity"], _BREEZE_M_S) > _MOST_SWAY_S
    ):
        stiffening *= _STIFFENING_STEP
        stiffer = _loops(values, response, stiffening)
        # The D term is a loop of its own around the quicker motors, which also waits for the difference and its filter.
        filter_s = 0.5 / values["rate_hz"] + math.sqrt(2.0) / (math.tau * stiffer.derivative_cutoff_hz)
        if stiffening > _MOST_STIFFENING or stiffer.d / response.motor_rise_s > 0.5 / (_delay_s(values) + filter_s):
            break
        if stiffer.attitude <= loops.attitude and upset <= _MOST_UPSET_RAD * loops.p * loops.attitude:
            break  # Scarce torque or a slow attitude loop is what limits it.
        loops = stiffer
    return loops


def _rate_gains(axis: str, loops: _Loops, authority: float, damping: float, torque: float) -> dict[str, float]:
    """`torque` is the steady command that the integral may have to hold."""
    p = loops.p / authority
    return {
        f"MC_{axis}RATE_P": p,
        f"MC_{axis}RATE_I": p * loops.bandwidth / loops.integral_time,
        f"MC_{axis}RATE_D": loops.d / authority,
        f"MC_{axis}RATE_FF": damping / authority,
        f"MC_{axis[0]}R_INT_LIM": max(0.3, 1.5 * torque),
    }


def _top_speed(response: Response, wind: Wind) -> float:
    """The most ground speed from which the vehicle can brake, and which it can hold against the wind."""
    steady = norm(horizontal(wind.mean)) + wind.turbulence
    excess = max(steady + wind.strongest_gust - response.top_braking_speed, 0.0)
    in_wind = min(response.top_braking_speed - _EXCESS_WIND_SHARE * excess, response.top_airspeed - steady)
    return min(response.top_braking_speed, max(in_wind, _LEAST_SPEED_M_S), USUAL_TOP_SPEED_M_S)


def derive(values: Values, response: Response, wind: Wind) -> dict[str, float]:
    hover, busiest, spare = response.hover, response.busiest, _spare(response)
    lag_s = response.motor_lag_s + _delay_s(values)
    tilting = _stiff_enough(values, response)
    climb = min(0.2 / (lag_s + 1.0 / values["position_hz"]), 6.0)
    braking_speed = min(response.top_braking_speed, USUAL_TOP_SPEED_M_S)

    yaw = response.authority.z
    yaw_rate = min(
        0.5 / (lag_s + 1.0 / (math.tau * (values["MC_YAW_TQ_CUTOFF"] or math.inf))),
        2.0 * math.sqrt(spare * yaw),
        1.0 / response.yaw_lead_s if response.yaw_lead_s > 0.0 else math.inf,
    )
    yawing = tilting._replace(p=yaw_rate, d=0.0, bandwidth=yaw_rate)
    gains: dict[str, float] = {}
    for axis, loops, flapping, authority, damping, balance in zip(
        ("ROLL", "PITCH", "YAW"),
        (tilting, tilting, yawing),
        (response.flapping, response.flapping, 0.0),
        response.authority,
        response.damping,
        response.balance,
        strict=True,
    ):
        gains |= _rate_gains(axis, loops, authority, damping, balance + flapping * braking_speed / authority)

    level_tilt_deg = math.degrees(math.acos(busiest))
    return {
        **gains,
        "IMU_DGYRO_CUTOFF": tilting.derivative_cutoff_hz,
        "MC_ROLL_P": tilting.attitude,
        "MC_PITCH_P": tilting.attitude,
        "MC_YAW_P": yaw_rate / 3.0,
        # Yaw takes thrust only from a vehicle that has more than half of it to spare.
        "MC_YAW_MARGIN": 0.15 if hover < 0.5 else 0.0,
        "MPC_YAWRAUTO_MAX": min(math.degrees(0.5 * math.sqrt(spare * yaw)), 90.0),
        "MPC_XY_VEL_P_ACC": tilting.velocity,
        "MPC_XY_VEL_I_ACC": tilting.velocity_integral,
        "MPC_Z_VEL_P_ACC": climb,
        "MPC_Z_VEL_I_ACC": climb * climb / 8.0,
        "MPC_XY_P": tilting.position,
        "MPC_Z_P": min(climb / 3.5, 1.5),
        "MPC_XY_VEL_MAX": _top_speed(response, wind),
        "MPC_Z_VEL_MAX_DN": min(1.5, 0.75 * math.sqrt(values["gravity"] * (1.0 / busiest - 1.0))),
        "MPC_THR_HOVER": hover,
        "MPC_THR_MIN": 0.25 * hover,
        "MPC_THR_XY_MARG": min(0.3, 0.33 * math.sqrt(1.0 - busiest * busiest)),
        "MPC_TILTMAX_AIR": min(45.0, 0.86 * level_tilt_deg),
        "SAFE_USABLE_THRUST": airframe.hover_share(values) / busiest,
        # The weight over the spare thrust: what a vehicle can hardly climb over, it should fly round.
        "ROUTE_CLIMB_COST": min(max(busiest / (1.0 - busiest), 2.0), 5.0),
    }


def sway_s(values: Values, response: Response, airspeed: float) -> float:
    """Return how many metres a vehicle that hovers at this airspeed gives way when the wind changes by 1 m/s."""
    return _sway_s(_stiff_enough(values, response), response, values["gravity"], airspeed)
