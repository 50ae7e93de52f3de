"""What each sensor does to the filter at its horizon: the gates, and what happens when they keep a sensor out.

A sample outside its gate is either the sensor's fault or the IMU's. A sensor that jumps is at fault, and the filter
coasts until a timeout resets it to the sensor. One that creeps away while it agrees with itself shows the IMU to be
wrong, and is believed at once.
"""

from collections.abc import Sequence
from typing import NamedTuple

from drone_control.estimation.belief import (
    ACCEL_BIAS,
    ATTITUDE,
    DRIFT,
    EXCESS,
    GYRO_BIAS,
    POSITION,
    VELOCITY,
    Belief,
    Row,
    deviations,
    fused,
    overruled,
    residual,
    widened,
)
from drone_control.estimation.inertial import Motion
from drone_control.estimation.tuning import Tuning
from flight_core.navigation import GPS_VERTICAL, Pose
from flight_core.quaternion import conjugate, from_small_rotation, multiply, rotate, to_small_rotation, z_axis
from flight_core.scalar import NAN, TINY, clip, finite_or, maximum, minimum, negate, sqrt, where, wrap_angle
from flight_core.trig import atan2
from flight_core.vector import (
    NO_VECTOR,
    ZERO,
    Vec3,
    add,
    add_scaled,
    all_finite,
    cross,
    dot,
    horizontal,
    norm,
    scale,
    sub,
    unit,
    with_z,
)

_NEITHER_S, _POSITION_ALONE_S, HEIGHT_S, _MOCAP_S = 7.0, 14.0, 5.0, 1.0
"""EKF2's timeouts for a reset: with no GPS fused, with only its velocity, with no height, and with no pose."""
_DOUBT_S = 5.0
_WARY_S, _WARY_VARIANCE = 10.0, 0.25**2
"""After the GPS and the IMU have disagreed, the GPS counts as no better than this, in m² and m²/s²: it may be late."""
_WARY_SHAKING = 0.1
"""Meanwhile the IMU counts as no better than this share of _SHAKEN in each second."""
_SHAKEN = {
    **dict.fromkeys((ATTITUDE, ATTITUDE + 1), 0.05**2),
    ATTITUDE + 2: 0.2**2,
    **dict.fromkeys(range(GYRO_BIAS, ACCEL_BIAS), 0.02**2),
    **dict.fromkeys(range(ACCEL_BIAS, EXCESS), 0.1**2),
}
"""The variances that are added when the IMU is found to be wrong."""
_AGREES_M, _AGREES_M_S2, _AGREES_M_S = 1.0, 2.0, 2.0
"""A sensor agrees with itself within this distance, plus what such an acceleration or error of speed adds."""
_TREND_S, _CLIMB_TREND, _PLACE_TREND, _PLACE_TREND_M = 1.0, 1.5, 1.2, 1.0
"""Innovations are averaged over this time. The others are the deviations or metres that show the IMU to be wrong."""
_CLEAN_AIDED_S, _CLEAN_S = 10.0, 1.0
"""How long a compass must be undisturbed before it is used again, with a position to keep the heading and without."""
_LEAST_LEVEL_FIELD = 0.1
_RANGE_TILT_COS = 0.7
_STEADY_FORCE = 0.1
"""Gravity is fused while the force is within this share of it, as in EKF2."""


class Fix(NamedTuple):
    """A GPS sample in the world's frame, with the variances of its white noise. Its velocity may be NaN.

    The age of this and the other samples is NaN if there is none.
    """

    age_s: float
    position: Vec3
    velocity: Vec3
    level_variance: float
    height_variance: float
    velocity_variance: float
    climb_variance: float


class Length(NamedTuple):
    age_s: float
    metres: float


class Field(NamedTuple):
    age_s: float
    tesla: Vec3


class Capture(NamedTuple):
    age_s: float
    pose: Pose


class Since(NamedTuple):
    """Seconds since each was last fused, or for the rest last seen."""

    velocity: float
    position: float
    height: float
    fix: float
    baro: float
    field: float
    capture: float
    disturbance: float
    astray: float


class Innovations(NamedTuple):
    """In standard deviations."""

    position: Vec3 = NO_VECTOR
    velocity: Vec3 = NO_VECTOR
    baro: float = NAN
    heading: float = NAN
    range: float = NAN
    captured_position: Vec3 = NO_VECTOR
    captured_attitude: Vec3 = NO_VECTOR


