"""A rigid boat on three foils, three struts and a hull:

    m (v̇ + ω × v) = Σ F - m g up,    I ω̇ + ω × I ω = Σ r × F

all in the body frame. Forces are quasi-steady: there is no added mass, and no foil feels another's wake.
"""

import math
from typing import NamedTuple

from flight_core.parameters import Values
from flight_core.quaternion import Quat, add_scaled_quat, multiply, normalised, rotate, unrotate
from flight_core.scalar import clip, kernel, maximum, minimum, sqrt, when
from flight_core.vector import UP, Vec3, add, add_scaled, cross, dot, scale, sub, times

# Estimates.
_SPAN_EFFICIENCY = 0.9
_STALL_WIDTH_RAD, _STALLED_LIFT, _STALLED_DRAG = math.radians(6.0), 0.6, 0.2
_VENTILATED_LOSS = 0.7
_STRUT_SLOPE, _STRUT_STALL_RAD = 3.0, 0.3
HULL_SHARES, _HULL_STATION = Vec3(0.25, 0.5, 0.25), 0.3
"""The waterplane's shares at the bow, middle and stern, and the outer two's distance as a share of the length."""
_HULL_DAMPING_S = 0.06
"""A section's damping over its stiffness."""
_HULL_SIDE_SHARE = 0.3
_WETTED_BEAM = 0.75
_SPEED_GAIN = 2.0
"""The gain of the driver, who holds the speed with the throttle, 1/s."""


class Wing(NamedTuple):
    place: Vec3
    half_rho_area: float
    slope: float
    induced: float
    """Drag coefficient per squared lift coefficient."""


class Section(NamedTuple):
    """A third of the hull: its bow, middle or stern."""

    place: Vec3
    stiffness: float
    half_rho_drag: float


class Boat(NamedTuple):
    mass: float
    inertia: Vec3
    per_inertia: Vec3
    gravity: float
    left: Wing
    right: Wing
    rear: Wing
    bow: Section
    middle: Section
    stern: Section
    chord: float
    zero_lift_rad: float
    stall_rad: float
    foil_drag: float
    half_rho_strut: float
    strut_m: float
    flare_m: float
    gyration_m2: float
    """The waterplane's second moment about the centre line, over its area."""
    max_thrust: float


class Motion(NamedTuple):
    p_world: Vec3
    q_world_body: Quat
    v_body: Vec3
    w_body: Vec3


class Flow(NamedTuple):
    """What one foil meets."""

    surface_m: float
    water_body: Vec3
    incidence_rad: float
    rudder_rad: float
    ventilated: float


class Conditions(NamedTuple):
    """The water and the commands, which are held over a step."""

    left: Flow
    right: Flow
    rear: Flow
    hull_surface_m: Vec3
    """The water's height at the bow, middle and stern."""
    wanted_m_s: float


class Load(NamedTuple):
    force: Vec3
    torque: Vec3


@kernel
def depth_of(place: Vec3, x: Motion, up: Vec3, surface_m: float) -> float:
    return surface_m - x.p_world.z - dot(up, place)


@kernel
def surface_factor(depth_m: float, chord_m: float) -> float:
    """Return the share of deep water's lift: a half at the surface, and nothing a quarter of a chord above it."""
    chords = depth_m / chord_m
    under = maximum(chords, 0.0)
    image = 16.0 * under * under
    return (1.0 + image) / (2.0 + image) * clip(1.0 + 4.0 * chords, 0.0, 1.0)


@kernel
def coefficients(boat: Boat, wing: Wing, attack_rad: float) -> tuple[float, float]:
    """Return the coefficients of lift and drag, at an angle from zero lift."""
    stalled = clip((abs(attack_rad) - boat.stall_rad) / _STALL_WIDTH_RAD, 0.0, 1.0)
    lift = wing.slope * clip(attack_rad, -boat.stall_rad, boat.stall_rad) * (1.0 - (1.0 - _STALLED_LIFT) * stalled)
    return lift, boat.foil_drag + wing.induced * lift * lift + _STALLED_DRAG * stalled


