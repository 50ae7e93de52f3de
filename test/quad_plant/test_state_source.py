import numpy as np
import pytest
from helpers.kernels import Bench, draws, euler, gap, odometry

from flight_core.quaternion import conjugate, multiply
from flight_core.signals import Odometry, is_valid, unset, world_velocity
from flight_core.vector import Vec3, sub
from quad_plant import state_source

VELOCITY = Vec3(8.0, -3.0, 1.0)
TRUTH = odometry(q=euler(0.3, -0.2, 2.0), v_world=VELOCITY, w_body=Vec3(0.1, 0.2, 0.3))
UNITS = 4000


def two_samples_of_errors(kind):
    """With only the noise or only the bias. Indexed by channel and unit: the units are lanes."""
    sigmas = {f"STATE_{part}_{each}": 0.0 for part in ("POS", "VEL", "ATT") for each in ("NOISE", "BIAS")}
    sigmas |= {f"STATE_POS_{kind}": 0.5, f"STATE_VEL_{kind}": 0.1, f"STATE_ATT_{kind}": 0.02}
    source = Bench(state_source.BLOCK, **sigmas)
    for noise in np.random.default_rng(3).standard_normal((2, 18, UNITS)):
        sensed = source(truth=TRUTH, noise=tuple(noise)).state
        turn = multiply(conjugate(TRUTH.orientation), sensed.orientation)
        yield np.array(
            [*sub(sensed.position, TRUTH.position), *sub(world_velocity(sensed), VELOCITY), *2 * np.array(turn[1:])]
        )


@pytest.mark.parametrize(("kind", "kept"), [("NOISE", 0.0), ("BIAS", 1.0)])
def test_errors_are_independent_with_their_sigmas_and_only_the_bias_persists(kind, kept):
    first, second = two_samples_of_errors(kind)
    assert first.std(axis=1) == pytest.approx(np.repeat([0.5, 0.1, 0.02], 3), rel=4 / np.sqrt(2 * UNITS))
    assert gap(np.corrcoef(first, second), np.kron([[1, kept], [kept, 1]], np.eye(9))) < 4 / np.sqrt(UNITS)


def test_without_noise_it_is_the_truth():
    assert Bench(state_source.BLOCK, STATE_NOISY=0)(truth=TRUTH, noise=draws(1, 18)[0]).state == TRUTH


@pytest.mark.parametrize("field", Odometry._fields)
def test_an_invalid_truth_gives_an_invalid_state_for_that_sample_only(field):
    source, (first, second) = Bench(state_source.BLOCK), draws(2, 18)
    assert not is_valid(source(truth=TRUTH._replace(**{field: getattr(unset(Odometry), field)}), noise=first).state)
    assert is_valid(source(truth=TRUTH, noise=second).state)
