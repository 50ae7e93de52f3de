import math

import numpy as np
import pytest
from helpers.follow import fix

from drone_control.follow.estimator import NO_LEAD, Params, is_tracked, present, track
from flight_core.follow import NO_FIX

DT = 0.02
PARAMS = Params(sysid=0.0, above_home=1.0, latency_s=0.0, timeout_s=3.0, dt=DT)
EAST_AT_5 = (5.0, 0.0, 0.0)


def eastward(taken_s, stamp_s=None, **options):
    return fix(taken_s + 100.0 if stamp_s is None else stamp_s, (5.0 * taken_s, 0.0, 3.0), EAST_AT_5, **options)


def estimate(arrivals, until_s, params=PARAMS):
    """Rows of time, position, velocity and heading while the lead is tracked, and the last state."""
    by_tick, lead, rows = {round(at / DT): each for at, each in arrivals}, NO_LEAD, []
    for tick in range(round(until_s / DT)):
        lead = track(params, lead, by_tick.get(tick, NO_FIX), tick * DT)
        if is_tracked(params, lead, tick * DT):
            place, heading = present(lead, tick * DT)
            rows.append((tick * DT, *place.position, *place.velocity, heading.position.x))
    return np.array(rows), lead


def misses(rows, after_s=0.0):
    return np.hypot(rows[:, 1] - 5.0 * rows[:, 0], rows[:, 2])[rows[:, 0] >= after_s]


TIMES = np.arange(0.0, 20.0, 0.2).round(2).tolist()


def test_late_repeated_and_overtaken_fixes_do_not_move_it():
    lags = np.random.default_rng(1).choice([0.0, 0.06, 0.3, 0.9], len(TIMES), p=[0.4, 0.2, 0.2, 0.2]).tolist()
    arrivals = [(at + lag * (at > 0), eastward(at)) for at, lag in zip(TIMES, lags, strict=True)]
    arrivals += [(at + 0.12, eastward(at)) for at in TIMES[::3]]
    rows, lead = estimate(arrivals, 20.0)
    assert misses(rows).max() < 0.01
    assert (lead.jumps, lead.clock.reboots) == (0, 0)


def test_a_constant_delay_is_made_up_for_only_if_it_is_known():
    arrivals = [(at + 0.4, eastward(at)) for at in TIMES]
    assert misses(estimate(arrivals, 20.0)[0]) == pytest.approx(2.0, abs=0.01)
    assert misses(estimate(arrivals, 20.0, PARAMS._replace(latency_s=0.4))[0]).max() < 0.01


def test_a_reboot_costs_one_fix_and_one_stale_fix_is_no_reboot():
    arrivals = [(at, eastward(at, stamp_s=at + 100.0 if at < 10 else at - 9.0)) for at in TIMES]
    rows, lead = estimate([*arrivals, (6.1, eastward(1.0))], 20.0)
    assert misses(rows).max() < 0.01
    assert len(rows) == 990
    assert lead.clock.reboots == 1


@pytest.mark.parametrize("stamp", [lambda at: math.nan, lambda at: 4e6 if at == 5.0 else at, lambda at: at * 0.999])
def test_missing_absurd_and_drifting_stamps_keep_the_lead(stamp):
    rows, _ = estimate([(at, eastward(at, stamp_s=stamp(at))) for at in TIMES], 20.0)
    assert len(rows) == 990
    assert misses(rows).max() < 0.15


def test_a_jump_is_believed_only_once_it_has_lasted_for_the_timeout():
    rows, lead = estimate([(at, eastward(at)._replace(y=30.0 * (at >= 5))) for at in TIMES], 12.0)
    assert misses(rows[rows[:, 0] < 8.0]).max() < 0.01
    assert misses(rows, 8.01) == pytest.approx(30.0, abs=0.01)
    assert lead.jumps == 1


def test_a_bad_first_fix_starts_no_track():
    rows, _ = estimate([(at, eastward(at)._replace(y=80.0 * (at == 0))) for at in TIMES], 3.0)
    assert rows[0, 0] == pytest.approx(0.4)
    assert misses(rows).max() < 0.01


def test_positions_alone_give_the_velocity_and_the_course_which_is_kept_at_rest():
    arrivals = [(at, fix(at, (-2.0 * min(at, 10.0), 2.0 * min(at, 10.0), 0.0))) for at in TIMES]
    rows, _ = estimate(arrivals, 10.0)
    assert rows[-1, 4:] == pytest.approx([-2.0, 2.0, 0.0, 0.75 * math.pi], abs=0.02)
    slowing = [
        (at, fix(at, (0.0, min(at, 4.0) * (4.0 - min(at, 4.0) / 2), 0.0), (0, max(4.0 - at, 0), 0))) for at in TIMES
    ]
    assert estimate(slowing, 20.0)[0][-1, 7] == pytest.approx(0.5 * math.pi, abs=0.02)


@pytest.mark.parametrize("wild", [math.nan, math.inf, -1e30])
@pytest.mark.parametrize("field", ["x", "above_home", "vx", "ax", "yaw", "yaw_rate", "stamp_s"])
def test_garbage_in_one_field_leaves_the_estimate_sound(field, wild):
    rows, _ = estimate([(at, eastward(at)._replace(**{field: wild} if at == 2.0 else {})) for at in TIMES], 6.0)
    assert len(rows) == 290
    assert misses(rows).max() < 0.1
    assert np.abs(rows[:, 7]).max() < 0.01


def test_a_chosen_sender_is_the_only_one_heard_and_a_new_choice_forgets_the_old():
    arrivals = [(at, eastward(at, sysid=3.0)._replace(y=9.0)) for at in TIMES]
    arrivals += [(at + 0.1, eastward(at + 0.1, sysid=7.0)) for at in TIMES]
    assert estimate(arrivals, 5.0)[1].sysid == 3
    rows, lead = estimate(arrivals, 5.0, PARAMS._replace(sysid=7.0))
    assert misses(rows).max() < 0.01
    other = PARAMS._replace(sysid=3.0)
    assert not is_tracked(other, track(other, lead, NO_FIX, 5.0), 5.0)
