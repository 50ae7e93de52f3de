"""A GPS receiver. Its fix is late, wanders, has white noise, and now and then a glitch.

The wander starts at zero, as the world is surveyed from the first fix. A glitch moves the fix and not the velocity.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

from flight_core import earth
from flight_core.block import Block, Setup, Variances
from flight_core.filters import delayed, latency
from flight_core.geodesy import IN_KERNELS, Origin, to_geographic
from flight_core.navigation import GPS_VERTICAL, Place
from flight_core.parameters import Parameter, fixed
from flight_core.scalar import kernel, maximum, where
from flight_core.signals import world_velocity
from flight_core.vector import ZERO, Vec3, add, add_scaled, scale, times, unit
from quad_plant.sensors.common import Inputs, Wander, rate, wander

RATE = rate("SIM_GPS_RATE", 10, "GPS")
DRIFT = Parameter("SIM_GPS_DRIFT", 0.2, "m", 0.0, 100.0, "σ of the GPS position's wandering error (estimate)")
PARAMETERS = (
    RATE,
    DRIFT,
    Parameter("SIM_GPS_DRIFT_TIME", 60.0, "s", 0.01, 1e5, "Correlation time of the GPS position's error (estimate)"),
    Parameter("SIM_GPS_VEL_NOISE", 0.05, "m/s", 0.0, 10.0, "σ of the GPS velocity's white noise (estimate)"),
    fixed("SIM_GPS_POS_NOISE", 0.0, "m", 0.0, 100.0, "σ of the GPS position's white noise"),
    fixed("SIM_GPS_LATENCY", 0.0, "s", 0.0, 0.3, "Age of a GPS sample when it is delivered"),
    fixed("SIM_GPS_GLITCHES", 0.0, "1/min", 0.0, 30.0, "Mean rate of GPS glitches"),
    fixed("SIM_GPS_GLITCH_SIZE", 10.0, "m", 0.0, 1e4, "How far a glitch moves the fix, in a random level direction"),
    fixed("SIM_GPS_GLITCH_TIME", 3.0, "s", 0.0, 1e3, "How long a glitch lasts"),
    *earth.ORIGIN,
)
CONSUMER_GRADE = {"SIM_GPS_DRIFT": 0.5, "SIM_GPS_POS_NOISE": 0.1, "SIM_GPS_LATENCY": 0.11}
"""A receiver without corrections. The first two are estimates, and the latency is that which EKF2 expects."""
_AXES = Vec3(1.0, 1.0, GPS_VERTICAL)


class Params(NamedTuple):
    origin: Place
    wander: Wander
    position_sigma: float
    velocity_sigma: float
    latency_fraction: float
    glitch_above: float
    """A normal draw above this starts a glitch."""
    glitch_m: float
    glitch_samples: float


class State(NamedTuple):
    error: Vec3
    positions: tuple[Vec3, ...]
    velocities: tuple[Vec3, ...]
    glitch: Vec3
    glitch_left: float


class Outputs(NamedTuple):
    fix: Place
    velocity: Vec3


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    slip, drift, blur, (luck, *aside) = (Vec3(*inputs.noise[k : k + 3]) for k in range(0, 12, 3))
    positions, position = delayed(state.positions, inputs.truth.position, params.latency_fraction)
    velocities, velocity = delayed(state.velocities, world_velocity(inputs.truth), params.latency_fraction)
    begins = (luck > params.glitch_above) & (state.glitch_left == 0.0)
    glitch = where(begins, scale(unit(Vec3(aside[0], aside[1], 0.0)), params.glitch_m), state.glitch)
    left = where(begins, params.glitch_samples, state.glitch_left)

    error = times(_AXES, add_scaled(state.error, blur, params.position_sigma))
    east, north, up = add(add(position, error), where(left > 0.0, glitch, ZERO))
    latitude, longitude = to_geographic(Origin(*params.origin[:2]), east, north, IN_KERNELS)
    outputs = Outputs(
        Place(latitude, longitude, params.origin.altitude + up), add_scaled(velocity, slip, params.velocity_sigma)
    )
    wandered = add_scaled(scale(state.error, params.wander.kept), drift, params.wander.fresh)
    return State(wandered, positions, velocities, glitch, maximum(left - 1.0, 0.0)), outputs


def configure(setup: Setup) -> Params:
    values, dt = setup.values, setup.dt
    quiet = math.exp(-values["SIM_GPS_GLITCHES"] * dt / 60.0)
    return Params(
        earth.origin_of(values),
        wander(values["SIM_GPS_DRIFT"], values["SIM_GPS_DRIFT_TIME"], dt),
        values["SIM_GPS_POS_NOISE"],
        values["SIM_GPS_VEL_NOISE"],
        latency(values["SIM_GPS_LATENCY"], dt).fraction,
        NormalDist().inv_cdf(quiet) if quiet < 1.0 else math.inf,
        values["SIM_GPS_GLITCH_SIZE"],
        float(round(values["SIM_GPS_GLITCH_TIME"] / dt)),
    )


def initial(setup: Setup) -> State:
    length = latency(setup.values["SIM_GPS_LATENCY"], setup.dt).length
    return State(ZERO, (setup.scene.start,) * length, (ZERO,) * length, ZERO, 0.0)


def variances(setup: Setup, inputs: Variances) -> Variances:
    """Return the accuracy that it states: of the wander and the noise together."""
    level = setup.values["SIM_GPS_DRIFT"] ** 2 + setup.values["SIM_GPS_POS_NOISE"] ** 2
    return {"fix": tuple(level * each**2 for each in _AXES)}


BLOCK = Block("gps", RATE.name, Inputs, Outputs, step, PARAMETERS, configure, initial, noise=12, variances=variances)