class Trends(NamedTuple):
    climb: float = 0.0
    place: Vec3 = ZERO
    baro: float = 0.0
    heading: float = 0.0


class Watch(NamedTuple):
    """What the gates remember."""

    since: Since
    doubt_s: Vec3 = ZERO
    """By body axis, how much longer the accelerometer is in doubt."""
    innovations: Innovations = Innovations()
    trends: Trends = Trends()
    fix: tuple[Vec3, Vec3] = (NO_VECTOR, NO_VECTOR)
    """The last position and velocity."""
    capture_miss: Vec3 = ZERO
    capture_jumped: float = 0.0
    resets: float = 0.0


class Horizon(NamedTuple):
    """The state that this step's measurements are linearised about."""

    motion: Motion
    rates: Vec3
    acceleration: Vec3
    drifts: tuple[float, ...]
    learns: bool
    """Whether the accelerometer is sound, so that its bias may be learned."""


class Update(NamedTuple):
    belief: Belief
    watch: Watch
    shift: Vec3
    """How far resets have moved the position in this step."""


def _earlier(horizon: Horizon, age_s: float) -> Motion:
    q, v, p = horizon.motion
    q = multiply(q, from_small_rotation(scale(horizon.rates, -age_s)))
    return Motion(q, add_scaled(v, horizon.acceleration, -age_s), add_scaled(p, v, -age_s))


def _rows(first: int, misses: Vec3, variances: Sequence[float], drift: int | None = None) -> list[Row]:
    """Return the rows of a vector that is measured directly, and may have a slow error."""
    return [
        Row({first + k: 1.0} | ({} if drift is None else {drift + k: 1.0}), miss, variance)
        for k, (miss, variance) in enumerate(zip(misses, variances, strict=True))
    ]


def _tested(belief: Belief, rows: Sequence[Row]) -> Vec3:
    return Vec3(*(deviations(belief, row) for row in rows))


def _within(found: Sequence[float], gate: float) -> bool:
    inside = True
    for each in found:
        inside = inside & (abs(each) <= gate)
    return inside


def _fuse(update: Update, horizon: Horizon, rows: Sequence[Row], used: bool) -> Update:
    belief = update.belief
    for row in rows:
        belief = fused(belief, row, used, horizon.learns)
    return update._replace(belief=belief)


def _overrule(update: Update, rows: Sequence[Row], condition: bool) -> Update:
    """Set the states that these rows measure. A step in position is a reset, which the output hides."""
    belief, shift, moves = update.belief, list(update.shift), False
    for row in rows:
        state = next(iter(row.slopes))
        belief, moved = overruled(belief, row, state, condition)
        if POSITION <= state < GYRO_BIAS:
            shift[state - POSITION], moves = shift[state - POSITION] + moved, True
    resets = update.watch.resets + where(condition & moves, 1.0, 0.0)
    return Update(belief, update.watch._replace(resets=resets), Vec3(*shift))


def _widen(update: Update, variances: dict[int, float], condition: bool) -> Update:
    return update._replace(belief=widened(update.belief, variances, condition))


def _noted(update: Update, innovations: dict[str, object], **happened: bool) -> Update:
    """Keep these innovations, and restart the clock of each thing that has happened."""
    watch = update.watch
    since = watch.since._replace(**{name: where(x, 0.0, getattr(watch.since, name)) for name, x in happened.items()})
    kept = watch.innovations._replace(**innovations)  # type: ignore[arg-type]
    return update._replace(watch=watch._replace(since=since, innovations=kept))


def _trend(last: float, found: float, gate: float, gap_s: float) -> float:
    """Average an innovation. One wild sample counts for no more than twice the gate."""
    return last + minimum(gap_s / _TREND_S, 1.0) * (clip(finite_or(found, 0.0), -2.0 * gate, 2.0 * gate) - last)


def _is_off(trend: float, variance: float) -> bool:
    """Return whether a place's averaged innovation is no noise. A cautious variance must not hide whole metres."""
    return (trend > _PLACE_TREND) | (trend * sqrt(variance) > _PLACE_TREND_M)


