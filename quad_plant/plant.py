"""The model as a block: it sub-steps from one sample to the next and checks the invariants.

A command that is not finite, or an absurd wind, is replaced by the last good one. On a violation the
block keeps the state and inputs of the step that failed, and its outputs are invalid. An empty battery
gives no voltage, and the rotors run down.
"""

from dataclasses import replace
from typing import NamedTuple

from flight_core import airframe
from flight_core.block import Block, Setup
from flight_core.errors import InputError
from flight_core.parameters import Parameter
from flight_core.quaternion import unrotate
from flight_core.rotors import each, finite_n
from flight_core.scalar import NAN, kernel, negate, repeat, single, sqrt, when, where
from flight_core.signals import Battery, Imu, Odometry, Rotors, unset
from flight_core.vector import UP, ZERO, Vec3, dot, scale
from quad_plant import detailed, effects, model, payload
from quad_plant.invariants import EPSILON, violation
from quad_plant.kernels import kernels_of
from quad_plant.payload import Payload


class Params(NamedTuple):
    quad: model.Quadrotor
    dt: float
    substeps: int
    full_voltage: float
    payload: Payload | tuple[()]
    """Empty if there is none, so that native code has no trace of one."""


class State(NamedTuple):
    body: model.State
    command: Rotors
    wind: Vec3
    started: float
    violation: float


class Inputs(NamedTuple):
    command: Rotors
    wind: Vec3


class Outputs(NamedTuple):
    odometry: Odometry
    imu: Imu
    rotors: Rotors
    battery: Battery


PARAMETERS = (
    Parameter("SIM_MASS_SCALE", 1.0, "", 0.2, 5.0, "True mass over the one that the controllers are told"),
    Parameter("SIM_INERTIA_SCALE", 1.0, "", 0.2, 5.0, "True inertia over the one that the controllers are told"),
    payload.MASS,
    payload.POSITION,
)

_FASTEST_WIND_M_S = 300.0
_INVALID: Outputs = unset(Outputs)


@kernel
def _observe(params: Params, state: State) -> Outputs:
    quad, x = params.quad, state.body.motion
    airborne = scale(kernels_of(quad).air_force(quad, x, state.wind), 1.0 / quad.mass)
    if load := params.payload:
        airborne = when(
            load.mass > 0.0, lambda: payload.specific_force(quad, load, x, state.command, state.wind), airborne
        )
    resting = unrotate(x.q_world_body, scale(UP, quad.gravity))
    odometry = Odometry(x.p_world, x.q_world_body, unrotate(x.q_world_body, x.v_world), x.w_body)
    imu = Imu(x.w_body, where(state.body.on_ground > 0.0, resting, airborne))
    # Thrust goes with the square of voltage.
    voltage = where(x.energy >= quad.capacity, 0.0, params.full_voltage * sqrt(model.sag_factor(quad, x.energy)))
    battery = Battery(single(voltage), single(1.0 - model.battery_used(quad, x.energy)))
    invalid = _INVALID._replace(rotors=each(NAN, len(x.rotor_speeds)))
    return where(state.violation == 0.0, Outputs(odometry, imu, x.rotor_speeds, battery), invalid)


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    body, code = state.body, state.violation
    command = where(finite_n(inputs.command) & (code == 0.0), inputs.command, state.command)
    command = where(body.motion.energy >= params.quad.capacity, each(0.0, len(command)), command)
    wind = where(
        (dot(inputs.wind, inputs.wind) < _FASTEST_WIND_M_S * _FASTEST_WIND_M_S) & (code == 0.0), inputs.wind, state.wind
    )

    def substep(before: tuple[model.State, float]) -> tuple[model.State, float]:
        body, code = before
        stepped = payload.step(params.quad, body, command, wind, params.dt, params.payload)
        moves = (state.started > 0.0) & (code == 0.0)
        found = violation(params.quad, stepped.motion, EPSILON)
        # A branch, so that the next step need not wait for the check.
        return when(negate(moves & (found == 0.0)), lambda: (body, where(moves, found, code)), (stepped, code))

    body, code = repeat(params.substeps, substep, (body, code))
    state = State(body, command, wind, 1.0, code)
    return state, _observe(params, state)


def configure(setup: Setup) -> Params:
    quad, physics_hz = model.quadrotor(setup.values), setup.values["physics_hz"]
    sample_hz = round(1.0 / setup.dt)
    if physics_hz % sample_hz:
        raise InputError(
            f"physics_hz ({physics_hz}) must be a multiple of {sample_hz}, the least common multiple of "
            "imu_hz, esc_hz, attitude_hz and position_hz"
        )
    longest_s = min(model.LONGEST_STEP_S, quad.tau)
    if 1.0 / physics_hz > longest_s:
        raise InputError(f"physics_hz ({physics_hz}) must be at least {1.0 / longest_s:g} for this motor_time_constant")
    mass, inertia = quad.mass * setup.values["SIM_MASS_SCALE"], scale(quad.inertia, setup.values["SIM_INERTIA_SCALE"])
    quad = quad._replace(mass=mass, inertia=inertia)
    load = payload.payload_of(setup.values) if setup.values[payload.MASS.name] else ()
    return Params(quad, 1.0 / physics_hz, physics_hz // sample_hz, setup.values["battery_voltage"], load)


def initial(setup: Setup) -> State:
    speeds = airframe.initial_rotor_speeds(setup.values, setup.scene)
    motion = model.Motion(
        setup.scene.start, ZERO, airframe.initial_attitude(setup.values, setup.scene), ZERO, speeds, 0.0
    )
    return State(model.State(motion, float(setup.scene.starts_landed)), speeds, ZERO, 0.0, 0.0)


BLOCK = Block(
    "plant",
    ("imu_hz", "esc_hz", "attitude_hz", "position_hz"),
    Inputs,
    Outputs,
    step,
    PARAMETERS + airframe.AIRFRAME + airframe.RATES,
    configure,
    initial,
)


def _configure_detailed(setup: Setup) -> Params:
    params = configure(setup)
    return params._replace(quad=detailed.with_effects(params.quad, effects.effects(setup.values)))


DETAILED = replace(BLOCK, parameters=BLOCK.parameters + effects.PARAMETERS, configure=_configure_detailed)
"""The plant's block for a vehicle with an optional term on."""


def ready_for_payload(block: Block) -> Block:
    """Return the block with a payload even of no mass. It has the same bits, and stays native when that changes."""

    def with_payload(setup: Setup) -> Params:
        params: Params = block.configure(setup)
        return params._replace(payload=payload.payload_of(setup.values))

    return replace(block, configure=with_payload)