@kernel
def _foil_load(boat: Boat, wing: Wing, flow: Flow, x: Motion, up: Vec3) -> Load:
    """Return the load on a foil and its strut, whose side force acts half way down the wetted part."""
    place = wing.place
    u, v, w = sub(add(x.v_body, cross(x.w_body, place)), flow.water_body)
    speed = sqrt(u * u + w * w + 1e-9)
    depth_m = depth_of(place, x, up, flow.surface_m)
    lift, drag = coefficients(boat, wing, flow.incidence_rad - boat.zero_lift_rad - w / speed)
    pressure = wing.half_rho_area * speed * surface_factor(depth_m, boat.chord)
    lift *= 1.0 - _VENTILATED_LOSS * flow.ventilated

    wetted_m = clip(depth_m, 0.0, boat.strut_m)
    strut = boat.half_rho_strut * wetted_m * speed
    slip = clip(
        v - 0.5 * wetted_m * x.w_body.x - flow.rudder_rad * u, -_STRUT_STALL_RAD * speed, _STRUT_STALL_RAD * speed
    )
    force = Vec3(
        -pressure * (lift * w + drag * u) - strut * boat.foil_drag * u,
        -strut * _STRUT_SLOPE * slip,
        pressure * (lift * u - drag * w),
    )
    roll, pitch, yaw = cross(place, force)
    return Load(force, Vec3(roll - 0.5 * wetted_m * force.y, pitch, yaw))


@kernel
def _hull_load(boat: Boat, section: Section, surface_m: float, slope: float, x: Motion, up: Vec3) -> Load:
    """Return the load on a V-shaped section, whose waterplane grows to the flare. `slope` is the water's, leftwards."""
    depth_m, nothing = depth_of(section.place, x, up, surface_m), scale(up, 0.0)
    return when(depth_m > 0.0, lambda: _wet_load(boat, section, depth_m, slope, x, up), Load(nothing, nothing))


def _wet_load(boat: Boat, section: Section, depth_m: float, slope: float, x: Motion, up: Vec3) -> Load:
    place, draught_m = section.place, maximum(depth_m, 0.0)
    wet = minimum(draught_m / boat.flare_m, 1.0)
    stiffness = section.stiffness * wet
    u, v, w = add(x.v_body, cross(x.w_body, place))
    rising = up.x * u + up.y * v + up.z * w
    lift = maximum(stiffness * (draught_m - 0.5 * wet * boat.flare_m - _HULL_DAMPING_S * rising), 0.0)
    drag, side = section.half_rho_drag * wet * abs(u) * u, _HULL_SIDE_SHARE * _HULL_DAMPING_S * stiffness * v
    force = Vec3(lift * up.x - drag, lift * up.y - side, lift * up.z)
    roll, pitch, yaw = cross(place, force)
    righting = stiffness * boat.gyration_m2 * (up.y - slope + _HULL_DAMPING_S * x.w_body.x)
    return Load(force, Vec3(roll - righting, pitch, yaw))


@kernel
def _total(a: Load, b: Load, c: Load) -> Load:
    return Load(add(add(a.force, b.force), c.force), add(add(a.torque, b.torque), c.torque))


@kernel
def derivative(boat: Boat, x: Motion, held: Conditions) -> tuple[Motion, Vec3]:
    """Return the motion's derivative and the specific force. The propeller is at the rear foil."""
    q, v, w = x.q_world_body, x.v_body, x.w_body
    up = unrotate(q, UP)
    foils = _total(
        _foil_load(boat, boat.left, held.left, x, up),
        _foil_load(boat, boat.right, held.right, x, up),
        _foil_load(boat, boat.rear, held.rear, x, up),
    )
    slope = (held.left.surface_m - held.right.surface_m) / (2.0 * boat.left.place.y)
    hull = _total(
        _hull_load(boat, boat.bow, held.hull_surface_m.x, slope, x, up),
        _hull_load(boat, boat.middle, held.hull_surface_m.y, slope, x, up),
        _hull_load(boat, boat.stern, held.hull_surface_m.z, slope, x, up),
    )
    wanted = boat.mass * (_SPEED_GAIN * (held.wanted_m_s - v.x) + boat.gravity * up.x) - foils.force.x - hull.force.x
    thrust = clip(wanted, 0.0, boat.max_thrust)
    force, torque = _total(foils, hull, Load(Vec3(thrust, 0.0, 0.0), Vec3(0.0, thrust * boat.rear.place.z, 0.0)))
    specific = scale(force, 1.0 / boat.mass)
    return Motion(
        rotate(q, v),
        multiply(q, Quat(0.0, 0.5 * w.x, 0.5 * w.y, 0.5 * w.z)),
        sub(add_scaled(specific, up, -boat.gravity), cross(w, v)),
        times(sub(torque, cross(w, times(boat.inertia, w))), boat.per_inertia),
    ), specific


@kernel
def _moved(x: Motion, rate: Motion, dt: float) -> Motion:
    return Motion(
        add_scaled(x.p_world, rate.p_world, dt),
        normalised(add_scaled_quat(x.q_world_body, rate.q_world_body, dt)),
        add_scaled(x.v_body, rate.v_body, dt),
        add_scaled(x.w_body, rate.w_body, dt),
    )