def _doubting_the_climb(update: Update, condition: bool) -> Update:
    """The error may turn out to be a plain bias, which is then learned once the doubt is over."""
    doubt_s = update.watch.doubt_s
    update = _widen(update, {EXCESS - 1: _SHAKEN[EXCESS - 1]}, condition & (doubt_s.z <= 0.0))
    return update._replace(watch=update.watch._replace(doubt_s=where(condition, with_z(doubt_s, _DOUBT_S), doubt_s)))


def _height(update: Update, horizon: Horizon, row: Row, inside: bool, may_reset: bool) -> Update:
    """Fuse a height. If none has fitted for long, the accelerometer has led the filter astray."""
    resets = may_reset & negate(inside) & (update.watch.since.height > HEIGHT_S)
    update = _widen(_overrule(update, [row], resets), {VELOCITY + 2: 4.0}, resets)
    return _noted(_fuse(update, horizon, [row], inside | resets), {}, height=inside | resets)


def _agrees_with_itself(watch: Watch, fix: Fix) -> bool:
    """Return whether the fix has moved since the last as their velocities say."""
    (position, velocity), gap_s = watch.fix, watch.since.fix
    unexplained = add_scaled(sub(fix.position, position), add(fix.velocity, velocity), -0.5 * gap_s)
    allowed_m = _AGREES_M + 6.0 * sqrt(fix.level_variance) + _AGREES_M_S2 * gap_s * gap_s
    return (norm(unexplained) < allowed_m) & (gap_s < _NEITHER_S)


def _loosened(fix: Fix) -> Fix:
    return Fix(*fix[:3], *(maximum(variance, _WARY_VARIANCE) for variance in fix[3:]))


def gps(tuning: Tuning, horizon: Horizon, update: Update, fix: Fix) -> Update:
    (q, v, p), watch, gates = _earlier(horizon, fix.age_s), update.watch, tuning.gates
    p = add(add(p, rotate(q, tuning.antenna)), Vec3(*horizon.drifts[:3]))
    v = add(v, rotate(q, cross(horizon.rates, tuning.antenna)))
    has_velocity = all_finite(fix.velocity)
    fix = where(watch.since.astray < _WARY_S, _loosened(fix), fix)._replace(
        velocity=where(has_velocity, fix.velocity, v)
    )
    places = _rows(POSITION, sub(fix.position, p), (*[fix.level_variance] * 2, fix.height_variance), DRIFT)
    speeds = _rows(VELOCITY, sub(fix.velocity, v), (*[fix.velocity_variance] * 2, fix.climb_variance))
    off, slip = _tested(update.belief, places), _tested(update.belief, speeds)
    steady, since = _agrees_with_itself(watch, fix), watch.since
    trends = watch.trends._replace(
        climb=_trend(watch.trends.climb, slip.z, gates.gps_velocity, since.fix),
        place=Vec3(
            *(_trend(*each, gates.gps_position, since.fix) for each in zip(watch.trends.place, off, strict=True))
        ),
    )

    # Level. After a long outage nothing is fused until the reset, as so large a correction would upset the tilt.
    adrift = minimum(since.velocity, since.position) > _NEITHER_S
    slips = negate(_within(slip[:2], gates.gps_velocity))
    led_astray = steady & slips & _is_off(dot(trends.place, unit(horizontal(slip))), fix.level_variance)
    believed = led_astray | (steady & (adrift | (slips & negate(horizon.learns))))
    placed = _within(off[:2], gates.gps_position) & negate(adrift)
    resets = steady & (adrift | (negate(placed) & (since.position > _POSITION_ALONE_S)))
    update = _overrule(_overrule(update, speeds[:2], believed), places[:2], resets)
    lag_m2 = minimum(speeds[0].innovation * speeds[0].innovation + speeds[1].innovation * speeds[1].innovation, 100.0)
    update = _widen(update, {POSITION: lag_m2, POSITION + 1: lag_m2}, believed)
    share = where(led_astray & (since.astray > _TREND_S), 1.0, _WARY_SHAKING * minimum(since.fix, 1.0))
    shaken = {state: share * variance for state, variance in _SHAKEN.items()}
    update = _widen(update, shaken, horizon.learns & (led_astray | (since.astray < _WARY_S)))
    moving = has_velocity & (negate(slips | adrift) | believed)
    update = _fuse(_fuse(update, horizon, speeds[:2], moving), horizon, places[:2], placed | resets)

    # Vertical. A clipping accelerometer errs to one side, which shows in the climb rate and the height alike.
    side = where(trends.climb < 0.0, -1.0, 1.0)
    by_baro = (since.baro < HEIGHT_S) & _is_off(side * trends.baro, tuning.baro_variance)
    biased = (
        steady & (side * trends.climb > _CLIMB_TREND) & (by_baro | _is_off(side * trends.place.z, fix.height_variance))
    )
    climbs = _within([slip.z], gates.gps_velocity)
    believed = steady & negate(climbs) & (biased | adrift | negate(horizon.learns))
    update = _doubting_the_climb(_overrule(update, speeds[2:], believed), biased)
    update = _widen(update, {POSITION + 2: minimum(speeds[2].innovation * speeds[2].innovation, 100.0)}, believed)
    update = _fuse(
        update, horizon._replace(learns=horizon.learns & negate(biased)), speeds[2:], has_velocity & (climbs | believed)
    )
    inside = _within([deviations(update.belief, places[2])], gates.gps_position)
    update = _height(update, horizon, places[2], inside, steady)

    update = update._replace(watch=update.watch._replace(trends=trends, fix=(fix.position, fix.velocity)))
    return _noted(
        update,
        {"position": off, "velocity": where(has_velocity, slip, NO_VECTOR)},
        velocity=moving,
        position=placed | resets,
        fix=True,
        astray=led_astray | biased,
    )


