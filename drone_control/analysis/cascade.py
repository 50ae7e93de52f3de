"""The cascade linearised at hover, as transfer functions of s.

Each loop is a path from the motors, through the body, a sensor and the controllers, back to the
motors. With R, A, V and X the gains round the rate, attitude, velocity and position paths of one
axis, the loops broken at their own outputs are

    R,   A / (1 + R),   V / (1 + R + A),   X / (1 + R + A + V).

That is exact when all blocks share one rate. With several, it leaves out what a faster controller
does to the aliases of a slower one. Gain margins are then within 0.2 dB of the blocks' if the
rates divide each other, and within 1 dB for such as 100, 300 and 200 Hz in one loop.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from drone_control import rate, velocity
from flight_core import airframe
from flight_core.block import Setup
from flight_core.filters import latency, smoothing
from flight_core.parameters import Values
from flight_core.scene import Scene

Complex = NDArray[Any]

_ALIASES = np.arange(-16, 17)[:, None]
_SCENE = Scene()


class Hardware(NamedTuple):
    """All that shapes the response from a command to a measurement. No gain is part of it, so it can key a cache."""

    imu_hz: int
    esc_hz: int
    rate_hz: int
    attitude_hz: int
    position_hz: int
    motor_lag_s: float
    esc_latency_s: float
    imu_filter_s: float
    imu_latency_s: float
    drag_per_s: tuple[float, ...]

    @classmethod
    def of(cls, values: Values) -> "Hardware":
        names = (*cls._fields[:5], "motor_time_constant", "ESC_LATENCY", "IMU_FILTER_DELAY", "IMU_LATENCY")
        drag = tuple(each / (values["mass"] * values["SIM_MASS_SCALE"]) for each in values["drag_linear"])
        return cls._make([*(values[name] for name in names), drag])

    @property
    def routes(self) -> dict[str, tuple[int, ...]]:
        """The rates of the blocks that a sample passes on its way to the motors."""
        out = (self.rate_hz, self.esc_hz)
        return {
            "rate": (self.imu_hz, *out),
            "attitude": (self.attitude_hz, *out),
            "horizontal": (self.attitude_hz, self.position_hz, self.attitude_hz, *out),
            "vertical": (self.attitude_hz, self.position_hz, *out),
        }


class Plant(NamedTuple):
    """Responses to a commanded acceleration, angular or linear, as each loop samples them."""

    hardware: Hardware
    s: Complex
    gyro: Complex
    rate: Complex
    angle: Complex
    velocity: Sequence[Complex]
    """Along x, y and z. For x and y the command is angular, and gravity is left out."""
    position: Sequence[Complex]


class Loop(NamedTuple):
    """The loop gain is `path / inner`, and the response to the setpoint `forward / (inner + path)`.

    Unlike their ratios, these have no sharp resonances, so they can be interpolated.
    """

    path: Complex
    inner: Complex
    forward: Complex
    sample_hz: int
    encloses: str = ""
    """The next loop inside it."""
    unstable_poles: int = 0
    """How many unstable poles the loop's own controller has."""


def _low_pass(alpha: float, back: Complex) -> Complex:
    """`back` is 1/z, here and below."""
    return alpha / (1.0 - (1.0 - alpha) * back)


def _delay_line(seconds: float, hz: int, s: Complex) -> Complex:
    length, fraction = latency(seconds, 1.0 / hz)
    line: Complex = np.exp(-s * (length - 2) / hz) * (1.0 - fraction + fraction * np.exp(-s / hz))
    return line


