import numpy as np
import pytest

from quad_plant.analysis.fitting.series import DT, later, slope


@pytest.mark.parametrize("seconds", [-0.0123, 0.0, 0.002, 0.03])
def test_a_shift_by_part_of_a_sample_and_a_slope_are_those_of_the_sine(seconds):
    time = DT * np.arange(200)
    assert later(np.sin(30 * time), seconds)[20:-20] == pytest.approx(np.sin(30 * (time + seconds))[20:-20], abs=1e-4)
    assert slope(np.sin(30 * time))[2:-2] == pytest.approx(30 * np.cos(30 * time)[2:-2], abs=1e-3)