def baro(tuning: Tuning, horizon: Horizon, update: Update, height: Length) -> Update:
    expected_m = _earlier(horizon, height.age_s).p_world.z + horizon.drifts[-1]
    row = Row(
        {POSITION + 2: 1.0, DRIFT + len(horizon.drifts) - 1: 1.0}, height.metres - expected_m, tuning.baro_variance
    )
    found, watch = deviations(update.belief, row), update.watch
    inside = _within([found], tuning.gates.baro)
    trend = _trend(watch.trends.baro, found, tuning.gates.baro, watch.since.baro)
    # With nothing else to go by, a height that creeps away is the accelerometer's fault.
    alone = minimum(watch.since.fix, watch.since.capture) > HEIGHT_S
    update = _doubting_the_climb(update, alone & inside & (abs(trend) > _PLACE_TREND))
    update = update._replace(watch=update.watch._replace(trends=watch.trends._replace(baro=trend)))
    return _noted(_height(update, horizon, row, inside, True), {"baro": found}, baro=True)


def _dip_rad(field: Vec3) -> float:
    return atan2(field.z, norm(horizontal(field)))


def compass(tuning: Tuning, horizon: Horizon, update: Update, sample: Field) -> Update:
    """Fuse the heading alone. The field's strength and dip, and a lasting disagreement, show a disturbance."""
    (earth, variance, lasting_s, strength_error, dip_error_rad), watch = tuning.compass, update.watch
    seen = rotate(_earlier(horizon, sample.age_s).q_world_body, sample.tesla)
    lean = -earth.z / maximum(earth.x * earth.x + earth.y * earth.y, TINY)
    miss_rad = wrap_angle(atan2(earth.y, earth.x) - atan2(seen.y, seen.x))
    row = Row({ATTITUDE: lean * earth.x, ATTITUDE + 1: lean * earth.y, ATTITUDE + 2: 1.0}, miss_rad, variance)
    found, gate = deviations(update.belief, row), tuning.gates.heading
    trend = _trend(watch.trends.heading, found, gate, minimum(watch.since.field, 0.5 * _TREND_S))
    sound = (
        (abs(norm(seen) - norm(earth)) < strength_error)
        & (abs(_dip_rad(seen) - _dip_rad(earth)) < dip_error_rad)
        & (norm(horizontal(earth)) > _LEAST_LEVEL_FIELD * norm(earth))
        & (abs(trend) < gate)
    )
    aided = minimum(watch.since.velocity, watch.since.position) < tuning.unaided_s
    used = sound & _within([found], gate) & (watch.since.disturbance > where(aided, _CLEAN_AIDED_S, _CLEAN_S))
    alike = maximum(2.0 * lasting_s / maximum(watch.since.field, tuning.dt), 1.0)  # So many samples are worth one.
    update = _fuse(update, horizon, [row._replace(variance=variance * alike)], used)
    update = update._replace(watch=watch._replace(trends=watch.trends._replace(heading=trend)))
    return _noted(update, {"heading": found}, field=True, disturbance=negate(sound))


