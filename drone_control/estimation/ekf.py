"""The filter as one kernel, which steps at each IMU sample. A flight's node and `flightgraph estimate` both call it.

Every few samples it predicts and fuses at a horizon that lies as far back as its latest sensor. The IMU's increments
and the other sensors' samples wait in delay lines until the horizon reaches them.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

from drone_control.estimation import aiding, output
from drone_control.estimation.aiding import Capture, Field, Fix, Horizon, Length, Since, Update, Watch
from drone_control.estimation.belief import DRIFT, EXCESS, Belief, Triangle, faded, packed, predicted, unpacked
from drone_control.estimation.inertial import NOTHING, UNBIASED, Increment, Motion, advanced, between, joined
from drone_control.estimation.tuning import Timing, Tuning
from flight_core.estimation import Estimate, FilterStatus
from flight_core.matrix import Vector, diagonal
from flight_core.parameters import Values
from flight_core.quaternion import from_small_rotation, multiply, normalised, to_small_rotation, unrotate
from flight_core.scalar import TINY, is_finite, kernel, maximum, minimum, negate, when, where
from flight_core.signals import Imu, unset
from flight_core.table import leaves
from flight_core.vector import UP, ZERO, Vec3, add, add_scaled, all_finite, dot, limit_axes, scale, sub

_CURVING = 0.03
"""The error of one sample's integral, as a share of the change across it. Measured on the shipped vehicles."""
_GAP_RAD_S, _GAP_M_S2, _GAP_S, _BLIND_S = 0.5, 3.0, 0.1, 1.0
"""How wrong the rates and the force may be without samples, how fast the rates fade, and when the estimate ends."""
_CLIPPED_S, _STILL_WRONG_M_S2 = 1.0, 0.5
"""An axis stays in doubt for this long after it has clipped, or for as long as its excess is above this."""
_LONG_AGO_S = 1e3
_SURVEYED = Vec3(0.002, 0.002, 0.002)
"""The σ of a start that is known, in m and m/s."""


class Samples(NamedTuple):
    """What has come with an IMU sample. The filter ignores those of sensors that it was not tuned for."""

    gps: Fix
    baro: Length
    magnetometer: Field
    range: Length
    mocap: Capture


NO_SAMPLES: Samples = unset(Samples)
_FUSIONS: tuple[Callable[..., Update], ...] = (
    aiding.gps,
    aiding.baro,
    aiding.compass,
    aiding.rangefinder,
    aiding.mocap,
)


class Filter(NamedTuple):
    """The state at the horizon, and what has yet to reach it."""

    motion: Motion
    bias: Imu
    excess: float
    drifts: tuple[float, ...]
    triangle: Triangle
    watch: Watch
    increments: tuple[Increment, ...]
    lines: tuple[tuple[Any, ...], ...]
    """For each sensor that it has, the samples that wait. Both kinds of line have the oldest first."""


class Intake(NamedTuple):
    """What has come since the filter's last step."""

    increment: Increment
    taken: float
    newest: tuple[Any, ...]
    """Of each sensor that it has."""


class State(NamedTuple):
    filter: Filter
    intake: Intake
    output: output.Output
    imu: Imu
    """The last sample, or what stood in for it."""
    gap_s: float
    started: float


def _own(tuning: Tuning, of_each: Sequence[Any]) -> tuple[Any, ...]:
    """Return the entries for the sensors that the filter has, from one for each of Samples."""
    return tuple(each for each, name in zip(of_each, Samples._fields, strict=True) if getattr(tuning, name))


def _timings(tuning: Tuning) -> tuple[Timing, ...]:
    return _own(tuning, [getattr(tuning, name) for name in Samples._fields])


def _all_bias(bias: Imu, excess: float) -> Imu:
    return Imu(bias.angular_velocity, add_scaled(bias.linear_acceleration, UP, excess))


def _doubted(watch: Watch) -> Vec3:
    return Vec3(*(where(each > 0.0, 1.0, 0.0) for each in watch.doubt_s))


def is_level_lost(tuning: Tuning, watch: Watch) -> bool:
    return minimum(watch.since.velocity, watch.since.position) >= tuning.unaided_s


