"""The Jacobians three ways: dual numbers, central differences and the closed form at hover."""

import math

import numpy as np
import pytest
from helpers.plants import FULL, PLAIN, random_motion, seeded
from scipy.linalg import expm
from scipy.spatial.transform import Rotation

import flightgraph
from flight_core.dual import jacobian, variables
from flight_core.errors import InputError
from flight_core.quaternion import Quat, multiply
from flight_core.scalar import sqrt
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3
from flightgraph.tools.plant import Plant
from quad_plant import linear, model
from quad_plant.analysis import dynamics
from quad_plant.rollout import flown, hover_speed, hovering

WIND = Vec3(2.0, -1.0, 0.5)
UNITS = np.array([1.0] * 12 + [1e3] * 8)
"""The size of each coordinate and command."""


def at_hover(quad, dt=1e-3):
    x = hovering(quad)
    return linear.linearize(quad, x, x.rotor_speeds, ZERO, dt)


def closed_form(quad):
    a, b, slope, arm = np.zeros((16, 16)), np.zeros((16, 4)), 2 * quad.k_f * hover_speed(quad), quad.rotor_offset
    a[0:3, 3:6] = a[6:9, 9:12] = np.eye(3)
    a[3:6, 3:6] = -np.diag(quad.drag_linear) / quad.mass
    a[3, 7], a[4, 6], a[5, 12:] = quad.gravity, -quad.gravity, slope / quad.mass
    for rotor, (x, y, spin) in enumerate([(arm, -arm, 1), (-arm, arm, 1), (arm, arm, -1), (-arm, -arm, -1)]):
        a[9:12, 12 + rotor] = slope * np.array([y, -x, -spin * quad.k_m]) / quad.inertia
    a[12:, 12:], b[12:] = -np.eye(4) / quad.tau, np.eye(4) / quad.tau
    return a, b


@pytest.mark.parametrize("quad", [PLAIN, FULL], ids=["no drag", "drag"])
def test_dual_numbers_match_the_closed_form_at_hover(quad):
    for ours, theirs in zip(at_hover(quad)[:2], closed_form(quad), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-12, atol=0)


def test_the_spectrum_is_twelve_zeros_and_the_motors_and_drag_moves_the_velocity_modes():
    assert dynamics.eigenvalues(at_hover(PLAIN).A) == pytest.approx([-50.0] * 4 + [0.0] * 12, abs=1e-12)
    slowed = [-50.0] * 4 + [-0.2 / 1.2, -0.15 / 1.2, -0.1 / 1.2] + [0.0] * 9
    assert dynamics.eigenvalues(at_hover(FULL).A) == pytest.approx(slowed, abs=1e-12)


def perturbed(x, command, delta):
    """With SciPy's exponential, not ours."""
    turn = Quat(*np.roll(Rotation.from_rotvec(delta[6:9]).as_quat(), 1).tolist())
    moved = linear.displaced(x, delta[:16].tolist())._replace(q_world_body=multiply(x.q_world_body, turn))
    return moved, Rotors(*(command + delta[16:]).tolist())


def plateau(function):
    """Central differences, at the step where halving it changes them least."""
    sweep = [
        np.column_stack([(function(h * d) - function(-h * d)) / (2 * h) for d in np.diag(UNITS)])
        for h in (1e-3, 1e-4, 1e-5, 1e-6)
    ]
    return sweep[np.abs(np.diff(sweep, axis=0)).max(axis=(1, 2)).argmin()]


def worst_relative(a, b, differences):
    """Each row is compared with its own largest entry."""
    ours = np.hstack([a, b]) * UNITS
    return (np.abs(ours - differences).max(axis=1) / np.abs(ours).max(axis=1)).max()


@pytest.mark.parametrize("seed", range(3))
def test_dual_numbers_match_central_differences_of_the_derivative(seed):
    x = random_motion(FULL, seeded(seed))
    command = random_motion(FULL, seeded(seed + 10)).rotor_speeds

    def rates(delta):
        moved, moved_command = perturbed(x, command, delta)
        rate = model.derivative(FULL, moved, moved_command, WIND)
        # To first order the attitude's deviation turns at the difference of the two body rates, in one frame.
        turning = moved.w_body - Rotation.from_rotvec(delta[6:9]).inv().apply(x.w_body)
        return np.concatenate([rate.p_world, rate.v_world, turning, rate.w_body, rate.rotor_speeds])

    assert worst_relative(*linear.continuous(FULL, x, command, WIND), plateau(rates)) < 1e-7