def _sampling_delay(route: tuple[int, ...], s: Complex) -> Complex:
    """The mean of exp(-s age) over the last block's steps. Each block reads the newest sample of the one before."""
    tick_hz = math.lcm(*route)
    used = sampled = np.arange(0, tick_hz // math.gcd(*route), tick_hz // route[-1])
    for hz in reversed(route):
        sampled = sampled - sampled % (tick_hz // hz)
    ages, counts = np.unique(used - sampled, return_counts=True)
    total: Complex = np.zeros_like(s)
    for age, count in zip(ages, counts, strict=True):
        total += count / len(used) * np.exp(-s * age / tick_hz)
    return total


def plant(hardware: Hardware, s: Complex) -> Plant:
    def actuated(route: tuple[int, ...]) -> tuple[Complex, Complex]:
        """s and its aliases, with the acceleration at each. Sampling sums them, up to its Nyquist frequency."""
        sample_hz, esc_hz = min(route), hardware.esc_hz
        counted = (_ALIASES == 0) | (s.imag <= math.pi * sample_hz * (1.0 + 1e-9))
        p = s + 1j * math.tau * sample_hz * _ALIASES * counted
        held = -np.expm1(-p / esc_hz) * esc_hz / p
        late = _sampling_delay(route, p) * _delay_line(hardware.esc_latency_s, esc_hz, p)
        return p, counted * late * held / (1.0 + hardware.motor_lag_s * p)

    routes, imu_hz = hardware.routes, hardware.imu_hz
    p, acceleration = actuated(routes["rate"])
    filtered = _low_pass(smoothing(hardware.imu_filter_s, 1.0 / imu_hz), np.exp(-p / imu_hz))
    gyro = (acceleration / p * filtered * _delay_line(hardware.imu_latency_s, imu_hz, p)).sum(0)
    true_rate = (acceleration / p).sum(0)
    p, acceleration = actuated(routes["attitude"])
    angle = (acceleration / (p * p)).sum(0)

    p, acceleration = actuated(routes["horizontal"])
    speeds = [(p, acceleration / (p * p * (p + drag))) for drag in hardware.drag_per_s[:2]]
    p, acceleration = actuated(routes["vertical"])
    speeds.append((p, acceleration / (p + hardware.drag_per_s[2])))
    return Plant(
        hardware, s, gyro, true_rate, angle, [v.sum(0) for _, v in speeds], [(v / p).sum(0) for p, v in speeds]
    )


def _rotation(values: Values, body: Plant) -> tuple[dict[str, Loop], dict[str, Complex]]:
    """The rate and attitude loops, and by axis the angular acceleration commanded for an attitude error."""
    params, routes = rate.configure(Setup(values, 1.0 / values["rate_hz"], _SCENE)), body.hardware.routes
    back, f = np.exp(-body.s * params.dt), params.derivative_filter
    integral = params.dt * back / (1.0 - back)
    butterworth = (f.b0 + back * (f.b1 + back * f.b2)) / (1.0 + back * (f.a1 + back * f.a2))
    derivative = (1.0 - back) / params.dt * butterworth
    weight = values["MC_YAW_WEIGHT"]

    loops, steering = {}, {}
    for index, axis in enumerate(("roll", "pitch", "yaw")):
        gains, attitude_gain = getattr(params, axis), values[f"MC_{axis.upper()}_P"]
        authority = params.max_torque[index] / (values["inertia"][index] * values["SIM_INERTIA_SCALE"])
        if axis == "yaw":
            authority = authority * _low_pass(params.yaw_alpha, back)
            attitude_gain *= 1.0 if weight > 1e-4 else weight
        on_error = gains.k * (gains.p + gains.i * integral)
        on_setpoint = authority * (on_error + gains.ff)
        path = authority * (on_error + gains.k * gains.d * derivative) * body.gyro
        loops[f"{axis}_rate"] = Loop(path, np.ones_like(path), on_setpoint * body.rate, min(routes["rate"]))
        steering[axis] = attitude_gain * on_setpoint
        outer = steering[axis] * body.angle
        loops[f"{axis}_attitude"] = Loop(outer, 1.0 + path, outer, min(routes["attitude"]), f"{axis}_rate")
    return loops, steering


def linearise(values: Values, body: Plant) -> dict[str, Loop]:
    """Every loop, each after those inside it."""
    loops, steering = _rotation(values, body)
    params = velocity.configure(Setup(values, 1.0 / values["position_hz"], _SCENE))
    gains, back = params.gains, np.exp(-body.s * params.dt)
    integral = params.dt * back / (1.0 - back)
    derivative = (1.0 - back) / params.dt * _low_pass(params.derivative_alpha, back)

    # At hover the vertical integral has made up for a wrong MPC_THR_HOVER. Coupled, that scales the tilt.
    # Decoupled, too high a value makes the anti-windup see a shortfall in every horizontal command.
    thrust_gain = gains.limits.hover / (airframe.hover_share(values) * values["SIM_MASS_SCALE"])
    tilt_gain = 1.0 if gains.limits.decouple else thrust_gain
    unwinding = 2.0 / gains.p.x * max(1.0 - tilt_gain / thrust_gain, 0.0)

    for index, (axis, tilted) in enumerate((("x", "pitch"), ("y", "roll"), ("z", ""))):
        if tilted:
            encloses, route, leak = f"{tilted}_attitude", "horizontal", unwinding * gains.i[index]
            inner = loops[encloses].inner + loops[encloses].path
            drive = tilt_gain * steering[tilted] / (1.0 + leak * integral)
        else:
            encloses, route, leak = "", "vertical", 0.0
            inner, drive = np.ones_like(back), np.full_like(back, thrust_gain)
        sample_hz = min(body.hardware.routes[route])
        on_error = drive * (gains.p[index] + gains.i[index] * integral)
        path = (on_error + drive * gains.d[index] * derivative) * body.velocity[index]
        forward = on_error * body.velocity[index]
        loops[f"velocity_{axis}"] = Loop(path, inner, forward, sample_hz, encloses, int(leak * params.dt > 2.0))
        outer = values["MPC_XY_P" if tilted else "MPC_Z_P"] * on_error * body.position[index]
        loops[f"position_{axis}"] = Loop(outer, inner + path, outer, sample_hz, f"velocity_{axis}")
    return loops
