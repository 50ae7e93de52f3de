"""The boat in its sea as a block, with the foils' actuators. It starts afloat on its waves, heading east.

The water is sampled once a period. A pulse width that is unset leaves its foil's target where it was.
"""

import math
from functools import lru_cache, partial
from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.boat import Foils, Helm, Pulses, Water
from flight_core.errors import InputError
from flight_core.parameters import Values, fixed
from flight_core.quaternion import LEVEL, from_small_rotation, unrotate
from flight_core.scalar import TINY, clip, finite_or, kernel, maximum, minimum, repeat, when, where
from flight_core.signals import Imu, Odometry
from flight_core.vector import UP, ZERO, Vec3, add, add_scaled, dot, scale, sub, with_z
from foil_control import model, sheet, waves
from foil_control.model import Motion, depth_of
from foil_control.waves import Sea, Surface

TOP_SPEED_M_S = 15.0
SEA_TURN = fixed("SIM_SEA_TURN", 0.0, "deg", -360.0, 360.0, "Angle added to the waves' direction; quick to sweep")
# Estimates.
VENTILATION_SPEED_M_S = 4.0
_VENTING_S, _WASHING_S = 0.05, 0.3
_WASHING_DEPTH = 1.5
"""The depth at which a foil sheds its air, as a multiple of that at which it ventilates."""


class Actuator(NamedTuple):
    pulses_us: Vec3
    angles_rad: Vec3
    follows: float
    """The share of its error that it closes in a step."""
    most_step_rad: float


class Params(NamedTuple):
    boat: model.Boat
    left: Actuator
    right: Actuator
    rear: Actuator
    probes: waves.Probe
    travel: Vec3
    sonar: Vec3
    rudder_rad: float
    ventilation_m: float
    venting: float
    washing: float
    dt: float
    substeps: int


class State(NamedTuple):
    motion: Motion
    pulses: Pulses
    foils: Foils
    ventilated: Foils
    surface: Surface
    started: float


class Inputs(NamedTuple):
    time_s: float
    servos: Pulses
    helm: Helm


class Outputs(NamedTuple):
    odometry: Odometry
    imu: Imu
    foils: Foils
    water: Water


@kernel
def angle_for(actuator: Actuator, pulse_us: float) -> float:
    """Return the incidence for a pulse, on straight lines from neutral to each end of the travel."""
    pulses, angles = actuator.pulses_us, actuator.angles_rad
    up = clip((pulse_us - pulses.y) / (pulses.z - pulses.y), 0.0, 1.0)
    down = clip((pulse_us - pulses.y) / (pulses.x - pulses.y), 0.0, 1.0)
    return angles.y + up * (angles.z - angles.y) + down * (angles.x - angles.y)


@kernel
def _servo_step(actuator: Actuator, angle_rad: float, pulse_us: float) -> float:
    turn = actuator.follows * (angle_for(actuator, pulse_us) - angle_rad)
    return angle_rad + clip(turn, -actuator.most_step_rad, actuator.most_step_rad)


@kernel
def _ventilation(params: Params, share: float, depth_m: float, speed_m_s: float) -> float:
    """Return how ventilated a foil is. Air comes down quickly, and stays until the foil is well under water again."""
    fast = speed_m_s > VENTILATION_SPEED_M_S
    holds = fast & (depth_m < _WASHING_DEPTH * params.ventilation_m)
    settled = where(holds, share, share - params.washing * share)
    return where(fast & (depth_m < params.ventilation_m), share + params.venting * (1.0 - share), settled)