@kernel
def step(boat: Boat, x: Motion, held: Conditions, dt: float) -> tuple[Motion, Vec3]:
    """Step by the midpoint rule. The specific force is the step's mean."""
    rate, specific = derivative(boat, _moved(x, derivative(boat, x, held)[0], 0.5 * dt), held)
    return _moved(x, rate, dt), specific


def boat_of(values: Values) -> Boat:
    rho, foil_z, keel_z = values["water_density"], -values["foil_depth"], -values["keel_depth"]

    def wing(kind: str, forward_m: float, left_m: float) -> Wing:
        area = values[f"{kind}_area"]
        induced = values["chord"] ** 2 / (math.pi * _SPAN_EFFICIENCY * area)
        return Wing(Vec3(forward_m, left_m, foil_z), 0.5 * rho * area, values[f"{kind}_lift_slope"], induced)

    def section(side: float, share: float) -> Section:
        return Section(
            Vec3(side * _HULL_STATION * values["length"], 0.0, keel_z),
            share * rho * values["gravity"] * values["waterplane_area"],
            share * 0.5 * rho * values["hull_drag"],
        )

    bow, middle, stern = map(section, (1.0, 0.0, -1.0), HULL_SHARES)
    return Boat(
        mass=values["mass"],
        inertia=values["inertia"],
        per_inertia=Vec3(*(1.0 / moment for moment in values["inertia"])),
        gravity=values["gravity"],
        left=wing("front", values["front_arm"], values["front_offset"]),
        right=wing("front", values["front_arm"], -values["front_offset"]),
        rear=wing("rear", -values["rear_arm"], 0.0),
        bow=bow,
        middle=middle,
        stern=stern,
        chord=values["chord"],
        zero_lift_rad=math.radians(values["zero_lift_angle"]),
        stall_rad=math.radians(values["stall_angle"]),
        foil_drag=values["foil_drag"],
        half_rho_strut=0.5 * rho * values["strut_chord"],
        strut_m=keel_z - foil_z,
        flare_m=values["hull_flare"],
        gyration_m2=(_WETTED_BEAM * values["beam"]) ** 2 / 12.0,
        max_thrust=values["max_thrust"],
    )


def resting_height(values: Values) -> float:
    """Return the height of the IMU above still water, by Archimedes."""
    boxy_m, flare_m = values["mass"] / (values["water_density"] * values["waterplane_area"]), values["hull_flare"]
    draught_m = math.sqrt(2.0 * flare_m * boxy_m) if boxy_m < 0.5 * flare_m else boxy_m + 0.5 * flare_m
    return float(values["keel_depth"] - draught_m)


def least_foiling_speed(values: Values) -> float:
    """Return the speed at which the foils carry the level boat, with the front or rear ones at their most lift."""
    boat, base_m = boat_of(values), values["front_arm"] + values["rear_arm"]

    def needed(wing: Wing, share: float, most_deg: float) -> float:
        lift = wing.slope * clip(math.radians(most_deg) - boat.zero_lift_rad, 0.0, boat.stall_rad)
        return math.sqrt(share * boat.mass * boat.gravity / (wing.half_rho_area * lift)) if lift else math.inf

    return max(
        needed(boat.left, 0.5 * values["rear_arm"] / base_m, values["front_angles"].z),
        needed(boat.rear, values["front_arm"] / base_m, values["rear_angles"].z),
    )


def fastest_rate(values: Values, speed_m_s: float) -> float:
    """Return a bound on how quickly any motion of the boat dies out or swings, 1/s."""
    boat = boat_of(values)
    lifts = [(wing.place, wing.half_rho_area * wing.slope * speed_m_s) for wing in (boat.left, boat.right, boat.rear)]
    strut = boat.half_rho_strut * boat.strut_m * _STRUT_SLOPE * speed_m_s
    hull = [(section.place, section.stiffness) for section in (boat.bow, boat.middle, boat.stern)]

    def mobility(place: Vec3) -> Vec3:
        return Vec3(1.0 / boat.mass, place.x**2 / boat.inertia.y, (place.y**2 + boat.gyration_m2) / boat.inertia.x)

    springs = [sum(k * mobility(place)[axis] for place, k in hull) for axis in range(3)]
    dampers = [sum(c * mobility(place)[axis] for place, c in lifts) for axis in range(3)]
    dampers[2] += 3.0 * strut * (boat.rear.place.z + 0.5 * boat.strut_m) ** 2 / boat.inertia.x
    return max(max(c + _HULL_DAMPING_S * k, math.sqrt(k)) for c, k in zip(dampers, springs, strict=True))
