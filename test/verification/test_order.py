"""The integrator's order and its stability limit."""

import numpy as np
import pytest
from helpers.plants import FULL, PLAIN, random_motion, seeded, usable

from flight_core.quaternion import LEVEL, from_yaw
from flight_core.signals import Rotors
from flight_core.table import same_bits
from flight_core.vector import ZERO
from flightgraph.tools.plant import Plant
from quad_plant import model
from quad_plant.analysis import numerics
from quad_plant.rollout import GROUPS, attitude_error, hovering, rollout


@pytest.mark.parametrize("quad", [FULL, Plant("rp1").quad, Plant("x500").quad], ids=["every term", "rp1", "x500"])
def test_every_group_of_the_state_converges_at_fourth_order(quad):
    study = numerics.convergence(quad, numerics.tumbling(quad))
    for index, group in enumerate(GROUPS):
        orders = study.orders(index)
        print(f"{group}: {orders.min():.3f} to {orders.max():.3f}")
        assert len(orders) >= 3, group
        assert 3.7 <= orders.min() <= orders.max() <= 4.4, group


def test_in_float32_no_step_size_leaves_more_than_its_roundoff_floor():
    """So there is no order to fit: at every legal step, rounding outweighs the method's error."""
    study = numerics.convergence(FULL, numerics.tumbling(FULL), usable("float32"))
    assert ((study.errors > 0.0) & (study.errors < study.floors)).all()


def test_the_study_would_notice_a_lower_order(monkeypatch):
    monkeypatch.setattr(
        model,
        "step",
        lambda quad, state, command, wind, dt: model.State(
            model.advance(state.motion, model.derivative(quad, state.motion, command, wind), dt), 0.0
        ),
    )
    assert numerics.convergence(FULL, numerics.tumbling(FULL)).fitted_order(1) == pytest.approx(1.0, abs=0.1)


@pytest.mark.parametrize("angle", [1e-14, 1e-9, 3.0, -3.0])
def test_the_attitude_error_resolves_tiny_and_large_angles(angle):
    assert attitude_error(LEVEL, from_yaw(angle)) == pytest.approx(abs(angle), rel=1e-14, abs=0)


@pytest.mark.parametrize("dt", [1e-4, 3e-3, 0.01])
def test_the_driver_that_probes_stability_has_the_bits_of_the_step(dt):
    x, command = random_motion(FULL, seeded(1)), Rotors(100.0, 1500.0, 2500.0, 1e4)
    stepped = model.step(FULL, model.State(x, 0.0), command, ZERO, dt).motion
    assert same_bits(numerics.unclamped_rotor_speeds(FULL, x, command, dt), stepped.rotor_speeds)


@pytest.mark.parametrize("tau", [0.001, 0.02, 0.3])
def test_rotor_errors_decay_up_to_a_step_of_2_785_time_constants(tau):
    assert numerics.stability_limit(PLAIN._replace(tau=tau)) == pytest.approx(2.785, abs=5e-4)


def test_a_step_of_one_time_constant_never_overshoots():
    quad = PLAIN._replace(tau=0.01)
    states = rollout(quad, model.State(hovering(quad), 0.0), [Rotors(2000.0, 2000.0, 500.0, 500.0)] * 10, 0.01)
    left = np.array([state.motion.rotor_speeds for state in states]) - (2000.0, 2000.0, 500.0, 500.0)
    assert left[1:] / left[:-1] == pytest.approx(0.375, rel=1e-9)