@kernel
def _advance(params: Params, state: State, pulses: Pulses, helm: Helm) -> tuple[Motion, Foils, Vec3]:
    x, foils, s, air = state.motion, state.foils, state.surface, state.ventilated
    along, up = unrotate(x.q_world_body, params.travel), unrotate(x.q_world_body, UP)
    left = add_scaled(scale(along, s.left_along), up, s.left_up)
    right = add_scaled(scale(along, s.right_along), up, s.right_up)
    rear = add_scaled(scale(along, s.rear_along), up, s.rear_up)
    rudder_rad = params.rudder_rad * clip(finite_or(helm.steering, 0.0), -1.0, 1.0)
    wanted_m_s = clip(finite_or(helm.speed, 0.0), 0.0, TOP_SPEED_M_S)

    def substep(before: tuple[Motion, Foils, Vec3]) -> tuple[Motion, Foils, Vec3]:
        x, foils, specific = before
        foils = Foils(
            _servo_step(params.left, foils.left, pulses.left),
            _servo_step(params.right, foils.right, pulses.right),
            _servo_step(params.rear, foils.rear, pulses.rear),
        )
        held = model.Conditions(
            model.Flow(s.left, left, foils.left, 0.0, air.left),
            model.Flow(s.right, right, foils.right, 0.0, air.right),
            model.Flow(s.rear, rear, foils.rear, rudder_rad, air.rear),
            Vec3(s.bow, s.middle, s.stern),
            wanted_m_s,
        )
        x, own = model.step(params.boat, x, held, params.dt)
        return x, foils, add_scaled(specific, own, 1.0 / params.substeps)

    return repeat(params.substeps, substep, (x, foils, scale(up, 0.0)))


@kernel
def _surface(params: Params, x: Motion, time_s: float) -> Surface:
    along = unrotate(x.q_world_body, params.travel)
    foil_depth_m = maximum(-params.boat.rear.place.z - x.p_world.z, 0.0)
    station = waves.Station(time_s, dot(x.p_world, params.travel), along.x, along.y, foil_depth_m)
    return waves.surface_at(params.probes, station)


@kernel
def _floating_pose(boat: model.Boat, s: Surface) -> Vec3:
    """Return the roll, pitch and heave that keep the draught as in calm water. Adding 0 leaves no negative zero."""
    heave_m = dot(model.HULL_SHARES, Vec3(s.bow, s.middle, s.stern))
    roll_rad, pitch_rad = (s.left - s.right) / (2.0 * boat.left.place.y), (s.stern - s.bow) / (2.0 * boat.bow.place.x)
    return add(Vec3(roll_rad, pitch_rad, heave_m), ZERO)


@kernel
def _afloat(params: Params, calm: Motion, time_s: float) -> Motion:
    """Return a start that lies on the waves and moves with them. From calm water's, a crest would throw it up."""
    now = _floating_pose(params.boat, _surface(params, calm, time_s))
    rate = scale(sub(_floating_pose(params.boat, _surface(params, calm, time_s + params.dt)), now), 1.0 / params.dt)
    place = with_z(calm.p_world, calm.p_world.z + now.z)
    return Motion(place, from_small_rotation(with_z(now, 0.0)), Vec3(0.0, 0.0, rate.z), with_z(rate, 0.0))


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    boat, given, last = params.boat, inputs.servos, state.pulses
    pulses = Pulses(
        finite_or(given.left, last.left), finite_or(given.right, last.right), finite_or(given.rear, last.rear)
    )

    def at_rest() -> tuple[Motion, Foils, Vec3]:
        first = _afloat(params, state.motion, inputs.time_s)
        return first, state.foils, scale(unrotate(first.q_world_body, UP), boat.gravity)

    x, foils, specific = when(state.started == 0.0, at_rest, _advance(params, state, pulses, inputs.helm))
    s, up = _surface(params, x, inputs.time_s), unrotate(x.q_world_body, UP)

    left_m, right_m = depth_of(boat.left.place, x, up, s.left), depth_of(boat.right.place, x, up, s.right)
    rear_m = depth_of(boat.rear.place, x, up, s.rear)
    air = Foils(
        _ventilation(params, state.ventilated.left, left_m, x.v_body.x),
        _ventilation(params, state.ventilated.right, right_m, x.v_body.x),
        _ventilation(params, state.ventilated.rear, rear_m, x.v_body.x),
    )
    ends_m = maximum(depth_of(boat.bow.place, x, up, s.bow), depth_of(boat.stern.place, x, up, s.stern))
    sonar, down = params.sonar, -maximum(up.z, TINY)
    water = Water(
        0.5 * (s.left + s.right),
        minimum(minimum(left_m, right_m), rear_m),
        maximum(ends_m, depth_of(boat.middle.place, x, up, s.middle)),
        depth_of(sonar, x, up, s.left_sonar) / down,
        depth_of(Vec3(sonar.x, -sonar.y, sonar.z), x, up, s.right_sonar) / down,
    )
    odometry = Odometry(x.p_world, x.q_world_body, x.v_body, x.w_body)
    return State(x, pulses, foils, air, s, 1.0), Outputs(odometry, Imu(x.w_body, specific), foils, water)