@pytest.mark.parametrize(("dt", "steps"), [(0.004, 1), (0.01, 1), (0.025, 3)])
def test_the_step_jacobian_matches_central_differences_of_the_step(dt, steps):
    x = random_motion(FULL, seeded(4))
    found = linear.linearize(FULL, x, x.rotor_speeds, WIND, dt)

    def end(delta):
        moved, command = perturbed(x, x.rotor_speeds, delta)
        return linear.deviation(flown(FULL, moved, [command] * steps, dt / steps, WIND), found.next)

    assert not end(np.zeros(20))[:6].any()
    assert worst_relative(found.Ad, found.Bd, plateau(end)) < 1e-7


def test_the_step_jacobian_is_the_matrix_exponential_to_fifth_order():
    def error(dt):
        found = at_hover(PLAIN, dt)
        exact = expm(np.vstack([np.hstack([found.A, found.B]), np.zeros((4, 20))]) * dt)[:16]
        return np.abs(np.hstack([found.Ad, found.Bd]) - exact).max()

    errors = np.array([error(0.008 / 2**k) for k in range(4)])
    assert -np.diff(np.log2(errors)) == pytest.approx(5.0, abs=0.1)
    assert errors[0] < (0.008 / PLAIN.tau) ** 5 / 120  # The first term that RK4 leaves out.


def test_a_command_beyond_its_clamp_moves_nothing():
    found = linear.linearize(PLAIN, hovering(PLAIN), Rotors(-1.0, 1e4, 1000.0, 1000.0), ZERO, 1e-3)
    assert [bool(column.any()) for column in found.B.T] == [False, False, True, True]


def test_duals_know_the_rules_that_the_model_does_not_use():
    x, y = variables([2.0, 5.0])
    result = (x / y, x / 4.0, 3.0 - x, x - 3.0, abs(-x), sqrt(y), 7.0)
    expected = [[0.2, -0.08], [0.25, 0], [-1, 0], [1, 0], [1, 0], [0, 0.5 / math.sqrt(5)], [0, 0]]
    np.testing.assert_allclose(jacobian(result, 2), expected, rtol=1e-15)
    assert (x <= 2.0, x >= 2.0, x < y, x > y) == (True, True, True, False)


def test_an_lqr_from_linearize_brings_the_real_model_home():
    from scipy.linalg import solve_discrete_are

    plant = Plant("rp1")
    home, found = plant.state(), flightgraph.linearize("rp1", dt=0.02)
    weights, effort = np.diag([10.0] * 3 + [1.0] * 6 + [0.1] * 3 + [0.0] * 4), 1e-5 * np.eye(4)
    cost = solve_discrete_are(found.Ad, found.Bd, weights, effort)
    gain = np.linalg.solve(effort + found.Bd.T @ cost @ found.Bd, found.Bd.T @ cost @ found.Ad)
    x = plant.state(position=[0.5, -0.3, -0.4], attitude=[0.995, 0.05, 0.0, 0.08], rates=np.array([1.0, 0, 0]))
    for _ in range(250):
        x = plant.step(x, home.rotor_speeds - gain @ plant.deviation(x, home), dt=0.02)
    assert np.abs(plant.deviation(x, home)[:12]).max() < 1e-4


@pytest.mark.parametrize(
    ("state", "options", "words"),
    [
        ({"velocty": [1, 0, 0]}, {}, "did you mean 'velocity'"),
        ({"velocity": [1, 0]}, {}, "velocity must be 3 numbers"),
        ({"velocity": np.ones((3, 3))}, {}, "velocity must be 3 numbers"),
        ({"rates": [0, math.nan, 0]}, {}, "rates must be a number"),
        ({"attitude": [0, 0, 0, 0]}, {}, "unit quaternion"),
        ({"rotor_speeds": [0, 0, 0, 1e5]}, {}, "a rotor speed is out of range"),
        ([0.0] * 18, {}, "a state is a mapping"),
        (None, {"dt": 0}, "dt must be"),
        (None, {"command": "full"}, "command must be 4 numbers"),
    ],
)
def test_bad_arguments_are_refused(state, options, words):
    with pytest.raises(InputError, match=words):
        flightgraph.linearize("rp1", state, **options)