def _aged(state: Filter, increment: Increment, period_s: float) -> Watch:
    watch = state.watch
    doubt_s = [
        where(x > 0.0, maximum(s, _CLIPPED_S), s - period_s)
        for x, s in zip(increment.clipped, watch.doubt_s, strict=True)
    ]
    still_wrong = (doubt_s[2] > 0.0) & (abs(state.excess) > _STILL_WRONG_M_S2)
    doubt_s[2] = where(still_wrong, maximum(doubt_s[2], _CLIPPED_S), doubt_s[2])
    return watch._replace(since=Since(*(each + period_s for each in watch.since)), doubt_s=Vec3(*doubt_s))


def _fused(tuning: Tuning, horizon: Horizon, update: Update, due: Sequence[Any]) -> Update:
    for fusion, timing, sample in zip(_own(tuning, _FUSIONS), _timings(tuning), due, strict=True):
        aged = sample._replace(age_s=sample.age_s + timing.surplus_s)
        update = when(is_finite(sample.age_s), partial(fusion, tuning, horizon, update, aged), update)
    return when(is_level_lost(tuning, update.watch), partial(aiding.gravity, tuning, horizon, update), update)


def _filtered(tuning: Tuning, state: Filter, intake: Intake, shown: output.Output) -> tuple[Filter, output.Output]:
    """Move the horizon on by one step, fuse what it has reached, and carry the result to the present."""
    increment, *increments = (*state.increments, intake.increment)
    lines = [(*line, newest) for line, newest in zip(state.lines, intake.newest, strict=True)]
    per_second = 1.0 / maximum(increment.seconds, TINY)
    watch = _aged(state, increment, tuning.samples * tuning.dt)
    doubted = _doubted(watch)

    p = predicted(unpacked(state.triangle), tuning.process, state.motion.q_world_body, increment, doubted)
    motion = advanced(state.motion, increment, _all_bias(state.bias, state.excess), tuning.gravity)
    horizon = Horizon(
        motion,
        add_scaled(scale(to_small_rotation(increment.turn), per_second), state.bias.angular_velocity, -1.0),
        scale(sub(motion.v_world, state.motion.v_world), per_second),
        tuple(
            x - x * each.pull * increment.seconds for x, each in zip(state.drifts, tuning.process.drifts, strict=True)
        ),
        dot(doubted, doubted) == 0.0,
    )
    prior = Update(Belief(Vector([0.0] * len(p)), packed(p)), watch, ZERO)
    (error, triangle), watch, shift = _fused(tuning, horizon, prior, [line[0] for line in lines])

    turn, dv, dp, gyro, accel = (Vec3(*error[k : k + 3]) for k in range(0, EXCESS, 3))
    q = normalised(multiply(from_small_rotation(turn), motion.q_world_body))
    motion = Motion(q, add(motion.v_world, dv), add(motion.p_world, dp))
    bias = Imu(
        limit_axes(add(state.bias.angular_velocity, gyro), Vec3(*[tuning.gyro_limit] * 3)),
        limit_axes(add(state.bias.linear_acceleration, accel), Vec3(*[tuning.accel_limit] * 3)),
    )
    drifts = tuple(x + dx for x, dx in zip(horizon.drifts, error[DRIFT:], strict=True))
    excess = state.excess * (1.0 - faded(doubted, increment.seconds)) + error[EXCESS]

    now, p_now = motion, unpacked(triangle)
    if increments:
        since_horizon = reduce(joined, increments)
        now = advanced(motion, since_horizon, _all_bias(bias, excess), tuning.gravity)
        p_now = predicted(p_now, tuning.process, q, since_horizon, doubted)
    waiting = tuple(line[1:] for line in lines)
    state = Filter(motion, bias, excess, drifts, triangle, watch, tuple(increments), waiting)
    return state, output.corrected(shown, now, p_now, shift)


