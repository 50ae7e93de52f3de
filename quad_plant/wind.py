"""Wind: a steady part, gust steps and Dryden turbulence.

With T = L / V, the turbulence has the autocorrelation σ² exp(-t/T) along the mean wind and
σ² (1 - t/2T) exp(-t/T) across it and vertically. The filters are discretised exactly and start
in their stationary distribution, so σ is right at any step size, from the first sample.
"""

import math
from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.parameters import Parameter
from flight_core.quaternion import Quat, from_yaw, rotate
from flight_core.scalar import kernel, where
from flight_core.scene import Gust
from flight_core.vector import Vec3, add, add_scaled, norm

PARAMETERS = (
    Parameter("WIND_LENGTH_XY", 44.0, "m", 0.1, 1e3, "Horizontal scale of turbulence (MIL-F-8785C at 6 m)"),
    Parameter("WIND_LENGTH_Z", 6.0, "m", 0.1, 1e3, "Vertical scale of turbulence (MIL-F-8785C at 6 m)"),
    Parameter("WIND_AIRSPEED", 5.0, "m/s", 0.1, 100.0, "Least speed at which turbulent eddies pass the vehicle"),
)

_ROOT_2 = math.sqrt(2.0)
_ROOT_3 = math.sqrt(3.0)


class Shaping(NamedTuple):
    """One step of two equal lags in series, driven by white noise: x ← Φ x + L n."""

    decay: float
    coupling: float
    l11: float
    l21: float
    l22: float


class Eddy(NamedTuple):
    first: float
    second: float


class Params(NamedTuple):
    mean: Vec3
    sigma: float
    q_world_wind: Quat
    horizontal: Shaping
    vertical: Shaping
    gusts: tuple[Gust, ...]


class State(NamedTuple):
    along: Eddy
    across: Eddy
    up: Eddy
    started: float


class Inputs(NamedTuple):
    time_s: float
    noise: tuple[float, ...]


class Outputs(NamedTuple):
    wind: Vec3


def _shaping(h: float) -> Shaping:
    """Discretise for a step of h time constants. L Lᵀ = P - Φ P Φᵀ keeps the covariance P = [[½, ¼], [¼, ¼]]."""
    kept, lost = math.exp(-2.0 * h), -math.expm1(-2.0 * h)
    l11 = math.sqrt(0.5 * lost)
    l21 = (0.25 * lost - 0.5 * kept * h) / l11
    l22 = math.sqrt(max(0.25 * lost - 0.5 * kept * h * (1.0 + h) - l21 * l21, 0.0))
    return Shaping(math.exp(-h), h * math.exp(-h), l11, l21, l22)


_STATIONARY = _shaping(1e3)


@kernel
def _filter_step(f: Shaping, x: Eddy, n1: float, n2: float) -> Eddy:
    return Eddy(f.decay * x.first + f.l11 * n1, f.coupling * x.first + f.decay * x.second + f.l21 * n1 + f.l22 * n2)


@kernel
def _transverse(x: Eddy) -> float:
    return _ROOT_3 * x.first + (1.0 - _ROOT_3) * x.second


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    n = inputs.noise
    horizontal = where(state.started > 0.0, params.horizontal, _STATIONARY)
    vertical = where(state.started > 0.0, params.vertical, _STATIONARY)
    along = _filter_step(horizontal, state.along, n[0], 0.0)
    across = _filter_step(horizontal, state.across, n[1], n[2])
    up = _filter_step(vertical, state.up, n[3], n[4])
    turbulence = rotate(params.q_world_wind, Vec3(_ROOT_2 * along.first, _transverse(across), _transverse(up)))
    wind = add_scaled(params.mean, turbulence, params.sigma)
    for gust in params.gusts:
        wind = where((inputs.time_s >= gust.start_s) & (inputs.time_s < gust.end_s), add(wind, gust.velocity), wind)
    return State(along, across, up, 1.0), Outputs(wind)


def configure(setup: Setup) -> Params:
    wind, values = setup.scene.wind, setup.values
    travel_m = max(norm(wind.mean), values["WIND_AIRSPEED"]) * setup.dt
    return Params(
        wind.mean,
        wind.turbulence,
        from_yaw(math.atan2(wind.mean.y, wind.mean.x)),
        _shaping(travel_m / values["WIND_LENGTH_XY"]),
        _shaping(travel_m / values["WIND_LENGTH_Z"]),
        wind.gusts,
    )


def initial(setup: Setup) -> State:
    calm = Eddy(0.0, 0.0)
    return State(calm, calm, calm, 0.0)


BLOCK = Block("wind", "position_hz", Inputs, Outputs, step, PARAMETERS, configure, initial, noise=5)