def actuator(values: Values, foil: str, dt: float) -> Actuator:
    end = "rear" if foil == "rear" else "front"
    pulses, angles = values[f"{foil}_pulses"], values[f"{end}_angles"]
    if (pulses.y - pulses.x) * (pulses.z - pulses.y) <= 0.0:
        raise InputError(f"{foil}_pulses must rise or fall from the first to the last")
    if not angles.x < angles.y < angles.z:
        raise InputError(f"{end}_angles must rise from the first to the last")
    follows = -math.expm1(-dt / values["servo_time_constant"])
    return Actuator(pulses, scale(angles, math.pi / 180.0), follows, math.radians(values[f"{end}_servo_rate"]) * dt)


@lru_cache(64)
def _probes(sea: Sea, seed: int, gravity: float, places: tuple[tuple[float, float, float], ...]) -> waves.Probe:
    return waves.probes(waves.components(sea, seed, gravity), places)


def turned(sea: Sea, values: Values) -> Sea:
    return sea._replace(direction_deg=sea.direction_deg + values[SEA_TURN.name])


def configure(sea: Sea, setup: Setup) -> Params:
    values, physics_hz, loop_hz = setup.values, setup.values["physics_hz"], setup.values[sheet.LOOP]
    if physics_hz % loop_hz:
        raise InputError(f"physics_hz ({physics_hz}) must be a multiple of {sheet.LOOP} ({loop_hz})")
    if values["foil_depth"] <= values["keel_depth"]:
        raise InputError("foil_depth must be greater than keel_depth; both are measured down from the IMU")
    if (least_hz := 0.55 * model.fastest_rate(values, TOP_SPEED_M_S)) > physics_hz:
        needed = loop_hz * math.ceil(least_hz / loop_hz)
        raise InputError(f"this boat moves too quickly for physics_hz ({physics_hz}); raise it to {needed}")
    boat, sonar, dt = model.boat_of(values), values["sonar_place"], 1.0 / physics_hz
    places = (
        *((wing.place.x, wing.place.y, 0.0) for wing in (boat.left, boat.right, boat.rear)),
        *((section.place.x, 0.0, values["length"] / 3.0) for section in (boat.bow, boat.middle, boat.stern)),
        *((sonar.x, side * sonar.y, 0.0) for side in (1.0, -1.0)),
    )
    direction_rad = math.radians(turned(sea, values).direction_deg)
    return Params(
        boat,
        actuator(values, "left", dt),
        actuator(values, "right", dt),
        actuator(values, "rear", dt),
        _probes(sea, setup.scene.seed, boat.gravity, places),
        Vec3(math.cos(direction_rad), math.sin(direction_rad), 0.0),
        sonar,
        math.radians(values["rudder_travel"]),
        values["ventilation_depth"],
        -math.expm1(-setup.dt / _VENTING_S),
        -math.expm1(-setup.dt / _WASHING_S),
        dt,
        physics_hz // loop_hz,
    )


def initial(setup: Setup) -> State:
    values = setup.values
    motion = Motion(with_z(setup.scene.start, model.resting_height(values)), LEVEL, ZERO, ZERO)
    pulses = Pulses(*(values[f"{foil}_pulses"].y for foil in Pulses._fields))
    foils = Foils(*(math.radians(values[f"{end}_angles"].y) for end in ("front", "front", "rear")))
    return State(motion, pulses, foils, Foils(0.0, 0.0, 0.0), Surface(*[0.0] * len(Surface._fields)), 0.0)


def block(sea: Sea) -> Block:
    return Block(
        "plant",
        sheet.LOOP,
        Inputs,
        Outputs,
        step,
        (*sheet.CONSTANTS, *sheet.RATES, SEA_TURN),
        partial(configure, sea),
        initial,
    )