def _measured(tuning: Tuning, state: State, imu: Imu, clipped: Vec3) -> tuple[Imu, Increment, float]:
    """Return the sample to use, the increment up to it, and how long samples have been missing."""
    valid = all_finite(add(*imu))
    gap_s = where(valid, 0.0, state.gap_s + tuning.dt)
    faded = scale(state.imu.angular_velocity, 1.0 - tuning.dt / _GAP_S)
    imu = where(valid, imu, Imu(faded, state.imu.linear_acceleration))
    dt = state.started * tuning.dt

    def variance(last: Vec3, now: Vec3, unseen: float) -> float:
        change = scale(sub(now, last), _CURVING * dt)
        return dot(change, change) + 2.0 * unseen * unseen * minimum(gap_s, _BLIND_S) * dt

    increment = between(state.imu, imu, dt)._replace(
        turn_variance=variance(state.imu.angular_velocity, imu.angular_velocity, _GAP_RAD_S),
        velocity_variance=variance(state.imu.linear_acceleration, imu.linear_acceleration, _GAP_M_S2),
        clipped=clipped,
    )
    return imu, increment, gap_s


def _empty(tuning: Tuning) -> Intake:
    return Intake(NOTHING, 0.0, _own(tuning, NO_SAMPLES))


@kernel
def step(
    tuning: Tuning, state: State, imu: Imu, clipped: Vec3, samples: Samples
) -> tuple[State, Estimate, FilterStatus]:
    """Take one IMU sample, which is NaN if it is missing. `clipped` is 1 on each axis that was at its limit."""
    imu, increment, gap_s = _measured(tuning, state, imu, clipped)
    newest = tuple(
        where(is_finite(new.age_s), new, old._replace(age_s=old.age_s + tuning.dt))
        for new, old in zip(_own(tuning, samples), state.intake.newest, strict=True)
    )
    intake = Intake(joined(state.intake.increment, increment), state.intake.taken + 1.0, newest)
    moved = output.moved_on(tuning, state.output, increment, _all_bias(state.filter.bias, state.filter.excess))
    is_due = intake.taken >= tuning.samples
    filtered, shown = when(is_due, lambda: _filtered(tuning, state.filter, intake, moved), (state.filter, moved))

    watch, bias = filtered.watch, filtered.bias
    height_lost = watch.since.height >= aiding.HEIGHT_S + tuning.unaided_s
    estimate = output.estimate(tuning, shown, Imu(*map(sub, imu, bias)), is_level_lost(tuning, watch), height_lost)
    status = FilterStatus(*leaves((watch.innovations, bias, shown.offset, watch.resets)))
    state = State(filtered, where(is_due, _empty(tuning), intake), shown, imu, gap_s, 1.0)
    return state, where(negate(gap_s > _BLIND_S), estimate, unset(Estimate)), status


class Start(NamedTuple):
    motion: Motion
    velocity_sigma: Vec3 = _SURVEYED
    position_sigma: Vec3 = _SURVEYED
    bias: Imu = UNBIASED
    has_position: bool = True
    """Without it, the position counts as lost until a sensor has given one."""
    trusts_compass: bool = True
    """Without it, the compass must first prove undisturbed."""


def initial(tuning: Tuning, values: Values, start: Start) -> State:
    sigmas = [
        *[values["EKF2_ANGERR_INIT"]] * 3,
        *start.velocity_sigma,
        *start.position_sigma,
        *[values["EKF2_GBIAS_INIT"]] * 3,
        *[values["EKF2_ABIAS_INIT"]] * 3,
        0.0,
        *(drifts := (0.0,) * len(tuning.process.drifts)),
    ]
    p = diagonal([float(each) ** 2 for each in sigmas]).dense()
    unaided_s = 0.0 if start.has_position else tuning.unaided_s
    watch = Watch(Since(unaided_s, unaided_s, 0.0, 0.0, 0.0, 0.0, 0.0, _LONG_AGO_S * start.trusts_compass, _LONG_AGO_S))
    lines = tuple((none,) * each.steps for none, each in zip(_own(tuning, NO_SAMPLES), _timings(tuning), strict=True))
    state = Filter(start.motion, start.bias, 0.0, drifts, packed(p), watch, (NOTHING,) * tuning.horizon, lines)
    resting = Imu(ZERO, unrotate(start.motion.q_world_body, scale(UP, tuning.gravity)))
    shown = output.Output(start.motion, output.spreads_of(p, start.motion.v_world))
    return State(state, _empty(tuning), shown, resting, 0.0, 0.0)