def rangefinder(tuning: Tuning, horizon: Horizon, update: Update, distance: Length) -> Update:
    """Fuse the height above flat ground. The gate keeps out an obstacle below, and it never resets the height."""
    (q, _, p), metres = _earlier(horizon, distance.age_s), minimum(abs(distance.metres), 1e3)
    up, spread_m = z_axis(q), tuning.range_share * metres
    slopes = {POSITION + 2: 1.0, ATTITUDE: -metres * up.y, ATTITUDE + 1: metres * up.x}
    row = Row(slopes, distance.metres * up.z - p.z, tuning.range_variance + spread_m * spread_m)
    found = deviations(update.belief, row)
    used = _within([found], tuning.gates.range) & (up.z > _RANGE_TILT_COS)
    return _noted(_fuse(update, horizon, [row], used), {"range": found}, height=used)


def mocap(tuning: Tuning, horizon: Horizon, update: Update, capture: Capture) -> Update:
    (q, _, p), watch, gate = _earlier(horizon, capture.age_s), update.watch, tuning.gates.mocap
    places = _rows(POSITION, sub(capture.pose.position, p), [tuning.mocap_position_variance] * 3)
    turn = to_small_rotation(multiply(capture.pose.orientation, conjugate(q)))
    angles = _rows(ATTITUDE, turn, [tuning.mocap_attitude_variance] * 3)
    off, turned = _tested(update.belief, places), _tested(update.belief, angles)
    miss = Vec3(*(residual(update.belief, row) for row in places))
    allowed_m = 2.0 * gate * sqrt(tuning.mocap_position_variance) + _AGREES_M_S * watch.since.capture
    steady, placed = norm(sub(miss, watch.capture_miss)) < allowed_m, _within(off, gate)
    jumped = negate(placed) & (negate(steady) | (watch.capture_jumped > 0.0))

    led_astray = negate(placed | jumped)
    resets = jumped & steady & (watch.since.position > _MOCAP_S)
    miss_m2 = minimum(norm(miss) * norm(miss), 100.0)
    wider = {POSITION + k: miss_m2 for k in range(3)} | {VELOCITY + k: 0.25 for k in range(3)}
    update = _widen(_widen(_overrule(update, places, resets), wider, led_astray), _SHAKEN, led_astray)
    update = _widen(update, {VELOCITY + k: 0.25 for k in range(3)}, resets)
    used = placed | led_astray | resets
    update = _fuse(update, horizon, places, used)
    # An attitude that has crept away is believed, and one that jumps once the position too has been reset to it.
    upright = _within(turned, gate)
    crept = negate(upright) & _within(watch.innovations.captured_attitude, gate) & _within(turned, 2.0 * gate)
    update = _widen(update, _SHAKEN, used & (crept | (resets & negate(upright))))
    update = _fuse(update, horizon, angles, used & (upright | crept | resets | led_astray))

    left = where(resets, ZERO, miss)
    update = update._replace(watch=update.watch._replace(capture_miss=left, capture_jumped=where(used, 0.0, 1.0)))
    found: dict[str, object] = {"captured_position": off, "captured_attitude": turned}
    return _noted(update, found, position=used, height=used, capture=True)


def gravity(tuning: Tuning, horizon: Horizon, update: Update) -> Update:
    """Fuse a level acceleration of zero, loosely. Without a position, only gravity shows the tilt."""
    (x, y, z), g = horizon.acceleration, tuning.gravity
    variance = tuning.gravity_variance
    rows = [Row({ATTITUDE + 1: 1.0}, -x / g, variance), Row({ATTITUDE: -1.0}, -y / g, variance)]
    return _fuse(update, horizon, rows, abs(norm(Vec3(x, y, z + g)) - g) < _STEADY_FORCE * g)


def fix_with(age_s: float, position: Vec3, velocity: Vec3, position_sigma: float, velocity_sigma: float) -> Fix:
    """Return the sample of a receiver that states no accuracy of its own."""
    level, speed = position_sigma * position_sigma, velocity_sigma * velocity_sigma
    return Fix(age_s, position, velocity, level, level * GPS_VERTICAL * GPS_VERTICAL, speed, speed)
