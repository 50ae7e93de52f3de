import math

import numpy as np
import pytest
from helpers.kernels import Bench, draws

from flight_core.rotors import each
from flight_core.scene import Scene
from quad_plant.scheduler import scheduler_block


def late_by(share):
    """The pair of draws that gives this share of the longest delay."""
    return math.sin(math.tau * (share - 0.5)), math.cos(math.tau * (share - 0.5))


def outputs(most_s, commands, noise):
    bench = Bench(scheduler_block(most_s), dt=0.001, scene=Scene())
    return [bench(command=each(x), noise=pair).late[0] for x, pair in zip(commands, noise, strict=True)]


def test_a_late_command_shares_its_period_with_the_one_before():
    assert outputs(0.001, [100.0, 200.0, 200.0], map(late_by, (0.25, 0.5, 0.9))) == pytest.approx([75, 150, 200])


def test_an_overrun_lands_in_a_later_period_unless_it_is_overtaken():
    assert outputs(0.002, [100.0, 200.0, 300.0], map(late_by, (0.75, 0.99, 0.25))) == pytest.approx([0, 50, 200])


@pytest.mark.parametrize("most_s", [0.0002, 0.001])
def test_the_delay_is_uniform_up_to_the_most(most_s):
    ramp = np.arange(4000.0)
    delays = (ramp - outputs(most_s, ramp.tolist(), draws(4000, 2)))[1:] * 0.001 / most_s
    assert np.quantile(delays, [0, 0.25, 0.5, 0.75, 1]) == pytest.approx([0, 0.25, 0.5, 0.75, 1], abs=0.03)


def test_an_invalid_command_spoils_only_the_periods_in_which_it_stands():
    found = outputs(0.003, [1.0, math.nan, 1.0, 1.0, 1.0], [late_by(0.1)] * 5)
    assert np.isnan(found).tolist() == [False, True, True, False, False]


def test_a_start_in_the_air_has_hover_in_the_line():
    bench = Bench(scheduler_block(0.02))
    assert bench(command=each(0.0), noise=late_by(0.9)).late == pytest.approx(each(1659.722))
