import numpy as np
import pytest
from helpers.kernels import Bench, draws, gap

from flight_core.scene import Gust, Scene, Wind
from flight_core.vector import ZERO, Vec3
from quad_plant import wind


def blowing(weather, dt=0.02, **given):
    return Bench(wind.BLOCK, dt, Scene(wind=weather), **given)


def responses(air, samples):
    """The turbulence is linear in its draws, so a lane for each single draw gives covariances with no sampling error.

    Indexed by sample, axis and draw.
    """
    impulses = np.eye(5 * samples).reshape(samples, 5, -1)
    return np.array([air(time_s=0.0, noise=tuple(n)).wind for n in impulses]) - np.array(air.params.mean)[:, None]


@pytest.mark.parametrize("dt", [0.002, 1 / 60, 0.04, 1.0])
@pytest.mark.parametrize(("mean", "speed", "along"), [(ZERO, 5.0, 0), (Vec3(0.0, -8.0, 0.0), 8.0, 1)])
def test_turbulence_has_the_dryden_autocorrelation_from_the_first_sample(dt, mean, speed, along):
    air = responses(blowing(Wind(mean, 1.5), dt, WIND_LENGTH_XY=10.0, WIND_LENGTH_Z=2.0), 60)
    lag_m = speed * dt * np.abs(np.subtract.outer(range(60), range(60)))
    for axis, length_m in enumerate((10.0, 10.0, 2.0)):
        shape = 1.0 if axis == along else 1.0 - lag_m / (2 * length_m)
        assert gap(air[:, axis] @ air[:, axis].T, 1.5**2 * shape * np.exp(-lag_m / length_m)) < 1e-12
        assert np.abs(air[:, axis] @ air[:, axis - 1].T).max() < 1e-12


@pytest.mark.parametrize(("length_m", "airspeed", "dt"), [(1000.0, 0.1, 0.002), (0.1, 100.0, 0.04)])
def test_sigma_holds_at_the_ends_of_the_ranges(length_m, airspeed, dt):
    air = blowing(Wind(ZERO, 2.0), dt, WIND_LENGTH_XY=length_m, WIND_LENGTH_Z=length_m, WIND_AIRSPEED=airspeed)
    assert gap(np.linalg.norm(responses(air, 20), axis=2), np.full((20, 3), 2.0)) < 1e-12


def test_gusts_add_to_the_mean_from_their_start_until_their_end():
    gusts = (Gust(1.0, 3.0, Vec3(4.0, 0.0, 0.0)), Gust(2.0, np.inf, Vec3(0.0, 0.0, -1.0)))
    air = blowing(Wind(Vec3(1.0, 2.0, 0.0), 0.0, gusts))
    winds = [air(time_s=time_s, noise=n).wind for time_s, n in zip((0.99, 1.0, 2.5, 3.0), draws(4, 5), strict=True)]
    assert winds == [(1, 2, 0), (5, 2, 0), (5, 2, -1), (1, 2, -1)]
